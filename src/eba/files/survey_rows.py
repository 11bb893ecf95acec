"""Makes one row of each person in a survey tool's export, and a yes or no of each tick box."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from eba.core.errors import EbaError
from eba.core.text import counted, printable
from eba.files import survey_headers
from eba.files.cells import Column, Origin
from eba.files.decoding import quoted
from eba.files.grids import POSITION
from eba.files.headers import AT_EVENT, Wanted, folded, listed
from eba.files.survey_headers import Export

_PREVIEWS = ["Survey Preview", "Survey Test", "Preview Spam", "Offline Preview"]
_PREVIEW_CODES = ["1", "2", "9", "17"]
_REDCAP_ARM = r"_arm_\d+[a-z]?$| \(Arm \d+: .*\)$"


def as_respondents(
    export: Export,
    columns: dict[str, Column],
    indexes: Mapping[str, int],
    rows: pl.DataFrame,
    wanted: Wanted,
) -> dict[str, Column]:
    """`rows` is the grid that the columns were taken from, at these `indexes`."""
    # Only the columns that were asked for by name may decide which rows are kept.
    named = {
        name: indexes[name] for name in (*wanted.required, *wanted.optional) if name in indexes
    }
    if export.tool == "REDCap":
        return _by_record(export.names, columns, named, rows)
    for name, index in indexes.items():
        columns[name] = replace(columns[name], description=export.fields[index].wording)
        if (ticks := _ticks(export.fields, index, rows)) is not None:
            columns[name] = replace(columns[name], text=ticks, stored=None)
    if export.tool == "Qualtrics":
        return _without_previews(export.names, columns, named, rows)
    return columns


def _ticks(
    fields: Sequence[survey_headers.Field], index: int, rows: pl.DataFrame
) -> pl.Series | None:
    """A box without a tick is blank. That means no, unless the person ticked none of the list."""
    if not fields[index].question:
        return None
    parts = [i for i, field in enumerate(fields) if field.question == fields[index].question]
    held = {i: rows[:, i].unique().replace("", None).drop_nulls().to_list() for i in parts}
    as_words = [i for i in parts if all(_ends_in(fields[i], text) for text in held[i])]
    as_codes = [i for i in parts if held[i] in ([], [fields[i].code])]
    for fitting in (as_words, as_codes):
        # The last box may be "Other (please specify)", which holds what was typed.
        if len(fitting) > 1 and {index, *parts[:-1]} <= set(fitting):
            is_answered = pl.any_horizontal(pl.nth(parts) != "")
            answer = pl.when(pl.nth(index) != "").then(pl.lit("yes")).when(is_answered)
            return rows.select(answer.then(pl.lit("no")).otherwise(pl.lit(""))).to_series()
    return None


def _ends_in(field: survey_headers.Field, text: str) -> bool:
    return text == field.option or field.wording.endswith(f" - {text}")


def _without_previews(
    names: Sequence[str], columns: dict[str, Column], named: Mapping[str, int], rows: pl.DataFrame
) -> dict[str, Column]:
    """Drops the author's previews and tests, unless a column that marks them was asked for."""
    marks = {"Status": _PREVIEWS, "DistributionChannel": ["preview", "test"]}
    if "Status" in names and names[: names.index("Status")][-1:] == ["EndDate"]:
        marks["Status"] = [*_PREVIEWS, *_PREVIEW_CODES]  # so it is no question of that name
    found = {names.index(name): words for name, words in marks.items() if name in names}
    if not found or found.keys() & set(named.values()):
        return columns
    is_preview = pl.any_horizontal(pl.nth(index).is_in(words) for index, words in found.items())
    kept = rows.select(~is_preview).to_series().arg_true()
    if len(kept) < len(rows):
        file = printable(str(next(iter(columns.values())).origin.file))
        count = counted(len(rows) - len(kept), "response")
        logging.getLogger("eba").warning("%s: left out %s from previews and tests.", file, count)
    return {name: column.at(kept) for name, column in columns.items()}


def _by_record(
    names: Sequence[str], columns: dict[str, Column], named: Mapping[str, int], rows: pl.DataFrame
) -> dict[str, Column]:
    """Joins REDCap's rows for events and repeats by record, unless those were asked for."""
    kinds = (
        survey_headers.REDCAP_EVENT,
        survey_headers.REDCAP_INSTRUMENT,
        survey_headers.REDCAP_INSTANCE,
    )
    found = [next((i for i, name in enumerate(names[:4]) if name in kind), None) for kind in kinds]
    event, instrument, instance = (pl.lit("") if i is None else pl.nth(i) for i in found)
    visits = rows.select(
        POSITION,
        record=pl.first(),
        event=event,
        instrument=instrument,
        instance=instance,
        visit=(event.str.replace(_REDCAP_ARM, "") + " " + instance).str.strip_chars(),
    ).with_row_index("row")
    asked = {name: _event_in(name, names[index]) for name, index in named.items()}
    if set(found) & set(named.values()) and not any(asked.values()):
        return columns
    at = next(iter(columns.values())).origin
    is_new = pl.struct("record", "event", "instrument", "instance").is_first_distinct()
    if len(odd := visits.filter(~is_new | (pl.col("record") == ""))):
        cause = "the record id is blank, or this record has another row for the same event"
        raise at.error(odd[POSITION][0], cause, "Export it again, with the record id first.")
    records = visits.unique("record", keep="first", maintain_order=True).select("record", POSITION)
    joined = {}
    for name, column in columns.items():
        try:
            cells = _cells_of(
                column, asked.get(name, ""), visits.with_columns(text=column.text), at
            )
        except EbaError:
            if name in named:
                raise
            continue
        own = records.join(cells, on="record", how="left", maintain_order="left")
        one_each = column.at(own["row"])
        joined[name] = replace(one_each, positions=one_each.positions.fill_null(own[POSITION]))
    return joined


def _event_in(asked: str, name: str) -> str:
    match = AT_EVENT.fullmatch(asked)
    return re.sub(_REDCAP_ARM, "", match[2]) if match and folded(asked) != folded(name) else ""


def _cells_of(column: Column, event: str, visits: pl.DataFrame, at: Origin) -> pl.DataFrame:
    """The row that holds the column's value, for each record that has one."""
    cells = visits.filter(pl.col("text") != "")
    held = cells["visit"].unique(maintain_order=True).to_list()
    is_fixed = len(cells.select("record", "text").unique()) == cells["record"].n_unique()
    place = f"column {quoted(column.name)}"
    if event:
        if not (same := [visit for visit in held if folded(visit) == folded(event)]):
            cause = f"has no value at {quoted(event)}. It has values at: {listed(held)}"
            raise EbaError(cause, file=at.file, place=place, remedy="Name one of those.")
        cells = cells.filter(pl.col("visit").is_in(same))
    elif len(held) > 1 and not (is_fixed and len(cells) == len(visits)):
        example = quoted(f"{column.name} [{held[-1]}]")
        cause = f"has values at several of REDCap's events or repeats: {listed(held)}"
        raise EbaError(cause, file=at.file, place=place, remedy=f"Name one, as in {example}.")
    distinct = cells.unique(["record", "text"], keep="first", maintain_order=True)
    if len(others := distinct.filter(~pl.col("record").is_first_distinct())):
        cause = "this record has another value in another of REDCap's arms"
        raise at.error(others[POSITION][0], cause, "Export one arm at a time.", column.name)
    return distinct.select("record", "row")
