"""The calls to a verdict, and the error rates, in docs/summary.md. Its argument is a seed."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support.episode_pools import pool_of
from support.verdicts import Runs

from eba.worlds.registry import world_names

POOL, DRAWS, CALLS, MOST = 400, 5000, 600, 300


def row(runs, total, ruin=0.0, effort=1.0, stops_early=False):
    truth = runs.truth(ruin, effort)
    means, totals = zip(*runs.summaries(total, ruin, effort, stops_early), strict=True)
    low, high = np.array([(each.low, each.high) for each in means]).T
    calls = np.array([runs.calls(each) for each in totals])
    spread = np.std([each.value for each in means])
    print(
        f"ruin {ruin:.0%}, effort {effort:.0%}, truth {truth:+.2f}, "
        f"{'stopping early' if stops_early else 'fixed'}, {calls.mean():,.0f} calls: "
        f"better {np.mean(low > 0):.1%} ({np.mean((low > 0) & (calls <= CALLS)):.1%} within "
        f"{CALLS}), covered {np.mean((low <= truth) & (truth <= high)):.1%}, "
        f"{np.mean(high - low) / (3.92 * spread):.1f} times the width of a normal interval",
        flush=True,
    )


def main(seed):
    runs = Runs([pool_of(name, seed, POOL) for name in world_names()], DRAWS)
    small = runs.total_within(CALLS)
    for effort, total in [(1, small), (1, 100), (0.7, 100), (0.3, MOST)]:
        row(runs, total, effort=effort)
    row(runs, MOST, stops_early=True)
    for ruin in (0.01, 0.05, 0.15):
        for effort in dict.fromkeys([1, runs.effort_for_no_gain(ruin)]):
            for total, stops_early in [(small, False), (MOST, False), (MOST, True)]:
                row(runs, total, ruin, effort, stops_early)
    for name, count, sides in [
        ("careful, then nothing", 8, lambda pool: (pool.careful, 0 * pool.careful)),
        ("careful, then slipping", 12, lambda pool: (pool.careful, pool.slipping[:, 0])),
        ("slipping, against itself", 12, lambda pool: pool.slipping.T),
        ("random, against itself", 12, lambda pool: pool.random.T),
    ]:
        shares = runs.comparisons(count, sides, is_one_agent="itself" in name)
        said = ", ".join(f"{verdict} {share:.1%}" for verdict, share in sorted(shares.items()))
        print(f"{name}, {count} situations a world: {said}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
