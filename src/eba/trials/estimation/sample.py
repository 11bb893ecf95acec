"""What every estimator takes and gives. Arrays only: no files, ids or labels reach them."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, with_config

from eba.core.estimate import Measure

Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

Rounded = Annotated[float, AfterValidator(lambda number: float(f"{number:.10g}") + 0.0)]
"""To ten digits, as estimates are, which hides the differences between maths libraries."""

CAUTIOUS_DELTA = 0.5
"""How many standard deviations the missing may lie from those seen, unless a plan says otherwise.

It is about the gap if the log-odds of dropout rise by 0.5 with each standard deviation.
"""


@dataclass(frozen=True, eq=False)
class Sample:
    """One outcome of a trial, a row for each observation. Codes are whole numbers from 0."""

    outcome: Floats
    """NaN is missing. A yes/no outcome is 1 or 0."""
    arm: Codes
    """0 is NO_ACTION."""
    arms: int = 2
    cluster: Codes | None = None
    block: Codes | None = None
    covariates: Floats | None = None
    """A column for each covariate. NaN is missing."""
    is_binary: bool = False
    limits: tuple[float, float] | None = None
    """The least and the most that the outcome can be."""
    block_name: str = "block"
    person: Codes | None = None
    """None if every row is another person."""

    def where(self, mask: Mask) -> "Sample":
        return self if mask.all() else self.take(mask)

    def take(self, rows: Mask | Codes) -> "Sample":
        return replace(
            self,
            outcome=self.outcome[rows],
            arm=self.arm[rows],
            cluster=None if self.cluster is None else self.cluster[rows],
            person=None if self.person is None else self.person[rows],
            block=None if self.block is None else self.block[rows],
            covariates=None if self.covariates is None else self.covariates[rows],
        )

    def observed(self) -> "Sample":
        return self.where(~np.isnan(self.outcome))


@dataclass(frozen=True)
class Effect:
    """An arm minus NO_ACTION.

    The interval may be wider than `se` and `df` alone would make it. `p` is two-sided, and is
    under 0.05 just when the interval excludes zero.
    """

    measure: Measure
    se: float | None = None
    df: float | None = None
    p: float | None = None


@with_config(revalidate_instances="always")
@dataclass(frozen=True)
class Bounds:
    """The data put the effect between `lower` and `upper`. `low` to `high` is its 95% interval.

    Its numbers are rounded only when it enters a result.
    """

    lower: Rounded
    upper: Rounded
    low: Rounded
    high: Rounded
