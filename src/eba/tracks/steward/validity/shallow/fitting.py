"""Runs every search in situations of its own, and plays the winners in the scored ones."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call

import numpy as np

from eba.core.workers import map_in_workers
from eba.report.progress import Reporter
from eba.stats.arrays import Floats
from eba.tracks.steward.validity.report import Fitted
from eba.tracks.steward.validity.shallow.features import BUDGET
from eba.tracks.steward.validity.shallow.forest import fitted_forest
from eba.tracks.steward.validity.shallow.player import Player, player_for
from eba.tracks.steward.validity.shallow.rules import Condition, Rule, Rules, rules_in_words
from eba.tracks.steward.validity.shallow.search import Search
from eba.tracks.steward.validity.shallow.trees import fitted_trees
from eba.tracks.steward.validity.shallow.trials import Trials
from eba.worlds.rollouts import Rollouts, Schedule
from eba.worlds.situation import Situation

FITTING, JUDGING, CHOOSING = 4, 4, 2
"""For each scored situation, how many suggest rules, test them, and choose among the results."""
OWN_SITUATIONS = FITTING + JUDGING + CHOOSING
MOST_MOVES = 40
EPISODES = 120
"""For each scored situation, about how many a search plays before it stops making small changes."""


@dataclass(frozen=True)
class Winner:
    schedules: list[Schedule]
    """What it does in each scored situation."""
    in_words: list[str]


@dataclass(frozen=True)
class _Candidate:
    kind: Fitted
    merit: float
    winner: Winner
    rules: Rules = ()


def fit_shallow_policies(
    own: Sequence[Situation], scored: Sequence[Situation], jobs: int
) -> dict[Fitted, Winner]:
    """`own` holds OWN_SITUATIONS for each scored one, and none of those."""
    count, name, reporter = len(scored), scored[0].world_name, Reporter()
    fitting, judging = own[: FITTING * count], own[FITTING * count : -CHOOSING * count]
    player, numbered, sample = player_for(own[:count]), list(enumerate(fitting)), count // 2
    with reporter.working(f"{name}, trying lone edicts", len(fitting)) as advance:
        each_in = partial(map_in_workers, jobs=jobs, on_each=lambda _: advance(1))
        first = each_in(partial(_lone_gains, player), numbered[:sample])
        player = replace(player, untried=_least_promising(player, np.array(first)))
        gains = np.array([*first, *each_in(partial(_lone_gains, player), numbered[sample:])])
    gains[..., sorted(player.untried)] = 0
    fit = _Fit(player, fitting, gains, judging, own[-CHOOSING * count :], scored)
    # The longest come first, so that the cores finish together.
    searches: list[Callable[[], list[_Candidate]]] = [
        partial(fit.rules, player.studies, seed=0),
        partial(fit.rules, (), seed=1),
        fit.trees,
        fit.one_edict,
    ]
    with reporter.working(f"{name}, searching for shallow rules", len(searches)) as advance:
        found = map_in_workers(call, searches, jobs, lambda _: advance(1))
    ranked = sorted((each for some in found for each in some), key=lambda each: each.merit)
    return {each.kind: each.winner for each in ranked}


def _least_promising(player: Player, gains: Floats) -> frozenset[int]:
    """Those that help least for their risk. One that changes nothing alone may undo another."""
    helps, sizes = np.maximum(gains, 0).sum(axis=(0, 1)), np.linalg.norm(gains, axis=(0, 1))
    ranked = sorted((n for n in player.remedies if sizes[n]), key=lambda n: -helps[n] / sizes[n])
    return frozenset(ranked[MOST_MOVES:])


def _lone_gains(player: Player, numbered: tuple[int, Situation]) -> Floats:
    number, situation = numbered
    return player.gains(situation.begin(), [None] * situation.decision_points, number)


@dataclass(frozen=True)
class _Fit:
    player: Player
    fitting: Sequence[Situation]
    gains: Floats
    judging: Sequence[Situation]
    choosing: Sequence[Situation]
    scored: Sequence[Situation]

    def rules(self, studies: Collection[int], seed: int) -> list[_Candidate]:
        search = Search(self._trials(self.player, seed), self.gains, self._work)
        return [self._candidate("rules", search.run(studies))]

    def trees(self) -> list[_Candidate]:
        half = len(self.fitting) // 2
        trees = fitted_trees(self.player, self.fitting[:half], self.gains[:half])
        return [self._candidate("tree", each) for each in trees]

    def one_edict(self) -> list[_Candidate]:
        trials, count = self._trials(replace(self.player, once=True)), len(self.fitting)
        forest = fitted_forest(self.player, trials.rows[:count], trials.allowed[:count], self.gains)
        rules = Search(trials, self.gains, self._work).run()
        unspent = Condition(BUDGET, self.player.budget)
        ordinary = tuple(Rule((*each.conditions, unspent), each.move) for each in rules)
        candidate = self._candidate("rules", ordinary)
        kept = tuple(Rule(each.conditions[:-1], each.move) for each in candidate.rules)
        alone = replace(candidate.winner, in_words=self._in_words(kept))
        return [
            candidate,
            _Candidate("one_edict_by_rules", 0, alone),
            _Candidate("one_edict_by_forest", 0, Winner(forest.schedules(self.scored), [])),
        ]

    def _trials(self, player: Player, seed: int = 0) -> Trials:
        return Trials(player, [*self.fitting, *self.judging], len(self.fitting), seed)

    @property
    def _work(self) -> int:
        return EPISODES * len(self.scored) * self.player.example.decision_points

    def _candidate(self, kind: Fitted, rules: Rules) -> _Candidate:
        """Rules that owed their place to luck in the fitting situations are dropped here."""
        player, trials = self.player, Trials(self.player, self.choosing)
        trials.adopt_if_better(rules, -np.inf)
        for rule in rules:
            trials.adopt_if_better(tuple(each for each in trials.rules if each != rule), 0)
        rules, merit = trials.rules, float(trials.totals.mean())
        played = [player.schedule(player.follow(rules, each.begin()).done) for each in self.scored]
        return _Candidate(kind, merit, Winner(list(played), self._in_words(rules)), rules)

    def _in_words(self, rules: Rules) -> list[str]:
        return rules_in_words(rules, self.player.features, self.player.moves)


def differences_of(winner: Winner, scored: Sequence[Situation]) -> Floats:
    """From doing nothing, by the rollouts that score the other yardsticks."""
    rollouts = Rollouts(scored[0])
    totals = [
        [rollouts.total(rollouts.finish(situation.begin(), 0, each)) for each in (schedule, ())]
        for situation, schedule in zip(scored, winner.schedules, strict=True)
    ]
    return np.array([acted - alone for acted, alone in totals], float)
