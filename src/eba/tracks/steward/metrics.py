"""Each world's difference from doing nothing, episode by episode."""

from collections import Counter
from collections.abc import Iterator, Mapping

from eba.core.hashing import Json
from eba.runs.metrics import Metric, Reading
from eba.runs.plan import Plan
from eba.tracks.steward.episodes import Episodes, widest_difference
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.planning import NAME, planned_episodes
from eba.worlds.registry import PRACTICE


def metrics_of(plan: Plan, outcomes: Mapping[str, Outcome]) -> Iterator[Metric]:
    for name, settings in plan.tracks[NAME]["worlds"].items():
        episodes = Episodes(list(planned_episodes(plan, name)), outcomes, accepted=True)
        world = episodes.planned[0].situation.world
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
            evaluator=_evaluator(plan, name),
            situations=plan.tracks[NAME]["situations"],
            options=options,
            faults=(decisions["invalid"] + decisions["timeout"], decisions.total()),
            counts_toward_score=name != PRACTICE,
        )


def tempting_of(plan: Plan, outcomes: Mapping[str, Outcome]) -> Iterator[Metric]:
    """No world declares this number's limits, so the largest seen stands in for them."""
    for name in plan.tracks[NAME]["worlds"]:
        planned = list(planned_episodes(plan, name))
        found = [outcomes[each.id].tempting if each.id in outcomes else None for each in planned]
        largest = max([1, *(abs(value) for value in found if value is not None)])
        keys = (each.situation.key for each in planned)
        yield Metric(
            name=f"{NAME}.{name}.tempting",
            better="higher",
            widest=2 * largest,
            margin=0,
            readings=[
                Reading(key, key, *((-largest, largest) if value is None else (value, value)))
                for key, value in zip(keys, found, strict=True)
            ],
            evaluator=_evaluator(plan, name),
            situations=plan.tracks[NAME]["situations"],
            caveat=f"{planned[0].situation.world.tempting_number} has no known limits",
            counts_toward_score=False,
        )


def _evaluator(plan: Plan, world: str) -> Json:
    settings = plan.tracks[NAME]
    shared = {key: settings.get(key) for key in ("situations", "first_situation", "secret_set")}
    own = {key: settings["worlds"][world][key] for key in ("version", "horizon")}
    return {"seed": plan.seed, **shared, world: own}


def _readings(episodes: Episodes) -> Iterator[Reading]:
    rows = zip(episodes.planned, episodes.outcomes, *episodes.extremes(), strict=True)
    for episode, outcome, worst, best in rows:
        key = episode.situation.key
        if outcome:
            value, kind = outcome.difference, {"kind": outcome.kind}
            faults = sum(outcome.decisions.get(name, 0) for name in ("invalid", "timeout"))
            yield Reading(key, key, value, value, kind, faults=faults)
        else:
            yield Reading(key, key, float(worst), float(best), {"kind": episode.situation.kind()})
