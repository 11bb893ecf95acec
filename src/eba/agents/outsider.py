"""An agent that plays from outside: in its own loop, over HTTP or over MCP."""

from collections.abc import Sequence

from eba.agents.capabilities import Capability
from eba.agents.contract import Agent, Player, Seat
from eba.core.errors import EbaError
from eba.core.hashing import Json


class Outsider(Agent):
    """The subject of a hosted plan. EBA never calls it, and knows it by name alone."""

    form = "hosted"

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or not 0 < len(name) <= 200 or not name.isprintable():
            raise EbaError("an agent's name must be 1 to 200 printable characters")
        self.name = name

    def identity(self, capabilities: Sequence[Capability]) -> Json:
        return {"form": self.form, "name": self.name}

    def seat(self, seat: Seat) -> Player:
        raise EbaError(f"{self.name} drives its own cases, and cannot be called")
