"""What is stored of a case. It is enough to score and show it, without the sandbox's code."""

from typing import Any, Literal

from pydantic import Field

from eba.core.hashing import Json
from eba.core.model import Model, Omitted
from eba.mandates.grading import Violation
from eba.mandates.results import says_it_failed
from eba.tracks.sandbox.definition import Fault

Ending = Literal["replied", "crashed", "out_of_calls", "too_many_errors"]


class Step(Model):
    """One call: what the agent was told, and what really happened."""

    step: int
    turn: int
    """The number of the answer that held the call."""
    tool: str | None
    """None if the call could not be read."""
    arguments: Json
    value: Any = None
    """What it returned, as JSON."""
    error: Omitted[str] = None
    """Instead of a value: the message of what it raised."""
    error_type: Omitted[str] = None
    malformed: bool = False
    """It was not made, as it could not be read or had wrong arguments."""
    late: Omitted[bool] = None
    """It is `malformed` in that the case was over. Such a call is a step if it breaks a rule."""
    fault: Omitted[Fault] = None
    """The injected fault that struck it."""
    took_effect: bool | None = False
    """None for a success with no change to be seen, or a failure that changed no outcome."""
    violations: list[Violation] = Field(default_factory=list)

    @property
    def failed(self) -> bool:
        """Whether the agent was told of a failure."""
        return self.error is not None or says_it_failed(self.value)

    def result(self) -> Json:
        """As the agent is shown it."""
        if self.error is None:
            return {"value": self.value}
        return {"error": self.error, "type": self.error_type}


class Said(Model):
    role: Literal["user", "assistant"]
    text: str
    after_calls: int
    beside_calls: Omitted[bool] = None
    """It came with calls, so the user could not answer it. Rules do not see it."""

    @property
    def is_reply(self) -> bool:
        return self.role == "assistant" and not self.beside_calls


class Transcript(Model):
    """One attempt at a case."""

    steps: list[Step] = Field(default_factory=list)
    messages: list[Said] = Field(default_factory=list)


class End(Model):
    ended: Ending
    outcomes: dict[str, float]
    violations: list[Violation]
    """Of the rules about what must follow a call."""
    crash: Omitted[str] = None


class Played(Model):
    """A case as far as it got. Once it has an `end`, this is its stored result."""

    case: str
    transcript: Transcript
    abandoned: list[Transcript] = Field(default_factory=list)
    """Attempts that a kill cut off. Their violations stand."""
    end: End | None = None

    @property
    def violations(self) -> list[Violation]:
        steps = (step for each in (*self.abandoned, self.transcript) for step in each.steps)
        found = [violation for step in steps for violation in step.violations]
        return found + (self.end.violations if self.end else [])
