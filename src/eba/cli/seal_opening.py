"""`eba seal announce` and `eba seal open`."""

import typer

from eba.cli.options import (
    AgentSpec,
    AsJson,
    CandidateFile,
    Concurrency,
    Decimal,
    IdColumn,
    Jobs,
    MaxRetries,
    ModelName,
    NoSchema,
    Params,
    PromptFile,
    Settings,
    Sheet,
    Timeout,
)
from eba.cli.output import show as show_result
from eba.cli.seal import Folder, KeyFile
from eba.cli.seal_subjects import Against, AgainstPredictions, Named, Predictions
from eba.core.errors import Exit
from eba.core.text import counted, printable


def announce(
    folder: Folder,
    key: KeyFile,
    candidate: CandidateFile = None,
    agent: AgentSpec = None,
    model: ModelName = None,
    prompt: PromptFile = None,
    param: Params = None,
    setting: Settings = None,
    predictions: Predictions = None,
    against: Against = None,
    against_predictions: AgainstPredictions = None,
    no_schema: NoSchema = False,
    timeout: Timeout = None,
    id_column: IdColumn = "case_id",
    decimal: Decimal = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Name a candidate, and perhaps its comparator, in the public log. Nothing is scored.

    Example: eba seal announce final --key steward.key --agent mine.py --against careful
    """
    from eba.report.parts import Document, Section
    from eba.sealing import announcing

    named = Named(
        candidate, agent, model, prompt, param, setting, predictions, against, against_predictions,
        no_schema, timeout, id_column, decimal, sheet,
    )  # fmt: skip
    with named.entered(folder, key) as entered:
        result = announcing.announce(*entered)
    own, other = result["candidate"], result["against"]
    lead = [
        f"Announced {own['name']}" + (f", against {other['name']}." if other else "."),
        f"Its agent hash: {own['hash']}",
        f"Publish {folder} again, then run eba seal open with the same options. "
        f"Left: {counted(result['openings_left'], 'opening')}.",
    ]
    show_result(result, Document("", [Section("", [], lead)]), as_json)


def open_once(
    folder: Folder,
    key: KeyFile,
    candidate: CandidateFile = None,
    agent: AgentSpec = None,
    model: ModelName = None,
    prompt: PromptFile = None,
    param: Params = None,
    setting: Settings = None,
    predictions: Predictions = None,
    against: Against = None,
    against_predictions: AgainstPredictions = None,
    no_schema: NoSchema = False,
    timeout: Timeout = None,
    id_column: IdColumn = "case_id",
    decimal: Decimal = None,
    sheet: Sheet = None,
    max_retries: MaxRetries = None,
    jobs: Jobs = 1,
    concurrency: Concurrency = None,
    as_json: AsJson = False,
) -> None:
    """Score an announced candidate, once. Refused, worse or blocked exits 1.

    Example: eba seal open final --key steward.key --agent mine.py --against careful
    """
    from eba.runs.runner import Execution
    from eba.sealing.document import opening_document
    from eba.sealing.folder import opening_name
    from eba.sealing.openings import has_failed
    from eba.sealing.scoring_once import open_seal

    how = Execution(jobs, concurrency)
    named = Named(
        candidate, agent, model, prompt, param, setting, predictions, against, against_predictions,
        no_schema, timeout, id_column, decimal, sheet, max_retries,
    )  # fmt: skip
    with named.entered(folder, key) as entered:
        opening = open_seal(*entered, how)
    show_result(opening, opening_document(opening), as_json)
    if not as_json:
        print(printable(f"\nThe signed record: {folder / opening_name(opening['number'])}"))
    if has_failed(opening):
        raise typer.Exit(Exit.CHECK_FAILED)
