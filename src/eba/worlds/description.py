"""What plans and receipts keep of a world from a file, so that they can be read without it."""

import math
from dataclasses import asdict
from functools import cached_property
from typing import Annotated, Self

from pydantic import ConfigDict, Field, PositiveInt

from eba.core.hashing import Json, digest
from eba.core.model import Model
from eba.core.options import Tier
from eba.worlds.contract import Action, Aspect, Component, Feature, World
from eba.worlds.simulators.world import Simulator
from eba.worlds.state import KEY_BYTES

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$"


class Fingerprint(Model):
    code: str
    """The digest of the file, and of the user's modules that it imports."""
    data: str
    """That of the other files which it read while it was checked."""
    behaviour: str
    """That of the histories which it gave then, which also follow its libraries and settings."""


class _Component(Model):
    model_config = ConfigDict(allow_inf_nan=False)

    name: str
    label: str
    weight: int
    lowest: int | float | None
    highest: int | float | None
    aspect: Aspect | None
    unit: str
    reason: str

    @classmethod
    def of(cls, component: Component) -> Self:
        unknown = {"lowest": None, "highest": None} if math.isinf(component.span) else {}
        return cls.model_validate(asdict(component) | unknown)

    def restored(self) -> Component:
        unknown: Json = {"lowest": -math.inf, "highest": math.inf}
        return Component(**dict(self) | (unknown if None in (self.lowest, self.highest) else {}))


class _Horizon(Model):
    steps: PositiveInt
    budget: int
    components: Annotated[list[_Component], Field(min_length=1)]


class Description(Model):
    model_config = ConfigDict(allow_inf_nan=False)

    name: Annotated[str, Field(pattern=NAME_PATTERN)]
    fingerprint: Fingerprint
    is_simulator: bool
    """Otherwise it is a subclass of `World`."""
    summary: str
    actions: tuple[Action, ...]
    time_unit: str
    horizons: list[_Horizon]
    default_horizon: PositiveInt
    steps_per_decision: PositiveInt
    one_point: str
    smallest_difference: int | float
    tempting_number: str
    has_restrictions: bool
    lacks: tuple[Feature, ...]
    # These are left out at their defaults, so that older descriptions keep their versions.
    tier: Tier = Field(default=World.tier, exclude_if=lambda own: own == World.tier)
    studies: tuple[str, ...] = Field(default=(), exclude_if=lambda own: not own)
    policies: tuple[str, ...] = Field(
        default=World.policies, exclude_if=lambda own: own == World.policies
    )

    @cached_property
    def version(self) -> int:
        """Any change makes another, so no run, receipt or stored answer can be mistaken."""
        return int(digest(self.to_json())[:12], 16)

    @classmethod
    def of(cls, world: World, fingerprint: Fingerprint) -> Self:
        same = ["name", "summary", "actions", "time_unit", "default_horizon", "steps_per_decision"]
        same += ["one_point", "smallest_difference", "tempting_number", "lacks"]
        same += ["tier", "studies", "policies"]
        horizons = [
            _Horizon(
                steps=steps,
                budget=world.budget(steps),
                components=list(map(_Component.of, world.components(steps))),
            )
            for steps in world.horizons
        ]
        return cls(
            **{name: getattr(world, name) for name in same},
            fingerprint=fingerprint,
            is_simulator=isinstance(world, Simulator),
            horizons=horizons,
            has_restrictions=world.restrictions(world.begin(bytes(KEY_BYTES))) is not None,
        )
