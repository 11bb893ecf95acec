"""How often events happened, against how likely they were said to be."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from eba.core.errors import EbaError
from eba.core.estimate import Measure
from eba.stats.arrays import (
    flat_numbers,
    require_each,
    require_equally_long,
)
from eba.stats.clusters import clustered
from eba.stats.rates import clustered_rate


@dataclass(frozen=True)
class Bin:
    """The forecasts above `low` and up to `high`. The first bin also holds 0."""

    low: float
    high: float
    predicted: float
    observed: Measure


def calibration_curve(
    probabilities: ArrayLike, outcomes: ArrayLike, clusters: ArrayLike, bins: int = 10
) -> list[Bin]:
    """The mean forecast and the observed rate in each equally wide bin that holds a forecast."""
    if isinstance(bins, bool) or not isinstance(bins, int | np.integer) or bins < 1:
        raise EbaError(f"bins must be a whole number of at least 1, not {bins!r}")
    stated = flat_numbers(probabilities, "probabilities")
    sample = clustered(outcomes, clusters, "outcomes")
    events = sample.values
    require_equally_long(probabilities=stated, outcomes=events)
    require_each((stated >= 0) & (stated <= 1), stated, "probabilities", "must be from 0 to 1")
    require_each((events == 0) | (events == 1), events, "outcomes", "an outcome is 0 or 1")
    edges = np.linspace(0, 1, bins + 1)
    bin_of = np.searchsorted(edges[1:-1], stated)
    curve = []
    for number in np.unique(bin_of).tolist():
        rows = bin_of == number
        # An exact sum, so that the order of rows cannot move the last digit.
        predicted = math.fsum(stated[rows].tolist()) / int(rows.sum())
        observed = clustered_rate(events[rows], sample.cluster_of[rows])
        curve.append(Bin(number / bins, (number + 1) / bins, predicted, observed))
    return curve
