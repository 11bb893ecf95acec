"""Finds the header among a file's first rows, and the wanted columns in the header."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from eba.core.errors import EbaError
from eba.files.decoding import quoted
from eba.files.survey_headers import Export, find_export

AT_EVENT = re.compile(r"(.+?) ?\[([^][]+)\]", re.DOTALL)
_MOST_NAMES_LISTED = 100
Others = bool | Callable[[int, str], bool]
"""Which further columns to read: none, all, or those whose index and name pass a test."""


class AbsentColumn(EbaError):
    names: Sequence[str] = ()
    """The columns that the table has."""


@dataclass(frozen=True)
class Wanted:
    """The columns to read. The required ones also find the header, the delimiter and the sheet."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    others: Others = False
    private: bool = False


@dataclass(frozen=True)
class Header:
    """The row that looks most like the header. It may still lack a wanted column."""

    row: int  # counted from 0
    names: Sequence[str]
    found: int
    complete: bool
    is_certain: bool = True  # otherwise it may be a row of data
    export: Export | None = None
    aliases: Mapping[str, list[int]] = field(default_factory=dict)

    @property
    def likeness(self) -> tuple[int, int]:
        """Higher for a likelier header: wanted names first, then words as opposed to numbers."""
        return self.found, sum(bool(re.match(r"\W*[^\W\d]", name)) for name in self.names)


def find_header(rows: Sequence[Sequence[str]], wanted: Wanted) -> Header:
    needed = {folded(name) for name in wanted.required}
    if export := find_export(rows):
        aliases = _aliases(export, [*wanted.required, *wanted.optional])
        found = len(needed & {folded(name) for name in [*export.names, *aliases]})
        header = Header(
            export.row, export.names, found, found == len(needed), True, export, aliases
        )
        # A table may have a line such as "Timestamp: 10:15" above its header.
        if header.complete or export.subheaders or export.tool == "REDCap":
            return header
    headers = []
    for row, names in enumerate(rows):
        found = len(needed & {folded(name) for name in names})
        headers.append(Header(row, names, found, complete=found == len(needed)))
    if complete := [header for header in headers if header.complete]:
        return min(complete, key=lambda header: _may_be_title(header, headers[header.row + 1 :]))
    best = max(headers, key=lambda header: header.likeness, default=Header(0, [], 0, False))
    return replace(best, is_certain=_is_certain(best, headers, needed))


def _aliases(export: Export, asked: Sequence[str]) -> dict[str, list[int]]:
    """A user may name a question by its wording, and a REDCap field as `name [event]`."""
    is_redcap = export.tool == "REDCap"
    known = [folded(each.name if is_redcap else each.wording) for each in export.fields]
    aliases = {}
    for name in asked:
        match = AT_EVENT.fullmatch(name) if is_redcap else None
        sought = folded(match[1] if match else name)
        aliases[name] = [index for index, each in enumerate(known) if each == sought]
    return {name: indexes for name, indexes in aliases.items() if indexes}


def locate_columns(
    names: Sequence[str],
    wanted: Wanted,
    file: Path,
    place: str | None = None,
    are_names: bool = True,
    aliases: Mapping[str, list[int]] | None = None,
) -> dict[str, int]:
    """Each wanted column's index, in the file's order. An exact name wins over other spellings."""
    asked = [*wanted.required, *wanted.optional]
    spellings = [folded(name) for name in names]
    indexes: dict[str, int] = {}

    def locate(column: str, matches: list[int]) -> None:
        if len(matches) > 1:
            numbers = " and ".join(str(index + 1) for index in matches)
            raise EbaError(
                f"columns {numbers} have the same name, {quoted(column)}",
                file=file,
                place=place,
                remedy="Rename or delete all but one.",
            )
        indexes[column] = matches[0]

    for column in asked:
        is_required, spelling = column in wanted.required, folded(column)
        matches = [index for index, name in enumerate(names) if name == column] or [
            index
            for index, name in enumerate(names)
            if spellings[index] == spelling and (is_required or name not in asked)
        ]
        if matches := matches or (aliases or {}).get(column, []):
            locate(column, matches)
        elif is_required and wanted.private and not are_names:
            raise EbaError(
                f"has no column {quoted(column)}, and perhaps no header",
                file=file,
                place=place,
                remedy="Check the name against the file. What may be a person's row is not shown.",
            )
        elif is_required:
            error = AbsentColumn(
                f"has no column {quoted(column)}. Its columns are: {listed(names)}",
                file=file,
                place=place,
                remedy="Name one of those, or give the table a header that has this name.",
            )
            error.names = names
            raise error
    if wanted.others:
        taken, others = set(indexes.values()), dict[str, list[int]]()
        for index, name in enumerate(names):
            is_wanted = wanted.others is True or wanted.others(index, name)
            if is_wanted and name.strip() and index not in taken:
                others.setdefault(name.strip(), []).append(index)
        for name, matches in others.items():
            if wanted.others is True:
                locate(name, sorted([*matches, indexes[name]]) if name in indexes else matches)
            else:
                indexes.setdefault(name, matches[0])
    return dict(sorted(indexes.items(), key=lambda pair: pair[1]))


def folded(name: str) -> str:
    """A name for comparing: without case, spacing, or the # that NumPy writes before a header."""
    words = unicodedata.normalize("NFKC", name).casefold().replace("_", " ").lstrip("#").split()
    return " ".join(words) or name


def listed(names: Sequence[str]) -> str:
    named = [name for name in names if name]
    shown = ", ".join(map(quoted, named[:_MOST_NAMES_LISTED])) or "none"
    left_out = len(named) - _MOST_NAMES_LISTED
    return f"{shown} and {left_out:,} more" if left_out > 0 else shown


def _is_certain(header: Header, rows: Sequence[Header], needed: set[str]) -> bool:
    """A header comes first, has a wanted name and no number, and shares no cell with a row."""
    others = [row for row in rows if row is not header and len(_filled(row)) > 1]
    cells = {(index, name) for index, name in enumerate(header.names) if name}
    return (
        any(folded(name) in needed for name in header.names)
        and header.likeness[1] == len(cells)
        and bool(others)
        and all(row.row > header.row and cells.isdisjoint(enumerate(row.names)) for row in others)
    )


def _may_be_title(header: Header, below: Sequence[Header]) -> bool:
    """A title such as "Key: | case_id" has the wanted name too, but a fuller header follows it."""
    filled = _filled(header)
    following = next(filter(_filled, below), header)
    has_fuller_next = following.complete and len(_filled(following)) > len(filled)
    return len(filled) < 2 or filled[0].startswith("# ") or has_fuller_next


def _filled(header: Header) -> list[str]:
    return [name for name in header.names if name]
