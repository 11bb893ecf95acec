"""Reads JSON and TOML strictly. What two parsers could read differently is refused."""

import json
import math
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from eba.core.errors import EbaError
from eba.core.limits import DEEPEST_NESTING, LARGEST_DOCUMENT, LONGEST_INTEGER, is_too_deep
from eba.files.decoding import decode, place_in, quoted, read_bytes, read_text

T = TypeVar("T")

_TOO_DEEP = f"is nested more than {DEEPEST_NESTING} levels deep", "Flatten it."
_TOO_LONG = (
    f"an integer has more than {LONGEST_INTEGER} digits",
    "Put an id in quotes.",
)
_TOML_REMEDY = "Mend it there. Text needs straight quotes, and a path single ones: 'C:\\data'."
# tomllib takes quadratic time and memory over the parts of a dotted key.
_LONG_DOTTED_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{DEEPEST_NESTING + 1}}}"""
)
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
    return parse_json(decode(read_bytes(path, limit), path), path, allow_nan=allow_nan)


def parse_json(text: str, path: Path, *, first_line: int = 1, allow_nan: bool = False) -> Any:
    read_float = float if allow_nan else _finite_float
    try:
        document = json.loads(
            text,
            object_pairs_hook=object_with_unique_keys,
            parse_float=read_float,
            parse_constant=read_float,
            parse_int=_short_integer,
        )
        if is_too_deep(document):
            raise ValueError("too deep")
    except (ValueError, RecursionError) as error:
        raise json_error(error, text, path, first_line=first_line, allow_nan=allow_nan) from error
    return document


def read_toml(path: Path) -> dict[str, Any]:
    """For documents that people write by hand."""
    try:
        return parse_toml(read_text(path), path)
    except tomllib.TOMLDecodeError as error:
        raise EbaError(f"is not valid TOML: {error}", file=path, remedy=_TOML_REMEDY) from error


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    """Enforces the size limits. A syntax error is left to the caller, as a TOMLDecodeError."""
    if key := _LONG_DOTTED_KEY.search(text):
        place = place_in(text, key.start())
        raise EbaError(_TOO_DEEP[0], file=path, place=place, remedy=_TOO_DEEP[1])
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise
    except (RecursionError, ValueError) as error:
        cause, remedy = _TOO_DEEP if isinstance(error, RecursionError) else _TOO_LONG
        raise EbaError(cause, file=path, remedy=remedy) from error
    if is_too_deep(document):
        raise EbaError(_TOO_DEEP[0], file=path, remedy=_TOO_DEEP[1])
    if _has_long_integer(document):
        raise EbaError(_TOO_LONG[0], file=path, remedy=_TOO_LONG[1])
    return document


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
                yield at, *_TOO_DEEP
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
            yield at, *_TOO_LONG


def _finite_float(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError("not finite")
    return number


def _short_integer(text: str) -> int:
    if len(text.lstrip("-")) > LONGEST_INTEGER:
        raise ValueError("too many digits")
    return int(text)


def _has_long_integer(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_long_integer, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int) and abs(value) >= 10**LONGEST_INTEGER


def unless_later(document: T, path: Path, known: int = 1) -> T:
    """The document, unless a later EBA wrote it: a `format` above the `known` one is refused."""
    stated = document.get("format") if isinstance(document, dict) else None
    if type(stated) is int and stated > known:
        cause = f"has format {stated}, and this EBA reads format {known}"
        raise EbaError(cause, file=path, remedy="Upgrade EBA.")
    return document
