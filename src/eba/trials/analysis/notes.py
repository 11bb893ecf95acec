"""Collects an analysis's warnings, departures from the plan, and limits on its claim."""

from dataclasses import dataclass, field

import numpy as np

from eba.trials.estimation.sample import Codes
from eba.trials.privacy import count_text, shown, shown_total


@dataclass
class Notes:
    small_cell: int
    has_plan: bool
    departures: list[str] = field(default_factory=list)
    primary_departures: list[str] = field(default_factory=list)
    """Those that touch the primary analysis, and so rule out P4."""
    warnings: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    """What the claim itself must say."""

    def limit(self, text: str) -> None:
        self.limits.append(text)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def depart(self, text: str, *, primary: bool = True) -> None:
        """With no plan to depart from, it is a warning."""
        if not self.has_plan:
            self.warn(text)
        elif text not in self.departures:
            self.departures.append(text)
            self.primary_departures += [text] * primary

    def count(self, people: int, of: int | None = None) -> str:
        """Says "all" for the total, which could reveal a suppressed count by subtraction."""
        if people == of:
            return "all"
        return count_text(shown(people, self.small_cell))

    def count_lost(self, arms: Codes) -> str:
        """Counts rows, given each one's arm, as a range if one arm's count is suppressed."""
        total = shown_total(np.bincount(arms).tolist(), self.small_cell)
        is_range = isinstance(total, str) and len(arms) >= self.small_cell
        return str(total) if is_range else self.count(len(arms))
