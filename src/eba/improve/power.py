"""How many cases a campaign needs, from a pilot on training cases."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri, ndtri

from eba.comparison.pairing import Paired
from eba.core.errors import EbaError, Stopped
from eba.core.limits import MOST_CASES
from eba.core.model import Model
from eba.improve.evidence import paired
from eba.improve.rule import Rule
from eba.report.numbers import fine, percent
from eba.runs.measuring import Measured
from eba.stats.gains import Gains

POWER = 0.8
WORTHY = 2
"""The planned gain, in smallest gains. At 1, half of all estimates fall short at any size."""
MISSED_IN_TRAINING, MISSED_IN_OBJECTIVE, MISSED_IN_GUARDS = 0.02, 0.05, 0.03
"""The chances of reverting a good patch at each step. With the subgroups they add up to about
half of the 20% that `POWER` allows. The rest is a reserve for an unlucky pilot."""
FEWEST_CLUSTERS = 10
FEWEST_TRAINING = 20


class Advice(Model):
    """Sizes are in the evaluator's units, and None if no size would do."""

    training: int | None
    validation: int | None
    validation_for_second_keep: int | None
    needed_by: dict[str, int | None]
    """The validation size that each metric needs."""
    power: float = POWER
    true_gain: float
    alpha_of_look: float
    available: int | None
    """How many cases a fixed suite has for training and validation together."""
    too_small: str | None
    sentences: list[str]
    """All of it, in words."""


@dataclass(frozen=True)
class Pilot:
    gains: Gains
    size: int
    """In the evaluator's units, as `training` and `validation` are."""

    def error(self, gain: float) -> float:
        """The standard error at this size, if a patch brought that gain."""
        gains, changes = self.gains, np.abs(self.gains.least)
        # Where outcomes are yes or no, a gain comes in whole steps, which add spread of their own.
        whole = gains.widest if math.isfinite(gains.widest) else gain
        step = float(changes[changes > 0].min()) if changes.any() else whole
        extra = max(gain - abs(gains.mean), 0)
        added = extra * max(step - extra, 0) * float(np.sum(gains.weights**2))
        return math.hypot(self._stretch * gains.error, math.sqrt(added) / gains.weights.sum())

    @property
    def _stretch(self) -> float:
        """A factor on the standard error, which a pilot underestimates where tails are heavy.

        It adds one case twice as far out as any seen, and takes the variance's upper 90% limit.
        """
        gains, weights = self.gains, self.gains.weights
        deviations = np.abs(weights * (gains.least - gains.mean))
        if not deviations.any():
            return 1
        # Where clusters are unequal, a larger sample will also meet heavier ones.
        unmet = min(2 * deviations.max(), gains.widest * weights.max() ** 2 / weights.mean())
        freedom = len(weights) - 1
        return math.sqrt((1 + unmet**2 / np.sum(deviations**2)) * freedom / chdtri(freedom, 0.9))

    def size_to_screen(self, gain: float) -> int:
        growth = (float(ndtri(MISSED_IN_TRAINING)) * self.error(gain) / gain) ** 2
        return max(FEWEST_TRAINING, math.ceil(growth * self.size))

    def size_to_show(
        self, gain: float, *, above: float, reaching: float, tail: float, missed: float
    ) -> int:
        """The least at which even an unlucky sample passes. Over MOST_CASES if none does."""
        gains, error = self.gains, self.error(gain)
        stretch = error / gains.error if gains.error > 1e-9 * error else 0
        spread = stretch * (gains.least - gains.mean)

        def suffices(size: int) -> bool:
            growth = size / self.size
            mean = gain + float(ndtri(missed)) * error / math.sqrt(growth)
            unlucky = replace(gains, least=spread + mean, most=spread + mean, copies=growth)
            return mean >= reaching and unlucky.is_above(above, tail)

        return bisect_left(range(MOST_CASES + 1), True, lo=2, key=suffices)


def validation_sizes(pilots: Mapping[str, Pilot], rule: Rule, kept: int = 0) -> dict[str, int]:
    """What the objective and each guard need."""
    tail, least = rule.tail(kept), rule.smallest_gain
    objective = pilots[rule.objective].size_to_show(
        WORTHY * least, above=0, reaching=least, tail=tail, missed=MISSED_IN_OBJECTIVE
    )
    missed = MISSED_IN_GUARDS / max(len(rule.guards), 1)
    return {rule.objective: objective} | {
        name: pilots[name].size_to_show(0, above=-loss, reaching=-loss, tail=tail, missed=missed)
        for name, loss in rule.guards.items()
    }


