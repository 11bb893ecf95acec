"""Samples of receipts: one of each world, and a model's with each kind of memory."""

import json
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from support.provider import MODEL, Provider, catalog_in, observation_in, says

from eba.worlds.registry import load_world, world_ids

from .commands import eba

FORECASTS = {1: {"expected": 12.5, "low": -0.1, "high": 40}, 2: {"expected": 3}}
"""By epoch. The second is unusable."""


def make(provider: Provider, without: Collection[str] = ()) -> None:
    """`without` holds ids of worlds."""
    Path("receipts").mkdir()
    for world_id in world_ids():
        world = load_world(world_id.rpartition("-v")[0])
        # No command plays an older version. Earlier samples have its receipt.
        if world_id == f"{world.name}-v{world.version}" and world_id not in without:
            agent = "careful" if world.tier == "hard" else "busy"  # The first gives forecasts.
            _keep(world_id, f"--agent {agent} --world {world.name} --horizon {min(world.horizons)}")
    respond, provider.respond = provider.respond, _forecasting
    for memory in ("notes", "transcript"):
        _keep(f"model-{memory}", f"--model {MODEL} --memory {memory} --world benefits --horizon 12")
    provider.respond = respond


def _keep(name: str, options: str) -> None:
    eba(f"run steward {options} --situations 1 --planner 0 --out scratch/{name}")
    (receipt,) = Path("scratch", name, "receipts").iterdir()
    shutil.copy(receipt, f"receipts/{name}.json")


def _forecasting(request: dict[str, Any]) -> object:
    epoch, entry = observation_in(request)["epoch"], catalog_in(request)[0]
    answer = {"decision": {"type": "abstain"}, "notes": f"Epoch {epoch}: nothing new."}
    if forecast := FORECASTS.get(epoch):
        edict = {"action": entry["action"], "target": (entry["targets"] or [None])[0]}
        answer |= {"decision": {"type": "edict", **edict, "magnitude": 1}, "forecast": forecast}
    return says(json.dumps(answer))
