"""How far a share moves by sampling alone, in simple random samples."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binom

from eba.stats.arrays import Floats, flat_numbers, require_each, require_equally_long

LARGEST_SIZE = 1e15
NORMAL_FROM = 1e7
NODES = 16
NEGLIGIBLE_EXPONENT = 30


def sampling_deviation(shares: ArrayLike, sizes: ArrayLike) -> Floats:
    """The expected distance of a sample's share from the true share, by de Moivre's formula."""
    share, size = _checked(shares, sizes)
    above = np.floor(size * share) + 1
    # SciPy overflows on the tiniest shares, where the chance of one hit is simply size * share.
    tiny = share < 1e-100
    chance = np.where(tiny, size * share, binom.pmf(above, size, np.where(tiny, 0, share)))
    # Older SciPy loses digits in huge samples, where the normal limit is good to eight.
    variance = size * share * (1 - share)
    exact, normal = 2 * above * (1 - share) * chance, np.sqrt(2 / np.pi * variance)
    return np.asarray(np.where(variance > NORMAL_FROM, normal, exact) / size)


def replication_deviation(shares: ArrayLike, sizes: ArrayLike) -> Floats:
    """The expected distance between the shares of two independent samples, to nine digits.

    With v = 4 * share * (1 - share), it is 2v/pi times the integral from 0 to pi/2 of
    cos(t)^2 * (1 - v sin(t)^2)^(size - 1). That follows from the characteristic function of the
    difference. The integrand is smooth and even, so the midpoint rule needs few nodes.
    """
    share, size = _checked(shares, sizes)
    spread = 4 * share * (1 - share)
    # In large samples, only a narrow peak at 0 counts.
    decay = np.maximum((size - 1) * spread / NEGLIGIBLE_EXPONENT, 1)
    step = np.arcsin(decay**-0.5) / NODES
    total = np.zeros_like(share)
    for node in range(NODES):
        sine_squared = np.sin((node + 0.5) * step) ** 2
        total += (1 - sine_squared) * np.exp((size - 1) * np.log1p(-spread * sine_squared))
    return np.asarray(2 / np.pi * spread * total * step)


def _checked(shares: ArrayLike, sizes: ArrayLike) -> tuple[Floats, Floats]:
    share, size = flat_numbers(shares, "shares"), flat_numbers(sizes, "sizes")
    require_equally_long(shares=share, sizes=size)
    require_each((share >= 0) & (share <= 1), share, "shares", "a share is from 0 to 1")
    whole = (size >= 1) & (size <= LARGEST_SIZE) & (size == np.floor(size))
    require_each(whole, size, "sizes", "a sample size is a whole number from 1 to 10^15")
    # Both deviations are symmetric, and floats are finer near 0 than near 1.
    return np.minimum(share, 1 - share), size
