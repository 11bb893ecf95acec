"""Trials with a known effect: with dropout, interim looks, two stages or repeated randomisation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

from eba.trials.analysis.verdicts import Finding, adjust
from eba.trials.estimation.attrition import attrition
from eba.trials.estimation.micro_randomised import micro_randomised
from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import CAUTIOUS_DELTA, Sample
from eba.trials.estimation.sequential import always_valid
from eba.trials.estimation.two_stage import two_stage
from eba.trials.plans.power import sizing
from support.trials import a_plan

DRAWS = 5000
EIGHT = (5, 8, 12, 20, 30, 45, 70, 110)
"""The sizes of eight unequal clusters."""


def rates(design, draws=DRAWS):
    """The mean of each figure that one trial of `design` gives."""
    random = np.random.default_rng(7)
    trials = [design.run(random) for _ in range(draws)]
    return {name: float(np.mean([trial[name] for trial in trials])) for name in trials[0]}


def covers(interval, truth):
    """No interval is a miss."""
    return interval.low is not None and interval.low <= truth <= interval.high


def excludes(interval, value):
    return interval.low is not None and not covers(interval, value)


@dataclass(frozen=True, kw_only=True)
class Trial:
    n: int = 200
    sizes: tuple[int, ...] = ()
    """Of the clusters, if they are what is assigned."""
    share: float = 0.5
    effect: float = 0
    rate: float | None = None
    """Of a yes/no outcome."""
    skew: float = 0
    """The sigma of a lognormal outcome."""

    def people(self, random):
        """Each row's cluster, arm, and standard normal luck."""
        if not self.sizes:
            arm = random.permutation(self.n) < self.share * self.n
            return None, arm.astype(int), random.normal(size=self.n)
        count = len(self.sizes)
        cluster = np.repeat(np.arange(count), self.sizes)
        arm = (random.permutation(count) < self.share * count)[cluster]
        return cluster, arm.astype(int), self.luck(random, cluster)

    def luck(self, random, cluster):
        shared = random.normal(size=cluster[-1] + 1)[cluster]
        return 0.1**0.5 * shared + 0.9**0.5 * random.normal(size=len(cluster))

    def outcome(self, luck, shift):
        if self.rate:
            return (special.ndtr(-luck) < self.rate + shift).astype(float)
        return (np.exp(self.skew * luck) if self.skew else luck) + shift


@dataclass(frozen=True, kw_only=True)
class Dropout(Trial):
    worst_lost: float = 0
    """The share of the arm, those with the worst outcomes, that goes missing."""
    best_lost: float = 0
    """The same for the best outcomes of NO_ACTION."""
    lost: float = 0
    """The share of both arms that goes missing at random."""
    tilt: float = 0
    """The log-odds of being among those, for each standard deviation: worse outcomes in the arm,
    and better ones in NO_ACTION."""
    delta: float = CAUTIOUS_DELTA
    adjusted: bool = False
    block_size: int = 0

    def run(self, random):
        cluster, arm, luck = self.people(random)
        block = covariates = None
        if self.block_size:
            block = np.arange(self.n) // self.block_size
            treated = np.where(block % 2, 0.5, self.share) * self.block_size
            arm = (np.arange(self.n) % self.block_size < treated).astype(int)
            luck = 0.7 * random.normal(size=block[-1] + 1)[block] + 0.51**0.5 * luck
        if self.adjusted:
            covariates = (luck + 0.75 * random.normal(size=len(luck)))[:, None]
        rank, outcome = special.ndtr(luck), self.outcome(luck, self.effect * arm)
        chance = self.lost
        if self.tilt:
            odds = self.tilt * (1 - 2 * arm) * (outcome - outcome.mean()) / outcome.std()
            level = optimize.brentq(lambda at: special.expit(at + odds).mean() - self.lost, -20, 20)
            chance = special.expit(level + odds)
        outcome[np.where(arm, rank < self.worst_lost, 1 - rank < self.best_lost)] = np.nan
        outcome[random.random(len(luck)) < chance] = np.nan
        sample = Sample(outcome, arm, 2, cluster, block, covariates, bool(self.rate))
        (effect,) = intention_to_treat(sample)
        found = attrition(sample, 1, effect, delta=self.delta)
        finding = Finding(effect, "higher", "primary", dropout=found.sensitivity)
        adjust([finding])
        figures = {
            "naive verdict": finding.unadjusted != "inconclusive",
            "verdict": finding.verdict != "inconclusive",
        }
        if not (self.best_lost or self.tilt):
            figures["Lee covers"] = covers(found.lee, self.effect)
        if self.rate:
            figures["worst case covers"] = covers(found.worst_case, self.effect)
        return figures


