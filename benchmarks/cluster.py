"""Two Dask workers against one, on loopback. Exits with 1 if the target is missed.

The work is the planner's search in fresh situations. All of `eba.run` is timed: connecting,
starting the workers' processes, playing, scoring and writing the page. An argument fixes how many
situations; by default, as many as keep one worker busy for about 24 s.
"""

import sys
import tempfile
import time
from pathlib import Path

import eba

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.cluster import LoopbackCluster

TARGET = 1.6
SECONDS_WITH_ONE = 24
WORLD, SEED, SAMPLE = "benefits", 1, 8


def timed(folder: Path, situations: int, planned: int, scheduler: str | None = None) -> float:
    started = time.perf_counter()
    eba.run(
        "careful",
        tracks=["steward"],
        worlds=[WORLD],
        seed=SEED,
        situations=situations,
        planner=planned,
        scheduler=scheduler,
        out=tempfile.mkdtemp(dir=folder),
    )
    return time.perf_counter() - started


def situations_to_fill(folder: Path, seconds: float) -> int:
    """This also compiles the world, and loads what scoring and the page need."""
    timed(folder, SAMPLE, 1)
    planning = timed(folder, SAMPLE, SAMPLE) - timed(folder, SAMPLE, 0)
    return 2 * min(500, max(1, round(seconds * SAMPLE / max(planning, 0.01) / 2)))


def main() -> int:
    with tempfile.TemporaryDirectory() as name, LoopbackCluster(Path(name)) as cluster:
        folder, seconds = Path(name), []
        given = sys.argv[1:]
        situations = int(given[0]) if given else situations_to_fill(folder, SECONDS_WITH_ONE)
        timed(folder, 2, 0)
        cluster.start_scheduler()
        for _ in range(2):
            cluster.start_workers(1)
            seconds.append(timed(folder, situations, situations, cluster.address))
    one, two = seconds
    print(f"{situations} situations of {WORLD}, each searched by the planner")
    print(f"one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} x (target {TARGET})")
    return int(one / two < TARGET)


if __name__ == "__main__":
    sys.exit(main())
