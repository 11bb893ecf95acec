"""Whether a comparison passes what its user demands. No demand changes a verdict."""

from collections.abc import Iterator
from typing import TypeVar, cast

from eba.comparison.options import CheckOptions
from eba.comparison.results import (
    AnyComparison,
    AuditComparison,
    Check,
    Comparison,
    Failure,
    LogComparison,
    MetricChange,
)

Compared = TypeVar("Compared", bound=AnyComparison)


def checked(result: Compared, demands: CheckOptions) -> Compared:
    violations = list(_of_violations(result, demands))
    check = Check(
        fail_on=demands.fail_on,
        known_violations_allowed=demands.allow_known_violations,
        failures=[*violations, *_of_metrics(result, demands)],
    )
    changes: dict[str, object] = {"check": check}
    if violations and isinstance(result, Comparison):
        changes["advice"] = None  # No number of cases would make it pass.
    elif isinstance(result, Comparison) and (advice := result.advice) and advice.commands:
        *runs, compare = advice.commands
        compare += f" --fail-on {demands.fail_on}" * (demands.fail_on != "worse")
        compare += " --allow-known-violations" * demands.allow_known_violations
        changes["advice"] = advice.model_copy(update={"commands": [*runs, compare]})
    return cast(Compared, result.model_copy(update=changes))


def _of_violations(result: AnyComparison, demands: CheckOptions) -> Iterator[Failure]:
    if result.verdict != "blocked":
        return
    # A log does not hold the counts by rule.
    if isinstance(result, LogComparison) or not (
        demands.allow_known_violations and result.violations
    ):
        yield "violations"
        return
    statuses = {each.status for each in result.violations}
    if "new" in statuses:
        yield "new_violations"
    if "more" in statuses:
        yield "more_violations"
    if result.after.gate.has_gaps:
        yield "unchecked_for_violations"


def _of_metrics(result: AnyComparison, demands: CheckOptions) -> Iterator[Failure]:
    if result.change == "worse":
        yield "worse"
    # A broken subject scores as doing nothing, which is seldom shown worse.
    if not isinstance(result, AuditComparison) and result.broken:
        yield "broken"
    # Gaps that were not accepted have an exit code of their own.
    elif result.change == "inconclusive" and (result.complete or result.missing_allowed):
        if demands.fail_on == "inconclusive":
            yield "inconclusive"
        elif demands.fail_on == "possible-loss" and _may_lose(result):
            yield "possible_loss"


def _may_lose(result: AnyComparison) -> bool:
    deciding = [row for row in result.metrics if row.decides is not False]
    groups = [group for row in deciding if isinstance(row, MetricChange) for group in row.subgroups]
    # A summary speaks for its parts.
    wholes = [row for row in deciding if not (isinstance(row, MetricChange) and row.part_of)]
    is_unseen = isinstance(result, LogComparison) and result.only_violations
    return (
        is_unseen or any(e.open_to_loss for e in wholes) or any(g.rules_out_better for g in groups)
    )
