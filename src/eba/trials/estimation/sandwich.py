"""HC2 and CR2 errors, with the degrees of freedom of Bell and McCaffrey (2002).

With H the hat matrix, both rescale the weights of each unit (a row, or a cluster) by the inverse
square root of that unit's part of I - H. Neither H nor any such part is ever formed.
"""

from dataclasses import dataclass

import numpy as np

from eba.trials.estimation.design import NEGLIGIBLE, Design, Groups
from eba.trials.estimation.sample import Floats

MOST_TERMS = 2000
MOST_DIRECT_COLUMNS = 12


@dataclass(frozen=True, eq=False)
class Sandwich:
    design: Design
    rescaled: Floats
    df: float
    """0 where some unit's noise cannot be seen, because the fit passes through it."""

    def by_unit(self, values: Floats) -> Floats:
        return values if self.design.clusters is None else self.design.clusters.sums(values)

    def scores(self, outcome: Floats) -> Floats:
        """Each unit's part in the effect's error. The sum of their squares is its variance."""
        return self.by_unit(self.rescaled * self.design.residuals(outcome))


def sandwich_of(design: Design) -> Sandwich:
    if design.clusters is None or design.clusters.count == len(design.weights):
        rescaled, trace, squares = _by_row(design)
    else:
        rescaled, trace, squares = _by_cluster(design, design.clusters)
    is_all_seen = trace > (1 - 1e-4) * (design.weights @ design.weights) and squares > 0
    return Sandwich(design, rescaled, max(trace**2 / squares, 1.0) if is_all_seen else 0.0)


def _inverse_root(values: Floats) -> Floats:
    return (values > NEGLIGIBLE) / np.sqrt(np.maximum(values, NEGLIGIBLE))


def _squares(values: Floats) -> float:
    return float(np.vdot(values, values))


def _by_row(design: Design) -> tuple[Floats, float, float]:
    """The rescaled weights, and the trace and squared norm of the scores' covariance."""
    basis, blocks = design.basis, design.blocks
    leverage = np.einsum("ij,ij->j", basis, basis) + (1 / blocks.sizes)[blocks.of]
    rescaled = design.weights * _inverse_root(1 - leverage)
    squared = rescaled**2
    weighted = basis * squared
    squares = (
        float(squared**2 @ (1 - 2 * leverage))
        + _squares(weighted @ basis.T)
        + 2 * sum(float(blocks.sums(row) ** 2 @ (1 / blocks.sizes)) for row in weighted)
        + _squares(blocks.sums(squared) / blocks.sizes)
    )
    return rescaled, float(squared @ (1 - leverage)), squares


def _by_cluster(design: Design, clusters: Groups) -> tuple[Floats, float, float]:
    blocks = design.blocks
    is_nested = blocks.count == 1 or (clusters.labels(blocks.of)[clusters.of] == blocks.of).all()
    # A cell is the rows that share a cluster and a block.
    cells = clusters if is_nested else Groups.from_codes(clusters.of * blocks.count + blocks.of)
    block_of = cells.labels(blocks.of)
    if is_nested and len(design.basis) <= MOST_DIRECT_COLUMNS:
        rescaled = _rescaled_directly(design, clusters)
    else:
        rescaled = _rescaled_by_series(design, clusters, cells)

    on_basis = np.array([clusters.sums(row * rescaled) for row in design.basis])
    on_blocks = cells.sums(rescaled) / np.sqrt(blocks.sizes[block_of])
    if is_nested:
        fitted = on_blocks**2
        across = np.array([np.bincount(block_of, row * on_blocks) for row in on_basis], np.float64)
        within = np.bincount(block_of, fitted).astype(np.float64)
    else:
        from scipy.sparse import csr_array

        table = csr_array((on_blocks, (cells.labels(clusters.of), block_of)))
        fitted, across = (table**2).sum(axis=1), on_basis @ table
        within = (table @ table.T if clusters.count < blocks.count else table.T @ table).data
    fitted = fitted + (on_basis**2).sum(axis=0)
    variances = clusters.sums(rescaled**2) - fitted
    shared = _squares(on_basis @ on_basis.T) + 2 * _squares(across) + _squares(within)
    return rescaled, float(variances.sum()), _squares(variances) + shared - _squares(fitted)


def _rescaled_directly(design: Design, clusters: Groups) -> Floats:
    """A cluster's part of H is U U', so the small matrix U'U has all that is needed of it."""
    columns = [(1 / np.sqrt(design.blocks.sizes))[design.blocks.of], *design.basis]
    products = np.empty((clusters.count, len(columns), len(columns)))
    for i, column in enumerate(columns):
        for j in range(i + 1):
            products[:, i, j] = clusters.sums(column * columns[j])
    leverages, directions = np.linalg.eigh(products, UPLO="L")
    mixes = np.einsum("gij,gj->ig", directions, _inverse_root(1 - leverages) * directions[:, -1])
    mixes *= _squares(design.weights) ** 0.5
    rescaled = np.zeros(len(design.weights))
    for column, mix in zip(columns, mixes, strict=True):
        rescaled += column * mix[clusters.of]
    return rescaled


def _rescaled_by_series(design: Design, clusters: Groups, cells: Groups) -> Floats:
    """The binomial series of the inverse root, for clusters that meet many blocks or covariates."""
    block_sizes = design.blocks.sizes[cells.labels(design.blocks.of)]
    power, factor, rescaled = design.weights, 1.0, design.weights.copy()
    enough = NEGLIGIBLE**2 * _squares(power)
    for term in range(1, MOST_TERMS):
        previous, power = power, (cells.sums(power) / block_sizes)[cells.of]
        for row in design.basis:
            power += row * clusters.sums(row * previous)[clusters.of]
        factor *= 1 - 0.5 / term
        rescaled += factor * power
        # What no longer shrinks is fitted exactly, and so meets no residual.
        if _squares(power - previous) < enough:
            break
    return rescaled
