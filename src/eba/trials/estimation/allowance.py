"""How different the missing are allowed to be. The analysis and a plan's power share this rule."""

import math
from dataclasses import dataclass

CAUTIOUS_DELTA = 0.5
"""In standard deviations: about the gap if the log-odds of dropout rise by 0.5 with each one."""


@dataclass(frozen=True)
class Losses:
    """What each of two arms lost. A gap is how far the missing lie from those seen, in the
    outcome's unit. It points opposite ways in the two arms, so that both move the effect one way.
    """

    shares: tuple[float, ...]
    largest_gaps: tuple[float, ...] = (math.inf, math.inf)
    """The largest gap that the outcome's limits leave in each arm."""

    @property
    def widest(self) -> float:
        pairs = zip(self.shares, self.largest_gaps, strict=True)
        return max((largest for share, largest in pairs if share > 0), default=0.0)

    def gaps(self, gap: float) -> list[float]:
        return [min(gap, largest) for largest in self.largest_gaps]

    def shift(self, gap: float) -> float:
        return sum(share * own for share, own in zip(self.shares, self.gaps(gap), strict=True))

    def allowed(self, delta: float, sd: float, trimmed: float) -> float:
        """The gap that a verdict must withstand.

        One arm's excess loss may be its very worst cases, so the gap is at least that which moves
        the effect by `trimmed`, as Lee's bound does. A smaller delta scales that down with it.
        """
        return max(delta * sd, self._gap_for(trimmed * min(delta / CAUTIOUS_DELTA, 1)))

    def _gap_for(self, shift: float) -> float:
        (largest, share), (_, other) = sorted(zip(self.largest_gaps, self.shares, strict=True))
        if share + other <= 0:
            return 0.0
        gap = shift / (share + other)
        if gap > largest and other > 0:
            gap = (shift - share * largest) / other
        return min(gap, self.widest)
