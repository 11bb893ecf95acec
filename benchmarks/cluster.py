"""Two Dask workers against one, on loopback.

The work is the planner's search in fresh situations. All of `eba.run` is timed: connecting,
starting the workers' processes, playing, scoring and writing the page. There are as many
situations as keep one worker planning for about 24 s.
"""

import io
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path

from timing import Row, timed

import eba

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.cluster import LoopbackCluster

SECONDS_WITH_ONE = 24
WORLD, SEED, SAMPLE = "benefits", 1, 8


def seconds_of(folder: Path, situations: int, planned: int, scheduler: str | None = None) -> float:
    run = partial(
        eba.run,
        "careful",
        track=["steward"],
        world=[WORLD],
        seed=SEED,
        situations=situations,
        planner=planned,
        scheduler=scheduler,
        out=tempfile.mkdtemp(dir=folder),
    )
    with redirect_stderr(io.StringIO()):  # Its progress would break into the table.
        return timed(run)


def situations_to_fill(folder: Path, seconds: float) -> int:
    """This also compiles the world, and loads what scoring and the page need."""
    seconds_of(folder, SAMPLE, 1)
    planning = seconds_of(folder, SAMPLE, SAMPLE) - seconds_of(folder, SAMPLE, 0)
    return 2 * min(500, max(1, round(seconds * SAMPLE / max(planning, 0.01) / 2)))


def rows(scale: float) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, LoopbackCluster(Path(name)) as cluster:
        folder, seconds = Path(name), []
        situations = situations_to_fill(folder, SECONDS_WITH_ONE * scale)
        seconds_of(folder, 2, 0)
        cluster.start_scheduler()
        for _ in range(2):
            cluster.start_workers(1)
            seconds.append(seconds_of(folder, situations, situations, cluster.address))
    one, two = seconds
    work = f"Two Dask workers on {situations} situations"
    yield Row(f"{work}: speed, against one", one / two, "times", ("at least", 1.6))
    yield Row(f"{work}: time", two, "s")
