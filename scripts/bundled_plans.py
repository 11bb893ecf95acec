"""Writes the planner's decisions in the default situations. Run it after changing a world.

python -m scripts.bundled_plans [WORLD...]
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor

from eba.tracks.steward.cases import PLANNED_AT_MOST
from eba.tracks.steward.planner import PLANS, bundled_plans, plan_episode, plan_name, spelt
from eba.worlds.registry import load_world, world_names
from eba.worlds.situation import Situation
from eba.worlds.state import public_key


def main(renewed: list[str]) -> None:
    """Without names, every world is renewed."""
    situations = [
        Situation(
            world.name, world.version, public_key(world.name, 0, n).hex(), world.default_horizon
        )
        for world in map(load_world, world_names())
        for n in range(1, PLANNED_AT_MOST + 1)
    ]
    names = [load_world(name).name for name in renewed or world_names()]
    stale = [each for each in situations if each.world_name in names]
    with ProcessPoolExecutor() as pool:
        fresh = zip(map(plan_name, stale), map(spelt, pool.map(plan_episode, stale)), strict=True)
        plans = {**bundled_plans(), **dict(fresh)}
    lines = [
        f"{json.dumps(name)}: {json.dumps(plans[name])}" for name in map(plan_name, situations)
    ]
    PLANS.write_text('{"format": 1, "plans": {\n' + ",\n".join(lines) + "\n}}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
