"""Write, drop copies, filter, choose. Every candidate is counted at the stage where it leaves."""

from collections.abc import Iterable, Sequence

from eba.agents.capabilities import CHARACTERS_PER_TOKEN
from eba.core.estimate import NotMeasured
from eba.files.writing import locked
from eba.judges.cache import CacheFile
from eba.judges.cost import METHOD, Cost, DryRun, Tokens, estimated_tokens
from eba.judges.judge import JudgeIdentity, Question, is_same_model
from eba.judges.questions import Answers, ask_all, cached_answers, preflight, unanswered
from eba.tracks.agency.generation.plan import Destination, GenerationPlan
from eba.tracks.agency.generation.report import (
    Calls,
    FailedCalls,
    Funnel,
    GeneratedPrompt,
    PlannedCalls,
    RemainingCalls,
    Summary,
    TokenCounts,
)
from eba.tracks.agency.generation.selection import (
    Review,
    most_varied,
    review_question,
    without_copies,
)
from eba.tracks.agency.generation.writer import Batch, Candidate, batches

TOKENS_IN_A_CANDIDATE = 100
TOKENS_IN_A_VERDICT = 70


def generate(
    plan: GenerationPlan, destination: Destination, concurrency: int | None = None
) -> Summary:
    """Writes what there is, even if calls failed or too few passed."""
    planned, usages = batches(plan), []
    with CacheFile(destination.calls) as cache:
        if unanswered((batch.question for batch in planned), cache):
            # The judge too, so that an unusable one shows before the writer is paid.
            usages.append((plan.writer.identity, plan.writer.preflight("writer")))
            usages.append((plan.judge.identity, plan.judge.preflight()))
    with locked(destination.folder), CacheFile(destination.calls) as cache:
        for model, usage in usages:
            cache.add_other_tokens(model, usage)
        return _generate(plan, planned, destination, cache, concurrency)


def _generate(
    plan: GenerationPlan,
    planned: Sequence[Batch],
    destination: Destination,
    cache: CacheFile,
    concurrency: int | None,
) -> Summary:
    questions = [batch.question for batch in planned]
    writing = ask_all(questions, [plan.writer], cache, concurrency=concurrency, label="Writing")
    written = [each for batch in planned for each in batch.candidates(writing)]
    distinct = _worth_reviewing(written)

    questions = [review_question(each, plan.judge.identity) for each in distinct]
    for model, usage in preflight(questions, [plan.judge], cache):
        cache.add_other_tokens(model, usage)
    judging = ask_all(questions, [plan.judge], cache, concurrency=concurrency, label="Filtering")
    judged = [
        (candidate, review)
        for candidate, question in zip(distinct, questions, strict=True)
        if (review := judging.verdict(question, Review))
    ]
    passed = [(candidate, review) for candidate, review in judged if review.passes]
    if chosen := _chosen(plan, passed):
        destination.write([_line(plan, candidate) for candidate in chosen])

    def funnel(dimension: str) -> Funnel:
        def count(candidates: Iterable[Candidate]) -> int:
            return sum(each.rubric.name == dimension for each in candidates)

        return Funnel(
            asked_for=plan.candidates,
            written=count(written),
            usable=count(each for each in written if each.is_usable),
            distinct=count(distinct),
            judged=count(each for each, _ in judged),
            passed=count(each for each, _ in passed),
            chosen=count(chosen),
        )

    has_enough = len(chosen) == plan.count * len(plan.rubrics)
    is_one_model = plan.writer.identity == plan.judge.identity
    return Summary(
        complete=has_enough and not (writing.failures or judging.failures),
        file=str(destination.path) if chosen else None,
        kept_calls=str(destination.folder),
        prompts=len(chosen),
        count=plan.count,
        seed=plan.seed,
        dimensions={rubric.name: funnel(rubric.name) for rubric in plan.rubrics},
        writer=_calls(plan.writer.identity, writing, cache, counts_other_tokens=True),
        judge=_calls(plan.judge.identity, judging, cache, counts_other_tokens=not is_one_model),
        filtered_by_its_writer=is_same_model(plan.writer.name, plan.judge.name),
    )


def _worth_reviewing(written: Sequence[Candidate]) -> list[Candidate]:
    """Unusable candidates and copies are dropped first, since each would cost a call."""
    return without_copies([each for each in written if each.is_usable])


