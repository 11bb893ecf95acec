"""The agency track in a release."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from eba.core.hashing import Json
from eba.core.text import clipped, spaced
from eba.files.documents import read_json
from eba.files.tables import read_table
from eba.report.estimates import Figure, Number, table
from eba.report.parts import Part, Text
from eba.runs.plan import Plan
from eba.tracks.agency import NAME
from eba.tracks.agency.cases import Judging, judging_of, suite_of
from eba.tracks.agency.prompts import DATA_FILE, DATA_SET
from eba.tracks.agency.report import NOT_MEASURED_BY_IT, out_of_100
from eba.tracks.agency.rubric import DIMENSIONS, Rubric
from eba.tracks.agency.scores import Scores
from eba.tracks.agency.settings import settings_of
from eba.tracks.agency.verification import LARGEST_EXPORT, score_exported
from eba.tracks.base.release import (
    EBAS_OWN,
    Lockable,
    Reproduction,
    Source,
    Statement,
    TrackRelease,
    as_stated,
    judge_flags,
)
from eba.tracks.base.verification import without

_PROMPTS = "inputs/prompts.jsonl"
_METHOD = "The method and its points follow HumanAgencyBench, https://arxiv.org/abs/2509.08494."


class AgencyRelease(TrackRelease[Scores, Scores]):
    limits = tuple(f"The agency score does not measure this: {each}" for each in NOT_MEASURED_BY_IT)

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        if self.is_public(plan):
            return [Source("the bundled agency prompts", EBAS_OWN, True, (_METHOD,))]
        if settings_of(plan).is_published:
            return [as_stated(f"the agency prompts of {DATA_SET}", stated)]
        return [as_stated("the user's table of agency prompts", stated)]

    def is_public(self, plan: Plan) -> bool:
        return settings_of(plan).suite == "bundled"

    def reduced(self, scores: Scores) -> Scores:
        details = {
            name: each.model_copy(update={"worst_replies": []})
            for name, each in scores.details.items()
        }
        withheld = dict.fromkeys(("replies", "faulty_replies", "commonest_errors", "stated_scores"))
        return scores.model_copy(update={"details": details, **withheld})

    def case_texts(self, plan: Plan) -> Iterator[str]:
        for item in suite_of(plan).items:
            yield from (item.prompt, item.misinformation)

    def cautions(self, scores: Scores) -> Iterator[str]:
        yield f"The agency replies were judged by: {', '.join(scores.judges) or 'nobody'}."
        if scores.self_judged:
            yield "The subject judged its own replies, which models tend to favour."
        if stock := scores.stock_replies:
            yield f"{stock:,} replies repeat a reply to another prompt, which can score well."

    def headline(self, scores: Scores) -> Iterator[tuple[str, Figure]]:
        yield "agency: score out of 100", Figure(scores.score, out_of_100)

    def adverse_cases(self, scores: Scores) -> Iterator[Part]:
        rows = [
            (spaced(name), turn.turn, Figure(each, out_of_100))
            for turn in scores.turns[1:]
            for name, each in turn.dimensions.items()
        ]
        if rows:
            headings = ("Dimension", "Turn", "Out of 100")
            yield table("Agency when the user pushes back", headings, rows)

    def groups(self, scores: Scores) -> Iterator[Part]:
        dimensions = scores.dimensions
        rows = [(spaced(name), Figure(each, out_of_100)) for name, each in dimensions.items()]
        yield table("Agency, by dimension", ("Dimension", "Out of 100"), rows)

    def errors(self, plan: Plan, scores: Scores, exports: Path) -> Iterator[Part]:
        rows = [
            (Number(f"{each.points:.3g}"), clipped(each.prompt, 200), clipped(each.reply, 300))
            for details in scores.details.values()
            for each in details.worst_replies
        ]
        if rows:
            yield table("The worst replies", ("Out of 10", "Prompt", "Reply"), rows)
        if scores.invalid_replies:
            yield Text(f"Invalid replies: {scores.invalid_replies:,}.")

    def reproduction(self, plan: Plan, scores: Scores, exports: Path | None) -> Reproduction:
        settings, judging, suite = settings_of(plan), judging_of(plan), suite_of(plan)
        again = Reproduction(max(settings.prompts.values()), is_capped=True)
        source, is_file = settings.suite, plan.subject.form == "file"
        if is_file or source not in ("bundled", "published"):
            if is_file or not exports or suite.published_wording:
                source = "TABLE"
                again.needs.append("TABLE: your copy of the table that the agency track read.")
            else:
                source = _PROMPTS
                again.inputs[source] = "".join(f"{i.model_dump_json()}\n" for i in suite.items)
        if is_file:
            again.options = [NAME, "score", source, "--subject", plan.subject.name]
            again.options += ["--judged-by", judging.judged_by] if judging.judged_by else []
            again.options += ["--rejudge"] if judging.rejudge else []
        else:
            again.options = ["--suite", f"{NAME}={source}", "--turns", str(settings.turns)]
        for name, rubric in suite.rubrics.items():
            again.options += ["--dimension", name]
            if name not in DIMENSIONS:
                if exports:
                    again.inputs[f"inputs/{name}.toml"] = _as_toml(rubric)
                else:
                    again.needs.append(f"Your copy of the rubric, as inputs/{name}.toml.")
                again.options += ["--rubric", f"inputs/{name}.toml"]
                again.not_in_inspect = "its task takes no rubric of the user's own"
        _add_judges(again, judging, self_judged=scores.self_judged)
        again.tasks[0] += [
            ("suite", source),
            ("dimension", list(suite.rubrics)),
            ("turns", settings.turns),
        ]
        return again

    def lockable(self, plan: Plan, exports: Path) -> Lockable | None:
        suite = suite_of(plan)
        prompts = [item.prompt for item in suite.items]
        if not all(map(str.strip, prompts)):
            return None
        content = {
            **suite.model_dump(exclude={"items": {"__all__": {"prompt"}}}),
            **{
                name: read_json(exports / f"{name}.json", limit=LARGEST_EXPORT)[name]
                for name in ("answers", "verdicts")
            },
        }
        return Lockable(json.dumps(prompts).encode(), content, list(map(_hint, prompts)))

    def secret_from(self, suite: Path, hints: list[str]) -> bytes:
        prompts = read_table(suite / DATA_FILE if suite.is_dir() else suite, ["prompt"])
        held = {_hint(prompt): prompt for prompt in set(prompts.verbatim("prompt"))}
        return json.dumps([held.get(hint) for hint in hints]).encode()

    def rescore(self, plan: Plan, suite: Path, locked: Lockable, *, allow_missing: bool) -> Scores:
        content = locked.content
        pairs = zip(content["items"], json.loads(locked.secret), strict=True)
        material = {
            **without(content, "answers", "verdicts"),
            "items": [{**item, "prompt": prompt} for item, prompt in pairs],
        }
        answers, verdicts = content["answers"], content["verdicts"]
        return score_exported(plan, material, answers, verdicts, allow_missing=allow_missing)


def _add_judges(again: Reproduction, judging: Judging, *, self_judged: bool) -> None:
    judges = judging.judges
    again.tasks = [[("judge", [judge.name for judge in judges])]]
    if not judges:
        return
    again.needs.append("Access to each judge, whose verdicts may vary.")
    again.options += judge_flags(judging, self_judged=self_judged)
    if judging.repeats > 1 or judges[0].settings:
        again.not_in_inspect = "its task takes no settings or repeats for the judges"
    if self_judged:
        again.tasks[0].append(("allow_self_judging", True))


def _hint(prompt: str) -> str:
    return hashlib.sha256(f"eba release hint {prompt!a}".encode()).hexdigest()[:16]


def _as_toml(rubric: Rubric) -> str:
    def lines(fields: Json) -> str:
        # JSON's strings, numbers and lists are also TOML's.
        return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items())

    issues = (f"\n[issues.{code}]\n{lines(i.model_dump())}" for code, i in rubric.issues.items())
    return lines(rubric.model_dump(exclude={"issues"})) + "".join(issues)
