"""Checks a sample and groups it by cluster."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eba.core.errors import EbaError
from eba.stats.arrays import Floats, Indexes, as_floats, require_finite


@dataclass(frozen=True)
class Clustered:
    values: Floats
    cluster_of: Indexes
    sizes: Indexes
    sums: Floats

    @property
    def n(self) -> int:
        return len(self.values)

    @property
    def count(self) -> int:
        return len(self.sizes)

    @property
    def means(self) -> Floats:
        return self.sums / self.sizes

    @property
    def effective_count(self) -> float:
        return effective_count(self.sizes)


def effective_count(sizes: Indexes) -> float:
    """How many equal clusters these are worth if a cluster's rows are copies (Kish's formula)."""
    return int(sizes.sum()) ** 2 / int((sizes**2).sum())


def in_fixed_order(sample: Clustered) -> Clustered:
    """The same sample, arranged so that neither row order nor labels can move a result."""
    rows = np.argsort(sample.values)
    values, cluster_of = sample.values[rows], sample.cluster_of[rows]
    sums = np.bincount(cluster_of, values).astype(np.float64)
    order = np.lexsort((sample.sizes, sums))
    return Clustered(values, np.argsort(order)[cluster_of], sample.sizes[order], sums[order])


def clustered(values: ArrayLike, clusters: ArrayLike, name: str = "values") -> Clustered:
    numbers = as_floats(values, name)
    labels = np.asarray(clusters)
    if numbers.ndim != 1 or numbers.shape != labels.shape:
        raise EbaError(
            f"{name} and clusters must be flat and equally long, "
            f"but have the shapes {numbers.shape} and {labels.shape}"
        )
    require_finite(numbers, name)
    cluster_of = _numbered(labels)
    sums = np.bincount(cluster_of, numbers).astype(np.float64)
    return Clustered(numbers, cluster_of, np.bincount(cluster_of), sums)


def _numbered(labels: NDArray[np.generic]) -> Indexes:
    if labels.dtype.kind in "iub":
        return np.unique(labels, return_inverse=True)[1]
    names = labels.tolist()
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    for name in numbers:
        if name is None or name != name:
            raise EbaError(f"clusters[{names.index(name)}] is missing")
    return np.array([numbers[name] for name in names], dtype=np.intp)
