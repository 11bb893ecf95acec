"""Analyses a million rows in 1,000 clusters, against pandas with statsmodels on the same file.

Both run as whole processes, in turns.
"""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import EBA, Row, apart, scaled, usage_of

ROWS, CLUSTERS, TURNS = 1_000_000, 1_000, 5
FLAGS = "--outcome outcome --arm arm --control control --cluster village --covariate baseline"
OURS = [*EBA, "trial", "analyze", "trial.csv", *FLAGS.split(), "--better", "higher", "--json"]
STATSMODELS = """
import json, pandas, statsmodels.formula.api as smf
data = pandas.read_csv("trial.csv")
fit = smf.ols("outcome ~ arm + baseline", data).fit(
    cov_type="cluster", cov_kwds={"groups": data.village}
)
effect = {"value": fit.params["arm[T.treated]"], "se": fit.bse["arm[T.treated]"]}
print(json.dumps({"effects": [{"effect": effect}]}))
"""


def write_file(path: Path, size: int) -> None:
    import numpy as np
    import polars as pl

    luck = np.random.default_rng(0)
    sizes = luck.lognormal(0, 0.5, CLUSTERS)
    village = luck.choice(CLUSTERS, size, p=sizes / sizes.sum())
    treated, baseline = village % 2, luck.normal(size=size)
    outcome = 0.1 * treated + baseline + luck.normal(0, 0.3, CLUSTERS)[village]
    columns = {
        "id": np.arange(size),
        "village": village,
        "arm": np.where(treated, "treated", "control"),
        "baseline": baseline,
        "outcome": outcome + luck.normal(10, 1, size),
    }
    pl.DataFrame(columns).write_csv(path, float_precision=4)


def rows(scale: float) -> Iterator[Row]:
    size, commands = scaled(ROWS, scale), (OURS, [sys.executable, "-c", STATSMODELS])
    with TemporaryDirectory() as folder:
        apart(write_file, Path(folder, "trial.csv"), size)
        turns = [[usage_of(c, folder) for c in commands] for _ in range(scaled(TURNS, scale))]
    effects = [json.loads(each.output)["effects"][0]["effect"]["value"] for each in turns[0]]
    if not math.isclose(*effects, rel_tol=1e-6):
        raise RuntimeError(f"the two effects differ: {effects}")
    ours, theirs = zip(*turns, strict=True)
    work = f"A trial of {size:,} rows"
    for clock, field in (("time", "seconds"), ("processor time", "cpu_seconds")):
        # The least, which other work on the machine disturbs least.
        a, b = (min(getattr(each, field) for each in side) for side in (ours, theirs))
        yield Row(f"{work}: {clock}, against statsmodels", a / b, "times", ("at most", 1))
    yield Row(f"{work}: peak memory", max(each.megabytes for each in ours), "MB", ("under", 2000))
