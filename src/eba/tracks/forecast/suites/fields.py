"""The kinds of value in suites and predictions. Nothing is coerced: true is no number."""

import math
import re
import sys
from collections.abc import Mapping
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

LARGEST_NUMBER = 1e15
"""Far above any real effect or cost, and far below where sums of squares overflow."""
ROUNDING_PER_OPTION = 0.005
MOST_ROUNDING = 0.03
_MIDNIGHT = re.compile(r"[T ]00:00(:00(\.0+)?)?(Z|\+00:00)?$")


def _iso_date(value: object) -> date:
    if type(value) is date:
        return value
    try:
        # A time of day other than midnight could decide a check, and is not dropped.
        return date.fromisoformat(_MIDNIGHT.sub("", value).replace("/", "-"))  # type: ignore[call-overload]
    except (TypeError, ValueError):
        raise ValueError("must be a date, written as 2026-03-04") from None


def _whole(value: object) -> object:
    """pandas writes 400.0 for 400 in a column that has a gap."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _unpadded(name: str) -> str:
    if not name.strip():
        raise ValueError("must not be blank")
    # Most names recur in every case, and a large suite should hold each once.
    return sys.intern(str(name.strip()))


def rounding_allowed(options: int) -> float:
    """How far from 1 shares may total because each was rounded to a whole percent."""
    return min(ROUNDING_PER_OPTION * options, MOST_ROUNDING)


def rescaled(shares: Mapping[str, float]) -> dict[str, float]:
    total = math.fsum(shares.values())
    if math.isclose(total, 1, abs_tol=1e-12):
        return dict(shares)
    return {option: share / total for option, share in shares.items()}


def _distribution(shares: dict[str, float]) -> dict[str, float]:
    if len(shares) < 2:
        raise ValueError("needs a share for every option, and there are at least two")
    total = math.fsum(shares.values())
    if abs(total - 1) > rounding_allowed(len(shares)) - 1e-9:
        raise ValueError(f"the shares total {total:.6g}, not 1")
    return rescaled(shares)


Words = Annotated[str, Field(strict=True, max_length=100_000)]
Name = Annotated[str, Field(strict=True, min_length=1, max_length=1000), AfterValidator(_unpadded)]
Flag = Annotated[bool, Field(strict=True)]
Day = Annotated[date, BeforeValidator(_iso_date)]
_FINITE = Field(strict=True, allow_inf_nan=False)
Number = Annotated[float, _FINITE, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
Amount = Annotated[float, _FINITE, Field(ge=0, le=LARGEST_NUMBER)]
Share = Annotated[float, _FINITE, Field(ge=0, le=1)]
Count = Annotated[int, Field(strict=True, ge=1, le=10**12), BeforeValidator(_whole)]
Distribution = Annotated[
    dict[Name, Share], Field(json_schema_extra={"minProperties": 2}), AfterValidator(_distribution)
]
