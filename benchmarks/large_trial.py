"""Analyses a million rows in 1,000 clusters, against pandas with statsmodels on the same file.

Both run as whole processes, in turns. Exits with 1 if a target is missed.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROWS, CLUSTERS, TURNS = 1_000_000, 1_000, 5
MOST_BYTES = 2 * 10**9
FLAGS = "--outcome outcome --arm arm --control control --cluster village --covariate baseline"
EBA = ["-m", "eba", "trial", "analyze", "trial.csv", *FLAGS.split(), "--better", "higher", "--json"]
STATSMODELS = """
import json, pandas, statsmodels.formula.api as smf
data = pandas.read_csv("trial.csv")
fit = smf.ols("outcome ~ arm + baseline", data).fit(
    cov_type="cluster", cov_kwds={"groups": data.village}
)
effect = {"value": fit.params["arm[T.treated]"], "se": fit.bse["arm[T.treated]"]}
print(json.dumps({"effects": [{"effect": effect}]}))
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    value: float
    se: float


def write_file(path: Path) -> None:
    import numpy as np
    import polars as pl

    luck = np.random.default_rng(0)
    sizes = luck.lognormal(0, 0.5, CLUSTERS)
    village = luck.choice(CLUSTERS, ROWS, p=sizes / sizes.sum())
    treated, baseline = village % 2, luck.normal(size=ROWS)
    outcome = 0.1 * treated + baseline + luck.normal(0, 0.3, CLUSTERS)[village]
    columns = {
        "id": np.arange(ROWS),
        "village": village,
        "arm": np.where(treated, "treated", "control"),
        "baseline": baseline,
        "outcome": outcome + luck.normal(10, 1, ROWS),
    }
    pl.DataFrame(columns).write_csv(path, float_precision=4)


def measure(arguments: list[str], folder: str) -> Run:
    started = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit("an analysis failed")
        output.seek(0)
        effect = json.load(output)["effects"][0]["effect"]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak, effect["value"], effect["se"])


def summary(name: str, runs: tuple[Run, ...]) -> Run:
    """The least times, which other work on the machine disturbs least, and the most memory."""
    seconds, cpu_seconds, peaks, values, ses = zip(*runs, strict=True)
    run = Run(min(seconds), min(cpu_seconds), max(peaks), values[0], ses[0])
    print(
        f"{name:24} {run.seconds:5.1f} s  {run.cpu_seconds:5.1f} CPU s  "
        f"{run.peak_bytes / 1e6:5.0f} MB  effect {run.value:.5f} ({run.se:.5f})"
    )
    return run


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        # In another process, since a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__, str(Path(folder, "trial.csv"))], check=True)
        turns = [(measure(EBA, folder), measure(["-c", STATSMODELS], folder)) for _ in range(TURNS)]
    names = ("eba trial analyze", "pandas with statsmodels")
    ours, theirs = map(summary, names, zip(*turns, strict=True))
    ratio, cpu_ratio = ours.seconds / theirs.seconds, ours.cpu_seconds / theirs.cpu_seconds
    print(f"{ratio:.2f} of the time, {cpu_ratio:.2f} of the CPU time (targets 1, and 2,000 MB)")
    if not math.isclose(ours.value, theirs.value, rel_tol=1e-6):
        sys.exit("the two effects differ")
    return int(max(ratio, cpu_ratio) > 1 or ours.peak_bytes >= MOST_BYTES)


if __name__ == "__main__":
    sys.exit(write_file(Path(sys.argv[1])) if sys.argv[1:] else main())
