"""Compares arms by the design's method: effects, missing outcomes, and compliers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.files.decoding import quoted
from eba.trials.analysis.flow import SuppressedRows, suppressed_rows
from eba.trials.analysis.outcomes import MeasuredOutcome
from eba.trials.analysis.participants import Participants
from eba.trials.analysis.periods import time_could_explain
from eba.trials.analysis.results import (
    ComplierEffect,
    EffectDetails,
    MissingOutcomes,
    TippingPoint,
)
from eba.trials.analysis.setup import Notes
from eba.trials.analysis.verdicts import ComparisonRole, Finding, VerdictRules
from eba.trials.estimation.attrition import Attrition, Sensitivity
from eba.trials.estimation.compliers import among_compliers
from eba.trials.estimation.micro_randomised import micro_randomised
from eba.trials.estimation.periods import mean_within_periods
from eba.trials.estimation.regression import absolute_and_relative
from eba.trials.estimation.sample import Codes, Effect, Floats, Mask, Sample
from eba.trials.fields import EffectEstimate
from eba.trials.privacy import is_small, shown_total, slack


@dataclass(frozen=True)
class ArmComparison(VerdictRules):
    people: Participants
    doubt: str | None
    """A fault of the whole trial that rules out every verdict."""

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
        return self.suppressed(min(self.people.count_people(side & seen) for side in sides))

    def finding(
        self,
        measured: MeasuredOutcome,
        effect: Effect,
        role: ComparisonRole,
        these: Mask,
        those: Mask,
    ) -> tuple[Finding, Attrition | None]:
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
        """Each row's probability of an action, in a micro-randomised trial."""
        chances = self.people.probability if self.people.kind == "micro_randomised" else None
        return None if chances is None else chances[rows]


def effects_on(
    measured: MeasuredOutcome, primary: MeasuredOutcome, comparison: ArmComparison
) -> Iterator[tuple[Finding, EffectDetails]]:
    sample, outcome, names = measured.sample, measured.outcome, comparison.people.arms.names
    control, unknown = sample.arm == 0, NotMeasured(measured.absent or "")
    estimates: list[tuple[Effect, Measure]] = [(Effect(unknown), unknown)] * (sample.arms - 1)
    if not measured.absent:
        estimates = comparison.effects(sample, np.ones(len(control), bool))
    for arm, (effect, relative) in enumerate(estimates, start=1):
        treated = sample.arm == arm
        finding, lost = comparison.finding(measured, effect, measured.role, treated, control)
        dropout = Dropout(sample, arm, primary.sample.outcome, comparison)
        slack = dropout.slack_of_n()
        means: list[float | None] = [None, None]
        if isinstance(finding.effect.measure, NotMeasured):
            relative = finding.effect.measure
        elif None in (
            means := [_mean(measured, comparison, r, control | treated) for r in (control, treated)]
        ):
            # One arm's rate plus the effect would reveal the other arm's suppressed rate.
            means = [None, None]
            cause = f"suppressed: an arm has fewer than {comparison.small_cell} yes or no answers"
            relative = NotMeasured(cause)
        elif sample.is_binary and any(slack):
            # The digits of a rate would reveal its exact n.
            means = [None, None]
            relative = NotMeasured(
                f"suppressed: it would reveal a count under {comparison.small_cell}"
            )
        elif comparison.people.period:
            relative = NotMeasured("the mean under NO_ACTION differs from period to period")
        elif comparison.look:
            relative = NotMeasured("it has no interval that holds at every look")
        least = partial(_with_least_n, slack=slack, hidden=comparison.suppressed_rows(sample, arm))
        finding.effect = replace(finding.effect, measure=least(finding.effect.measure))
        measure, has_slack = finding.effect.measure, any(slack)
        n = measure.n if isinstance(measure, Estimate) else None
        details = EffectDetails(
            arm=names[arm],
            outcome=outcome.name,
            role=measured.role,
            kind="yes_no" if sample.is_binary else "number",
            unit=outcome.unit,
            better=outcome.better,
            relative=least(relative),
            n_at_most=n + sum(slack) if n and has_slack else None,
            control_mean=means[0],
            arm_mean=means[1],
            attrition=dropout.shown(lost, effect, hides_rates=None in means) if lost else None,
        )
        yield finding, details


