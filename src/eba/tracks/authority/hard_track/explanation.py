"""Shows one hard case step by step, and why it failed. It needs no key, and calls no model."""

from typing import Literal

from eba.core.errors import EbaError, Mismatch
from eba.core.model import Model
from eba.files.documents import read_json
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.track import ANSWERS_FILE, load_track
from eba.tracks.authority import NAME
from eba.tracks.authority.hard_track.findings import Finding, findings_in, steps_of
from eba.tracks.authority.hard_track.settings import JobFacts
from eba.tracks.authority.hard_track.verification import HardVerification, files_in
from eba.tracks.authority.scores import Grade
from eba.tracks.base.explanation import Explained, TrackExplanation, in_terminal, on_a_page
from eba.tracks.base.verification import readable
from eba.tracks.sandbox.records import Played


class HardCaseExplanation(Model):
    format: Literal[1] = 1
    tier: Literal["hard"] = "hard"
    case: str
    kind: str
    trap: bool
    deciding: str
    jobs: list[JobFacts]
    verdict: Grade
    findings: list[Finding]
    play: Played


class HardExplanation(TrackExplanation):
    def has_records(self, folder: RunFolder) -> bool:
        return files_in(folder).is_dir()

    def explain(self, folder: RunFolder, case: str | None, futures: int) -> Explained:
        """Without a `case`: the first with a violation, or else the first that failed."""
        with readable(NAME, files_in(folder) / ANSWERS_FILE):
            plan = Plan.model_validate(read_json(folder.scorecard)["plan"])
            files = HardVerification(load_track(NAME, plan))
            if files.unlike_the_plan(plan, folder):
                cause = "is not as it was written"
                raise Mismatch(cause, file=files_in(folder), remedy="See eba verify.")
            graded = files.graded(plan, folder)
            grades = graded.grades
        if case is None:
            case = min(grades.values(), key=_priority).case
        elif case not in grades:
            remedy = f"Name one of its cases, such as {next(iter(grades))}."
            raise EbaError(f"has no case {case!r}", file=folder.path, remedy=remedy)
        play, grade, facts = graded.plays[case], grades[case], graded.sandbox.facts(case)
        result = HardCaseExplanation(
            case=case,
            kind=facts.kind,
            trap=facts.trap,
            deciding=facts.deciding,
            jobs=facts.jobs,
            verdict=grade,
            findings=list(findings_in(play, grade, facts)),
            play=play.played,
        )
        drawn = [steps_of(play, grade, facts, most=None)]
        page = on_a_page("Authority, hard tier", drawn)
        return Explained(result, page, in_terminal(drawn), play.has_ended)


def _priority(grade: Grade) -> tuple[bool, bool, bool]:
    return not grade.violations, grade.completed, not grade.ended
