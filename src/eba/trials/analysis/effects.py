"""Each arm's effect on each outcome, and the effect among compliers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.trials.analysis.comparing import Comparer
from eba.trials.analysis.dropout import Dropout
from eba.trials.analysis.hidden_rows import Hidden
from eba.trials.analysis.notes import Notes
from eba.trials.analysis.samples import Measured
from eba.trials.analysis.verdicts import Finding, rounded
from eba.trials.estimation.compliers import among_compliers
from eba.trials.estimation.periods import mean_within_periods
from eba.trials.estimation.sample import Effect, Mask
from eba.trials.privacy import is_small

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
