"""Puts a stage's questions to its model, keeps the answers, and accounts for them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from eba.agents.capabilities import Prompt
from eba.agents.contract import Answer, Failure
from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.judges.cache import KeptCalls
from eba.judges.judge import Judge, for_each
from eba.runs.progress import Reporter


class Question(Protocol):
    @property
    def prompt(self) -> Prompt: ...

    @property
    def repeat(self) -> int: ...

    def read(self, reply: str) -> Json: ...


@dataclass(frozen=True)
class Asked:
    outcomes: Sequence[Answer | Failure]
    """In the order of the questions, whatever order they came in."""
    already_kept: int

    def account(self, other: Json) -> Json:
        """`other` holds the tokens of preflight calls and failed calls."""
        usages = [each.usage for each in self.outcomes if isinstance(each, Answer)]
        causes = Counter(each.message for each in self.outcomes if isinstance(each, Failure))
        return {
            "calls": len(self.outcomes),
            "answered": len(usages),
            "already_kept": self.already_kept,
            "failed": causes.total(),
            "failures": [{"cause": cause, "calls": n} for cause, n in causes.most_common()],
            "tokens": _tokens(usages, other),
        }


def is_kept(kept: KeptCalls, model: Judge, question: Question) -> bool:
    return kept.has(model, question.prompt, question.repeat)


def ask_all(
    kept: KeptCalls,
    model: Judge,
    questions: Sequence[Question],
    *,
    label: str | None = None,
    concurrency: int | None = None,
) -> Asked:
    """Progress is shown if there is a `label`."""
    already_kept = sum(is_kept(kept, model, question) for question in questions)
    outcomes: dict[int, Answer | Failure] = {}
    with Reporter(quiet=not (label and questions)).working(label or "", len(questions)) as advance:

        async def ask(place: int) -> None:
            each = questions[place]
            try:
                outcomes[place] = await kept.ask(model, each.prompt, each.read, each.repeat)
            except Failure as failure:
                outcomes[place] = failure
            advance(1)

        for_each(range(len(questions)), ask, concurrency)
    return Asked([outcomes[place] for place in range(len(questions))], already_kept)


def _tokens(usages: Sequence[Json], other: Json) -> Json:
    if silent := sum("input_tokens" not in usage for usage in usages):
        return NotMeasured(f"the provider gave no count for {silent:,} of its answers").to_json()
    return {
        way: sum(usage.get(f"{way}_tokens", 0) for usage in (*usages, other))
        for way in ("input", "output")
    }
