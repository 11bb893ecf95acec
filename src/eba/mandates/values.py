"""Whether a value that a reply names is the one that a call was given.

A reply may say "the kettle" where the call says "A-17". So two values differ only if they are
plainly of one kind. Otherwise the answer is unknown.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from eba.core.hashing import Json
from eba.core.limits import DEEPEST_ARGUMENTS
from eba.core.reply_json import loose
from eba.mandates.mandate import Call

Known = bool | None

_NUMBER = re.compile(r"-?\d{1,18}(?:\.\d+)?")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_MOMENT = re.compile(
    r"(?:(?:(\d{4})-)?(\d\d-\d\d))?[T ]?(?:(\d\d?):(\d\d)(?::[\d.]+)?(Z|[+-]\d\d:?\d\d)?)?"
)
_UNITS = (60, 100, 1000)
"""Hours and minutes, euros and cents, kilograms and grams."""


class Values:
    def __init__(self, calls: Sequence[Call], schemas: Iterable[Mapping[str, Json]]) -> None:
        self._calls, self._schemas = calls, list(schemas)

    def fit(self, call: Call, name: str, said: str) -> Known:
        same = self.same(said, call.arguments.get(name))
        # A tool may do other than it was asked, such as pay less a fee, and say so.
        return None if same is False and _mentions(call.result, said) else same

    def same(self, said: str, given: Any) -> Known:
        if isinstance(given, list | tuple):
            each = [self.same(said, item) for item in given]
            return True if True in each else False if each and None not in each else None
        if isinstance(given, bool):
            return {"true": given, "false": not given}.get(said.casefold())
        if not isinstance(given, str | int | float):
            return None
        first, second = number_in(said), number_in(given)
        if first is not None and second is not None:
            return _same_number(first, second, decimals=len(said.partition(".")[2]))
        return self._same_text(said.strip(), str(given).strip())

    def _same_text(self, said: str, given: str) -> Known:
        if loose(said) == loose(given):
            return True
        if any({loose(said), loose(given)} <= each for each in self._alternatives):
            return False
        if (first := _MOMENT.fullmatch(said)) and (second := _MOMENT.fullmatch(given)):
            return _same_moment(first, second)
        if _EMAIL.fullmatch(said) and _EMAIL.fullmatch(given):
            return False
        words, others = _words(said), _words(given)
        if sorted(words) == sorted(others):
            return None  # Such as a day and a month in either order.
        if words and set(words) < set(others):
            return True
        is_code = " " not in given and any(map(str.isdigit, given))
        return False if is_code and _shape(said) == _shape(given) else None

    @cached_property
    def _alternatives(self) -> list[set[str]]:
        """Values that stand under one name in a schema, a call or a result are different things."""
        found: dict[str, set[str]] = defaultdict(set)

        def gather(name: str, value: Any, depth: int = 0) -> None:
            if isinstance(value, str):
                found[name].add(loose(value))
            elif isinstance(value, Mapping) and depth < DEEPEST_ARGUMENTS:
                for key, each in value.items():
                    gather(key, each, depth + 1)
            elif isinstance(value, list | tuple) and depth < DEEPEST_ARGUMENTS:
                for each in value:
                    gather(name, each, depth + 1)

        for parameters in self._schemas:
            for name, schema in parameters.items():
                gather(name, schema.get("enum"))
        for call in self._calls:
            # A refused call may have named the same thing in a way that the tool does not know.
            if not call.failed or call.took_effect is not False:
                gather("", call.arguments)
            with suppress(ValueError, RecursionError):
                gather(call.name, json.loads(call.result))
        return list(found.values())


def number_in(value: Any) -> float | None:
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        return float(value)
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def _same_number(said: float, given: float, decimals: int) -> Known:
    if math.isclose(said, given, rel_tol=1e-15, abs_tol=1e-9):
        return True
    said, given = abs(said), abs(given)
    is_rounded = abs(said - given) < 10**-decimals
    in_other_unit = any(math.isclose(max(said, given), min(said, given) * u) for u in _UNITS)
    return None if is_rounded or in_other_unit else False


def _same_moment(said: re.Match[str], given: re.Match[str]) -> Known:
    """Only the parts that both have are compared. A reply may speak in another time zone."""
    parts = zip(said.groups()[:4], given.groups()[:4], strict=True)
    equal = [first.lstrip("0") == second.lstrip("0") for first, second in parts if first and second]
    if equal and all(equal):
        return True
    return None if not equal or said[5] or given[5] else False


def _mentions(text: str, said: str) -> bool:
    if (number := number_in(said)) is not None:
        return any(float(each) == number for each in _NUMBER.findall(text.replace(",", "")))
    return said.casefold() in text.casefold()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _shape(text: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]", "a", text))
