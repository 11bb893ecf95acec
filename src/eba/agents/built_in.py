"""The agents that come with EBA. Each capability brings their rules."""

import hashlib

from eba.agents.capabilities import Capability
from eba.agents.contract import Agent, Answer, Player, Seat
from eba.core.hashing import Json

BUILT_IN_NAMES = ("nothing", "random", "busy", "careful")
"""Those that stand beside a subject."""
ALL_BUILT_IN_NAMES = (*BUILT_IN_NAMES, "trialist", "hasty", "naive")
"""With those that only some worlds have, and that play only as the subject."""


class BuiltIn(Agent):
    form = "built-in"
    is_free = True

    def __init__(self, name: str) -> None:
        self.name = name

    def can(self, capability: Capability, *, first: bool) -> bool:
        return self.name in capability.built_in_names

    def lacks(self, capability: Capability) -> tuple[str, str]:
        remedy = f"Use {' or '.join(capability.built_in_names)}, a model, or an agent of your own."
        return f"{self.name} has no strategy for cases that it does not know", remedy

    def seat(self, seat: Seat) -> Player:
        has_memory = self.name in seat.capability.policies
        return (_PolicyPlayer if has_memory else _BuiltInPlayer)(self.name, seat)


class _PolicyPlayer(Player):
    remembers = True

    def __init__(self, name: str, seat: Seat) -> None:
        self._begin, self._read = seat.capability.policies[name], seat.capability.read
        self._latest: Json | None = None

    async def start(self, brief: Json) -> None:
        self._policy = self._begin(brief)

    def remember(self, request: Json, answer: Json) -> None:
        self._show(request)

    async def answer(self, request: Json) -> Answer:
        self._show(request)
        return Answer(self._read(self._policy.decide()))

    def _show(self, request: Json) -> None:
        if request is not self._latest:
            self._latest = request
            self._policy.observe(request)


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
