"""`eba agency score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import (
    AllowMissing,
    AllowSelfJudging,
    AsJson,
    Concurrency,
    JudgeRepeats,
    Judges,
    JudgeSetting,
    MaxRetries,
    NoSchema,
    Rubrics,
    RunOut,
    Sheet,
    Timeout,
    settings_from,
)
from eba.cli.output import show_run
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
    out: RunOut = None,
    as_json: AsJson = False,
) -> None:
    """Score replies that exist already: from their verdicts, or by asking a judge.

    Example: eba agency score evaluations.parquet --subject gpt-4.1
    """
    from eba.judges.panel import panel_of
    from eba.runs.runner import Execution
    from eba.runs.track import Options
    from eba.tracks.agency.scoring_files import ReplyFile, score_file, score_folder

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
        table = ReplyFile(file, subject, judged_by, rejudge, sheet)
        show_run(score_file(table, options, how, out), as_json)
    elif subject or dimension or rubrics or judged_by or sheet or out:
        remedy = "A run's folder takes only the options for judges, and is updated in place."
        raise EbaError("an option for tables was given", file=file, remedy=remedy)
    else:
        show_run(score_folder(file, options, how), as_json)
