"""The steward track's part of a plan."""

from typing import Literal

from pydantic import ConfigDict

from eba.core.model import Model, Omitted
from eba.runs.plan import Plan
from eba.tracks.steward import NAME
from eba.worlds.description import Description
from eba.worlds.file_world import described


class WorldSettings(Model):
    model_config = ConfigDict(strict=True)

    version: int
    horizon: int
    situations: Omitted[int] = None
    """If fewer than the run's."""
    planner: int
    """How many of the situations the planner plays."""
    file: Omitted[str] = None
    """The name of the file that it came from, for advice. It is never opened."""
    description: Omitted[Description] = None
    """That of a world from a file."""


class Commitment(Model):
    """What a plan shows of a secret situation."""

    id: str
    commitment: str


class Settings(Model):
    """The steward track's part of a plan."""

    model_config = ConfigDict(strict=True)

    situations: int
    """In each world that has no number of its own."""
    worlds: dict[str, WorldSettings]
    brief_version: Omitted[Literal[2]] = None
    """A run without it began with the first briefs, and keeps them."""
    most_situations: Omitted[int] = None
    """In a run that stops when its answer is clear: the most that it may play, in all worlds."""
    first_situation: Omitted[int] = None
    secret_set: Omitted[str] = None
    """The digest of the secret set, if the situations come from one."""
    commitments: Omitted[dict[str, list[Commitment]]] = None
    seal: Omitted[str] = None
    """The digest of the seal that the situations come from."""

    @property
    def sizes(self) -> dict[str, int]:
        return {name: each.situations or self.situations for name, each in self.worlds.items()}


def settings_of(plan: Plan) -> Settings:
    """From here on, the worlds that the plan describes are known by their names and versions."""
    settings = Settings.model_validate(plan.tracks[NAME])
    for world in settings.worlds.values():
        if world.description:
            described(world.description)
    return settings
