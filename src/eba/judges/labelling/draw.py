"""Draws the sample, and writes the blinded sheet and its key."""

import hashlib
import heapq
import math
import re
from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.model import Model, Omitted
from eba.files.headers import folded
from eba.files.sheets import Value, check_new, write_new_table
from eba.judges.label_tables import PROBABILITY, conditions, is_yes_or_no, scores_in
from eba.judges.labelling.key import LABEL, SHEET_ID, Key, KeyRow, Source, read_source, write_key
from eba.judges.labelling.options import DrawOptions

FEWEST_IN_A_GROUP = 2
UNSCORED = "no score"
# No digits and no vowels, so that no spreadsheet reads an id as a number, a date or a word.
_LETTERS = "bcdfghjkmnpqrstvwxz"
_REVEALING_NAME = re.compile(r"(?i)score|judge|model|verdict|grade|rating")


class GroupCount(Model):
    """The rows of one stratum and one verdict of the judge, which share their chance."""

    name: str
    rows: int
    drawn: int
    labelled: Omitted[int] = None
    """Known once the sheet is read back."""
    sampling_probability: float
    """The share of its rows that were drawn or, once that is known, labelled."""


class DrawnSheet(Model):
    format: Literal[1] = 1
    sheet: str
    key: str
    rows: int
    drawn: int
    groups: list[GroupCount]
    warnings: list[str]


class Group(NamedTuple):
    band: str
    """The judge's verdict, or "" if the draw ignores it."""
    stratum: str

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.stratum, self.band))) or "all rows"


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

    def priority(group: Group) -> tuple[float, Group]:
        # Sainte-Laguë's rule for seats: the next row goes to the group furthest below its share.
        return (counts[group] + 0.5) / (sizes[group] * stretch[group.band]), group

    queue = sorted(priority(group) for group in sizes if counts[group] < sizes[group])
    for _ in range(total - sum(counts.values())):
        _, group = heapq.heappop(queue)
        counts[group] += 1
        if counts[group] < sizes[group]:
            heapq.heappush(queue, priority(group))
    return counts


def draw_sheet(options: DrawOptions) -> DrawnSheet:
    size, seed, where = options.size, options.seed or 0, conditions(options.where)
    if not options.show or size is None:
        remedy = f"Give both to draw a sheet, or {flag('read')} to read one back."
        raise EbaError(f"{flag('show')} or {flag('size')} is missing", remedy=remedy)
    _check_options(options)
    also = [name for name in (options.judge, options.stratify) if name]
    source = read_source(options, shown=options.shown, ids=options.id, where=where, also=also)
    _check_source(source, options)
    groups = _groups(source, options)
    sizes = Counter(groups)
    if not fewest_rows(sizes) <= size <= len(groups):
        raise options.error(
            f"{flag('size', str(size))} cannot be drawn from {len(groups):,} rows, "
            "with two of each group",
            f"Choose from {fewest_rows(sizes):,} to {len(groups):,}.",
        )
    counts = allocate(sizes, size)
    digests = source.fingerprints(source.values)
    salt = digest([digests, str(seed), options.shown, sorted(map(list, counts.items()))])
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
        for row, shown_digest in enumerate(source.fingerprints(options.shown))
    ]
    key = Key(
        format=1,
        source=options.table.name,
        source_digest=digest(digests),
        seed=seed,
        columns=list(source.values),
        shown=options.shown,
        ids=list(options.id),
        where=where,
        rows=rows,
    )
    _write(options, key, source, sheet_ids)
    return DrawnSheet(
        sheet=str(options.out),
        key=str(options.key_of(options.out)),
        rows=len(groups),
        drawn=size,
        groups=[
            GroupCount(
                name=str(group),
                rows=total,
                drawn=counts[group],
                sampling_probability=counts[group] / total,
            )
            for group, total in sorted(sizes.items())
        ],
        warnings=[
            f"The sheet shows the column {name}. If that gives away a score or a model, draw again."
            for name in options.shown
            if _REVEALING_NAME.search(name)
        ],
    )


def _check_options(options: DrawOptions) -> None:
    if options.balanced and not options.judge:
        remedy = f"Add {flag('judge', placeholder='COL')}."
        raise EbaError(f"{flag('balanced')} needs the judge's scores", remedy=remedy)
    threshold = options.threshold
    if threshold is not None and not (options.balanced and math.isfinite(threshold)):
        cause = f"{flag('threshold')} must be a number, and needs {flag('balanced')}"
        raise EbaError(cause, remedy=f"See {flag('help')}.")
    for column in options.shown:
        if options.judge and folded(column) == folded(options.judge):
            cause = "the sheet would show the judge's scores, and so would not be blind"
            raise EbaError(cause, remedy=f"Leave out {flag('show', column)}.")
        if folded(column) in (folded(SHEET_ID), LABEL):
            cause = f"the sheet has a column {column} of its own"
            raise options.error(cause, "Rename that column of the table.")
    check_new(options.out, (".xlsx", ".csv"))
    check_new(options.key_of(options.out), (".json",))


def _check_source(source: Source, options: DrawOptions) -> None:
    if folded(PROBABILITY) in map(folded, source.values):
        cause = f"already has a column {PROBABILITY}, from an earlier draw"
        raise options.error(cause, "Draw from the table as it was before that.")
    for column in options.shown:
        if not any(source.values[column]):
            raise options.error("every cell is blank", "Show another column.", column)


def _groups(source: Source, options: DrawOptions) -> list[Group]:
    strata = bands = [""] * len(source.kept)
    if options.stratify:
        texts = source.table.texts(options.stratify)
        strata = [f"{options.stratify}={texts[row]}" for row in source.kept]
    if options.balanced and options.judge:
        bands = _bands(source, options.judge, options)
    return list(map(Group, bands, strata))


def _bands(source: Source, column: str, options: DrawOptions) -> list[str]:
    scores = scores_in(options.codes.checked(source.table, [column]), column)[source.kept]
    known, threshold = scores[~np.isnan(scores)], options.threshold
    if threshold is None and len(known):
        threshold = float(known.min() + known.max()) / 2
    if threshold is None or len(np.unique(known >= threshold)) < 2:
        raise options.error(
            "has no scores on one side of the threshold, so there is nothing to balance",
            f"Choose another {flag('threshold')}, or leave out {flag('balanced')}.",
            column,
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


def _write(options: DrawOptions, key: Key, source: Source, sheet_ids: dict[int, str]) -> None:
    columns: dict[str, list[Value]] = {SHEET_ID: list(sheet_ids.values())}
    for column in options.shown:
        columns[column] = [source.values[column][row] for row in sheet_ids]
    columns[LABEL] = [None] * len(sheet_ids)
    key_path = options.key_of(options.out)
    write_key(key_path, key)
    try:
        write_new_table(options.out, columns)
    except BaseException:
        key_path.unlink()
        raise
