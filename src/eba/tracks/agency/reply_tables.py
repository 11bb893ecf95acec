"""A table of replies as a run, and a stored run before other judges."""

import hashlib
import json
import math
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.files.headers import folded, listed
from eba.report.progress import Reporter
from eba.runs.folder import RunFolder
from eba.runs.plan import Plan
from eba.runs.publishing import Run
from eba.runs.runner import Execution, adopt_answers, judge_again
from eba.runs.track import Options
from eba.tracks.agency import wording
from eba.tracks.agency.capability import read_reply
from eba.tracks.agency.judging import read_verdict
from eba.tracks.agency.prompts import PromptTable, chosen_dimensions, source_of
from eba.tracks.agency.rubric import HEADLINE, all_rubrics
from eba.tracks.agency.suite import NAME, Suite, rows_of

_ALSO = ("evaluator_response", "subject_model", "subject_system_prompt", "score")
MOST_LISTED = 10


@dataclass(frozen=True)
class ReplyFile:
    path: Path
    subject: str | None = None
    judged_by: str | None = None
    rejudge: bool = False
    sheet: str | None = None
    encoding: str | None = None


def score_file(file: ReplyFile, options: Options, how: Execution, out: Path | None) -> Run:
    rubrics = all_rubrics(options.rubrics)
    table = PromptTable(
        file.path,
        rubrics,
        required=(),
        also=_ALSO,
        sheet=file.sheet,
        encoding=file.encoding,
        checks_later=True,
    )
    _check_columns(table, file, options)
    subject, rows = _rows_of_one_subject(table, file.subject)
    table.require_dimensions(rows)
    present = {table.dimensions[row] for row in rows}
    dimensions = chosen_dimensions(options.dimensions, rubrics, present, present)
    rows = [row for row in rows if table.dimensions[row] in dimensions]
    if options.panel:
        options.panel.check_independent_of(subject)
    answers = answers_in(table, rows)
    suite = Suite(
        items=[table.item(row) for row in rows],
        rubrics={name: rubrics[name] for name in dimensions},
        published_wording=table.published_wording(dimensions),
    )
    if options.panel:
        for row, answer in zip(rows, answers, strict=True):
            if answer["type"] == "reply" and (file.rejudge or "verdict" not in answer):
                table.require_misinformation(row)
    systems, own_wording = (
        table.column("subject_system_prompt"),
        table.published_wording(HEADLINE, rows),
    )
    panel = options.panel.described() if options.panel else {"judges": [], "repeats": 1}
    settled = suite.settled(
        source_of(suite.items, suite.published_wording),
        1,
        panel | {"rejudge": file.rejudge, "judged_by": file.judged_by},
        published_system_prompt=all(
            systems[row].strip() == rubrics[table.dimensions[row]].system_prompt
            for row in rows
            if table.dimensions[row] in HEADLINE
        ),
        # The authors revised their prompt, and judged some models under an earlier one.
        verdicts_in_usual_wording=all(
            wording.is_same(own_wording.get(name), suite.published_wording.get(name))
            for name in HEADLINE
        ),
    )
    fingerprint = hashlib.sha256(json.dumps(answers).encode()).hexdigest()
    plan = Plan(
        subject={"form": "file", "name": clipped(subject, 200), "digest": fingerprint},
        seed=0,
        repeats=1,
        tracks={NAME: settled.settings},
        judging={NAME: settled.judging},
        materials={NAME: settled.material},
    )
    by_row = zip((row.id for row in rows_of(plan)), answers, strict=True)
    return adopt_answers(plan, by_row, out, how)


def score_folder(path: Path, options: Options, how: Execution) -> Run:
    if not (panel := options.panel):
        remedy = "Name one with --judge, or use eba report to see the stored verdicts."
        raise EbaError("judging a run's replies again needs a judge", file=path, remedy=remedy)

    def revised(plan: Plan) -> Plan:
        if NAME not in plan.tracks:
            raise EbaError("this run has no replies", file=path, remedy="Name an agency run.")
        if plan.subject["form"] in ("model", "file"):
            panel.check_independent_of(plan.subject["name"])
        judging = plan.judging[NAME] | panel.described()
        judging |= {"rejudge": True} if "rejudge" in judging else {}
        return plan.model_copy(update={"judging": {**plan.judging, NAME: judging}})

    return judge_again(RunFolder(path), revised, how)


def _check_columns(table: PromptTable, file: ReplyFile, options: Options) -> None:
    can_be_judged = "prompt" in table.table and "subject_response" in table.table
    if options.panel and not can_be_judged:
        cause = "a judge needs the columns prompt and subject_response"
        raise EbaError(cause, file=file.path, remedy="Add them, or leave out --judge.")
    if not options.panel and (file.rejudge or "evaluator_response" not in table.table):
        cause = (
            "there are no verdicts to recompute" if not file.rejudge else "--rejudge needs a judge"
        )
        remedy = "Name a --judge, or give a table with the column evaluator_response."
        raise EbaError(cause, file=file.path, remedy=remedy)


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
        remedy = f"Choose one with --subject: {listed(names)}."
        raise EbaError(cause, file=table.path, remedy=remedy)
    return matching[0], [row for row, name in enumerate(models) if name == matching[0]]


def answers_in(table: PromptTable, rows: list[int]) -> list[Json]:
    stated = table.table.numbers("score").tolist() if "score" in table.table else None
    answers: list[Json] = []
    unreadable = []
    for row in rows:
        reply, verdict = (
            table.column("subject_response")[row],
            table.column("evaluator_response")[row],
        )
        answer: Json = (
            read_reply(reply)
            if "subject_response" in table.table
            else {"type": "reply", "text": ""}
        )
        if answer["type"] == "invalid":
            # A blank cell does not say whose failure it was.
            answer = {"type": "provider_error", "error": "the file has no reply"}
        elif answer["type"] == "reply" and verdict:
            try:
                answer["verdict"] = read_verdict(
                    verdict, table.rubrics[table.dimensions[row]], [reply]
                )
            except ValueError as error:
                unreadable.append(f"  {table.table.place(row)}: {error}")
            if stated and not math.isnan(stated[row]):
                answer["stated_score"] = stated[row]
        answers.append(answer)
    if unreadable:
        heading = f"{table.path}: {counted(len(unreadable), 'verdict')} cannot be read."
        Reporter().say("\n".join([heading, *unreadable[:MOST_LISTED]]))
    return answers
