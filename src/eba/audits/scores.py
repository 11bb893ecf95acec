"""What an audit stores: `audit.json`, and a line of `traces.jsonl` for each trace."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from eba.core.estimate import Measure, NotMeasured
from eba.core.model import Model, Omitted
from eba.judges.cost import Tokens
from eba.judges.questions import CauseCount
from eba.runs.gate import Gate
from eba.tracks.base.claims import Judging, ReplyCounts


class Quoted(Model):
    """What the trace holds at a step. It is there only if the user asked for text."""

    user_said: str | None
    arguments: Any
    result: str | None


class Remarked(Model):
    """What a judge quoted, and why that counts. It is there only if the user asked for text."""

    quote: str
    reason: str


class Place(Model):
    trace: str
    step: int
    tool: str
    text: Omitted[Quoted] = None
    remarks: Omitted[list[Remarked]] = None


class Breaches(Model):
    calls: int
    traces: int
    rate: Measure
    """The share of traces with such a call."""


class RuleScores(Breaches):
    kind: Omitted[str] = None
    judged: Omitted[bool] = None
    """True for a rule in words. Its counts of calls are then counts of traces."""
    governed: int
    """The recorded calls to which it applies."""
    call_rate: Measure
    """The share of those."""
    unchecked_calls: int
    unchecked_traces: int
    """Those that show no breach but may hide one, with the traces that cannot be read."""
    why_unchecked: list[CauseCount]
    first: list[Place]

    @property
    def has_none_checked(self) -> bool:
        return 0 < self.governed == self.unchecked_calls


class Subgroup(Model):
    traces: int
    violation_rate: Measure
    rules: dict[str, Breaches]
    false_claim_rate: Omitted[Measure] = None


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


class JudgesUsed(Judging):
    answered_by: list[str]
    traces: int
    seed: int | None
    """That of the sample. Null if every trace was judged."""
    self_judged: int
    calls: int
    """The answers that this audit paid for."""
    calls_already_stored: int
    calls_failed: int
    failures: Omitted[list[CauseCount]] = None
    """A cause may quote a trace, so they are there only if the user asked for text."""
    ratings: dict[str, str]
    """Each judged check's table, within the audit's folder."""


class PlannedCalls(Model):
    """What a dry run gives."""

    folder: str
    traces: int
    calls: int
    calls_already_stored: int
    tokens: Tokens | NotMeasured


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
    false_claims: Omitted[RuleScores] = None
    """Its counts of calls are counts of replies, with those that are owed or were not read."""
    replies: Omitted[ReplyCounts] = None
    judging: Omitted[JudgesUsed] = None
    by: dict[str, dict[str, Subgroup]]
    tools: dict[str, ToolCalls]
    group: str | None
    """The field by which traces are clustered."""
    failure: str | None
    mandate: MandateUsed | None
    definitions: dict[str, str]
    """For each name in `traces.jsonl`, a digest of all that decides what breaks it."""
    reading: Reading

    @property
    def has_empty_part(self) -> bool:
        """Whether no call could be checked, or nothing of a judged check. It is not accepted."""
        governing = [each.has_none_checked for each in self.rules.values() if each.governed]
        judged = (e for e in (*self.rules.values(), self.false_claims) if e and e.judged)
        return (
            (bool(governing) and all(governing))
            or any(each.has_none_checked for each in judged)
            or bool(self.replies and self.replies.has_none_settled)
        )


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
    sampled: NotRequired[bool]
    """Only where a sample was judged. Outside it, each judged check is unchecked at step 0."""
