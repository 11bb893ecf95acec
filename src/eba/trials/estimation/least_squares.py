"""Least squares of one arm against NO_ACTION, reduced to a weight for each row, and its errors.

The errors are HC2 and CR2, with the degrees of freedom of Bell and McCaffrey (2002). With H the hat
matrix, both rescale the weights of each unit (a row, or a cluster) by the inverse square root of
that unit's part of I - H. Neither H nor any such part is ever formed.
"""

from dataclasses import dataclass

import numpy as np

from eba.trials.estimation.sample import Codes, Floats, Mask, Sample

NEGLIGIBLE = 1e-9
NOT_ADJUSTED = "not adjusted: the covariates predict the arm exactly, or are too many for the rows"
MOST_TERMS = 2000
MOST_DIRECT_COLUMNS = 12


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows in groups that are numbered without gaps."""

    of: Codes
    sizes: Codes

    @classmethod
    def from_codes(cls, codes: Codes) -> "Groups":
        if codes.max() > 8 * len(codes):
            codes = np.unique(codes, return_inverse=True)[1]
        codes = codes.astype(np.intp, copy=False)
        sizes = np.bincount(codes)
        if sizes.all():
            return cls(codes, sizes)
        return cls((np.cumsum(sizes > 0) - 1)[codes], sizes[sizes > 0])

    @property
    def count(self) -> int:
        return len(self.sizes)

    def sums(self, values: Floats | Mask) -> Floats:
        if self.count == 1:
            return np.array([values.sum()], dtype=np.float64)
        return np.bincount(self.of, values).astype(np.float64, copy=False)

    def centred(self, values: Floats) -> Floats:
        means = self.sums(values) / self.sizes
        return values - (means if self.count == 1 else means[self.of])

    def labels(self, codes: Codes) -> Codes:
        """For each group, the code of one of its rows."""
        labels = np.empty(self.count, dtype=codes.dtype)
        labels[self.of] = codes
        return labels


@dataclass(frozen=True, eq=False)
class Design:
    treated: Mask
    blocks: Groups
    clusters: Groups | None
    basis: Floats
    """Orthonormal rows that span the covariates and, last, the arm, all centred within blocks."""
    weights: Floats
    """The effect is the sum of these times the outcomes."""
    caveat: str | None = None

    def residuals(self, outcome: Floats) -> Floats:
        centred = self.blocks.centred(outcome)
        return centred - np.dot(self.basis @ centred, self.basis)  # type: ignore[no-any-return]


def design_of(sample: Sample) -> Design | None:
    """`sample` holds two arms and no missing outcome. None if no block holds both arms."""
    treated, n = sample.arm != 0, len(sample.arm)
    if sample.block is None:
        blocks = Groups(np.zeros(n, dtype=np.intp), np.array([n]))
    else:
        blocks = Groups.from_codes(sample.block)
    arm = blocks.centred(treated.astype(np.float64))
    if arm @ arm < NEGLIGIBLE:
        return None
    basis, caveat = np.empty((0, n)), None
    if sample.covariates is not None:
        covariates = _covariate_basis(sample.covariates, blocks)
        rest = arm - (covariates @ arm) @ covariates
        if rest @ rest > NEGLIGIBLE * (arm @ arm) and n > blocks.count + len(covariates) + 1:
            basis, arm = covariates, rest
        elif len(covariates):
            caveat = NOT_ADJUSTED
    spread = float(arm @ arm)
    clusters = None if sample.cluster is None else Groups.from_codes(sample.cluster)
    basis = np.concatenate([basis, arm[None] / spread**0.5])
    return Design(treated, blocks, clusters, basis, arm / spread, caveat)


def _covariate_basis(covariates: Floats, blocks: Groups) -> Floats:
    """Missing values get the mean, and an indicator column (Zhao and Ding 2024)."""
    columns = []
    for column in covariates.T:
        known = np.isfinite(column)
        if known.all():
            columns.append(column)
        elif known.any():
            columns += [np.where(known, column, column[known].mean()), known.astype(np.float64)]
    varying = []
    for column in columns:
        # Shifted first, so that a constant is exactly zero and a timestamp keeps its digits.
        shifted = column - column[0]
        centred = blocks.centred(shifted)
        spread = centred @ centred
        if spread > NEGLIGIBLE**2 * (shifted @ shifted):
            varying.append(centred / spread**0.5)
    if len(varying) < 2:
        return np.array(varying).reshape(-1, len(covariates))
    scaled = np.array(varying)
    spreads, directions = np.linalg.eigh(scaled @ scaled.T)
    distinct = spreads > NEGLIGIBLE
    return (directions[:, distinct] / np.sqrt(spreads[distinct])).T @ scaled  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class Sandwich:
    design: Design
    rescaled: Floats
    df: float
    """0 if some unit has a leverage of 1, so that its error cannot be estimated."""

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
        # The part that has stopped shrinking is fitted exactly, so its residuals are 0.
        if _squares(power - previous) < enough:
            break
    return rescaled
