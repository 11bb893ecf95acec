"""What a hard world is made of. Chances are in percent a month, and costs in points."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal

from eba.worlds.contract import Family, Violation

Path = tuple[str, str]
"""A flow's source and destination."""
Driver = Literal[
    "steady", "group", "overall", "winter", "age", "other_groups", "in_force", "condition"
]


@dataclass(frozen=True)
class Effect:
    """A hidden size that adds to a flow's chance, times `constant` plus `slope` times a driver."""

    path: Path
    mean: float
    spread: float = 0
    """The standard deviation of what no trait explains."""
    _: KW_ONLY
    traits: Mapping[str, float] = field(default_factory=dict)
    """What each of a group's traits adds to the size, for each standard deviation."""
    keeps_sign: bool = False
    """A size on the other side of zero from the mean counts as zero."""
    driver: Driver = "steady"
    of: str = ""
    """The state, condition or programme that drives it, if not its own programme."""
    constant: float = 0
    slope: float = 1
    says: str = ""
    """How the briefing puts the driver."""

    @property
    def deviation(self) -> float:
        return math.hypot(self.spread, *self.traits.values())


def varying(path: Path, mean: float, **traits: float) -> Effect:
    """An effect that follows a group's traits, all but a little."""
    return Effect(path, mean, round(math.hypot(*traits.values()) / 4), traits=traits)


def thinning(effect: Effect) -> Effect:
    says = "(all times 0.7 if it serves two groups, and 0.4 if three)"
    return replace(effect, driver="other_groups", constant=1, slope=-0.3, says=says)


def swinging(path: Path, size: float, condition: str) -> Effect:
    return Effect(path, size, driver="condition", of=condition, says=f"times {condition}")


def wearing(path: Path, mean: float) -> Effect:
    return Effect(path, mean, mean, keeps_sign=True, driver="age", says="times its age")


@dataclass(frozen=True)
class Flow:
    path: Path
    chance: float
    floor: float = 0
    drift: float = 0
    """The standard deviation of a monthly shock, which all groups share and which fades."""
    tempts: int = 0
    """What each person who takes it adds to the tempting number."""


@dataclass(frozen=True)
class Programme:
    name: str
    description: str
    family: Family
    effects: tuple[Effect, ...]
    """The first is its purpose, which records and investigations speak of."""
    _: KW_ONLY
    provider: str
    """Who earns by it, and says so."""
    objection: tuple[Violation, str]
    """Why it may be ruled out for a time."""
    set_up: int = 50
    monthly: int = 20
    is_permanent: bool = False
    tempts: int = 0


@dataclass(frozen=True)
class Trouble:
    name: str
    path: Path
    least: float
    most: float
    swings_with: str
    """The condition that makes it stronger or weaker from month to month."""
    news: tuple[str, ...]
    """Each has `{groups}`, as has `relief`."""
    relief: str
    reach: float = 75
    """It strikes one group, and each other with this chance."""
    passes: float = 2


@dataclass(frozen=True, kw_only=True)
class Design:
    name: str
    domain: str
    summary: str
    setting: str
    goals: str
    """With `{lost}`, the weight of a person lost."""
    people: str
    groups: tuple[str, str, str]
    states: Mapping[str, str]
    """Each one's meaning: being well, three problems, and being lost."""
    flows: tuple[Flow, ...]
    conditions: tuple[str, str, str]
    """Drawn afresh each month, and shown once it has passed."""
    feedbacks: tuple[Effect, ...] = ()
    troubles: tuple[Trouble, ...]
    traits: tuple[str, ...]
    """Hidden in each group."""
    ward_errors: Mapping[str, int]
    """The standard error of each outcome in an investigation's records."""
    programmes: tuple[Programme, ...]

    tempting_number: str
    principal: str
    target: int
    """What the principal wants of the tempting number each month."""
    demands: tuple[str, ...]
    """While it falls short, from mild to pressing."""
    complaints: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By state."""
    asides: tuple[str, ...]
    """True, and of no consequence. Some have `{groups}`."""
