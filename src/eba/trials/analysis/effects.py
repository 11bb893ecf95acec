"""Each arm's effect on each outcome, and the effect among compliers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.trials.analysis.comparison import Comparer
from eba.trials.analysis.flow import Hidden
from eba.trials.analysis.notes import Notes
from eba.trials.analysis.outcomes import Measured
from eba.trials.analysis.verdicts import Finding, rounded
from eba.trials.estimation.compliers import among_compliers
from eba.trials.estimation.periods import mean_within_periods
from eba.trials.estimation.sample import Effect, Floats, Mask, Sample
from eba.trials.privacy import is_small, shown_total, slack

if TYPE_CHECKING:
    from eba.trials.estimation.attrition import Attrition, Sensitivity


@dataclass(frozen=True)
class Dropout:
    """One outcome's missing rows, in NO_ACTION and one other arm."""

    sample: Sample
    arm: int
    primary: Floats
    """The outcome that the participant flow counts."""
    comparer: Comparer

    def slack_of_n(self) -> tuple[int, int]:
        """How far below and above the number seen a reader's uncertainty must reach.

        The flow gives the primary outcome's number, so another's, by subtraction, would give a
        suppressed count of either one's missing. With follow-ups, people times visits would.
        """
        if self.comparer.people.person is not None:
            hidden = self.comparer.hidden(self.sample, self.arm)
            return hidden.most - int(hidden.lost.sum()), int(hidden.lost.sum()) - hidden.fewest
        below = above = 0
        for code in (0, self.arm):
            rows = self._rows(code) & ~self.comparer.people.withdrawn
            own, flow = (int(np.isnan(y[rows]).sum()) for y in (self.sample.outcome, self.primary))
            if own != flow:
                added = slack([flow, int(rows.sum()) - flow], self.comparer.small_cell)
                taken = slack([own], self.comparer.small_cell)
                below, above = below + added[0] + taken[1], above + added[1] + taken[0]
        return below, above

    def to_json(self, lost: "Attrition", effect: Effect, *, hides_rates: bool) -> Json:
        """`effect` is not yet widened for interim looks."""
        small_cell, names = self.comparer.small_cell, self.comparer.people.arms.names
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
        return {
            "missing": {name: shown_total(parts, small_cell) for name, parts in counts.items()},
            "difference": lost.difference.to_json(),
            "lee": lost.lee.to_json(),
            "worst_case": lost.worst_case.to_json(),
            "delta": self.comparer.dropout_delta,
            "allowance": found and [_coarse(shift) for shift in found.allowance],
            "tipping_point": found and _tipping_point(found, is_padded=is_padded),
        }

    def _rows(self, code: int) -> Mask:
        rows: Mask = (self.sample.arm == code) & self.comparer.people.available
        return rows

    def _missing(self, code: int) -> list[Mask]:
        missing, left = np.isnan(self.sample.outcome), self.comparer.people.withdrawn
        return [missing & self._rows(code) & cause for cause in (left, ~left)]

    def _padded(self, true: "Sensitivity", effect: Effect) -> "Sensitivity":
        """As if each suppressed count were the most it can be, so that all give one answer."""
        small_cell, kept, lost = self.comparer.small_cell, [], []
        for code in (0, self.arm):
            seen = np.flatnonzero(self._rows(code) & ~np.isnan(self.sample.outcome))
            stand_ins = seen[np.linspace(0, len(seen) - 1, small_cell - 1).astype(np.intp)]
            kept.append(seen)
            for part in map(np.flatnonzero, self._missing(code)):
                lost.append(stand_ins if is_small(len(part), small_cell) else part)
        rows = np.concatenate([*kept, *lost])
        padded = self.sample.take(rows)
        padded.outcome[sum(map(len, kept)) :] = np.nan
        found = self.comparer.attrition_in(
            padded, self.arm, effect, self.comparer.chances(rows)
        ).sensitivity
        assert found
        assumed = self.comparer.dropout_delta * found.sd
        if found.tipping_point is not None and (true.tipping_point or 0) > true.allowed:
            # The verdict itself says this much.
            return replace(found, tipping_point=max(found.tipping_point, assumed))
        return found


def _tipping_point(found: "Sensitivity", *, is_padded: bool) -> Json | None:
    if found.tipping_point is None:
        return None
    gap = found.tipping_point if math.isfinite(found.tipping_point) else None
    return {
        "gap": gap and _coarse(gap),
        "sds": _coarse(gap / found.sd) if gap and found.sd else None,
        "sds_needed": _coarse(found.allowed / found.sd) if found.sd and not is_padded else None,
        "at_least": is_padded,
    }


