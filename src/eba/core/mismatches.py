"""Compares a stored document with the recomputed one, and classifies the differences."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from eba.core.scoring_version import KEY, Change, Place, changes_since, is_at, lies_in
from eba.core.text import clipped

SENTENCES = (
    *("scorecard.**.method", "scorecard.**.reason", "scorecard.**.caveat"),
    *("scorecard.**.where.*.detail", "scorecard.forecast.conduct.examples.*.detail"),
    *("scorecard.forecast.commonest_errors.*.error", "scorecard.agency.published.reasons.*"),
    "ledger.verdict.violations.*.detail",
)
"""EBA's own prose, which may be reworded. Everything else is a fact."""
_QUOTED = ("scorecard.plan", "scorecard.welfare.claims", "scorecard.agency.details.*.worst_replies")
"""Copies of records. Nothing in them is EBA's prose, even under a key such as `reason`."""
ABSENT: Any = object()


@dataclass(frozen=True)
class Problem:
    field: str
    message: str


@dataclass(frozen=True)
class Difference:
    place: Place
    stated: Any
    actual: Any

    @property
    def field(self) -> str:
        steps = (f"[{at}]" if isinstance(at, int) else f".{at}" for at in self.place)
        return "".join(steps).removeprefix(".")

    @property
    def is_rewording(self) -> bool:
        is_text = all(isinstance(each, str) and each.strip() for each in (self.stated, self.actual))
        return is_text and is_sentence(self.place)

    def problem(self, source: str) -> Problem:
        if self.stated is ABSENT:
            return Problem(self.field, "is missing")
        if self.actual is ABSENT:
            return Problem(self.field, f"is unknown to {source}")
        message = f"is {shown(self.stated)}, but {source} gives {shown(self.actual)}"
        return Problem(self.field, message)


@dataclass
class Findings:
    """A stored document's differences from the recomputed one, grouped by their cause."""

    unexplained: list[Difference] = field(default_factory=list)
    changed: list[tuple[Difference, Change]] = field(default_factory=list)
    """Figures whose method has changed since, so that they cannot be verified."""
    added: list[tuple[Difference, Change]] = field(default_factory=list)
    reworded: list[Difference] = field(default_factory=list)


def compare_facts(stated: Any, today: Any, name: str, version: int) -> Findings:
    """`name` is the document's, such as `scorecard`. `version` is its stated scoring version."""
    found, since = Findings(), changes_since(version)
    for each in differences(stated, today, (name,)):
        if each.place == (name, KEY):
            continue
        changes = [
            change
            for change in since
            if lies_in(each.place, change.changed) and change.only_to in (None, each.actual)
        ]
        additions = [change for change in since if is_at(each.place, change.added)]
        if each.is_rewording:
            found.reworded.append(each)
        elif additions and each.stated is ABSENT:
            found.added.append((each, additions[0]))
        elif changes:
            found.changed.append((each, changes[-1]))
        else:
            found.unexplained.append(each)
    return found


def is_sentence(place: Place) -> bool:
    return is_at(place, SENTENCES) and not lies_in(place, _QUOTED)


def mismatches(stated: Any, actual: Any, source: str) -> Iterator[Problem]:
    """Every difference, including those of wording. For records."""
    return (each.problem(source) for each in differences(stated, actual))


def differences(stated: Any, actual: Any, place: Place = ()) -> Iterator[Difference]:
    if isinstance(stated, dict) and isinstance(actual, dict):
        for key in {**actual, **stated}:
            yield from differences(stated.get(key, ABSENT), actual.get(key, ABSENT), (*place, key))
    elif isinstance(stated, list) and isinstance(actual, list) and len(stated) == len(actual):
        for index, pair in enumerate(zip(stated, actual, strict=True)):
            yield from differences(pair[0], pair[1], (*place, index))
    elif not _is_same(stated, actual):
        yield Difference(place, stated, actual)


def _is_same(stated: Any, actual: Any) -> bool:
    if isinstance(stated, float) and isinstance(actual, float):
        # An interval's last digits depend on the machine's maths library.
        return math.isclose(stated, actual, rel_tol=1e-7, abs_tol=1e-7)
    # In Python, True == 1.
    return bool(stated == actual) and isinstance(stated, bool) == isinstance(actual, bool)


def shown(value: Any, most: int = 70) -> str:
    return "missing" if value is None or value is ABSENT else clipped(json.dumps(value), most)
