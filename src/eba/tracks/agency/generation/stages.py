"""Write, drop copies, filter, choose. Every candidate is counted where it leaves."""

from collections import Counter
from collections.abc import Iterable, Sequence

from eba.agents.contract import Answer
from eba.core.hashing import Json
from eba.files.locking import holding
from eba.judges.cache import KeptCalls
from eba.judges.judge import is_same_model
from eba.tracks.agency.generation.calls import Asked, ask_all, is_kept
from eba.tracks.agency.generation.destination import Destination
from eba.tracks.agency.generation.filtering import Review
from eba.tracks.agency.generation.order import Order
from eba.tracks.agency.generation.variety import most_varied, without_copies
from eba.tracks.agency.generation.writing import Batch, Candidate, batches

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
