"""Analyses a simulated trial as `analyze` would, and counts how often that goes right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special
from statsmodels.stats.proportion import proportion_confint

from eba.core.estimate import LEVEL, Estimate, Measure, NotMeasured
from eba.core.model import Model
from eba.trials.analysis.verdicts import Finding, VerdictRules, adjust
from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import Effect, Sample
from eba.trials.fields import Verdict
from eba.trials.plans.plan import TrialPlan
from eba.trials.rehearsal.simulator import SimulatedTrial

LOOKS = 10


class Performance(Model):
    """Over all simulated trials. The intervals are Monte Carlo error, and shrink with more."""

    bias: Measure
    interval_width: Measure
    coverage: Measure
    no_interval: Measure
    benefit: Measure
    harm: Measure
    withheld: Measure
    false_claims: Measure


@dataclass(frozen=True)
class ArmResult:
    """One arm in one trial."""

    truth: float
    last: Measure
    covers: bool
    """Whether no look's interval missed the truth."""
    verdict: Verdict
    """The first that was not inconclusive."""
    was_withheld: bool
    claims_falsely: bool


def analyse_simulated(trial: SimulatedTrial, plan: TrialPlan) -> list[ArmResult]:
    real, null = (_looks(sample, plan) for sample in (trial.sample, trial.without_effect))
    seen = []
    for truth, findings, nulls in zip(trial.truth.tolist(), real, null, strict=True):
        measures, verdict = [finding.effect.measure for finding in findings], _verdict(findings)
        covers = all(m.low is None or m.high is None or m.low <= truth <= m.high for m in measures)
        was_withheld = verdict == "inconclusive" and any(each.withheld for each in findings)
        is_false = _verdict(nulls) != "inconclusive"
        seen.append(ArmResult(truth, measures[-1], covers, verdict, was_withheld, is_false))
    return seen


def _verdict(findings: Sequence[Finding]) -> Verdict:
    return next((f.verdict for f in findings if f.verdict != "inconclusive"), "inconclusive")


def _looks(sample: Sample, plan: TrialPlan) -> list[tuple[Finding, ...]]:
    """For each arm, its finding at each look."""
    size, looks = len(sample.arm), LOOKS if plan.analysis.interim_looks else 1
    parts = (sample.where(np.arange(size) < size * (at + 1) / looks) for at in range(looks))
    return list(zip(*(_findings(part, size, plan) for part in parts), strict=True))


def _findings(sample: Sample, planned: int, plan: TrialPlan) -> list[Finding]:
    rules = VerdictRules(
        small_cell=plan.analysis.small_cell,
        look=(len(sample.arm), planned) if plan.analysis.interim_looks else None,
        dropout_delta=plan.analysis.dropout_delta,
    )
    findings, counts = [], np.bincount(sample.observed().arm, minlength=sample.arms)
    for arm, effect in enumerate(intention_to_treat(sample), start=1):
        if suppressed := rules.suppressed(min(counts[0], counts[arm])):
            effect = Effect(suppressed)
        finding = Finding(rules.at_this_look(effect, sample.limits), plan.primary.better, "primary")
        # Dropout can only take a verdict away, and allowing for it is slow.
        if finding.unadjusted != "inconclusive":
            finding, _ = rules.allowing_for_dropout(finding, sample, arm, effect, None)
        findings.append(finding)
    adjust(findings)
    return findings


def performance(seen: Sequence[ArmResult]) -> Performance:
    errors = [each.last.value - each.truth for each in seen if each.last.value is not None]
    widths = [
        each.last.high - each.last.low
        for each in seen
        if each.last.low is not None and each.last.high is not None
    ]
    return Performance(
        bias=mean_of(errors),
        interval_width=mean_of(widths),
        coverage=share_of([each.covers for each in seen if each.last.low is not None]),
        no_interval=share_of([each.last.low is None for each in seen]),
        benefit=share_of([each.verdict == "benefit" for each in seen]),
        harm=share_of([each.verdict == "harm" for each in seen]),
        withheld=share_of([each.was_withheld for each in seen]),
        false_claims=share_of([each.claims_falsely for each in seen]),
    )


def share_of(events: Sequence[bool]) -> Measure:
    if not events:
        return NotMeasured("no trial gave an interval")
    low, high = map(float, proportion_confint(sum(events), len(events), 1 - LEVEL, "beta"))
    share, method = sum(events) / len(events), "Clopper-Pearson interval over simulated trials"
    return Estimate(value=share, low=low, high=high, n=len(events), method=method)


def mean_of(values: Sequence[float], over: str = "simulated trials") -> Measure:
    count, method = len(values), f"t interval over {over}"
    if count == 0:
        return NotMeasured("no trial gave one")
    mean = float(np.mean(values))
    if min(values) == max(values):
        return Estimate(value=mean, n=count, method=method, reason=f"all {over} agree")
    se = float(np.std(values, ddof=1)) / count**0.5
    reach = float(special.stdtrit(count - 1, (1 + LEVEL) / 2)) * se
    return Estimate(value=mean, low=mean - reach, high=mean + reach, n=count, method=method)
