"""What the two kinds of judged check share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from eba.audits.judged import WHOLE_TRACE, Remark
from eba.core.limits import LONGEST_JUDGED_TRACE
from eba.judges.judge import Question
from eba.traces.trace import Trace
from eba.tracks.base.claims import Verdicts

JUDGE_FAILED = "the judge failed"
TOO_LONG = f"the trace has over {LONGEST_JUDGED_TRACE:,} characters, too many for a judge"


@dataclass
class Outcome:
    """Of one check on one trace."""

    governed: int
    broke: dict[int, list[Remark]] = field(default_factory=dict)
    unchecked: dict[int, str] = field(default_factory=dict)
    """Why, by step."""
    doubts: dict[int, list[Remark]] = field(default_factory=dict)
    replies: Sequence[str] = ()
    """Each one's status, where claims were checked."""

    @classmethod
    def not_checked(cls, why: str) -> "Outcome":
        return cls(1, unchecked={WHOLE_TRACE: why})


class Check(Protocol):
    """One check of one trace."""

    trace: Trace
    questions: Sequence[Question]

    def outcome(self, verdicts: Verdicts) -> Outcome: ...
