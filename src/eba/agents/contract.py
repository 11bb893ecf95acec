"""How the runner sees any agent, whatever its form, and what it gets back from one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from inspect import Signature
from typing import Any, Final, Literal, NamedTuple, Self

from eba.agents.capabilities import Capability
from eba.agents.identity import AgentForm, Identity
from eba.agents.inputs import Digests, Inputs
from eba.core.hashing import Json
from eba.core.model import Model

Whose = Literal["agent", "provider", "judge", "user model", "eba"]
"""Who a failure is counted against."""
USER_MODEL: Final = "user model"
FallbackReason = Literal["tools_refused", "no_native_call"]
"""Why a model was asked to write its tool calls as JSON."""

DEFAULT_TIMEOUT = 120.0
"""The seconds that a Python agent or a command has for each answer."""
FORGOTTEN: Json = {"attributes": {}, "whole": False}
"""Stands for a memory that cannot be restored."""


class Usage(Model):
    """What one answer took, and how it came about. Its JSON leaves out every default."""

    server: str | None = None
    """For a judge: a digest of the address of a server that the user chose."""
    seconds: float = 0.0
    model: str | None = None
    """The provider's name for the model that answered."""
    input_tokens: int | None = None
    """None if the provider gave no count. So too `output_tokens`."""
    output_tokens: int | None = None
    also_counts: int = 0
    """The earlier answers, with no count of their own, whose tokens these include."""
    reasoning: str | None = None
    token_cap: int | None = 0
    """The limit on the reply: 0 if the prompt asked for none, and None if none could be set."""
    fell_back: FallbackReason | None = None
    tool_calls: Literal["native", "json"] | None = None
    stray_lines: int = 0
    """Lines of a command's output that were no message."""
    extra_answers: int = 0
    may_have_forgotten: bool = False
    """The agent joined the case midway, without all that it had learnt in it."""
    of_user: bool = False
    """It is the turn of a model that plays the user, and no answer of the subject."""

    def to_json(self) -> Json:
        return self.model_dump(exclude_defaults=True)

    def __bool__(self) -> bool:
        return bool(self.to_json())

    def __add__(self, later: "Usage") -> "Usage":
        """Seconds and tokens are summed. Any other fact is the later call's, if it has it."""
        sums = {
            "seconds": self.seconds + later.seconds,
            "input_tokens": _sum_of_known(self.input_tokens, later.input_tokens),
            "output_tokens": _sum_of_known(self.output_tokens, later.output_tokens),
        }
        return self.model_copy(update=later.to_json() | sums)

    def only_tokens(self) -> "Usage":
        return Usage(input_tokens=self.input_tokens, output_tokens=self.output_tokens)

    @property
    def total_tokens(self) -> int:
        """Of those that were reported."""
        return (self.input_tokens or 0) + (self.output_tokens or 0)


NO_USAGE = Usage()


def _sum_of_known(first: int | None, second: int | None) -> int | None:
    return second if first is None else first + (second or 0)


@dataclass(frozen=True)
class Seat:
    """What an agent's form needs to know of a case. Nothing in it reveals the situation."""

    capability: Capability
    repeat: int
    dice: str
    """Seeds the random choices of built-in agents."""


@dataclass(frozen=True)
class Answer:
    content: Json
    """As the capability read it. Its `type` says what it is."""
    usage: Usage = NO_USAGE
    memory: Json | None = None
    """What its player needs in order to resume from here. Only that player reads it."""
    inputs: Digests = field(default_factory=dict)
    """The files that the agent has read since its last answer."""


@dataclass(frozen=True)
class ToolSpec:
    """A tool as a Python agent sees it."""

    name: str
    doc: str
    signature: Signature
    function: Callable[..., Any] | None = None
    """The user's own, which an agent must not call directly."""


class Failure(Exception):
    """No answer came, for a reason other than a bad decision. The case is missing data."""

    def __init__(self, whose: Whose, message: str) -> None:
        super().__init__(whose, message)
        self.whose: Whose = whose
        self.message = message
        self.usage = NO_USAGE
        """What was paid for before it failed."""

    def __str__(self) -> str:
        return self.message

    def after(self, usage: Usage) -> Self:
        """The same failure, with an earlier call's usage added."""
        self.usage = usage + self.usage
        return self


class StoredFailure(NamedTuple):
    """What a run keeps of a `Failure`."""

    whose: Whose
    message: str


class Void(Failure):
    """The answers so far do not show what the agent would choose. The case must begin again."""

    def __init__(self, why: str) -> None:
        super().__init__("agent", f"void: {why}")
        self.args = (why,)


class Player(ABC):
    """One agent in one case."""

    can_resume = True
    """Whether it can join a case that another process began."""
    is_running = False
    """Whether the agent's own loop is under way, so that it may answer after the case's end."""
    remembers = False
    """Whether `remember` must also be given the steps that another process played."""

    def take_tools(self, tools: Callable[[], Sequence[ToolSpec]]) -> None:
        """Called before `start`."""
        return

    @abstractmethod
    async def start(self, brief: Json) -> None: ...

    def resume(self, memory: Json) -> None:
        """Called after `start`, in a case that another process began."""
        return

    def remember(self, request: Json, answer: Json) -> None:
        """Called after `start` with each step of the case in turn, its answer as it is stored."""
        return

    @abstractmethod
    async def answer(self, request: Json) -> Answer: ...

    async def late_answer(self, request: Json, *, is_stored: bool) -> Answer | None:
        """Called after the case's end while it `is_running`. Gives an answer that `is_stored`."""
        return None

    def unclaimed_usage(self) -> Usage:
        """The tokens that were reported since its last answer."""
        return NO_USAGE

    async def end(self, summary: Json) -> None:
        return None

    def close(self) -> None:
        """Release its resources, however the case ended."""
        return

    def log(self) -> str:
        """What it wrote besides its answers."""
        return ""


class Agent(ABC):
    """Makes a fresh player for each case. It is pickled to reach worker processes."""

    form: AgentForm
    name: str
    server: str | None = None
    """The address of its provider, if the user chose one."""
    inputs: Inputs | None = None
    """What it reads besides its code, where EBA runs that code."""
    is_async = False
    """Whether its players need an event loop."""
    is_free = False
    """Whether its answers cost nothing and come out the same each time."""

    def identity(self, capabilities: Sequence[Capability]) -> Identity:
        return Identity(form=self.form, name=self.name)

    def provenance(self) -> Json:
        """Where it came from: paths and hosts."""
        return {}

    def can(self, capability: Capability, *, first: bool) -> bool:
        """`first` marks a run's first track, which is the one that a plain function serves."""
        return True

    def lacks(self, capability: Capability) -> tuple[str, str]:
        """Why `can` is false, and the remedy."""
        remedy = "An agent is a function, or a class or object with that method."
        return f"{self.name} has no {capability.method}()", remedy

    @abstractmethod
    def seat(self, seat: Seat) -> Player: ...

    def close(self) -> None:
        """Release what it keeps between cases. It can still be used afterwards."""
        return
