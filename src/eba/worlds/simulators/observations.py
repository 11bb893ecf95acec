"""Whatever a simulator shows, as JSON."""

import dataclasses
import datetime
import json
import math
import random
from collections import deque
from collections.abc import Mapping, Set
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any

import numpy as np

from eba.core.hashing import LARGEST_INTEGER
from eba.core.user_code import UserCodeError

DEEPEST = 20


def as_text(observation: object) -> str:
    """A JSON object. Anything without named parts stands under the key `observation`."""
    plain = _plain(observation, ("observation",))
    return json.dumps(plain if isinstance(plain, dict) else {"observation": plain})


def _plain(value: Any, path: tuple[object, ...]) -> Any:
    if isinstance(value, Enum):
        return value.name
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM":
        return value.astype(str).tolist()
    if isinstance(value, np.ndarray | np.generic):
        is_exact = value.dtype.kind in "biu" and value.dtype.itemsize < 8
        return value.tolist() if is_exact else _plain(value.tolist(), path)
    if isinstance(value, float | int | Real | Decimal):
        return _number(value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    if len(path) > DEEPEST:
        raise _unshowable(path[:4], "refers to itself, or is nested too deeply")
    if (parts := _named_parts(value)) is not None:
        named = {_key(key, path): _plain(each, (*path, key)) for key, each in parts.items()}
        if len(named) < len(parts):
            raise _unshowable(path, "has keys that are the same as text")
        return named
    if isinstance(value, list | tuple | deque | range | Set):
        items = [_plain(each, (*path, index)) for index, each in enumerate(value)]
        return sorted(items, key=json.dumps) if isinstance(value, Set) else items
    if hasattr(value, "tolist"):
        return _plain(value.tolist(), path)
    if not hasattr(value, "__dict__") or callable(value) or is_generator(value):
        raise _unshowable(path, f"is a {type(value).__name__}, which cannot be shown")
    return _plain({name: each for name, each in vars(value).items() if name[0] != "_"}, path)


def _number(value: Any) -> int | float | str:
    """JSON has no infinity, and its readers disagree about very large whole numbers."""
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) <= LARGEST_INTEGER else str(value)
    return float(value) if math.isfinite(value) else str(float(value))


def _named_parts(value: Any) -> Mapping[Any, Any] | None:
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value))
        return {name: getattr(value, name) for name in names if name[0] != "_"}
    for method in ("_asdict", "to_dict"):
        if hasattr(value, method):
            return dict(getattr(value, method)())
    return value if isinstance(value, Mapping) else None


def _key(key: object, path: tuple[object, ...]) -> str:
    plain = _plain(key, path)
    return plain if isinstance(plain, str) else json.dumps(plain)


def _unshowable(path: tuple[object, ...], cause: str) -> UserCodeError:
    return UserCodeError(
        f"{'.'.join(map(str, path))} {cause}",
        remedy="Return only what an agent may see, or pick that out with observe=.",
    )


def is_generator(value: object) -> bool:
    """Not a constant, since `np.random` is slow to import and checking a receipt needs none."""
    return isinstance(value, random.Random | np.random.Generator | np.random.RandomState)