def as_planned(trial):
    """`trial` at the size that `plan` gives for 80% power, and the power that it promises there.

    The first of any `sizes` is that of every cluster.
    """
    power = {"attrition": trial.lost, "r_squared": 0.64 * trial.adjusted}
    power |= {"control_rate": trial.rate} if trial.rate else {"sd": 1}
    primary = {"smallest_benefit": trial.effect, "kind": "yes_no" if trial.rate else "number"}
    design = {"kind": "cluster", "assigned_by": "village"} if trial.sizes else {}
    power |= {"icc": 0.1, "cluster_size": trial.sizes[0]} if trial.sizes else {}

    def sized(size):
        analysis = {"dropout_delta": trial.delta, "planned_size": size}
        return sizing(a_plan(power=power, primary=primary, design=design, analysis=analysis))

    needed = sized(None).needed
    sizes = trial.sizes[:1] * (needed.clusters or 0)
    promised = sized(needed.people).planned.power
    return replace(trial, n=needed.people, sizes=sizes), promised


@dataclass(frozen=True, kw_only=True)
class Looks(Trial):
    """Ten evenly spaced looks, as rows arrive in random order or cluster by cluster."""

    by_cluster: bool = False

    def run(self, random):
        cluster, arm, luck = self.people(random)
        sample = Sample(
            self.outcome(luck, self.effect * arm), arm, 2, cluster, None, None, bool(self.rate)
        )
        n = len(arm)
        arrival = (
            random.permutation(len(self.sizes))[cluster]
            if self.by_cluster
            else random.permutation(n)
        )
        looks = []
        for look in range(1, 11):
            so_far = sample.where(arrival < (arrival.max() + 1) * look / 10)
            (effect,) = intention_to_treat(so_far)
            looks.append((effect.measure, always_valid(effect, len(so_far.arm), n).measure))
        fixed, valid = looks[-1]
        return {
            "naive verdict": any(excludes(naive, 0) for naive, _ in looks),
            "verdict": any(excludes(widened, 0) for _, widened in looks),
            "verdict by half way": any(excludes(widened, 0) for _, widened in looks[:5]),
            "one look's verdict": excludes(fixed, 0),
            "every look covers": covers(looks[-1][1], self.effect)
            and not any(excludes(widened, self.effect) for _, widened in looks),
            "width": (valid.high - valid.low) / (fixed.high - fixed.low),
        }


@dataclass(frozen=True, kw_only=True)
class Saturations(Trial):
    levels: tuple[float, ...] = (0.25, 0.75)
    spillover: float = 0
    """On everyone in a cluster, for each unit of saturation."""
    spread: float = 0
    """The standard deviation of the direct effect between clusters."""

    def run(self, random):
        count = len(self.sizes)
        cluster = np.repeat(np.arange(count), self.sizes)
        saturation = random.permutation(np.resize(self.levels, count))[cluster]
        arm = (random.random(len(cluster)) < saturation).astype(int)
        direct = random.normal(self.effect, self.spread, count)[cluster]
        shift = direct * arm + self.spillover * saturation
        outcome = self.outcome(self.luck(random, cluster), shift)
        found = two_stage(Sample(outcome, arm, 2, cluster, is_binary=bool(self.rate)), saturation)
        level = self.levels[1]
        spillover = self.spillover * (level - self.levels[0])
        return {
            "direct covers": covers(found.direct.measure, self.effect),
            "one saturation covers": covers(found.direct_by_saturation[level].measure, self.effect),
            "spillover covers": covers(found.spillover[level].measure, spillover),
            "total covers": covers(found.total[level].measure, self.effect + spillover),
            "no interval": found.spillover[level].measure.low is None,
        }


@dataclass(frozen=True, kw_only=True)
class Moments(Trial):
    """`sizes` are each person's decision points. Good moments may be likelier to be treated."""

    tilt: float = 0
    spread: float = 0
    """The standard deviation of the effect between people."""

    def run(self, random):
        person = np.repeat(np.arange(len(self.sizes)), self.sizes)
        luck = self.luck(random, person)
        probability = self.share + self.tilt * np.sign(luck + random.normal(size=len(luck)))
        available = random.random(len(luck)) < special.expit(1.5 + luck)
        arm = (available & (random.random(len(luck)) < probability)).astype(int)
        effect = random.normal(self.effect, self.spread, len(self.sizes))[person]
        before = (luck + 2 * random.normal(size=len(luck)))[:, None]
        sample = Sample(
            self.outcome(luck, effect * arm), arm, 2, person, None, before, bool(self.rate)
        )
        (found,) = micro_randomised(sample, probability, available)
        return {
            "covers": covers(found.measure, self.effect),
            "no interval": found.measure.low is None,
        }
