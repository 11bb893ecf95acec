"""What a judge costs for one item."""

import math
from dataclasses import replace

import numpy as np

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.files.tables import Table
from eba.judges.calibration.columns import refuse
from eba.judges.calibration.request import Source
from eba.stats.arrays import Flags
from eba.stats.labelled import Labelled, weighted_mean
from eba.stats.losses import mean_over_rows


def price_in(cost: str) -> float | None:
    """The number, if `cost` is a price and not a column's name."""
    try:
        price = float(cost)
    except ValueError:
        return None
    if not 0 <= price < math.inf:
        raise EbaError(f"--cost is {cost}", remedy="Give a price of 0 or more, or a column.")
    return price


def cost_an_item(
    cost: str | None, table: Table, source: Source, used: Flags, rows: Labelled
) -> Measure:
    if cost is None:
        return NotMeasured("no --cost was given")
    if (price := price_in(cost)) is not None:
        return Estimate(value=price, n=len(rows), method="stated price", reason="a stated price")
    costs = table.numbers(cost)
    refuse(used & (costs < 0), table, source, cost, "is a negative cost", "Correct the cell.")
    costs = costs[used]
    if blank := int(np.isnan(costs).sum()):
        return NotMeasured(f"{blank:,} of {len(rows):,} labelled items have no cost")
    if not rows.is_weighted or costs.min() == costs.max():
        return mean_over_rows(costs, rows.clusters, (0, math.inf))
    mean = weighted_mean(costs, rows, (0, float(costs.max())))
    assert isinstance(mean, Estimate)
    return replace(mean, caveat="it allows for no item dearer than those seen")
