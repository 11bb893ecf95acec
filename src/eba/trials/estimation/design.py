"""Least squares of one arm against NO_ACTION, reduced to a weight for each row."""

from dataclasses import dataclass

import numpy as np

from eba.trials.estimation.sample import Codes, Floats, Mask, Sample

NEGLIGIBLE = 1e-9
NOT_ADJUSTED = "not adjusted: the covariates predict the arm exactly, or are too many for the rows"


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
    """A missing value becomes the mean, and being missing a covariate (Zhao and Ding 2024)."""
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
