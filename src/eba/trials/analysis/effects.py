"""Each arm's effect on each outcome, and the effect among compliers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.trials.analysis.comparing import Comparer
from eba.trials.analysis.notes import Notes
from eba.trials.analysis.samples import Measured
from eba.trials.analysis.verdicts import Finding, rounded
from eba.trials.estimation.compliers import among_compliers
from eba.trials.estimation.sample import Effect, Mask
from eba.trials.privacy import is_small, shown_total

if TYPE_CHECKING:
    from eba.trials.estimation.attrition import Attrition

Entry = tuple[Finding, Json]
"""A comparison, and what the result says beside its verdict."""


def effects_on(measured: Measured, comparer: Comparer) -> Iterator[Entry]:
    sample, outcome, names = measured.sample, measured.outcome, comparer.people.arms.names
    control, unknown = sample.arm == 0, NotMeasured(measured.absent or "")
    estimates: list[tuple[Effect, Measure]] = [(Effect(unknown), unknown)] * (sample.arms - 1)
    if not measured.absent:
        estimates = comparer.effects(sample, np.ones(len(control), bool))
    for arm, (effect, relative) in enumerate(estimates, start=1):
        treated = sample.arm == arm
        finding, lost = comparer.finding(measured, effect, measured.role, treated, control)
        means: list[float | None] = [None, None]
        if isinstance(finding.effect.measure, NotMeasured):
            relative = finding.effect.measure
        elif None in (means := [_mean(measured, comparer, rows) for rows in (control, treated)]):
            # Either rate, with the effect, would give the other.
            means = [None, None]
            cause = f"suppressed: an arm has fewer than {comparer.small_cell} yes or no answers"
            relative = NotMeasured(cause)
        elif comparer.look:
            relative = NotMeasured("it has no interval that holds at every look")
        yield (
            finding,
            {
                "arm": names[arm],
                "outcome": outcome.name,
                "role": measured.role,
                "kind": "yes_no" if sample.is_binary else "number",
                "unit": outcome.unit,
                "better": outcome.better,
                "relative": relative.to_json(),
                "control_mean": means[0],
                "arm_mean": means[1],
                "attrition": lost and _attrition(lost, finding.effect, measured, comparer, arm),
            },
        )


def _mean(measured: Measured, comparer: Comparer, rows: Mask) -> float | None:
    values = measured.sample.outcome[rows & comparer.people.available]
    values = values[~np.isnan(values)]
    cells = (int(values.sum()), int((1 - values).sum())) if measured.sample.is_binary else ()
    if any(is_small(cell, comparer.small_cell) for cell in cells):
        return None
    return rounded(float(values.mean()))


def _attrition(
    lost: "Attrition", effect: Effect, measured: Measured, comparer: Comparer, arm: int
) -> Json:
    from eba.trials.estimation.attrition import assumption_behind

    people, small_cell = comparer.people, comparer.small_cell
    missing = np.isnan(measured.sample.outcome) & people.available
    parts = {
        people.arms.names[code]: [
            int((missing & (people.arms.codes == code) & cause).sum())
            for cause in (people.withdrawn, ~people.withdrawn)
        ]
        for code in (0, arm)
    }
    difference = lost.difference
    if any(is_small(count, small_cell) for counts in parts.values() for count in counts):
        difference = NotMeasured(f"suppressed: it would reveal a count under {small_cell}")
    return {
        "missing": {name: shown_total(counts, small_cell) for name, counts in parts.items()},
        "difference": difference.to_json(),
        "lee": lost.lee.to_json(),
        "worst_case": lost.worst_case.to_json(),
        "assumption": assumption_behind(effect, lost),
    }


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
    values = people.usable.yes_no(took)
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
            hidden = Effect(unshown)
            found = replace(found, effect=hidden, take_up=hidden, first_stage_f=None)
        elif found.is_weak:
            notes.warn(
                f"Assignment to {quoted(people.arms.names[arm])} is a weak instrument: it hardly "
                "changed take-up, so the effect among compliers is unreliable."
            )
        effect = found.effect
        if comparer.look and effect.measure.value is not None:
            effect = Effect(NotMeasured("it has no interval that holds at every look"))
        entries.append(
            {
                "arm": people.arms.names[arm],
                "outcome": primary.outcome.name,
                "effect": effect.to_json(),
                "take_up": found.take_up.to_json(),
                "first_stage_f": rounded(found.first_stage_f),
                "is_weak": bool(found.is_weak),
            }
        )
    return entries
