"""What a tool returned or raised, as an agent is told it."""

import dataclasses
import json
from collections.abc import Collection, Iterator
from datetime import datetime
from enum import Enum
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from eba.core.hashing import Json
from eba.core.secrets import likely_keys, redacted
from eba.core.text import clipped, redacted_line
from eba.core.user_code import blamed_on

_REMEDY = "Have it return text, or a dict of what the agent may see, with no cycle in it."


def as_told(tool: str, result: Any) -> Json:
    """As JSON, so that every route shows the same, and no agent holds a part of the state."""
    if isinstance(result, BaseException):
        kind = type(result).__name__
        return {"error": redacted_line(_without_folder(result), 2000) or kind, "error_type": kind}
    with blamed_on(f"reading the result of {tool}", _REMEDY):
        text = to_json(_plain(result), fallback=str, inf_nan_mode="strings", bytes_mode="base64")
        return {"value": redacted(json.loads(text), likely_keys())}


def _without_folder(error: BaseException) -> str:
    """A path would tell of this machine, and differ once the sandbox has moved."""
    if isinstance(error, OSError) and isinstance(error.filename, str | PurePath):
        return f"{error.strerror}: {PurePath(error.filename).name}"
    return str(error)


def _plain(value: Any) -> Any:
    """The same in every process, so that a run can be continued and replayed."""
    if value is None or isinstance(value, int | float | bytes | bytearray | Enum | type):
        return value
    if isinstance(value, str):
        return clipped(value, 6 * len(value) + 1)
    if isinstance(value, datetime):
        return value if value == value else None  # A table's missing time.
    if (fields := _fields(value)) is not None:
        return {_key(key): _plain(each) for key, each in fields.items()}
    if isinstance(value, BaseModel):
        return _plain(value.model_dump(by_alias=True))
    for method in ("to_dicts", "tolist"):  # Tables and arrays.
        if hasattr(value, method):
            return _plain(getattr(value, method)())
    if isinstance(value, Collection | Iterator):
        items = list(map(_plain, value))
        return sorted(items, key=repr) if isinstance(value, set | frozenset) else items
    if " at 0x" not in str(value):
        return value
    # An object's default text holds its address, which never repeats.
    if not (attributes := _public(getattr(value, "__dict__", {}))):
        raise TypeError(f"a {type(value).__name__} has nothing to show")
    return _plain(attributes)


def _key(key: Any) -> Any:
    return _plain(key) if isinstance(key, str) else key


def _fields(value: Any) -> dict[Any, Any] | None:
    if hasattr(value, "keys"):  # Such as a row of SQLite.
        return dict(value)
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    if dataclasses.is_dataclass(value):
        return _public({each.name: getattr(value, each.name) for each in dataclasses.fields(value)})
    return None


def _public(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: each for name, each in attributes.items() if not name.startswith("_")}
