"""Draws the sample, and writes the blinded sheet and its key."""

import hashlib
import heapq
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eba.core.errors import EbaError
from eba.core.hashing import Json, digest
from eba.files.cells import DecimalMark
from eba.files.decoding import quoted
from eba.files.headers import folded
from eba.files.missing_codes import NO_CODES, MissingCodes
from eba.files.sheets import Value, check_new, write_new_table
from eba.judges.label_tables import PROBABILITY, Where, is_yes_or_no, scores_in
from eba.judges.labelling.key import LABEL, SHEET_ID, Key, KeyRow, write_key
from eba.judges.labelling.source import Source, read_source

FEWEST_IN_A_GROUP = 2


class Group(NamedTuple):
    band: str
    """The judge's verdict, or "" if the draw ignores it."""
    stratum: str

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.stratum, self.band))) or "all rows"


UNSCORED = "no score"


def fewest_rows(sizes: Mapping[Group, int]) -> int:
    return sum(min(size, FEWEST_IN_A_GROUP) for size in sizes.values())


def allocate(sizes: Mapping[Group, int], total: int) -> dict[Group, int]:
    """Equal numbers for the judge's verdicts, and within each in proportion to the strata.

    Every group gets some, so that every row has a chance. What a small one cannot fill goes to
    the others. Rows that the judge failed on get no more than their share of the table.
    """
    bands: Counter[str] = Counter()
    for group, size in sizes.items():
        bands[group.band] += size
    unscored = bands.pop(UNSCORED, 0)
    stretch = {band: bands.total() / len(bands) / size for band, size in bands.items()}
    if unscored:
        stretch[UNSCORED] = 1.0
    counts = {group: min(size, FEWEST_IN_A_GROUP) for group, size in sizes.items()}

    def turn(group: Group) -> tuple[float, Group]:
        # Sainte-Laguë's rule for seats: the next row goes to the group furthest below its share.
        return (counts[group] + 0.5) / (sizes[group] * stretch[group.band]), group

    queue = sorted(turn(group) for group in sizes if counts[group] < sizes[group])
    for _ in range(total - sum(counts.values())):
        _, group = heapq.heappop(queue)
        counts[group] += 1
        if counts[group] < sizes[group]:
            heapq.heappush(queue, turn(group))
    return counts


# No digits and no vowels, so that no spreadsheet reads an id as a number, a date or a word.
_LETTERS = "bcdfghjkmnpqrstvwxz"
_TELLING_NAME = re.compile(r"(?i)score|judge|model|verdict|grade|rating")


@dataclass(frozen=True, kw_only=True)
class Draw:
    file: Path
    shown: list[str]
    size: int
    out: Path
    key: Path
    judge: str | None = None
    balanced: bool = False
    threshold: float | None = None
    stratify: str | None = None
    ids: list[str] = field(default_factory=list)
    where: Where = field(default_factory=dict)
    seed: int = 0
    codes: MissingCodes = NO_CODES
    decimal: DecimalMark | None = None
    sheet: str | None = None
    encoding: str | None = None


def draw_sheet(draw: Draw) -> Json:
    _check_options(draw)
    source = read_source(
        draw.file,
        shown=draw.shown,
        ids=draw.ids,
        where=draw.where,
        also=list(filter(None, [draw.judge, draw.stratify])),
        decimal=draw.decimal,
        sheet=draw.sheet,
        encoding=draw.encoding,
    )
    _check_source(source, draw)
    groups = _groups(source, draw)
    sizes = Counter(groups)
    if not fewest_rows(sizes) <= draw.size <= len(groups):
        raise EbaError(
            f"--size {draw.size} cannot be drawn from {len(groups):,} rows, with two of each group",
            file=draw.file,
            remedy=f"Choose from {fewest_rows(sizes):,} to {len(groups):,}.",
        )
    counts = allocate(sizes, draw.size)
    digests = source.fingerprints(source.values)
    salt = digest([digests, str(draw.seed), draw.shown, sorted(map(list, counts.items()))])
    sheet_ids = _drawn_rows(groups, counts, salt)

    rows = [
        KeyRow(
            name=source.names[row],
            group=str(groups[row]),
            sampling_probability=counts[groups[row]] / sizes[groups[row]],
            sheet_id=sheet_ids.get(row),
            shown_digest=shown_digest,
            digest=digests[row],
        )
        for row, shown_digest in enumerate(source.fingerprints(draw.shown))
    ]
    key = Key(
        format=1,
        source=draw.file.name,
        source_digest=digest(digests),
        seed=draw.seed,
        columns=list(source.values),
        shown=draw.shown,
        ids=draw.ids,
        where=draw.where,
        rows=rows,
    )
    _write(draw, key, source, sheet_ids)
    return {
        "format": 1,
        "sheet": str(draw.out),
        "key": str(draw.key),
        "rows": len(groups),
        "drawn": draw.size,
        "groups": [
            {"name": str(g), "rows": size, "drawn": counts[g], PROBABILITY: counts[g] / size}
            for g, size in sorted(sizes.items())
        ],
        "warnings": [
            f"The sheet shows the column {name}. If that gives away a score or a model, draw again."
            for name in draw.shown
            if _TELLING_NAME.search(name)
        ],
    }


