"""Validates a document with Pydantic, and rewords its errors for users."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from eba.core.errors import EbaError
from eba.core.text import clipped
from eba.files.documents import unless_later

T = TypeVar("T")

_PLAIN_WORDS = {
    "missing": "is missing",
    "unexpected_keyword_argument": "is not a known field",
    "extra_forbidden": "is not a known field",
    "model_type": "must be an object",
    "dataclass_type": "must be an object",
    "dict_type": "must be an object",
    "tuple_type": "must be a list",
    "float_type": "must be a number",
    "int_type": "must be a whole number",
    "bool_type": "must be true or false",
    "string_type": "must be text",
}


def validated(kind: type[T], document: object, path: Path, remedy: str) -> T:
    """The document as a `kind`, or an error that lists every faulty field."""
    try:
        return TypeAdapter(kind).validate_python(unless_later(document, path))
    except ValidationError as invalid:
        (place, cause), *others = faults_in(invalid)
        error = EbaError(cause, file=path, place=place or None, remedy=remedy)
        error.details = [f"{place}: {cause}" for place, cause in others]
        raise error from invalid


def faults_in(error: ValidationError) -> Iterator[tuple[str, str]]:
    """Each faulty field's path, and what is wrong with it in plain words."""
    for fault in error.errors(include_url=False):
        said = fault["msg"].removeprefix("Value error, ")
        said = said.replace("Input should", "must").replace("should", "must")
        cause = _PLAIN_WORDS.get(fault["type"], said)
        if "known field" not in cause and _is_plain(fault["input"]):
            cause += f", not {_spelled(fault['input'])}"
        yield ".".join(map(str, fault["loc"])), cause


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float | None)


def _spelled(value: Any) -> str:
    if isinstance(value, bool | None):
        return {True: "true", False: "false", None: "null"}[value]
    return clipped(repr(value), 60)
