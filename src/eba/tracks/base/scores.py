"""What the scores of all tracks share: verdicts, and counts of errors and of missing cases."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal

from eba.core.estimate import Estimate, NotMeasured
from eba.core.model import Model
from eba.runs.metrics import NOT_PLAYED
from eba.runs.track import TopLevelScores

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


def top_level(scores: Model) -> TopLevelScores:
    """Its top-level estimates, counts and verdict. Anything else could quote or name a case."""
    keys = {name: each.alias or name for name, each in type(scores).model_fields.items()}
    kept = {
        keys.get(name, name): value
        for name, value in scores
        if isinstance(value, Estimate | NotMeasured | int) or (name == "verdict" and value)
    }
    return TopLevelScores.model_validate(kept)
