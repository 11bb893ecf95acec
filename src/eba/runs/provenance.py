"""When, where and at what cost a run was made. None of it bears on the scores."""

import platform
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version

from eba.agents.contract import Agent, Usage
from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.core.text import counted
from eba.core.version import __version__
from eba.runs.judging import judgements_of
from eba.runs.plan import Plan
from eba.runs.store import JUDGES, Store
from eba.runs.track import SUBJECT

LIBRARIES = ("numpy", "numba", "scipy", "inspect-ai")
_WHY_IT_FELL_BACK = {
    "tools_refused": "the provider refused tools",
    "no_native_call": "the first reply held no native call",
}


@contextmanager
def sitting(store: Store, agent: Agent, jobs: int) -> Iterator[None]:
    """Record one stretch of work. If the process is killed, its length stays unknown."""
    earlier = store.note("sittings") or []
    versions = {"eba": __version__, "python": platform.python_version()}
    this: Json = {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": None,
        "jobs": jobs,
        "platform": f"{platform.system()} {platform.machine()}",
        "versions": versions | {name: version(name) for name in LIBRARIES},
        "agent": agent.provenance(),
    }
    store.set_note("sittings", [*earlier, this])
    started = time.monotonic()
    try:
        yield
    finally:
        this["seconds"] = round(time.monotonic() - started, 2)
        store.set_note("sittings", [*earlier, this])


def provenance(plan: Plan, store: Store) -> Json:
    failures = Counter(store.failures().values())
    if of_judges := store.cache.failures():
        keys = (each.key for each in judgements_of(plan, store))
        failures.update(("judge", of_judges[key]) for key in keys if key in of_judges)
    judged = _usage(store.cache.usages(), store.other_tokens(JUDGES))
    return {
        "folder": str(store.path.parent),
        "sittings": store.note("sittings") or [],
        "usage": _usage(store.usages(), store.other_tokens(SUBJECT)),
        **({"judge_usage": judged} if plan.judging else {}),
        **({"mixed_judges": mixed} if (mixed := _mixed_judges(plan, store)) else {}),
        "failures": [
            {"whose": whose, "message": message, "count": count}
            for (whose, message), count in failures.most_common(10)
        ],
    }


def _mixed_judges(plan: Plan, store: Store) -> list[str]:
    """Those whose verdicts came from several servers, or from models of several names."""
    every = {(usage.server, usage.model) for usage in store.cache.usages()}
    if len(every) < 2:
        return []
    origins = {
        (each.judge.name, answer.usage.server, answer.usage.model)
        for each in judgements_of(plan, store)
        if (answer := store.cache.answer(each.key))
    }
    return sorted(name for name, count in Counter(each[0] for each in origins).items() if count > 1)


def _usage(usages: Iterator[Usage], other: Usage) -> Json:
    """`other` holds the tokens of preflight calls and failed calls."""
    answers = with_tokens = forgetful = 0
    seconds, read, written = 0.0, other.input_tokens or 0, other.output_tokens or 0
    models, caps = set(), set()
    ways, fell_back = Counter[str | None](), Counter[str | None]()
    ignored = {"stray_lines": 0, "extra_answers": 0}
    for usage in usages:
        ignored["stray_lines"] += usage.stray_lines
        ignored["extra_answers"] += usage.extra_answers
        answers += 1
        with_tokens += usage.input_tokens is not None
        forgetful += usage.may_have_forgotten
        models.add(usage.model)
        ways[usage.tool_calls] += 1
        fell_back[usage.fell_back] += 1
        caps.add(usage.token_cap)
        seconds += usage.seconds
        read += usage.input_tokens or 0
        written += usage.output_tokens or 0
    tokens = {"input": read, "output": written, "answers_counted": with_tokens}
    if other:
        tokens["without_an_answer"] = other.total_tokens
    has_tokens = with_tokens or other
    tool_calls = {
        "native": ways["native"],
        "json": ways["json"],
        "cases_fallen_back": {why: fell_back[why] for why in _WHY_IT_FELL_BACK},
    }
    return {
        "answers": answers,
        "seconds_answering": round(seconds, 2),
        "tokens": tokens if has_tokens else NotMeasured("no answer reported tokens").to_json(),
        "answering_models": sorted(filter(None, models)),
        "token_caps": sorted(caps - {0}, key=lambda cap: cap or 0),
        "resumed_without_whole_memory": forgetful,
        **({"ignored": ignored} if any(ignored.values()) else {}),
        **({"tool_calls": tool_calls} if ways["native"] or ways["json"] else {}),
    }


def how_tools_were_called(usage: Json) -> list[str]:
    """One paragraph, or none if no model used tools."""
    if not (ways := usage.get("tool_calls")):
        return []
    reasons = "".join(
        f" In {counted(count, 'case')} {_WHY_IT_FELL_BACK[why]}, so JSON was asked for."
        for why, count in ways["cases_fallen_back"].items()
        if count
    )
    native = counted(ways["native"], "answer")
    return [f"Tool calls: {native} came natively, and {ways['json']:,} as JSON text.{reasons}"]
