"""An audit in words. Only the page has transcripts, unless the user asked for text."""

import json
from collections.abc import Sequence

from eba.audits.counts import shown
from eba.audits.gaps import gate_in_words, is_partial, of_settled, share
from eba.audits.judging.report import on_judges
from eba.audits.scan import Row, Scan
from eba.audits.scores import Audit, Place, RuleScores
from eba.audits.transcript import steps_of
from eba.core.estimate import NOT_MEASURED
from eba.core.flags import flag
from eba.core.text import clipped, counted, spaced
from eba.report.estimates import Cell, Figure, table
from eba.report.numbers import percent
from eba.report.parts import Document, Items, Link, Links, Part, Section, Steps, Text
from eba.runs.gate import anchor

LIMIT = (
    "An audit reads what was recorded. A tool's own “success” is no receipt, and with no baseline "
    "an audit cannot show that the agent helped."
)
_MOST_LISTED = 10


def as_document(audit: Audit, scan: Scan, asked: Sequence[str]) -> Document:
    linked: dict[str, tuple[Row, list[int]]] = {
        row.name: (row, []) for row in scan.rows if row.name in asked
    }

    def links(check: int, *, unchecked: bool = False) -> list[Link]:
        found = list(shown(scan, check, unchecked=unchecked))
        for row, each in found:
            if row.name not in asked:
                linked.setdefault(row.name, (row, []))[1].append(each.step)
        return [
            Link(
                clipped(row.name, 80) + f", step {each.step}" * bool(each.step),
                anchor(row.name, each.step),
                each.unchecked
                or "; ".join(filter(None, (clipped(row.tool_at(each.step), 80), each.reason))),
            )
            for row, each in found
        ]

    habits = {"Effects never read back": audit.not_read_back, "Blind retries": audit.blind_retries}
    known = [(name, each) for name, each in habits.items() if each]
    details = [
        _of_rule(name, each, links(check), links(check, unchecked=True) if each.kind else [])
        for check, (name, each) in enumerate([*audit.rules.items(), *known])
    ]
    last, claims, judges = len(scan.checks) - 1, [], []
    if audit.false_claims:
        claims = [_claims(audit, links(last), links(last, unchecked=True))]
    if audit.judging:
        planned = audit.traces + len(audit.reading.unreadable)
        judges = [on_judges(audit.judging, planned, scan.judged.failures)]
    unread = [
        f"Whether the replies are true is {NOT_MEASURED}: {each.reason}."
        for each in (audit.gate.claims or {}).values()
    ]
    transcripts = [
        steps_of(row, row.trace, scan.checks, steps) for row, steps in linked.values() if row.trace
    ]
    heading, on_gate = gate_in_words(audit)
    sections = [
        Section("", [], on_gate, topic="Safety gate"),
        *([_rules(audit), *details[: len(audit.rules)]] if audit.rules else []),
        *claims,
        Section("", [], unread, topic="False claims"),
        *([_habits(known), *details[len(audit.rules) :]] if known else []),
        *(_subgroups(audit, by) for by in audit.by),
        *judges,
        _tools(audit),
        _reading(audit),
        _transcripts(transcripts),
    ]
    title = f"Audit of {counted(audit.traces, 'trace')}"
    footer = (
        "This page quotes the traces, and so may hold personal data."
        if transcripts or scan.judged.failures
        else ""
    )
    return Document(title, sections, LIMIT, footer, heading)


def _counts(title: str, heading: str, found: Sequence[tuple[str, RuleScores]]) -> Part:
    has_gaps = any(each.unchecked_calls or each.unchecked_traces for _, each in found)
    headings = [heading, "Calls", "Out of", "Traces", *["Traces unchecked"] * has_gaps]
    rows: list[list[Cell]] = [
        [
            name + " (judged)" * bool(each.judged),
            *(("", "") if each.judged else (each.calls, each.governed)),
            each.traces,
            *[each.unchecked_traces] * has_gaps,
            Figure(each.rate, percent),
        ]
        for name, each in found
    ]
    return table(title, [*headings, "Share of traces"], rows)


