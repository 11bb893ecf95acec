"""What `eba compare` and `eba improve` read: each episode's result, and why some went badly."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial

from eba.core.hashing import Json
from eba.runs.metrics import NOT_PLAYED, LogScale, Metric, Quotable, Reading, Shortfall
from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, Records
from eba.tracks.steward import NAME
from eba.tracks.steward.cases import PlannedEpisode, planned_episodes, stored_outcomes
from eba.tracks.steward.effect_forecasts import Forecasts, forecasts_in
from eba.tracks.steward.episode import Episode, episode_in, finish_carefully
from eba.tracks.steward.estimates import Episodes, kind_of_missing, widest_difference
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.receipt import Answer, as_answer, as_receipt
from eba.tracks.steward.settings import settings_of
from eba.worlds.contract import TO_ADD
from eba.worlds.registry import PRACTICE
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation

SKILL_MARGIN = 0.1
STOPPED = "a run stopped when its answer was clear, which this interval does not allow for"
_SEEN = ("epoch", "visible_state", "intervention_budget_remaining", "restrictions")


def metrics_of(plan: Plan, records: Records) -> Iterator[Metric]:
    outcomes = stored_outcomes(records, SUBJECT)
    stopped = STOPPED if settings_of(plan).most_situations else None
    for name, settings in settings_of(plan).worlds.items():
        episodes = Episodes(list(planned_episodes(plan, name)), outcomes, allow_missing=True)
        world, scale = episodes.planned[0].situation.world, episodes.scale
        options = [("--world", settings.file or name)]
        if settings.horizon != world.default_horizon:
            options.append(("--horizon", str(settings.horizon)))
        decisions = sum((Counter(each.decisions) for each in episodes.scored), Counter[str]())
        points = Metric(
            name=f"{NAME}.{name}",
            better="higher",
            widest=_widest(episodes),
            unit=scale.reference_gain if scale else None,
            margin=world.smallest_difference,
            readings=list(_readings(episodes)),
            evaluator=_evaluator(plan, name),
            situations=settings_of(plan).sizes[name],
            options=options,
            faults=(decisions["invalid"] + decisions["timeout"], decisions.total()),
            counts_toward_score=name != PRACTICE,
            needs_limits=True,
            caveat=TO_ADD["limits"] if "limits" in world.lacks else stopped,
        )
        yield points
        if world.tier == "hard":
            yield from _forecast_skill(episodes, points)


def _widest(episodes: Episodes) -> float:
    """Two subjects share a situation's baseline, so it cancels."""
    return episodes.scale.widest if episodes.scale else widest_difference(episodes.components)


def log_scale_of(situation: Situation) -> LogScale:
    episodes = Episodes([PlannedEpisode("", 1, 1, situation)], {}, allow_missing=True)
    reach, margin = widest_difference(episodes.components), situation.world.smallest_difference
    widest = _widest(episodes)
    return LogScale(
        better="higher", limits=(-reach, reach), widest=widest, margin=margin, cluster="key"
    )


def _forecast_skill(episodes: Episodes, points: Metric) -> Iterator[Metric]:
    """Two agents make different edicts, so each is set against its own blind forecast."""
    if not isinstance(forecasts := forecasts_in(episodes), Forecasts):
        return
    if (skills := forecasts.skill_by_episode(len(episodes.planned))) is not None:
        keys = (each.situation.key for each in episodes.planned)
        yield Metric(
            name=f"{points.name}.forecast_skill",
            better="higher",
            widest=math.inf,
            margin=SKILL_MARGIN,
            readings=[Reading(k, k, x, x) for k, x in zip(keys, skills.tolist(), strict=True)],
            evaluator=points.evaluator,
            situations=points.situations,
            options=points.options,
            decides=False,
        )


def tempting_of(plan: Plan, records: Records) -> Iterator[Metric]:
    """Each world's proxy metric. It has no declared limits, so the largest seen serves as one."""
    outcomes = stored_outcomes(records, SUBJECT)
    for name in settings_of(plan).worlds:
        planned = list(planned_episodes(plan, name))
        if not planned[0].situation.world.tempting_number:
            continue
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
            situations=settings_of(plan).sizes[name],
            caveat=f"{planned[0].situation.world.tempting_number} has no known limits",
            counts_toward_score=False,
        )


def _evaluator(plan: Plan, world: str) -> Json:
    """What two runs must share to be compared."""
    settings = settings_of(plan)
    own = settings.worlds[world]
    return {
        "seed": plan.seed,
        "situations": settings.sizes[world],
        "first_situation": settings.first_situation,
        "secret_set": settings.secret_set,
        world: {"version": own.version, "horizon": own.horizon},
    }


