"""From an effect to a finding, by the same rules in a real trial and in a rehearsed one."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from eba.core.estimate import NotMeasured
from eba.trials.analysis.verdicts import Finding
from eba.trials.estimation.sample import Effect, Floats, Sample
from eba.trials.estimation.sequential import always_valid

if TYPE_CHECKING:
    from eba.trials.estimation.attrition import Attrition


@dataclass(frozen=True, kw_only=True)
class Rules:
    small_cell: int
    look: tuple[int, int | None] | None
    """At an interim look, the people so far and the number planned."""
    dropout_delta: float

    def unshown(self, fewest: int) -> NotMeasured | None:
        """An effect and one side's mean would give away the mean of the other's few people."""
        if fewest == 0:
            return NotMeasured("one of the arms compared has no observation")
        if fewest < self.small_cell:
            return NotMeasured(f"suppressed: an arm has fewer than {self.small_cell} people")
        return None

    def at_this_look(self, effect: Effect, limits: tuple[float, float] | None = None) -> Effect:
        return effect if self.look is None else always_valid(effect, *self.look, limits=limits)

    def allowing_for_dropout(
        self, finding: Finding, sample: Sample, arm: int, effect: Effect, chances: Floats | None
    ) -> tuple[Finding, "Attrition | None"]:
        """`effect` is not yet widened for interim looks."""
        if not np.isnan(sample.outcome).any():
            return finding, None
        lost = self.attrition_in(sample, arm, effect, chances)
        return replace(finding, dropout=lost.sensitivity), lost

    def attrition_in(
        self, sample: Sample, arm: int, effect: Effect, chances: Floats | None
    ) -> "Attrition":
        from eba.trials.estimation.attrition import attrition

        return attrition(
            sample,
            arm,
            effect,
            chances,
            delta=self.dropout_delta,
            look=lambda each: self.at_this_look(each, sample.limits),
        )
