"""The columns that `label` writes and `correct` reads, and the ways in which both read a table."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from eba.core.errors import EbaError
from eba.files.cells import MISSING
from eba.files.decoding import quoted
from eba.files.headers import folded, listed
from eba.files.missing_codes import MissingCodes
from eba.files.tables import Table
from eba.stats.arrays import Floats, Indexes

PROBABILITY = "sampling_probability"
"""Each row's chance of ending up with a label, after non-response."""
DRAW_PROBABILITY = "draw_probability"
"""The chance of being on the sheet. Only the rows that were on it have one."""

Where = dict[str, list[str]]


def conditions(pairs: Sequence[str]) -> Where:
    """The values that each column may hold, from options of the form COL=VALUE."""
    where: Where = {}
    for pair in pairs:
        column, equals, value = pair.partition("=")
        if not equals:
            raise EbaError(f"--where {pair} has no value", remedy="Write it as COL=VALUE.")
        where.setdefault(column.strip(), []).append(value.strip())
    return where


def rows_where(table: Table, where: Where, path: Path) -> Indexes:
    kept = np.ones(len(table), dtype=bool)
    for column, given in where.items():
        texts = table.texts(column)
        # A value may hold a bar itself.
        values = [part for each in given for part in ([each] if each in texts else each.split("|"))]
        for value in values:
            if value not in texts:
                raise EbaError(
                    f"no row holds {quoted(value)}. Its values are: {listed(sorted(set(texts)))}",
                    file=path,
                    place=f"column {quoted(column)}",
                    remedy="Correct --where.",
                )
        kept &= [text in values for text in texts]
    if not kept.any():
        raise EbaError("no row meets every --where", file=path, remedy="Leave one out.")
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


Parts = Sequence[tuple[Table, Indexes]]
"""Each table, with the rows of it that count."""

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
# Who rated or answered, and in which run, is part of the design and no sample of items.
_NO_ITEM = re.compile(
    r"(.* )?(rater|annotator|labell?er|reviewer|worker|coder|grader|judge|human|model|system|agent"
    r"|run|batch|experiment|rubric|template|label|class|turn|repeat|epoch|seed)( .*)?"
)


def may_be_an_id(_index: int, column: str) -> bool:
    """For `read_table`'s `others`."""
    name = _words(column)
    is_id = name in _TEXTS or _ITEM_ID.fullmatch(name) or _OTHER_ID.fullmatch(name)
    return column in USUAL_IDS or bool(is_id and not _NO_ITEM.fullmatch(name))


def id_columns(table: Table) -> list[str]:
    others = [name for name in table.columns if name not in USUAL_IDS and may_be_an_id(0, name)]
    return [name for name in USUAL_IDS if name in table] + others


def clusters_in(
    parts: Parts, asked: str | None, codes: MissingCodes, among: Sequence[str] | None = None
) -> tuple[str | None, Indexes]:
    """Unless told otherwise, take the coarsest id that repeats, which errs on the wide side.

    A row whose id is declared missing is a cluster of its own.
    """
    parts = [(codes.blanked(table, ()), kept) for table, kept in parts]
    if among is None:
        among = list(dict.fromkeys(name for table, _ in parts for name in id_columns(table)))
    column = asked or _repeated_id(parts, among)
    if column is None:
        return None, np.arange(sum(len(kept) for _, kept in parts))
    for table, _ in parts:
        if asked and not codes.missing_values(column):
            table.labels(column)  # Refuses a blank.
        if column in table and _words(column) not in _TEXTS:
            codes.check_groups(table, column)
    return column, _numbered(parts, column, is_asked=bool(asked))


def _repeated_id(parts: Parts, columns: Sequence[str]) -> str | None:
    counts = {}
    for column in columns:
        # Two files may each number their rows from 1, so only a repeat within one counts.
        sizes = [np.bincount(_numbered([part], column)) for part in parts]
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


def _numbered(parts: Parts, column: str, *, is_asked: bool = False) -> Indexes:
    names: list[object] = []
    for table, kept in parts:
        texts = [""] * len(table)
        if column in table:
            texts = (table.label_series if is_asked else table.name_series)(column).to_list()
        names += [texts[row] or object() for row in kept]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names], dtype=np.intp)


def _words(column: str) -> str:
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])|[-./]", " ", column))
