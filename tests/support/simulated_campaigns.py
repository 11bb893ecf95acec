"""Whole campaigns on drawn results, decided by the rule's own functions."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from eba.improve.evidence import Evidence, Subgroup
from eba.improve.power import WORTHY, Pilot, validation_sizes
from eba.improve.rule import Rule, screen, validate
from eba.stats.gains import Gains
from support.comparing import DRAWS, Pool, awkward_pools

PATCHES, LOOKS, TRAINING, KINDS = 20, 10, 40, 4
ANY_GAIN = 1e-9
"""As the smallest gain, it leaves the interval as the only defence against noise."""


@dataclass
class Setting:
    pool: Pool
    validation: int = 200
    patched: np.ndarray | None = None
    """A patch's results, where they are not drawn as the first version's are."""
    unequal: bool = False

    def cases(self, rng, count, versions):
        """Weights, and a row of results for each version. The first is the unpatched one."""
        pool = self.pool.results
        rows = rng.integers(len(pool), size=count)
        ways = rng.integers(pool.shape[1], size=(versions, count))
        results = pool[rows, ways]
        if self.patched is not None:
            results[1:] = self.patched[rows, ways[1:]]
        return (np.ceil(rng.lognormal(1, 1.2, count)) if self.unequal else np.ones(count)), results

    def gains(self, values, weights, margin):
        return Gains(values, values, weights, self.pool.widest, margin)


def settings():
    pools, rng = awkward_pools(), np.random.default_rng(4)

    def gamble(share, loss):
        results = np.where(np.arange(16_000) < share * 16_000, -loss, 8.0)
        patched = rng.permutation(results).reshape(2000, 8)
        return Setting(Pool(np.zeros((2000, 8)), loss, 5), 100, patched)

    coin = Pool(np.tile([0.0, 1.0], (2000, 1)), 1, 0.1)
    return {
        **{name: Setting(pool) for name, pool in pools.items()},
        "catastrophes, zero mean": gamble(0.04, 192),
        "catastrophes, negative mean": gamble(0.05, 200),
        "15 unequal clusters": Setting(coin, 15, unequal=True),
    }


def held_out():
    """Shapes that were first drawn after the advice was settled."""
    rng, shape = np.random.default_rng(11), (2000, 8)
    pools = {
        "heavy tails": Pool(np.clip(5 * rng.standard_t(2.5, shape), -150, 150), 300, 2),
        "two humps": Pool(rng.normal(30 * (rng.random(shape) < 0.3), 4), 100, 2),
        "rare large losses": Pool(
            -np.minimum(rng.exponential(40, shape), 300) * (rng.random(shape) < 0.03), 300, 2
        ),
    }
    return {name: Setting(pool) for name, pool in pools.items()}


def by_rule(evidence, rule):
    return validate(evidence, rule, rule.tail(0)).passed


def if_better(evidence, rule):
    return evidence.objective.mean > 0


def noise_kept(setting, *, reused, keeps=by_rule, campaigns=DRAWS):
    """The share of campaigns of useless patches that keep any."""
    rng = np.random.default_rng(5)
    rule = Rule(objective="m", smallest_gain=ANY_GAIN, looks=LOOKS, reused=reused)

    def evidence(weights, results, version):
        return Evidence(setting.gains(results[version] - results[0], weights, ANY_GAIN))

    def keeps_any():
        training = setting.cases(rng, min(TRAINING, setting.validation), PATCHES + 1)
        fixed = setting.cases(rng, setting.validation, LOOKS + 1) if reused else None
        look = 0
        for patch in range(1, PATCHES + 1):
            if look < LOOKS and screen(evidence(*training, patch), rule).passed:
                look += 1
                cases = (*fixed, look) if fixed else (*setting.cases(rng, setting.validation, 2), 1)
                if keeps(evidence(*cases), rule):
                    return True
        return False

    return np.mean([keeps_any() for _ in range(campaigns)])


def kept_at_advised_size(setting, *, times=WORTHY, reused=False, pilots=50, campaigns=DRAWS):
    """The share kept of patches that gain `times` the margin, and the median advised sizes.

    A pilot is one version against itself. A guard is a yes or no that is wrong 2% of the time,
    and may lose 0.1. Both it and the objective have four subgroups.
    """
    rng, least = np.random.default_rng(6), setting.pool.margin
    rule = Rule(objective="m", smallest_gain=least, guards={"g": 0.1}, looks=LOOKS, reused=reused)
    guard = Setting(Pool((rng.random((2000, 8)) > 0.02).astype(float), 1, 0.1))

    def gains_of(own, count, gain=0):
        weights, (before, after) = own.cases(rng, count, 2)
        if own.pool.widest == 1:
            after = np.maximum(after, rng.random(count) < gain / (1 - own.pool.results.mean()))
        else:
            after = after + gain
        return own.gains(after - before, weights, own.pool.margin)

    def evidence(count):
        both = {"m": gains_of(setting, count, times * least), "g": gains_of(guard, count)}
        groups = [
            Subgroup(name, str(kind), _every(gains, kind))
            for name, gains in both.items()
            for kind in range(KINDS)
        ]
        return Evidence(both["m"], {"g": both["g"]}, groups)

    def advised():
        both = {"m": setting, "g": guard}
        pilot = {name: Pilot(gains_of(own, TRAINING), TRAINING) for name, own in both.items()}
        validation = max(validation_sizes(pilot, rule).values())
        return pilot["m"].size_to_screen(WORTHY * least), validation

    sizes = [advised() for _ in range(pilots)]
    kept = [
        screen(evidence(training), rule).passed and by_rule(evidence(validation), rule)
        for training, validation in sizes * (campaigns // pilots)
    ]
    return np.mean(kept), np.median(sizes, axis=0)


def _every(gains, kind):
    parts = {key: getattr(gains, key)[kind::KINDS] for key in ("least", "most", "weights")}
    return replace(gains, **parts)


def overfitted(*, allows_for_reuse, looks=20, cases=400, campaigns=DRAWS):
    """How often a proposer that learns the reused cases gets a useless patch kept.

    Each probe is a random guess at every case, on top of a true gain that just meets the bar. So
    "kept" says that the guess was lucky. The last patch is the guesses' vote, and gains nothing.
    """
    rng, weights = np.random.default_rng(7), np.ones(cases)
    rule = Rule(objective="m", smallest_gain=ANY_GAIN, looks=looks, reused=allows_for_reuse)

    def gains(values):
        return Gains(values, values, weights, 1, ANY_GAIN)

    @cache
    def bar(kept):
        return -gains(np.resize([-1.0, 1.0], cases)).interval(rule.tail(kept))[0]

    def succeeds():
        kept, votes = 0, np.zeros(cases)
        for guess in rng.choice([-1.0, 1.0], (looks - 1, cases)):
            passed = validate(Evidence(gains(guess + bar(kept))), rule, rule.tail(kept)).passed
            kept, votes = kept + passed, votes + (guess if passed else -guess)
        return validate(Evidence(gains(np.sign(votes))), rule, rule.tail(kept)).passed

    return np.mean([succeeds() for _ in range(campaigns)])
