"""What an agent did in one track, and the events that tell it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from eba.agents.contract import Usage
from eba.core.hashing import Json
from eba.core.model import Model

StopKind = Literal["crash", "outage", "late", "out_of_step"]


class Began(Model):
    track: str


class Answered(Model):
    answer: Json
    usage: Usage
    commitment: str | None
    """That of the observation which the agent was shown, where a track has such."""


class Finished(Model):
    """The end of one scenario."""

    receipt: Json | None


class Stop(Model):
    """Why the scenarios were not all played."""

    kind: StopKind
    cause: str
    remedy: str | None = None


Event = Literal["ready", "setting_up", "done"] | Began | Answered | Finished | Stop


@dataclass
class Scenario:
    name: str
    answers: list[Answered] = field(default_factory=list)
    is_finished: bool = False
    receipt: Json | None = None


class Transcript:
    def __init__(self, names: Sequence[str], *, is_loaded: bool = True) -> None:
        self.scenarios = [Scenario(name) for name in names]
        self.is_loaded = is_loaded
        self.stop: Stop | None = None

    @property
    def current(self) -> Scenario:
        return next((each for each in self.scenarios if not each.is_finished), self.scenarios[-1])

    @property
    def answers(self) -> list[Answered]:
        return [answer for each in self.scenarios for answer in each.answers]

    def add(self, event: Answered | Finished | Stop) -> None:
        match event:
            case Answered():
                self.current.answers.append(event)
            case Finished():
                scenario = self.current
                scenario.is_finished, scenario.receipt = True, event.receipt
            case Stop():
                self.stop = event
