"""The assignment table: one row a person, written and read back."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from eba.core.errors import EbaError
from eba.files.sheets import Columns, Value, unescaped
from eba.files.tables import read_table
from eba.trials.plans.plan import TrialPlan

WAVE = "assignment_wave"


class Person(NamedTuple):
    id: str
    block: str = ""
    group: str = ""
    """The unit of assignment, where that is not the person."""
    cluster: str = ""

    @property
    def unit(self) -> str:
        return self.group or self.id


class Row(NamedTuple):
    person: Person
    arm: int
    saturation: int = 0
    """Its place in the plan's list."""
    wave: int = 1


def person_columns(plan: TrialPlan) -> dict[str, str]:
    """The column for each field of a Person that this plan has."""
    design = plan.design
    names = {
        "id": design.id or "id",
        "block": design.block,
        "group": design.assigned_by if design.kind != "individual" else None,
        "cluster": design.cluster,
    }
    return {field: name for field, name in names.items() if name}


def digest_of(rows: Sequence[Row] | Sequence[Person]) -> str:
    """Of the whole table, so that no one person can be looked up in it."""
    return hashlib.sha256(json.dumps(sorted(rows)).encode()).hexdigest()


def as_columns(plan: TrialPlan, rows: Sequence[Row], days: Sequence[str]) -> Columns:
    design, values = plan.design, [arm.value for arm in plan.ordered_arms]
    columns: dict[str, Sequence[Value]] = {
        name: [getattr(row.person, field) for row in rows]
        for field, name in person_columns(plan).items()
    }
    columns[design.arm] = [values[row.arm] for row in rows]
    if design.saturation:
        columns[design.saturation] = [design.saturations[row.saturation] for row in rows]
    columns[design.assigned_on or "assigned_on"] = days
    columns[WAVE] = [row.wave for row in rows]
    return columns


def read_rows(path: Path, plan: TrialPlan) -> list[Row]:
    design, names = plan.design, person_columns(plan)
    wanted = [*names.values(), design.arm, WAVE, *filter(None, [design.saturation])]
    table = read_table(path, list(dict.fromkeys(wanted)), private=True)
    restored = unescaped if path.suffix.lower() == ".csv" else str

    def texts(column: str | None) -> list[str]:
        return list(map(restored, table.texts(column))) if column else [""] * len(table)

    people = map(Person, *(texts(names.get(field)) for field in Person._fields))
    arms = {arm.value: index for index, arm in enumerate(plan.ordered_arms)}
    try:
        shares = [0] * len(table)
        if design.saturation:
            shares = [design.saturations.index(each) for each in table.numbers(design.saturation)]
        drawn = [arms[value] for value in texts(design.arm)]
        waves = [int(wave.removesuffix(".0")) for wave in texts(WAVE)]
        return sorted(map(Row, people, drawn, shares, waves))
    except (KeyError, ValueError):
        cause = "has an arm, saturation or wave that this plan did not give"
        raise EbaError(cause, file=path, remedy="Use the table as it was written.") from None
