"""What a column was read as, so that a user sees a stray code or a wrong unit."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eba.core.model import Model

MOST_LISTED = 12


class ValuesRead(Model):
    """The range, and the distinct values if they are few. All are None if there is no number."""

    lowest: float | None
    highest: float | None
    values: list[float] | None

    @classmethod
    def of(cls, numbers: NDArray[np.float64]) -> Self:
        distinct = np.unique(numbers[~np.isnan(numbers)]) + 0.0
        low, high = distinct[[0, -1]].tolist() if len(distinct) else (None, None)
        listed = distinct.tolist() if 0 < len(distinct) <= MOST_LISTED else None
        return cls(lowest=low, highest=high, values=listed)

    @property
    def text(self) -> str:
        if self.values:
            return ", ".join(f"{value:.10g}" for value in self.values)
        return "none" if self.lowest is None else f"{self.lowest:.10g} to {self.highest:.10g}"


def values_read_sentence(by_name: Mapping[str, ValuesRead]) -> str:
    return f"Values read: {'; '.join(f'{name} {read.text}' for name, read in by_name.items())}."
