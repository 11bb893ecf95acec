"""Reads the table of who may be assigned, and writes and reads the table of their arms.

Errors name lines, never people.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from eba.core.errors import EbaError
from eba.files.decoding import quoted
from eba.files.options import TableOptions
from eba.files.sheets import Value, unescaped
from eba.files.tables import Table, read_table
from eba.trials.estimation.sample import Mask
from eba.trials.plans.plan import TrialPlan
from eba.trials.tables.categories import as_ids
from eba.trials.tables.columns import Columns, codes_of

WAVE = "assignment_wave"
USUAL_CONSENT = "consent"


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


def as_columns(
    plan: TrialPlan, rows: Sequence[Row], days: Sequence[str]
) -> dict[str, Sequence[Value]]:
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


@dataclass(frozen=True)
class People:
    columns: Columns
    eligible: list[Person]
    """In the order of their ids."""
    row_of: dict[str, int]
    """For everyone in the file, eligible or not."""
    left_out: dict[str, int]
    """Each person counts under the first reason that applies."""
    warnings: list[str]


def read_people(path: Path, plan: TrialPlan, options: TableOptions) -> People:
    names = person_columns(plan)
    required = list(dict.fromkeys(filter(None, [*names.values(), plan.consent.column])))
    optional = [USUAL_CONSENT, plan.consent.withdrawn, *baseline_columns(plan)]
    optional += [rule.column for rule in plan.filters]
    optional += [source for derived in plan.derived for source in derived.sources]
    others = [name for name in dict.fromkeys(optional) if name and name not in required]
    table = read_table(
        path,
        required,
        optional=others,
        decimal=options.decimal,
        sheet=options.sheet,
        encoding=options.encoding,
        private=True,
    )
    options.codes.check_columns(table.columns)
    codes = codes_of(plan, options.missing, options.real)
    columns = Columns(path, (table,), {rule.name: rule for rule in plan.derived}, codes)
    ranges = [rule.column for rule in plan.filters if not rule.values]
    baseline = [name for name in baseline_columns(plan) if name not in names.values()]
    table = codes.blanked(
        table, [s for name in (*baseline, *ranges) for s in columns.sources(name)]
    )
    columns = replace(columns, tables=(table,))
    warnings: list[str] = []
    keep, left_out = np.ones(len(table), dtype=bool), {}
    for reason, applies in _reasons(columns, plan, warnings).items():
        left_out[reason] = int((keep & applies).sum())
        keep &= ~applies
    labels = {field: _labels(table, name, field, keep) for field, name in names.items()}
    _refuse_duplicates(table, names["id"], labels["id"])
    for field in ("block", "cluster"):
        if "group" in names and field in names:
            _refuse_split_groups(table, names[field], labels["group"], labels[field], keep)
    if not keep.any():
        remedy = "Check the consent column and the plan's filters."
        raise EbaError("holds nobody who consented and is eligible", file=path, remedy=remedy)
    for source in (s for name in baseline if name in columns for s in columns.sources(name)):
        codes.check(columns.where(keep).tables[0], source)
    blank = [""] * int(keep.sum())
    fields = (labels[f].filter(keep).to_list() if f in labels else blank for f in Person._fields)
    row_of = {id: row for row, id in enumerate(labels["id"].to_list())}
    return People(columns, sorted(map(Person, *fields)), row_of, left_out, warnings)


def baseline_columns(plan: TrialPlan) -> list[str]:
    return list(dict.fromkeys([*plan.analysis.covariates, *(g.column for g in plan.subgroups)]))


def _reasons(columns: Columns, plan: TrialPlan, warnings: list[str]) -> dict[str, Mask]:
    table, reasons = columns.tables[0], {}
    # A refusal counts even if the plan forgot to name its column.
    column = plan.consent.column or USUAL_CONSENT
    if column in table:
        consent = table.flag_series(column)
        reasons["refused"] = (~consent).fill_null(False).to_numpy()
        reasons["consent_blank"] = consent.is_null().to_numpy()
    else:
        warnings.append("The plan names no consent.column, so all are taken to have consented.")
    if plan.consent.withdrawn and plan.consent.withdrawn in table:
        reasons["withdrawn"] = table.flag_series(plan.consent.withdrawn).fill_null(False).to_numpy()
    for rule in plan.filters:
        if rule.column in columns:
            reasons["filtered_out"] = ~columns.passes(rule) | reasons.get("filtered_out", False)
        else:
            warnings.append(
                f"The file has no column {quoted(rule.column)}; its filter was not used."
            )
    return reasons


def _labels(table: Table, column: str, field: str, keep: Mask) -> pl.Series:
    labels = as_ids(table.label_series(column)).fill_null("")
    is_blank = labels == ""
    remedy = "Fill it in, or delete the row."
    table.refuse(column, is_blank & pl.Series(keep), "is blank or marked as missing", remedy)
    has_control = labels.str.contains(r"[\x00-\x1f]") & pl.Series(keep)
    table.refuse(column, has_control, "holds a line break or control character", "Remove it.")
    if field != "id":
        _refuse_two_spellings(table, column, labels)
    return labels


def _refuse_two_spellings(table: Table, column: str, labels: pl.Series) -> None:
    """Otherwise one village would be drawn twice, and could land in both arms."""
    distinct = labels.unique(maintain_order=True)
    keys = distinct.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    is_later = labels.is_in(distinct.filter(~keys.is_first_distinct()).to_list())
    cause = "is an earlier row's value, spelled in another way"
    table.refuse(column, is_later, cause, "Write each in one way, or give them different names.")


def _refuse_duplicates(table: Table, column: str, ids: pl.Series) -> None:
    """Also among those who refused: one of the two rows may be a person's later no."""
    repeated = ids.is_duplicated() & (ids != "")
    remedy = "Keep one row for each person."
    table.refuse(column, repeated, "the same id stands in more than one row", remedy)


def _refuse_split_groups(
    table: Table, column: str, groups: pl.Series, values: pl.Series, keep: Mask
) -> None:
    frame = pl.DataFrame({"group": groups, "within": values, "keep": keep})
    differs = pl.col("within") != pl.col("within").first().over("group", "keep")
    table.refuse(
        column,
        frame.select(differs & pl.col("keep")).to_series(),
        "differs from an earlier row of the same assigned group",
        "A group is assigned whole, so give all its people the same value.",
    )
