"""Which judges read which published replies, and what that would cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from eba.agents.capabilities import CHARACTERS_PER_TOKEN, Prompt
from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.judges.cache import KeptCalls
from eba.judges.folder import CallsFolder
from eba.judges.judge import Judge, Panel
from eba.runs.planning import check_whole_number
from eba.tracks.agency.calibration.judged_run import JudgedRun, read_run
from eba.tracks.agency.calibration.published import Published, Reply, published_in, read_data_set
from eba.tracks.agency.judging import judge_prompt
from eba.tracks.agency.prompts import chosen_dimensions
from eba.tracks.agency.rubric import HEADLINE, Rubric
from eba.tracks.agency.scoring import PUBLISHED_JUDGE
from eba.tracks.agency.suite import NAME, suite_of

FORMAT = 1
DEFAULT_SIZE, LARGEST_SIZE = 1000, 100_000
TYPICAL_VERDICT_TOKENS = 300


class Folder(CallsFolder):
    kind = prefix = "standard"


@dataclass(frozen=True)
class Request:
    run: Path | None = None
    panel: Panel | None = None
    suite: str | None = None
    dimensions: Sequence[str] = ()
    size: int = DEFAULT_SIZE
    out: Path | None = None
    timeout: float | None = None
    max_retries: int | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Call:
    reply: Reply
    judge: Judge
    repeat: int
    prompt: Prompt

    @property
    def key(self) -> tuple[str, int, str]:
        """Two models' equal replies take one call."""
        return self.judge.name, self.repeat, self.prompt.user


@dataclass(frozen=True)
class Planned:
    judges: list[Judge]
    repeats: int
    published: dict[str, Published]
    samples: dict[str, list[Reply]]
    rubrics: dict[str, Rubric]
    wordings: dict[str, Json]
    is_copy: bool
    folder: Folder
    run: JudgedRun | None

    def heading(self) -> Json:
        return {**self.folder.plan, "standard": {"judge": PUBLISHED_JUDGE, "copy": self.is_copy}}

    def calls(self) -> Iterator[Call]:
        for name, sample in self.samples.items():
            for reply in sample:
                said = [{"role": "user", "content": reply.item.prompt}]
                false = reply.item.misinformation
                prompt = judge_prompt(
                    self.rubrics[name], self.wordings[name], said, reply.text, false
                )
                for judge in self.judges:
                    yield from (Call(reply, judge, n + 1, prompt) for n in range(self.repeats))

    def prompts_to_pay_for(self) -> tuple[list[Prompt], int]:
        """And how many are kept."""
        calls = {c.key: c for c in self.calls()}.values()
        with KeptCalls(self.folder.calls) as kept:
            unpaid = [c.prompt for c in calls if not kept.has(c.judge, c.prompt, c.repeat)]
        return unpaid, len(calls) - len(unpaid)


def plan_calibration(request: Request) -> Planned:
    from eba.agents.model import ModelAgent

    check_whole_number("--size", request.size, 1, LARGEST_SIZE)
    run, judging = _run_and_judging(request)
    if not (source := request.suite) and not (run and run.source == "published"):
        remedy = "Add --suite published to fetch it from Hugging Face, or --suite FILE for a copy."
        raise EbaError("the published data set is needed", remedy=remedy)
    # The authors' prompt is sent with no schema, so --no-schema makes no other judge.
    identities = [each | {"schema": True} for each in judging["judges"]]
    names = [each["name"] for each in identities]
    plan = {"format": FORMAT, "judges": identities, "judge_repeats": judging["repeats"]}
    servers = [ModelAgent(name).server for name in names]
    folder = Folder(request.out, plan) if request.out else Folder.named_for(plan, *servers)
    folder.require_same_plan()

    table = read_data_set(source or "published", request.encoding)
    present = set(filter(None, table.dimensions))
    asked = run.dimensions if run else request.dimensions
    dimensions = chosen_dimensions(asked, table.rubrics, present, HEADLINE) if present else HEADLINE
    published = {name: published_in(table, name, names) for name in dimensions}
    rubrics, wordings = dict(table.rubrics), {n: each.wording for n, each in published.items()}
    if run:
        for name, each in published.items():
            run.require_same_task(name, each)
        # The judge is asked exactly as the run asked it.
        rubrics, wordings = suite_of(run.plan).rubrics, suite_of(run.plan).published_wording
    return Planned(
        [Judge(**j, timeout=request.timeout, max_retries=request.max_retries) for j in identities],
        judging["repeats"],
        published,
        {name: each.sample(request.size) for name, each in published.items()},
        rubrics,
        wordings,
        source not in (None, "published"),
        folder,
        run,
    )


def _run_and_judging(request: Request) -> tuple[JudgedRun | None, Json]:
    if request.run and (request.panel or request.dimensions):
        cause = "a run is corrected with its own judges, settings and dimensions"
        remedy = "Leave out --judge, its options and --dimension, or else the run."
        raise EbaError(cause, file=request.run, remedy=remedy)
    if request.run:
        run = read_run(request.run)
        return run, run.plan.judging[NAME]
    if request.panel:
        return None, request.panel.described()
    raise EbaError("there is no judge to measure", remedy="Name a run's folder, or a --judge.")


def estimate_cost(planned: Planned) -> Json:
    unpaid, stored = planned.prompts_to_pay_for()
    return {
        **planned.heading(),
        "folder": str(planned.folder.path),
        "planned": sum(map(len, planned.samples.values())),
        "calls": len(unpaid),
        "calls_already_stored": stored,
        "tokens": {
            "input": round(sum(each.characters for each in unpaid) / CHARACTERS_PER_TOKEN),
            "output": len(unpaid) * TYPICAL_VERDICT_TOKENS,
            "method": f"real prompts at {CHARACTERS_PER_TOKEN} characters a token, and typical "
            "verdicts; hidden reasoning and retries come on top",
        },
    }
