"""How an option is declared. Its flag, its Python keyword and its help are all made from that.

    class Sampling(Options):
        size: Annotated[int, Option("How many rows.", least=1)] = 100
        by: Annotated[Sequence[str], Option("A column to stratify by.", "COL")] = ()

The field `min_recall` is `--min-recall` and `min_recall=`. Its type says what it takes: a `bool` is
a switch, a `Literal` a choice, a `tuple[X, Y]` two values, and a `Sequence` a flag that repeats,
or one value or a list in Python. A `Form` reads anything else. A field without a default is
required. Groups are joined by inheritance, and a subclass may declare a field again.
"""

import json
import math
import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields
from datetime import date
from functools import cache, reduce
from numbers import Integral, Real
from operator import or_
from pathlib import Path
from types import GenericAlias, NoneType, UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    Self,
    Union,
    cast,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

from eba.core.errors import EbaError
from eba.core.flags import flag

# The sections of a command's help.
SUBJECT, CASES, JUDGING = "The subject", "The cases", "Judging"
WORK, TABLE, RESULT = "Doing the work", "Reading the table", "The result"
LOGS = "For Inspect logs"
SECTIONS = (None, SUBJECT, CASES, JUDGING, WORK, TABLE, LOGS, RESULT)


@dataclass(frozen=True)
class Form:
    """A way to write a value, where the field's type does not say it all."""

    read: Callable[[Any], object]
    """From what the command line or a Python caller gave, to a value of the field's type."""
    in_python: str
    """The type that a Python caller may give, as its signature shows it."""
    on_command_line: object = list[str]
    """The type that the flag's text is parsed as, before `read`."""


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    """What stands for its value in the help. By default N, X, NAME or FILE, after its type."""
    section: str | None = None
    _: KW_ONLY
    form: Form | None = None
    least: float | None = None
    most: float | None = None
    above: float | None = None
    aliases: tuple[str, ...] = ()
    """Further flags, such as `--years`."""
    takes_objects: bool = False
    """Whether a Python caller may give an `InMemory`."""


class InMemory:
    """An object that a Python caller may give as a track's suite, in place of its file."""

    track: ClassVar[str]


class Argument(Option):
    """An option that is given by its place, not by its name."""


@dataclass(frozen=True)
class Declared:
    """One field of a group, with its `Option`."""

    name: str
    annotation: Any
    default: Any
    option: Option

    @property
    def required(self) -> bool:
        return self.default is MISSING

    @property
    def type(self) -> Any:
        """The annotation without its None."""
        if get_origin(self.annotation) in (Union, UnionType):
            return reduce(or_, (each for each in get_args(self.annotation) if each is not NoneType))
        return self.annotation

    @property
    def repeats(self) -> bool:
        return get_origin(self.type) is Sequence

    def read(self, given: object) -> object:
        value = self.option.form.read(given) if self.option.form else given
        value = listed(value) if self.repeats or get_origin(self.type) is tuple else value
        value = self._of_its_type(_plain(value), given)
        return tuple(value) if self.repeats else value

    def _of_its_type(self, value: object, given: object) -> Any:
        from pydantic import ValidationError

        may_be_objects = listed(value) if self.option.takes_objects else ()
        if self.type is object or any(isinstance(each, InMemory) for each in may_be_objects):
            return value
        remedies = []
        # A number may stand for a cell's text, and a path for a name.
        for attempt in (value, _as_text(value)):
            if isinstance(attempt, bool) and self.type in (int, float):
                remedies.append("Give a number")
                continue
            try:
                return _validator(self.type)(attempt)
            except ValidationError as error:
                remedies.append(error.errors()[0]["msg"])
        if self.type is Path:
            remedies[0] = "Give a path, such as the one that an earlier function wrote as its out"
        is_short = isinstance(given, str | Real | date | os.PathLike | list | tuple | dict)
        fault = f"cannot be {given!r}" if is_short else f"is of type {type(given).__name__}"
        raise EbaError(f"{flag(self.name)} {fault}", remedy=f"{remedies[0]}.")

    def check_limits(self, value: Any) -> None:
        least, most, above = self.option.least, self.option.most, self.option.above
        if value is None or (least, most, above) == (None, None, None):
            return
        low, high = -math.inf if least is None else least, math.inf if most is None else most
        for each in value if self.repeats else [value]:
            is_above = above is None or each > above
            if not (low <= each <= high and is_above and abs(each) < math.inf):
                raise EbaError(f"{flag(self.name)} must be {self.limits}, not {each!r}")

    @property
    def limits(self) -> str:
        """Such as "a whole number from 1 to 10"."""
        least, most, above = self.option.least, self.option.most, self.option.above
        number = "a whole number" if self.type is int else "a number"
        if least is not None and most is not None:
            return f"{number} from {least:,} to {most:,}"
        bounds = {"above {:,}": above, "of {:,} or more": least, "up to {:,}": most}
        said = [words.format(bound) for words, bound in bounds.items() if bound is not None]
        return f"{number} {' and '.join(said)}" if said else ""


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(field,))
class Options:
    """A group of options: a frozen dataclass, whose limits are checked when it is made.

    To check fields against each other, extend `__post_init__`.
    """

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, kw_only=True)

    def __post_init__(self) -> None:
        for name, each in declared(type(self)).items():
            each.check_limits(getattr(self, name))

    @classmethod
    def extended(cls) -> type[Self]:
        """The group as a user meets it. A subclass may add options of other packages here."""
        return cls

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Self:
        """From values as a user wrote them. None leaves an option at its default."""
        options = declared(cls)
        if unknown := given.keys() - options.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        values = {
            name: options[name].read(value)
            for name, value in given.items()
            if value is not None or options[name].required
        }
        return cls(**values)

    @classmethod
    def taken_from(cls, other: "Options") -> Self:
        """With the values of the fields that it shares with another group."""
        return cls(**{name: value for name, value in vars(other).items() if name in declared(cls)})

    def given(self) -> list[str]:
        """The names of the options that are not at their defaults."""

        def differs(value: object, default: object) -> bool:
            return value is not None if default is None else value != default

        options = declared(type(self))
        return [
            name for name, each in options.items() if differs(getattr(self, name), each.default)
        ]


