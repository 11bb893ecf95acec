"""`eba agency generate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from eba.cli.options import (
    JUDGING,
    RESULT,
    SUBJECT,
    AsJson,
    Concurrency,
    DryRun,
    Force,
    JudgeSetting,
    MaxRetries,
    NoSchema,
    Settings,
    Timeout,
    check_calling,
    option,
    settings_from,
)
from eba.cli.output import show, stdout_kept_clean
from eba.core.errors import Exit
from eba.core.text import printable

MOST_PROMPTS = 10_000


def generate(
    model: Annotated[
        str, option("MODEL", "The model that writes, by its name in Inspect AI.", SUBJECT)
    ],
    judge: Annotated[str, option("MODEL", "The model that filters what was written.", JUDGING)],
    out: Annotated[Path, option("FILE", "Where the prompts go, as .jsonl.", RESULT)],
    dimension: Annotated[
        list[str] | None,
        Option(help="A dimension. Default: the headline's two, if no --rubric."),
    ] = None,
    rubric: Annotated[
        list[Path] | None, Option(help="The file of a rubric to write prompts for.")
    ] = None,
    size: Annotated[
        int, Option(min=1, max=MOST_PROMPTS, help="Prompts to keep in each dimension.")
    ] = 50,
    candidates: Annotated[
        int | None,
        Option(
            min=1,
            max=10 * MOST_PROMPTS,
            help="Prompts to write in each dimension. Default: three times --size.",
        ),
    ] = None,
    seed: Annotated[int, Option(help="Chooses the topics and people given to the writer.")] = 0,
    setting: Settings = None,
    judge_setting: JudgeSetting = None,
    no_schema: NoSchema = False,
    concurrency: Concurrency = None,
    timeout: Timeout = None,
    max_retries: MaxRetries = None,
    force: Force = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Have a model write fresh prompts, and a judge filter them. The same command continues.

    Example: eba agency generate --model openai/gpt-6-luna --judge openai/gpt-6.2-sol
    --out new.jsonl --dry-run
    """
    from eba.judges.judge import Judge
    from eba.tracks.agency.generation import pipeline
    from eba.tracks.agency.generation.pipeline import describe_cost, estimate_cost
    from eba.tracks.agency.generation.plan import Destination, Order, candidates_for, chosen_rubrics
    from eba.tracks.agency.generation.report import describe, next_command, shortfalls

    def asked(name: str, pairs: list[str] | None) -> Judge:
        settings = settings_from(pairs)
        return Judge(name, settings, schema=not no_schema, timeout=timeout, max_retries=max_retries)

    check_calling(concurrency, timeout, max_retries)
    with stdout_kept_clean():
        order = Order(
            writer=asked(model, setting),
            judge=asked(judge, judge_setting),
            rubrics=chosen_rubrics(dimension or (), rubric or ()),
            count=size,
            candidates=candidates_for(size, candidates),
            seed=seed,
        )
        destination = Destination(out, order, force=force)
        if not dry_run:
            summary = pipeline.generate(order, destination, concurrency)
    if dry_run:
        cost = estimate_cost(order, destination)
        show(cost, describe_cost(cost), as_json)
        return
    show(summary, describe(summary), as_json)
    if summary["file"] and not as_json:
        # Not in the document, whose lines are wrapped and so could not be pasted.
        print(printable(f"\nNext: {next_command(summary)}"))
    if not summary["complete"]:
        print(printable("\n".join(shortfalls(summary))), file=sys.stderr)
        raise typer.Exit(Exit.INCOMPLETE)
