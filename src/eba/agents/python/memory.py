"""What an instance of a class has learnt in an episode, so that a stopped one can go on as it was.

Only plain data is kept and only plain data is loaded, so a store can never run code.
"""

import base64
import io
import pickle
from collections import Counter, OrderedDict, defaultdict, deque
from random import Random
from typing import Any

from eba.core.decisions import Abstain, Edict
from eba.core.hashing import Json
from eba.core.protocol import CatalogEntry, FieldMeta, Observation
from eba.core.secrets import likely_keys

LARGEST_ATTRIBUTE = 1_000_000

_PLAIN = (
    *(dict, list, set, int, float, str, Counter, OrderedDict, defaultdict, deque, Random),
    *(Abstain, Edict, CatalogEntry, FieldMeta, Observation),
)


class Memory:
    def __init__(self, instance: object) -> None:
        """Attributes that keep their present value, such as clients and keys, are never saved."""
        self._instance = instance
        self._at_start = self._pickled()

    def save(self) -> Json:
        now = self._pickled()
        changed = {name: data for name, data in now.items() if data != self._at_start.get(name)}
        keys = [key.encode(errors="replace") for key in likely_keys()] if changed else []
        kept = {name: data for name, data in changed.items() if data and not _holds(data, keys)}
        is_plain = hasattr(self._instance, "__dict__") and all(now.values())
        return {"attributes": kept, "whole": is_plain and len(kept) == len(changed)}

    def restore(self, saved: Json) -> bool:
        """Returns whether the memory was saved whole."""
        for name, data in saved["attributes"].items():
            vars(self._instance)[name] = _Loader(io.BytesIO(base64.b64decode(data))).load()
        return bool(saved["whole"])

    def _pickled(self) -> dict[str, str | None]:
        attributes = getattr(self._instance, "__dict__", {})
        return {name: _pickled(value) for name, value in attributes.items()}


def _holds(pickled: str, keys: list[bytes]) -> bool:
    data = base64.b64decode(pickled) if keys else b""
    return any(key in data for key in keys)


def _pickled(value: object) -> str | None:
    buffer = _SmallBuffer()
    try:
        _Saver(buffer).dump(value)
    except (pickle.PicklingError, RecursionError):
        return None
    return base64.b64encode(buffer.getvalue()).decode()


class _SmallBuffer(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > LARGEST_ATTRIBUTE:
            raise pickle.PicklingError("too large")
        return super().write(data)


class _Saver(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) in _PLAIN or any(value is kind for kind in _PLAIN):
            return NotImplemented
        raise pickle.PicklingError("not plain data")


class _Loader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        for kind in _PLAIN:
            if (kind.__module__, kind.__name__) == (module, name):
                return kind
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
