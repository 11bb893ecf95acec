"""What may be said about an assignment: counts, balance and doubts, but nobody's id."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from eba.core.hashing import Json
from eba.files.sheets import escaped
from eba.trials.assignment.balance import balance
from eba.trials.assignment.people import People
from eba.trials.assignment.rows import Row
from eba.trials.plans.plan import TrialPlan
from eba.trials.privacy import shown, shown_parts


def summary(plan: TrialPlan, people: People, rows: Sequence[Row], left_out: dict[str, int]) -> Json:
    """The number of rows in the file is not given, or subtraction would undo the suppression."""
    small_cell = plan.analysis.small_cell
    counts = Counter(row.arm for row in rows)
    sizes = shown_parts([counts[arm] for arm in range(len(plan.arms))], small_cell)
    is_grouped = plan.design.kind != "individual"
    arms = [
        {"arm": arm.name, "people": size, "clusters": units if is_grouped else None}
        for arm, size, units in zip(plan.ordered_arms, sizes, units_by_arm(plan, rows), strict=True)
    ]
    return {
        "assigned": shown(len(rows), small_cell),
        "arms": arms,
        "left_out": {reason: shown(count, small_cell) for reason, count in left_out.items()},
        "balance": balance(plan, people, rows),
    }


def units_by_arm(plan: TrialPlan, rows: Sequence[Row]) -> list[int]:
    counts = Counter(arm for _, arm in {(row.person.unit, row.arm) for row in rows})
    return [counts[arm] for arm in range(len(plan.arms))]


def doubts(plan: TrialPlan, rows: Sequence[Row], suffix: str) -> Iterator[str]:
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
