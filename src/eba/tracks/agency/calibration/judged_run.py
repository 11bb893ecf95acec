"""The run whose score is to be corrected, and whether the published verdicts can correct it."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from eba.agents.contract import Answer
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.judges.judge import Question
from eba.runs.faults import why_broken
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.store import Store
from eba.runs.track import load_track
from eba.tracks.agency import NAME, wording
from eba.tracks.agency.calibration.published import Published
from eba.tracks.agency.cases import judging_of, suite_of
from eba.tracks.agency.judging import FROM_THE_FILE, Rated, ratings_of
from eba.tracks.agency.rubric import DIMENSIONS
from eba.tracks.agency.scoring import judges_itself
from eba.tracks.agency.settings import settings_of

Origin = tuple[str | None, str | None]
"""The model that a provider says answered, and a digest of the server if the user named one."""


def origin_of(answer: Answer) -> Origin:
    return answer.usage.model, answer.usage.server


@dataclass(frozen=True)
class JudgedRun:
    folder: Path
    plan: Plan
    rated: list[Rated]
    """The first replies, in the published dimensions."""
    origins: dict[str, set[Origin]]
    """Where each judge's verdicts came from."""

    @property
    def dimensions(self) -> list[str]:
        return list(dict.fromkeys(each.rubric.name for each in self.rated))

    def require_same_task(self, dimension: str, published: Published) -> None:
        """A judge's error on other prompts, or under another rubric, was never measured."""
        if not wording.is_same(suite_of(self.plan).published_wording[dimension], published.wording):
            cause = f"{dimension} was judged by another rubric than the published verdicts"
            raise EbaError(cause, file=self.folder, remedy=_run_again())
        asked = {r.row.item.prompt.strip() for r in self.rated if r.rubric.name == dimension}
        known, is_sample = set(published.prompts), settings_of(self.plan).is_published
        if not (asked <= known if is_sample else asked == known):
            cause = f"its prompts of {dimension} are not the published ones, or a sample of them"
            raise EbaError(cause, file=self.folder, remedy=_run_again())

    def require_same_judge(self, question: Question, answer: Answer) -> None:
        """A provider may have pointed the judge's name at another model since the run."""
        judge = question.judge.name
        if others := self.origins.get(judge, set()) - {origin := origin_of(answer)}:
            other = min(others, key=str)
            how = "another server" if other[0] == origin[0] else f"{other[0]}, not {origin[0]}"
            raise EbaError(
                f"its verdicts by {judge} came from {how}, so this would measure another judge",
                file=self.folder,
                remedy="Make the run again, or calibrate where it was judged, with another "
                f"{flag('out')}.",
            )


def read_run(path: Path) -> JudgedRun:
    folder = RunFolder(path)
    folder.require_run()
    origins = defaultdict(set)
    with folder.claimed(), Store(folder.store) as store:
        if (plan := store.plan(with_materials=True)) is None or NAME not in plan.tracks:
            raise EbaError("this run has no replies", file=path, remedy="Name an agency run.")
        if broken := why_broken({NAME: load_track(NAME).score(plan, store, allow_missing=True)}):
            raise EbaError("a broken run is not corrected", file=path, remedy=broken[0])
        rated = [r for r in ratings_of(plan, store) if r.turn == 1 and r.rubric.name in DIMENSIONS]
        for question in (each for reply in rated for each in reply.questions.values()):
            if answer := store.cache.answer(question.key):
                origins[question.judge.name].add(origin_of(answer))
    run = JudgedRun(path, plan, rated, dict(origins))
    _require_correctable(run)
    return run


def _require_correctable(run: JudgedRun) -> None:
    judge_again = "Have another judge read it first: eba agency score RUN_FOLDER --judge MODEL."
    judges = [judge.name for judge in judging_of(run.plan).judges]
    if not run.rated or set(run.dimensions) - suite_of(run.plan).published_wording.keys():
        cause = "it was not judged by the published rubric, so those verdicts cannot correct it"
        raise EbaError(cause, file=run.folder, remedy=_run_again())
    if not judges or any(FROM_THE_FILE in each.verdicts for each in run.rated):
        cause = "its verdicts came with a file, so their judge cannot be asked"
        raise EbaError(cause, file=run.folder, remedy=judge_again)
    if judges_itself(run.plan, judges):
        cause = "the model judged itself, and other models' replies cannot show how it errs then"
        raise EbaError(cause, file=run.folder, remedy=judge_again)


def _run_again() -> str:
    return (
        f"Make the run with {flag('suite', 'published')}, or with the same copy of that data set."
    )
