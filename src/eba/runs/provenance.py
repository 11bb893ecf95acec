"""When, where and at what cost a run was made. None of it bears on the scores."""

import platform
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Literal

from pydantic import Field

from eba.agents.contract import USER_MODEL, Agent, Usage
from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.core.model import Model, Omitted
from eba.core.text import counted
from eba.core.version import __version__
from eba.runs.judging import judgements_of
from eba.runs.plan import Plan
from eba.runs.spending import ModelCost, costs_of
from eba.runs.store import JUDGES, Store
from eba.runs.track import SUBJECT
from eba.runs.user_model import user_model_of

LIBRARIES = ("numpy", "numba", "scipy", "inspect-ai")
SERVED = "served"
"""Names the note that holds a run's `Served`."""
Secrecy = Literal["secret", "own_file", "public"]
"""Cases are drawn from random keys, or read from the operator's file, or open to anyone."""
_WHY_IT_FELL_BACK = {
    "tools_refused": "the provider refused tools",
    "no_native_call": "the first reply held no native call",
}


class Sitting(Model):
    """One stretch of work on a run."""

    started: str
    seconds: float | None
    """None if the process was killed."""
    jobs: int
    platform: str
    versions: dict[str, str]
    agent: Json
    """Where the subject was found, in its own terms: a file, a folder or a server."""


class TokenCounts(Model):
    input: int
    output: int
    answers_counted: int
    """How many answers reported their tokens."""
    without_an_answer: Omitted[int] = None
    """Those that went on preflight calls and failed calls."""


class IgnoredOutput(Model):
    stray_lines: int
    extra_answers: int


class ToolCallCounts(Model):
    native: int
    as_json: int = Field(alias="json")
    cases_fallen_back: dict[str, int]
    """By why JSON was asked for."""


class TotalUsage(Model):
    """Over all answers of the subject, or of the judges."""

    answers: int
    seconds_answering: float
    tokens: TokenCounts | NotMeasured
    answering_models: list[str]
    token_caps: list[int | None]
    """None stands for the provider's own cap."""
    resumed_without_whole_memory: int
    ignored: Omitted[IgnoredOutput] = None
    tool_calls: Omitted[ToolCallCounts] = None


class FailureCount(Model):
    whose: str
    message: str
    count: int


class Served(Model):
    """How an outside agent reached the cases, and whether it could have known them."""

    over: Literal["HTTP", "MCP"]
    cases: Secrecy


class Provenance(Model):
    released: Omitted[Literal[True]] = None
    """In a release, which leaves out folders, servers and the failures' messages."""
    folder: Omitted[str] = None
    served: Omitted[Served] = None
    sittings: list[Sitting]
    usage: TotalUsage
    judge_usage: Omitted[TotalUsage] = None
    user_model_usage: Omitted[TotalUsage] = None
    """Where a model played the user. Its `answers` are that user's turns."""
    cost: Omitted[dict[str, ModelCost]] = None
    """By model, for the subject, the judges and the user model."""
    mixed_judges: Omitted[list[str]] = None
    """Those whose verdicts came from several servers, or from models of several names."""
    failures: list[FailureCount]
    """The ten most common."""


@cache
def _library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@contextmanager
def sitting(store: Store, agent: Agent, jobs: int) -> Iterator[None]:
    """Records one stretch of work, at its start and again at its end."""
    earlier = store.note("sittings") or []
    versions = {"eba": __version__, "python": platform.python_version()}
    this = Sitting(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=None,
        jobs=jobs,
        platform=f"{platform.system()} {platform.machine()}",
        versions=versions | _library_versions(),
        agent=agent.provenance(),
    )
    store.set_note("sittings", [*earlier, this.to_json()])
    started = time.monotonic()
    try:
        yield
    finally:
        ended = this.model_copy(update={"seconds": round(time.monotonic() - started, 2)})
        store.set_note("sittings", [*earlier, ended.to_json()])


