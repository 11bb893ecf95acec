"""How far even a perfect forecast, or the survey itself, would be from each row's answers."""

from collections.abc import Sequence

import numpy as np

from eba.stats.sampling import replication_deviation, sampling_deviation
from eba.tracks.forecast.scoring.losses import Floats, distance
from eba.tracks.forecast.suites.suite import ForecastCase, Suite
from eba.tracks.forecast.training import Waves

WHY_UNKNOWN = {
    "sampling": "no case states its sample size",
    "replication": "no case states its sample size",
    "repeat_waves": "no case has an earlier wave with the same options",
}


def floors(cases: Sequence[ForecastCase], suite: Suite) -> dict[str, Floats]:
    """Each floor's TVD in each row, or NaN."""
    entries = [
        (row, share, case.answers.sample_size)
        for row, case in enumerate(cases)
        if case.answers and case.answers.sample_size
        for share in case.answers.shares.values()
    ]
    row_of, shares, sizes = np.array(entries, dtype=np.float64).reshape(-1, 3).T
    rows = row_of.astype(np.intp)
    has_size = np.bincount(rows, minlength=len(cases)) > 0

    def halved_sums(deviations: Floats) -> Floats:
        return np.where(has_size, np.bincount(rows, deviations, len(cases)) / 2, np.nan)

    # No forecaster is shown these waves, so those of any split may serve.
    waves = Waves(case for case in suite.cases if not case.quarantined)
    between_waves = np.full(len(cases), np.nan)
    for row, case in enumerate(cases):
        if (wave := waves.before(case)) and wave.answers and case.answers:
            between_waves[row] = distance(wave.answers.shares, case.answers.shares)
    return {
        "sampling": halved_sums(sampling_deviation(shares, sizes)),
        "replication": halved_sums(replication_deviation(shares, sizes)),
        "repeat_waves": between_waves,
    }
