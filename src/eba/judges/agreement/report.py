"""The result of `eba judge agree`, for people to read."""

from collections.abc import Iterator, Sequence

from eba.core.hashing import Json
from eba.core.text import counted
from eba.files.headers import listed
from eba.judges.agreement.coefficients import FIGURES
from eba.report.numbers import percent, with_interval
from eba.report.parts import Document, Part, Section, Table, Text
from eba.report.values_read import values_sentence

MOST_LISTED = 12
LIMIT = (
    "Alpha and kappa are 1 for perfect agreement and 0 for chance. In brackets are 95% intervals. "
    "Raters who agree may all be wrong."
)
_HEADINGS = dict(zip(FIGURES, ("Alpha", "Kappa", "Exactly equal", "Kendall's tau"), strict=True))
_VERDICTS = {
    "below people": "agrees with people less than they agree with each other",
    "above people": "agrees with people more than they agree with each other",
    "inconclusive": "is not shown to agree with people more, or less, than they do with each other",
}

Row = tuple[str, Json]


def as_document(title: str, result: Json) -> Document:
    judges, people = result["judges"], result["people"]
    rows: list[Row] = [("between people", result["human_to_human"])] if people else []
    if people:
        rows += [(f"{name} with people", own["judge_to_human"]) for name, own in judges.items()]
    if len(judges) > 1:
        rows.append(("between judges", result["judge_to_judge"]))
    for name, own in judges.items():
        if len(own["repeats"]) > 1:
            rows.append((f"{name} across {len(own['repeats'])} repeats", own["across_repeats"]))
    parts = [*_table("Agreement", rows), *map(Text, _about(result))]
    if read := result.get("values_read"):
        parts.append(Text(values_sentence(read)))
    pairs = [(" with ".join(pair["raters"]), pair) for pair in result["pairs"]]
    sections = [Section("", parts, [*_comparisons(result), *result["notes"]])]
    if len(pairs) > 1:
        sections.append(Section("Each pair of raters", list(_table("Pairs", pairs))))
    return Document(title, sections, LIMIT)


def _comparisons(result: Json) -> Iterator[str]:
    for name, own in result["judges"].items():
        alike = own["like_for_like"]
        if (gap := alike["difference"])["value"] is None:
            yield f"Whether {name} agrees as well as a person is NOT_MEASURED: {gap['reason']}."
            continue
        yield (
            f"{name} {_VERDICTS[alike['verdict']]}. On the {counted(gap['n'], 'item')} that it and "
            f"at least two people rated, alpha is {with_interval(alike['judge_to_human'], _two)} "
            f"between it and one person, and {with_interval(alike['human_to_human'], _two)} "
            f"between people. The difference is {with_interval(gap, _two)}."
        )


def _table(title: str, rows: Sequence[Row]) -> Iterator[Part]:
    shown = [
        figure
        for figure in FIGURES
        if figure == "alpha" or any(row[figure]["value"] is not None for _, row in rows)
    ]
    cells = [
        [
            name,
            f"{row['raw_agreement']['n']:,}" if "n" in row["raw_agreement"] else "",
            *(with_interval(row[f], percent if f == "raw_agreement" else _two) for f in shown),
        ]
        for name, row in rows
    ]
    yield Table(title, ["Raters", "Items", *(_HEADINGS[f] for f in shown)], cells, numeric=(1,))
    for name, row in rows:
        figures_of: dict[str, list[str]] = {}
        for figure in shown:
            if why := row[figure].get("reason") or row[figure].get("caveat"):
                figures_of.setdefault(why, []).append(_HEADINGS[figure])
        for why, figures in figures_of.items():
            which = "" if len(figures) == len(shown) else f" ({', '.join(figures)})"
            yield Text(f"{name}{which}: {why}.")


def _about(result: Json) -> Iterator[str]:
    items, labels = result["items"], result.get("labels", ())
    clusters = f" in {counted(result['clusters'], 'cluster')}" if result["clusters"] < items else ""
    more = f" and {len(labels) - MOST_LISTED:,} more" if len(labels) > MOST_LISTED else ""
    named = f", with the labels {listed(labels[:MOST_LISTED])}{more}" if labels else ""
    weights = "" if result["level"] == "nominal" else " Kappa has quadratic weights."
    yield f"{counted(items, 'item')}{clusters}, at the {result['level']} level{named}.{weights}"
    raters = result["judges"] | (result["people"] if len(result["people"]) <= MOST_LISTED else {})
    if gaps := [f"{name} {own['rated']:,}" for name, own in raters.items() if own["rated"] < items]:
        yield (
            f"Of the {items:,} items, some raters rated fewer: {', '.join(gaps)}. Each figure is "
            "of the items that were rated, and is too high if those left out were the harder ones."
        )
    if any(len(own["repeats"]) > 1 for own in result["judges"].values()):
        yield "Against other raters, a judge with repeats counts by its first rating of each item."


def _two(number: float) -> str:
    """Two decimals, unless they would make a near miss look like 0 or 1."""
    is_near = round(number, 2) in (-1, 0, 1) and round(number, 2) != number
    return f"{number:.4f}" if is_near else f"{number:.2f}"
