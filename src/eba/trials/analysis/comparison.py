"""Compares arms by the method that the design calls for, and notes what casts doubt on it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.trials.analysis.flow import SuppressedRows, suppressed_rows
from eba.trials.analysis.outcomes import MeasuredOutcome
from eba.trials.analysis.participants import Participants
from eba.trials.analysis.periods import time_could_explain
from eba.trials.analysis.verdicts import ComparisonRole, Finding, VerdictRules
from eba.trials.estimation.micro_randomised import micro_randomised
from eba.trials.estimation.regression import absolute_and_relative
from eba.trials.estimation.sample import Codes, Effect, Floats, Mask, Sample

if TYPE_CHECKING:
    from eba.trials.estimation.attrition import Attrition


@dataclass(frozen=True)
class ArmComparison(VerdictRules):
    people: Participants
    doubt: str | None
    """What is wrong with the trial as a whole."""

    def effects(self, sample: Sample, rows: Mask) -> list[tuple[Effect, Measure]]:
        """Absolute and relative, for each arm from 1."""
        part = sample.where(rows)
        if self.people.kind != "micro_randomised":
            return absolute_and_relative(part)
        assert self.people.probability is not None
        effects = micro_randomised(part, self.people.probability[rows], self.people.available[rows])
        relative = NotMeasured("it is not estimated for micro-randomised trials")
        return [(effect, relative) for effect in effects]

    def suppressed_rows(self, sample: Sample, arm: int) -> SuppressedRows:
        return suppressed_rows(self.people, sample.outcome, (0, arm), self.small_cell)

    def too_few(self, sample: Sample, *sides: Mask) -> NotMeasured | None:
        seen = ~np.isnan(sample.outcome) & self.people.available
        return self.suppressed(min(self.people.people(side & seen) for side in sides))

    def finding(
        self,
        measured: MeasuredOutcome,
        effect: Effect,
        role: ComparisonRole,
        these: Mask,
        those: Mask,
    ) -> tuple[Finding, "Attrition | None"]:
        """`effect` is that of `these` rows against `those`."""
        sample, better = measured.sample, measured.outcome.better
        if measured.absent:
            return Finding(Effect(NotMeasured(measured.absent)), better, role), None
        if suppressed := self.too_few(sample, these, those):
            return Finding(Effect(suppressed), better, role), None
        finding = Finding(self.at_this_look(effect, sample.limits), better, role, self.doubt)
        pair = replace(sample, arm=these.astype(np.intp), arms=2)
        if role == "spillover":
            pair = replace(pair, block=None)
        rows = (these | those) & self.people.available
        pair = pair.where(rows)
        if (drift := self.people.drift) and not finding.doubt:
            finding.doubt = time_could_explain(effect, pair, drift.periods[rows], drift.column)
        return self.allowing_for_dropout(finding, pair, 1, effect, self.chances(rows))

    def chances(self, rows: Mask | Codes) -> Floats | None:
        """Of an action, where each row was randomised anew."""
        chances = self.people.probability if self.people.kind == "micro_randomised" else None
        return None if chances is None else chances[rows]