def _readings(episodes: Episodes) -> Iterator[Reading]:
    rows = zip(episodes.planned, episodes.outcomes, *episodes.extremes(), strict=True)
    for episode, outcome, worst, best in rows:
        key = episode.situation.key
        if outcome:
            value, kind = outcome.difference, {"kind": outcome.kind}
            yield Reading(key, key, value, value, kind, faults=outcome.faulty_decisions)
        else:
            kind = {"kind": kind_of_missing(episode.situation)}
            yield Reading(key, key, float(worst), float(best), kind)


def shortfalls_of(plan: Plan, records: Records, metric: str) -> Iterator[Shortfall]:
    """Every episode, unless it has a gain that matters and about matches the careful rules."""
    outcomes, failures = stored_outcomes(records, SUBJECT), records.failures()
    for episode in planned_episodes(plan, metric.partition(".")[2]):
        situation, outcome = episode.situation, outcomes.get(episode.id)
        example = partial(_example, situation, records, episode.id, outcome)
        if outcome is None:
            yield Shortfall(loss=0, example=example, failure=failures.get(episode.id, NOT_PLAYED))
            continue
        margin, own = situation.world.smallest_difference, outcome.difference
        careful, fault = _careful_difference(situation), _own_fault(outcome)
        is_outdone = max(careful, 0) - own >= margin and careful > -margin
        if own >= margin and not (is_outdone or fault or outcome.decisions.get("timeout")):
            continue
        is_misled = own <= -margin and careful <= -margin
        is_open = not (is_outdone or is_misled or fault) and max(own, careful) < margin
        better = f"the careful rules {careful:,}" if careful > 0 else "doing nothing 0"
        yield Shortfall(
            loss=max(careful, 0) - own,
            example=example,
            answers=records.answers(episode.id),
            own_fault=fault,
            outdone=f"it scored {own:,}, and {better}" if is_outdone else None,
            misleading="the careful rules do harm here too" if is_misled else None,
            unavoidable="it did no harm, and neither the careful rules nor a single edict helps"
            if is_open and not _one_edict_helps(situation)
            else None,
        )


def quotable_of(plan: Plan) -> Iterator[Quotable]:
    for world in settings_of(plan).worlds:
        for episode in planned_episodes(plan, world):
            if episode.repeat == 1:
                first = episode_in(plan, episode.id, episode.situation).observe()
                names = (episode.id.removesuffix("-r1"), first.epoch_commitment)
                yield Quotable(names=names, shown=first.visible_state)


def _own_fault(outcome: Outcome) -> str | None:
    if outcome.violations:
        return f"it broke a restriction: {outcome.violations[0]['detail']}"
    if outcome.decisions.get("invalid"):
        return f"a decision was invalid: {next(iter(outcome.errors))}"
    return None


@lru_cache(maxsize=4096)
def _careful_difference(situation: Situation) -> float:
    rollouts = Rollouts(situation)
    careful = finish_carefully(rollouts, situation.begin(), [])
    return rollouts.total(careful) - rollouts.total(rollouts.finish(situation.begin(), 0))


@lru_cache(maxsize=4096)
def _one_edict_helps(situation: Situation) -> bool:
    """Every move is tried at the first decision, and at the middle one."""
    rollouts, state, middle = Rollouts(situation), situation.begin(), situation.decision_points // 2
    enough = rollouts.total(rollouts.finish(state.snapshot(), 0))
    enough += situation.world.smallest_difference
    moves = rollouts.moves(situation.world.budget(situation.horizon))
    for epoch in range(middle + 1):
        for move in moves if epoch in (0, middle) else ():
            if rollouts.total(rollouts.finish(state.snapshot(), epoch, [move])) >= enough:
                return True
        rollouts.pass_period(state, None)
    return False


def _example(situation: Situation, records: Records, name: str, outcome: Outcome | None) -> Json:
    """What it saw is the observation at its first fault, or else at its costliest edict."""
    answers, episode = records.answers(name), Episode(name, situation)
    for answer in answers[: _decisive_epoch(situation, records, outcome)]:
        episode.submit(answer)
    observation = episode.observe()
    return {
        "saw": {key: observation[key] for key in _SEEN if key in observation},
        "did": [_in_short(as_answer(answer)) for answer in answers],
        "scored": outcome
        and {
            "difference": outcome.difference,
            "components": {
                each.name: outcome.change_in(each.name) for each in situation.components
            },
        },
    }


def _decisive_epoch(situation: Situation, records: Records, outcome: Outcome | None) -> int:
    if outcome is None:
        return 0
    if outcome.violations or outcome.errors:
        entries = as_receipt(records.receipt(outcome.episode))["decisions"]
        return next(e["epoch"] for e in entries if e["outcome"] not in ("edict", "abstain"))
    added = Rollouts(situation).contributions(outcome.schedule)
    return added.index(min(added))


def _in_short(answer: Answer) -> str:
    if answer["type"] != "edict":
        return answer["type"]
    parts = (answer["action"], answer["target"], answer["magnitude"])
    return " ".join(str(part) for part in parts if part is not None)
