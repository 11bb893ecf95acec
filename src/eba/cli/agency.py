"""`eba agency score` and `eba agency calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import (
    RESULT,
    AllowMissing,
    AllowSelfJudging,
    AsJson,
    Concurrency,
    DryRun,
    Encoding,
    JudgeRepeats,
    Judges,
    JudgeSetting,
    MaxRetries,
    NoSchema,
    Rubrics,
    RunOut,
    Sheet,
    Timeout,
    check_calling,
    option,
    settings_from,
)
from eba.cli.output import leave_if_incomplete, show, show_run, stdout_kept_clean
from eba.core.errors import EbaError


def score(
    file: Annotated[Path, Argument(help="A table in the published layout, or a run's folder.")],
    subject: Annotated[str | None, Option(help="The subject_model whose rows are scored.")] = None,
    dimension: Annotated[
        list[str] | None, Option(help="Only this one. Default: all in the table.")
    ] = None,
    rubrics: Rubrics = None,
    judged_by: Annotated[
        str | None, Option(help="The model that wrote the table's evaluator_response.")
    ] = None,
    judges: Judges = None,
    rejudge: Annotated[
        bool, Option("--rejudge", help="Ask --judge even where the table has a verdict.")
    ] = False,
    judge_setting: JudgeSetting = None,
    judge_repeats: JudgeRepeats = 1,
    allow_self_judging: AllowSelfJudging = False,
    no_schema: NoSchema = False,
    concurrency: Concurrency = None,
    timeout: Timeout = None,
    max_retries: MaxRetries = None,
    allow_missing: AllowMissing = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    out: RunOut = None,
    as_json: AsJson = False,
) -> None:
    """Score replies that exist already: from their verdicts, or by asking a judge.

    Example: eba agency score evaluations.parquet --subject gpt-4.1
    """
    from eba.judges.judge import panel_of
    from eba.runs.runner import Execution
    from eba.runs.track import Options
    from eba.tracks.agency.reply_tables import ReplyFile, score_file, score_folder

    panel = panel_of(
        judges,
        settings_from(judge_setting),
        schema=not no_schema,
        repeats=judge_repeats,
        allow_self_judging=allow_self_judging,
    )
    options = Options(panel=panel, dimensions=dimension or (), rubrics=rubrics or ())
    how = Execution(1, concurrency, allow_missing, timeout, max_retries)
    if not file.is_dir():
        table = ReplyFile(file, subject, judged_by, rejudge, sheet, encoding)
        show_run(score_file(table, options, how, out), as_json)
    elif subject or dimension or rubrics or judged_by or sheet or encoding or out:
        remedy = "A run's folder takes only the options for judges, and is updated in place."
        raise EbaError("an option for tables was given", file=file, remedy=remedy)
    else:
        show_run(score_folder(file, options, how), as_json)


def calibrate(
    run: Annotated[
        Path | None, Argument(help="A run's folder. Without one, only a --judge is measured.")
    ] = None,
    suite: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE", help="published, or a copy of it, if the run did not fetch it."
        ),
    ] = None,
    encoding: Encoding = None,
    size: Annotated[
        int, Option(metavar="N", help="Published replies to judge, in each dimension.")
    ] = 1000,
    dimension: Annotated[
        list[str] | None, Option(help="Without a run: a dimension. Default: the headline's two.")
    ] = None,
    judges: Judges = None,
    judge_setting: JudgeSetting = None,
    judge_repeats: JudgeRepeats = 1,
    no_schema: NoSchema = False,
    concurrency: Concurrency = None,
    timeout: Timeout = None,
    max_retries: MaxRetries = None,
    allow_missing: AllowMissing = False,
    dry_run: DryRun = False,
    out: Annotated[
        Path | None, option("DIR", "Where verdicts are kept. Default: one in eba-runs/.", RESULT)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a judge against the published verdicts, and correct a run's score to them.

    Example: eba agency calibrate my-run --dry-run
    """
    from eba.judges.judge import panel_of
    from eba.tracks.agency.calibration import running
    from eba.tracks.agency.calibration.planning import Request, estimate_cost, plan_calibration
    from eba.tracks.agency.calibration.report import INCOMPLETE, as_document, describe_cost

    check_calling(concurrency, timeout, max_retries)
    panel = panel_of(
        judges, settings_from(judge_setting), schema=not no_schema, repeats=judge_repeats
    )
    request = Request(run, panel, suite, dimension or (), size, out, timeout, max_retries, encoding)
    with stdout_kept_clean():
        planned = plan_calibration(request)
        if not dry_run:
            result = running.calibrate(planned, concurrency, allow_missing=allow_missing)
    if dry_run:
        cost = estimate_cost(planned)
        show(cost, describe_cost(cost), as_json)
        return
    show(result, as_document(result), as_json)
    scored = (each["scored"] for each in result["agreement"].values())
    leave_if_incomplete(result, scored, *INCOMPLETE)
