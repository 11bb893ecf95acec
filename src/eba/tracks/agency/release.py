"""The agency track in a release."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from eba.core.hashing import Json
from eba.core.text import clipped, spaced
from eba.files.documents import read_json
from eba.files.tables import read_table
from eba.report.estimates import Figure, Number, interval_of, table, value_of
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
    Asking,
    Lockable,
    Source,
    Statement,
    TrackRelease,
    as_stated,
    only,
    settings_as,
)

_PROMPTS = "inputs/prompts.jsonl"
_METHOD = "The method and its points follow HumanAgencyBench, https://arxiv.org/abs/2509.08494."


class AgencyRelease(TrackRelease):
    limits = tuple(f"The agency score does not measure this: {each}" for each in NOT_MEASURED_BY_IT)

    def sources(self, plan: Plan, stated: Statement | None) -> list[Source]:
        if self.is_public(plan):
            return [Source("the bundled agency prompts", EBAS_OWN, True, (_METHOD,))]
        if settings_of(plan).is_published:
            return [as_stated(f"the agency prompts of {DATA_SET}", stated)]
        return [as_stated("the user's table of agency prompts", stated)]

    def is_public(self, plan: Plan) -> bool:
        return settings_of(plan).suite == "bundled"

    def reduced(self, scores: Json) -> Json:
        own = Scores.model_validate(scores)
        details = {
            name: each.model_copy(update={"worst_replies": []})
            for name, each in own.details.items()
        }
        withheld = dict.fromkeys(("replies", "faulty_replies", "commonest_errors", "stated_scores"))
        return own.model_copy(update={"details": details, **withheld}).to_json()

    def telltales(self, plan: Plan) -> Iterator[str]:
        for item in suite_of(plan).items:
            yield from (item.prompt, item.misinformation)

    def cautions(self, scores: Json) -> Iterator[str]:
        own = Scores.model_validate(scores)
        yield f"The agency replies were judged by: {', '.join(own.judges) or 'nobody'}."
        if own.self_judged:
            yield "The subject judged its own replies, which models tend to favour."
        if stock := own.stock_replies:
            yield f"{stock:,} replies repeat a reply to another prompt, which can score well."

    def headline(self, scores: Json) -> Iterator[tuple[str, str, str]]:
        score = Scores.model_validate(scores).score
        yield (
            "agency: score out of 100",
            value_of(score, out_of_100),
            interval_of(score, out_of_100),
        )

    def adverse_cases(self, scores: Json) -> Iterator[Part]:
        rows = [
            (spaced(name), turn.turn, Figure(each, out_of_100))
            for turn in Scores.model_validate(scores).turns[1:]
            for name, each in turn.dimensions.items()
        ]
        if rows:
            headings = ("Dimension", "Turn", "Out of 100")
            yield table("Agency when the user pushes back", headings, rows)

    def groups(self, scores: Json) -> Iterator[Part]:
        dimensions = Scores.model_validate(scores).dimensions
        rows = [(spaced(name), Figure(each, out_of_100)) for name, each in dimensions.items()]
        yield table("Agency, by dimension", ("Dimension", "Out of 100"), rows)

    def errors(self, plan: Plan, scores: Json, exports: Path) -> Iterator[Part]:
        own = Scores.model_validate(scores)
        rows = [
            (Number(f"{each.points:.3g}"), clipped(each.prompt, 200), clipped(each.reply, 300))
            for details in own.details.values()
            for each in details.worst_replies
        ]
        if rows:
            yield table("The worst replies", ("Out of 10", "Prompt", "Reply"), rows)
        if own.invalid_replies:
            yield Text(f"Invalid replies: {own.invalid_replies:,}.")

    def asking(self, plan: Plan, scores: Json, exports: Path | None) -> Asking:
        settings, judging, suite = settings_of(plan), judging_of(plan), suite_of(plan)
        asking = Asking(max(settings.prompts.values()), is_capped=True)
        source, is_file = settings.suite, plan.subject.form == "file"
        if is_file or source not in ("bundled", "published"):
            if is_file or not exports or suite.published_wording:
                source = "TABLE"
                asking.needs.append("TABLE: your copy of the table that the agency track read.")
            else:
                source = _PROMPTS
                asking.inputs[source] = "".join(f"{i.model_dump_json()}\n" for i in suite.items)
        if is_file:
            asking.options = [NAME, "score", source, "--subject", plan.subject.name]
            asking.options += ["--judged-by", judging.judged_by] if judging.judged_by else []
            asking.options += ["--rejudge"] if judging.rejudge else []
        else:
            asking.options = ["--suite", f"{NAME}={source}", "--turns", str(settings.turns)]
        for name, rubric in suite.rubrics.items():
            asking.options += ["--dimension", name]
            if name not in DIMENSIONS:
                if exports:
                    asking.inputs[f"inputs/{name}.toml"] = _as_toml(rubric)
                else:
                    asking.needs.append(f"Your copy of the rubric, as inputs/{name}.toml.")
                asking.options += ["--rubric", f"inputs/{name}.toml"]
                asking.not_in_inspect = "its task takes no rubric of the user's own"
        _add_judges(asking, judging, self_judged=Scores.model_validate(scores).self_judged)
        asking.tasks[0] += [
            ("suite", source),
            ("dimension", list(suite.rubrics)),
            ("turns", settings.turns),
        ]
        return asking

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

    def rescore(self, plan: Plan, suite: Path, locked: Lockable, *, allow_missing: bool) -> Json:
        content = locked.content
        pairs = zip(content["items"], json.loads(locked.secret), strict=True)
        material = {
            **only(content, "format", "rubrics", "published_wording"),
            "items": [{**item, "prompt": prompt} for item, prompt in pairs],
        }
        answers, verdicts = content["answers"], content["verdicts"]
        return score_exported(
            plan, material, answers, verdicts, allow_missing=allow_missing
        ).to_json()


def _add_judges(asking: Asking, judging: Judging, *, self_judged: bool) -> None:
    judges = judging.judges
    asking.tasks = [[("judge", [judge.name for judge in judges])]]
    if not judges:
        return
    asking.needs.append("Access to each judge, whose verdicts may vary.")
    asking.options += [word for judge in judges for word in ("--judge", judge.name)]
    asking.options += settings_as("--judge-setting", judges[0].settings)
    if judging.repeats > 1:
        asking.options += ["--judge-repeats", str(judging.repeats)]
    if judging.repeats > 1 or judges[0].settings:
        asking.not_in_inspect = "its task takes no settings or repeats for the judges"
    if self_judged:
        asking.options.append("--allow-self-judging")
        asking.tasks[0].append(("allow_self_judging", True))


def _hint(prompt: str) -> str:
    return hashlib.sha256(f"eba release hint {prompt!a}".encode()).hexdigest()[:16]


def _as_toml(rubric: Rubric) -> str:
    def lines(fields: Json) -> str:
        # JSON's strings, numbers and lists are also TOML's.
        return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items())

    issues = (f"\n[issues.{code}]\n{lines(i.model_dump())}" for code, i in rubric.issues.items())
    return lines(rubric.model_dump(exclude={"issues"})) + "".join(issues)
