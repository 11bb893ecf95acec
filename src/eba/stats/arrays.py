"""The array types that the statistics take, checks on a caller's arrays, and mid-ranks."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eba.core.errors import EbaError

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]


def as_floats(values: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise EbaError(f"{name} must be numbers: {error}") from error


def flat_numbers(values: ArrayLike, name: str) -> Floats:
    """`values` as a flat array of finite numbers."""
    array = as_floats(values, name)
    if array.ndim != 1:
        raise EbaError(f"{name} must be flat, but has the shape {array.shape}")
    require_finite(array, name)
    return array


def require_finite(numbers: Floats, name: str) -> None:
    if not np.isfinite(numbers).all():
        raise EbaError(
            f"{name}[{np.argmin(np.isfinite(numbers))}] is missing or infinite",
            remedy="Leave missing rows out, and report how many there were.",
        )


def require_each(acceptable: Flags, values: Floats, name: str, rule: str) -> None:
    if not acceptable.all():
        row = int(np.argmin(acceptable))
        raise EbaError(f"{name}[{row}] is {values[row]:g}, but {rule}")


def require_equally_long(**arrays: Floats) -> None:
    lengths = [len(array) for array in arrays.values()]
    if len(set(lengths)) > 1:
        raise EbaError(
            f"{' and '.join(arrays)} must be equally long, "
            f"but have {' and '.join(map(str, lengths))} rows"
        )


def weight_below(rank: Indexes, weights: Floats) -> Floats:
    """For each row, the weight of all rows of lower rank, and half that of its own rank."""
    at_rank = np.bincount(rank, weights)
    return np.asarray((np.cumsum(at_rank) - at_rank / 2)[rank], dtype=np.float64)
