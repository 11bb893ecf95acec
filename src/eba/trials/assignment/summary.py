"""An assignment's counts, baseline balance and warnings. It names nobody.

Balance has no tests, since any difference between randomised arms is due to chance.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from eba.core.estimate import NotMeasured
from eba.core.model import Model, WithEstimate
from eba.files.sheets import escaped
from eba.trials.assignment.tables import People, Row, baseline_columns
from eba.trials.estimation.sample import Floats
from eba.trials.plans.plan import TrialPlan
from eba.trials.privacy import ShownCount, is_small, shown, shown_parts, withheld_cells
from eba.trials.tables.categories import categories_of
from eba.trials.tables.columns import Columns

MOST_LEVELS = 20
BLANK = "(missing)"
_SUPPRESSED = NotMeasured("suppressed: too few people")


class ArmCount(Model):
    arm: str
    people: ShownCount
    clusters: int | None


class Balance(Model):
    """A number's means, or the shares of one `level` of a column of labels."""

    column: str
    level: str | None
    means: dict[str, float]
    standardised_differences: dict[str, float | None]


class UnknownBalance(WithEstimate):
    estimate: NotMeasured
    column: str
    level: str | None


BalanceRow = Balance | UnknownBalance


class Summary(Model):
    """The number of rows in the file is not given, or subtraction would undo the suppression."""

    assigned: ShownCount
    arms: list[ArmCount]
    left_out: dict[str, ShownCount]
    balance: list[BalanceRow]


def balance(plan: TrialPlan, people: People, rows: Sequence[Row]) -> list[BalanceRow]:
    """For each covariate and subgroup column, over the assigned people who are in the file."""
    eligible = {person.id for person in people.eligible}
    by_arm: list[list[int]] = [[] for _ in plan.arms]
    for row in rows:
        if row.person.id in eligible:
            by_arm[row.arm].append(people.row_of[row.person.id])
    return [
        line
        for column in baseline_columns(plan)
        for line in _lines(plan, people.columns, column, by_arm)
    ]


def _lines(
    plan: TrialPlan, columns: Columns, column: str, by_arm: list[list[int]]
) -> Iterator[BalanceRow]:
    if column not in columns:
        absent = NotMeasured("not a column of this file")
        yield UnknownBalance(column=column, level=None, estimate=absent)
        return
    if any(group.column == column for group in plan.subgroups) or columns.is_text(column):
        found = categories_of(columns.text(column), are_groups=True)
        levels = np.array([*found.labels, BLANK], dtype=object)[found.codes]
        yield from _shares(plan, column, [levels[rows].tolist() for rows in by_arm])
        return
    numbers = columns.numbers(column)
    seen = [values[~np.isnan(values)] for values in (numbers[rows] for rows in by_arm)]
    if any(_reveals_small_count(values, plan.analysis.small_cell) for values in seen):
        yield UnknownBalance(column=column, level=None, estimate=_SUPPRESSED)
    else:
        yield _compared(plan, column, None, seen)
    if any(len(values) < len(rows) for values, rows in zip(seen, by_arm, strict=True)):
        levels = np.where(np.isnan(numbers), BLANK, "")
        shares = _shares(plan, column, [levels[rows].tolist() for rows in by_arm])
        yield from (line for line in shares if line.level == BLANK)


def _reveals_small_count(values: Floats, small_cell: int) -> bool:
    """If nearly all values are equal, their mean reveals how few differ."""
    if len(values) < max(small_cell, 1):
        return True
    return is_small(len(values) - int(np.unique(values, return_counts=True)[1].max()), small_cell)


