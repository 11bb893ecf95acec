"""Reads ratings, which are numbers or labels, as places on one scale that all raters share."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.cells import MISSING
from eba.files.decoding import quoted
from eba.files.headers import listed
from eba.files.tables import Table
from eba.judges.label_tables import cell_error
from eba.report.values_read import ValuesRead
from eba.stats.agreement import Level
from eba.stats.arrays import Floats, Indexes

LARGEST_RATING = 1e100
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_COULD_BE_LABELS = {"none", "missing"}


@dataclass(frozen=True)
class Scale:
    values: Floats
    """For each cell, column after column. NaN where there is no rating."""
    level: Level
    is_ordered: bool
    labels: Sequence[str] = ()
    notes: Sequence[str] = ()
    values_read: ValuesRead | None = None
    """For numbers, as they were written."""


@dataclass(frozen=True)
class RatingCells:
    file: Path
    table: Table
    columns: Sequence[str]
    rows: Indexes

    def texts(self) -> list[str]:
        return [texts[row] for texts in map(self.table.texts, self.columns) for row in self.rows]

    def error(self, cell: int, cause: str, remedy: str) -> EbaError:
        column, row = divmod(cell, len(self.rows))
        row, name = int(self.rows[row]), self.columns[column]
        return cell_error(self.file, self.table, row, name, cause, remedy)


def read_scale(cells: RatingCells, level: Level | None, order: Sequence[str]) -> Scale:
    if order:
        return _of_labels(cells, level, order)
    try:
        values = np.concatenate([cells.table.numbers(name)[cells.rows] for name in cells.columns])
    except EbaError as error:
        if level == "ordinal":
            option = flag("order", placeholder="LOW,...,HIGH")
            error.remedy = f"{error.remedy} If the ratings are words, give {option}."
        if level in ("ordinal", "interval"):
            raise
        return _of_labels(cells, level, ())
    if (is_huge := np.abs(values) > LARGEST_RATING).any():
        cause = f"a rating is larger than {LARGEST_RATING:g}"
        raise cells.error(int(is_huge.argmax()), cause, "Correct the cell.")
    distinct = np.unique(values[~np.isnan(values)])
    level = _chosen(level, len(distinct), cells.file)
    read = ValuesRead.of(values)
    if level == "ordinal":
        values = np.where(np.isnan(values), np.nan, distinct.searchsorted(values))
    return Scale(
        values, level, is_ordered=level != "nominal" or len(distinct) == 2, values_read=read
    )


def _of_labels(cells: RatingCells, level: Level | None, order: Sequence[str]) -> Scale:
    texts = cells.texts()
    label_of = {text: _label(text) for text in set(texts)}
    listed_labels = [_label(text) for text in order]
    if "" in listed_labels or len(set(listed_labels)) < len(order):
        cause = f"{flag('order')} has a blank or repeated label"
        raise EbaError(cause, remedy="List each label once.")
    seen = set(label_of.values())
    gaps = {label for label in seen - set(listed_labels) if re.match(MISSING, label)}
    if not order and (doubtful := gaps & _COULD_BE_LABELS):
        cell = next(cell for cell, text in enumerate(texts) if label_of[text] in doubtful)
        raise cells.error(
            cell,
            f"{quoted(texts[cell])} could be a label or a missing rating",
            f"List the labels with {flag('order')}, with it if it is one and without it if not.",
        )
    notes = []
    if marks := sorted(gaps - {""}):
        notes.append(f"Read as no rating: {listed(marks)}. List one in --order if it is a label.")
    if not order and (flags := _as_flags(cells, [label_of[text] for text in texts], gaps)):
        label_of = {text: flags.get(label, label) for text, label in label_of.items()}
    labels = listed_labels or sorted(set(label_of.values()) - gaps)
    places = {**dict.fromkeys(gaps, np.nan), **{label: k for k, label in enumerate(labels)}}
    for cell, text in enumerate(texts):
        if label_of[text] not in places:
            cause = f"{quoted(text)} is not among the labels of {flag('order')}"
            raise cells.error(cell, cause, "Correct the cell, or add the label.")
    level = _chosen(level, len(labels), cells.file)
    if level == "interval" and order:
        notes.append("The labels of --order are taken as evenly spaced.")
    values = np.array([places[label_of[text]] for text in texts], dtype=np.float64)
    return Scale(values, level, level != "nominal", labels, notes)


def _label(text: str) -> str:
    label = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    is_padded = _PLAIN_NUMBER.fullmatch(label) and "." in label
    return label.rstrip("0").removesuffix(".") if is_padded else label


def _as_flags(cells: RatingCells, labels: list[str], gaps: set[str]) -> Mapping[str, str]:
    """One column's yes and no are another's true and false, or 1 and 0."""
    try:
        columns = [cells.table.flags(name) for name in cells.columns]
    except EbaError:
        return {}
    flags = [(k, column[row]) for k, column in enumerate(columns) for row in cells.rows]
    spelt = {(*flag, label) for flag, label in zip(flags, labels, strict=True) if label not in gaps}
    # Letters such as "t" and "y" in one column may be two labels that have nothing to do with yes.
    ways = Counter((k, flag) for k, flag, label in spelt if len(label) == 1 and label.isalpha())
    if max(ways.values(), default=0) > 1:
        return {}
    return {label: "yes" if flag else "no" for _, flag, label in spelt}


def _chosen(level: Level | None, distinct: int, file: Path) -> Level:
    if level is None and distinct > 2:
        raise EbaError(
            f"the ratings take {distinct:,} values, so the result depends on what they measure",
            file=file,
            remedy=f"Give {flag('level', 'nominal')} for categories, "
            "ordinal for grades in an order, or interval for scores whose differences count.",
        )
    return level or "nominal"
