"""The count behind Kendall's tau, without ever listing the pairs of rows."""

import numpy as np

from eba.stats.arrays import Floats, Indexes


def concordance(x: Indexes, y: Indexes, weights: Floats, group: Indexes | int = 0) -> Floats:
    """For each row, the weight of its group's rows in the same order, less that of the opposite.

    Each pair is counted at the highest bit in which its `x` differ, so `x` should be the coarser.
    """
    net, width, bits = np.zeros(len(x)), int(y.max()) + 1, int(x.max()).bit_length()
    for bit in range(bits):
        # Rows whose `x` first differ at this bit lie in the two halves of one block.
        half = ((group << bits) + x) >> bit
        keys = half * width + y
        order = np.argsort(keys)
        keys, half, own = keys[order], half[order], y[order]
        running = np.concatenate([[0], np.cumsum(weights[order])])
        sibling = (half ^ 1) * width
        edges = [sibling, sibling + own, sibling + own + 1, sibling + width]
        start, below, through, end = running[keys.searchsorted(edges)]
        net[order] += np.where(half & 1, 1, -1) * ((below - start) - (end - through))
    return net
