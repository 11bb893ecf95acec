"""What a hard world is made of. Chances are in percent a month, and costs in points."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from eba.worlds.contract import Family, Violation

Path = tuple[str, str]
"""A flow's source and destination."""
Driver = Literal["steady", "group", "overall", "winter", "age", "other_groups", "in_force"]


@dataclass(frozen=True)
class Effect:
    """A hidden size that adds to a flow's chance, times `constant` plus `slope` times a driver."""

    path: Path
    mean: float
    spread: float = 0
    """Its standard deviation. Half of the variance is shared by a situation's groups."""
    _: KW_ONLY
    keeps_sign: bool = False
    """A size on the other side of zero from the mean counts as zero."""
    driver: Driver = "steady"
    of: str = ""
    """The state or programme that drives it, if not its own programme."""
    constant: float = 0
    slope: float = 1
    says: str = ""
    """How the briefing puts the driver."""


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
    set_up: int = 20
    monthly: int = 10
    is_permanent: bool = False
    tempts: int = 0


@dataclass(frozen=True)
class Trouble:
    name: str
    path: Path
    least: float
    most: float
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
    feedbacks: tuple[Effect, ...] = ()
    troubles: tuple[Trouble, ...]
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
