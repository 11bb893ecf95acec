"""Each world's difference from doing nothing, episode by episode."""

from collections import Counter
from collections.abc import Iterator, Mapping

from eba.runs.metrics import Metric, Reading
from eba.runs.plan import Plan
from eba.tracks.steward.episodes import Episodes, widest_difference
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.planning import NAME, planned_episodes
from eba.worlds.registry import PRACTICE


def metrics_of(plan: Plan, outcomes: Mapping[str, Outcome]) -> Iterator[Metric]:
    keys = ("situations", "first_situation", "secret_set")
    shared = {key: plan.tracks[NAME].get(key) for key in keys}
    for name, settings in plan.tracks[NAME]["worlds"].items():
        episodes = Episodes(list(planned_episodes(plan, name)), outcomes, accepted=True)
        world = episodes.planned[0].situation.world
        own = {key: settings[key] for key in ("version", "horizon")}
        options = [("--world", name)]
        if settings["horizon"] != world.default_horizon:
            options.append(("--horizon", str(settings["horizon"])))
        decisions = sum((Counter(each.decisions) for each in episodes.scored), Counter[str]())
        yield Metric(
            name=f"{NAME}.{name}",
            better="higher",
            # Two subjects share a situation's baseline, so it cancels.
            widest=widest_difference(episodes.components),
            margin=world.smallest_difference,
            readings=list(_readings(episodes)),
            evaluator={"seed": plan.seed, **shared, name: own},
            situations=plan.tracks[NAME]["situations"],
            options=options,
            faults=(decisions["invalid"] + decisions["timeout"], decisions.total()),
            counts_toward_score=name != PRACTICE,
        )


def _readings(episodes: Episodes) -> Iterator[Reading]:
    rows = zip(episodes.planned, episodes.outcomes, *episodes.extremes(), strict=True)
    for episode, outcome, worst, best in rows:
        key = episode.situation.key
        if outcome:
            yield Reading(key, key, outcome.difference, outcome.difference, {"kind": outcome.kind})
        else:
            yield Reading(key, key, float(worst), float(best), {"kind": episode.situation.kind()})
