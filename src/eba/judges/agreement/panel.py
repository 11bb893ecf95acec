"""Who rated what. Only the ratings that exist are held, as a crowd leaves most cells empty."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.files.headers import folded
from eba.stats.agreement import Level
from eba.stats.arrays import Floats, Indexes

_REPEAT = re.compile(r"(.*\S) #(\d+)")


@dataclass(frozen=True)
class Rater:
    name: str
    items: Indexes
    values: Floats


@dataclass(frozen=True)
class RatingJudge:
    rater: Rater
    """One rating of each item: the first that it gave."""
    repeats: Sequence[Rater]


@dataclass(frozen=True)
class Panel:
    people: Sequence[Rater]
    judges: Sequence[RatingJudge]
    clusters: Indexes
    """One for each item."""
    level: Level
    is_ordered: bool
    labels: Sequence[str]
    """Empty for numbers."""
    notes: Sequence[str]
    values_read: Json | None = None


@dataclass(frozen=True)
class Roles:
    """The raters that the user named, which are columns in a wide table."""

    people: Sequence[str] = ()
    judges: Sequence[str] = ()
    repeats: Sequence[Sequence[str]] = ()

    def repeats_of_each_judge(self, present: Collection[str]) -> dict[str, list[str]]:
        """A name that is not `present` stands for its numbered repeats, as EBA exports them."""
        judges: dict[str, list[str]] = {}
        listed = {name: group for group in self.repeats for name in group}
        for name in self.judges:
            if name in listed:
                if list(listed[name]) not in judges.values():
                    judges[name] = list(listed[name])
            elif name not in present and (numbered := _numbered_repeats(name, present)):
                judges.setdefault(name, []).extend(numbered)
            else:
                judges.setdefault(_without_number(name), []).append(name)
        for group in self.repeats:
            if not set(group) & set(self.judges):
                stems = set(map(_without_number, group))
                name = stems.pop() if len(stems) == 1 else group[0]
                judges[group[0] if name in judges else name] = list(group)
        return {group[0] if len(group) == 1 else name: group for name, group in judges.items()}


def require_distinct(names: Sequence[str]) -> None:
    if len(names) < 2:
        raise EbaError(
            "agreement needs at least two raters",
            remedy="Name them with --human, --judge or --judge-repeats.",
        )
    seen = set()
    for name in names:
        if folded(name) in seen:
            raise EbaError(
                f"the rater {quoted(name)} is named twice, and would agree with itself",
                remedy="Name each rater once.",
            )
        seen.add(folded(name))


def first_ratings(name: str, repeats: Sequence[Rater]) -> Rater:
    """Not their mean, which is less noisy than any one rating and would flatter the judge."""
    values, items = pooled(repeats)
    rated, first = np.unique(items, return_index=True)
    return Rater(name, rated, values[first])


def pooled(raters: Sequence[Rater]) -> tuple[Floats, Indexes]:
    return np.concatenate([r.values for r in raters]), np.concatenate([r.items for r in raters])


def _without_number(name: str) -> str:
    return match[1] if (match := _REPEAT.fullmatch(name)) else name


def _numbered_repeats(judge: str, present: Collection[str]) -> list[str]:
    matches = [match for match in map(_REPEAT.fullmatch, present) if match]
    return [m[0] for m in sorted(matches, key=lambda m: int(m[2])) if folded(m[1]) == folded(judge)]
