"""The steward track's part of a plan."""

from pydantic import ConfigDict

from eba.core.model import Model, Omitted
from eba.runs.plan import Plan
from eba.tracks.steward import NAME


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


def settings_of(plan: Plan) -> Settings:
    return Settings.model_validate(plan.tracks[NAME])
