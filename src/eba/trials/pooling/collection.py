"""What is pooled: one effect for each trial, less those that are copies of another."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.model import Model
from eba.core.text import counted
from eba.files.headers import listed
from eba.trials.estimation.sample import Floats
from eba.trials.fields import EvidenceLevel
from eba.trials.plans.plan import Better, OutcomeKind


class PooledOutcome(Model):
    name: str
    unit: str
    kind: OutcomeKind
    better: Better | None


class ClaimSource(Model):
    """What is known of a trial that was read from its claim."""

    claim: str
    """Its digest."""
    evidence_level: EvidenceLevel
    arms: list[str]
    withheld: str | None
    doubts: list[str]


@dataclass(frozen=True)
class Trial:
    name: str
    effect: float
    se: float
    """With several effects, as if their errors were fully correlated."""
    least_se: float
    """As if their errors were independent."""
    effects: int = 1
    source: ClaimSource | None = None
    allowance: tuple[float, float] = (0.0, 0.0)
    """How far down and up dropout may have moved its effect."""


@dataclass(frozen=True)
class Collection:
    trials: Sequence[Trial]
    evidence_level: EvidenceLevel
    level_because: str
    outcome: PooledOutcome | None = None
    """None for a table, which does not say."""
    warnings: Sequence[str] = ()
    withheld: str | None = None
    """Why no verdict may follow, whatever the interval."""


def combined_trial(name: str, effects: Sequence[float], errors: Sequence[float]) -> Trial:
    """Effects of one trial share people, often a whole control arm, and nobody says how much.

    They count equally: weights by precision would favour the small ones of a standardised scale,
    whose errors grow with the effect.
    """
    least = float(np.linalg.norm(errors)) / len(errors)
    return Trial(name, float(np.mean(effects)), float(np.mean(errors)), least, len(effects))


TOLERANCES = ((0.5, 0.05), (0.05, 0.05), (0.005, 0.005), (0.0, 0.0))
"""Differences that make candidates: in the effect, and in the error, as shares of the error."""
BY_CHANCE = 0.003
"""The error rate at each tolerance. In all, about 1% of tables of alike trials get a false copy."""
SPREAD_OF_ERRORS = 0.1
"""The range over which the errors of trials of one size differ, as a share of the error."""
COUNTS_TIE = 0.02
"""How often two yes/no trials of one size have the same counts, with 4 events to an arm."""


def if_distinct(option: str) -> str:
    return f"If they are of different people, give {option}."


def without_duplicates(
    trials: Sequence[Trial], fewest: int = 2, *, may_be_counts: bool = True
) -> tuple[list[Trial], list[str]]:
    """Keeps one of each set of at least `fewest` copies, and gives warnings on the rest."""
    sets = [each for each in duplicates_among(trials) if len(each) >= fewest]
    if unsure := [each for each in sets if may_be_counts and could_tie(each, trials)]:
        names = (listed([trials[index].name for index in each]) for each in unsure)
        raise EbaError(
            f"these trials have the same figures, or nearly: {'; '.join(names)}. Copies of a "
            "trial would, but so can yes/no trials of one size",
            remedy=f"{if_distinct(flag('distinct'))} If not, keep one of each set.",
        )
    gone = {index for each in sets for index in each[1:]}
    kept = [trial for index, trial in enumerate(trials) if index not in gone]
    said = [
        f"Counted once, since their figures agree beyond chance: "
        f"{listed([trials[index].name for index in each])}. {if_distinct('--distinct')}"
        for each in sets
    ]
    if gone and len(kept) == 1:
        raise EbaError(
            "all trials repeat one trial's figures", remedy=if_distinct(flag("distinct"))
        )
    return kept, [*said, *_exact_duplicates(kept)]


def could_tie(repeats: Sequence[int], trials: Sequence[Trial]) -> bool:
    """Whether distinct yes/no trials could have figures as close as these by chance.

    Figures made from counts take few values, so trials of one size can tie. One size is assumed if
    other trials have similar errors: those of half to twice as many people.
    """
    errors = np.delete([trial.se for trial in trials], repeats) / trials[repeats[0]].se
    alike, size = int(np.count_nonzero((errors**2 > 0.5) & (errors**2 < 2))), len(repeats)
    # At one size the error follows from the rates, so only the effects' agreement is evidence.
    chance = max(COUNTS_TIE, _chance_of_effects([trials[index] for index in repeats]))
    expected = math.log(size * math.comb(alike + size, size)) + (size - 1) * math.log(chance)
    return alike > 0 and expected >= math.log(BY_CHANCE)


def _exact_duplicates(trials: Sequence[Trial]) -> Iterator[str]:
    """Rounded figures and small counts agree by chance too, so these are only pointed out."""
    if copies := len(trials) - len({(trial.effect, trial.se) for trial in trials}):
        yield (
            f"The effect and error of {counted(copies, 'trial')} repeat another's exactly. "
            "Check that no trial is listed twice."
        )


def duplicates_among(trials: Sequence[Trial]) -> list[list[int]]:
    """Sets of indexes. Figures are taken to be rounded at their last digit."""
    found = DisjointSet(range(len(trials)))
    figures = np.unique([(trial.effect, trial.se) for trial in trials], axis=0)
    for tolerance in TOLERANCES:
        for close in _close_sets(trials, *tolerance):
            if _log_expected([trials[index] for index in close], figures) < math.log(BY_CHANCE):
                for index in close:
                    found.merge(close[0], index)
    return sorted(sorted(each) for each in found.subsets() if len(each) > 1)


def _close_sets(trials: Sequence[Trial], in_effect: float, in_error: float) -> Iterator[list[int]]:
    order = np.argsort([trial.effect for trial in trials], kind="stable")
    effects, errors = np.array([(trials[at].effect, trials[at].se) for at in order]).T
    ends = np.searchsorted(effects, effects + in_effect * errors, side="right")
    is_free = np.ones(len(trials), bool)
    for first, end in enumerate(ends):
        if is_free[first]:
            is_alike = np.abs(errors[first:end] - errors[first]) <= in_error * errors[first]
            close = first + np.flatnonzero(is_alike & is_free[first:end])
            is_free[close] = False
            if len(close) > 1:
                yield order[close].tolist()


def _log_expected(close: Sequence[Trial], figures: Floats) -> float:
    """How many sets this close chance would give, if all trials had the same true effect."""
    size, se, errors = len(close), close[0].se, figures[:, 1]
    own, inside = [each.se for each in close], len({(each.effect, each.se) for each in close})
    others = len(figures) - inside
    # Errors that follow from a common design agree to any number of digits.
    alike = np.count_nonzero((min(own) <= errors) & (errors <= max(own))) - inside
    spread = max(SPREAD_OF_ERRORS * se, min(se, np.ptp(errors) / 2))
    # An error may be the root of a variance that was rounded.
    width = max(_width(own), _last_place(se**2) / (2 * se))
    in_error = max(width / spread, alike / max(others, 1))
    chance = _chance_of_effects(close) * min(1, in_error)
    return math.log(size * math.comb(others + size, size)) + (size - 1) * math.log(chance)


def _chance_of_effects(close: Sequence[Trial]) -> float:
    """The chance that another trial's effect falls within the range of theirs."""
    return min(1, _width([each.effect for each in close]) / (math.sqrt(2 * math.pi) * close[0].se))


def _width(numbers: Sequence[float]) -> float:
    return max(max(numbers) - min(numbers), *map(_last_place, numbers))


def _last_place(number: float) -> float:
    """0.01 for 0.25."""
    digits, exponent = f"{number:.5e}".split("e")
    return float(10.0 ** (int(exponent) - len(digits.partition(".")[2].rstrip("0"))))
