"""Reads the values of a JSON file one at a time, so that its size does not matter."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pydantic_core import from_json

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import LARGEST_RECORD, MEBIBYTE
from eba.files.decoding import quoted, reading

_HEAD, _CHUNK = 4 * MEBIBYTE, MEBIBYTE
_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_CUT_SHORT = "the JSON ends too early"


@dataclass(frozen=True)
class Broken:
    """Stands for one value that cannot be read. Its `cause` quotes nothing of the file."""

    cause: str


def json_values(path: Path, encoding: str | None = None) -> Iterator[tuple[str, Any]]:
    """The place and value of each line of JSON Lines, item of a list, or document.

    Raises where a fault hides how many values follow.
    """
    with _opened(path, encoding) as file:
        head = file.read(_HEAD)
        file.seek(0)
        yield from _lines(file, path) if _is_lines(head) else _items(file, path)


def mentions(path: Path, words: Sequence[str], encoding: str | None = None) -> bool:
    """Whether the text holds any of the words. It is far quicker than parsing."""
    overlap, text = max(map(len, words)), ""
    with _opened(path, encoding) as file:
        while more := file.read(_CHUNK):
            text = text[-overlap:] + more
            if any(word in text for word in words):
                return True
    return False


@contextmanager
def _opened(path: Path, encoding: str | None) -> Iterator[IO[str]]:
    is_packed = path.suffix.lower() == ".gz"
    try:
        with reading(path), gzip.open(path) if is_packed else path.open("rb") as data:
            encoding = encoding or json.detect_encoding(data.peek(4)[:4])
            try:
                text = io.TextIOWrapper(data, encoding, "surrogateescape")
            except LookupError as error:
                raise EbaError(f"{quoted(encoding)} is not an encoding of text") from error
            yield text
    except (EOFError, zlib.error, UnicodeError) as error:
        raise EbaError("is damaged or cut short", file=path, remedy="Copy it again.") from error


def _is_lines(head: str) -> bool:
    """The first line may be broken, as in a log that was rotated."""
    first, _, rest = head.lstrip("\ufeff \t\n").partition("\n")
    second = rest.lstrip().partition("\n")[0]
    is_start = first.startswith("[") or first.rstrip().endswith(("[", "{", ":"))
    return bool(second) and (_is_whole(first) or (not is_start and _is_whole(second)))


def _is_whole(line: str) -> bool:
    return isinstance(_parsed(line), dict | list)


def _lines(file: IO[str], path: Path) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(iter(lambda: file.readline(LARGEST_RECORD + 1), ""), 1):
        if len(line) > LARGEST_RECORD:
            raise _too_large(path, f"line {number}")
        if line.startswith(("{", "[")) or (line := line.strip("\ufeff\x1a \t\n")):
            yield f"line {number}", _parsed(line)


def _parsed(line: str) -> Any:
    try:
        return from_json(line)
    except (ValueError, TypeError):
        pass
    if _UNDECODED.search(line):
        return _not_text()
    try:  # This reads half of a surrogate pair, which is left where a text was clipped.
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        return Broken(_CUT_SHORT if _wants_more(error) else _cause(error))


def _items(file: IO[str], path: Path) -> Iterator[tuple[str, Any]]:
    decode = json.JSONDecoder().raw_decode
    text, at, passed, number, lists = "", 0, 0, 0, 0
    in_list = is_garbled = False
    while True:
        at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if text.startswith("]" if in_list else "[", at):
            in_list, at = not in_list, at + 1
            lists += in_list
            number = 0 if in_list else number
            continue
        try:
            value, end = decode(text, at)
        except (ValueError, RecursionError) as error:
            if not _wants_more(error):
                place = _place(file, passed + getattr(error, "pos", at))
                remedy = "Correct it there. What follows it cannot be read."
                raise EbaError(_cause(error), file=path, place=place, remedy=remedy) from None
            if (left := len(text) - at) > LARGEST_RECORD:
                raise _too_large(path, f"item {number + 1}") from None
            if more := file.read(max(_CHUNK, left)):
                text, passed, at = text[at:] + more, passed + at, 0
                is_garbled = not text.isascii() and bool(_UNDECODED.search(text))
                continue
            if left or in_list:
                yield f"item {number + 1}", Broken(_CUT_SHORT)
            return
        number += 1
        is_text = not (is_garbled and _UNDECODED.search(text, at, end))
        place = f"item {number}" if in_list or number > 1 else ""
        yield f"list {lists}, {place}" if lists > 1 else place, value if is_text else _not_text()
        at = end


def _wants_more(error: Exception) -> bool:
    """Whether the text ends within a string, or within a word such as -Infinity."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated")
        or re.fullmatch(r"[\w.+\\-]{0,12}\s*", error.doc[error.pos :]) is not None
    )


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"broken JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}"
    return "the JSON is nested too deeply, or has a number that is too long"


def _place(file: IO[str], offset: int) -> str:
    file.seek(0)
    line = column = 1
    while offset and (text := file.read(min(offset, _CHUNK))):
        offset, line = offset - len(text), line + text.count("\n")
        column = len(text) - text.rfind("\n") if "\n" in text else column + len(text)
    return f"line {line}, column {column}"


def _not_text() -> Broken:
    return Broken(f"it is not UTF-8 text: save it as that, or give {flag('encoding')}")


def _too_large(path: Path, place: str) -> EbaError:
    cause = f"one value is larger than the limit of {LARGEST_RECORD // MEBIBYTE} MiB"
    return EbaError(cause, file=path, place=place, remedy="Save it as a list, or as JSON Lines.")
