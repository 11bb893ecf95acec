"""What a campaign lets a patch change, and how far: the table [may_change]."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.replies import shown

Scalar = bool | int | float | str

LONGEST_TEXT = 20_000
SAMPLING = (
    "effort",
    "frequency_penalty",
    "max_tokens",
    "presence_penalty",
    "reasoning_effort",
    "reasoning_tokens",
    "temperature",
    "top_k",
    "top_p",
    "verbosity",
)
"""Any other setting could redirect a call, carry unbounded text, or search for a lucky seed."""

_WHOLE_SETTINGS = ("setting.max_tokens", "setting.reasoning_tokens", "setting.top_k")
_FORMS = "{min, max} with an optional step, {choices} or {most_characters, most_changed}"
_ROUNDING = 1e-9
"""Of a step. 0.1 + 0.2 is on a grid of tenths."""


def is_number(value: object) -> bool:
    is_numeric = isinstance(value, int | float) and not isinstance(value, bool)
    return is_numeric and abs(value) <= LARGEST_INTEGER  # type: ignore[arg-type]


def is_same(first: object, second: object) -> bool:
    """1 is 1.0, and is not true."""
    return first == second and isinstance(first, bool) == isinstance(second, bool)


def _number(value: Any) -> Any:
    if not is_number(value):
        raise ValueError("must be a finite number")
    return value


def _scalar(value: Any) -> Any:
    if not (is_number(value) or isinstance(value, str | bool)):
        raise ValueError("must be text, a finite number, true or false")
    return value


_Number = Annotated[Any, PlainValidator(_number)]


class Bounds(BaseModel):
    """A range, a list of choices, or the limits of a text."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    min: _Number = None
    max: _Number = None
    step: _Number = None
    choices: list[Annotated[Any, PlainValidator(_scalar)]] | None = None
    most_characters: int | None = None
    most_changed: int | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = {name for name, value in self if value is not None}
        if given - {"step"} == {"min", "max"}:
            if self.min >= self.max:
                raise ValueError("min must be less than max")
            if self.step is not None and not 0 < self.step <= (self.max - self.min) * 1.000001:
                raise ValueError("step must be above 0, and at most max minus min")
            if self.step is not None and (self.max - self.min) / self.step > LARGEST_INTEGER:
                raise ValueError("step is too small for this range")
        elif given == {"choices"} and self.choices:
            if len({(each, isinstance(each, bool)) for each in self.choices}) < len(self.choices):
                raise ValueError("a choice is listed twice")
        elif given == {"most_characters", "most_changed"}:
            if not all(1 <= getattr(self, name) <= LONGEST_TEXT for name in given):
                raise ValueError(f"each limit of a text must be from 1 to {LONGEST_TEXT:,}")
        else:
            raise ValueError(f"must be {_FORMS}")
        return self

    @model_serializer(mode="wrap")
    def _only_what_is_given(self, usual: SerializerFunctionWrapHandler) -> Json:
        return {name: value for name, value in usual(self).items() if value is not None}

    @property
    def kind(self) -> Literal["range", "choices", "text"]:
        return "choices" if self.choices else "range" if self.min is not None else "text"

    @property
    def is_whole(self) -> bool:
        """Whether the range holds integers only."""
        return isinstance(self.min, int) and isinstance(self.step, int)

    def nearest(self, number: float) -> int | float:
        """The value of the range that lies closest."""
        number = min(max(number, self.min), self.max)
        if self.step is None:
            return float(number)
        last = math.floor((self.max - self.min) / self.step + _ROUNDING)
        steps = min(round((number - self.min) / self.step), last)
        value = Decimal(repr(self.min)) + steps * Decimal(repr(self.step))
        return int(value) if self.is_whole else float(value)

    def admitted(self, value: Any) -> Scalar:
        """The value in its declared type, or a ValueError that says why it is not allowed."""
        if self.choices:
            for choice in self.choices:
                if is_same(choice, value):
                    return choice  # type: ignore[no-any-return]
        elif self.kind == "text":
            if isinstance(value, str) and len(value) <= (self.most_characters or 0):
                return value
        elif is_number(value):
            nearest = self.nearest(value)
            if abs(nearest - value) <= _ROUNDING * (self.step or 0):
                return nearest
        is_long = isinstance(value, str) and self.kind == "text"
        found = f"one of {len(value):,}" if is_long else shown(value)
        # The log holds no NaN or infinity, so they arrive as None.
        found = "null, NaN or too large a number" if value is None else found
        raise ValueError(f"must be {self.described()}, not {found}")

    def described(self) -> str:
        if self.choices:
            return f"one of {', '.join(map(shown, self.choices))}"
        if self.kind == "text":
            return f"a text of at most {self.most_characters:,} characters"
        steps = "" if self.step is None else f" in steps of {self.step}"
        return f"a number from {self.min} to {self.max}{steps}"


def _with_dotted_names(table: Any) -> Any:
    """TOML reads param.x, without quotes, as a table within a table."""
    if not isinstance(table, Mapping):
        return table
    flat: Json = {}
    for name, inner in table.items():
        is_group = name in ("param", "setting") and isinstance(inner, Mapping)
        for key, bounds in inner.items() if is_group else [(None, inner)]:
            target = f"{name}.{key}" if is_group else name
            if target in flat:
                raise ValueError(f"{shown(target)} is declared twice")
            flat[target] = bounds
    return flat


def _declarable(table: dict[str, Bounds]) -> dict[str, Bounds]:
    if not table:
        raise ValueError("must name at least one thing that may change")
    for target, bounds in table.items():
        if why := _why_not_declarable(target, bounds):
            raise ValueError(f"{shown(target)} {why}")
    return table


def _why_not_declarable(target: str, bounds: Bounds) -> str | None:
    group, _, name = target.partition(".")
    if target == "prompt":
        return "needs texts, not a range" if bounds.kind == "range" else None
    if target == "model":
        is_list = bounds.choices and all(isinstance(each, str) for each in bounds.choices)
        return None if is_list else "needs choices, each a model's name"
    if group == "setting":
        if name not in SAMPLING:
            return f"can never change; of the settings, these can: {', '.join(SAMPLING)}"
        if target in _WHOLE_SETTINGS and bounds.kind == "range" and not bounds.is_whole:
            return "needs whole numbers for min and step"
        return "needs a range or choices" if bounds.kind == "text" else None
    if group == "param" and re.fullmatch(r"[^.\s]+", name):
        return None
    return "can never change; these can: prompt, model, setting.NAME, param.NAME"


MayChange = Annotated[
    dict[str, Bounds], BeforeValidator(_with_dotted_names), AfterValidator(_declarable)
]
