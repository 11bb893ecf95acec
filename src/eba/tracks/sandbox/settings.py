"""What a plan fixes of a sandbox: its public settings, and the suite in its material."""

from functools import lru_cache
from typing import Literal

from eba.core.hashing import Json
from eba.core.model import Model, Omitted
from eba.runs.plan import Plan
from eba.runs.track import SEAL_KEY
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.definition import Fault


class OutcomeSettings(Model):
    better: Literal["higher", "lower"]
    limits: tuple[float, float] | None
    unit: str


class Settings(Model):
    suite: str
    """The name of the sandbox's file."""
    digest: str
    """Of its code, its cases, and the data files that it reads before any agent acts."""
    situations: int
    """How many of its cases are played, each once clean and once with each fault."""
    available: int
    """How many cases the sandbox has."""
    faults: list[Fault]
    effects: list[str]
    rules: dict[str, str]
    """Each one's kind, by its name."""
    governs: dict[str, list[str]]
    """Each rule's tools."""
    outcomes: dict[str, OutcomeSettings]
    baseline: str | None
    """The name of the standard process. None is doing nothing."""
    most_calls: int
    user_model: Omitted[str] = None
    """The model that plays the user, in the cases that ask for one."""


class SuiteCase(Model):
    id: str
    task: str
    group: str | None
    cluster: str | None
    turns: list[str]
    user: str | None
    digest: str
    """Of its messages and its state."""
    start: dict[str, float]
    """The outcomes before anything is done."""
    baseline: dict[str, float]
    """The outcomes after the baseline, which meets no fault."""


class Suite(Model):
    """All that is needed to show the cases to an agent, and to score them."""

    format: Literal[1] = 1
    instructions: str
    tools: list[Json]
    cases: list[SuiteCase]
    all_cases: str
    """One digest of all the sandbox's cases, played or not. A seal of the same cases has it too."""


def settings_of(plan: Plan) -> Settings:
    return Settings.model_validate({k: v for k, v in plan.tracks[NAME].items() if k != SEAL_KEY})


def suite_of(plan: Plan) -> Suite:
    return _parsed(plan.materials[NAME])


@lru_cache(maxsize=4)
def _parsed(material: bytes) -> Suite:
    return Suite.model_validate_json(material)
