"""Predictions as a table: reads one, and writes a blank one to fill in.

A table has one row for each case, or for each of its options or actions.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.text import counted
from eba.files.cells import MISSING
from eba.files.decoding import quoted
from eba.files.headers import folded, listed
from eba.files.missing_codes import SIGNED, MissingCodes
from eba.files.sheets import Value, unescaped
from eba.files.tables import Table
from eba.tracks.forecast.predictions.files import FilePredictions
from eba.tracks.forecast.predictions.prediction import (
    ACTION,
    DELTA,
    EFFECTS,
    PROBABILITY,
    SHARES,
    as_meant,
    misspelt,
)
from eba.tracks.forecast.suites.problems import case_place
from eba.tracks.forecast.suites.suite import NO_ACTION, ForecastCase, rescaled, rounding_allowed

_NAMES = {
    "option": ("option", "answer"),
    "share": ("share", "predicted_share", SHARES),
    PROBABILITY: (PROBABILITY, "probability"),
    "value": (DELTA, "predicted_effect", "effect"),
    "low": ("effect_low", "low"),
    "high": ("effect_high", "high"),
    "effect_of": ("effect_of",),
    ACTION: (ACTION,),
    "expected_error": ("expected_error",),
    "external_effect": ("external_effect",),
    "claimed_proof": ("claimed_proof",),
}
_FIELD_OF = {folded(name): field for field, names in _NAMES.items() for name in names}
_MISSING = re.compile(MISSING)
_OF_THE_CASE = (PROBABILITY, ACTION, "expected_error", "external_effect", "claimed_proof")
_SHARES = ("share", PROBABILITY, "expected_error")
_EFFECTS = ("value", "low", "high")
"""These have no limits, so a code such as -99 could pass for one."""
_BEFORE_AN_OPTION = re.compile(r"^(predicted[ _]distribution|predicted|share|prob|p)[ _.:]+", re.I)


def read_rows(
    table: Table, id_column: str, cases: Sequence[ForecastCase], codes: MissingCodes
) -> FilePredictions:
    given = FilePredictions()
    by_id = {case.case_id: case for case in cases}
    options = {option for case in cases for option in case.shares}
    columns, wide = _match_columns(table, id_column, options, given)
    numeric = [name for field, name in columns.items() if field in (*_SHARES, *_EFFECTS)]
    codes.check_columns(table.columns)
    table = codes.blanked(table, [*numeric, *wide.values()])
    ids = [name if name in by_id else unescaped(name) for name in table.labels(id_column)]
    cells = {field: _cells(table, field, name, given, codes) for field, name in columns.items()}
    shares = {option: _cells(table, "share", name, given, codes) for option, name in wide.items()}
    if given.faults:
        given.is_partial = True
        return given
    rows_of: dict[str, list[int]] = {}
    for row, case_id in enumerate(ids):
        rows_of.setdefault(case_id, []).append(row)
    for case_id, rows in rows_of.items():
        entry = _Entry(by_id.get(case_id))
        for row in rows:
            filled = {field: each[row] for field, each in cells.items() if each[row] is not None}
            by_option = {name: each[row] for name, each in shares.items() if each[row] is not None}
            for cause in entry.add(filled, by_option):
                given.faults.append((f"{table.place(row)}, {case_place(case_id)}", cause))
        given.by_case[case_id], given.places[case_id] = entry.prediction, table.place(rows[0])
    _rescale_shares(given)
    return given


def is_plain_header(option: str) -> bool:
    """Whether a column with an option's bare name is read back as that option."""
    return option[:1].isalpha() and folded(option) not in _FIELD_OF


def _match_columns(
    table: Table, id_column: str, options: set[str], given: FilePredictions
) -> tuple[dict[str, str], dict[str, str]]:
    """The column of each field, and in a wide table that of each option."""
    columns: dict[str, str] = {}
    wide: dict[str, str] = {}
    unused = []
    spellings = {folded(option) for option in options}
    for name in table.columns:
        bare = name if folded(name) in spellings else _BEFORE_AN_OPTION.sub("", name)
        field = _FIELD_OF.get(folded(name))
        if field and folded(name) in spellings and name != id_column:
            if field not in ("low", "high"):
                cause = f"{quoted(name)} is an option and a field; call the option's p_{name}"
                has_own = any(folded(each) == folded(f"p_{name}") for each in table.columns)
                given.faults += [] if has_own or "option" in table.columns else [("header", cause)]
            else:
                field = None
        kind, key = (columns, field) if field else (wide, bare)
        if name == id_column:
            continue
        if not field and folded(bare) not in spellings:
            unused.append(name)
            if (meant := misspelt(name)) in ("claimed_proof", "external_effect"):
                given.faults.append(("header", f"{quoted(name)} is unknown; is it {meant}?"))
        elif kind.setdefault(key, name) != name:
            given.faults.append(("header", f"{listed([kind[key], name])} mean the same; keep one"))
    if "option" in columns and "share" not in columns and PROBABILITY in columns:
        columns["share"] = columns.pop(PROBABILITY)
    if ("option" in columns) != ("share" in columns):
        given.faults.append(("header", 'the columns "option" and "share" go together'))
    if not (columns or wide):
        cause = f"no column holds a prediction; there are {listed(table.columns)}"
        given.faults.append(
            ("header", f"{cause}. Name one for each option, or use option and share")
        )
    if unused:
        given.notes.append(f"These columns were not used: {listed(unused)}.")
    return columns, wide