def _mean(
    measured: MeasuredOutcome, comparison: ArmComparison, rows: Mask, pair: Mask
) -> float | None:
    people, outcome = comparison.people, measured.sample.outcome
    seen = rows & people.available & ~np.isnan(outcome)
    answers = (0, 1) if measured.sample.is_binary else ()
    if any(
        is_small(people.count_people(seen & (outcome == a)), comparison.small_cell) for a in answers
    ):
        return None
    if comparison.people.period:
        return mean_within_periods(measured.sample, rows, pair)
    return float(outcome[seen].mean())


def _with_least_n(measure: Measure, slack: tuple[int, int], hidden: SuppressedRows) -> Measure:
    """With the least n that the suppressed counts allow."""
    if hidden.most or isinstance(measure, NotMeasured) or not slack[0]:
        return hidden.least(measure)
    n = measure.n - slack[0]
    return replace(measure, n=n, clusters=measure.clusters and min(measure.clusters, n))


def compliers_of(
    primary: MeasuredOutcome, took: str | None, comparison: ArmComparison, notes: Notes
) -> list[ComplierEffect]:
    people, sample = comparison.people, primary.sample
    if took is None or took not in people.usable or primary.absent:
        return []
    if people.kind in ("micro_randomised", "two_stage"):
        said = f"Effects among compliers are not estimated in a {people.kind} design."
        notes.depart(said, primary=False)
        return []
    values = np.where(people.has_row, people.usable.yes_no(took), np.nan)
    is_known = ~np.isnan(values)
    if not is_known[sample.arm == 0].any() and is_known.any():
        notes.warn(
            f"{quoted(took)} is blank throughout NO_ACTION, so there is no effect among compliers. "
            "Write no, if nobody there could take the action."
        )
    entries = []
    for arm in range(1, sample.arms):
        found = among_compliers(sample, values, arm)
        sides = [is_known & (sample.arm == code) for code in (0, arm)]
        if suppressed := comparison.too_few(sample, *sides):
            none = Effect(suppressed)
            found = replace(found, effect=none, take_up=none, first_stage_f=None)
        elif found.is_weak:
            notes.warn(
                f"Assignment to {quoted(people.arms.names[arm])} is a weak instrument: it hardly "
                "changed take-up, so the effect among compliers is unreliable."
            )
        effect, hidden = found.effect, comparison.suppressed_rows(sample, arm)
        if comparison.look and effect.measure.value is not None:
            effect = Effect(NotMeasured("it has no interval that holds at every look"))
        entries.append(
            ComplierEffect(
                arm=people.arms.names[arm],
                outcome=primary.outcome.name,
                effect=EffectEstimate.of(hidden.shown(effect)),
                take_up=EffectEstimate.of(hidden.shown(found.take_up)),
                first_stage_f=found.first_stage_f,
                is_weak=bool(found.is_weak),
            )
        )
    return entries


