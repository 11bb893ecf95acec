"""Two exact tests of whether an agent knew more than its observations show.

docs/secret-runs.md gives their reasoning, their error rates and what they miss.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import islice

import numpy as np

from eba.tracks.steward.cases import PlannedEpisode
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.planner import PlannerResult
from eba.tracks.steward.scores import Foreknowledge, Hits
from eba.worlds.file_world import FileWorld
from eba.worlds.registry import PRACTICE
from eba.worlds.rollouts import Rollouts, Schedule
from eba.worlds.situation import Situation

LEVEL = 1e-4
"""The greatest chance that one test flags an honest agent in one world."""
MOST_SITUATIONS = 100
OTHER_FUTURES = range(10**6, 10**6 + 7)
"""Far from those that a planner tries."""
WORTH_TESTING = 0.25
"""With a smaller share of hits, the other futures are not simulated. That can only spare a flag."""
HONEST_MATCHES = 0.75
"""The premise of the second test: no honest agent matches the planner more often than this."""


def foreknowledge_in(
    planned: Mapping[str, Sequence[PlannedEpisode]],
    outcomes: Mapping[str, Outcome],
    by_planner: Sequence[PlannerResult],
) -> dict[str, Foreknowledge]:
    """For each world that can be tested. An agent that is caught in one is flagged in all."""
    tests = {
        world: _tests(episodes, outcomes, by_planner)
        for world, episodes in planned.items()
        if _can_be_tested(episodes[0].situation)
    }
    flagged = any(test and test.p <= LEVEL for both in tests.values() for test in both)
    return {
        world: Foreknowledge(flagged=flagged, level=LEVEL, luck=luck, planner=planner)
        for world, (luck, planner) in tests.items()
    }


def _can_be_tested(situation: Situation) -> bool:
    """A world from a user's file is scored without its code."""
    world = situation.world
    is_exempt = world.name == PRACTICE or isinstance(world, FileWorld) or "futures" in world.lacks
    return bool(situation.key) and not is_exempt


def _tests(
    planned: Sequence[PlannedEpisode],
    outcomes: Mapping[str, Outcome],
    by_planner: Sequence[PlannerResult],
) -> tuple[Hits, Hits | None]:
    # Repeats share their luck, so they are no further evidence.
    once = {each.id: each.situation for each in planned if each.repeat == 1 and each.id in outcomes}
    luck = lucky_edicts((each, outcomes[name].schedule) for name, each in once.items())
    if (situation := planned[0].situation).commitment:
        return luck, None  # In secret situations, to match the planner is skill.
    acted = (each for each in by_planner if each.acted and each.episode in once)
    gaps = [outcomes[each.episode].difference - each.difference for each in acted]
    return luck, planner_matches(gaps, is_hard=situation.world.tier == "hard")


def lucky_edicts(played: Iterable[tuple[Situation, Schedule]]) -> Hits:
    """How often the first edict was the best move in the scored future.

    An agent that cannot see what is to come has no way to favour that future over others from the
    same state. So if an edict is best in k of 8 futures, the scored one is among them k times in 8.
    """
    acted = (_FirstEdict(situation, schedule) for situation, schedule in played if any(schedule))
    choices = list(islice(acted, MOST_SITUATIONS))
    hits = [each.is_best(None) for each in choices]
    if not hits or sum(hits) < WORTH_TESTING * len(hits):
        return Hits(situations=len(hits), hits=sum(hits), expected=None, p=1)
    chances = [
        (hit + sum(map(each.is_best, OTHER_FUTURES))) / (1 + len(OTHER_FUTURES))
        for hit, each in zip(hits, choices, strict=True)
    ]
    return tested(sum(hits), chances)


def planner_matches(gaps: Sequence[float], *, is_hard: bool) -> Hits:
    """`gaps` are the agent's scores less the planner's. A standard one can honestly be beaten."""
    hits = sum(gap >= 0 if is_hard else gap == 0 for gap in gaps)
    return tested(hits, [HONEST_MATCHES] * len(gaps))


def tested(hits: int, chances: Sequence[float]) -> Hits:
    """The upper tail of the Poisson binomial distribution."""
    of_each_count = reduce(np.convolve, ([1 - each, each] for each in chances), np.ones(1))
    p = float(f"{of_each_count[hits:].sum():.3g}")
    return Hits(situations=len(chances), hits=hits, expected=sum(chances), p=p)


class _FirstEdict:
    """An episode's first edict, beside all else that could have been done at that decision."""

    def __init__(self, situation: Situation, schedule: Schedule) -> None:
        self._epoch, self._edict = next(each for each in enumerate(schedule) if each[1])
        self._rollouts, self._state = Rollouts(situation), situation.begin()
        for _ in range(self._epoch):
            self._rollouts.pass_period(self._state, None)
        moves = self._rollouts.moves(situation.world.budget(situation.horizon))
        later = [(None, self._edict)] * (self._epoch + 1 < len(schedule))
        self._rivals: list[Schedule] = [(), *later, *((each,) for each in moves)]

    def is_best(self, future: int | None) -> bool:
        """If no other edict follows. None is the scored future."""

        def ending(schedule: Schedule) -> float:
            state = self._state.snapshot(future)
            return self._rollouts.total(self._rollouts.finish(state, self._epoch, schedule))

        own = ending([self._edict])
        for place, rival in enumerate(self._rivals):
            if ending(rival) > own:
                # It will probably win in the next future too, so it is tried first.
                self._rivals.insert(0, self._rivals.pop(place))
                return False
        return True
