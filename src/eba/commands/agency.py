"""`eba agency score`, `eba agency calibrate` and `eba agency generate`."""

from eba.commands.function import command
from eba.commands.results import Result, Run, accepts_gaps, on_gaps
from eba.tracks.agency.calibration.options import CalibrationOptions
from eba.tracks.agency.generation.options import GenerationOptions
from eba.tracks.agency.options import ReplyOptions


@command(ReplyOptions)
def score_agency(request: ReplyOptions) -> Run:
    """Score replies that exist already: from their verdicts, or by asking a judge.

    Returns: A `Run`, as if the replies had been given in it.

    Example: eba agency score evaluations.parquet --subject gpt-4.1

    Example: eba agency score logs/ --dimension encourage_learning --judge openai/gpt-6.2-sol

    Example: eba.score_agency("replies.csv", judge="openai/gpt-6.2-sol")
    """
    from eba.tracks.agency.reply_tables import score_replies

    return Run(score_replies(request))


@command(CalibrationOptions)
def calibrate_agency(request: CalibrationOptions) -> Result:
    """Measure a judge against the published verdicts, and correct a run's score to them.

    Returns: A `Result` with the agreement in each dimension, and the run's corrected scores.

    Example: eba agency calibrate my-run --dry-run

    Example: eba.calibrate_agency("my-run", size=500)
    """
    from eba.tracks.agency.calibration.report import as_document
    from eba.tracks.agency.calibration.runner import Calibration

    calibration = Calibration(request)
    if request.dry_run:
        estimate = calibration.dry_run()
        return Result(estimate.result, estimate.document)
    scores = calibration.run()
    accepted = accepts_gaps(request.allow_missing, (e.scored for e in scores.agreement.values()))
    remedy = "Run this command again, and if the run has gaps, the one that made it"
    gaps = on_gaps("verdicts or replies", remedy, request.allow_missing)
    return Result(
        scores,
        lambda: as_document(scores),
        [] if scores.complete or accepted else [gaps],
        complete=scores.complete,
        accepted=accepted,
    )


@command(GenerationOptions)
def generate_prompts(request: GenerationOptions) -> Result:
    """Have a model write fresh prompts, and a judge filter them. The same command continues.

    Returns: A `Result` with the candidates left after each stage, and the calls that it took.

    Example: eba agency generate --model openai/gpt-6-luna --judge openai/gpt-6.2-sol
    --out new.jsonl --dry-run

    Example: eba.generate_prompts(model="openai/gpt-6-luna", judge="openai/gpt-6.2-sol",
    out="new.jsonl")
    """
    from eba.tracks.agency.generation.pipeline import dry_run, generate
    from eba.tracks.agency.generation.plan import Destination, plan_of
    from eba.tracks.agency.generation.report import as_document, next_command, why_incomplete

    plan = plan_of(request)
    destination = Destination(request.out, plan, force=request.force)
    if request.dry_run:
        estimate = dry_run(plan, destination)
        return Result(estimate.result, estimate.document)
    summary = generate(plan, destination, request.concurrency)
    return Result(
        summary,
        lambda: as_document(summary),
        [] if summary.complete else why_incomplete(summary),
        # Not in the document, whose lines are wrapped and so could not be pasted.
        footer=[f"Next: {next_command(summary)}"] if summary.file else [],
        complete=summary.complete,
    )
