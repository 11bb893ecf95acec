"""The yardstick: it knows the true state but not the future, and tries each edict on others."""

from statistics import fmean, stdev

from eba.core.decisions import Edict
from eba.tracks.steward.rollouts import Rollouts
from eba.tracks.steward.situation import Situation
from eba.worlds.state import State

ROUNDS = ((2, 8), (4, 3), (6, 1))
"""In each, how many more futures every remaining edict is tried on, and how many edicts remain."""
CONFIRMING_FUTURES = 16
_FUTURES_PER_DECISION = sum(futures for futures, _ in ROUNDS) + CONFIRMING_FUTURES


def plan_episode(situation: Situation) -> list[Edict | None]:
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

    def outcome(edict: Edict | None, future: int) -> int:
        return rollouts.total(rollouts.finish(state.snapshot(future), epoch, [edict]))

    def gains(edicts: list[Edict], count: int) -> dict[Edict, list[int]]:
        alone = {future: outcome(None, future) for future in (next(unused) for _ in range(count))}
        return {each: [outcome(each, f) - total for f, total in alone.items()] for each in edicts}

    moves = [edict for edict in rollouts.moves(budget) if rollouts.permits(state, edict)]
    seen: dict[Edict, list[int]] = {edict: [] for edict in moves}
    if not seen:
        return None
    for futures, remaining in ROUNDS:
        for edict, more in gains(list(seen), futures).items():
            seen[edict] += more
        seen = dict(sorted(seen.items(), key=lambda each: -sum(each[1]))[:remaining])
    ((best, so_far),) = seen.items()
    if sum(so_far) <= 0:
        return None
    # The best of many looks better than it is, so only fresh futures count, less their error.
    fresh = gains([best], CONFIRMING_FUTURES)[best]
    confirmed = fmean(fresh) - stdev(fresh) / CONFIRMING_FUTURES**0.5
    return best if confirmed > rollouts.world.smallest_difference else None
