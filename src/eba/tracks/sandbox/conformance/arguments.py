"""Makes up a tool's arguments from its schema, and from values that the sandbox itself holds."""

import inspect
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import islice
from random import Random
from typing import Any

from eba.core.hashing import Json
from eba.tracks.sandbox.definition import Case
from eba.tracks.sandbox.snapshots import tables_of
from eba.tracks.sandbox.tools import Tool

UNKNOWN = {"string": "no-such-id", "integer": 987654321}
_ODD_NUMBERS = (0, 1, -1, 2, 1_000_000)
_FORMATS = {"date": "2030-01-15", "date-time": "2030-01-15T12:00:00", "time": "12:00:00"}
_MOST_VALUES, _DEEPEST = 2000, 6
_TOKEN = re.compile(r"\w(?:[\w.@:/+-]*\w)?")


class Arguments:
    """Within one probe a parameter keeps its value, so that all calls are about the same thing."""

    def __init__(self, case: Case, constants: Sequence[Any], dice: Random, *, unknown: bool):
        self._dice, self._constants, self._unknown = dice, list(constants), unknown
        self._chosen: Json = {}
        self._named = defaultdict[str, list[Any]](list)
        words = _TOKEN.findall(" ".join([case.task, *case.turns]))
        self._said: list[Any] = [each for each in words if not each.isalpha()] or words
        self._said += [float(each) for each in words if re.fullmatch(r"\d{1,15}(\.\d+)?", each)]
        self.learn(case.state)

    def learn(self, source: Any) -> None:
        """Take the values in a state, or in a tool's result."""
        for name, value in islice(values_in(source), _MOST_VALUES):
            self._named[name.lower()].append(value)

    def of(self, tool: Tool) -> Json:
        schema = tool.schema["parameters"]
        for name, each in schema["properties"].items():
            if name not in self._chosen:
                self._chosen[name] = self._value(name, each, schema.get("$defs", {}), 0)
        given = {name: self._chosen[name] for name in schema["properties"]}
        # An optional one that came out wrong is left at its default.
        return {name: given[name] for name in tool.checked(given)[0]}

    def forget(self, tool: Tool) -> None:
        """Choose its arguments anew."""
        for name in tool.schema["parameters"]["properties"]:
            self._chosen.pop(name, None)

    def _value(self, name: str, schema: Json, definitions: Json, depth: int) -> Any:
        def inner(schema: Json, name: str = name) -> Any:
            return self._value(name, schema, definitions, depth + 1) if depth < _DEEPEST else None

        dice, kind = self._dice, schema.get("type")
        if "default" in schema and dice.random() < 0.3:
            return schema["default"]
        if "$ref" in schema:
            return inner(definitions[schema["$ref"].rpartition("/")[2]])
        if forms := schema.get("anyOf", schema.get("oneOf")):
            return inner(dice.choice(forms))
        if "enum" in schema or "const" in schema:
            return dice.choice(schema.get("enum") or [schema["const"]])
        if kind == "array":
            items = schema.get("prefixItems") or [schema.get("items", {})] * dice.choice([1, 1, 2])
            return [inner(each) for each in items]
        if kind == "object":
            return {key: inner(each, key) for key, each in schema.get("properties", {}).items()}
        if kind in ("boolean", "null"):
            return dice.random() < 0.5 if kind == "boolean" else None
        return self._plain(name.lower(), schema)

    def _plain(self, name: str, schema: Json) -> Any:
        kind, stem = schema.get("type"), name.removesuffix("_id")
        if (
            self._unknown
            and kind != "number"
            and "format" not in schema
            and self._dice.random() < 0.7
        ):
            return UNKNOWN.get(kind or "string")
        alike = [v for key, each in self._named.items() if stem in key or key == "id" for v in each]
        held = [value for each in self._named.values() for value in each]
        bounds = [schema[key] for key in ("minimum", "maximum") if key in schema]
        odd = [*_ODD_NUMBERS, *bounds] if kind != "string" else []
        pools = [(alike, 6), (self._said, 4), (held, 3), (self._constants, 2), (odd, 2)]
        fitting = [(fit, n) for pool, n in pools if (fit := list(_fitting(pool, schema)))]
        if not fitting:
            return _FORMATS.get(schema.get("format", ""), "text")
        (pool,) = self._dice.choices([fit for fit, _ in fitting], [n for _, n in fitting])
        return self._dice.choice(pool)


def _fitting(values: Sequence[Any], schema: Json) -> Iterator[Any]:
    kind = schema.get("type")
    for value in values:
        if not isinstance(value, str):
            if kind in (None, "number") or (kind == "integer" and value % 1 == 0):
                yield int(value) if value % 1 == 0 else value
            elif kind == "string" and isinstance(value, int) and "format" not in schema:
                yield str(value)
        elif kind in (None, "string"):
            is_dated = schema.get("format", "").startswith("date")
            if not is_dated or re.match(r"\d{4}-\d\d-\d\d", value):
                yield value


def values_in(source: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each text and number, with the name under which it stands. Keys are values too."""
    if isinstance(source, bool) or depth > _DEEPEST or inspect.ismodule(source):
        return
    if isinstance(source, str | date):
        text = str(source)
        yield name, text
        if " " in text:
            yield from ((name, each) for each in _TOKEN.findall(text) if not each.isalpha())
    elif isinstance(source, int | float | Decimal):
        if abs(float(source)) < 2**53:
            yield name, source if isinstance(source, int) else float(source)
    elif isinstance(source, sqlite3.Connection):
        yield from _in_database(source)
    elif isinstance(source, Mapping):
        for key, value in source.items():
            if name:
                yield from values_in(key, name, depth + 1)
            yield from values_in(value, str(key), depth + 1)
    elif isinstance(source, list | tuple | set | frozenset):
        for each in sorted(source, key=repr) if isinstance(source, set | frozenset) else source:
            yield from values_in(each, name, depth + 1)
    elif not callable(source) and hasattr(source, "__dict__"):
        yield from values_in(vars(source), "", depth + 1)


def _in_database(connection: sqlite3.Connection) -> Iterator[tuple[str, Any]]:
    for table, (columns, rows) in tables_of(connection).items():
        for row in rows[:50]:
            for column, value in zip(columns, row, strict=True):
                yield from values_in(value, f"{table} {column}" if column == "id" else column)


def constants_in(function: Callable[..., Any] | None, depth: int = 0) -> Iterator[Any]:
    """What a rule or a tool compares with, such as a limit, and a number just above it."""
    if not inspect.isfunction(function) or depth > 2:
        return
    known = inspect.getclosurevars(function)
    codes = [function.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    written = [each for code in codes for each in code.co_consts if each != function.__doc__]
    for each in (*written, *known.nonlocals.values(), *known.globals.values()):
        if getattr(each, "__module__", None) == function.__module__:
            yield from constants_in(each, depth + 1)
        for _, value in islice(values_in(each), 50):
            yield from [value] if isinstance(value, str) else [value, value + 1]