def advise(
    before: Measured, after: Measured, rule: Rule, *, available: int | None = None
) -> Advice:
    """`after` is a trial patch, or the same version again, on the same training cases."""
    pairs = paired(before, after, rule.margins)
    if not all(pair.is_complete for pair in pairs.values()):
        raise Stopped("cases of the pilot are missing", remedy="Run the same command again.")
    unchanged = not np.any(pairs[rule.objective].changes())
    pilots = {name: _pilot(pair, unchanged) for name, pair in pairs.items()}
    needs = validation_sizes(pilots, rule)
    training = pilots[rule.objective].size_to_screen(WORTHY * rule.smallest_gain)
    has_second = rule.reused and rule.looks > 1
    second = max(validation_sizes(pilots, rule, 1).values()) if has_second else None
    advice = Advice(
        training=_possible(training),
        validation=_possible(max(needs.values())),
        validation_for_second_keep=second and _possible(second),
        needed_by={name: _possible(size) for name, size in needs.items()},
        true_gain=WORTHY * rule.smallest_gain,
        alpha_of_look=rule.tail(0),
        available=available,
        too_small=_why_too_small(training, max(needs.values()), available),
        sentences=[],
    )
    neediest, size = max(needs, key=needs.__getitem__), pilots[rule.objective].size
    sentences = list(_sentences(advice, neediest, size, unchanged))
    return advice.model_copy(update={"sentences": sentences})


def _pilot(pair: Paired, unchanged: bool) -> Pilot:
    gains = pair.gains()
    if len(gains.weights) < FEWEST_CLUSTERS:
        raise EbaError(
            f"the pilot has {len(gains.weights)} independent cases of {pair.metric.name}, which "
            "say too little of its spread",
            remedy=f"Raise training to give at least {FEWEST_CLUSTERS}.",
        )
    if unchanged:
        # As if a patch made each case turn out as some other did. Order is by case id.
        shuffled = np.random.default_rng(0).permutation(len(pair.cases))
        gains = replace(pair, after=pair.before.only(shuffled)).gains()
    return Pilot(gains, pair.metric.situations)


def _possible(size: int) -> int | None:
    return size if size <= MOST_CASES else None


def _why_too_small(training: int, validation: int, available: int | None) -> str | None:
    remedy = "Raise the smallest gain or the guards' allowances, or take fewer validations."
    if max(training, validation) > MOST_CASES:
        return f"No campaign of up to {MOST_CASES:,} cases would be large enough. {remedy}"
    if available is not None and training + validation > available:
        return (
            f"The suite is too small: it has {available:,} cases, and {training + validation:,} "
            f"are needed. Useless patches would still be reverted, but so would good ones. {remedy}"
        )
    return None


def _sentences(advice: Advice, neediest: str, size: int, unchanged: bool) -> Iterator[str]:
    if advice.too_small:
        yield advice.too_small
    if advice.training and advice.validation:
        yield (
            f"With training = {advice.training} and validation = {advice.validation}, a "
            f"patch that truly gains {fine(advice.true_gain)}, twice the smallest gain, is kept "
            f"at least {percent(POWER)} of the time. One that gains just the smallest gain is kept "
            f"half of the time at most. {neediest} needs the most validation cases."
        )
    if second := advice.validation_for_second_keep:
        yield (
            "Validation is reused, so each keep raises the bar. For a second such patch to have "
            f"the same chance, it takes validation = {second}."
        )
    pilot = f"the pilot of {size:,}"
    if unchanged:
        yield (
            f"Both runs of {pilot} gave the same results, which shows nothing of a patch's spread. "
            "So a patch is taken to change a case as much as two cases differ. That is often too "
            "much: a pilot with a trial patch gives a closer size."
        )
    else:
        yield (
            f"This assumes that a patch's effect varies between cases no more than in {pilot}. A "
            "second run of one version shows only its own noise, and a real patch may vary more."
        )
    yield "It also assumes that the patch costs no guard and no subgroup anything."
