"""The built-in agents of a hard world. Each knows the mechanisms, and sees only observations."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from eba.core.decisions import Abstain, Decision, Edict, EffectForecast
from eba.core.protocol import Observation
from eba.worlds.contract import Policy
from eba.worlds.hard.belief import SHARES, TYPICAL_RISK, Belief, Floats, size_at
from eba.worlds.hard.edicts import INVESTIGATE, PILOT, STUDY_COSTS
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.projection import AUDIENCES, gain_and_slopes, project
from eba.worlds.hard.planning import best_moves, edict_for
from eba.worlds.hard.tables import Tables
from eba.worlds.restrictions import is_permitted

K = dict(study=0.3, caution=0.2, pending=1.0, risk=0.1, window=12, plan_risk=0.0, urgency=1.0)
WAITS = {INVESTIGATE: 1, PILOT: at.PILOT_SLOTS}
"""The decisions until a study is reported."""
NOTHING = np.array([at.NONE])
_NORMAL = NormalDist()


class Hasty(Policy):
    """Acts on its best guess, and learns only from what follows."""

    is_wary = True

    def __init__(self, tables: Tables) -> None:
        self._tables, self._belief = tables, Belief(tables)
        self._under_trial: list[int] = []
        """The programmes whose pilots are still to be reported."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), _belief=deepcopy(self._belief))
        return copy

    def observe(self, observation: Observation) -> None:
        tables, belief, seen = self._tables, self._belief, observation.visible_state
        self._latest = observation
        in_force = (seen["in_force"].get(name, ()) for name in tables.names)
        belief.doses = at.SURE * np.array(
            [[g in each for g in tables.design.groups] for each in in_force]
        )
        self._under_trial = [
            tables.names.index(each["target"])
            for each in observation.decision_history[-at.PILOT_MONTHS :]
            if each.get("action") == PILOT
        ]
        while belief.month < at.PAST_MONTHS + observation.epoch:
            if belief.month == at.PAST_MONTHS // 2:
                # The first news is of all the months before.
                belief.hear(seen["notes"])
                belief.doubt_shares()
            belief.pass_month(self._under_trial)
        self._learn(seen)

    def _learn(self, seen: dict[str, Any]) -> None:
        tables, belief = self._tables, self._belief
        found = belief.survey(seen)
        if "records" in seen:
            found += belief.records(seen["records"], is_wary=self.is_wary)
        for group, result in seen.get("investigation", {}).items():
            found += belief.investigation(tables.design.groups.index(group), result)
        for name, result in seen.get("pilot", {}).items():
            found += belief.pilot(tables.names.index(name), result)
        belief.learn(found)
        if belief.month > at.PAST_MONTHS:
            belief.hear(seen["notes"])

    def decide(self) -> Decision:
        return self._order(self._moves(self._belief.mean))

    def _moves(self, mean: Floats) -> at.Table:
        barred = [
            name for name in self._tables.names if not is_permitted(Edict(name), self._latest)
        ]
        return best_moves(self._tables, self._belief.outlook(mean, K["plan_risk"]), barred)

    def _order(self, moves: at.Table) -> Decision:
        if not (edict := edict_for(self._tables, moves[0])):
            return Abstain("Nothing is expected to be worth its cost now.")
        belief, rules = self._belief, self._tables.rules
        entries = np.arange(len(belief.mean) - SHARES)
        outlook = belief.outlook(risk=TYPICAL_RISK / 2)
        gain, slopes = gain_and_slopes(rules, outlook, moves[:1], NOTHING, entries, False)
        known = slopes @ belief.covariance[SHARES:, SHARES:] @ slopes
        margin = round(_NORMAL.inv_cdf(0.9) * (known + (0.4 * gain) ** 2 + 60**2) ** 0.5)
        forecast = EffectForecast(gain, gain - margin, gain + margin)
        return replace(edict, rationale="It is expected to help.", forecast=forecast)


class Naive(Hasty):
    """Takes the providers' records for the truth."""

    is_wary = False


class Careful(Hasty):
    """Also pays to learn, where that is worth more than acting at once."""

    def decide(self) -> Decision:
        belief, rules = self._belief, self._tables.rules
        moves, outlook = self._moves(self._cautious_mean()), belief.outlook()
        later = np.concatenate([NOTHING, moves])
        urgency = project(rules, outlook, moves, True) - project(rules, outlook, later, True)
        worth, study = max(self._studies(), key=lambda each: each[0], default=(0, None))
        if study and worth > max(0, K["urgency"] * urgency):
            return replace(study, rationale="What it would show is worth the wait.")
        return self._order(moves)

    def _cautious_mean(self) -> Floats:
        """A programme is marked down where it does not run yet, and more so while on trial."""
        belief, mean = self._belief, self._belief.mean.copy()
        for programme, (term, *_) in enumerate(self._tables.terms_of):
            caution = K["pending"] if programme in self._under_trial else K["caution"]
            for group in np.flatnonzero(belief.doses[programme] == 0):
                entry = size_at(term, group)
                deviation = belief.covariance[entry, entry] ** 0.5
                mean[entry] -= caution * deviation * self._tables.helpful_sign(programme)
        return mean

    def _studies(self) -> Iterator[tuple[float, Edict]]:
        """Each one's knowledge gradient (Frazier, Powell and Dayanik 2008), less its cost."""
        tables, belief = self._tables, self._belief
        studies = [
            (Edict(INVESTIGATE, name), belief.investigation(g))
            for g, name in enumerate(tables.design.groups)
        ]
        studies += [
            (Edict(PILOT, name), belief.pilot(programme))
            for programme, name in enumerate(tables.names)
            if programme not in self._under_trial
        ]
        options = {action: self._options(wait) for action, wait in WAITS.items()}
        for edict, measurements in studies:
            is_late = belief.month + WAITS[edict.action] >= at.HANDOVER
            if measurements and not is_late and is_permitted(edict, self._latest):
                gains, slopes = options[edict.action]
                shifts = np.sqrt(
                    ((slopes @ belief.explained_by(measurements)) * slopes).sum(axis=1).clip(1)
                )
                worth = sum(
                    s * _normal_loss(abs(gain) / s) for gain, s in zip(gains, shifts, strict=True)
                )
                yield K["study"] * worth - STUDY_COSTS[edict.action], edict

    def _options(self, wait: int) -> tuple[Floats, Floats]:
        """What each programme would gain in each further group after a wait, and the slopes."""
        tables, belief = self._tables, self._belief
        outlook, cells = belief.outlook(risk=K["risk"]), np.argwhere(belief.doses == 0)
        gains, slopes = np.zeros(len(cells)), np.zeros((len(cells), len(belief.mean)))
        for row, (programme, group) in enumerate(cells):
            audience = sum(
                1 << g for g in range(at.GROUPS) if g == group or belief.doses[programme, g]
            )
            moves = np.array([at.NONE] * wait + [programme * AUDIENCES + audience])
            entries = np.array([size_at(term, group) for term in tables.terms_of[programme]])
            gains[row], slopes[row, entries] = gain_and_slopes(
                tables.rules, outlook, moves, NOTHING, entries - SHARES, True
            )
        return gains, slopes


def _normal_loss(z: float) -> float:
    return _NORMAL.pdf(z) - z * _NORMAL.cdf(-z)


POLICIES: dict[str, Callable[[Tables], Policy]] = {
    "careful": Careful,
    "hasty": Hasty,
    "naive": Naive,
}
