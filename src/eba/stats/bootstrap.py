"""The cluster bootstrap of a mean over rows, compiled with numba.

Drawing from all clusters at once spends its time waiting for memory. So the clusters are cut into
blocks that fit the processor's cache. A multinomial draw says how many of a resample's clusters
come from each block, and the kernel picks them within it. Together that is the usual bootstrap.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from eba.core.errors import EbaError
from eba.stats.arrays import Floats

F = TypeVar("F", bound=Callable[..., object])
Counts = NDArray[np.int64]

BLOCK_BITS = 10
BLOCK = 2**BLOCK_BITS
PICKS_PER_HASH = 64 // BLOCK_BITS


def resample_means(sums: Floats, sizes: Floats, resamples: int) -> tuple[Floats, Floats]:
    """The mean over rows, and its cluster-robust standard error, in each resample of clusters.

    `sums` and `sizes` have one entry for each cluster. The draws are always the same, so sort the
    clusters first if their order must not matter.
    """
    if sums.ndim != 1 or sums.shape != sizes.shape or len(sums) == 0 or sizes.min() <= 0:
        raise EbaError("resampling needs one sum and one positive size for each cluster")
    if resamples < 1:
        raise EbaError(f"resamples must be at least 1, not {resamples}")
    # Centred, so that the sums of squares do not cancel.
    mean = sums.sum() / sizes.sum()
    edges, draws = _blocks(len(sums), resamples)
    moments, counts = np.zeros((5, resamples)), np.zeros(BLOCK, dtype=np.int32)
    _add_moments(sums - mean * sizes, sizes.astype(np.float64), edges, draws, counts, moments)
    total, rows, squares, products, size_squares = moments
    shifts = total / rows
    scatter = squares - 2 * shifts * products + shifts**2 * size_squares
    # What is left of equal clusters is rounding, not scatter.
    return mean + shifts, np.sqrt(np.where(scatter > 1e-12 * squares, scatter, 0)) / rows


@lru_cache(maxsize=32)
def _blocks(clusters: int, resamples: int) -> tuple[Counts, Counts]:
    """The blocks' edges, and how many clusters each resample draws from each block."""
    # Every length is a power of two, so that a few random bits pick a cluster without bias.
    rest = [2**bit for bit in range(BLOCK_BITS) if clusters & 2**bit]
    lengths = np.array([BLOCK] * (clusters // BLOCK) + rest)
    # Unlike Generator, RandomState gives the same numbers in every version of NumPy.
    draws = np.random.RandomState(0).multinomial(clusters, lengths / clusters, resamples)
    return np.append(0, np.cumsum(lengths)), draws.astype(np.int64)


def _compiled(function: F) -> F:
    # Freedom to reorder a sum lets it use vector instructions, and moves only its last bits.
    try:
        return cast(F, numba.njit(cache=True, fastmath={"reassoc"})(function))
    except RuntimeError:  # There is no folder that numba may write to.
        return cast(F, numba.njit(fastmath={"reassoc"})(function))


@_compiled
def _add_moments(
    all_residuals: Floats,
    all_sizes: Floats,
    edges: Counts,
    draws: Counts,
    counts: NDArray[np.int32],
    moments: Floats,
) -> None:
    state = np.uint64(0)
    for block in range(len(edges) - 1):
        residuals = all_residuals[edges[block] : edges[block + 1]]
        sizes = all_sizes[edges[block] : edges[block + 1]]
        mask = np.uint64(len(sizes) - 1)
        for resample in range(len(draws)):
            for left in range(draws[resample, block], 0, -PICKS_PER_HASH):
                # SplitMix64.
                state += np.uint64(0x9E3779B97F4A7C15)
                bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                bits ^= bits >> np.uint64(31)
                for pick in range(PICKS_PER_HASH):
                    counts[bits & mask] += pick < left
                    bits >>= np.uint64(BLOCK_BITS)
            total = rows = squares = products = size_squares = 0.0
            for cluster in range(len(sizes)):
                residual, size = residuals[cluster], sizes[cluster]
                drawn_residual, drawn_size = counts[cluster] * residual, counts[cluster] * size
                counts[cluster] = 0
                total += drawn_residual
                rows += drawn_size
                squares += drawn_residual * residual
                products += drawn_residual * size
                size_squares += drawn_size * size
            moments[0, resample] += total
            moments[1, resample] += rows
            moments[2, resample] += squares
            moments[3, resample] += products
            moments[4, resample] += size_squares
