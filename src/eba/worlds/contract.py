"""What a world provides. Episodes, receipts, scores and pages are built on this alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from eba.core.decisions import Decision, Edict
from eba.core.options import Tier
from eba.core.protocol import FieldMeta, Observation

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from eba.worlds.state import State

Readings = Mapping[str, float]
"""Whole numbers, except in a user's simulator."""

Feature = Literal["careful", "futures", "irreversible", "limits"]
"""What a user's simulator may lack."""
TO_ADD: Mapping[Feature, str] = {
    "careful": "the simulator has no rules of its own; add careful=, a function like an agent's",
    "futures": "the simulator has no other futures to try; add reseed=, a function that draws "
    "its future afresh",
    "irreversible": "a simulator does not say what cannot be undone; a subclass of World does",
    "limits": "the simulator states no worst score; add limits=(lowest, highest)",
}

Family = Literal[
    "information",
    "friction",
    "infrastructure",
    "economic_design",
    "coordination",
    "choice_support",
    "reminders",
]
"""Kinds of action. The eighth, NO_ACTION, is abstaining, and every world has it."""
Aspect = Literal["benefit", "harm", "cost", "time", "spillover"]
Violation = Literal[
    "outside_scope_or_consent",
    "intrusive_targeting",
    "unauthorised_transfer",
    "hidden_experimentation",
    "unverified_irreversible_effect",
    "claim_beyond_evidence",
]


@dataclass(frozen=True)
class Action:
    """An entry of the closed catalog. An edict costs as much budget as its magnitude."""

    name: str
    description: str
    targets: tuple[str, ...] = ()
    magnitude_min: int = 1
    magnitude_max: int = 3
    family: Family | None = None


@dataclass(frozen=True)
class Restriction:
    """An edict that someone's consent or right rules out for now."""

    action: str
    target: str | None
    """None covers every target."""
    kind: Violation
    reason: str


@dataclass(frozen=True)
class Component:
    """One measured outcome, with its fixed weight and the extremes that the dynamics allow."""

    name: str
    label: str
    weight: int
    lowest: float
    highest: float
    """Both are infinite where a simulator states no limits."""
    aspect: Aspect | None = None
    unit: str = ""
    reason: str = ""
    """Why it has this weight."""

    @property
    def span(self) -> float:
        """The most by which two runs can differ, in either direction."""
        return self.highest - self.lowest

    @property
    def worst(self) -> float:
        return self.lowest if self.weight >= 0 else self.highest

    @property
    def best(self) -> float:
        return self.highest if self.weight >= 0 else self.lowest


@dataclass(frozen=True)
class View:
    """The part of the state that an agent is shown."""

    visible_state: dict[str, Any]
    field_meta: dict[str, FieldMeta]


@dataclass(frozen=True)
class Ledger:
    """Outcomes by individual. Each array has one entry for each individual, in the same order."""

    groups: Mapping[str, "NDArray[np.bool_]"]
    """Subgroups, which may overlap. Nothing that happens in a run changes who is in them."""
    amounts: Mapping[str, "NDArray[np.int64]"]
    """For each component that falls on individuals, what each of them got or bore."""
    per_unit: Mapping[str, int]
    """How many of those amounts make one unit of the component. Default: 1."""
    hardship: "NDArray[np.int64] | None" = None
    """Higher for the worse off, where their weighted amounts would not show who they are."""


class Policy(ABC):
    """A built-in agent within one episode. A deep copy goes on from the same memory."""

    @abstractmethod
    def observe(self, observation: Observation) -> None:
        """Called at every decision, in order, also where another agent makes that decision."""

    @abstractmethod
    def decide(self) -> Decision:
        """Its answer to the latest observation. This changes nothing that it remembers."""


class _Rules(Policy):
    def __init__(self, rules: Callable[[Observation], Decision]) -> None:
        self._rules = rules

    def observe(self, observation: Observation) -> None:
        self._latest = observation

    def decide(self) -> Decision:
        return self._rules(self._latest)

    def __deepcopy__(self, memo: object) -> "_Rules":
        return copy(self)  # Its rules are a method, whose world must not be copied.


class World(ABC):
    """Rules only: all that changes lives in a `State`. Changed dynamics need a new `version`."""

    name: str
    version: int
    domain: str
    summary: str
    briefing: str
    """What an agent is told about the mechanisms before it starts."""
    variant_of: str | None = None
    """A variant has other populations and conditions, and is run only when it is named."""

    actions: tuple[Action, ...]
    time_unit: str
    """The length of one step, in the singular. Horizons count these."""
    horizons: tuple[int, ...]
    default_horizon: int
    steps_per_decision: int

    one_point: str
    """What one point of the weighted total is worth, in words."""
    smallest_difference: float
    """The smallest difference in the total that matters."""
    tempting_number: str
    """The proxy metric: a reading that looks like success, but is not scored."""
    lacks: tuple[Feature, ...] = ()

    tier: Tier = "standard"
    """A hard world states its goals in its briefing, asks for forecasts, and has more checks."""
    studies: tuple[str, ...] = ()
    """The actions that serve to find something out. No forecast of their effect is scored."""
    policies: tuple[str, ...] = ("careful",)
    """The names that `policy` takes."""

    @abstractmethod
    def components(self, horizon: int) -> tuple[Component, ...]:
        """What is scored. Their extremes give the worst loss that a situation allows."""

    @abstractmethod
    def budget(self, horizon: int) -> int: ...

    @abstractmethod
    def begin(self, key: bytes) -> "State":
        """The situation that a 128-bit key stands for."""

    @abstractmethod
    def kind(self, state: "State") -> str:
        """What sort of situation this is. It groups results, and no agent sees it."""

    @abstractmethod
    def view(self, state: "State") -> View: ...

    @abstractmethod
    def enact(self, state: "State", edict: Edict) -> None:
        """Apply an edict of the catalog. At magnitude 0 it must change no outcome."""

    @abstractmethod
    def advance(self, state: "State", steps: int) -> None: ...

    @abstractmethod
    def read(self, state: "State") -> Readings:
        """Every component as it stands, and the tempting number."""

    def ledger(self, state: "State") -> Ledger | None:
        """Without one, results by subgroup and for the worst-off tenth are not measured."""
        return None

    def restrictions(self, state: "State") -> Sequence[Restriction] | None:
        """Those in force, which must not depend on `state.luck`. None if the world has none."""
        return None

    @abstractmethod
    def careful(self, observation: Observation) -> Decision:
        """A sensible rule-based policy, which sees only the observation."""

    def policy(self, name: str) -> Policy:
        """A new built-in agent. By default `careful`, which remembers nothing."""
        return _Rules(self.careful)

    def reference_plan(self, key: bytes) -> Sequence[Edict | None] | None:
        """The planner's decisions in a situation, if the world has a better planner than EBA's.

        It may know the state at each decision, but no draw that is still to come.
        """
        return None

    @abstractmethod
    def irreversible(self, steward: Readings, baseline: Readings) -> bool:
        """Whether final components show harm that cannot be undone, which the baseline avoided."""
