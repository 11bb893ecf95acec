"""Reads a table of people's labels and judges' scores, and finds which rows form clusters."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.cells import MISSING
from eba.files.decoding import quoted, unless_unicode
from eba.files.headers import folded, listed
from eba.files.missing_codes import MissingCodes
from eba.files.tables import Table
from eba.judges.options import ClusteredTableOptions, LabelTableOptions
from eba.stats.arrays import Floats, Indexes

Reading = TypeVar("Reading", bound=LabelTableOptions)
Conditions = dict[str, list[str]]
"""The values that each column may hold."""
Parts = Sequence[tuple[Table, Indexes]]
"""Each table, with the rows of it that count."""

PROBABILITY = "sampling_probability"
"""Each row's chance of ending up with a label, after non-response."""
DRAW_PROBABILITY = "draw_probability"
"""The chance of being on the sheet. Only the rows that were on it have one."""
PROMPT_GROUP = "prompt_group"
"""What the repeats and turns of one prompt share in a run's ratings. It is the default cluster."""
USUAL_IDS = (PROMPT_GROUP, "conversation", "item", "id")

_ITEM = (
    "prompt|question|query|item|task|case|example|sample|problem|instance|scenario"
    "|conversation|conv|dialog|dialogue|thread|session|document|doc"
)
_ITEM_ID = re.compile(rf"(.* )?({_ITEM}) ?(id|uuid|idx|index|key|no|number|hash)|qid")
_OTHER_ID = re.compile(r"(.* )?(id|uid|uuid)")
_TEXTS = ("prompt", "question", "query")
# Ids of raters, models and runs, which do not group related items.
_NO_ITEM = re.compile(
    r"(.* )?(rater|annotator|labell?er|reviewer|worker|coder|grader|judge|human|model|system|agent"
    r"|run|batch|experiment|rubric|template|label|class|turn|repeat|epoch|seed)( .*)?"
)


def read_label_table(
    options: ClusteredTableOptions, columns: Iterable[str], optional: Sequence[str] = ()
) -> Table:
    """These columns and the cluster's. If no cluster is named, every column that may be an id."""
    if options.cluster:
        columns = [*columns, options.cluster]
    else:
        optional = [*optional, *USUAL_IDS]
    wanted = list(dict.fromkeys(columns))
    return options.read(
        options.table,
        wanted,
        optional=[name for name in optional if name not in wanted],
        others=False if options.cluster else lambda _, name: _may_be_an_id(name),
    )


def for_second_file(options: Reading, path: Path) -> Reading:
    """The options for a further file. It is read from its first fitting sheet."""
    return replace(options, table=path, sheet=None, encoding=unless_unicode(path, options.encoding))


def cell_error(
    file: Path, table: Table, row: int, column: str, cause: str, remedy: str
) -> EbaError:
    place = f"{table.place(row)}, column {quoted(column)}"
    return EbaError(cause, file=file, place=place, remedy=remedy)


def conditions(pairs: Sequence[str]) -> Conditions:
    """From options of the form COL=VALUE."""
    where: Conditions = {}
    for pair in pairs:
        column, equals, value = pair.partition("=")
        if not equals:
            cause = f"{flag('where', placeholder=pair)} has no value"
            raise EbaError(cause, remedy="Write it as COL=VALUE.")
        where.setdefault(column.strip(), []).append(value.strip())
    return where


def rows_where(table: Table, where: Conditions, options: LabelTableOptions) -> Indexes:
    kept = np.ones(len(table), dtype=bool)
    for column, given in where.items():
        texts = table.texts(column)
        # A value may hold a bar itself.
        values = [part for each in given for part in ([each] if each in texts else each.split("|"))]
        for value in values:
            if value not in texts:
                held = listed(sorted(set(texts)))
                cause = f"no row holds {quoted(value)}. Its values are: {held}"
                raise options.error(cause, f"Correct {flag('where')}.", column)
        kept &= [text in values for text in texts]
    if not kept.any():
        raise options.error(f"no row meets every {flag('where')}", "Leave one out.")
    return np.flatnonzero(kept)