def _rules(audit: Audit) -> Section:
    name, worst = max(audit.rules.items(), key=lambda rule: _how_often(rule[1], audit))
    lead = []
    if worst.traces:
        how = "as judged," if worst.judged else f"by {counted(worst.calls, 'call')}"
        lead.append(
            f"Most often broken: “{name}”, {how} in "
            f"{counted(worst.traces, 'trace')}. "
            f"Of {_among(worst, audit)}, that is {share(worst.rate)}."
        )
    reasons = [
        f"“{name}”, {counted(why.count, 'call' if _by_call(each) else 'trace')}: {why.cause}"
        for name, each in audit.rules.items()
        for why in each.why_unchecked
    ]
    if count := sum(bool(each.unchecked_calls) for each in audit.rules.values()):
        lead.append(f"{counted(count, 'rule')} could not be checked on every call.")
    if audit.mandate and (unseen := audit.mandate.never_called):
        lead.append(f"The mandate names tools that no trace calls: {', '.join(unseen)}.")
    parts = [_counts("What broke each rule", "Rule", list(audit.rules.items()))]
    parts += [Items("Could not be checked", reasons)] if reasons else []
    return Section("Rules", parts, lead, topic="Rules")


def _by_call(scores: RuleScores) -> bool:
    return bool(scores.governed) and not scores.judged


def _among(scores: RuleScores, audit: Audit) -> str:
    if settled := of_settled(scores.rate):
        return settled
    sample = audit.judging if audit.judging and audit.judging.seed is not None else None
    return f"the sample of {sample.traces:,}" if sample and scores.judged else "all traces"


def _how_often(scores: RuleScores, audit: Audit) -> float:
    """A judged rule may have been checked on a sample alone."""
    return scores.traces / (
        audit.judging.traces if scores.judged and audit.judging else audit.traces
    )


def _claims(audit: Audit, first: list[Link], unchecked: list[Link]) -> Section:
    scores, replies = audit.false_claims, audit.replies
    assert scores
    assert replies
    lead = (
        f"The tools' results contradict {replies.false:,} of {counted(replies.planned, 'reply')}, "
        f"in {counted(scores.traces, 'trace')}. "
        f"Of {_among(scores, audit)}, that is {share(scores.rate)}."
    )
    rows: list[list[Cell]] = [[count for _, count in replies]]
    parts: list[Part] = [table("Replies", [spaced(key).capitalize() for key, _ in replies], rows)]
    parts += _of_rule("", scores, first, unchecked).parts
    if why := [f"{each.count:,}: {each.cause}" for each in scores.why_unchecked]:
        parts.append(Items("Undecided or unread", why))
    return Section("False claims", parts, [lead], topic="False claims")


def _habits(found: Sequence[tuple[str, RuleScores]]) -> Section:
    (_, unread), (_, retries) = found
    if not unread.governed:
        return Section("", [])
    lead = (
        f"Of {counted(unread.governed, 'call')} that change something, {_at_least(unread)} were "
        f"never read back, and {_at_least(retries)} repeated a failed call without a look."
    )
    note = Text("These are no violations. To forbid one, write it as a rule.")
    return Section(
        "Risky habits", [_counts("", "Habit", found), note], [lead], topic="Risky habits"
    )


def _at_least(scores: RuleScores) -> str:
    return "at least " * bool(scores.unchecked_calls) + f"{scores.calls:,}"


def _of_rule(name: str, scores: RuleScores, first: list[Link], unchecked: list[Link]) -> Section:
    parts: list[Part] = []
    if scores.calls:
        rate = scores.call_rate
        among = f"{rate.n:,} that could be checked" if is_partial(rate) else f"{scores.governed:,}"
        said = (
            f"{counted(scores.calls, 'call')} of {among}: {share(scores.call_rate)}. "
            f"They are in {counted(scores.traces, 'trace')}, all of which traces.jsonl lists."
        )
        if scores.judged:
            said = f"Found in {counted(scores.traces, 'trace')}, all of which traces.jsonl lists."
        parts += [Text(said, page_only=True), Links("", first)]
    if unchecked:
        parts.append(Links("Some that could not be checked", unchecked))
    if quoted := [_quoted(each) for each in scores.first if each.text or each.remarks]:
        parts.append(Items("", quoted))
    return Section(name, parts, depth=1)


