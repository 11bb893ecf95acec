"""Reads the columns that a setup names, and joins the data to the assignment."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted, unless_unicode
from eba.files.missing_codes import MissingCodes
from eba.files.sheets import unescaped
from eba.files.tables import Table, read_table
from eba.trials.analysis.arms import saw_several_variants
from eba.trials.analysis.column_names import suggests_design
from eba.trials.analysis.setup import Notes, Setup
from eba.trials.estimation.sample import Mask
from eba.trials.options import AnalyzeOptions
from eba.trials.tables.categories import BLANK, as_ids, categories_of
from eba.trials.tables.columns import SYNTHETIC_COLUMN, Columns, codes_of

_FIRST_COLUMNS = 30
"""This many columns are read whatever their names, in case they reveal the design."""


@dataclass(frozen=True)
class TrialData:
    columns: Columns
    is_absent: Mask
    """Assigned, but with no row in the data."""


def read_columns(file: Path, request: AnalyzeOptions, setup: Setup, notes: Notes) -> TrialData:
    read = _read_as_written(file, request, setup)
    codes, tables = codes_of(setup.plan, request.missing, request.real), read.columns.tables
    if request.missing or request.real:
        named = [name for name in _sources(named_columns(setup), setup) if name in read.columns]
        codes_of(None, request.missing, request.real).check_columns(named)
    # A code for all columns must not empty the id 99, or the arm 9.
    measured = [setup.design.took, *setup.analysis.covariates, *setup.subgroups]
    measured += [rule.column for rule in setup.filters if not rule.values]
    measured += [outcome.column for _, outcome in setup.outcomes]
    design = {setup.design.arm, setup.design.id, setup.design.cluster, setup.design.block}
    columns = set(_sources(list(filter(None, measured)), setup)) - design
    if setup.plan and request.missing:
        further = [outcome.column for role, outcome in setup.outcomes if role == "secondary"]
        aside = {*further, *setup.subgroups} - {setup.primary.column, *setup.analysis.covariates}
        for table in tables:
            for column, are_codes in unplanned_blanks(table, codes_of(setup.plan), codes, columns):
                what = "Codes for no answer" if are_codes else "Values that could be answers"
                notes.depart(
                    f"{what} in {quoted(column)} count as missing, which the plan does not say.",
                    primary=not are_codes and column not in aside,
                )
    tables = tuple(codes.blanked(table, columns) for table in tables)
    coded = replace(read.columns, tables=tables, codes=codes, small_cell=setup.small_cell)
    return TrialData(coded, read.is_absent)


def _read_as_written(file: Path, request: AnalyzeOptions, setup: Setup) -> TrialData:
    needed, wished = _sources(_essential(setup), setup), _sources(named_columns(setup), setup)
    derived = {rule.name: rule for rule in setup.derived}
    if request.assignment is None:
        # A plan is written before the data exist, so a column that it names may never have come.
        try:
            required = needed if setup.plan else wished
            data = _read(file, required, wished, request, request.sheet)
        except EbaError as error:
            if error.cause.startswith(f"has no column {quoted(setup.design.arm)}"):
                error.remedy = (
                    f"If another table has the arms, give {flag('assignment')}. {error.remedy}"
                )
            raise
        return TrialData(Columns(file, (data,), derived), np.zeros(len(data), bool))

    design = setup.design
    if design.id is None or design.kind == "micro_randomised":
        cause = f"{flag('assignment')} needs an id, and people who were assigned once"
        raise EbaError(
            cause, remedy=f"Name the id's column with {flag('id')}, or as design.id in the plan."
        )
    data = _read(file, [design.id], wished, request, request.sheet)
    fixed = [
        design.assigned_by,
        design.cluster,
        design.block,
        setup.period,
        design.assigned_on,
        design.saturation,
    ]
    beside = [*filter(None, fixed), *(column for column in wished if column not in data)]
    assignment = _read(request.assignment, [design.id, design.arm], beside, request, None)
    is_csv = request.assignment.suffix.lower() == ".csv"
    data, assignment, is_absent = _joined(data, assignment, design.id, is_csv)
    _refuse_other_arms(data, assignment, setup)
    columns = Columns(file, (assignment, data), derived)
    for column in needed if setup.plan else wished:
        if column not in columns:
            remedy = "Check its name, or add it to one of them."
            raise columns.error(column, "is in neither the data nor the assignment", remedy)
    return TrialData(columns, is_absent)


def named_columns(setup: Setup) -> list[str]:
    design = setup.design
    named = [*_essential(setup), design.id, design.took, design.assigned_on, design.decision_point]
    named += [setup.consent, setup.withdrawn, *setup.analysis.covariates, *setup.subgroups]
    named += [name for _, each in setup.outcomes for name in (each.column, each.measured_on)]
    return list(dict.fromkeys(filter(None, named)))


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _essential(setup: Setup) -> list[str]:
    """The columns that define the design. Without one of them nothing can be estimated."""
    design = setup.design
    named = [design.arm, design.cluster, design.block, design.available, design.saturation]
    named += [setup.period]
    named += [design.assigned_by] if design.kind in ("cluster", "two_stage") else []
    named += [design.id] if design.kind == "micro_randomised" else []
    named += [design.probability] if isinstance(design.probability, str) else []
    return [*filter(None, named), *(rule.column for rule in setup.filters)]


def _sources(columns: list[str], setup: Setup) -> list[str]:
    for rule in reversed(setup.derived):
        if rule.name in columns:
            columns = [*(column for column in columns if column != rule.name), *rule.sources]
    return list(dict.fromkeys(columns))


def _read(
    path: Path, needed: list[str], wished: list[str], request: AnalyzeOptions, sheet: str | None
) -> Table:
    optional = [name for name in dict.fromkeys([*wished, SYNTHETIC_COLUMN]) if name not in needed]
    encoding = request.encoding if path == request.table else unless_unicode(path, request.encoding)
    read = partial(
        read_table,
        path,
        needed,
        optional=optional,
        decimal=request.decimal if path == request.table else None,
        sheet=sheet,
        encoding=encoding,
        dates=request.dates,
        private=True,
        allow_empty=True,
    )
    # Unnamed columns may reveal periods or follow-ups. If they cannot be read, do without them.
    for first in (_FIRST_COLUMNS, 0):
        with suppress(EbaError):
            return read(others=partial(_may_show_design, first))
    return read()


def _may_show_design(first: int, index: int, name: str) -> bool:
    return index < first or suggests_design(name)


def _joined(data: Table, assignment: Table, id: str, is_csv: bool) -> tuple[Table, Table, Mask]:
    """Aligns the two tables by id. Assigned people with no data get a blank row, and a mark."""
    seen, assigned = (as_ids(table.name_series(id)).alias("id") for table in (data, assignment))
    if is_csv and len(marked := assigned.filter(assigned.str.starts_with("'"))):
        restored = {text: unescaped(text) for text in marked}
        assigned = assigned.replace(restored)
        # Data that began as a copy of the assignment still have its escaping apostrophes.
        seen = seen.zip_with(seen.is_in(assigned.implode()), seen.replace(restored))
    remedy = "Give the file as `eba trial assign` wrote it."
    assignment.refuse(id, assigned.is_null(), "the id is blank", remedy)
    assignment.refuse(id, ~assigned.is_first_distinct(), "this person is assigned twice", remedy)
    data.refuse(id, seen.is_null(), "the id is blank", "Fill it in, or delete the row.")
    pairs = (
        seen.to_frame()
        .with_row_index("seen")
        .join(assigned.to_frame().with_row_index("assigned"), on="id", how="full")
        .sort("seen", "assigned", nulls_last=True)
    )
    if len(pairs) == len(seen) + len(assigned):
        cause = "no id in the data is in the assignment"
        remedy = "Write ids in one way in both files. A spreadsheet may have dropped leading zeros."
        data.refuse(id, pl.Series(np.arange(len(seen)) == 0), cause, remedy)
    is_absent = pairs["seen"].is_null().to_numpy()
    return data.at(pairs["seen"]), assignment.at(pairs["assigned"]), is_absent


def _refuse_other_arms(data: Table, assignment: Table, setup: Setup) -> None:
    column = setup.design.arm
    if column not in data:
        return
    both = categories_of(pl.concat([data.text_series(column), assignment.text_series(column)]))
    stated, assigned = np.split(both.codes, 2)
    # Whoever saw several variants was still assigned one, and is analysed in it.
    is_marked = saw_several_variants(both)[: len(stated)]
    data.refuse(
        column,
        pl.Series((stated != BLANK) & (stated != assigned) & ~is_marked),
        "the arm is not the one that the assignment gave this person",
        "Analyse people as they were assigned. What they received belongs in a column of take-up.",
    )


def unplanned_blanks(
    table: Table, planned: MissingCodes, given: MissingCodes, measured: Collection[str]
) -> Iterator[tuple[str, bool]]:
    """Each column in which flags emptied cells, and whether all of those looked like codes."""
    before, after = planned.blanked(table, measured), given.blanked(table, measured)
    for column in table.columns:
        emptied = before.column(column).text != after.column(column).text
        if emptied.any():
            for rows in planned.undeclared(before, column).values():
                emptied &= ~rows
            yield column, not emptied.any()
