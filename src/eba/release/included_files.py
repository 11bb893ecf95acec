"""The files of `--include`. Only text is taken, since EBA must check it for rows and secrets."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import MEBIBYTE
from eba.release.layout import EXTRA
from eba.release.metadata import Metadata
from eba.release.scanner import Scanner
from eba.seal.keys import is_secret_material
from eba.tracks.base.rights import Rights

LARGEST = 16 * MEBIBYTE
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".sav", ".dta")
_FEWEST_ROWS = 5
_A_TABLE = "a table, and EBA cannot tell participants' rows or gold from other rows"


@dataclass(frozen=True)
class IncludedFile:
    name: str
    terms: str

    def rights(self) -> Rights:
        place = f"{EXTRA}/{self.name}"
        return Rights(track=self.name, source=place, terms=self.terms, may_redistribute=True)


def include_files(
    paths: Sequence[Path], package: Path, metadata: Metadata, scanner: Scanner
) -> list[IncludedFile]:
    """Copies each file into the package, once it has passed every check."""
    included: dict[str, IncludedFile] = {}
    for path in paths:
        content = _content(path)
        if what := _why_refused(path, content, scanner):
            raise EbaError(f"a release may not hold this: {what}", file=path, remedy=_leave_out())
        if not re.fullmatch(r"\w[\w .+-]*", path.name, re.ASCII) or path.name.lower() in included:
            cause = "its name is taken, or would not be the same on every system"
            raise EbaError(cause, file=path, remedy="Give it a plain name of its own.")
        included[path.name.lower()] = IncludedFile(path.name, _terms(path, metadata))
        (package / EXTRA).mkdir(exist_ok=True)
        (package / EXTRA / path.name).write_bytes(content)
    return list(included.values())


def _leave_out() -> str:
    return f"Leave it out of {flag('include')}."


def _content(path: Path) -> bytes:
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise EbaError(cause, file=path, remedy=f"Name each file in {flag('include')}.")
    if path.stat().st_size > LARGEST:
        raise EbaError(f"is larger than {LARGEST // MEBIBYTE} MiB", file=path, remedy=_leave_out())
    return path.read_bytes()


def _terms(path: Path, metadata: Metadata) -> str:
    stated = metadata.rights.get(path.name)
    if stated and not stated.may_redistribute:
        raise EbaError("its rights do not allow redistribution", file=path, remedy=_leave_out())
    if terms := stated.terms if stated else metadata.license:
        return terms
    about_file = f"the file for {flag('about')}"
    remedy = f'In {about_file}, give a license, or state [rights."{path.name}"].'
    raise EbaError("no rights are stated for it", file=path, remedy=remedy)


def _why_refused(path: Path, content: bytes, scanner: Scanner) -> str | None:
    if what := is_secret_material(path.resolve(), content):
        return f"it is {what}"
    if path.suffix.lower() in _TABLES:
        return f"it is {_A_TABLE}"
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        return "it is not UTF-8 text, so EBA cannot check what it holds"
    if _is_table(text):
        return f"it is {_A_TABLE}"
    what = scanner.in_text(text)
    return what and f"it holds {what}"


def _is_table(text: str) -> bool:
    try:
        return any(_has_rows(part) for part in _parts(json.loads(text)))
    except (ValueError, RecursionError):
        lines = [line[:10_000] for line in text.splitlines() if line.strip()][:2000]
    if len(lines) > 1 and all(re.fullmatch(r"\s*\{.*\}\s*", line) for line in lines):
        return True
    cells = ([len(next(csv.reader([line], delimiter=by))) for line in lines] for by in ",;\t|")
    with_numbers = [
        len(line.split()) if re.search(r"(^|\s)[\d.]+(\s|$)", line) else 1 for line in lines
    ]
    for widths in (*cells, with_numbers):
        width, rows = Counter(widths).most_common(1)[0] if widths else (1, 0)
        if width > 1 and rows >= (0.8 * len(lines) if rows >= _FEWEST_ROWS else max(3, len(lines))):
            return True
    return False


def _parts(value: object) -> Iterator[object]:
    yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _parts(each)


def _has_rows(value: object) -> bool:
    """A list of records, a column of numbers, or records by their ids."""
    if isinstance(value, list):
        numbers = sum(isinstance(each, int | float) for each in value)
        return numbers >= _FEWEST_ROWS or any(isinstance(each, dict | list) for each in value)
    records = value.values() if isinstance(value, dict) else ()
    shapes = Counter(tuple(each) for each in records if isinstance(each, dict))
    return max(shapes.values(), default=0) >= _FEWEST_ROWS
