"""The result of `eba worlds check`."""

from typing import Literal

from pydantic import Field

from eba.core.estimate import Estimate
from eba.core.model import Model

Unit = Literal["share", "points"]


class Criterion(Model):
    """One figure, and the limits that it must keep to."""

    what: str
    value: int | float | None
    unit: Unit
    least: int | float | None
    most: int | float | None
    holds: bool
    room: float | None
    """The distance to the nearer limit, in standard errors."""


class Check(Model):
    passed: bool
    figures: list[Criterion]


class KindOfSituation(Model):
    situations: int
    left_alone: int
    """How many of them the planner leaves alone."""
    planner_actions: dict[str, int]
    differences: dict[str, float]
    """Each player's mean difference from doing nothing."""


class CheckedWorld(Model):
    version: int
    passed: bool
    planner: Estimate
    checks: dict[str, Check]
    smallest_difference: int
    shortcut: list[str | None]
    """The best policy found that ignores its observations: an edict or None for each decision."""
    chaser: list[str | None]
    """The same, for a policy that maximises the world's tempting number."""
    kinds: dict[str, KindOfSituation]


class CrashedWorld(Model):
    passed: Literal[False] = False
    error: str
    checks: dict[str, Check] = Field(default_factory=dict)


class WorldChecks(Model):
    format: Literal[1] = 1
    status: Literal["PASSED", "FAILED"]
    seed: int
    situations: int
    worlds: dict[str, CheckedWorld | CrashedWorld]
