"""Asks judges a list of questions, paying only for the answers that the cache lacks."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from eba.agents.contract import Answer, Failure, Usage
from eba.core.loops import run_in_loop
from eba.core.model import Model
from eba.judges.cache import CallCache
from eba.judges.judge import UNTRIED, Judge, JudgeIdentity, Question
from eba.report.progress import Reporter

DEFAULT_CONCURRENCY = 10
MOST_CAUSES = 5

V = TypeVar("V", bound=Model)
Check = Callable[[Question, Answer], None]
"""Sees each answer, cached or new, and may raise `EbaError` to stop before more is paid for."""


class CauseCount(Model):
    cause: str
    count: int


@dataclass(frozen=True)
class Answers:
    """What came of a list of questions. Both mappings are by key, in the questions' order."""

    given: Mapping[str, Answer]
    failures: Mapping[str, str]
    from_cache: int
    """How many of those given were paid for earlier."""

    def verdict(self, question: Question, kind: type[V]) -> V | None:
        answer = self.given.get(question.key)
        return kind.model_validate(answer.content) if answer else None

    def commonest_failures(self, most: int | None = MOST_CAUSES) -> list[CauseCount]:
        causes = Counter(self.failures.values()).most_common(most)
        return [CauseCount(cause=cause, count=count) for cause, count in causes]


def cached_answers(questions: Iterable[Question], cache: CallCache) -> Answers:
    given = {each.key: answer for each in questions if (answer := cache.answer(each.key))}
    return Answers(given, {}, len(given))


def unanswered(questions: Iterable[Question], cache: CallCache) -> list[Question]:
    """Questions with the same key take one call, and are listed once."""
    return list({each.key: each for each in questions if not cache.answer(each.key)}.values())


def preflight(
    questions: Sequence[Question],
    judges: Iterable[Judge],
    cache: CallCache,
    *,
    allow_missing: bool = False,
) -> list[tuple[JudgeIdentity, Usage]]:
    """Try each judge that has work left, or raise `EbaError`. Gives the usage of each try.

    With `allow_missing`, a judge that was asked before is not tried, so that a partial result can
    be accepted after its provider is gone.
    """
    failed, usages = cache.failures(), []
    for judge in judges:
        own = {each.key for each in questions if each.judge.name == judge.name}
        waiting = {key for key in own if not cache.answer(key)}
        if not waiting:
            continue
        judge.connect()
        was_asked = waiting != own or not waiting.isdisjoint(failed)
        if not (allow_missing and was_asked):
            usages.append((judge.identity, judge.preflight()))
    return usages


def ask_all(
    questions: Sequence[Question],
    judges: Collection[Judge],
    cache: CallCache,
    *,
    concurrency: int | None = None,
    reporter: Reporter | None = None,
    label: str = "Verdicts",
    check: Check | None = None,
) -> Answers:
    """Each answer is cached as it comes. A question that fails is asked again by the next call."""
    by_name = {judge.name: judge for judge in judges}
    distinct = {each.key: each for each in questions}
    given, failures = dict(cached_answers(distinct.values(), cache).given), dict[str, str]()
    from_cache = len(given)
    for key, answer in given.items():
        by_name[distinct[key].judge.name].caution_if_moved(answer)
        if check:
            check(distinct[key], answer)

    async def ask(question: Question) -> None:
        try:
            given[question.key] = answer = await by_name[question.judge.name].ask(question)
        except Failure as failure:
            failures[question.key] = failure.message
            cache.add_failure(question.key, failure.message)
            cache.add_other_tokens(question.judge, failure.usage)
        else:
            cache.add_answer(question.key, answer)
            if check:
                check(question, answer)
        advance(1)

    if waiting := [each for key, each in distinct.items() if key not in given]:
        cache.prepare_to_write()
        with (reporter or Reporter()).working(label, len(distinct), from_cache) as advance:
            run_in_loop(_ask_concurrently(_in_order_of_asking(waiting, cache), ask, concurrency))
    return Answers(
        {key: given[key] for key in distinct if key in given},
        {key: failures[key] for key in distinct if key in failures},
        from_cache,
    )


def _in_order_of_asking(waiting: Iterable[Question], cache: CallCache) -> list[Question]:
    """A judge gives up after several failures in a row, so likely failures must not come first.

    Questions that failed before go last. Keys are digests, so their order scatters the rest.
    """
    failed = cache.failures()
    return sorted(waiting, key=lambda each: (failed.get(each.key, UNTRIED) != UNTRIED, each.key))


async def _ask_concurrently(
    questions: Iterable[Question],
    ask: Callable[[Question], Awaitable[None]],
    concurrency: int | None,
) -> None:
    """An exception in one worker cancels the others."""
    waiting = iter(questions)

    async def worker() -> None:
        for question in waiting:
            await ask(question)

    workers = [asyncio.ensure_future(worker()) for _ in range(concurrency or DEFAULT_CONCURRENCY)]
    try:
        await asyncio.gather(*workers)
    finally:
        for each in workers:
            each.cancel()
