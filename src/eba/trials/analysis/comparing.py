"""Compares arms by the method that the design calls for, and notes what casts doubt on it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.trials.analysis.hidden_rows import Hidden, hidden_in
from eba.trials.analysis.participants import Participants
from eba.trials.analysis.periods import time_could_explain
from eba.trials.analysis.samples import Measured
from eba.trials.analysis.verdicts import Finding
from eba.trials.estimation.micro import micro_randomised
from eba.trials.estimation.regression import absolute_and_relative
from eba.trials.estimation.sample import Codes, Effect, Mask, Sample
from eba.trials.estimation.sequential import always_valid

if TYPE_CHECKING:
    from eba.trials.estimation.attrition import Attrition


@dataclass(frozen=True)
class Comparer:
    people: Participants
    small_cell: int
    look: tuple[int, int | None] | None
    """At an interim look, the people so far and the number planned."""
    doubt: str | None
    """What is wrong with the trial as a whole."""
    dropout_delta: float

    def effects(self, sample: Sample, rows: Mask) -> list[tuple[Effect, Measure]]:
        """Absolute and relative, for each arm from 1."""
        part = sample.where(rows)
        if self.people.kind != "micro_randomised":
            return absolute_and_relative(part)
        assert self.people.probability is not None
        effects = micro_randomised(part, self.people.probability[rows], self.people.available[rows])
        relative = NotMeasured("it is not estimated for micro-randomised trials")
        return [(effect, relative) for effect in effects]

    def hidden(self, sample: Sample, arm: int) -> Hidden:
        return hidden_in(self.people, sample.outcome, (0, arm), self.small_cell)

    def too_few(self, sample: Sample, *sides: Mask) -> NotMeasured | None:
        """An effect and one side's mean would give away the mean of the other's few people."""
        seen = ~np.isnan(sample.outcome) & self.people.available
        fewest = min(self.people.people(side & seen) for side in sides)
        if fewest == 0:
            return NotMeasured("one of the arms compared has no observation")
        if fewest < self.small_cell:
            return NotMeasured(f"suppressed: an arm has fewer than {self.small_cell} people")
        return None

    def at_this_look(self, effect: Effect, limits: tuple[float, float] | None = None) -> Effect:
        return effect if self.look is None else always_valid(effect, *self.look, limits=limits)

    def finding(
        self, measured: Measured, effect: Effect, role: str, these: Mask, those: Mask
    ) -> tuple[Finding, "Attrition | None"]:
        """`effect` is that of `these` rows against `those`."""
        sample, better = measured.sample, measured.outcome.better
        if measured.absent:
            return Finding(Effect(NotMeasured(measured.absent)), better, role), None
        if unshown := self.too_few(sample, these, those):
            return Finding(Effect(unshown), better, role), None
        finding = Finding(self.at_this_look(effect, sample.limits), better, role, self.doubt)
        pair = replace(sample, arm=these.astype(np.intp), arms=2)
        if role == "spillover":
            pair = replace(pair, block=None)
        rows = (these | those) & self.people.available
        pair = pair.where(rows)
        if (drift := self.people.drift) and not finding.doubt:
            finding.doubt = time_could_explain(effect, pair, drift.periods[rows], drift.column)
        if not np.isnan(pair.outcome).any():
            return finding, None
        lost = self.attrition(pair, 1, effect, rows)
        return replace(finding, dropout=lost.sensitivity), lost

    def attrition(
        self, sample: Sample, arm: int, effect: Effect, rows: Mask | Codes
    ) -> "Attrition":
        """`sample` holds these `rows` of the trial."""
        from eba.trials.estimation.attrition import attrition

        chances = self.people.probability if self.people.kind == "micro_randomised" else None
        return attrition(
            sample,
            arm,
            effect,
            None if chances is None else chances[rows],
            delta=self.dropout_delta,
            look=lambda each: self.at_this_look(each, sample.limits),
        )
