"""Gives verdicts to all of an analysis's comparisons together, so that false ones stay rare.

There are three families, each under Holm's correction:

- benefits of the primary outcome, across arms, at 2.5% one-sided;
- harms, of the primary outcome and the harm outcomes, at 2.5% one-sided;
- all else, at 0.5%, or at 2.5% once every arm's primary benefit has passed on its share.

So the chance of any false verdict is at most 5.5%, and nothing in the third family makes a
primary benefit or a harm harder to find.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eba.core.estimate import LEVEL, NotMeasured
from eba.trials.analysis.results import Judgement, SmallestBenefit
from eba.trials.estimation.attrition import Attrition, Sensitivity, attrition
from eba.trials.estimation.sample import Effect, Floats, Sample
from eba.trials.estimation.sequential import always_valid
from eba.trials.fields import EffectEstimate, Verdict
from eba.trials.plans.plan import Better, Role

ALPHA = round(1 - LEVEL, 10)
OWN_SHARE = 0.1
"""The third family's share of ALPHA."""
PASSED_SHARE = 0.5
"""Its share once every arm has shown a benefit on the primary outcome."""
BY_DROPOUT = "dropout could explain it"
NO_DIRECTION = "nothing says which way is better: write --secondary COL:higher or COL:lower"

ComparisonRole = Role | Literal["subgroup", "direct", "spillover"]


@dataclass(eq=False)
class Finding:
    """One comparison. `adjust` fills in its adjusted p-value."""

    effect: Effect
    better: Better | None
    role: ComparisonRole
    doubt: str | None = None
    """Why it can have no verdict, whatever its interval."""
    adjusted_p: float | None = None
    dropout: Sensitivity | None = None
    survives_dropout: bool = True
    """Whether it is still significant once every comparison has its allowance for dropout."""

    @property
    def direction(self) -> Verdict:
        value = self.effect.measure.value
        if not value or self.better is None:
            return "inconclusive"
        return "benefit" if (value > 0) == (self.better == "higher") else "harm"

    @property
    def unadjusted(self) -> Verdict:
        """The verdict of its interval, before multiplicity, dropout and any doubt."""
        low, high = self.effect.measure.low, self.effect.measure.high
        return "inconclusive" if low is None or high is None or low <= 0 <= high else self.direction

    @property
    def is_significant(self) -> bool:
        passes = self.adjusted_p is not None and self.adjusted_p < ALPHA
        return passes and self.unadjusted != "inconclusive"

    @property
    def withheld(self) -> str | None:
        if self.better is None and self.effect.measure.value is not None:
            return NO_DIRECTION
        if self.unadjusted == "inconclusive":
            return None
        if self.doubt:
            return self.doubt
        if self.dropout and self.dropout.p >= ALPHA:
            return BY_DROPOUT
        many = "given how many comparisons were made"
        if not self.is_significant:
            return f"it could be chance, {many}"
        return None if self.survives_dropout else f"{BY_DROPOUT}, {many}"

    @property
    def verdict(self) -> Verdict:
        return "inconclusive" if self.withheld else self.unadjusted

    def judgement(self) -> Judgement:
        """Final only once `adjust` has seen all findings."""
        return Judgement(
            effect=EffectEstimate.of(self.effect),
            p=self.effect.p,
            adjusted_p=self.adjusted_p,
            verdict=self.verdict,
            withheld=self.withheld,
            possible_harm=self.unadjusted == "harm" and self.verdict != "harm",
        )


def adjust(findings: Sequence[Finding]) -> None:
    """Corrects the p-values as seen, and again with the allowance for dropout."""
    shifted = [
        replace(
            each, effect=replace(each.effect, p=each.dropout.p) if each.dropout else each.effect
        )
        for each in findings
    ]
    _correct(findings)
    _correct(shifted)
    for each, allowed_for in zip(findings, shifted, strict=True):
        each.survives_dropout = allowed_for.is_significant


def _correct(findings: Sequence[Finding]) -> None:
    """A comparison with no p-value still counts in its family, so the others gain nothing."""

    def towards(family: list[Finding], side: Verdict) -> Floats:
        ps = holm([each.effect.p if each.direction == side else None for each in family])
        for each, p in zip(family, ps, strict=True):
            if each.direction in (side, "inconclusive") and each.effect.p is not None:
                each.adjusted_p = float(p)
        return ps

    primary = [each for each in findings if each.role == "primary"]
    # Except a harm with no data, which must not make the other harms harder to find.
    harms = [each for each in findings if each.role == "harm" and each.effect.p is not None]
    gate = towards(primary, "benefit").max(initial=0.0)
    towards(primary + harms, "harm")
    rest = [each for each in findings if each.role != "primary"]
    # Less of a harm is a further benefit, and is tested here.
    tested = [
        None if each in harms and each.direction != "benefit" else each.effect.p for each in rest
    ]
    for each, p, own in zip(rest, holm(tested), tested, strict=True):
        if own is not None:
            each.adjusted_p = float(min(1.0, p / OWN_SHARE, max(gate, p / PASSED_SHARE)))


def holm(ps: Sequence[float | None]) -> Floats:
    """Holm's (1979) adjusted p-values. statsmodels gives the same, but takes a second to load."""
    known = np.array([1.0 if p is None else p for p in ps])
    order = np.argsort(known)
    adjusted = np.empty(len(known))
    adjusted[order] = np.maximum.accumulate(known[order] * np.arange(len(known), 0, -1))
    return np.minimum(adjusted, 1.0)


def against_smallest(finding: Finding, smallest: float | None) -> SmallestBenefit | None:
    low, high = finding.effect.measure.low, finding.effect.measure.high
    if smallest is None or low is None or high is None:
        return None
    if finding.dropout:
        low, high = low - finding.dropout.allowance[0], high + finding.dropout.allowance[1]
    least, most = (low, high) if finding.better == "higher" else (-high, -low)
    clears = least >= smallest and finding.verdict == "benefit"
    ruled_out = most < smallest and not finding.doubt
    return SmallestBenefit(value=smallest, cleared=clears, ruled_out=ruled_out)


@dataclass(frozen=True, kw_only=True)
class VerdictRules:
    """From an effect to a finding, in the same way in a real trial and in a rehearsed one."""

    small_cell: int
    look: tuple[int, int | None] | None
    """At an interim look, the people so far and the number planned."""
    dropout_delta: float

    def suppressed(self, fewest: int) -> NotMeasured | None:
        """Suppresses an effect on few people: with the other arm's mean, it reveals their mean."""
        if fewest == 0:
            return NotMeasured("one of the arms compared has no observation")
        if fewest < self.small_cell:
            return NotMeasured(f"suppressed: an arm has fewer than {self.small_cell} people")
        return None

    def at_this_look(self, effect: Effect, limits: tuple[float, float] | None = None) -> Effect:
        return effect if self.look is None else always_valid(effect, *self.look, limits=limits)

    def allowing_for_dropout(
        self, finding: Finding, sample: Sample, arm: int, effect: Effect, chances: Floats | None
    ) -> tuple[Finding, Attrition | None]:
        """`effect` is not yet widened for interim looks."""
        if not np.isnan(sample.outcome).any():
            return finding, None
        lost = self.attrition_in(sample, arm, effect, chances)
        return replace(finding, dropout=lost.sensitivity), lost

    def attrition_in(
        self, sample: Sample, arm: int, effect: Effect, chances: Floats | None
    ) -> Attrition:
        return attrition(
            sample,
            arm,
            effect,
            chances,
            delta=self.dropout_delta,
            look=lambda each: self.at_this_look(each, sample.limits),
        )
