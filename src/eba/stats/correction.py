"""The true rate of an event, from a judge that errs and a small sample that people labelled.

Each estimate is built from independent shares. Each share gets a mid-P interval (Lancaster 1961),
and their margins are joined by MOVER (Zou and Donner 2008), so every sample's noise is counted.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import betainc

from eba.core.errors import EbaError
from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.stats.arrays import Flags, Floats, flat_numbers, require_each, require_equally_long
from eba.stats.means import TAIL

Sampling = Literal["random", "by_judge", "by_label"]

SUSPECT_TAIL = 0.005
BY_VERDICT = "labels weighted by the judge's verdicts; MOVER of mid-P intervals"
ROGAN_GLADEN = "Rogan-Gladen correction; inverted MOVER of mid-P intervals"
NOT_RANDOM = (
    "the judge says yes to {:.1%} of the labelled items but {:.1%} of the others, so the labelled "
    "sample may not be random, and this estimate may be wrong"
)
AT_CHANCE = (
    "the labels do not show that the judge beats chance, so its verdicts cannot be corrected"
)
UNLIKE = (
    "no true rate explains the judge's verdicts, so it errs differently on the labelled items "
    "than on the others"
)


@dataclass(frozen=True)
class Share:
    """A share, and how far its interval reaches on each side."""

    value: float
    below: float
    above: float

    def times(self, factor: float) -> "Share":
        below, above = (self.below, self.above) if factor >= 0 else (self.above, self.below)
        return Share(factor * self.value, abs(factor) * below, abs(factor) * above)

    def __add__(self, other: "Share") -> "Share":
        below, above = math.hypot(self.below, other.below), math.hypot(self.above, other.above)
        return Share(self.value + other.value, below, above)

    def __sub__(self, other: "Share") -> "Share":
        return self + other.times(-1)

    @property
    def low(self) -> float:
        return self.value - self.below

    @property
    def high(self) -> float:
        return self.value + self.above


def corrected_rate(
    human: ArrayLike,
    judge: ArrayLike,
    judge_unlabelled: ArrayLike,
    *,
    sampling: Sampling = "random",
) -> Measure:
    """The rate that people would give, with a 95% interval that holds both samples' noise.

    `human` and `judge` are 0 or 1 for the same labelled items. `judge_unlabelled` holds the
    verdicts on a random sample of other items. All items must be independent. `sampling` says how
    the labelled ones were chosen:

    - "random": at random, from the same population.
    - "by_judge": at random within each verdict, such as 50 of each. If they were drawn out of a
      pool, pass the whole pool as `judge_unlabelled`, since what is left of it is not random.
    - "by_label": at random within each human label, such as 50 known cases of each.
    """
    if sampling not in get_args(Sampling):
        raise EbaError(f'sampling is {sampling!r}, not "random", "by_judge" or "by_label"')
    labels, verdicts = _events(human, "human"), _events(judge, "judge")
    others = _events(judge_unlabelled, "judge_unlabelled") == 1
    require_equally_long(human=labels, judge=verdicts)
    if len(labels) == 0:
        return NotMeasured("there are no labelled items")
    if sampling == "random":
        return _from_random_sample(labels == 1, verdicts == 1, others)
    if len(others) == 0:
        return NotMeasured("a balanced sample gives no rate without unlabelled items")
    if sampling == "by_judge":
        return _from_sample_by_judge(labels == 1, verdicts == 1, others)
    return _from_sample_by_label(labels == 1, verdicts == 1, others)


def share(events: Flags, tail: float = TAIL, if_empty: float = 0.5) -> Share:
    """With no rows, the interval runs from 0 to 1."""
    hits, n = int(np.count_nonzero(events)), len(events)
    value = hits / n if n else if_empty
    return Share(value, value - _mid_p(hits, n, tail), 1 - _mid_p(n - hits, n, tail) - value)


@lru_cache(maxsize=4096)
def _mid_p(hits: int, n: int, tail: float) -> float:
    """The rate at which more hits, plus half the chance of as many, have the chance `tail`."""
    if hits == 0:
        return 0.0

    def excess(rate: float) -> float:
        more = betainc(hits + 1, n - hits, rate) if hits < n else 0.0
        return float(betainc(hits, n - hits + 1, rate) + more) / 2 - tail

    return float(brentq(excess, 0, 1, xtol=1e-14))


def _events(values: ArrayLike, name: str) -> Floats:
    numbers = flat_numbers(values, name)
    require_each((numbers == 0) | (numbers == 1), numbers, name, "a label or verdict is 0 or 1")
    return numbers


def _from_random_sample(human: Flags, judge: Flags, others: Flags) -> Estimate:
    estimate = _weighted_by_verdict(human, judge, share(np.concatenate([judge, others])))
    gap = share(judge, SUSPECT_TAIL) - share(others, SUSPECT_TAIL)
    if len(others) and not gap.low <= 0 <= gap.high:
        return replace(estimate, caveat=NOT_RANDOM.format(judge.mean(), others.mean()))
    return estimate


def _from_sample_by_judge(human: Flags, judge: Flags, others: Flags) -> Measure:
    for verdict, word in ((True, "yes"), (False, "no")):
        unknown = float((others == verdict).mean())
        if unknown and not (judge == verdict).any():
            known = (1 - unknown) * float(human.mean())
            reason = f"no item to which the judge said {word} has a label"
            return NotMeasured(reason, bounds=(known, known + unknown))
    return _weighted_by_verdict(human, judge, share(others))


def _weighted_by_verdict(human: Flags, judge: Flags, said_yes: Share) -> Estimate:
    """Post-stratification. It needs no skill of the judge: a useless one only gains nothing."""
    overall = float(human.mean())
    if_yes, if_no = share(human[judge], if_empty=overall), share(human[~judge], if_empty=overall)
    within = if_yes.times(said_yes.value) + if_no.times(1 - said_yes.value)
    between = replace(said_yes, value=0.0).times(if_yes.value - if_no.value)
    rate = within + between
    return Estimate(
        value=_clipped(rate.value),
        low=_clipped(rate.low),
        high=_clipped(rate.high),
        n=len(human),
        method=BY_VERDICT,
    )


def _from_sample_by_label(human: Flags, judge: Flags, others: Flags) -> Measure:
    """Rogan and Gladen (1978), with the interval found by inverting a test, as Fieller's is."""
    if human.all() or not human.any():
        return NotMeasured("a sample drawn by label needs both labels", bounds=(0.0, 1.0))
    caught, false_alarms, said_yes = share(judge[human]), share(judge[~human]), share(others)
    skill = caught - false_alarms
    if skill.low <= 0:
        return NotMeasured(AT_CHANCE, bounds=(0.0, 1.0))

    def surplus(rate: float, seen: Share) -> Share:
        """How much more often the judge said yes than it would at this true rate."""
        return seen - caught.times(rate) - false_alarms.times(1 - rate)

    if surplus(0, said_yes).high < 0 or surplus(1, said_yes).low > 0:
        return NotMeasured(UNLIKE, bounds=(0.0, 1.0))
    rate = _clipped((said_yes.value - false_alarms.value) / skill.value)
    # Verdicts that point beyond 0 or 1 would otherwise shrink the interval towards nothing.
    seen = replace(said_yes, value=false_alarms.value + rate * skill.value)
    low, high = 0.0, 1.0
    if surplus(0, seen).low > 0:
        low = float(brentq(lambda candidate: surplus(candidate, seen).low, 0, rate))
    if surplus(1, seen).high < 0:
        high = float(brentq(lambda candidate: surplus(candidate, seen).high, rate, 1))
    return Estimate(value=rate, low=low, high=high, n=len(human), method=ROGAN_GLADEN)


def _clipped(rate: float) -> float:
    return min(max(rate, 0.0), 1.0)
