"""How large a sample would settle what this one leaves open."""

import math
from dataclasses import replace

from scipy.special import chdtri, ndtri

from eba.comparison.gains import Gains

POWER = 0.9
"""More than the 80% that is promised, as a pilot's spread and mean are themselves uncertain."""
STEP = 1.1
MOST_CLUSTERS = 1_000_000


def growth_to_settle(gains: Gains, tail: float) -> float | None:
    """By what factor the sample must grow, or None if no run could be large enough.

    It must be likely to give a verdict if the change is as it seems, and to catch a loss of twice
    the margin.
    """
    count, middle = len(gains.weights), (gains.least + gains.most) / 2
    mean, error = gains.mean, gains.error
    # A pilot may have met too little spread, so take the upper 90% limit of it.
    stretch = math.sqrt(count / chdtri(count - 1, 0.9)) if count > 1 else 1.0
    regression = stretch * (middle - mean) - 2 * gains.margin
    growth = max(STEP, 1 + 1 / count)
    while growth * count <= MOST_CLUSTERS:
        luck = float(ndtri(POWER)) * error / math.sqrt(growth)
        unlucky, lucky = (
            replace(gains, least=gains.least + by, most=gains.most + by, copies=growth)
            for by in (-luck, luck)
        )
        hidden = regression + stretch * luck
        if (
            replace(gains, least=hidden, most=hidden, copies=growth).is_below(0, tail)
            and unlucky.verdict(tail) == lucky.verdict(tail) != "inconclusive"
        ):
            return growth
        growth *= STEP
    return None
