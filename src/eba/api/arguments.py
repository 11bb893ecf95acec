"""Python's values in place of a command's flags, and errors that name them as Python does."""

import inspect
import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields
from functools import wraps
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError

from eba.core.errors import EbaError
from eba.core.flags import python_keywords

File = str | os.PathLike[str]
Names = str | Sequence[str]
Value = str | float
Values = Value | Sequence[Value] | Mapping[str, Value | Sequence[Value]]
P = ParamSpec("P")
T = TypeVar("T")

# Quoted text is the user's, and what follows "eba WORD" is a command to be typed as it stands.
_FLAG = re.compile(r"""("[^"]*"|\beba [a-z][^.,;\n]*)|(?<![\w/-])(?<!command's )--([a-z][a-z-]*)""")
_FLAG_AND_VALUE = re.compile(
    r"""give --(missing|real) ((?:"[^"]*"|'[^']*')+|[^\s"']+(?=\.(?: |$)))"""
)
# Advice such as "Add --period visit and --cluster site." A word that ends the clause is the value.
_FLAG_AND_WORD = re.compile(
    r"""("[^"]*"|\beba [a-z][^.,;\n]*)|(?<![\w/-])--([a-z][a-z-]*) """
    r"""(?!(?:too|instead|again|alone|only|and|or|[A-Z_]+)\b)('[^']*'|[^\s"'-]\S*?)"""
    r"""(?=[.,;](?: |$)|$| to |(?: and| or)? --)"""
)


def listed(given: Any) -> list[Any]:
    """A repeatable flag takes one value, or several."""
    if given is None:
        return []
    return [given] if isinstance(given, str | os.PathLike | Real) else list(given)


def by_column(given: Values | None) -> list[str]:
    """Entries of the form [COL=]VALUE. A mapping gives the values of each column."""
    if isinstance(given, Mapping):
        return [f"{column}={value}" for column, own in given.items() for value in listed(own)]
    return list(map(str, listed(given)))


def plain(number: Any) -> Any:
    """NumPy's integers are as good as Python's."""
    return int(number) if isinstance(number, Integral) and not isinstance(number, bool) else number


def path_of(file: File | None) -> Path | None:
    return None if file is None else Path(file)


def paths_of(files: File | Sequence[File] | None) -> list[Path]:
    return [Path(each) for each in listed(files)]


def checked(name: str, kind: Any, value: Any) -> Any:
    """Refuse what the command's parser would. A number may stand for a cell's text."""
    if get_origin(kind) in (Sequence, tuple):
        value = listed(value)
    refusals = []
    for attempt in (plain(value), _as_text(value)):
        try:
            return TypeAdapter(kind).validate_python(attempt)
        except ValidationError as error:
            refusals.append(error.errors()[0]["msg"])
    raise EbaError(f"{name}= cannot be {value!r}", remedy=f"{refusals[0]}.")


def _as_text(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_as_text, value))
    return str(value) if isinstance(value, Real) else value


def filled(kind: Callable[..., T], **given: Any) -> T:
    """One of the dataclasses that hold a command's flags. None leaves a field at its default."""
    hints, values = get_type_hints(kind), {}
    for name, value in given.items():
        if name not in hints:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is not None:
            values[name] = checked(name, hints[name], value)
    for field in fields(kind):  # type: ignore[arg-type]
        if field.default is MISSING and field.name in given:
            values.setdefault(field.name, None)
    return kind(**values)


def flags_from(kind: Any) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Lists a dataclass's fields in place of `**flags`, for `help` and a notebook's completion."""

    def listing(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)
        *own, _flags = signature.parameters.values()
        further = inspect.signature(kind).parameters.values()
        whole = [*own, *(each for each in further if each.name not in signature.parameters)]
        vars(function)["__signature__"] = signature.replace(parameters=whole)
        return function

    return listing


def in_pythons_words(text: str, arguments: Mapping[str, inspect.Parameter]) -> str:
    """Writes --allow-missing as allow_missing=, where the function has that argument."""

    def renamed(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        name = match[2].replace("-", "_")
        if name in arguments:
            return f"{name}=True" if arguments[name].default is False else f"{name}="
        return "to_json()" if name == "json" else f"the command's {match[0]}"

    def with_value(match: re.Match[str]) -> str:
        value = shlex.split(match[2])[0]
        return f"give {match[1]}={value!r}" if match[1] in arguments else match[0]

    def with_word(match: re.Match[str]) -> str:
        name = (match[2] or "").replace("-", "_")
        is_advice = re.search(r"(?i)\b(give|add|write|with)\b[^.]*$", match.string[: match.start()])
        if not is_advice or name not in arguments or arguments[name].default is False:
            return match[0]
        value = match[3].strip("'")
        comma = "," * match.string.startswith(" --", match.end())
        return f"{name}={value if re.fullmatch(r'[0-9.]+', value) else repr(value)}{comma}"

    text = _FLAG_AND_WORD.sub(with_word, _FLAG_AND_VALUE.sub(with_value, text))
    # "--human COL" becomes "human=COL".
    return re.sub(r"(?<=\w=) (?=(?:X|[A-Z_]{3,})\b)", "", _FLAG.sub(renamed, text))


def reword(error: EbaError, change: Callable[[str], str]) -> None:
    error.cause = change(error.cause)
    error.remedy = error.remedy and change(error.remedy)
    error.details = [change(line) for line in error.details]
    error.args = (error.cause,)


def public(function: Callable[P, T]) -> Callable[P, T]:
    """Its errors name its own arguments, not the command's flags."""

    @wraps(function)
    def called(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            parameters = inspect.signature(function).parameters.values()
            with python_keywords({each.name: each.default is False for each in parameters}):
                return function(*args, **kwargs)
        except EbaError as error:
            reword(
                error, lambda text: in_pythons_words(text, inspect.signature(function).parameters)
            )
            raise

    return called
