"""Measures what can be gained and lost in the built-in worlds. Run it for a new version of one.

python -m scripts.bundled_scales WORLD [HORIZON...]
"""

import json
import sys
from statistics import fmean

from eba.tracks.steward.extremes import extreme_play
from eba.tracks.steward.planner import planner_result
from eba.tracks.steward.scales import SCALES, Scale, scale_name
from eba.worlds.contract import World
from eba.worlds.registry import load_world
from eba.worlds.situation import Situation
from eba.worlds.state import public_key

SEED = 1000


def measured(world: World, horizon: int) -> Scale:
    planned = 400 if horizon == world.default_horizon else 100
    # A hard world takes a hundred times as long to search.
    searched = 40 if world.tier == "hard" else planned
    situations = [
        Situation(world.name, world.version, public_key(world.name, SEED, n).hex(), horizon)
        for n in range(1, planned + 1)
    ]
    ends = [(extreme_play(each, -1)[0], extreme_play(each, 1)[0]) for each in situations[:searched]]
    return Scale(
        reference_gain=round(fmean(planner_result("", each).difference for each in situations), 1),
        planned=planned,
        worst=min(worst for worst, _ in ends),
        best=max(best for _, best in ends),
        widest=max(best - worst for worst, best in ends),
        searched=searched,
    )


def main(name: str, *horizons: str) -> None:
    world = load_world(name)
    for horizon in map(int, horizons) if horizons else world.horizons:
        fresh = {scale_name(name, world.version, horizon): measured(world, horizon).to_json()}
        scales = sorted((json.loads(SCALES.read_text()) | fresh).items())
        lines = (f"{json.dumps(key)}: {json.dumps(scale)}" for key, scale in scales)
        SCALES.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
