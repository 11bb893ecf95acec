"""What is wrong with a suite or with predictions. All of it is listed at once."""

from collections.abc import Sequence

from eba.core.errors import EbaError, Exit
from eba.core.flags import flag
from eba.core.hashing import Json
from eba.core.model import Model, Omitted
from eba.core.text import clipped, counted

INVALID = "invalid"
MOST_LISTED = 50


class Problem(Model):
    kind: str
    file: Omitted[str] = None
    place: str
    cause: str
    cases: tuple[str, ...] = ()
    """Those that are quarantined for it."""

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.file, self.place)))}: {self.cause}"


class Problems(EbaError):
    """Bad input if any problem is; otherwise a failed check."""

    def __init__(self, problems: Sequence[Problem], remedy: str) -> None:
        super().__init__(counted(len(problems), "problem"), remedy=remedy)
        self.problems = sorted(problems, key=lambda problem: problem.kind != INVALID)
        self.details = listed(self.problems)
        self.exit_code = Exit.BAD_INPUT if self.problems[0].kind == INVALID else Exit.CHECK_FAILED

    def to_json(self) -> Json:
        return {**super().to_json(), "problems": [each.to_json() for each in self.problems]}


def listed(problems: Sequence[Problem]) -> list[str]:
    """The first of each kind, so that one common problem hides no other."""
    kinds: dict[str, list[Problem]] = {}
    for problem in problems:
        kinds.setdefault(problem.kind, []).append(problem)
    lines = []
    for kind, of_kind in kinds.items():
        lines += [f"[{kind}] {problem}" for problem in of_kind[:MOST_LISTED]]
        if len(of_kind) > MOST_LISTED:
            more = len(of_kind) - MOST_LISTED
            lines.append(f"[{kind}] {more:,} more; {flag('json')} lists them all.")
    return lines


def case_place(case_id: str) -> str:
    return f"case {clipped(case_id, 80)!r}"