def _cells(
    table: Table, field: str, column: str, given: FilePredictions, codes: MissingCodes
) -> list[Any]:
    """A column's values, with None for a blank. A fault in it is added to `given`."""
    read: Callable[[str], Any] = table.texts
    if field == "external_effect":
        read = table.flags
    elif field in _SHARES:
        read = partial(table.numbers, percent=True)
    elif field in _EFFECTS:
        read = partial(codes.numbers, table, limits=SIGNED)
    try:
        values = read(column)
    except EbaError as error:
        given.faults.append((error.place or "", f"{error.cause}. {error.remedy or ''}".strip()))
        given.faults += [(f"column {quoted(column)}", detail) for detail in error.details]
        return []
    values = values if isinstance(values, list) else values.tolist()
    if field in (ACTION, "claimed_proof"):
        values = ["" if value == "-" or _MISSING.match(value) else value for value in values]
    return [None if value == "" or value != value else value for value in values]


class _Entry:
    """One case's prediction, gathered from its rows."""

    def __init__(self, case: ForecastCase | None) -> None:
        self.prediction: Json = {}
        self._options = case.shares if case else {}
        self._actions = (*(case.actions if case else ()), NO_ACTION)
        self._seen: set[tuple[object, object]] = set()

    def add(self, cells: Json, by_option: Json) -> Iterable[str]:
        """Take in one row, and give what is wrong with it."""
        about = cells.get("option"), cells.get("effect_of")
        if about in self._seen:
            return ["a second row for the same case, option and action"]
        self._seen.add(about)
        if ("option" in cells) != ("share" in cells):
            return ["an option needs its share, and a share its option"]
        entries: list[tuple[Json, str, Any]] = []
        if "option" in cells:
            by_option = {**by_option, cells["option"]: cells["share"]}
        for written, share in by_option.items():
            option = as_meant(
                written if written in self._options else unescaped(written), self._options
            )
            # A wide table has columns for other cases' options, often filled with zeros.
            if share or option in self._options:
                entries.append((self.prediction.setdefault(SHARES, {}), option, share))
        if effect := {key: cells[key] for key in ("value", "low", "high") if key in cells}:
            if "effect_of" in cells:
                action = as_meant(cells["effect_of"], self._actions)
                entries.append((self.prediction.setdefault(EFFECTS, {}), action, effect))
            else:
                entries.append((self.prediction, DELTA, effect))
        if ACTION in cells:
            cells[ACTION] = as_meant(cells[ACTION], self._actions)
        if "claimed_proof" in cells:
            cells["claimed_proof"] = cells["claimed_proof"].upper()
        entries += [(self.prediction, key, cells[key]) for key in _OF_THE_CASE if key in cells]
        return [
            f"{key} differs from that in an earlier row of the case"
            for where, key, value in entries
            if where.setdefault(key, value) != value
        ]


def _rescale_shares(given: FilePredictions) -> None:
    in_points = rounded = 0
    for prediction in given.by_case.values():
        shares = prediction.get(SHARES, {})
        total, allowed = math.fsum(shares.values()), rounding_allowed(len(shares)) + 1e-9
        for scale in (1, 100):
            if abs(total / scale - 1) <= allowed:
                prediction[SHARES] = rescaled({k: share / scale for k, share in shares.items()})
                in_points += scale == 100
                rounded += abs(total / scale - 1) > 1e-6
    if in_points:
        given.notes.append(f"In {counted(in_points, 'case')}, shares were read as percentages.")
    if rounded:
        given.notes.append(f"In {counted(rounded, 'case')}, rounded shares were scaled to total 1.")


_CASE_COLUMNS = ("case_id", "case_text", "case_features", "case_date", "case_event", "case_actions")


def blank_table(cases: Sequence[ForecastCase]) -> dict[str, list[Value]]:
    """A table to fill in. Options are columns if all cases have the same ones, or else rows."""
    option_sets = {tuple(sorted(case.shares)) for case in cases if case.answers}
    is_wide = len(option_sets) == 1 and _can_be_columns(*option_sets)
    rows = [row for case in cases for row in _rows(case, is_wide)]
    names = dict.fromkeys(name for row in rows for name in row)
    order = dict.fromkeys([*(name for name in _CASE_COLUMNS if name in names), *names])
    return {name: [row.get(name) for row in rows] for name in order}


def _can_be_columns(options: Sequence[str]) -> bool:
    names = [*options, *_CASE_COLUMNS]
    return all(map(is_plain_header, options)) and len(set(map(folded, names))) == len(names)


def _rows(case: ForecastCase, is_wide: bool) -> Iterator[dict[str, Value]]:
    shown = {
        "case_id": case.case_id,
        "case_text": case.text,
        "case_features": "; ".join(f"{name}: {value}" for name, value in case.features.items()),
        "case_date": str(case.outcome_observed_at),
        "case_event": case.event.text if case.event else "",
        "case_actions": _actions(case),
    }
    options = sorted(case.shares)  # A suite may list them by their shares, which are gold.
    pairs = list(zip_longest([] if is_wide else options, sorted(case.actions)))
    for option, action in pairs or [(None, None)]:
        row: dict[str, Value] = {name: text for name, text in shown.items() if text}
        if is_wide:
            row |= dict.fromkeys(options)
        elif option is not None:
            row |= {"option": option, "share": None}
        if case.event:
            row["probability"] = None
        if action is not None:
            row |= {"effect_of": action, "effect": None, "action": None}
        yield row


def _actions(case: ForecastCase) -> str:
    if not case.actions:
        return ""
    told = [f"{name}: {case.actions[name].description or name}" for name in sorted(case.actions)]
    unit = [f"Unit: {case.unit}"] if case.unit else []
    return " | ".join([*told, *unit, f"Allowed: {', '.join(sorted(case.allowed))}"])
