"""Grows and mends a list of rules. Tables of gains suggest changes, and play decides."""

import math
from collections.abc import Collection, Iterator

import numpy as np

from eba.stats.arrays import Floats
from eba.tracks.steward.validity.shallow.features import BUDGET
from eba.tracks.steward.validity.shallow.proposals import Proposer, thresholds
from eba.tracks.steward.validity.shallow.rules import (
    HIGHEST,
    LOWEST,
    MOST_CONDITIONS,
    MOST_RULES,
    Condition,
    Rule,
    Rules,
)
from eba.tracks.steward.validity.shallow.studies import offer_for
from eba.tracks.steward.validity.shallow.trials import Trials

ROUNDS, STUDY_ROUNDS = 3, 2
MOVES_TRIED, STUDIES_TRIED_AGAIN = 12, 3
RENEWED_SHARE = 1 / 3
TO_ADD, TO_CHANGE, TO_SIMPLIFY = 1.0, 1.0, -0.3
"""The standard errors that each kind of change must gain."""


class Search:
    def __init__(self, trials: Trials, gains: Floats, work: int) -> None:
        """`gains` are those of each lone edict. Small changes end at `work` decisions played."""
        self.trials, self._player, self._work = trials, trials.player, work
        self._lone_gains, self._left_alone = gains, trials.totals[: len(gains)].copy()
        self._gains, self._among = gains, list(range(len(gains)))
        self._cuts: dict[int, list[float]] = {}
        self._remedies = self._player.remedies

    def run(self, studies: Collection[int] = ()) -> Rules:
        """Studies come first: a rule that acts blindly can take away the reason for one."""
        for number in range(ROUNDS):
            if number < STUDY_ROUNDS:
                studies = self._add_studies(studies)
            if number:
                self._renew_gains(number)
            self._add_rules()
            self.mend(until=self._work * (number + 1) // ROUNDS)
        return self.trials.rules

    def _renew_gains(self, turn: int) -> None:
        """Where the rules have acted in many situations, a different part of them each time."""
        trials, everyone = self.trials, range(len(self._lone_gains))
        if self._player.once:
            gained = trials.totals[everyone] - self._left_alone
            self._gains = self._lone_gains - gained[:, None, None]
            return
        idle = {None, *self._player.studies}
        acted = {n for n in everyone if not idle.issuperset(trials.done[n])}
        parts = max(1, math.ceil(len(acted) / (RENEWED_SHARE * len(everyone))))
        self._among = list(everyone[turn % parts :: parts])
        self._gains = self._lone_gains[self._among]
        for place, n in enumerate(self._among):
            if n in acted:
                self._gains[place] = self._player.gains(trials.beginnings[n], trials.done[n], place)

    def _add_rules(self) -> None:
        rows = self.trials.rows[self._among]
        proposer, found = Proposer(rows, rows[..., BUDGET] > 0), []
        for move in self._remedies:
            guard = self._player.guard(move)
            value, chosen = proposer.extend(guard, self._gains[..., move], MOST_CONDITIONS - 1)
            found.append((value, move, chosen, guard))
        for value, move, chosen, guard in sorted(found, reverse=True)[:MOVES_TRIED]:
            for conditions in dict.fromkeys([(*chosen, *guard), (*chosen[:1], *guard)]):
                rule = Rule(conditions, move)
                if value > 0 and self._try((rule, *self.trials.rules), TO_ADD):
                    break

    def _add_studies(self, studies: Collection[int]) -> list[int]:
        """It returns the most promising of those that were not taken."""
        trials = self.trials
        offers = [offer_for(n, trials, self._lone_gains) for n in sorted(studies)]
        left = []
        for offer in sorted(filter(None, offers), key=lambda each: -each.value):
            if not any(self._try((*offer.uses, *trials.rules, n), TO_ADD) for n in offer.studies):
                left.append(offer.studies[0].move)
        return left[:STUDIES_TRIED_AGAIN]

    def mend(self, until: int) -> None:
        """Each rule in turn is dropped or narrowed. Then small changes are tried at random."""
        trials = self.trials
        for rule in trials.rules:
            self._drop_or_narrow(rule)
        tried: set[tuple[Rule, Rule | int]] = set()
        while trials.work < until:
            changes = [
                (r, c) for r in trials.rules for c in self._changes(r) if (r, c) not in tried
            ]
            if not changes:
                return
            rule, change = trials.dice.choice(changes)
            tried.add((rule, change))
            rules = [each for each in trials.rules if each != rule]
            if isinstance(change, int):
                rules.insert(change, rule)
                self._try(tuple(rules), TO_CHANGE)
            else:
                rules.insert(trials.rules.index(rule), change)
                is_simpler = len(change.conditions) < len(rule.conditions)
                self._try(tuple(rules), TO_SIMPLIFY if is_simpler else TO_CHANGE)

    def _drop_or_narrow(self, rule: Rule) -> None:
        trials = self.trials
        if rule not in trials.rules:
            return
        place = trials.rules.index(rule)
        before, after = trials.rules[:place], trials.rules[place + 1 :]
        if self._try(before + after, TO_SIMPLIFY) or len(rule.conditions) >= self._most_conditions:
            return
        is_followed = trials.followed(trials.rules) == place
        among = np.flatnonzero(is_followed.any(axis=1))[: len(self._lone_gains) // 3].tolist()
        worth = dict.fromkeys(among, 0.0)
        for number, trace in trials.replays(before + after, among):
            worth[number] = trials.totals[number] - trace.total
        if worth:
            rows = trials.rows[among]
            gains = np.array(list(worth.values()))[:, None] * np.ones(rows.shape[:2])
            _, more = Proposer(rows, is_followed[among]).extend((), gains, 1)
            narrower = Rule((*more, *rule.conditions), rule.move)
            if more:
                self._try((*before, narrower, *after), TO_ADD)

    def _changes(self, rule: Rule) -> Iterator[Rule | int]:
        """Rules to replace it, and places to move it to."""
        conditions, moves = rule.conditions, self._player.moves
        yield from (0, MOST_RULES)
        for number, move in enumerate(moves):
            if move.action == moves[rule.move].action and number != rule.move:
                kept = tuple(
                    each for each in conditions if each not in self._player.guard(rule.move)
                )
                yield Rule((*kept, *self._player.guard(number))[: self._most_conditions], number)
        for place, condition in enumerate(conditions):
            for others in ((), *((each,) for each in self._shifted(condition))):
                yield Rule((*conditions[:place], *others, *conditions[place + 1 :]), rule.move)
        if not self._player.once and len(conditions) < MOST_CONDITIONS:
            budget = self._player.budget
            for reserve in sorted({budget // 3, 2 * budget // 3, budget} - {0}):
                yield Rule((*conditions, Condition(BUDGET, reserve)), rule.move)

    def _shifted(self, condition: Condition) -> Iterator[Condition]:
        column, low, high = condition
        if not (cuts := self._cuts.get(column)):
            cuts = self._cuts[column] = thresholds(self.trials.rows[..., column])
        for is_low, limit in ((True, low), (False, high)):
            if LOWEST < limit < HIGHEST:
                below, above = [c for c in cuts if c < limit], [c for c in cuts if c > limit]
                for cut in (*below[-1:-4:-2], *above[:3:2]):
                    yield Condition(column, cut, high) if is_low else Condition(column, low, cut)

    @property
    def _most_conditions(self) -> int:
        # Rules for one edict become ordinary ones with a condition on the budget.
        return MOST_CONDITIONS - self._player.once

    def _try(self, rules: Rules, by: float) -> bool:
        """To make room in a full list, the rules that are followed in the fewest episodes go."""
        trials, kept = self.trials, list(dict.fromkeys(rules))
        if len(kept) > MOST_RULES:
            followed = trials.followed(trials.rules)
            uses = {r: (followed == n).any(axis=1).sum() for n, r in enumerate(trials.rules)}
            for rule in sorted(uses, key=uses.__getitem__)[: len(kept) - MOST_RULES]:
                kept.remove(rule)
        return trials.adopt_if_better(tuple(kept), by)
