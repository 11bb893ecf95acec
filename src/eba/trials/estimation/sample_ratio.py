"""Whether the arms' sizes fit the planned probabilities. If not, rows were lost or misassigned."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from eba.trials.estimation.sample import Codes, Floats

MOST_SPLITS = 200_000
LEAST_EXPECTED = 100
"""Below this, chi-square is wrong in the far tail, where this check is read."""


def sample_ratio(counts: ArrayLike, probabilities: ArrayLike) -> float:
    """The two-sided p-value. Count what was randomised: clusters, in a cluster design."""
    seen = np.asarray(counts, dtype=np.int64)
    planned = np.asarray(probabilities, dtype=np.float64)
    if seen[planned == 0].any():
        return 0.0
    seen, shares = seen[planned > 0], planned[planned > 0] / planned.sum()
    total, arms = int(seen.sum()), len(seen)
    if total == 0 or arms == 1:
        return 1.0
    if arms == 2 and shares[0] == shares[1]:
        return min(1.0, 2 * float(special.bdtr(int(seen.min()), total, 0.5)))
    from scipy import stats

    if arms == 2:
        return float(stats.binomtest(int(seen[0]), total, shares[0]).pvalue)
    if math.comb(total + arms - 1, arms - 1) <= MOST_SPLITS:
        return _exact(seen, shares)
    if total * shares.min() >= LEAST_EXPECTED:
        return float(stats.chisquare(seen, total * shares).pvalue)
    each = (stats.binomtest(int(k), total, p).pvalue for k, p in zip(seen, shares, strict=True))
    return min(1.0, arms * float(min(each)))


def _exact(seen: Codes, shares: Floats) -> float:
    """The chance of any split that is no likelier than the one seen."""
    from scipy import stats

    total, arms = int(seen.sum()), len(seen)
    dividers = np.array(list(combinations(range(total + arms - 1), arms - 1)))
    splits = np.diff(dividers, prepend=-1, append=total + arms - 1) - 1
    chances = stats.multinomial.logpmf(np.vstack([seen, splits]), total, shares)
    as_rare = chances[1:] <= chances[0] + 1e-7
    return min(1.0, float(np.exp(chances[1:][as_rare]).sum()))
