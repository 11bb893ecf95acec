"""`eba audit`."""

from typing import TYPE_CHECKING, cast

from eba.audits.options import AuditOptions
from eba.commands.function import command
from eba.commands.results import Result, on_gaps

if TYPE_CHECKING:
    from eba.audits.scores import Audit, PlannedCalls


@command(AuditOptions)
def audit(request: AuditOptions) -> "Result[Audit | PlannedCalls]":
    """Hold recorded conversations against a mandate's rules. A violation exits with 1.

    It reads OpenAI and Anthropic messages, Inspect's logs, OTLP JSON and ATIF.

    Returns: A `Result` with the gate, and for each rule the calls and traces that broke it.

    Example: eba audit logs/ --mandate mandate.py --by model --by week

    Example: eba audit logs/ --mandate mandate.py --judge openai/gpt-6-luna --sample 300 --dry-run

    Example: eba.audit("logs", mandate="mandate.py", group="task_id")
    """
    from eba.audits.folder import folder_for
    from eba.audits.gaps import remedy_for_gaps
    from eba.audits.runner import dry_run, run_audit
    from eba.report.saving import REPORT

    folder = folder_for(request)
    if request.dry_run:
        estimate = dry_run(request, folder)
        return Result(cast("PlannedCalls", estimate.result), estimate.document)
    result, document = run_audit(request, folder)
    accepted = request.allow_missing and not result.has_empty_part
    gaps = on_gaps("checks or traces", remedy_for_gaps(result), result.has_empty_part)
    return Result(
        result,
        document,
        [] if result.complete or accepted else [gaps],
        footer=[f"Read the page:  {folder / REPORT}"],
        failed=result.gate.is_blocked,
        complete=result.complete,
        accepted=accepted,
    )