def _check_options(draw: Draw) -> None:
    if draw.balanced and not draw.judge:
        raise EbaError("--balanced needs the judge's scores", remedy="Add --judge COL.")
    if draw.threshold is not None and not (draw.balanced and math.isfinite(draw.threshold)):
        raise EbaError("--threshold must be a number, and needs --balanced", remedy="See --help.")
    for column in draw.shown:
        if draw.judge and folded(column) == folded(draw.judge):
            cause = "the sheet would show the judge's scores, and so would not be blind"
            raise EbaError(cause, remedy=f"Leave out --show {column}.")
        if folded(column) in (folded(SHEET_ID), LABEL):
            cause = f"the sheet has a column {column} of its own"
            raise EbaError(cause, file=draw.file, remedy="Rename that column of the table.")
    check_new(draw.out, (".xlsx", ".csv"))
    check_new(draw.key, (".json",))


def _check_source(source: Source, draw: Draw) -> None:
    if folded(PROBABILITY) in map(folded, source.values):
        cause = f"already has a column {PROBABILITY}, from an earlier draw"
        raise EbaError(cause, file=draw.file, remedy="Draw from the table as it was before that.")
    for column in draw.shown:
        if not any(source.values[column]):
            place, remedy = f"column {quoted(column)}", "Show another column."
            raise EbaError("every cell is blank", file=draw.file, place=place, remedy=remedy)


def _groups(source: Source, draw: Draw) -> list[Group]:
    strata = bands = [""] * len(source.kept)
    if draw.stratify:
        texts = source.table.texts(draw.stratify)
        strata = [f"{draw.stratify}={texts[row]}" for row in source.kept]
    if draw.balanced and draw.judge:
        bands = _bands(source, draw.judge, draw.threshold, draw.codes)
    return list(map(Group, bands, strata))


def _bands(source: Source, column: str, threshold: float | None, codes: MissingCodes) -> list[str]:
    scores = scores_in(codes.checked(source.table, [column]), column)[source.kept]
    known = scores[~np.isnan(scores)]
    if threshold is None and len(known):
        threshold = float(known.min() + known.max()) / 2
    if threshold is None or len(np.unique(known >= threshold)) < 2:
        raise EbaError(
            "has no scores on one side of the threshold, so there is nothing to balance",
            file=source.path,
            place=f"column {quoted(column)}",
            remedy="Choose another --threshold, or leave out --balanced.",
        )
    no, yes = ("no", "yes") if is_yes_or_no(known) else (f"< {threshold:g}", f">= {threshold:g}")
    return [
        UNSCORED if math.isnan(score) else f"{column} {yes if score >= threshold else no}"
        for score in scores.tolist()
    ]


def _drawn_rows(groups: list[Group], counts: dict[Group, int], salt: str) -> dict[int, str]:
    """Each drawn row's id on the sheet. Hashes give the same draw on any machine and version."""
    wanted, drawn = dict(counts), []
    for row in sorted(range(len(groups)), key=lambda row: _hashed(salt, "draw", row)):
        if wanted[groups[row]]:
            wanted[groups[row]] -= 1
            drawn.append(row)
    # Shuffled anew, because the order of the draw would put the rarer verdict last.
    drawn.sort(key=lambda row: _hashed(salt, "order", row))
    # All ids of one draw start alike, which tells a sheet of another draw from a mistyped id.
    prefix = _word(_hashed(salt, "prefix", 0), 4)
    return {row: f"{prefix}-{_word(_hashed(salt, 'id', row), 12)}" for row in drawn}


def _hashed(salt: str, purpose: str, row: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{salt} {purpose} {row}".encode()).digest())


def _word(number: int, length: int) -> str:
    base = len(_LETTERS)
    return "".join(_LETTERS[number // base**place % base] for place in range(length))


def _write(draw: Draw, key: Key, source: Source, sheet_ids: dict[int, str]) -> None:
    columns: dict[str, list[Value]] = {SHEET_ID: list(sheet_ids.values())}
    for column in draw.shown:
        columns[column] = [source.values[column][row] for row in sheet_ids]
    columns[LABEL] = [None] * len(sheet_ids)
    write_key(draw.key, key)
    try:
        write_new_table(draw.out, columns)
    except BaseException:
        draw.key.unlink()
        raise
