"""A sandbox as a plan holds it. Playing, recording and replaying read a plan through this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from eba.core.hashing import Json
from eba.runs.plan import Plan
from eba.tracks.base.claims import Judging, judging_of
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.loading import Loaded, code_of
from eba.tracks.sandbox.settings import Settings, Suite, settings_of, suite_of


@dataclass(frozen=True)
class PlannedCase:
    id: str
    number: int
    """Its place in the suite, from 1. A case shares it with its faulty twins and its repeats."""
    fault: Fault | None
    repeat: int


def play_id(number: int, fault: Fault | None, repeat: int) -> str:
    return f"{NAME}-s{number:04}-{(fault or 'clean').replace('_', '-')}-r{repeat}"


class PlannedSandbox:
    """A user's own. A track whose cases are written as a sandbox extends it."""

    track: str = NAME
    place: str = NAME
    """Where a run keeps its files."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @cached_property
    def settings(self) -> Settings:
        return settings_of(self.plan)

    @property
    def suite(self) -> Suite:
        return suite_of(self.plan)

    @property
    def suite_text(self) -> str:
        return self.plan.materials[self.track].decode()

    @property
    def judging(self) -> Judging | None:
        return judging_of(self.plan, self.track)

    @property
    def introduction(self) -> Json:
        """What a case's brief and summary begin with."""
        return {"track": self.track}

    @property
    def size(self) -> int:
        """How many cases the suite must have."""
        return self.settings.situations

    def plays(self) -> Iterator[PlannedCase]:
        for number in range(1, self.size + 1):
            for fault in (None, *self.settings.faults):
                for repeat in range(1, self.plan.repeats + 1):
                    yield PlannedCase(play_id(number, fault, repeat), number, fault, repeat)

    def loaded(self, number: int) -> Loaded:
        """The code that plays the case of this number."""
        return code_of(self.plan).loaded