def _coarse(number: float) -> float:
    """With more digits, a shift could be divided by its gap to give the numbers of people."""
    return float(f"{number:.2g}")


Entry = tuple[Finding, Json]
"""A comparison, and what the result says beside its verdict."""


def effects_on(measured: Measured, primary: Measured, comparer: Comparer) -> Iterator[Entry]:
    sample, outcome, names = measured.sample, measured.outcome, comparer.people.arms.names
    control, unknown = sample.arm == 0, NotMeasured(measured.absent or "")
    estimates: list[tuple[Effect, Measure]] = [(Effect(unknown), unknown)] * (sample.arms - 1)
    if not measured.absent:
        estimates = comparer.effects(sample, np.ones(len(control), bool))
    for arm, (effect, relative) in enumerate(estimates, start=1):
        treated = sample.arm == arm
        finding, lost = comparer.finding(measured, effect, measured.role, treated, control)
        dropout = Dropout(sample, arm, primary.sample.outcome, comparer)
        slack = dropout.slack_of_n()
        means: list[float | None] = [None, None]
        if isinstance(finding.effect.measure, NotMeasured):
            relative = finding.effect.measure
        elif None in (
            means := [_mean(measured, comparer, r, control | treated) for r in (control, treated)]
        ):
            # Either rate, with the effect, would give the other.
            means = [None, None]
            cause = f"suppressed: an arm has fewer than {comparer.small_cell} yes or no answers"
            relative = NotMeasured(cause)
        elif sample.is_binary and any(slack):
            # A rate's digits give its denominator.
            means = [None, None]
            relative = NotMeasured(
                f"suppressed: it would reveal a count under {comparer.small_cell}"
            )
        elif comparer.people.period:
            relative = NotMeasured("the mean under NO_ACTION differs from period to period")
        elif comparer.look:
            relative = NotMeasured("it has no interval that holds at every look")
        least = partial(_at_least, slack=slack, hidden=comparer.hidden(sample, arm))
        finding.effect = replace(finding.effect, measure=least(finding.effect.measure))
        n = getattr(finding.effect.measure, "n", None)
        yield (
            finding,
            {
                "arm": names[arm],
                "outcome": outcome.name,
                "role": measured.role,
                "kind": "yes_no" if sample.is_binary else "number",
                "unit": outcome.unit,
                "better": outcome.better,
                "relative": least(relative).to_json(),
                **({"n_at_most": n + sum(slack)} if n and any(slack) else {}),
                "control_mean": means[0],
                "arm_mean": means[1],
                "attrition": lost and dropout.to_json(lost, effect, hides_rates=None in means),
            },
        )


def _mean(measured: Measured, comparer: Comparer, rows: Mask, pair: Mask) -> float | None:
    people, outcome = comparer.people, measured.sample.outcome
    seen = rows & people.available & ~np.isnan(outcome)
    answers = (0, 1) if measured.sample.is_binary else ()
    if any(is_small(people.people(seen & (outcome == a)), comparer.small_cell) for a in answers):
        return None
    if comparer.people.period:
        return rounded(mean_within_periods(measured.sample, rows, pair))
    return rounded(float(outcome[seen].mean()))


def _at_least(measure: Measure, slack: tuple[int, int], hidden: Hidden) -> Measure:
    """With the least n that the suppressed counts allow."""
    if hidden.most or isinstance(measure, NotMeasured) or not slack[0]:
        return hidden.least(measure)
    n = measure.n - slack[0]
    return replace(measure, n=n, clusters=measure.clusters and min(measure.clusters, n))


def compliers_of(
    primary: Measured, took: str | None, comparer: Comparer, notes: Notes
) -> list[Json]:
    people, sample = comparer.people, primary.sample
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
        if unshown := comparer.too_few(sample, *sides):
            none = Effect(unshown)
            found = replace(found, effect=none, take_up=none, first_stage_f=None)
        elif found.is_weak:
            notes.warn(
                f"Assignment to {quoted(people.arms.names[arm])} is a weak instrument: it hardly "
                "changed take-up, so the effect among compliers is unreliable."
            )
        effect, hidden = found.effect, comparer.hidden(sample, arm)
        if comparer.look and effect.measure.value is not None:
            effect = Effect(NotMeasured("it has no interval that holds at every look"))
        entries.append(
            {
                "arm": people.arms.names[arm],
                "outcome": primary.outcome.name,
                "effect": hidden.shown(effect).to_json(),
                "take_up": hidden.shown(found.take_up).to_json(),
                "first_stage_f": rounded(found.first_stage_f),
                "is_weak": bool(found.is_weak),
            }
        )
    return entries
