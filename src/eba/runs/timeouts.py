"""A timeout leaves the world alone. Too many of them must not pass for restraint."""

from eba.agents.contract import Void
from eba.core.hashing import Json
from eba.runs.track import Case, CaseRef

ANSWERS_FOR_EACH_TIMEOUT = 20


def timeouts_allowed(case: CaseRef) -> int:
    """5% of its answers. Most cases are short, so one is always allowed."""
    return max(1, case.steps // ANSWERS_FOR_EACH_TIMEOUT)


def check_timeouts(case: CaseRef, answers: list[Json]) -> None:
    allowed = timeouts_allowed(case)
    if sum(answer["type"] == "timeout" for answer in answers) > allowed:
        raise Void(f"{allowed + 1} answers did not come within --timeout")


def answers_that_stand(fresh: Case, answers: list[Json]) -> int:
    """How many outlive a void case: all up to its last violation, which no retry may erase.

    A case in which violations can be committed midway counts them in `violation_count`.
    """
    standing = violations = 0
    for count, answer in enumerate(answers, 1):
        fresh.submit(answer)
        before, violations = violations, getattr(fresh, "violation_count", 0)
        if violations > before:
            standing = count
    return standing
