"""Keeps keys out of what an agent answers and prints."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from eba.agents.capabilities import Capability
from eba.core.hashing import Json
from eba.core.secrets import likely_keys, redacted

_STREAMS = ("stdout", "stderr")
_calls_under_way: list[None] = []


def read_without_keys(capability: Capability, answer: object, keys: Mapping[str, str]) -> Json:
    # Text first, since reading may cut it short in the middle of a key.
    whole = redacted(answer, keys) if isinstance(answer, str) else answer
    return dict(redacted(capability.read(whole), keys))


class _Masked:
    def __init__(self, stream: Any) -> None:
        self.unmasked = stream

    def write(self, text: str, /) -> int:
        self.unmasked.write(redacted(text, likely_keys()))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unmasked, name)


@contextmanager
def masked_output() -> Iterator[None]:
    """An async agent's calls overlap, so the streams are put back when the last has ended."""
    for name in _STREAMS:
        if (stream := getattr(sys, name)) and not isinstance(stream, _Masked):
            setattr(sys, name, _Masked(stream))
    _calls_under_way.append(None)
    try:
        yield
    finally:
        _calls_under_way.pop()
        for name in () if _calls_under_way else _STREAMS:
            if isinstance(stream := getattr(sys, name), _Masked):
                setattr(sys, name, stream.unmasked)