def provenance(plan: Plan, store: Store) -> Provenance:
    failures = Counter[tuple[str, str]](store.failures().values())
    if of_judges := store.cache.failures():
        keys = (each.key for each in judgements_of(plan, store))
        failures.update(("judge", of_judges[key]) for key in keys if key in of_judges)
    judged = _total(store.cache.usages(), store.other_tokens(JUDGES))
    return Provenance(
        folder=str(store.path.parent),
        served=store.note(SERVED),
        sittings=store.note("sittings") or [],
        usage=_total(store.usages(), store.other_tokens(SUBJECT)),
        judge_usage=judged if plan.judging else None,
        user_model_usage=_total(store.usages(of_user=True), store.other_tokens(USER_MODEL))
        if user_model_of(plan)
        else None,
        cost=costs_of(plan, store) or None,
        mixed_judges=_mixed_judges(plan, store) or None,
        failures=[
            FailureCount(whose=whose, message=message, count=count)
            for (whose, message), count in failures.most_common(10)
        ],
    )


def _mixed_judges(plan: Plan, store: Store) -> list[str]:
    if len({(usage.server, usage.model) for usage in store.cache.usages()}) < 2:
        return []
    origins = {
        (each.judge.name, answer.usage.server, answer.usage.model)
        for each in judgements_of(plan, store)
        if (answer := store.cache.answer(each.key))
    }
    return sorted(name for name, count in Counter(each[0] for each in origins).items() if count > 1)


def _total(usages: Iterator[Usage], other: Usage) -> TotalUsage:
    """In one pass, as a run may have millions. `other` is of preflight calls and failed calls."""
    answers = with_tokens = forgetful = stray_lines = extra_answers = 0
    seconds, read, written = 0.0, other.input_tokens or 0, other.output_tokens or 0
    models, caps = set(), set()
    ways, fell_back = Counter[str | None](), Counter[str | None]()
    for usage in usages:
        answers += 1
        with_tokens += (usage.input_tokens is not None) + usage.also_counts
        forgetful += usage.may_have_forgotten
        stray_lines += usage.stray_lines
        extra_answers += usage.extra_answers
        seconds += usage.seconds
        read += usage.input_tokens or 0
        written += usage.output_tokens or 0
        models.add(usage.model)
        caps.add(usage.token_cap)
        ways[usage.tool_calls] += 1
        fell_back[usage.fell_back] += 1
    tokens = TokenCounts(
        input=read,
        output=written,
        answers_counted=with_tokens,
        without_an_answer=other.total_tokens if other else None,
    )
    ignored = IgnoredOutput(stray_lines=stray_lines, extra_answers=extra_answers)
    tool_calls = ToolCallCounts(
        native=ways["native"],
        json=ways["json"],
        cases_fallen_back={why: fell_back[why] for why in _WHY_IT_FELL_BACK},
    )
    return TotalUsage(
        answers=answers,
        seconds_answering=round(seconds, 2),
        tokens=tokens if with_tokens or other else NotMeasured("no answer reported tokens"),
        answering_models=sorted(filter(None, models)),
        token_caps=sorted(caps - {0}, key=lambda cap: cap or 0),
        resumed_without_whole_memory=forgetful,
        ignored=ignored if stray_lines or extra_answers else None,
        tool_calls=tool_calls if tool_calls.native or tool_calls.as_json else None,
    )


def how_tools_were_called(usage: TotalUsage) -> list[str]:
    """One paragraph, or none if no model used tools."""
    if not (ways := usage.tool_calls):
        return []
    reasons = "".join(
        f" In {counted(count, 'case')} {_WHY_IT_FELL_BACK[why]}, so JSON was asked for."
        for why, count in ways.cases_fallen_back.items()
        if count
    )
    native = counted(ways.native, "answer")
    return [f"Tool calls: {native} came natively, and {ways.as_json:,} as JSON text.{reasons}"]
