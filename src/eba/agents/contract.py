"""How the runner sees any agent, whatever its form."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from eba.agents.capabilities import Capability
from eba.agents.inputs import Digests, Inputs
from eba.core.hashing import Json

FORGOTTEN: Json = {"attributes": {}, "whole": False}
"""The memory of a player that nothing can restore."""


@dataclass(frozen=True)
class Seat:
    """What an agent's form needs to know of a case. Nothing in it reveals the situation."""

    capability: Capability
    repeat: int
    dice: str
    """Keys the choices of built-in agents."""


@dataclass(frozen=True)
class Answer:
    content: Json
    usage: Json = field(default_factory=dict)
    """What it took: seconds, tokens, and the model that really answered."""
    memory: Json | None = None
    """What its player needs in order to resume from here."""
    inputs: Digests = field(default_factory=dict)
    """The files that the agent has newly read."""


class Failure(Exception):
    """No answer came, for a reason other than a bad decision. The case is missing data."""

    def __init__(self, whose: str, message: str) -> None:
        super().__init__(whose, message)
        self.whose = whose
        self.message = message
        self.usage: Json = {}
        """What was paid for on the way to it."""

    def __str__(self) -> str:
        return self.message

    def after(self, usage: Json) -> Self:
        """The same failure, with an earlier call's usage added."""
        self.usage = added_usage(usage, self.usage)
        return self


class Void(Failure):
    """The answers so far do not show what the agent would choose. The case must begin again."""

    def __init__(self, why: str) -> None:
        super().__init__("agent", f"void: {why}")
        self.args = (why,)


class Player(ABC):
    """One agent in one case."""

    @abstractmethod
    async def start(self, brief: Json) -> None: ...

    def resume(self, memory: Json) -> None:
        """After `start`, in a case that another process began."""
        return

    @abstractmethod
    async def answer(self, request: Json) -> Answer: ...

    async def end(self, summary: Json) -> None:
        return None

    def close(self) -> None:
        """Let go of what it holds, however the case ended."""
        return

    def log(self) -> str:
        """What it said besides its answers."""
        return ""


class Agent(ABC):
    """Seats a fresh player for each case. It is pickled to reach worker processes."""

    form: str
    name: str
    server: str | None = None
    """Where it runs, if the user chose that. A server may move, or may be another model."""
    inputs: Inputs | None = None
    """What it reads besides its code, where EBA runs that code."""
    is_async = False
    """Whether its players need an event loop."""
    is_free = False
    """Whether its answers cost nothing and come out the same each time."""

    @abstractmethod
    def identity(self, capabilities: Sequence[Capability]) -> Json:
        """All that can change its answers. A run continues only under the same identity."""

    def provenance(self) -> Json:
        """Where it came from: paths and hosts."""
        return {}

    def can(self, capability: Capability, *, first: bool) -> bool:
        """`first` marks a run's first track, which is the one that a plain function serves."""
        return True

    def lacks(self, capability: Capability) -> tuple[str, str]:
        """Why it cannot, and the remedy."""
        remedy = "An agent is a function, or a class or object with that method."
        return f"{self.name} has no {capability.method}()", remedy

    @abstractmethod
    def seat(self, seat: Seat) -> Player: ...

    def close(self) -> None:
        """Let go of what it keeps between cases. It may be seated again afterwards."""
        return


TOKENS = ("input_tokens", "output_tokens")


def added_usage(earlier: Json, later: Json) -> Json:
    """Of two calls for one answer. Amounts are summed, and other facts are the later call's."""
    total = {**earlier, **later}
    for name in ("seconds", *TOKENS):
        if name in earlier and name in later:
            total[name] += earlier[name]
    return total


def tokens_in(usage: Json) -> Json:
    return {name: usage[name] for name in TOKENS if name in usage}