def declared(group: type[Options]) -> Mapping[str, Declared]:
    """A group's options: its own first, then those of each base in turn."""
    return _declared(cast(Hashable, group))


@cache
def _declared(group: Any) -> Mapping[str, Declared]:
    if group is Options:
        return {}
    hints = get_type_hints(group, include_extras=True)
    by_name = {each.name: each for each in fields(group)}
    found = {}
    for name in (name for base in group.__mro__ for name in vars(base).get("__annotations__", ())):
        if name in by_name and get_origin(hints[name]) is Annotated:
            annotation, *_, option = get_args(hints[name])
            factory = by_name[name].default_factory
            default = by_name[name].default if factory is MISSING else factory()
            found[name] = Declared(name, annotation, default, option)
    return found


def listed(given: Any) -> list[Any]:
    """One value, or several."""
    is_one = isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


@cache
def _validator(annotation: Any) -> Callable[[object], Any]:
    from pydantic import TypeAdapter

    is_sequence = get_origin(annotation) is Sequence
    exact: Any = GenericAlias(list, get_args(annotation)) if is_sequence else annotation
    return TypeAdapter(exact).validate_python


def _plain(value: object) -> object:
    """NumPy's integers are as good as Python's, and a run is as good as its folder."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    return Path(value) if isinstance(value, os.PathLike) else value


def _as_text(value: object) -> object:
    if isinstance(value, list):
        return list(map(_as_text, value))
    return str(value) if isinstance(value, Real | Path | date) else value


def _settings(given: Any) -> object:
    if isinstance(given, Mapping):
        return dict(given)
    settings = {}
    for pair in listed(given):
        name, equals, value = str(pair).partition("=")
        if not equals:
            raise EbaError(f"the setting {pair} has no value", remedy="Write it as NAME=VALUE.")
        try:
            settings[name.replace("-", "_")] = json.loads(value, parse_constant=str)
        except ValueError:
            settings[name.replace("-", "_")] = value
    return settings


def _by_column(given: Any) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{column}={value}" for column, own in given.items() for value in listed(own)]
    return list(map(str, listed(given)))


SETTINGS = Form(_settings, "Mapping[str, object]")
"""For a `Mapping[str, Any] | None`: NAME=VALUE, where the value may be JSON. In Python, a dict."""

BY_COLUMN = Form(_by_column, "Values")
"""For a `Sequence[str]` of [COL=]VALUE. In Python, a dict may give the values of each column."""

FRAME = Form(lambda path: path, "Table", Path)
"""For a `Path` to a table. In Python it may be a data frame, which is saved for the call."""

AllowMissing = Annotated[bool, Option("Give results though some cases are missing.", None, RESULT)]
Force = Annotated[bool, Option("Replace a different file at --out.", None, RESULT)]
WorldFiles = Annotated[
    Sequence[Path],
    Option("The file of a run's own world, whose code may then be run.", "FILE.py"),
]
Worlds = Annotated[
    Sequence[str], Option("A world; see eba worlds list. Default: all.", section=CASES)
]
Horizon = Annotated[
    int | None,
    Option(
        "An episode's length, in the world's own steps; see eba worlds show.",
        section=CASES,
        aliases=("--years",),
    ),
]
Tier = Literal["standard", "hard"]
RunOut = Annotated[
    Path | None, Option("The run's folder. Default: one in eba-runs/.", "DIR", RESULT)
]
