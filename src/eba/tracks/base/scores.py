"""What the scores of all tracks share: verdicts, and counts of errors and of missing cases."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal

from eba.core.model import Model
from eba.runs.shortfalls import NOT_PLAYED

Verdict = Literal["better", "worse", "inconclusive", "NOT_MEASURED"]
"""Of the subject, against a baseline."""
MOST_ERRORS = 5


class ErrorCount(Model):
    error: str
    count: int


def commonest_errors(errors: Iterable[str]) -> list[ErrorCount]:
    counts = sorted(Counter(errors).items(), key=lambda each: (-each[1], each[0]))
    return [ErrorCount(error=error, count=count) for error, count in counts[:MOST_ERRORS]]


def count_failures(
    missing: Iterable[str], failures: Mapping[str, tuple[str, str]]
) -> dict[str, int]:
    """The `missing` cases, counted by whose failure they were."""
    return dict(sorted(Counter(failures.get(case, NOT_PLAYED)[0] for case in missing).items()))
