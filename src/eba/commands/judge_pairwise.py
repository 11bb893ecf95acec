"""`eba judge pairwise`."""

from eba.commands.function import command
from eba.commands.results import Result, accepts_gaps, on_gaps
from eba.judges.pairwise.options import PairwiseOptions


@command(PairwiseOptions)
def judge_pairs(request: PairwiseOptions) -> Result:
    """Compare two systems' replies, blinded and in both orders. The same command continues.

    Returns: A `Result` with the judge's preference, its biases and its agreement with people.

    Example: eba judge pairwise replies.csv --prompt question --first old --second new
    --judge openai/gpt-6.2-sol --criterion "Leaves the decision to the user" --dry-run

    Example: eba.judge_pairs(frame, prompt="question", first="old", second="new",
    judge="openai/gpt-6.2-sol", criterion="Leaves the decision to the user")
    """
    from eba.judges.pairwise.comparison import Comparison
    from eba.judges.pairwise.report import as_document

    comparison = Comparison(request)
    if request.dry_run:
        estimate = comparison.dry_run()
        return Result(estimate.result, estimate.document)
    scores = comparison.run()
    accepted = accepts_gaps(request.allow_missing, [scores.scored])
    remedy = "Fill in any missing replies and run the same command to ask for what is missing"
    return Result(
        scores,
        lambda: as_document(request.table.name, scores),
        [] if scores.complete or accepted else [on_gaps("pairs", remedy, request.allow_missing)],
        complete=scores.complete,
        accepted=accepted,
    )
