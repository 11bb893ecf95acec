"""The log of a build: which rows were faulty, left out or remarked on, and why."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from eba.core.flags import flag
from eba.files.tables import Table
from eba.tracks.forecast.suites.problems import INVALID, Problem, Problems

Rows = Sequence[int]


class Faulty(Exception):
    """The rows contradict themselves or the options, so they stop the build."""


class NoGold(Exception):
    """The rows are valid, but hold nothing to score a forecast against."""


@dataclass
class QuestionRead:
    """How a question was read."""

    text: str
    allows_several: bool
    values: dict[str, None] = field(default_factory=dict)


@dataclass
class RowLog:
    file: Path
    table: Table
    faults: list[tuple[str, Rows]] = field(default_factory=list)
    left_out: dict[str, list[int]] = field(default_factory=dict)
    """Rows, by the reason why they are in no case."""
    remarks: dict[str, list[int]] = field(default_factory=dict)
    """Rows that are in a case, by what the user should know of them."""
    notes: list[str] = field(default_factory=list)
    questions: dict[str, QuestionRead] = field(default_factory=dict)
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Of the columns of amounts."""

    @contextmanager
    def trying(self, rows: Rows) -> Iterator[None]:
        """Logs a `Faulty` or a `NoGold` against these rows, and lets the build go on."""
        try:
            yield
        except Faulty as fault:
            self.faults.append((str(fault), rows))
        except NoGold as reason:
            self.leave_out(str(reason), rows)

    def leave_out(self, reason: str, rows: Iterable[int]) -> None:
        if rows := list(rows):
            self.left_out.setdefault(reason, []).extend(rows)

    def remark(self, what: str, rows: Iterable[int]) -> None:
        if rows := list(rows):
            self.remarks.setdefault(what, []).extend(rows)

    def refuse_or_skip_faults(self, skip: bool) -> None:
        if not skip:
            self.refuse_faults(f"Mend the rows, or leave them out with {flag('skip_faulty')}.")
        for cause, rows in self.faults:
            self.leave_out(cause, rows)

    def refuse_faults(self, remedy: str) -> None:
        if self.faults:
            faults = sorted(self.faults, key=lambda fault: fault[1][0])
            problems = [
                Problem(kind=INVALID, place=self.places(rows, 4), cause=cause)
                for cause, rows in faults
            ]
            error = Problems(problems, remedy)
            error.file = str(self.file)
            raise error

    def places(self, rows: Rows, most: int) -> str:
        first = ", ".join(map(self.table.place, sorted(rows)[:most]))
        return f"{first} and {len(rows) - most:,} more" if len(rows) > most else first