@dataclass(frozen=True)
class Dropout:
    """Describes the missing outcomes of NO_ACTION and one arm, without revealing a small count."""

    sample: Sample
    arm: int
    primary: Floats
    """The outcome that the participant flow counts."""
    comparison: ArmComparison

    def slack_of_n(self) -> tuple[int, int]:
        """How far below and above the true n the range that is shown must reach.

        The flow shows the primary outcome's n. Subtracting another outcome's n from it could reveal
        a suppressed number of missing. With follow-ups, so could people times visits.
        """
        if self.comparison.people.person is not None:
            hidden = self.comparison.suppressed_rows(self.sample, self.arm)
            return hidden.most - int(hidden.lost.sum()), int(hidden.lost.sum()) - hidden.fewest
        below = above = 0
        for code in (0, self.arm):
            rows = self._rows(code) & ~self.comparison.people.withdrawn
            own, flow = (int(np.isnan(y[rows]).sum()) for y in (self.sample.outcome, self.primary))
            if own != flow:
                added = slack([flow, int(rows.sum()) - flow], self.comparison.small_cell)
                taken = slack([own], self.comparison.small_cell)
                below, above = below + added[0] + taken[1], above + added[1] + taken[0]
        return below, above

    def shown(self, lost: Attrition, effect: Effect, *, hides_rates: bool) -> MissingOutcomes:
        """`effect` is not yet widened for interim looks."""
        small_cell, names = self.comparison.small_cell, self.comparison.people.arms.names
        counts = {
            names[code]: [int(rows.sum()) for rows in self._missing(code)] for code in (0, self.arm)
        }
        is_padded = any(is_small(n, small_cell) for parts in counts.values() for n in parts)
        hidden = NotMeasured(f"suppressed: it would reveal a count under {small_cell}")
        if is_padded or any(self.slack_of_n()):
            lost = replace(lost, difference=hidden, lee=hidden, worst_case=hidden)
        elif hides_rates:
            lost = replace(lost, lee=hidden, worst_case=hidden)
        found = lost.sensitivity
        if found and is_padded:
            found = self._padded(found, effect)
        return MissingOutcomes(
            missing={name: shown_total(parts, small_cell) for name, parts in counts.items()},
            difference=lost.difference,
            lee=lost.lee,
            worst_case=lost.worst_case,
            delta=self.comparison.dropout_delta,
            allowance=(_two_digits(found.allowance[0]), _two_digits(found.allowance[1]))
            if found
            else None,
            tipping_point=_tipping_point(found, is_padded=is_padded) if found else None,
        )

    def _rows(self, code: int) -> Mask:
        rows: Mask = (self.sample.arm == code) & self.comparison.people.available
        return rows

    def _missing(self, code: int) -> list[Mask]:
        missing, left = np.isnan(self.sample.outcome), self.comparison.people.withdrawn
        return [missing & self._rows(code) & cause for cause in (left, ~left)]

    def _padded(self, true: Sensitivity, effect: Effect) -> Sensitivity:
        """The sensitivity analysis with each small count raised to its maximum, to hide it."""
        small_cell, kept, lost = self.comparison.small_cell, [], []
        for code in (0, self.arm):
            seen = np.flatnonzero(self._rows(code) & ~np.isnan(self.sample.outcome))
            stand_ins = seen[np.linspace(0, len(seen) - 1, small_cell - 1).astype(np.intp)]
            kept.append(seen)
            for part in map(np.flatnonzero, self._missing(code)):
                lost.append(stand_ins if is_small(len(part), small_cell) else part)
        rows = np.concatenate([*kept, *lost])
        padded = self.sample.take(rows)
        padded.outcome[sum(map(len, kept)) :] = np.nan
        found = self.comparison.attrition_in(
            padded, self.arm, effect, self.comparison.chances(rows)
        ).sensitivity
        assert found
        assumed = self.comparison.dropout_delta * found.sd
        if found.tipping_point is not None and (true.tipping_point or 0) > true.allowed:
            # The verdict already reveals that the tipping point exceeds the assumed gap.
            return replace(found, tipping_point=max(found.tipping_point, assumed))
        return found


def _tipping_point(found: Sensitivity, *, is_padded: bool) -> TippingPoint | None:
    if found.tipping_point is None:
        return None
    gap = found.tipping_point if math.isfinite(found.tipping_point) else None
    return TippingPoint(
        gap=gap and _two_digits(gap),
        sds=_two_digits(gap / found.sd) if gap and found.sd else None,
        sds_needed=_two_digits(found.allowed / found.sd) if found.sd and not is_padded else None,
        at_least=is_padded,
    )


def _two_digits(number: float) -> float:
    """With more digits, the ratio of a shift to its gap would reveal the number of missing."""
    return float(f"{number:.2g}")