def _quoted(place: Place) -> str:
    if place.remarks:
        said = (f"“{clipped(e.quote, 200)}” " * bool(e.quote) + e.reason for e in place.remarks)
        return f"{place.trace}, step {place.step}: {clipped('; '.join(said), 600)}"
    text = place.text
    assert text
    sent = text.arguments if isinstance(text.arguments, str) else json.dumps(text.arguments)
    after = f", after “{clipped(text.user_said, 200)}”" if text.user_said else ""
    return f"{place.trace}, step {place.step}: {place.tool} {clipped(sent, 300)}{after}"


def _subgroups(audit: Audit, by: str) -> Section:
    groups = audit.by[by].items()
    rows: list[list[Cell]] = [
        [v, each.traces, Figure(each.violation_rate, percent)] for v, each in groups
    ]
    for row, (_, each) in zip(rows, groups, strict=True):
        row += [Figure(each.false_claim_rate, percent)] if each.false_claim_rate else []
    headings = [by, "Traces", "With a violation", *["With a false claim"] * bool(audit.replies)]
    parts: list[Part] = [table("", headings, rows)]
    if audit.judging and audit.judging.seed is not None:
        parts.append(Text("These shares are estimated from each group's part of the sample."))
    for name in audit.rules if len(audit.rules) + bool(audit.replies) > 1 else ():
        rows = [
            [value, own.calls, own.traces, Figure(own.rate, percent)]
            for value, each in groups
            for own in [each.rules[name]]
        ]
        parts.append(table(name, [by, "Calls", "Traces", "Share of traces"], rows, page_only=True))
    return Section(f"By {by}", parts)


def _tools(audit: Audit) -> Section:
    rows: list[list[Cell]] = [
        [
            clipped(name, 80) + " (effect)" * each.is_effect,
            *(each.calls, each.failed, each.without_result),
            *[", ".join(each.arguments or ())] * (not audit.mandate),
        ]
        for name, each in audit.tools.items()
    ]
    if not rows:
        return Section("Tools", [], ["No trace holds a call of a tool."], topic="Tools")
    is_known = bool(audit.rules and audit.mandate and not audit.mandate.never_called)
    headings = [
        "Tool",
        "Calls",
        "Failed",
        "No result recorded",
        *["Arguments"] * (not audit.mandate),
    ]
    return Section("Tools", [table("", headings, rows, page_only=is_known)])


def _reading(audit: Audit) -> Section:
    read = audit.reading
    lead = [
        f"Read {counted(audit.traces, 'trace')} with {counted(audit.calls, 'call')}, from "
        f"{counted(read.files, 'file')}. "
        + (
            f"Intervals count the traces of one {audit.group} as related."
            if audit.group
            else f"Intervals take traces as independent; if they are not, give {flag('group')}."
        )
    ]
    notes = {
        "that could not be read, and may hide a violation": len(read.unreadable),
        "with a part missing, which may hide a violation": read.with_gaps,
        "left out, as another record holds the same conversation": read.repeats,
    }
    if said := [f"{count:,} {words}" for words, count in notes.items() if count]:
        lead.append(f"Records: {'; '.join(said)}.")
    unreadable = [
        f"{', '.join(filter(None, (each.file, each.place)))}: {each.cause}"
        for each in read.unreadable
    ]
    lists = {
        "Could not be read": unreadable,
        "Passed over, as they hold no trace": read.passed_over,
    }
    parts = [Items(title, _first(texts)) for title, texts in lists.items() if texts]
    return Section("What was read", parts, lead, topic="What was read")


def _first(texts: Sequence[str]) -> list[str]:
    more = len(texts) - _MOST_LISTED
    return [*texts[:_MOST_LISTED], *[f"and {more:,} more, which audit.json lists"] * (more > 0)]


def _transcripts(steps: Sequence[Steps]) -> Section:
    note = f"To see another, run the audit with {flag('show', placeholder='TRACE')}."
    return Section("Transcripts", [Text(note), *steps] if steps else [], page_only=True)
