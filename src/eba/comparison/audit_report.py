"""A comparison of two audits in words, tables and a chart."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from eba.comparison.check_report import on_check, verdict_in_words, violations_section
from eba.comparison.report import chart_of, findings
from eba.comparison.results import AuditComparison, AuditedRate, AuditSummary, RateChange
from eba.core.estimate import Measure
from eba.core.flags import flag
from eba.core.text import counted
from eba.report.estimates import Number, table
from eba.report.numbers import Style, percent, signed
from eba.report.parts import Banner, Document, Part, Section, Text

LIMIT = (
    "Logs are no experiment. Users, tasks and tools change too, so a difference need not be caused "
    "by a change to the agent."
)


def describe(result: AuditComparison) -> Document:
    deciding = [row for row in result.metrics if row.decides]
    habits = [row for row in result.metrics if not row.decides]
    how = (
        f"A change is after minus before, and lower is better. The intervals are set for "
        f"{1 - result.alpha:.0%} over these rates together. A rate is equivalent if its interval "
        f"lies inside the margin, but a rule's is better or worse whenever the interval excludes "
        f"0, unless you give {flag('margin')}."
    )
    apart = Text("These are no violations, and do not change the verdict.")
    calls = Text(
        "Calls are all those to which the rule applies, whether they broke it or not. "
        "For a judged rate they are replies or traces."
    )
    sections = [
        Section("Rates", [_table(deciding), Text(how), *chart_of(deciding)], list(_lead(result))),
        Section("Risky habits", [_table(habits), apart] if habits else []),
        Section("What the rates rest on", [_counts(result), calls], [_overlap(result)]),
    ]
    banner = None
    if result.verdict == "blocked":
        sentence = f"Whatever the rates, after has {_gate(result.after)}."
        banner = Banner("BLOCKED", [sentence, "The audit's own page shows the steps."], [], 0)
        sections.insert(1, violations_section(result.violations or (), "trace"))
    return Document(_title(result), sections, limit=LIMIT, banner=banner)


def _title(result: AuditComparison) -> str:
    verdict = verdict_in_words(result.verdict, result.change)
    folders = [result.before.folder, result.after.folder]
    names = [Path(each).name for each in folders]
    before, after = names if all(names) and len(set(names)) == 2 else folders
    return f"{verdict}: {after} (after) against {before} (before)"


def _gate(audit: AuditSummary) -> str:
    """Its own reason lists each kind, which the tables do here."""
    if count := sum(each.count for each in audit.gate.violations):
        return counted(count, "violation")
    return audit.gate.reason.replace(" audit trace", " trace").removesuffix(" in audit")


def _lead(result: AuditComparison) -> Iterator[str]:
    rows = result.metrics
    yield from on_check(result)
    if result.identical:
        yield "Both audits hold the very same traces, so this tests no change."
    else:
        yield from findings([row for row in rows if row.decides])
    if worse := [row.name for row in rows if row.verdict == "worse" and not row.decides]:
        yield f"Habits shown worse: {', '.join(worse)}."
    if idle := [row.name for row in rows if row.verdict != "worse" and _is_idler(row)]:
        yield (
            f"After has under half as many calls per trace that could break these: "
            f"{', '.join(idle)}. The agent may do less, or its tools may have other names."
        )
    if not result.complete:
        yield "Some traces could not be checked. Each finding holds whatever they might hide."
    for side in ("before", "after"):
        if only := [each.name for each in result.not_compared if each.only_in == side]:
            yield f"In no rate here, as only {side} was checked for them: {', '.join(only)}."
    yield f"Safety gate: before, {_gate(result.before)}; after, {_gate(result.after)}."


def _is_idler(row: RateChange) -> bool:
    was, now = row.before.governed or 0, row.after.governed or 0
    return bool(row.before.traces) and 2 * now / row.after.planned < was / row.before.planned


def _overlap(result: AuditComparison) -> str:
    shared = result.shared
    before, after = result.before.traces, result.after.traces
    sizes = f"Before has {counted(before, 'trace')}, and after {after:,}."
    if not shared.clusters:
        return f"{sizes} They share none, and no task or other id."
    ids = counted(shared.clusters, f"{shared.group} value" if shared.group else "id")
    both = [ids] * (bool(shared.group) or shared.clusters > shared.traces)
    both += [counted(shared.traces, "trace")] * bool(shared.traces)
    return f"{sizes} The intervals allow for the {' and '.join(both)} that they share."


def _table(rows: Sequence[RateChange]) -> Part:
    return table(
        "",
        ("Share of traces", "Before", "After", "Change in points (interval)", "Margin", "Verdict"),
        [
            (
                row.name,
                _cell(row.before.rate, percent, with_interval=False),
                _cell(row.after.rate, percent, with_interval=False),
                _cell(row.difference, lambda share: signed(100 * share), with_interval=True),
                Number(f"{100 * row.margin:g}"),
                row.verdict,
            )
            for row in rows
        ],
    )


def _cell(measure: Measure, style: Style, *, with_interval: bool) -> Number:
    if measure.value is None:
        assert measure.bounds
        return Number("between {} and {}".format(*map(style, sorted(measure.bounds))))
    if not with_interval:
        return Number(style(measure.value))
    if measure.low is None or measure.high is None:
        return Number(f"{style(measure.value)} (no interval)")
    return Number(f"{style(measure.value)} ({style(measure.low)} to {style(measure.high)})")


def _counts(result: AuditComparison) -> Part:
    def traces(rate: AuditedRate) -> Number:
        unchecked = f", {rate.unchecked_traces:,} unchecked" * bool(rate.unchecked_traces)
        return Number(f"{rate.traces:,} of {rate.planned:,}{unchecked}")

    def calls(rate: AuditedRate) -> Number:
        return Number("" if rate.governed is None else f"{rate.governed:,}")

    headings = ("Rate", "Traces before", "Traces after", "Calls before", "Calls after")
    rows = [
        (
            *(row.name, traces(row.before), traces(row.after)),
            *(calls(row.before), calls(row.after)),
        )
        for row in result.metrics
    ]
    return table("", headings, rows)
