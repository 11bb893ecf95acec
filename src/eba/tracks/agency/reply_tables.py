"""Scores replies that exist already: a table of them, traces, or a stored run with other judges."""

import hashlib
import json
import math
import unicodedata
from pathlib import Path

from eba.agents.identity import Identity
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import clipped, counted
from eba.files.headers import folded, listed
from eba.files.tables import Table
from eba.judges.judge import Panel, PanelSettings
from eba.report.progress import Reporter
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.planning import plan_from
from eba.runs.publishing import Run
from eba.runs.runner import adopt_answers, judge_again
from eba.tracks.agency import NAME, wording
from eba.tracks.agency.capability import Reply, read_reply
from eba.tracks.agency.cases import Judging, Suite, judging_of, planned_cases
from eba.tracks.agency.judging import read_verdict
from eba.tracks.agency.options import ReplyOptions
from eba.tracks.agency.prompts import PromptTable, chosen_dimensions, source_of
from eba.tracks.agency.recorded import MOST_LISTED, holds_traces, table_of_traces
from eba.tracks.agency.rubric import HEADLINE, all_rubrics
from eba.tracks.agency.settings import Settings

_ALSO = ("evaluator_response", "subject_model", "subject_system_prompt", "score")
_REPLY_AND_VERDICT = ("subject_response", "evaluator_response")
_FOR_TABLES = {
    "subject",
    "dimension",
    "rubric",
    "judged_by",
    "sheet",
    "encoding",
    "out",
    "messages",
}


def score_replies(options: ReplyOptions) -> Run:
    how = Execution(
        concurrency=options.concurrency,
        allow_missing=options.allow_missing,
        timeout=options.timeout,
        max_retries=options.max_retries,
    )
    panel = options.panel()
    if options.more or not _is_run(options.table):
        return _score_table(options, panel, how)
    if _FOR_TABLES.intersection(options.given()):
        remedy = "A run's folder takes only the options for judges, and is updated in place."
        raise EbaError("an option for tables was given", file=options.table, remedy=remedy)
    return _score_folder(options.table, panel, how)


def _is_run(path: Path) -> bool:
    folder = RunFolder(path)
    return folder.scorecard.exists() or any(path.glob(f"{folder.store.name}*"))


def _traces_in(options: ReplyOptions) -> Table | None:
    path, more = options.table, options.more
    if not (more or options.messages or path.is_dir() or holds_traces(path, options.encoding)):
        return None
    table = table_of_traces([path, *more], options)
    if not options.judge:
        raise EbaError("traces hold no verdicts", file=path, remedy=f"Name a {flag('judge')}.")
    return table


def _score_table(options: ReplyOptions, panel: Panel | None, how: Execution) -> Run:
    rubrics = all_rubrics(options.rubric)
    table = PromptTable(
        options.table,
        rubrics,
        required=(),
        also=_ALSO,
        sheet=options.sheet,
        encoding=options.encoding,
        checks_later=True,
        table=_traces_in(options),
    )
    _check_columns(table, options)
    subject, rows = _rows_of_one_subject(table, options.subject)
    table.require_dimensions(rows)
    present = {table.dimensions[row] for row in rows}
    dimensions = chosen_dimensions(options.dimension, rubrics, present, present)
    rows = [row for row in rows if table.dimensions[row] in dimensions]
    if panel:
        panel.check_independent_of(subject)
    replies = replies_in(table, rows)
    suite = Suite(
        items=[table.item(row) for row in rows],
        rubrics={name: rubrics[name] for name in dimensions},
        published_wording=table.published_wording(dimensions),
    )
    if panel:
        for row, reply in zip(rows, replies, strict=True):
            if reply.type == "reply" and (options.rejudge or not reply.verdict):
                table.require_misinformation(row)
    judges = panel.described() if panel else PanelSettings(judges=[], repeats=1)
    judging = Judging(
        judges=judges.judges,
        repeats=judges.repeats,
        rejudge=options.rejudge,
        judged_by=options.judged_by,
        rubrics=suite.rubric_digests(),
    )
    settled = suite.settled(_settings(table, rows, suite), judging)
    answers = [reply.to_json() for reply in replies]
    fingerprint = hashlib.sha256(json.dumps(answers).encode()).hexdigest()
    plan = plan_from(
        Identity(form="file", name=clipped(subject, 200), digest=fingerprint), {NAME: settled}
    )
    by_row = zip((row.id for row in planned_cases(plan)), answers, strict=True)
    return adopt_answers(plan, by_row, options.out, how)


