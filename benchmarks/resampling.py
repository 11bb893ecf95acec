"""Resampling against SciPy's bootstrap at its best batch size, on one core."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import stats
from timing import Row, keep_to_one_core, scaled, timed

from eba.stats.bootstrap import resample_means
from eba.stats.means import mean_over_rows
from eba.stats.sampling_error import replication_deviation, sampling_deviation

ROUNDS, RESAMPLES = 5, 999
ROWS, SHARES = 100_000, 400_000
BATCHES = (1, 10, 100)

RANDOM = np.random.default_rng(0)
LOSSES = RANDOM.lognormal(size=ROWS)


def kernel() -> tuple[float, float]:
    """Each row is its own cluster. Unlike SciPy, it also gives each resample's standard error."""
    means, _ = resample_means(LOSSES, np.ones(ROWS), RESAMPLES)
    return tuple(np.quantile(means, [0.025, 0.975]))


def scipy_bootstrap(batch: int) -> tuple[float, float]:
    """The percentile method, which is SciPy's fastest."""
    return stats.bootstrap(
        (LOSSES,), np.mean, n_resamples=RESAMPLES, batch=batch, method="percentile", rng=0
    ).confidence_interval


def rows(scale: float) -> Iterator[Row]:
    keep_to_one_core()
    np.testing.assert_allclose(kernel(), scipy_bootstrap(BATCHES[1]), rtol=0.002)
    pairs = np.arange(ROWS) // 2
    shares, sizes = RANDOM.random(SHARES), RANDOM.integers(1, 5000, SHARES)
    works = [
        kernel,
        lambda: mean_over_rows(LOSSES, pairs),
        lambda: (sampling_deviation(shares, sizes), replication_deviation(shares, sizes)),
        *(partial(scipy_bootstrap, batch) for batch in BATCHES),
    ]
    # Processor time, so that other programs on the machine count against neither side.
    rounds = [[timed(w, time.process_time) for w in works] for _ in range(scaled(ROUNDS, scale))]
    ours, whole_call, floors, *by_batch = map(min, zip(*rounds, strict=True))
    work = f"{RESAMPLES} resamples of {ROWS:,} rows: speed, against SciPy"
    yield Row(work, min(by_batch) / ours, "times", ("at least", 5))
    yield Row(f"mean_over_rows, {ROWS:,} rows in {ROWS // 2:,} clusters", whole_call, "s")
    yield Row(f"Both sampling deviations of {SHARES:,} shares", floors, "s")
