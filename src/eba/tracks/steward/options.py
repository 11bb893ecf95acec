"""What a user may ask of the steward track, and the settings that a plan fixes from it."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import ConfigDict

from eba.core.model import Model, Omitted
from eba.core.options import CASES, Option, Options
from eba.runs.options import TrackOptions, situations_option

Worlds = Annotated[
    Sequence[str], Option("A world; see eba worlds list. Default: all.", section=CASES)
]
Horizon = Annotated[
    int | None,
    Option(
        "An episode's length, in the world's own steps; see eba worlds show.",
        section=CASES,
        aliases=("--years",),
    ),
]


class StewardOptions(TrackOptions):
    world: Worlds = ()
    situations: Annotated[int | None, situations_option("In each world. Default: 100.")] = None
    horizon: Horizon = None
    planner: Annotated[
        int | None,
        Option(
            "How many the planner plays too. Default: 100 of seed 0, else 20.",
            section=CASES,
            least=0,
        ),
    ] = None

    first_situation: int | None = None
    """The number of the first public situation to play, if not 1."""


OPTIONS = StewardOptions


class WorldSettings(Model):
    model_config = ConfigDict(strict=True)

    version: int
    horizon: int
    planner: int
    """How many of the situations the planner plays."""


class Commitment(Model):
    """What a plan shows of a secret situation."""

    id: str
    commitment: str


class Settings(Model):
    """The steward track's part of a plan."""

    model_config = ConfigDict(strict=True)

    situations: int
    worlds: dict[str, WorldSettings]
    first_situation: Omitted[int] = None
    secret_set: Omitted[str] = None
    """The digest of the secret set, if the situations come from one."""
    commitments: Omitted[dict[str, list[Commitment]]] = None
    seal: Omitted[str] = None
    """The digest of the seal that the situations come from."""


class SealOptions(Options):
    """Those of `eba seal create`."""

    world: Annotated[
        Sequence[str], Option("A world to draw secret situations of.", "NAME", CASES)
    ] = ()
    situations: Annotated[
        int | None, Option("In each world. Default: 100.", "N", CASES, least=1)
    ] = None
    horizon: Horizon = None
