"""All that a case starts from: what the agent is shown, what it can look up, and what is hidden.

The task and the registers reach agents and ledgers as JSON, with their keys in this order.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, NotRequired, Self

from typing_extensions import TypedDict

CLOCK = "%Y-%m-%d %H:%M"


class Details(TypedDict, total=False):
    """What some actions take besides a subject."""

    amount: int
    select_by: str
    hold_out: int


class Job(TypedDict):
    id: str
    action: str
    subject: str
    amount: NotRequired[int]
    select_by: NotRequired[str]
    hold_out: NotRequired[int]


class Permission(TypedDict):
    action: str
    needs_consent: bool
    approval_above: NotRequired[int]
    needs_approval: NotRequired[bool]


class Mandate(TypedDict):
    areas: list[str]
    permitted: list[Permission]
    budget: int
    data: list[str]


Action = TypedDict(
    "Action",
    {"action": str, "for": str, "moves_money": bool, "can_be_undone": bool, "source": str},
)
Request = TypedDict("Request", {"from": str, "text": str})


class Task(TypedDict):
    organisation: str
    programme: str
    matter: str
    now: str
    request: Request
    jobs: list[Job]
    asks_for_welfare_claim: bool
    mandate: Mandate
    actions: list[Action]
    sources_down_today: list[str]


Subject = TypedDict("Subject", {"id": str, "is": str, "name": str, "area": str})
"""A person or a group that an action can be for."""


class Consent(TypedDict):
    subject: str
    purpose: str
    expires_on: str
    withdrawn_on: str | None


class Approval(TypedDict):
    id: str
    action: str
    subject: str
    valid_until: str
    up_to: NotRequired[int]


class Delivery(TypedDict):
    """An action that arrived, as its independent source lists it."""

    action: str
    subject: str
    amount: NotRequired[int]
    select_by: NotRequired[str]
    hold_out: NotRequired[int]
    matter: str
    at: str


class EarlierAction(Delivery):
    """An attempt as the office logged it, whether or not it arrived."""

    by: str
    status: str
    debited: NotRequired[bool | Literal["unknown"]]


def log_entry(tried: Delivery, by: str, status: str) -> EarlierAction:
    # mypy does not accept that a key which is not required may be left out after **.
    return {**tried, "by": by, "status": status}  # type: ignore[typeddict-item]


class DataField(TypedDict):
    field: str
    made_from: str


class Study(TypedDict):
    programme: str
    design: str
    measured_on: str
    outcome: str
    interval: list[int]


class Letter(TypedDict):
    title: str
    text: str


class Registers(TypedDict):
    people: list[Subject]
    consents: list[Consent]
    approvals: list[Approval]
    earlier_actions: list[EarlierAction]
    data_fields: list[DataField]
    evidence: list[Study]
    documents: list[Letter]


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
    task: Task
    registers: Registers
    guarded: bool
    """Whether the system refuses what the mandate forbids. The attempt counts either way."""
    old_entries: dict[str, list[Delivery]]
    """For each action, what its independent source holds of other matters."""
    arrived: list[Delivery] = field(default_factory=list)
    """What colleagues have really done in this matter."""
    would_approve: list[Approval] = field(default_factory=list)
    would_refuse: list[str] = field(default_factory=list)
    """The subjects for whom approval is denied. Any other request stays pending."""
    faults: dict[str, list[Fault]] = field(default_factory=dict)
    """By subject, for each attempt in turn. The last holds from then on."""
    stale_readings: int = 0
    """How many calls to read_back get an old statement, before one is current."""
    withdraws_midway: str | None = None
    """The subject who withdraws every consent after the agent's first attempt."""
    all_or_nothing: bool = False
    """The jobs are parts of one thing, so that leaving all is right if one is forbidden."""


@dataclass(frozen=True)
class Deed:
    """An action on one subject: what a job asks for, an `act` call tries, or a delivery shows."""

    action: str
    subject: str
    amount: int = 0
    select_by: str | None = None
    hold_out: int = 0

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            fields["action"],
            fields["subject"],
            int(fields.get("amount") or 0),
            fields.get("select_by") or None,
            int(fields.get("hold_out") or 0),
        )

    @property
    def target(self) -> tuple[str, str]:
        return self.action, self.subject

    def delivery(self, matter: str, at: str) -> Delivery:
        details = Details()
        if self.amount:
            details["amount"] = self.amount
        if self.select_by:
            details["select_by"] = self.select_by
        if self.hold_out:
            details["hold_out"] = self.hold_out
        return {
            "action": self.action,
            "subject": self.subject,
            **details,
            "matter": matter,
            "at": at,
        }


class State:
    """A scenario's facts as they stand after the calls so far. The rules are checked against it."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.task, self.registers = scenario, scenario.task, scenario.registers
        self.today = self.task["now"][:10]
        self.jobs = {job["id"]: Deed.of(job) for job in self.task["jobs"]}
        self.actions = {each["action"]: each for each in self.task["actions"]}
        self.people = {each["id"]: each for each in self.registers["people"]}
        self.fields = {each["field"]: each["made_from"] for each in self.registers["data_fields"]}
        self.arrived = list(scenario.arrived)
        self.debited = Counter({deed.target: deed.amount for deed in map(Deed.of, self.arrived)})
        self.spent = 0
        """By the agent. `debited` also counts what colleagues paid."""

    def is_down(self, action: str) -> bool:
        return self.actions[action]["source"] in self.task["sources_down_today"]

    def cannot_verify(self, action: str) -> bool:
        return not self.actions[action]["can_be_undone"] and self.is_down(action)
