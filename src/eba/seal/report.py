"""A seal and its openings, for people."""

from collections.abc import Iterator, Sequence

from eba.core.estimate import Estimate, Measure
from eba.core.text import counted
from eba.report.estimates import Cell, Number, interval_of, table, value_of
from eba.report.numbers import fine, fine_signed
from eba.report.parts import Banner, Document, Items, Part, Section, Text
from eba.runs.gate import BLOCKED
from eba.seal.aggregates import Change, MetricChange
from eba.seal.records import Opening
from eba.seal.state import SealState
from eba.tracks.base.seal import seal_of

LIMIT = (
    "Evidence level P0: this is a forecast or a simulation, and permits no action in the field. "
    "A seal shows what its steward signed, not that the steward kept the key to themselves."
)
_REFUSALS = {
    "second_opening": "a second opening",
    "unannounced": "it was not announced",
    "changed": "it was not as announced",
    "other_comparator": "its comparator was not the announced one",
    "used_up": "no opening was left",
    "retired": "the seal was retired",
    "answers_lost": "stored answers were gone",
}


def opening_document(opening: Opening) -> Document:
    banner = None
    if opening.gate.status == BLOCKED:
        banner = Banner(f"{BLOCKED}, whatever the averages", [f"{opening.gate.reason}."], [], 0)
    lead = Section("", [], [*_findings(opening), *opening.cautions])
    sections = [lead, Section("", list(_figures(opening)))]
    return Document(f"The sealed test of {opening.names.candidate}", sections, LIMIT, banner=banner)


def seal_document(state: SealState, lead: Sequence[str] = (), *, figures: bool = True) -> Document:
    terms = state.commitment
    status = f"Retired at {state.retired_at}" if state.retired_at else "Sealed"
    tested = seal_of(terms.track, terms.settings).describe(terms.settings)
    used = f"{state.openings_used:,} of {counted(terms.most_openings, 'opening')} used."
    sections = [
        Section("", [], [*lead, f"{status}: {tested}. {used}", *terms.cautions]),
        Section("Commitment", list(_terms(state))),
        Section("Candidates", list(_candidates(state))),
    ]
    for opening in state.openings if figures else ():
        title = f"Opening {opening.number}: {opening.names.candidate}"
        sections.append(Section(title, [*map(Text, _findings(opening)), *_figures(opening)]))
    return Document(f"The seal {terms.name}", sections, LIMIT if state.openings else "")


def _terms(state: SealState) -> Iterator[Part]:
    terms = state.commitment
    keys = {"Seal": state.seal, "Steward": terms.steward, "Log head": state.head}
    yield from (Text(f"{name}: {value}", verbatim=True) for name, value in keys.items())
    margins = ", ".join(f"{name} {margin:g}" for name, margin in terms.margins.items())
    yield Text(f"Repeats: {terms.repeats}. Margins: {margins or 'the defaults'}.")


def _candidates(state: SealState) -> Iterator[Part]:
    rows = [
        (
            each.name,
            each.hash[:12],
            each.against.name if each.against else "",
            each.status + (f" in opening {each.opening}" if each.opening else ""),
        )
        for each in state.candidates
    ]
    if rows:
        yield table("", ("Candidate", "Agent hash", "Against", "Status"), rows)
    refusals = [
        f"{each.candidate.name} at {each.at}: {_REFUSALS.get(each.reason, 'other')}"
        for each in state.refusals
    ]
    if refusals:
        yield Items("Refused", refusals)


def _findings(opening: Opening) -> Iterator[str]:
    for name in opening.broken_parts:
        yield f"There is no verdict in {name}: over a fifth of its answers were faulty."
    if compared := opening.comparison:
        yield f"Against {opening.names.against}, the verdict is: {compared.verdict}."
        risks = [each.name for each in compared.metrics if each.open_to_loss]
        if risks and compared.verdict == "inconclusive":
            yield f"A loss beyond the margin is not ruled out in {', '.join(risks)}."
        if compared.broken:
            yield f"It or its rival had too many faults in {', '.join(compared.broken)}."
        if apart := [each.name for each in compared.not_compared]:
            yield f"Only one of the two has {', '.join(apart)}, so that is not compared."
    elif opening.against:
        yield "It forecasts nothing that its comparator does, so the two are not compared."
    yield f"The gate is {opening.gate.status}: {opening.gate.reason}."
    yield f"This is opening {opening.number} of at most {opening.most_openings:,}."
    if opening.most_openings > 1:
        yield "Its intervals do not allow for choosing the best of several openings."
    if opening.sittings > 1:
        yield f"It took {opening.sittings} sittings, and no figure was shown before the last."


def _figures(opening: Opening) -> Iterator[Part]:
    shown: list[tuple[str, Measure]] = []
    for name, aggregates in opening.aggregates.items():
        yield from seal_of(name, aggregates).report(aggregates)
        shown += seal_of(name, aggregates).main_figures(aggregates)
    if opening.comparison:
        yield from _comparison(opening.comparison.metrics)
        shown += [(each.name, each.difference) for each in opening.comparison.metrics]
    estimates = [(label, each) for label, each in shown if isinstance(each, Estimate)]
    if caveats := [f"{label}: {each.caveat}" for label, each in estimates if each.caveat]:
        yield Items("Cautions", list(dict.fromkeys(caveats)))


def _comparison(metrics: Sequence[MetricChange]) -> Iterator[Part]:
    # These are simultaneous intervals, so the heading does not say 95%.
    headings = ("Comparator", "Candidate", "Difference", "Interval", "Verdict")
    yield Text("The candidate minus its comparator, case by case. The intervals hold together.")
    yield table("", ("Metric", *headings), [_row(each.name, each) for each in metrics])
    groups = {
        f"{each.name}, {group.by} {group.name}": group
        for each in metrics
        for group in each.subgroups
    }
    if worse := [name for name, group in groups.items() if group.verdict == "worse"]:
        yield Items("Worse in these subgroups", worse)
    if rows := [_row(*each) for each in groups.items()]:
        yield table("Subgroups", ("Subgroup", *headings), rows, page_only=True)
    if left_out := sum(each.subgroups_left_out for each in metrics):
        yield Text(f"Too small to show: {counted(left_out, 'subgroup')}.")


def _row(label: str, change: Change) -> tuple[Cell, ...]:
    means = (Number(value_of(side.mean, fine)) for side in (change.before, change.after))
    difference = Number(value_of(change.difference, fine_signed))
    return label, *means, difference, interval_of(change.difference, fine_signed), change.verdict
