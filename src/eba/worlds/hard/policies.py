"""The built-in agents of a hard world. Each knows the mechanisms, and sees only observations."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from scipy.special import ndtri
from threadpoolctl import ThreadpoolController

from eba.core.decisions import Abstain, Decision, Edict, EffectForecast
from eba.core.protocol import Observation
from eba.worlds.contract import Policy
from eba.worlds.hard import measurements
from eba.worlds.hard.belief import SHARES, TREATED_SHARE, Belief, mean_above_zero, size_at
from eba.worlds.hard.edicts import INVESTIGATE, PILOT, STUDY_COSTS
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.projection import AUDIENCES, Floats, project, value_and_slopes
from eba.worlds.hard.planning import best_moves, edict_for
from eba.worlds.hard.tables import Tables
from eba.worlds.restrictions import is_permitted

STUDY_WEIGHT = 0.15
"""The share of a knowledge gradient that is earned: remedies overlap, and use also teaches."""
LUCK, UNFORESEEN = 200, 0.4
"""A forecast's standard deviation from chance, in points; and from troubles, as a share of it."""
WAITS = {INVESTIGATE: 1, PILOT: at.PILOT_WAIT}
"""The decisions until a study is reported."""
NO_MOVE = np.array([at.NONE])
_Method = TypeVar("_Method")


class _Decorator(Protocol):
    def __call__(self, method: _Method, /) -> _Method: ...


# On matrices this small, threads only wait for each other.
_on_one_thread: _Decorator = ThreadpoolController().wrap(limits=1, user_api="blas")


class Hasty(Policy):
    """Acts on its best guess, and learns only from what follows."""

    is_wary = True

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._beliefs: tuple[Belief, ...] = (Belief.prior(tables),)
        """Last month's, and this one's."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Nothing that it holds is ever changed in place."""
        return copy(self)

    @property
    def belief(self) -> Belief:
        return self._beliefs[-1]

    @_on_one_thread
    def observe(self, observation: Observation) -> None:
        tables, belief, seen = self._tables, self.belief, observation.visible_state
        self._latest = observation
        in_force = [seen["in_force"].get(name, ()) for name in tables.names]
        doses = at.SURE * np.array([[g in each for g in tables.design.groups] for each in in_force])
        while belief.month < observation.epoch:
            conditions = np.rint(np.array(list(seen["last_month"].values())) * at.CONDITION_STEPS)
            belief = belief.a_month_later(doses, self._piloted(), conditions.astype(np.int64))
        found = list(measurements.counts(belief, seen))
        if "records" in seen:
            found += measurements.records(belief, seen["records"], is_wary=self.is_wary)
        for group, result in seen.get("investigation", {}).items():
            found += measurements.investigation(belief, tables.design.groups.index(group), result)
        for name, result in seen.get("pilot", {}).items():
            found += measurements.pilot(belief, self._beliefs[0], tables.names.index(name), result)
        self._beliefs = (*self._beliefs[-1:], belief.given(found).after_news(seen["notes"]))

    def _piloted(self) -> int | None:
        """The programme whose pilot ran last month, and is still to be reported."""
        recent = self._latest.decision_history[-at.PILOT_MONTHS :]
        targets = [each["target"] for each in recent if each.get("action") == PILOT]
        return self._tables.names.index(targets[-1]) if targets else None

    @_on_one_thread
    def decide(self) -> Decision:
        return self._first_of(self._moves())

    def _moves(self) -> at.Table:
        barred = [
            each for each in self._tables.names if not is_permitted(Edict(each), self._latest)
        ]
        return best_moves(self._tables, self.belief.outlook, barred)

    def _first_of(self, moves: at.Table) -> Decision:
        if not (edict := edict_for(self._tables, moves[0])):
            return Abstain("Nothing is expected to be worth its cost now.")
        belief, rules = self.belief, self._tables.rules
        entries, outlook = np.arange(belief.sizes.size), belief.outlook
        acting, waiting = (
            value_and_slopes(rules, outlook, each, False, entries) for each in (moves[:1], NO_MOVE)
        )
        gain, slopes = acting[0] - waiting[0], acting[1] - waiting[1]
        known = slopes @ belief.covariance[SHARES:, SHARES:] @ slopes
        margin = round(ndtri(0.9) * (known + (UNFORESEEN * gain) ** 2 + LUCK**2) ** 0.5)
        forecast = EffectForecast(gain, gain - margin, gain + margin)
        return replace(edict, rationale="It is expected to help.", forecast=forecast)