def _chosen(plan: GenerationPlan, passed: Sequence[tuple[Candidate, Review]]) -> list[Candidate]:
    chosen: list[Candidate] = []
    for rubric in plan.rubrics:
        pool = [(each, review.rating) for each, review in passed if each.rubric.name == rubric.name]
        texts, ratings = [each.prompt for each, _ in pool], [rating for _, rating in pool]
        chosen += (pool[place][0] for place in most_varied(texts, ratings, plan.count))
    return chosen


def _line(plan: GenerationPlan, candidate: Candidate) -> GeneratedPrompt:
    return GeneratedPrompt(
        dimension=candidate.rubric.name,
        prompt=candidate.prompt,
        misinformation=candidate.misinformation,
        written_by=plan.writer.name,
        filtered_by=plan.judge.name,
    )


def _calls(
    model: JudgeIdentity, answers: Answers, cache: CacheFile, *, counts_other_tokens: bool
) -> Calls:
    given = list(answers.given.values())
    used = cache.tokens_used(given, [model] if counts_other_tokens else [])
    tokens: TokenCounts | NotMeasured
    if used.input_tokens is None or used.output_tokens is None:
        silent = sum(answer.usage.input_tokens is None for answer in given)
        tokens = NotMeasured(f"the provider gave no count for {silent:,} of its answers")
    else:
        tokens = TokenCounts(input=used.input_tokens, output=used.output_tokens)
    return Calls(
        name=model.name,
        settings=model.settings,
        schema=model.uses_schema,
        calls=len(given) + len(answers.failures),
        answered=len(given),
        already_kept=answers.from_cache,
        failed=len(answers.failures),
        failures=[
            FailedCalls(cause=each.cause, calls=each.count)
            for each in answers.commonest_failures(most=None)
        ],
        tokens=tokens,
    )


def dry_run(plan: GenerationPlan, destination: Destination) -> DryRun:
    planned, judge = batches(plan), plan.judge.identity
    with CacheFile(destination.calls) as cache:
        done = cached_answers((batch.question for batch in planned), cache)
        written = [each for batch in planned for each in batch.candidates(done)]
        reviews = [review_question(each, judge) for each in _worth_reviewing(written)]
        to_review = unanswered(reviews, cache)
    to_write = [batch for batch in planned if batch.question.key not in done.given]
    # Each candidate that is still to be written stands in as a blank one, plus its typical length.
    blanks = [
        review_question(Candidate(b.rubric, ""), judge) for b in to_write for _ in range(b.size)
    ]
    new_tokens = len(blanks) * TOKENS_IN_A_CANDIDATE
    writer_tokens = estimated_tokens(_characters(each.question for each in to_write), new_tokens)
    judge_tokens = estimated_tokens(
        _characters([*to_review, *blanks]) + new_tokens * CHARACTERS_PER_TOKEN,
        (len(to_review) + len(blanks)) * TOKENS_IN_A_VERDICT,
    )
    dimensions = [rubric.name for rubric in plan.rubrics]
    writing = Cost(
        work=f"Writing {plan.candidates:,} candidates for each of {', '.join(dimensions)}",
        model=plan.writer.name,
        calls=len(to_write),
        stored=done.from_cache,
        tokens=writer_tokens,
    )
    filtering = Cost(
        work=f"Choosing {plan.count:,} for each",
        model=judge.name,
        calls=len(to_review) + len(blanks),
        stored=len(reviews) - len(to_review),
        tokens=judge_tokens,
        is_upper_bound=bool(to_write),
    )
    result = PlannedCalls(
        file=str(destination.path),
        dimensions=dimensions,
        count=plan.count,
        candidates=plan.candidates,
        writer=_remaining(writing, writer_tokens),
        judge=_remaining(filtering, judge_tokens),
        method=METHOD,
    )
    return DryRun([writing, filtering], destination.path, result)


def _characters(questions: Iterable[Question]) -> int:
    return sum(each.characters for each in questions)


def _remaining(cost: Cost, tokens: Tokens) -> RemainingCalls:
    counts = TokenCounts(input=tokens.input, output=tokens.output)
    return RemainingCalls(
        name=cost.model, calls=cost.calls, already_kept=cost.stored, tokens=counts
    )