def scores_in(table: Table, column: str) -> Floats:
    """Numbers as they are, yes as 1, no as 0, and NaN for a missing cell."""
    try:
        return np.array(table.flags(column), dtype=np.float64)
    except EbaError:
        # An error should blame the odd cell, not the many that are of the column's own kind.
        written = [text for text in table.texts(column) if not re.match(MISSING, text)]
        if 2 * sum(bool(re.search(r"\d", text)) for text in written) < len(written):
            raise
    return table.numbers(column)


def is_yes_or_no(scores: Floats) -> bool:
    return bool((np.isnan(scores) | (scores == 0) | (scores == 1)).all())


def numbered(names: Sequence[Hashable]) -> Indexes:
    """Equal names get equal numbers, from 0 in the order in which they first appear."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names], dtype=np.intp)


def id_columns(table: Table) -> list[str]:
    others = [name for name in table.columns if name not in USUAL_IDS and _may_be_an_id(name)]
    return [name for name in USUAL_IDS if name in table] + others


def stated_cluster(table: Table, options: ClusteredTableOptions) -> str | None:
    """The column that the user named, or else the one that EBA's own exports have for that."""
    return options.cluster or (PROMPT_GROUP if PROMPT_GROUP in table else None)


def clusters_in(
    parts: Parts, stated: str | None, codes: MissingCodes, among: Sequence[str] | None = None
) -> tuple[str | None, Indexes]:
    """The cluster's column, and each row's cluster.

    Unless one is `stated`, this takes the coarsest id that repeats, which errs towards wider
    intervals. A row whose id is declared missing is a cluster of its own.
    """
    parts = [(codes.blanked(table, ()), kept) for table, kept in parts]
    if among is None:
        among = list(dict.fromkeys(name for table, _ in parts for name in id_columns(table)))
    column = stated or _repeated_id(parts, among)
    if column is None:
        return None, np.arange(sum(len(kept) for _, kept in parts))
    for table, _ in parts:
        if stated and not codes.missing_values(column):
            table.labels(column)  # Refuses a blank.
        if column in table and _words(column) not in _TEXTS:
            codes.check_groups(table, column)
    return column, _clusters_by(parts, column, is_stated=bool(stated))


def _may_be_an_id(column: str) -> bool:
    name = _words(column)
    is_id = name in _TEXTS or _ITEM_ID.fullmatch(name) or _OTHER_ID.fullmatch(name)
    return column in USUAL_IDS or bool(is_id and not _NO_ITEM.fullmatch(name))


def _repeated_id(parts: Parts, columns: Sequence[str]) -> str | None:
    counts = {}
    for column in columns:
        # Two files may each number their rows from 1, so only a repeat within one counts.
        sizes = [np.bincount(_clusters_by([part], column)) for part in parts]
        count, largest = max(map(len, sizes)), max(each.max(initial=0) for each in sizes)
        if largest < 2:
            continue
        if column == PROMPT_GROUP:
            return column
        # A few large groups under a vaguer name are more likely a setting than repeated items.
        fewest = 1 if column in USUAL_IDS else 2 if _ITEM_ID.fullmatch(_words(column)) else largest
        if count >= fewest:
            counts[column] = count
    return min(counts, key=counts.__getitem__, default=None)


def _clusters_by(parts: Parts, column: str, *, is_stated: bool = False) -> Indexes:
    names: list[Hashable] = []
    for table, kept in parts:
        texts = [""] * len(table)
        if column in table:
            texts = (table.label_series if is_stated else table.name_series)(column).to_list()
        names += [texts[row] or object() for row in kept]
    return numbered(names)


def _words(column: str) -> str:
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])|[-./]", " ", column))
