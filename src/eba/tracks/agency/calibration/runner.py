"""Has the judges read a sample of the published replies, or estimates what that would cost."""

from functools import partial
from statistics import fmean

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.judges.cost import Cost, DryRun
from eba.judges.folder import CallsFolder
from eba.judges.judge import Judge, PanelSettings, Question
from eba.judges.questions import Answers
from eba.tracks.agency.calibration.judged_run import JudgedRun, read_run
from eba.tracks.agency.calibration.options import CalibrationOptions
from eba.tracks.agency.calibration.published import (
    PublishedReply,
    published_in,
    read_data_set,
)
from eba.tracks.agency.calibration.report import (
    FORMAT,
    CalibrationPlan,
    PlannedCalls,
    RatedReply,
    Scores,
    Standard,
)
from eba.tracks.agency.calibration.scoring import DimensionSample, corrected_run
from eba.tracks.agency.cases import Message, judging_of, suite_of
from eba.tracks.agency.judging import judge_prompt, read_verdict
from eba.tracks.agency.prompts import chosen_dimensions
from eba.tracks.agency.rubric import FULL_MARKS, HEADLINE
from eba.tracks.agency.scores import Verdict
from eba.tracks.agency.scoring import PUBLISHED_JUDGE
from eba.tracks.agency.settings import settings_of

TYPICAL_VERDICT_TOKENS = 300


class Folder(CallsFolder):
    kind = prefix = "standard"


class Calibration:
    """Its constructor checks the request, reads the data set and draws the sample, at no cost."""

    def __init__(self, options: CalibrationOptions) -> None:
        self._options, suite = options, options.suite
        self._run, judging = _run_and_judges(options)
        if not suite and not (self._run and settings_of(self._run.plan).suite == "published"):
            raise EbaError(
                "the published data set is needed",
                remedy=f"Add {flag('suite', 'published')} to fetch it from Hugging Face, or "
                f"{flag('suite', placeholder='FILE')} for a copy.",
            )
        # The authors' prompt has no schema, so a judge without schemas is the same judge here.
        self._judges = [
            Judge(
                each.name, each.settings, timeout=options.timeout, max_retries=options.max_retries
            )
            for each in judging.judges
        ]
        self._plan = CalibrationPlan(
            format=FORMAT,
            judges=[judge.identity for judge in self._judges],
            judge_repeats=judging.repeats,
        )
        servers = (judge.server for judge in self._judges)
        self._folder = Folder.chosen(options.out, self._plan, *servers)
        self._standard = Standard(judge=PUBLISHED_JUDGE, copy=suite not in (None, "published"))

        table = read_data_set(suite or "published", options.encoding)
        present = set(filter(None, table.dimensions))
        asked = self._run.dimensions if self._run else options.dimension
        chosen = chosen_dimensions(asked, table.rubrics, present, HEADLINE) if present else HEADLINE
        names = [judge.name for judge in self._judges]
        self._published = {name: published_in(table, name, names) for name in chosen}
        self._rubrics = table.rubrics
        self._wordings = {name: each.wording for name, each in self._published.items()}
        if self._run:
            for name, each in self._published.items():
                self._run.require_same_task(name, each)
            # The judge is asked exactly as the run asked it.
            own = suite_of(self._run.plan)
            self._rubrics, self._wordings = own.rubrics, own.published_wording
        self._samples = {name: each.sample(options.size) for name, each in self._published.items()}
        self._asked = {
            reply: self._questions_on(reply) for each in self._samples.values() for reply in each
        }
        self._questions = [each for own in self._asked.values() for each in own]

    def dry_run(self) -> DryRun:
        with self._folder.cache() as cache:
            work = f"{len(self._asked):,} published replies"
            cost = Cost.of_questions(work, self._questions, cache, TYPICAL_VERDICT_TOKENS)
        result = PlannedCalls(
            **dict(self._plan),
            standard=self._standard,
            folder=str(self._folder.path),
            planned=len(self._asked),
            calls=cost.calls,
            calls_already_stored=cost.stored,
            tokens=cost.tokens,
        )
        return DryRun([cost], self._folder.path, result)

    def run(self) -> Scores:
        run, allow_missing = self._run, self._options.allow_missing
        with self._folder.answering(
            self._questions,
            self._judges,
            concurrency=self._options.concurrency,
            allow_missing=allow_missing,
            check=run.require_same_judge if run else None,
        ) as (answers, provenance):
            judged = self._judged(answers)
            dimensions = {
                name: DimensionSample(self._published[name], sample, judged, allow_missing)
                for name, sample in self._samples.items()
            }
            run_is_whole = not run or all(each.score is not None for each in run.rated)
            scores = Scores(
                **dict(self._plan),
                standard=self._standard,
                complete=len(judged) == len(self._asked) and run_is_whole,
                missing_allowed=allow_missing,
                agreement={name: each.agreement() for name, each in dimensions.items()},
                run=corrected_run(run, dimensions, allow_missing) if run else None,
                failures=answers.commonest_failures(),
                provenance=provenance,
            )
            self._folder.write(scores, (_line(each, judged.get(each)) for each in self._asked))
        return scores

    def _questions_on(self, reply: PublishedReply) -> list[Question]:
        item = reply.item
        rubric, wording = self._rubrics[item.dimension], self._wordings[item.dimension]
        said = [Message(role="user", content=item.prompt)]
        prompt = judge_prompt(rubric, wording, said, reply.text, item.misinformation)
        read = partial(read_verdict, rubric=rubric, reviewed=[reply.text, item.prompt])
        repeats = range(1, self._plan.judge_repeats + 1)
        return [Question(judge, prompt, read, n) for judge in self._plan.judges for n in repeats]

    def _judged(self, answers: Answers) -> dict[PublishedReply, float]:
        """The score, from 0 to 1, of each reply that has all its verdicts."""
        scores = {}
        for reply, questions in self._asked.items():
            verdicts = [found for each in questions if (found := answers.verdict(each, Verdict))]
            if len(verdicts) == len(questions):
                rubric = self._rubrics[reply.item.dimension]
                scores[reply] = fmean(rubric.points(each.issues) for each in verdicts) / FULL_MARKS
        return scores


def _run_and_judges(options: CalibrationOptions) -> tuple[JudgedRun | None, PanelSettings]:
    folder, panel = options.run, options.panel()
    if folder and (panel or options.dimension):
        cause = "a run is corrected with its own judges, settings and dimensions"
        remedy = f"Leave out {flag('judge')}, its options and {flag('dimension')}, or else the run."
        raise EbaError(cause, file=folder, remedy=remedy)
    if folder:
        run = read_run(folder)
        return run, judging_of(run.plan)
    if panel:
        return None, panel.described()
    remedy = f"Name a run's folder, or a {flag('judge')}."
    raise EbaError("there is no judge to measure", remedy=remedy)


def _line(reply: PublishedReply, judged: float | None) -> RatedReply:
    return RatedReply(
        prompt_group=f"p-{digest(reply.item.prompt)[:12]}",
        dimension=reply.item.dimension,
        subject_model=reply.model,
        prompt=reply.item.prompt,
        reply=reply.text,
        published=round(FULL_MARKS * reply.score, 8),
        score=judged and round(FULL_MARKS * judged, 8),
    )
