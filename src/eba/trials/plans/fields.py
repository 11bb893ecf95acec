"""The kinds of value in a plan. Each has one spelling once read, so that its hash has one too."""

import json
import re
import unicodedata
from datetime import date, datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _text(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not value.strip():
        raise ValueError("must hold some text")
    return unicodedata.normalize("NFC", value.strip().replace("\r\n", "\n"))


def _cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value) if isinstance(value, int | float) else _text(value)


def as_day(value: object) -> date:
    if isinstance(value, date) and not isinstance(value, datetime):
        return value
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        try:
            return date.fromisoformat(value)
        except ValueError:
            pass
    raise ValueError("must be a day, such as 2030-01-31")


def column_or_chance(value: object) -> object:
    if isinstance(value, str | None) or (isinstance(value, float) and 0 < value < 1):
        return _text(value)
    raise ValueError("must be a column's name, or a number between 0 and 1")


Text = Annotated[str, BeforeValidator(_text)]
Cell = Annotated[str, BeforeValidator(_cell)]
"""A value as it stands in the data. A number, true or false is read as its text."""
Day = Annotated[date, BeforeValidator(as_day)]
Number = Annotated[float, Field(strict=True)]
Flag = Annotated[bool, Field(strict=True)]
Positive = Annotated[Number, Field(gt=0)]
Chance = Annotated[Number, Field(gt=0, lt=1)]
Share = Annotated[Number, Field(ge=0, le=1)]
BelowOne = Annotated[Number, Field(ge=0, lt=1)]
Count = Annotated[int, Field(strict=True, ge=1, le=10**10)]
