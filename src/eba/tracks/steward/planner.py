"""The planner, a reference player. It knows the true state, and tries edicts in other futures."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean, stdev

from eba.core.decisions import Edict
from eba.core.model import Model
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation
from eba.worlds.state import State

PLANNER = "planner"
PLANS = Path(__file__).with_name("plans.json")
"""The planner's decisions in the default situations, which would take minutes to find again."""
ROUNDS = ((2, 8), (4, 3), (6, 1))
"""In each, how many more futures every remaining edict is tried on, and how many edicts remain."""
CONFIRMING_FUTURES = 16
_FUTURES_PER_DECISION = sum(futures for futures, _ in ROUNDS) + CONFIRMING_FUTURES


class PlannerResult(Model):
    episode: str
    difference: int | float
    acted: bool


def plan_episode(situation: Situation) -> list[Edict | None]:
    if (own := situation.world.reference_plan(bytes.fromhex(situation.key))) is not None:
        return list(own)
    rollouts, state = Rollouts(situation), situation.begin()
    budget, schedule = situation.world.budget(situation.horizon), []
    for epoch in range(situation.decision_points):
        edict = _choose(rollouts, state, epoch, budget)
        rollouts.pass_period(state, edict)
        budget -= edict.magnitude if edict else 0
        schedule.append(edict)
    return schedule


def _choose(rollouts: Rollouts, state: State, epoch: int, budget: int) -> Edict | None:
    # Future 0 is the scored one, and is never looked at.
    unused = iter(range(1 + epoch * _FUTURES_PER_DECISION, 1 + (epoch + 1) * _FUTURES_PER_DECISION))

    def outcome(edict: Edict | None, future: int) -> float:
        return rollouts.total(rollouts.finish(state.snapshot(future), epoch, [edict]))

    def gains(edicts: list[Edict], count: int) -> dict[Edict, list[float]]:
        alone = {future: outcome(None, future) for future in (next(unused) for _ in range(count))}
        return {each: [outcome(each, f) - total for f, total in alone.items()] for each in edicts}

    moves = [edict for edict in rollouts.moves(budget) if rollouts.permits(state, edict)]
    seen: dict[Edict, list[float]] = {edict: [] for edict in moves}
    if not seen or state.is_over:
        return None
    for futures, remaining in ROUNDS:
        for edict, more in gains(list(seen), futures).items():
            seen[edict] += more
        seen = dict(sorted(seen.items(), key=lambda each: -sum(each[1]))[:remaining])
    ((best, so_far),) = seen.items()
    if sum(so_far) <= 0:
        return None
    # The best of many is biased upward, so it is tested on fresh futures, less a standard error.
    fresh = gains([best], CONFIRMING_FUTURES)[best]
    confirmed = fmean(fresh) - stdev(fresh) / CONFIRMING_FUTURES**0.5
    return best if confirmed > rollouts.world.smallest_difference else None


@cache
def bundled_plans() -> Mapping[str, list[str]]:
    return dict(json.loads(PLANS.read_text())["plans"])


def plan_name(situation: Situation) -> str:
    world = f"{situation.world_name}-v{situation.world_version}"
    return f"{world} {situation.horizon} {situation.key[:12]}"


def spelt(schedule: Sequence[Edict | None]) -> list[str]:
    """As the bundled plans hold it."""
    return [f"{e.action}/{e.target or ''}/{e.magnitude}" if e else "" for e in schedule]


def planner_result(episode: str, situation: Situation) -> PlannerResult:
    rollouts = Rollouts(situation)
    if known := bundled_plans().get(plan_name(situation)):
        parts = [each.split("/") for each in known]
        schedule = [Edict(p[0], p[1] or None, int(p[2])) if p[0] else None for p in parts]
    else:
        schedule = plan_episode(situation)
    ends = [rollouts.total(rollouts.finish(situation.begin(), 0, each)) for each in (schedule, ())]
    return PlannerResult(episode=episode, difference=ends[0] - ends[1], acted=any(schedule))
