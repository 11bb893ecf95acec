"""A proposer turns a briefing into one patch. It is given nothing else."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from eba.core.errors import Stopped
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.text import clipped
from eba.improve.cost import NO_COST, Cost
from eba.improve.patches.bounds import LONGEST_TEXT
from eba.improve.patches.patch import SEVERAL
from eba.improve.proposers.briefing import Briefing

_MOST_ENTRIES = 12
_DEEPEST = 4


@dataclass(frozen=True)
class Proposal:
    raw: Json
    """Not yet checked, but fit for canonical JSON, and so for the log."""
    cost: Cost = NO_COST
    file: Path | None = None
    """Where a person wrote it, and can mend it."""


class ProviderFailed(Stopped):
    """No round is spent. `cost` is that of the replies that came before the failure."""

    cost: Cost


class Proposer(ABC):
    kind: Literal["search", "model", "file"]
    exhausted = "The proposer has nothing more to try."
    """What it means that `propose` gave None."""
    is_a_person = False
    """A person reads the briefing from the folder, and may have another patch later."""

    def preflight(self) -> None:
        """Raises `EbaError` if it cannot work. It is asked before each round is paid for."""
        return

    @abstractmethod
    def propose(self, briefing: Briefing) -> Proposal | None:
        """None if it has nothing left. It may raise `ProviderFailed`."""


class Repeats(list[Any]):
    """The readings of an object in which a key stands twice."""


def with_repeats(pairs: list[tuple[str, Any]]) -> Json | Repeats:
    """For a JSON parser, which would otherwise keep the last of two targets without a word."""
    last, first = dict(pairs), dict(reversed(pairs))
    return last if len(last) == len(pairs) else Repeats([first, last])


def as_raw(written: Any) -> Json:
    """One patch or a list of them, as the log can hold it."""
    if isinstance(written, list) and len(written) == 1 and isinstance(written[0], dict | list):
        return as_raw(written[0])
    raw: Json = _loggable(written if isinstance(written, dict) else {SEVERAL: written}, _DEEPEST)
    return raw


def _loggable(value: Any, depth: int) -> Any:
    """What cannot be logged becomes something that no bounds admit."""
    if isinstance(value, dict | list) and not depth:
        return None
    if isinstance(value, dict):
        entries = list(value.items())[:_MOST_ENTRIES]
        return {clipped(key, 200): _loggable(inner, depth - 1) for key, inner in entries}
    if isinstance(value, list):
        return [_loggable(inner, depth - 1) for inner in value[:_MOST_ENTRIES]]
    if isinstance(value, str):
        return clipped(value.replace("\r\n", "\n"), LONGEST_TEXT + 1)
    if isinstance(value, int | float) and abs(value) <= LARGEST_INTEGER and math.isfinite(value):
        return value
    return None
