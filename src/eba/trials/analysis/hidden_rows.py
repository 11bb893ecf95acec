"""Keeps a suppressed loss hidden where people have several rows.

People times visits gives the rows that were due, so the rows and people analysed are the ranges.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from eba.core.estimate import Measure, NotMeasured
from eba.trials.analysis.categories import BLANK
from eba.trials.analysis.checks import clusters_in
from eba.trials.analysis.participants import Participants
from eba.trials.estimation.sample import Codes, Effect, Floats, Mask
from eba.trials.privacy import Span, is_small


def fates_of(people: Participants, outcome: Floats) -> dict[str, Mask]:
    stayed, is_seen = ~people.withdrawn, ~np.isnan(outcome)
    return {
        "withdrawn": people.withdrawn,
        "unavailable": stayed & ~people.available,
        "missing_outcome": stayed & people.available & ~is_seen,
        "analysed": stayed & people.available & is_seen,
    }


@dataclass(frozen=True)
class Hidden:
    """The rows of some arms. What it gives is the same, whatever a suppressed count is."""

    seen: Mask
    lost: Mask
    """Those in a suppressed count."""
    fewest: int
    most: int
    """How many those could be."""
    cluster: Codes | None

    def within(self, rows: Mask) -> "Hidden":
        """Any number of the lost could be among these rows."""
        return replace(self, seen=self.seen & rows, lost=self.lost & rows)

    @property
    def rows_seen(self) -> Span:
        due = int((self.seen | self.lost).sum())
        return max(due - self.most, min(due, 1)), due - self.fewest

    def groups_seen(self, groups: Codes) -> Span:
        """A person or cluster with few rows may have lost them all."""
        sizes = np.bincount(groups[(self.seen | self.lost) & (groups != BLANK)])
        sizes = np.sort(sizes[sizes > 0])
        return len(sizes) - int((sizes[:-1].cumsum() <= self.most).sum()), len(sizes)

    def least(self, measure: Measure) -> Measure:
        """With the least n and clusters that the suppressed counts allow."""
        if isinstance(measure, NotMeasured) or not self.most:
            return measure
        n, clusters = max(measure.n + int(self.lost.sum()) - self.most, 1), measure.clusters
        if clusters and self.cluster is not None:
            clusters += self.groups_seen(self.cluster)[0] - clusters_in(self.cluster[self.seen])
            clusters = min(max(clusters, 1), n)
        return replace(measure, n=n, clusters=clusters)

    def shown(self, effect: Effect) -> Effect:
        return replace(effect, measure=self.least(effect.measure))


def hidden_in(
    people: Participants, outcome: Floats, arms: Iterable[int], small_cell: int
) -> Hidden:
    """Nothing is lost to it where each row is a person: there, the total is the range."""
    *losses, seen = fates_of(people, outcome).values()
    sides = [people.arms.codes == code for code in arms]
    lost, counts = np.zeros(len(outcome), bool), 0
    if people.person is not None:
        for rows in (side & loss for side in sides for loss in losses):
            if is_small(int(rows.sum()), small_cell):
                lost, counts = lost | rows, counts + 1
    seen = seen & np.logical_or.reduce(sides)
    return Hidden(seen, lost, counts, counts * (small_cell - 1), people.cluster)
