"""Where a stated document differs from the one that was worked out again."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from eba.core.text import clipped


@dataclass(frozen=True)
class Problem:
    field: str
    message: str


def mismatches(stated: Any, actual: Any, source: str, path: str = "") -> Iterator[Problem]:
    """Every place where a stated document differs from the one that `source` gives."""
    if isinstance(stated, dict) and isinstance(actual, dict):
        for key in {**actual, **stated}:
            place = f"{path}.{key}" if path else key
            if (key in stated) != (key in actual):
                yield Problem(place, "is missing" if key in actual else f"is unknown to {source}")
            else:
                yield from mismatches(stated[key], actual[key], source, place)
    elif isinstance(stated, list) and isinstance(actual, list) and len(stated) == len(actual):
        for index, pair in enumerate(zip(stated, actual, strict=True)):
            yield from mismatches(pair[0], pair[1], source, f"{path}[{index}]")
    elif stated != actual and not _nearly(stated, actual):
        yield Problem(path, f"is {shown(stated)}, but {source} gives {shown(actual)}")


def _nearly(stated: Any, actual: Any) -> bool:
    """An interval's last digits depend on the machine's maths library."""
    both_floats = isinstance(stated, float) and isinstance(actual, float)
    return both_floats and math.isclose(stated, actual, rel_tol=1e-7, abs_tol=1e-7)


def shown(value: Any) -> str:
    return "missing" if value is None else clipped(json.dumps(value), 70)
