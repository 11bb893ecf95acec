"""The columns that `label` writes and `correct` reads, and the ways in which both read a table."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from eba.core.errors import EbaError
from eba.files.cells import MISSING
from eba.files.decoding import quoted
from eba.files.headers import listed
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