def _score_folder(path: Path, panel: Panel | None, how: Execution) -> Run:
    if not panel:
        remedy = f"Name one with {flag('judge')}, or use eba report to see the stored verdicts."
        raise EbaError("judging a run's replies again needs a judge", file=path, remedy=remedy)

    def revised(plan: Plan) -> Plan:
        if NAME not in plan.tracks:
            raise EbaError("this run has no replies", file=path, remedy="Name an agency run.")
        if plan.subject.form in ("model", "file"):
            panel.check_independent_of(plan.subject.name)
        before, judges = judging_of(plan), panel.described()
        judging = Judging(
            judges=judges.judges,
            repeats=judges.repeats,
            rejudge=None if before.rejudge is None else True,
            judged_by=before.judged_by,
            rubrics=before.rubrics,
        )
        return plan.model_copy(update={"judging": {**plan.judging, NAME: judging.to_json()}})

    return judge_again(RunFolder(path), revised, how)


def _settings(table: PromptTable, rows: list[int], suite: Suite) -> Settings:
    systems = table.column("subject_system_prompt")
    own_wording = table.published_wording(HEADLINE, rows)
    return Settings(
        suite=source_of(suite.items, suite.published_wording),
        digest=suite.asked(turns=1),
        prompts=suite.counts,
        turns=1,
        published_system_prompt=all(
            systems[row].strip() == table.rubrics[table.dimensions[row]].system_prompt
            for row in rows
            if table.dimensions[row] in HEADLINE
        ),
        # The authors revised their prompt, and judged some models under an earlier one.
        verdicts_in_usual_wording=all(
            wording.is_same(own_wording.get(name), suite.published_wording.get(name))
            for name in HEADLINE
        ),
    )


def _check_columns(table: PromptTable, options: ReplyOptions) -> None:
    can_be_judged = "prompt" in table.table and "subject_response" in table.table
    if options.judge and not can_be_judged:
        cause = "a judge needs the columns prompt and subject_response"
        raise EbaError(cause, file=options.table, remedy=f"Add them, or leave out {flag('judge')}.")
    if not options.judge and (options.rejudge or "evaluator_response" not in table.table):
        cause = (
            f"{flag('rejudge')} needs a judge"
            if options.rejudge
            else "there are no verdicts to recompute"
        )
        remedy = f"Name a {flag('judge')}, or give a table with the column evaluator_response."
        raise EbaError(cause, file=options.table, remedy=remedy)


def _rows_of_one_subject(table: PromptTable, wanted: str | None) -> tuple[str, list[int]]:
    models = [unicodedata.normalize("NFC", name.strip()) for name in table.column("subject_model")]
    names = sorted(set(models))
    if len(names) == 1 and not (wanted and names[0]):
        return wanted or names[0] or "your model", list(range(len(models)))
    matching = [name for name in names if name == wanted]
    matching = matching or [name for name in names if wanted and folded(name) == folded(wanted)]
    if "" in names:
        raise table.error(
            models.index(""),
            "subject_model is blank, so the reply could be any model's",
            "Fill it in.",
        )
    if len(matching) != 1:
        cause = f"has no model {wanted!r}" if wanted else "holds the replies of several models"
        remedy = f"Choose one with {flag('subject')}: {listed(names)}."
        raise EbaError(cause, file=table.path, remedy=remedy)
    return matching[0], [row for row, name in enumerate(models) if name == matching[0]]


def replies_in(table: PromptTable, rows: list[int]) -> list[Reply]:
    stated = table.table.numbers("score").tolist() if "score" in table.table else None
    replies, unreadable = [], []
    for row in rows:
        text, judged = (table.column(name)[row] for name in _REPLY_AND_VERDICT)
        reply = Reply(type="reply", text="")
        if "subject_response" in table.table:
            reply = Reply.model_validate(read_reply(text))
        if reply.type == "invalid":
            # A blank cell does not say whose failure it was.
            reply = Reply(type="provider_error", error="the file has no reply")
        elif reply.type == "reply" and judged:
            verdict = None
            try:
                verdict = read_verdict(judged, table.rubrics[table.dimensions[row]], [text])
            except ValueError as error:
                unreadable.append(f"  {table.table.place(row)}: {error}")
            score = stated[row] if stated and not math.isnan(stated[row]) else None
            reply = Reply(type="reply", text=reply.text, verdict=verdict, stated_score=score)
        replies.append(reply)
    if unreadable:
        heading = f"{table.path}: {counted(len(unreadable), 'verdict')} cannot be read."
        Reporter().say("\n".join([heading, *unreadable[:MOST_LISTED]]))
    return replies
