"""What the result says of missing outcomes, without giving a suppressed count away."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.trials.analysis.comparing import Comparer
from eba.trials.estimation.sample import Effect, Floats, Mask, Sample
from eba.trials.privacy import is_small, shown_total, slack

if TYPE_CHECKING:
    from eba.trials.estimation.attrition import Attrition
    from eba.trials.estimation.tipping import Sensitivity


@dataclass(frozen=True)
class Dropout:
    """One outcome's missing rows, in NO_ACTION and one other arm."""

    sample: Sample
    arm: int
    primary: Floats
    """The outcome that the participant flow counts."""
    comparer: Comparer

    def slack_of_n(self) -> tuple[int, int]:
        """How far below and above the number seen a reader's uncertainty must reach.

        The flow gives the primary outcome's number, so another's, by subtraction, would give a
        suppressed count of either one's missing. With follow-ups, people times visits would.
        """
        if self.comparer.people.person is not None:
            hidden = self.comparer.hidden(self.sample, self.arm)
            return hidden.most - int(hidden.lost.sum()), int(hidden.lost.sum()) - hidden.fewest
        below = above = 0
        for code in (0, self.arm):
            rows = self._rows(code) & ~self.comparer.people.withdrawn
            own, flow = (int(np.isnan(y[rows]).sum()) for y in (self.sample.outcome, self.primary))
            if own != flow:
                added = slack([flow, int(rows.sum()) - flow], self.comparer.small_cell)
                taken = slack([own], self.comparer.small_cell)
                below, above = below + added[0] + taken[1], above + added[1] + taken[0]
        return below, above

    def to_json(self, lost: "Attrition", effect: Effect, *, hides_rates: bool) -> Json:
        """`effect` is not yet widened for interim looks."""
        small_cell, names = self.comparer.small_cell, self.comparer.people.arms.names
        counts = {
            names[code]: [int(rows.sum()) for rows in self._missing(code)] for code in (0, self.arm)
        }
        is_padded = any(is_small(n, small_cell) for parts in counts.values() for n in parts)
        hidden = NotMeasured(f"suppressed: it would reveal a count under {small_cell}")
        if is_padded or any(self.slack_of_n()):
            lost = replace(lost, difference=hidden, lee=hidden, worst_case=hidden)
        elif hides_rates:
            lost = replace(lost, lee=hidden, worst_case=hidden)
        found = lost.sensitivity
        if found and is_padded:
            found = self._padded(found, effect)
        return {
            "missing": {name: shown_total(parts, small_cell) for name, parts in counts.items()},
            "difference": lost.difference.to_json(),
            "lee": lost.lee.to_json(),
            "worst_case": lost.worst_case.to_json(),
            "delta": self.comparer.dropout_delta,
            "allowance": found and [_coarse(shift) for shift in found.allowance],
            "tipping_point": found and _tipping_point(found, is_padded=is_padded),
        }

    def _rows(self, code: int) -> Mask:
        rows: Mask = (self.sample.arm == code) & self.comparer.people.available
        return rows

    def _missing(self, code: int) -> list[Mask]:
        missing, left = np.isnan(self.sample.outcome), self.comparer.people.withdrawn
        return [missing & self._rows(code) & cause for cause in (left, ~left)]

    def _padded(self, true: "Sensitivity", effect: Effect) -> "Sensitivity":
        """As if each suppressed count were the most it can be, so that all give one answer."""
        small_cell, kept, lost = self.comparer.small_cell, [], []
        for code in (0, self.arm):
            seen = np.flatnonzero(self._rows(code) & ~np.isnan(self.sample.outcome))
            stand_ins = seen[np.linspace(0, len(seen) - 1, small_cell - 1).astype(np.intp)]
            kept.append(seen)
            for part in map(np.flatnonzero, self._missing(code)):
                lost.append(stand_ins if is_small(len(part), small_cell) else part)
        rows = np.concatenate([*kept, *lost])
        padded = self.sample.take(rows)
        padded.outcome[sum(map(len, kept)) :] = np.nan
        found = self.comparer.attrition_in(
            padded, self.arm, effect, self.comparer.chances(rows)
        ).sensitivity
        assert found
        assumed = self.comparer.dropout_delta * found.sd
        if found.tipping_point is not None and (true.tipping_point or 0) > true.allowed:
            # The verdict itself says this much.
            return replace(found, tipping_point=max(found.tipping_point, assumed))
        return found


def _tipping_point(found: "Sensitivity", *, is_padded: bool) -> Json | None:
    if found.tipping_point is None:
        return None
    gap = found.tipping_point if math.isfinite(found.tipping_point) else None
    return {
        "gap": gap and _coarse(gap),
        "sds": _coarse(gap / found.sd) if gap and found.sd else None,
        "sds_needed": _coarse(found.allowed / found.sd) if found.sd and not is_padded else None,
        "at_least": is_padded,
    }


def _coarse(number: float) -> float:
    """With more digits, a shift could be divided by its gap to give the numbers of people."""
    return float(f"{number:.2g}")
