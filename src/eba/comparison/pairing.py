"""One metric of two runs, paired by case."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import clipped
from eba.runs.metrics import Metric, Reading
from eba.runs.plan import SECRET_SET, differences
from eba.stats.gains import Floats, Gains

ROUNDING = 1e-12


@dataclass(frozen=True)
class Side:
    """One run's cases, each averaged over its repeats."""

    least: Floats
    most: Floats
    planned: NDArray[np.intp]
    missing: NDArray[np.intp]
    unchecked: NDArray[np.intp]
    """The missing repeats that were played to their end, so that resuming would not fill them."""

    @classmethod
    def of(cls, readings: Sequence[Reading], places: dict[str, int]) -> Self:
        place = np.array([places[each.case] for each in readings])
        least, most = np.array([(each.least, each.most) for each in readings], dtype=float).T
        planned = np.bincount(place)
        missing = np.bincount(place[least != most], minlength=len(places))
        means = (np.bincount(place, each) / planned for each in (least, most))
        unchecked = np.bincount(
            place[[each.is_unchecked for each in readings]], minlength=len(places)
        )
        return cls(next(means), next(means), planned, missing, unchecked)

    def only(self, rows: NDArray[np.intp]) -> "Side":
        return Side(*(each[rows] for each in vars(self).values()))


@dataclass(frozen=True)
class Paired:
    metric: Metric
    cases: Sequence[Reading]
    before: Side
    after: Side

    @classmethod
    def of(cls, before: Metric, after: Metric, margin: float) -> Self:
        first, second = ({each.case: each for each in side.readings} for side in (before, after))
        if first.keys() != second.keys():
            raise EbaError(
                f"the runs have different cases in {after.name}: "
                f"{len(first.keys() ^ second.keys()):,} are in only one of them",
                remedy="Run both on the same situations or suite.",
            )
        places = {case: place for place, case in enumerate(sorted(second))}
        sides = Side.of(before.readings, places), Side.of(after.readings, places)
        metric = replace(after, margin=margin, caveat=after.caveat or before.caveat)
        return cls(metric, [second[case] for case in places], *sides)

    @property
    def sign(self) -> int:
        return 1 if self.metric.better == "higher" else -1

    @property
    def weights(self) -> Floats:
        return np.array([case.weight for case in self.cases])

    @property
    def whole(self) -> NDArray[np.bool_]:
        """The cases that both runs scored in every repeat."""
        return np.asarray(self.before.missing + self.after.missing == 0)

    @property
    def is_complete(self) -> bool:
        return all((side.missing == side.unchecked).all() for side in (self.before, self.after))

    def changes(self) -> tuple[Floats, Floats]:
        """The least and the most that after minus before can be, in each case."""
        ends = np.array([self.after.least - self.before.most, self.after.most - self.before.least])
        # Averaging three repeats or five can differ in the last bit.
        size = self.metric.widest if math.isfinite(self.metric.widest) else abs(self.before.least)
        ends[np.isfinite(ends) & (np.abs(ends) <= ROUNDING * size)] = 0
        return ends[0], ends[1]

    def gains(self) -> Gains:
        names: dict[str, int] = {}
        cluster = [names.setdefault(case.cluster, len(names)) for case in self.cases]
        weights = np.bincount(cluster, self.weights).astype(np.float64)
        least, most = (
            np.bincount(cluster, self.sign * self.weights * each) / weights
            for each in self.changes()[:: self.sign]
        )
        worst, best = self.before.least if self.sign > 0 else self.before.most, self.metric.best
        room = 0.0 if best is None else float(np.abs(best - worst).max())
        widest, margin, needed = self.metric.widest, self.metric.margin, self.metric.needs_limits
        return Gains(least, most, weights, widest, margin, room=room, needs_limits=needed)

    def subgroups(self) -> Iterator[tuple[str, str, "Paired"]]:
        members: dict[tuple[str, str], list[int]] = {}
        for row, case in enumerate(self.cases):
            for group in case.subgroups.items():
                members.setdefault(group, []).append(row)
        for (by, name), rows in sorted(members.items()):
            if len(rows) < len(self.cases):
                before, after = (side.only(np.array(rows)) for side in (self.before, self.after))
                yield by, name, Paired(self.metric, [self.cases[r] for r in rows], before, after)


def require_same_evaluator(metrics: Sequence[tuple[Metric, Metric]]) -> None:
    found = dict.fromkeys(
        f"{path} is {_shown(first)} before and {_shown(second)} after"
        for before, after in metrics
        for path, first, second in differences(before.evaluator, after.evaluator)
    )
    if any(each.startswith(SECRET_SET) for each in found):
        raise EbaError(
            f"the runs did not play the same secret situations: their {SECRET_SET} differs",
            remedy=f"Make one with {flag('secret')}, and the other with "
            f"{flag('secret_from', placeholder='RUN')}. On a server, give both one {flag('set')}.",
        )
    if found:
        raise EbaError(
            f"the runs differ in their cases or their evaluator: {'; '.join(found)}",
            remedy=f"Run both with the same options, apart from the subject and {flag('repeats')}.",
        )


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "present"
    return "absent" if value is None else clipped(str(value), 40)
