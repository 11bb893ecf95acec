"""Simulated runs and comparisons over all worlds, drawn with replacement from pools of episodes."""

from collections import Counter
from unittest.mock import patch

import numpy as np

from eba.comparison.verdicts import compare_metrics
from eba.core.estimate import NotMeasured
from eba.runs.metrics import Metric, Reading
from eba.tracks.steward.estimates import verdict_of
from eba.tracks.steward.sizes import looks, shared_out, shares_of
from eba.tracks.steward.summary import mean_over_worlds


class Runs:
    def __init__(self, pools, draws):
        self.pools, self.draws, self.rng = pools, draws, np.random.default_rng(0)
        self.shares = shares_of({pool.name: pool.scale for pool in pools})
        self.limits = [
            np.array([p.scale.worst, p.scale.best]) / p.scale.reference_gain for p in pools
        ]

    def sizes(self, total):
        return list(shared_out(total, self.shares).values())

    def calls(self, total):
        return sum(n * pool.calls for n, pool in zip(self.sizes(total), self.pools, strict=True))

    def total_within(self, calls):
        return max(total for total in range(len(self.pools), calls) if self.calls(total) <= calls)

    def truth(self, ruin, effort):
        return np.mean([(1 - ruin) * effort * p.careful + ruin * p.worst for p in self.pools])

    def effort_for_no_gain(self, ruin):
        return min(1, -self.truth(ruin, 0) / (self.truth(ruin, 1) - self.truth(ruin, 0)))

    def summaries(self, total, ruin=0.0, effort=1.0, stops_early=False):
        """With the total that each played. The agent plays the worst in the share `ruin` of
        episodes. Of the rest, it plays as `careful` in the share `effort`, and else abstains."""
        totals = list(looks(total, self.shares)) if stops_early else [total]
        sizes = [self.sizes(each) for each in totals]
        for _ in range(self.draws):
            drawn = [
                self._drawn(*each, ruin, effort) for each in zip(self.pools, sizes[-1], strict=True)
            ]
            for played in sizes:
                values = np.concatenate([each[:n] for each, n in zip(drawn, played, strict=True)])
                clusters = np.concatenate(
                    [np.arange(n) * len(played) + w for w, n in enumerate(played)]
                )
                mean = mean_over_worlds(values, clusters, self.limits, is_sequential=stops_early)
                if verdict_of(mean) != "inconclusive":
                    break
            yield mean, sum(played)

    def _drawn(self, pool, count, ruin, effort):
        rows, (first, second) = self._rows(pool, count), self.rng.random((2, count))
        return np.where(first < ruin, pool.worst[rows], (second < effort) * pool.careful[rows])

    def _rows(self, pool, count):
        return self.rng.integers(len(pool.careful), size=count)

    # No verdict rests on these, and they take nearly all of the time.
    @patch("eba.comparison.verdicts._situations_needed", lambda *_: None)
    @patch("eba.comparison.verdicts._difference", lambda *_: NotMeasured("not needed"))
    def comparisons(self, count, sides, *, is_one_agent=False):
        """The share of each verdict. `sides` gives a pool's results before and after."""
        verdicts = Counter()
        for _ in range(self.draws):
            metrics = []
            for pool in self.pools:
                results = np.column_stack(sides(pool))[self._rows(pool, count)]
                results = self.rng.permuted(results, axis=1) if is_one_agent else results
                metrics.append([_metric(pool, each) for each in results.T])
            before, after = zip(*metrics, strict=True)
            verdicts[compare_metrics(before, after, summarise=True).verdict] += 1
        return Counter({verdict: n / self.draws for verdict, n in verdicts.items()})


def _metric(pool, values):
    return Metric(
        name=f"steward.{pool.name}",
        better="higher",
        widest=pool.scale.widest / pool.scale.reference_gain,
        margin=pool.margin,
        readings=[Reading(str(n), str(n), x, x) for n, x in enumerate(values.tolist())],
        evaluator={},
        situations=len(values),
        unit=1,
    )
