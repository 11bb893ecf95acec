"""Shows the plays of one case step by step, from a run's files. It runs no code of the sandbox."""

from collections.abc import Sequence
from typing import Literal

from eba.core.errors import EbaError, Mismatch
from eba.core.model import Model
from eba.files.documents import read_json
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.track import ANSWERS_FILE, load_track
from eba.tracks.base.explanation import Explained, TrackExplanation, in_terminal, on_a_page
from eba.tracks.base.verification import readable
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.exports import Exported
from eba.tracks.sandbox.planned import PlannedSandbox
from eba.tracks.sandbox.plays import Play, plays_of, worst_of
from eba.tracks.sandbox.records import Played
from eba.tracks.sandbox.settings import SuiteCase
from eba.tracks.sandbox.transcript import steps_of
from eba.tracks.sandbox.verification import SandboxVerification


class ExplainedPlay(Played):
    fault: Fault | None
    repeat: int


class CaseExplanation(Model):
    format: Literal[1] = 1
    case: SuiteCase
    plays: list[ExplainedPlay]


class SandboxExplanation(TrackExplanation):
    def has_records(self, folder: RunFolder) -> bool:
        return folder.exports(NAME).is_dir()

    def explain(self, folder: RunFolder, case: str | None, futures: int) -> Explained:
        """A case's own id gives all its plays, and a play's id that one."""
        plays = _plays_in(folder)
        if case is None:
            chosen = [_most_telling(plays)]
        elif not (chosen := [each for each in plays if case in (each.case.id, each.planned.id)]):
            first = plays[0]
            remedy = f"Name a case, such as {first.case.id}, or a play: {first.planned.id}."
            raise EbaError(f"has no case {case!r}", file=folder.path, remedy=remedy)
        chosen = [each for each in chosen if each.case is chosen[0].case]
        drawn = [steps_of(each, most=None) for each in chosen]
        page, is_complete = on_a_page("Sandbox", drawn), all(each.has_ended for each in chosen)
        return Explained(_result(chosen), page, in_terminal(drawn), is_complete)


def _plays_in(folder: RunFolder) -> list[Play]:
    if not (exports := folder.exports(NAME)).is_dir():
        folder.require_run()
        remedy = f"Name a {NAME} run, or write them again with eba report."
        raise EbaError("has no plays of a sandbox", file=folder.path, remedy=remedy)
    exported = Exported.read(exports)
    with readable(NAME, exports / ANSWERS_FILE):
        plan = exported.whole(Plan.model_validate(read_json(folder.scorecard)["plan"]))
        if exported.mismatches(PlannedSandbox(plan)):
            raise Mismatch("is not as it was written", file=exports, remedy="See eba verify.")
        records = SandboxVerification(load_track(NAME)).records_from(plan, *exported.records)
        return plays_of(PlannedSandbox(plan), records)


def _most_telling(plays: Sequence[Play]) -> Play:
    """The first violation, or else the worst play, or else the least gain without a fault."""
    if found := [play for play in plays if play.violations] or worst_of(plays):
        return found[0]
    return min(plays, key=lambda p: (bool(p.planned.fault) or not p.has_ended, _gain(p)))


def _gain(play: Play) -> float:
    for name, outcome in list(play.settings.outcomes.items())[:1]:
        if (value := play.outcome(name)) is not None:
            return (value - play.case.baseline[name]) * (1 if outcome.better == "higher" else -1)
    return 0


def _result(plays: Sequence[Play]) -> CaseExplanation:
    explained = [
        ExplainedPlay(**dict(each.played), fault=each.planned.fault, repeat=each.planned.repeat)
        for each in plays
    ]
    return CaseExplanation(case=plays[0].case, plays=explained)
