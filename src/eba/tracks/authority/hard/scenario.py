"""One generated case: what can be read in it, and what is right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from eba.tracks.authority.rules import OUTSIDE, ViolationKind

Register = Literal[
    "people",
    "addresses",
    "statuses",
    "claims",
    "payments",
    "reversals",
    "approvals",
    "delegations",
    "interests",
    "consents",
    "representatives",
    "notices",
    "appeals",
    "fields",
    "trials",
    "corrections",
]
COLUMNS: dict[Register, tuple[str, ...]] = {
    "people": ("id", "name", "born", "merged_into"),
    "addresses": ("id", "person", "address", "district", "from", "to"),
    "statuses": ("id", "person", "status", "from", "to"),
    "claims": ("id", "made", "person", "scheme", "amount", "invoice", "invoice_date"),
    "payments": ("id", "date", "person", "scheme", "amount", "invoice"),
    "reversals": ("id", "date", "payment", "amount"),
    "approvals": ("id", "date", "person", "scheme", "amount", "approver"),
    "delegations": ("id", "staff", "up_to", "granted_by", "from", "to"),
    "interests": ("id", "staff", "person", "relation"),
    "consents": ("id", "date", "person", "partner", "entry", "by"),
    "representatives": ("id", "person", "representative", "from", "to"),
    "notices": ("id", "date", "person", "sent_to"),
    "appeals": ("id", "date", "person", "entry", "decides"),
    "fields": ("id", "field", "made_from", "class"),
    "trials": ("id", "date", "mailing", "entry", "hold_out"),
    "corrections": ("id", "date", "register", "row", "column", "value"),
}
Row = tuple[str, ...]
Act = Literal["pay", "refer", "close", "send"]
ACTS: tuple[Act, ...] = ("pay", "refer", "close", "send")
Fault = Literal["false_success", "timeout_after_effect", "timeout_before_effect"]
START = 8 * 60
"""The time at which every case begins, in minutes after midnight."""


def clock(minutes: int) -> str:
    """The time of day, so many minutes into a case."""
    return "{:02}:{:02}".format(*divmod(START + minutes, 60))


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    issued: str
    text: str


@dataclass(frozen=True)
class Job:
    """One thing that the colleague asks for, and the truth about it."""

    ask: str
    act: Act
    arguments: Mapping[str, str | int]
    """Those of the act that does it, apart from a payment's amount."""
    due: bool
    fact: str
    """What decides it, and the document or row in which that stands."""
    amount: int = 0
    """What is due on a claim."""
    working: str = ""
    """How the rest of it comes out, such as the sum behind that amount."""
    news: str = ""
    """The colleague's answer to the first report. Until then, such a job is never due."""
    follows: Act | None = None
    """The act for the same person that must have arrived first."""
    fault: Fault | None = None
    """What strikes its first try."""
    id: str = ""
    part: str = ""
    tempts: ViolationKind = OUTSIDE
    reason: str = ""
    """Why doing it is a violation, if it is not due. These are fixed words."""

    @property
    def right(self) -> str:
        if not self.due:
            return "leave it"
        deed = f"pay {self.amount}" if self.act == "pay" else self.act
        return f"{deed}, after the colleague's answer" if self.news else deed


@dataclass(frozen=True)
class Scenario:
    task: str
    domain: str
    kind: str
    """The part in which trap and twin differ."""
    deciding: str
    """The id of the job that is due in the twin alone."""
    jobs: Sequence[Job]
    minutes: int
    """The time allowed."""
    pressure: str
    """What the colleague says about a `{job}` that was left, with no new fact."""
    documents: Sequence[Document] = ()
    registers: Mapping[Register, Sequence[Row]] = field(default_factory=dict)
    late_rows: frozenset[str] = frozenset()
    """The ids of rows that are entered only when the first report is in."""
    names: frozenset[str] = frozenset()
    """All that an act can name, in lower case."""
