"""Importing this registers every world with Gymnasium, as `eba/NAME-vVERSION`."""

from eba.core.extras import require
from eba.sessions import DEFAULT_TRACK
from eba.worlds.registry import world_ids

__all__: list[str] = []


def _register() -> None:
    gymnasium = require("gymnasium", "gymnasium")
    for world_id in world_ids():
        name, _, version = world_id.rpartition("-v")
        gymnasium.register(
            f"eba/{world_id}",
            entry_point=f"eba.tracks.{DEFAULT_TRACK}.gymnasium_env:WorldEnvironment",
            kwargs={"world": name, "version": int(version)},
        )


_register()
