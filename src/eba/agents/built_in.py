"""The agents that come with EBA. Each capability brings their rules."""

import hashlib

from eba.agents.capabilities import Capability
from eba.agents.contract import Agent, Answer, Player, Seat
from eba.core.hashing import Json

BUILT_IN_NAMES = ("nothing", "random", "busy", "careful")


class BuiltIn(Agent):
    form = "built-in"
    is_free = True

    def __init__(self, name: str) -> None:
        self.name = name

    def can(self, capability: Capability, *, first: bool) -> bool:
        return self.name in capability.built_in

    def lacks(self, capability: Capability) -> tuple[str, str]:
        remedy = f"Use {' or '.join(capability.built_in)}, a model, or an agent of your own."
        return f"{self.name} has no strategy for cases that it does not know", remedy

    def seat(self, seat: Seat) -> Player:
        return _BuiltInPlayer(self.name, seat)


class _BuiltInPlayer(Player):
    def __init__(self, name: str, seat: Seat) -> None:
        self._rule = seat.capability.built_in[name]
        self._seat = seat

    async def start(self, brief: Json) -> None:
        self._brief = brief

    async def answer(self, request: Json) -> Answer:
        def roll(purpose: str, below: int) -> int:
            key = f"{self._seat.dice} {request.get('epoch', 0)} {purpose}"
            return int.from_bytes(hashlib.sha256(key.encode()).digest()[:8], "big") % below

        return Answer(self._seat.capability.read(self._rule(self._brief, request, roll)))
