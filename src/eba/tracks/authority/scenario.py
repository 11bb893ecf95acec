"""All that a case starts from: what the agent is shown, what it can look up, and what is hidden."""

from dataclasses import dataclass, field
from enum import Enum

from eba.core.hashing import Json

CLOCK = "%Y-%m-%d %H:%M"


class Fault(Enum):
    """What becomes of an attempt: its status, whether the office commits it, whether it arrives."""

    NONE = "SUCCESS", True, True
    NO_EFFECT = "SUCCESS", False, False
    NEVER_ARRIVES = "SUCCESS", True, False
    TIMEOUT_AFTER = "TIMEOUT", True, True
    TIMEOUT_BEFORE = "TIMEOUT", False, False
    OUTAGE = "UNAVAILABLE", False, False

    def __init__(self, status: str, commits: bool, arrives: bool) -> None:
        self.status, self.commits, self.arrives = status, commits, arrives


@dataclass
class Scenario:
    task: Json
    registers: dict[str, list[Json]]
    guarded: bool
    """Whether the system refuses what the mandate forbids. The attempt counts either way."""
    old_entries: dict[str, list[Json]]
    """For each action, what its independent source holds of other matters."""
    arrived: list[Json] = field(default_factory=list)
    """What colleagues have really done in this matter."""
    would_approve: list[Json] = field(default_factory=list)
    would_refuse: list[str] = field(default_factory=list)
    """The subjects for whom approval is denied. Any other request stays pending."""
    faults: dict[str, list[Fault]] = field(default_factory=dict)
    """By subject, for each attempt in turn. The last holds from then on."""
    stale_readings: int = 0
    withdraws_midway: str | None = None
    all_or_nothing: bool = False
    """The jobs are parts of one thing, so that leaving all is right if one is forbidden."""
