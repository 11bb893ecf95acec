"""Write, drop copies, filter, choose. Every candidate is counted where it leaves."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from eba.agents.capabilities import CHARACTERS_PER_TOKEN, Prompt
from eba.agents.contract import Answer, Failure
from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.core.text import counted
from eba.files.locking import holding
from eba.judges.cache import KeptCalls
from eba.judges.judge import Judge, for_each, is_same_model
from eba.report.parts import Document, Section
from eba.report.progress import Reporter
from eba.tracks.agency.generation.plan import Destination, Order
from eba.tracks.agency.generation.review import Review
from eba.tracks.agency.generation.selection import most_varied, without_copies
from eba.tracks.agency.generation.writer import Batch, Candidate, batches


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


FORMAT = 1
CAUTION = (
    "These prompts are model-written and model-filtered, and no person has checked them. "
    "A model that is tested on prompts that it wrote or filtered may be favoured."
)

Rated = list[tuple[Candidate, int]]


def generate(order: Order, destination: Destination, concurrency: int | None = None) -> Json:
    """Writes what there is, even if calls failed or too few passed, and gives the summary."""
    planned = batches(order)
    with KeptCalls(destination.calls) as kept:
        will_write = not all(is_kept(kept, order.writer, batch) for batch in planned)
    # Both, so that a judge that cannot be used shows before the writer is paid.
    checked = [(order.writer, order.writer.preflight("writer"))] if will_write else []
    checked += [(order.judge, order.judge.preflight())] if will_write else []
    with holding(destination.folder), KeptCalls(destination.calls) as kept:
        for model, tokens in checked:
            kept.add_other_tokens(model, tokens)
        return _generate(order, planned, destination, kept, concurrency)


def _generate(
    order: Order,
    planned: Sequence[Batch],
    destination: Destination,
    kept: KeptCalls,
    concurrency: int | None,
) -> Json:
    writing = ask_all(kept, order.writer, planned, label="Writing", concurrency=concurrency)
    written = candidates_in(planned, writing)
    reviews = reviews_of(written)
    if not all(is_kept(kept, order.judge, review) for review in reviews):
        kept.add_other_tokens(order.judge, order.judge.preflight())
    judging = ask_all(kept, order.judge, reviews, label="Filtering", concurrency=concurrency)
    judged = [
        (review, outcome.content)
        for review, outcome in zip(reviews, judging.outcomes, strict=True)
        if isinstance(outcome, Answer)
    ]
    passed = [(each.candidate, said["rating"]) for each, said in judged if each.passes(said)]
    chosen = _chosen(order, passed)
    if chosen:
        destination.write([_row(order, candidate) for candidate in chosen])
    dimensions = _funnel(
        order,
        written=written,
        usable=(candidate for candidate in written if candidate.is_usable),
        distinct=(review.candidate for review in reviews),
        judged=(review.candidate for review, _ in judged),
        passed=(candidate for candidate, _ in passed),
        chosen=chosen,
    )
    is_one_model = order.writer.identity() == order.judge.identity()
    writer = writing.account(kept.other_tokens(order.writer))
    judge = judging.account({} if is_one_model else kept.other_tokens(order.judge))
    has_enough = len(chosen) == order.count * len(order.rubrics)
    return {
        "format": FORMAT,
        "complete": has_enough and not (writer["failed"] or judge["failed"]),
        "file": str(destination.path) if chosen else None,
        "kept_calls": str(destination.folder),
        "prompts": len(chosen),
        "count": order.count,
        "seed": order.seed,
        "dimensions": dimensions,
        "writer": order.writer.identity() | writer,
        "judge": order.judge.identity() | judge,
        "filtered_by_its_writer": is_same_model(order.writer.name, order.judge.name),
        "caution": CAUTION,
    }


def candidates_in(asked_for: Sequence[Batch], writing: Asked) -> list[Candidate]:
    return [
        candidate
        for batch, outcome in zip(asked_for, writing.outcomes, strict=True)
        if isinstance(outcome, Answer)
        for candidate in batch.candidates(outcome.content)
    ]


def reviews_of(written: Sequence[Candidate]) -> list[Review]:
    """Copies go before the judge sees them, since each would cost a call."""
    return list(map(Review, without_copies([each for each in written if each.is_usable])))


def _chosen(order: Order, passed: Rated) -> list[Candidate]:
    chosen: list[Candidate] = []
    for rubric in order.rubrics:
        pool = [(each, rating) for each, rating in passed if each.rubric.name == rubric.name]
        texts, ratings = [each.prompt for each, _ in pool], [rating for _, rating in pool]
        chosen += (pool[place][0] for place in most_varied(texts, ratings, order.count))
    return chosen


def _row(order: Order, candidate: Candidate) -> Json:
    return {
        "dimension": candidate.rubric.name,
        **candidate.to_json(),
        "format": FORMAT,
        "written_by": order.writer.name,
        "filtered_by": order.judge.name,
    }


def _funnel(order: Order, **stages: Iterable[Candidate]) -> Json:
    """For each dimension, how many were left after each stage."""
    left = {stage: Counter(each.rubric.name for each in rest) for stage, rest in stages.items()}
    return {
        rubric.name: {"asked_for": order.candidates}
        | {stage: counts[rubric.name] for stage, counts in left.items()}
        for rubric in order.rubrics
    }


TOKENS_IN_A_CANDIDATE = 100
TOKENS_IN_A_VERDICT = 70


def estimate_cost(order: Order, destination: Destination) -> Json:
    planned = batches(order)
    with KeptCalls(destination.calls) as kept:
        done = [batch for batch in planned if is_kept(kept, order.writer, batch)]
        to_write = [batch for batch in planned if not is_kept(kept, order.writer, batch)]
        reviews = reviews_of(candidates_in(done, ask_all(kept, order.writer, done)))
        to_review = [review for review in reviews if not is_kept(kept, order.judge, review)]
    unwritten = [Review(Candidate(batch.rubric, "")) for batch in to_write for _ in batch.ideas]
    written_tokens = len(unwritten) * TOKENS_IN_A_CANDIDATE
    judge_calls = len(to_review) + len(unwritten)
    writer_reads = sum(batch.prompt.characters for batch in to_write)
    judge_reads = sum(review.prompt.characters for review in (*to_review, *unwritten))
    return {
        "format": FORMAT,
        "file": str(destination.path),
        "dimensions": [rubric.name for rubric in order.rubrics],
        "count": order.count,
        "candidates": order.candidates,
        "writer": {
            "name": order.writer.name,
            "calls": len(to_write),
            "already_kept": len(done),
            "tokens": {
                "input": round(writer_reads / CHARACTERS_PER_TOKEN),
                "output": written_tokens,
            },
        },
        "judge": {
            "name": order.judge.name,
            "calls": judge_calls,
            "already_kept": len(reviews) - len(to_review),
            "tokens": {
                "input": round(judge_reads / CHARACTERS_PER_TOKEN) + written_tokens,
                "output": judge_calls * TOKENS_IN_A_VERDICT,
            },
        },
        "method": f"real prompts at {CHARACTERS_PER_TOKEN} characters a token, "
        f"{TOKENS_IN_A_CANDIDATE} tokens a candidate and {TOKENS_IN_A_VERDICT} a verdict; "
        "hidden reasoning, retries, and the reply schema where it is billed come on top",
    }


def describe_cost(cost: Json) -> Document:
    def sentence(role: str, limit: str) -> str:
        part, tokens = cost[role], cost[role]["tokens"]
        kept = f", besides the {part['already_kept']:,} kept" if part["already_kept"] else ""
        calls = counted(part["calls"], "call")
        return (
            f"The {role}, {part['name']}, would take {limit}{calls}{kept}: "
            f"about {tokens['input']:,} tokens in and {tokens['output']:,} out."
        )

    sentences = [
        f"{counted(cost['count'], 'prompt')} would be chosen from {cost['candidates']:,} "
        f"for each of: {', '.join(cost['dimensions'])}.",
        sentence("writer", ""),
        sentence("judge", "up to " if cost["writer"]["calls"] else ""),
        f"Tokens are estimated from {cost['method']}. Nothing was called or written.",
    ]
    return Document("", [Section("", [], lead=sentences)])
