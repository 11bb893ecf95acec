"""The result of `eba judge agree`, for people to read."""

from collections.abc import Iterator, Mapping, Sequence

from eba.core.estimate import Estimate, NotMeasured
from eba.core.text import counted
from eba.files.headers import listed
from eba.judges.agreement.coefficients import Agreement, Coefficients, Verdict
from eba.report.estimates import Cell, Figure, Number, table, with_interval
from eba.report.numbers import percent
from eba.report.parts import Document, Part, Section, Text
from eba.report.values_read import values_read_sentence

MOST_LISTED = 12
LIMIT = (
    "Alpha and kappa are 1 for perfect agreement and 0 for chance. In brackets are 95% intervals. "
    "Raters who agree may all be wrong."
)
_VERDICTS: Mapping[Verdict, str] = {
    "below people": "agrees with people less than they agree with each other",
    "above people": "agrees with people more than they agree with each other",
    "inconclusive": "is not shown to agree with people more, or less, than they do with each other",
}

Row = tuple[str, Coefficients]


def as_document(title: str, result: Agreement) -> Document:
    judges, people = result.judges, result.people
    rows: list[Row] = [("between people", result.human_to_human)] if people else []
    if people:
        rows += [(f"{name} with people", own.judge_to_human) for name, own in judges.items()]
    if len(judges) > 1:
        rows.append(("between judges", result.judge_to_judge))
    for name, own in judges.items():
        if len(own.repeats) > 1:
            rows.append((f"{name} across {len(own.repeats)} repeats", own.across_repeats))
    parts = [*_table("Agreement", rows), *map(Text, _about(result))]
    if result.values_read:
        parts.append(Text(values_read_sentence(result.values_read)))
    pairs = [(" with ".join(pair.raters), pair) for pair in result.pairs]
    sections = [Section("", parts, [*_comparisons(result), *result.notes])]
    if len(pairs) > 1:
        sections.append(Section("Each pair of raters", list(_table("Pairs", pairs))))
    return Document(title, sections, LIMIT)


def _comparisons(result: Agreement) -> Iterator[str]:
    for name, own in result.judges.items():
        alike, gap = own.like_for_like, own.like_for_like.difference
        if isinstance(gap, NotMeasured):
            yield f"Whether {name} agrees as well as a person is NOT_MEASURED: {gap.reason}."
            continue
        yield (
            f"{name} {_VERDICTS[alike.verdict]}. On the {counted(gap.n, 'item')} that it and "
            f"at least two people rated, alpha is {with_interval(alike.judge_to_human, _rounded)} "
            f"between it and one person, and {with_interval(alike.human_to_human, _rounded)} "
            f"between people. The difference is {with_interval(gap, _rounded)}."
        )


def _table(title: str, rows: Sequence[Row]) -> Iterator[Part]:
    """Alpha, and each other figure that some row has. Reasons and caveats follow the table."""
    columns = {
        "Alpha": [Figure(row.alpha, _rounded) for _, row in rows],
        "Kappa": [Figure(row.kappa, _rounded) for _, row in rows],
        "Exactly equal": [Figure(row.raw_agreement, percent) for _, row in rows],
        "Kendall's tau": [Figure(row.kendall_tau, _rounded) for _, row in rows],
    }
    shown = {
        heading: figures
        for heading, figures in columns.items()
        if heading == "Alpha" or any(each.measure.value is not None for each in figures)
    }
    cells: list[list[Cell]] = []
    remarks = []
    for (name, row), *figures in zip(rows, *shown.values(), strict=True):
        items = row.raw_agreement.n if isinstance(row.raw_agreement, Estimate) else Number("")
        cells.append([name, items, *(with_interval(each.measure, each.style) for each in figures)])
        remarks += _remarks(name, dict(zip(shown, figures, strict=True)))
    yield table(title, ["Raters", "Items", *shown], cells)
    yield from map(Text, remarks)


def _remarks(name: str, figures: Mapping[str, Figure]) -> list[str]:
    headings_of: dict[str, list[str]] = {}
    for heading, figure in figures.items():
        caveat = figure.measure.caveat if isinstance(figure.measure, Estimate) else None
        if why := figure.measure.reason or caveat:
            headings_of.setdefault(why, []).append(heading)
    remarks = []
    for why, headings in headings_of.items():
        which = "" if len(headings) == len(figures) else f" ({', '.join(headings)})"
        remarks.append(f"{name}{which}: {why}.")
    return remarks


def _about(result: Agreement) -> Iterator[str]:
    items, labels = result.items, result.labels or []
    clusters = f" in {counted(result.clusters, 'cluster')}" if result.clusters < items else ""
    more = f" and {len(labels) - MOST_LISTED:,} more" if len(labels) > MOST_LISTED else ""
    named = f", with the labels {listed(labels[:MOST_LISTED])}{more}" if labels else ""
    weights = "" if result.level == "nominal" else " Kappa has quadratic weights."
    yield f"{counted(items, 'item')}{clusters}, at the {result.level} level{named}.{weights}"
    raters = result.judges | (result.people if len(result.people) <= MOST_LISTED else {})
    if gaps := [f"{name} {own.rated:,}" for name, own in raters.items() if own.rated < items]:
        yield (
            f"Of the {items:,} items, some raters rated fewer: {', '.join(gaps)}. Each figure is "
            "of the items that were rated, and is too high if those left out were the harder ones."
        )
    if any(len(own.repeats) > 1 for own in result.judges.values()):
        yield "Against other raters, a judge with repeats counts by its first rating of each item."


def _rounded(number: float) -> str:
    """Two decimals, unless they would make a near miss look like 0 or 1."""
    is_near = round(number, 2) in (-1, 0, 1) and round(number, 2) != number
    return f"{number:.4f}" if is_near else f"{number:.2f}"
