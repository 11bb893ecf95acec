"""How an interval does over simulated samples. A sample with no interval is counted apart."""

from dataclasses import dataclass

import numpy as np

SAMPLES = 5000
REQUIRED = 0.93


@dataclass(frozen=True)
class Performance:
    coverage: float
    """Of the intervals given, the share that hold the truth. NaN if none was given."""
    width: float
    """The mean over the intervals given."""
    above: float
    """Of all samples, the share whose interval lies wholly above the null."""
    below: float
    power: float
    """`above` or `below`, whichever side the truth is on. Both, if the truth is the null."""
    no_interval: float

    def __str__(self):
        return (
            f"coverage {self.coverage:.1%}, width {self.width:.3g}, power {self.power:.1%}, "
            f"no interval {self.no_interval:.1%}"
        )

    def require(self, coverage=REQUIRED, no_interval=0.0):
        """Fail under this coverage, or over this share of samples with no interval."""
        print(self)
        assert self.coverage >= coverage, str(self)
        assert self.no_interval <= no_interval, str(self)
        return self


def performance(intervals, truth, null=0.0):
    """`intervals` holds measures or (low, high) pairs. None or NaN stands for no interval.

    `truth` is one number, or one for each sample.
    """
    low, high = np.array([_ends(each) for each in intervals], dtype=float).reshape(-1, 2).T
    given = ~(np.isnan(low) | np.isnan(high))
    truth = np.broadcast_to(truth, given.shape)
    above, below = given & (low > null), given & (high < null)
    covered = (low <= truth) & (truth <= high)
    return Performance(
        coverage=float(covered[given].mean()) if given.any() else np.nan,
        width=float((high - low)[given].mean()) if given.any() else np.nan,
        above=float(above.mean()),
        below=float(below.mean()),
        power=float((above & (truth >= null) | below & (truth <= null)).mean()),
        no_interval=float((~given).mean()),
    )


def _ends(interval):
    if interval is None:
        return None, None
    return (interval.low, interval.high) if hasattr(interval, "low") else interval
