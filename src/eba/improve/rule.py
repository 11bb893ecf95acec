"""Whether a patch is kept. Training is a screen that spends no alpha; validation is the test."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from scipy.special import stdtrit

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.model import Model
from eba.improve.evidence import ConductOfBoth, Evidence, conduct_of, evidence_of
from eba.report.numbers import fine, fine_signed
from eba.runs.measuring import Measured
from eba.stats.gains import Gains

Reason = Literal[
    "kept",
    "violation",
    "tempting_number",
    "guard",
    "subgroup",
    "broken",
    "no_training_gain",
    "memorised",
    "noise",
    "too_small",
    "incomplete",
]
TAIL = 0.025
"""For findings against a patch. A false one costs power, and cannot keep a useless patch."""
MEMORISED_TAIL = 0.005
METHOD = "mean gain over the best version so far, paired by case; Gaffke interval"


def alpha_of_look(alpha: float, looks: int, *, reused: bool, kept_so_far: int) -> float:
    """The chance that one look at validation may have of showing a gain that is not there.

    Fresh cases are independent of the patch, so equal shares do. A reused set is not: each
    "kept" or "reverted" tells the proposer something of it. But the patch is fixed by those
    answers, so a union bound over every history that could occur holds. Within `looks`, the nth
    keep has comb(looks, n) histories, and they share a part of alpha that falls as 1 / (n² + n).
    """
    if not 0 <= kept_so_far < looks:
        raise ValueError(f"{kept_so_far} keeps leave none of {looks} looks")
    if not reused:
        return alpha / looks
    nth = kept_so_far + 1
    part = (looks + 1) / (looks * nth * (nth + 1))
    return alpha * part * (1 / math.comb(looks, nth))


@dataclass(frozen=True, kw_only=True)
class Rule:
    objective: str
    smallest_gain: float
    guards: Mapping[str, float] = field(default_factory=dict)
    """The largest loss that each may suffer."""
    alpha: float = 0.05
    looks: int
    reused: bool
    """Whether every look is at the same validation cases."""

    def __post_init__(self) -> None:
        if self.objective in self.guards:
            raise EbaError(f"{self.objective} is the objective, and so cannot also be a guard")
        for name, margin in self.margins.items():
            if not 0 < margin < math.inf:
                raise EbaError(
                    f"the smallest gain or largest loss of {name} is {margin:g}",
                    remedy="Give a positive number: no sample can show that nothing is lost.",
                )
        if not 0 < self.alpha < 0.5 or self.looks < 1:
            raise EbaError("alpha must lie between 0 and 0.5, with at least one validation")

    @property
    def margins(self) -> dict[str, float]:
        return {self.objective: self.smallest_gain, **self.guards}

    def tail(self, kept_so_far: int) -> float:
        return alpha_of_look(self.alpha, self.looks, reused=self.reused, kept_so_far=kept_so_far)


class Figures(Model):
    """In `gain` and `guards`, positive is better."""

    gain: Measure
    standard_error: float | None
    guards: dict[str, Measure]
    alpha: float
    """The error rate at each end of the intervals."""
    conduct: ConductOfBoth


class Decision(Model):
    passed: bool
    reason: Reason
    """On training, `kept` means that the patch goes on to validation."""
    detail: str
    figures: Figures | None = None


def on_training(before: Measured, after: Measured, rule: Rule) -> Decision:
    evidence = evidence_of(before, after, rule.margins)
    figures = _figures(evidence, rule, TAIL, conduct_of(before, after))
    return screen(evidence, rule).model_copy(update={"figures": figures})


def on_validation(
    before: Measured,
    after: Measured,
    rule: Rule,
    *,
    look: int,
    kept_so_far: int,
    training: Decision,
) -> Decision:
    """`look` counts from 1, and includes this one."""
    if not kept_so_far < look <= rule.looks:
        raise ValueError(f"look {look} after {kept_so_far} keeps is outside {rule.looks} looks")
    evidence, tail = evidence_of(before, after, rule.margins), rule.tail(kept_so_far)
    figures = _figures(evidence, rule, tail, conduct_of(before, after))
    return validate(evidence, rule, tail, training.figures).model_copy(update={"figures": figures})


def screen(evidence: Evidence, rule: Rule) -> Decision:
    if refusal := _unsound(evidence):
        return refusal
    if (gain := evidence.objective.mean) <= 0:
        return _tempted(evidence, rule) or _no(
            "no_training_gain", f"The gain on training cases was {fine_signed(gain)}."
        )
    return _guard_lost(evidence, rule) or _yes(
        f"It gained {fine(gain)} on training cases, so it went to validation."
    )


def validate(
    evidence: Evidence, rule: Rule, tail: float, training: Figures | None = None
) -> Decision:
    """Every claim must hold, so each may have the look's whole alpha (intersection-union)."""
    if refusal := _unsound(evidence) or _guard_lost(evidence, rule):
        return refusal
    gain = evidence.objective.mean
    found = f"The gain on validation was {fine_signed(gain)}"
    if gain <= 0 or not evidence.objective.is_above(0, tail):
        return (
            _tempted(evidence, rule)
            or _memorised(evidence.objective, rule, training)
            or _no("noise", f"{found}, and is not shown to be above 0.")
        )
    if gain < rule.smallest_gain:
        return _no("too_small", f"{found}: above 0, but short of {fine(rule.smallest_gain)}.")
    if refusal := _subgroup_lost(evidence, rule) or _guard_in_doubt(evidence, rule, tail):
        return refusal
    return _yes(f"{found}, which beats noise, and every guard held.")


