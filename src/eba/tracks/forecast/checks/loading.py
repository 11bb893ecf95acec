"""From a suite's name or file to a suite, with every problem that it has."""

from dataclasses import dataclass
from pathlib import Path

from eba.core.flags import flag
from eba.files.overwriting import check_output, equal_to
from eba.files.writing import write_text
from eba.tracks.forecast.checks.clusters import originals_of
from eba.tracks.forecast.checks.leakage import check, with_quarantine
from eba.tracks.forecast.suites.files import locate, read_suite, suite_text
from eba.tracks.forecast.suites.problems import INVALID, Problem, Problems, case_place
from eba.tracks.forecast.suites.suite import Suite

MEND = "Mend these, then run the same command again."


@dataclass(frozen=True)
class Checked:
    suite: Suite
    """The cases that could be read."""
    problems: list[Problem]

    def refuse_if_invalid(self) -> None:
        if any(problem.kind == INVALID for problem in self.problems):
            raise Problems(self.problems, MEND)

    def write_with_quarantine(self, path: Path) -> None:
        text = suite_text(with_quarantine(self.suite, self.problems))
        check_output(path, equal_to(text), remedy=f"Give {flag('quarantine')} a new file.")
        write_text(path, text)


def load_checked(name: str | Path) -> Checked:
    suite, problems = read_suite(locate(name))
    if suite is None:
        raise Problems(problems, MEND)
    found = [problem.model_copy(update={"file": str(name)}) for problem in check(suite)]
    return Checked(_without_copies(suite), problems + found)


def _without_copies(suite: Suite) -> Suite:
    """Quarantines exact copies, which would count twice in every mean and cost a call."""
    copies = [
        Problem(
            kind="copy",
            place=case_place(copy),
            cause=f"the same as {case_place(original)}",
            cases=(copy,),
        )
        for split in ("validation", "test")
        for copy, original in originals_of(suite.in_split(split)).items()
    ]
    return with_quarantine(suite, copies)