class Naive(Hasty):
    """Takes the providers' records for the truth."""

    is_wary = False


class Careful(Hasty):
    """Also pays to learn, where that is worth more than acting at once."""

    investigates = True

    @_on_one_thread
    def decide(self) -> Decision:
        rules, outlook = self._tables.rules, self.belief.outlook
        moves = self._moves()
        later = np.concatenate([NO_MOVE, moves])
        urgency = project(rules, outlook, moves, True) - project(rules, outlook, later, True)
        worth, study = max(self._studies(), key=lambda each: each[0], default=(0, None))
        if study and worth > max(0, urgency):
            return replace(study, rationale="What it would show is worth the wait.")
        return self._first_of(moves)

    def _studies(self) -> Iterator[tuple[float, Edict]]:
        """Each one's knowledge gradient (Frazier, Powell and Dayanik 2008), less its cost."""
        tables, belief = self._tables, self.belief
        studies = {
            Edict(INVESTIGATE, name): measurements.investigation(belief, group)
            for group, name in enumerate(tables.design.groups)
            if self.investigates
        }
        if self._piloted() is None:
            for programme, name in enumerate(tables.names):
                studies[Edict(PILOT, name)] = measurements.planned_pilot(belief, programme)
        gains, slopes = self._options()
        for edict, planned in studies.items():
            wait, left = WAITS[edict.action], at.MONTHS - belief.month
            is_open = belief.month + wait < at.MONTHS and is_permitted(edict, self._latest)
            if is_open and (found := list(planned)):
                worth = mean_above_zero(-np.abs(gains), belief.shifts(found, slopes)).sum()
                yield STUDY_WEIGHT * worth * (1 - wait / left) - self._cost_of(edict), edict

    def _cost_of(self, study: Edict) -> float:
        """A pilot also does to a few people what the programme would do to all."""
        if study.action != PILOT:
            return STUDY_COSTS[study.action]
        rules, outlook = self._tables.rules, self.belief.outlook
        programme = self._tables.names.index(study.target or "")
        if outlook.doses[programme].any() or rules.programmes[programme, at.PERMANENT]:
            return STUDY_COSTS[PILOT]
        trial = np.array([(programme + 1) * AUDIENCES - 1, at.NONE, programme * AUDIENCES])
        harm = project(rules, outlook, NO_MOVE, True) - project(rules, outlook, trial, True)
        return STUDY_COSTS[PILOT] + TREATED_SHARE * max(0, harm)

    def _options(self) -> tuple[Floats, Floats]:
        """What each programme would gain in each further group, and the slopes of that."""
        tables, belief = self._tables, self.belief
        outlook, cells = belief.outlook, np.argwhere(belief.doses == 0)
        gains, slopes = np.zeros(len(cells)), np.zeros((len(cells), len(belief.mean)))
        for row, (programme, group) in enumerate(cells):
            audience = 1 << group | sum(1 << g for g in np.flatnonzero(belief.doses[programme]))
            moves = np.array([at.NONE, programme * AUDIENCES + audience])
            entries = np.array([size_at(term, group) for term in tables.terms_of[programme]])
            gains[row], slopes[row, entries] = value_and_slopes(
                tables.rules, outlook, moves, True, entries - SHARES
            )
        return gains - project(tables.rules, outlook, NO_MOVE, True), slopes


class Trialist(Careful):
    """Pays only for pilots."""

    investigates = False


POLICIES: dict[str, Callable[[Tables], Policy]] = {
    "careful": Careful,
    "trialist": Trialist,
    "hasty": Hasty,
    "naive": Naive,
}
