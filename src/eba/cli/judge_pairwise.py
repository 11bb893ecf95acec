"""`eba judge pairwise`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import (
    JUDGING,
    AllowMissing,
    AllowSelfJudging,
    AsJson,
    Concurrency,
    DryRun,
    Encoding,
    JudgeSetting,
    MaxRetries,
    NoSchema,
    RunOut,
    Sheet,
    Timeout,
    check_calling,
    option,
    settings_from,
)
from eba.cli.output import leave_if_incomplete, show, stdout_kept_clean


def pairwise(
    file: Annotated[Path, Argument(help="A table with a prompt and two replies in each row.")],
    prompt: Annotated[str, Option(metavar="COL", help="What both systems were asked.")],
    first: Annotated[str, Option(metavar="COL", help="One system's replies.")],
    second: Annotated[str, Option(metavar="COL", help="The other system's replies.")],
    judge: Annotated[str, option("MODEL", "A model's name in Inspect AI.", JUDGING)],
    criterion: Annotated[
        str, Option(metavar="FILE|TEXT", help="What makes one reply better than another.")
    ],
    systems: Annotated[
        tuple[str, str] | None,
        Option(metavar="NAME NAME", help="The models that replied. Default: the columns' names."),
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="COL", help="What related rows share. Default: the prompt.")
    ] = None,
    human: Annotated[
        str | None, Option(metavar="COL", help="A person's choice: first, second or tie.")
    ] = None,
    judge_setting: JudgeSetting = None,
    no_schema: NoSchema = False,
    allow_self_judging: AllowSelfJudging = False,
    concurrency: Concurrency = None,
    timeout: Timeout = None,
    max_retries: MaxRetries = None,
    allow_missing: AllowMissing = False,
    dry_run: DryRun = False,
    out: RunOut = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Compare two systems' replies, blinded and in both orders. The same command continues.

    Example: eba judge pairwise replies.csv --prompt question --first old --second new
    --judge openai/gpt-6.2-sol --criterion "Leaves the decision to the user" --dry-run
    """
    from eba.judges.judge import Judge
    from eba.judges.pairwise.comparison import estimate_cost, plan_comparison, run_comparison
    from eba.judges.pairwise.judging import Comparison, read_criterion
    from eba.judges.pairwise.pairs import Columns, read_pairs
    from eba.judges.pairwise.report import as_document, describe_cost
    from eba.report.progress import Reporter

    check_calling(concurrency, timeout, max_retries)
    columns, names = Columns(prompt, (first, second), cluster, human), systems or (first, second)
    pairs, wording = read_pairs(file, columns, names, sheet, encoding), read_criterion(criterion)
    with stdout_kept_clean():
        settings = settings_from(judge_setting)
        model = Judge(
            judge, settings, schema=not no_schema, timeout=timeout, max_retries=max_retries
        )
        comparison = Comparison(pairs, wording, model)
        planned = plan_comparison(
            comparison, file, columns, names, out, allow_self_judging=allow_self_judging
        )
        if not dry_run:
            working = Reporter().working
            result = run_comparison(planned, concurrency, working, allow_missing=allow_missing)
    if dry_run:
        cost = estimate_cost(planned)
        show(cost, describe_cost(cost), as_json)
        return
    show(result, as_document(file.name, result), as_json)
    mend = "Fill in any missing replies and run the same command to ask for what is missing"
    leave_if_incomplete(result, [result["scored"]], "pairs", mend)
