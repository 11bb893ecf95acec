"""`eba audit`."""

from typing import TYPE_CHECKING, cast

from eba.audits.options import AuditOptions
from eba.commands.function import command
from eba.commands.results import Result, accepts_gaps, on_gaps
from eba.core.flags import flag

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
    from eba.audits.runner import dry_run, folder_for, run_audit
    from eba.report.saving import REPORT

    folder = folder_for(request)
    if request.dry_run:
        estimate = dry_run(request, folder)
        return Result(cast("PlannedCalls", estimate.result), estimate.document)
    result, document = run_audit(request, folder)
    rules = result.rules.values()
    nothing_checked = any(each.governed for each in rules) and all(
        each.governed == each.unchecked_calls for each in rules
    )
    judged = [each for each in (*rules, result.false_claims) if each and each.judged]
    nothing_checked |= any(0 < each.governed == each.unchecked_calls for each in judged)
    nothing_checked |= bool(result.replies and result.replies.has_none_settled)
    remedy = "Record what they lack"
    if judged and not result.judging:
        remedy = f"Name a {flag('judge')} for the rules in words"
    elif result.judging and result.judging.calls_failed:
        remedy = "Run the same command again"
    accepted = accepts_gaps(request.allow_missing, [int(not nothing_checked)])
    gaps = on_gaps("checks or traces", remedy, request.allow_missing or nothing_checked)
    return Result(
        result,
        document,
        [] if result.complete or accepted else [gaps],
        footer=[f"Read the page:  {folder / REPORT}"],
        failed=result.gate.is_blocked,
        complete=result.complete,
        accepted=accepted,
    )