def _shares(plan: TrialPlan, column: str, by_arm: list[list[str]]) -> Iterator[BalanceRow]:
    small_cell, counts = plan.analysis.small_cell, [Counter(levels) for levels in by_arm]
    total = sum(counts, Counter[str]())
    levels = sorted(total, key=lambda level: (-total[level], level))
    hidden = np.any([withheld_cells([c[lv] for lv in levels], small_cell) for c in counts], axis=0)
    # A rare value may identify a person.
    named = [level for level in levels[:MOST_LEVELS] if total[level] >= max(small_cell, 2)]
    for level, is_hidden in zip(named, hidden, strict=False):
        if is_hidden or not all(by_arm):
            yield UnknownBalance(column=column, level=level, estimate=_SUPPRESSED)
        else:
            has = [np.array([each == level for each in arm], dtype=float) for arm in by_arm]
            yield _compared(plan, column, level, has)
    if len(named) < len(levels):
        yield UnknownBalance(column=column, level="(rarer values)", estimate=_SUPPRESSED)


def _compared(plan: TrialPlan, column: str, level: str | None, by_arm: list[Floats]) -> Balance:
    """Standardised differences from NO_ACTION, with the two arms' mean variance."""
    names = [arm.name for arm in plan.ordered_arms]
    means = [float(values.mean()) for values in by_arm]
    variances = [float(values.var(ddof=1)) if np.ptp(values) else 0.0 for values in by_arm]
    differences = {}
    for name, mean, variance in zip(names[1:], means[1:], variances[1:], strict=True):
        spread = ((variance + variances[0]) / 2) ** 0.5
        differences[name] = round((mean - means[0]) / spread, 4) + 0.0 if spread else None
    rounded = {name: float(f"{mean:.6g}") for name, mean in zip(names, means, strict=True)}
    return Balance(column=column, level=level, means=rounded, standardised_differences=differences)


def summary(
    plan: TrialPlan, people: People, rows: Sequence[Row], left_out: dict[str, int]
) -> Summary:
    small_cell = plan.analysis.small_cell
    counts = Counter(row.arm for row in rows)
    sizes = shown_parts([counts[arm] for arm in range(len(plan.arms))], small_cell)
    is_grouped = plan.design.kind != "individual"
    arms = [
        ArmCount(arm=arm.name, people=size, clusters=units if is_grouped else None)
        for arm, size, units in zip(plan.ordered_arms, sizes, units_by_arm(plan, rows), strict=True)
    ]
    return Summary(
        assigned=shown(len(rows), small_cell),
        arms=arms,
        left_out={reason: shown(count, small_cell) for reason, count in left_out.items()},
        balance=balance(plan, people, rows),
    )


def units_by_arm(plan: TrialPlan, rows: Sequence[Row]) -> list[int]:
    counts = Counter(arm for _, arm in {(row.person.unit, row.arm) for row in rows})
    return [counts[arm] for arm in range(len(plan.arms))]


def design_warnings(plan: TrialPlan, rows: Sequence[Row], suffix: str) -> Iterator[str]:
    design = plan.design
    if min(units_by_arm(plan, rows)) < 2:
        units = "people" if design.kind == "individual" else "clusters"
        yield f"An arm has fewer than two {units}, so no effect can be estimated yet."
    if design.saturations:
        groups = Counter(level for _, level in {(row.person.unit, row.saturation) for row in rows})
        if min(groups[level] for level in range(len(design.saturations))) < 2:
            yield "A saturation has fewer than two clusters, so its spillover cannot be estimated."
    arms_in = defaultdict(set)
    for row in rows:
        arms_in[row.person.block].add(row.arm)
    if design.block and (lacking := sum(len(arms) < len(plan.arms) for arms in arms_in.values())):
        yield f"{lacking:,} of {len(arms_in):,} blocks lack an arm. Use fewer, larger blocks."
    texts = {text for row in rows for text in row.person} | {arm.value for arm in plan.arms}
    if suffix == ".csv" and any(escaped(text) != text for text in texts):
        yield (
            "Some cells begin like a formula, and have a ' before them in the CSV. Remove it before"
            " joining by id, or write .xlsx or .jsonl, which need none."
        )
