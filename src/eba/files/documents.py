"""Reads JSON strictly: what two parsers could read differently is refused, with its place."""

import json
import math
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eba.core.errors import EbaError
from eba.files.decoding import MEBIBYTE, decode, place_in, quoted, read_bytes

LARGEST_DOCUMENT = 64 * MEBIBYTE
DEEPEST_NESTING = 100
LONGEST_INTEGER = 300  # digits, so that every integer also fits a float

_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*:)?
    | (?P<open>[\[{]) | (?P<close>[\]}])
    | (?P<float>NaN|-?Infinity|-?\d+(?:\.\d+(?:[eE][-+]?\d+)?|[eE][-+]?\d+))
    | -?(?P<digits>\d+)""",
    re.VERBOSE | re.ASCII,
)


def read_json(path: Path, *, limit: int = LARGEST_DOCUMENT, allow_nan: bool = False) -> Any:
    """One JSON document, with every value of the type that it was written in.

    `allow_nan` is for callers that check each number themselves, to list all faults at once.
    """
    text = decode(read_bytes(path, limit), path)
    read_float = float if allow_nan else _finite_float
    try:
        document = json.loads(
            text,
            object_pairs_hook=object_with_unique_keys,
            parse_float=read_float,
            parse_constant=read_float,
            parse_int=_short_integer,
        )
        _check_depth(document)
    except (ValueError, RecursionError) as error:
        raise json_error(error, text, path, allow_nan=allow_nan) from error
    return document


def read_toml(path: Path) -> dict[str, Any]:
    """For documents that people write by hand."""
    text = decode(read_bytes(path, MEBIBYTE), path)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise EbaError(f"is not valid TOML: {error}", file=path, remedy="Mend it there.") from error


def object_with_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("duplicate key")
    return mapping


def json_error(
    error: Exception,
    text: str,
    path: Path,
    *,
    first_line: int = 1,
    allow_nan: bool = False,
    private: bool = False,
) -> EbaError:
    """Say where and why parsing `text` failed. If it is `private`, none of it is quoted."""
    if isinstance(error, json.JSONDecodeError):
        offset, cause, remedy = _syntax_fault(error, private)
    else:
        # The parser's hooks are not told where they are, so a slower second pass finds out.
        unplaced = (0, f"cannot be read as JSON: {error}", "Save or export it again.")
        offset, cause, remedy = next(_faults(text, allow_nan, private), unplaced)
    return EbaError(cause, file=path, place=place_in(text, offset, first_line), remedy=remedy)


def _syntax_fault(error: json.JSONDecodeError, private: bool) -> tuple[int, str, str]:
    rest = error.doc[error.pos :].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return error.pos, "the JSON ends too early", "If it was cut short, copy or export it again."
    found = "this text" if private else quoted(rest.partition("\n")[0])
    if error.msg == "Extra data":
        return error.pos, f"{found} follows the end of the JSON", "Keep one document only."
    reason = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
    remedy = "Mend it there. JSON has double quotes, no comments and no comma after a last item."
    return error.pos, f"broken JSON at {found}: {reason}", remedy


def _faults(text: str, allow_nan: bool, private: bool) -> Iterator[tuple[int, str, str]]:
    open_keys: list[set[str]] = []
    for token in _TOKEN.finditer(text):
        at = token.start()
        if token["open"]:
            open_keys.append(set())
            if len(open_keys) > DEEPEST_NESTING:
                yield at, f"is nested more than {DEEPEST_NESTING} levels deep", "Flatten it."
        elif token["close"]:
            open_keys.pop()
        elif token["colon"]:
            key = json.loads(token["string"])
            if key in open_keys[-1]:
                named = "a key" if private else f"the key {quoted(key)}"
                yield at, f"{named} appears twice in one object", "Keep only one."
            open_keys[-1].add(key)
        elif token["float"] and not allow_nan and not math.isfinite(float(token["float"])):
            cause = f"{quoted(token['float'])} is not a finite number"
            yield at, cause, "Write a finite number, or null if it is unknown."
        elif token["digits"] and len(token["digits"]) > LONGEST_INTEGER:
            cause = f"an integer has more than {LONGEST_INTEGER} digits"
            yield at, cause, "If it is an id, put it in quotes."


def _finite_float(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError("not finite")
    return number


def _short_integer(text: str) -> int:
    if len(text.lstrip("-")) > LONGEST_INTEGER:
        raise ValueError("too many digits")
    return int(text)


def _check_depth(document: Any) -> None:
    """The parser's own limit is so near the stack's that later recursive code would overflow."""
    level = [document]
    for _ in range(DEEPEST_NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
    if any(isinstance(value, dict | list) for value in level):
        raise ValueError("too deep")
