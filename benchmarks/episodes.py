"""100,000 episodes against 10,000, as whole commands in one process."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import EBA, Row, Usage, scaled, usage_of

SMALL, LARGE, REPEATS = 10_000, 100_000, 10
# The planner's work is the same at any size, so it would only flatter the ratio.
RUN = "run steward --agent random --world watershed --horizon 12 --planner 0 --json"


def measured(situations: int) -> tuple[Usage, float]:
    """With the page's megabytes."""
    sizes = ["--situations", situations, "--repeats", REPEATS]
    with TemporaryDirectory() as folder:
        usage = usage_of([*EBA, *RUN.split(), *sizes, "--out", "run"], folder)
        (world,) = json.loads(usage.output)["steward"]["worlds"].values()
        if world["scored"] != situations * REPEATS:
            raise RuntimeError(f"only {world['scored']:,} episodes were scored")
        return usage, Path(folder, "run/report.html").stat().st_size / 1e6


def rows(scale: float) -> Iterator[Row]:
    few, many = (scaled(size // REPEATS, scale) for size in (SMALL, LARGE))
    if scale == 1:
        measured(40)  # It compiles the kernels.
    (small, _), (large, page) = measured(few), measured(many)
    work = f"{many * REPEATS:,} episodes"
    ratio = large.seconds / small.seconds
    yield Row(f"{work}: time, against {few * REPEATS:,}", ratio, "times", ("at most", 12))
    yield Row(f"{work}: time", large.seconds, "s")
    yield Row(f"{work}: peak memory", large.megabytes, "MB", ("under", 1000))
    yield Row(f"{work}: the page", page, "MB", ("under", 5))