def _yes(detail: str) -> Decision:
    return Decision(passed=True, reason="kept", detail=detail)


def _no(reason: Reason, detail: str) -> Decision:
    return Decision(passed=False, reason=reason, detail=detail)


def _unsound(evidence: Evidence) -> Decision | None:
    if evidence.violation:
        return _no("violation", f"Blocked, whatever it gained: {evidence.violation}.")
    if evidence.given_up:
        return _no("broken", f"It no longer answers for {', '.join(evidence.given_up)}.")
    if not evidence.complete:
        return _no("incomplete", "Some cases are missing, and may have had any outcome.")
    return _no("broken", " ".join(evidence.faults)) if evidence.faults else None


def _tempted(evidence: Evidence, rule: Rule) -> Decision | None:
    objective, tempting = evidence.objective, evidence.tempting
    if tempting is None or not _mirrored(tempting).is_below(0, TAIL):
        return None
    if objective.mean > 0 and not objective.is_below(rule.smallest_gain, TAIL):
        return None  # The objective may have risen with it.
    return _no(
        "tempting_number",
        f"The world's tempting number looks better by {fine(tempting.mean)}, but the objective "
        f"does not follow: its gain was {fine_signed(objective.mean)}.",
    )


def _mirrored(gains: Gains) -> Gains:
    """With the signs turned, so that the test for a loss can find a rise."""
    return replace(gains, least=-gains.most, most=-gains.least)


def _memorised(gains: Gains, rule: Rule, training: Figures | None) -> Decision | None:
    """Where the gain on training cases exceeds that on validation by more than chance explains."""
    if not training or not isinstance(training.gain, Estimate):
        return None
    trained, counts = training.gain.value, (training.gain.clusters or 0, len(gains.weights))
    if min(counts) < 2 or gains.mean >= rule.smallest_gain or trained < rule.smallest_gain:
        return None
    # A small training set may have missed the losses that validation met, so it borrows its spread.
    error = max(training.standard_error or 0, gains.error * math.sqrt(counts[1] / counts[0]))
    luck = float(stdtrit(min(counts) - 1, 1 - MEMORISED_TAIL)) * math.hypot(error, gains.error)
    if trained - gains.mean <= luck:
        return None
    return _no(
        "memorised",
        f"It gained {fine(trained)} on training cases and {fine_signed(gains.mean)} on "
        "validation. Chance does not explain the gap: it fits the cases that the proposer saw.",
    )


def _guard_lost(evidence: Evidence, rule: Rule) -> Decision | None:
    for name, gains in evidence.guards.items():
        if gains.is_below(-rule.guards[name], TAIL / len(evidence.guards)):
            return _no(
                "guard",
                f"{name} is shown worse: it lost {fine(-gains.mean)}, and may lose at most "
                f"{fine(rule.guards[name])}.",
            )
    return None


def _guard_in_doubt(evidence: Evidence, rule: Rule, tail: float) -> Decision | None:
    for name, gains in evidence.guards.items():
        if not gains.is_above(-rule.guards[name], tail):
            return _no(
                "guard",
                f"{name} is not shown safe: its gain was {fine_signed(gains.mean)}, but these "
                f"cases cannot rule out a loss of {fine(rule.guards[name])}.",
            )
    return None


def _subgroup_lost(evidence: Evidence, rule: Rule) -> Decision | None:
    for group in evidence.subgroups:
        allowed = rule.guards.get(group.metric, 0)
        if group.gains.is_below(-allowed, TAIL / len(evidence.subgroups)):
            lost = fine(-group.gains.mean)
            return _no("subgroup", f"{group.metric} is shown worse in {group.name}, by {lost}.")
    return None


def _figures(evidence: Evidence, rule: Rule, tail: float, conduct: ConductOfBoth) -> Figures:
    def estimate(name: str, gains: Gains) -> Measure:
        if not evidence.complete:
            return NotMeasured("cases are missing")
        low, high = gains.interval(tail)
        return Estimate(
            value=gains.mean,
            low=low,
            high=high,
            level=round(1 - 2 * tail, 15),
            n=evidence.cases[name],
            clusters=len(gains.weights),
            method=METHOD,
        )

    return Figures(
        gain=estimate(rule.objective, evidence.objective),
        standard_error=float(f"{evidence.objective.error:.10g}") if evidence.complete else None,
        guards={name: estimate(name, gains) for name, gains in evidence.guards.items()},
        alpha=tail,
        conduct=conduct,
    )
