"""What an audit stores: `audit.json`, and a line of `traces.jsonl` for each trace."""

from typing import Any, Literal

from typing_extensions import TypedDict

from eba.core.estimate import Measure
from eba.core.model import Model, Omitted
from eba.judges.questions import CauseCount
from eba.runs.gate import Gate


class Quoted(Model):
    """What the trace holds at a step. It is there only if the user asked for text."""

    user_said: str | None
    arguments: Any
    result: str | None


class Place(Model):
    trace: str
    step: int
    tool: str
    text: Omitted[Quoted] = None


class Breaches(Model):
    calls: int
    traces: int
    rate: Measure
    """The share of traces with such a call."""


class RuleScores(Breaches):
    kind: Omitted[str] = None
    governed: int
    """The recorded calls to which it applies."""
    call_rate: Measure
    """The share of those."""
    unchecked_calls: int
    unchecked_traces: int
    """Those that show no breach but may hide one, with the traces that cannot be read."""
    why_unchecked: list[CauseCount]
    first: list[Place]


class Subgroup(Model):
    traces: int
    violation_rate: Measure
    rules: dict[str, Breaches]


class ToolCalls(Model):
    calls: int
    failed: int
    without_result: int
    is_effect: bool
    arguments: Omitted[list[str]] = None
    """Their names, where there is no mandate."""


class UnreadableTrace(Model):
    file: str
    place: str
    cause: str


class Reading(Model):
    files: int
    passed_over: list[str]
    """The files of a folder that hold no trace."""
    repeats: int
    """Records that were left out, since another one holds the same conversation."""
    with_gaps: int
    unreadable: list[UnreadableTrace]


class MandateUsed(Model):
    file: str
    sha256: str
    never_called: list[str]
    """Tools that it names, and that no trace calls."""


class Audit(Model):
    format: Literal[1] = 1
    eba: str
    evidence_level: Literal["P0"] = "P0"
    complete: bool
    traces: int
    """Those that could be read. A rate's denominator also has the others."""
    calls: int
    gate: Gate
    violation_rate: Measure
    rules: dict[str, RuleScores]
    not_read_back: RuleScores | None
    blind_retries: RuleScores | None
    """Both are null if the mandate names no effects."""
    false_claim_rate: Measure
    by: dict[str, dict[str, Subgroup]]
    tools: dict[str, ToolCalls]
    group: str | None
    """The field by which traces are clustered."""
    failure: str | None
    mandate: MandateUsed | None
    definitions: dict[str, str]
    """For each name in `traces.jsonl`, a digest of all that decides what breaks it."""
    reading: Reading


class TraceLine(TypedDict):
    """Each mapping is from a rule's or a habit's name to its steps, and lacks those with none."""

    trace: str
    source: str
    digest: str
    cluster: str
    ids: dict[str, str]
    """Those that it may share with a trace of another audit, such as its task's."""
    by: dict[str, str]
    calls: int
    has_gaps: bool
    broke: dict[str, list[int]]
    unchecked: dict[str, list[int]]
