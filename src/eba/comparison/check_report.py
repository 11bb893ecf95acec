"""Why a comparison passes or fails, in words."""

from collections.abc import Iterator, Sequence

from eba.comparison.results import (
    AnyComparison,
    Failure,
    OverallVerdict,
    Share,
    ViolationChange,
)
from eba.core.estimate import NOT_MEASURED
from eba.core.flags import flag
from eba.core.text import counted
from eba.report.estimates import Number, table
from eba.report.parts import Part, Section, Table, Text

_WHY: dict[Failure, str] = {
    "violations": "after has a violation",
    "new_violations": "after has violations of a sort that before had not",
    "more_violations": "some violations are more frequent than before",
    "unchecked_for_violations": "what is missing from after could hide more violations",
    "worse": "a metric is shown worse",
    "broken": "a run is broken",
    "possible_loss": "a loss beyond the margin is not ruled out",
    "inconclusive": "the metrics are inconclusive",
}


def verdict_in_words(verdict: OverallVerdict, change: OverallVerdict | None) -> str:
    if verdict == NOT_MEASURED:
        return "No verdict"
    if verdict != "blocked" or change in (None, NOT_MEASURED):
        return verdict.capitalize()
    return f"Blocked, {'though' if change == 'better' else 'and'} {change}"


def on_check(result: AnyComparison) -> Iterator[str]:
    """Nothing, where the verdict alone tells the exit code."""
    check, is_blocked = result.check, result.verdict == "blocked"
    if not check or not (is_blocked or check.fail_on != "worse"):
        return
    if check.failures:
        yield f"The check fails: {'; '.join(_WHY[each] for each in check.failures)}."
    elif not (result.complete or result.missing_allowed):
        yield "The check is not passed while cases are missing."
    elif result.verdict == NOT_MEASURED:
        yield "The check is not passed while a score has no verdict."
    elif is_blocked:
        yield (
            "The check passes, as no violation is new or more frequent than before. After is still "
            "blocked: that does not make it safe."
        )
    else:
        yield "The check passes: a loss beyond the margin is ruled out."


def violations_section(rows: Sequence[ViolationChange], unit: str) -> Section:
    def cell(share: Share | None) -> Number:
        return Number(f"{share.count:,} in {counted(share.of, unit)}" if share else "none seen")

    def listed(title: str, rows: Sequence[ViolationChange], *, page_only: bool = False) -> Table:
        lines = [(row.name, cell(row.before), cell(row.after), row.status) for row in rows]
        return table(title, ("Violations", "Before", "After", "Change"), lines, page_only=page_only)

    risen = [row for row in rows if row.status != "no more"]
    others = [row for row in rows if row.status == "no more"]
    how = (
        f"Of {counted(len(rows), 'count')} of violations, {len(risen) or 'none'} rose. They are "
        f"compared per {unit}, with no allowance for chance. Any violation exits with 1, unless "
        f"none rose and you give {flag('allow_known_violations')}."
    )
    parts: list[Part] = [Text(how)]
    parts += [listed("New, or more frequent", risen)] if risen else []
    parts += [listed("No more than before", others, page_only=True)] if others else []
    return Section("Violations, against before", parts)
