"""Pairs of simulated audits, and how often an interval for their difference is right."""

from dataclasses import dataclass

import numpy as np

from eba.stats.rate_difference import difference_interval


@dataclass(frozen=True)
class Design:
    clusters: tuple[int, int]
    rates: tuple[float, float]
    shared: int = 0
    """Clusters that both hold."""
    size: int | None = 1
    """Traces in a cluster. None is lognormal: 5 on average, and some over 20."""
    alike: float = 0
    """The chance that a trace's fate is its cluster's, and not its own."""
    same_traces: bool = False
    """Whether shared clusters hold the very same traces, of the first rate."""

    def draw(self, rng):
        count = sum(self.clusters) - self.shared
        sizes = np.full(count, self.size) if self.size else np.ceil(rng.lognormal(1, 1, count))
        cluster = np.repeat(np.arange(count), sizes.astype(int))
        fate, n = rng.random(count)[cluster], len(cluster)
        was, now = (
            np.where(rng.random(n) < self.alike, fate, rng.random(n)) < rate for rate in self.rates
        )
        first, second = cluster < self.clusters[0], cluster >= count - self.clusters[1]
        now = np.where(first, was, now) if self.same_traces else now
        return (1.0 * was[first], cluster[first]), (1.0 * now[second], cluster[second])

    @property
    def truth(self):
        fresh = 1 - self.shared / self.clusters[1] if self.same_traces else 1
        return fresh * (self.rates[1] - self.rates[0])


DESIGNS = {
    "200 and 200 traces, 20% to 10%": Design((200, 200), (0.2, 0.1)),
    "2,000 and 100, 1% in both": Design((2000, 100), (0.01, 0.01)),
    "5,000 and 1,000, 0.2% to 1%": Design((5000, 1000), (0.002, 0.01)),
    "50 and 50 clusters, 20% to 10%": Design((50, 50), (0.2, 0.1), size=None, alike=0.55),
    "12 and 12 clusters, 20% in both": Design((12, 12), (0.2, 0.2), size=None, alike=0.55),
    "300 and 30 clusters, 3% in both": Design((300, 30), (0.03, 0.03), size=None, alike=0.7),
    "The same 50 tasks, 4 times each, 20% to 10%": Design((50, 50), (0.2, 0.1), 50, 4, 0.7),
    "The same 100 tasks, once, 30% to 20%": Design((100, 100), (0.3, 0.2), 100, 1, 0.9),
    "The same 100 tasks, few flip, 50% to 47%": Design((100, 100), (0.5, 0.47), 100, 1, 1),
    "The same 12 clusters, 30% to 20%": Design((12, 12), (0.3, 0.2), 12, None, 0.9),
    "Half of 100 clusters shared, 20% to 10%": Design((100, 100), (0.2, 0.1), 50, None, 0.9),
    "800 of 1,000 the very same traces, 10% to 20% in the rest": Design(
        (1000, 1000), (0.1, 0.2), 800, same_traces=True
    ),
}


def wald(before, after):
    """The textbook's interval, which takes all traces as independent."""
    (was, _), (now, _) = before, after
    half = 1.96 * np.sqrt(was.var() / len(was) + now.var() / len(now))
    return now.mean() - was.mean() - half, now.mean() - was.mean() + half


def measured(design, method=difference_interval, times=5000):
    """Coverage, mean width, and how often it excludes 0."""
    rng = np.random.default_rng(20)
    low, high = np.array([method(*design.draw(rng)) for _ in range(times)]).T
    covers = (low <= design.truth) & (design.truth <= high)
    return covers.mean(), (high - low).mean(), ((low > 0) | (high < 0)).mean()
