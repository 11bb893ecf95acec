"""Assigns with GrowthBook's SDK, or reads whom a GrowthBook experiment exposed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.extras import require
from eba.core.flags import flag
from eba.files.cells import DateOrder
from eba.files.decoding import quoted
from eba.files.headers import listed
from eba.files.tables import Table, read_table
from eba.trials.assignment.tables import Person, Row, person_columns
from eba.trials.plans.plan import TrialPlan
from eba.trials.privacy import shown
from eba.trials.tables.categories import as_ids, marks_several_variants

_VARIATION, _EXPERIMENT, _TIME = "variation_id", "experiment_id", "timestamp"


def check_design(plan: TrialPlan) -> None:
    if plan.design.block or plan.design.kind == "two_stage":
        remedy = "Use EBA's own assigner, or change the plan's design."
        raise EbaError("GrowthBook draws each unit alone: no blocks or stages", remedy=remedy)


def draw_with_sdk(plan: TrialPlan, seed: str, people: Sequence[Person], wave: int) -> list[Row]:
    """As any GrowthBook SDK would, for this seed, these weights and hash version 2.

    The SDK has no host and no key, so it contacts nothing.
    """
    sdk = require("growthbook", "growthbook")
    weights = list(plan.probabilities)
    experiment = sdk.Experiment(
        key="trial", variations=list(range(len(weights))), weights=weights, seed=seed, hashVersion=2
    )
    client, arms = sdk.GrowthBook(), {}
    try:
        for unit in {person.unit for person in people}:
            client.set_attributes({"id": unit})
            result = client.run(experiment)
            if not result.inExperiment:
                remedy = "Use EBA's own assigner."
                raise EbaError("GrowthBook left someone out of the experiment", remedy=remedy)
            arms[unit] = result.variationId
    finally:
        client.destroy()
    return [Row(person, arms[person.unit], wave=wave) for person in people]


@dataclass(frozen=True)
class Exposures:
    first: dict[str, tuple[int, date]]
    """The arm and first day of each unit that saw one variation only."""
    mixed: set[str]
    arm_of: dict[str, int]
    """How the variations were read."""


def read_exposures(
    path: Path, plan: TrialPlan, experiment: str | None, dates: DateOrder | None, set_aside: bool
) -> Exposures:
    names = person_columns(plan)
    choices = [names["group"]] if "group" in names else [names["id"], "user_id", "anonymous_id"]
    choices = list(dict.fromkeys(choices))
    required = [_VARIATION, _TIME, *([_EXPERIMENT] if experiment else [])]
    optional = [*choices, *([] if experiment else [_EXPERIMENT])]
    table = read_table(path, required, optional=optional, dates=dates, private=True)
    # An export may have an "id" of its own, for the event.
    present = [name for name in choices if name in table]
    if present[:1] == ["id"] and len(present) > 1:
        present.pop(0)
    if not present:
        remedy = f"Name that column {quoted(choices[0])}."
        raise EbaError("has no column that says who was exposed", file=path, remedy=remedy)
    rows = _rows_of_experiment(table, path, experiment)
    units, days = as_ids(table.label_series(present[0])).to_list(), table.dates(_TIME)
    variations = [text.removesuffix(".0") for text in table.texts(_VARIATION)]
    for row in rows:
        if not (units[row] and days[row] and variations[row]):
            cause, remedy = "the id, time or variation is blank", "Export it again, complete."
            raise EbaError(cause, file=path, place=table.place(row), remedy=remedy)
    markers = set(filter(marks_several_variants, set(variations)))
    marked = {units[row] for row in rows if variations[row] in markers}
    rows = [row for row in rows if units[row] not in marked]
    arm_of = _arms_of({variations[row] for row in rows}, plan, path)
    seen = defaultdict[str, dict[int, date]](dict)
    for row in rows:
        arms, arm, day = seen[units[row]], arm_of[variations[row]], days[row] or date.max
        arms[arm] = min(day, arms.get(arm, day))
    mixed = {unit for unit, arms in seen.items() if len(arms) > 1}
    if mixed and not set_aside:
        raise EbaError(
            f"{shown(len(mixed), plan.analysis.small_cell)} ids saw more than one variation",
            file=path,
            place=table.place(next(row for row in rows if units[row] in mixed)),
            remedy=f"Find out why. To leave them out and count them, "
            f"add {flag('set_aside_mixed')}.",
        )
    first = {unit: min(arms.items()) for unit, arms in seen.items() if unit not in mixed}
    return Exposures(first, mixed | marked, arm_of)


def _rows_of_experiment(table: Table, path: Path, experiment: str | None) -> list[int]:
    keys = table.texts(_EXPERIMENT) if _EXPERIMENT in table else [""] * len(table)
    rows = [row for row, key in enumerate(keys) if key == (experiment or keys[0])]
    if not rows or (not experiment and len(rows) < len(keys)):
        cause = (
            f"has no experiment {quoted(experiment)}" if experiment else "has several experiments"
        )
        # The keys are not listed, because a shifted column would put people's ids there.
        remedy = f"Choose one with {flag('experiment')}, as it stands in {_EXPERIMENT}."
        raise EbaError(cause, file=path, remedy=remedy)
    return rows


def _arms_of(variations: set[str], plan: TrialPlan, path: Path) -> dict[str, int]:
    arms = plan.ordered_arms
    values = [arm.value.removesuffix(".0") for arm in arms]
    for keys in (values, [arm.name for arm in arms], list(map(str, range(len(arms))))):
        if variations <= set(keys):
            return {key: index for index, key in enumerate(keys)}
    raise EbaError(
        f"{_VARIATION} holds something that is no arm of the plan",
        file=path,
        remedy=f"Use the arms' values ({listed(values)}), or their numbers, with 0 for NO_ACTION.",
    )
