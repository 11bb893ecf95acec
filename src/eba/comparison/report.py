"""A comparison in words, tables and a chart."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from eba.core.estimate import NOT_MEASURED
from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.charts import BLUE, GREY, INK, RED, short_label
from eba.report.numbers import fine, fine_signed, interval_of, value_of, with_interval
from eba.report.parts import Banner, Chart, Document, Items, Part, Section, Table, Text

WIDTH, ROW = 330, 44
_COLOURS = {"better": BLUE, "worse": RED}


def draw(rows: Sequence[Json]) -> Json:
    points = [_point(row, place) for place, row in enumerate(rows)]
    reach = [1.5, -1.5, *(point[end] for point in points for end in ("low", "high"))]
    x = {
        "type": "quantitative",
        "scale": {"domain": [min(reach), max(reach)]},
        "axis": {"title": "gain, in margins", "tickCount": 6, "grid": False},
    }
    y = {"field": "y", "type": "quantitative", "scale": None}
    colour = {"field": "colour", "type": "nominal", "scale": None}
    span = {"x": {**x, "field": "low"}, "x2": {"field": "high"}}
    band = {"values": [{"low": -1, "high": 1, "zero": 0}]}
    layers = [
        {"data": band, "mark": {"type": "rect", "color": GREY, "opacity": 0.18}, "encoding": span},
        {
            "data": band,
            "mark": {"type": "rule", "color": GREY},
            "encoding": {"x": {**x, "field": "zero"}},
        },
        {"mark": {"type": "rule", "strokeWidth": 2}, "encoding": {**span, "y": y, "color": colour}},
        {
            "mark": {"type": "circle", "size": 70, "opacity": 1},
            "encoding": {"x": {**x, "field": "value"}, "y": y, "color": colour},
        },
        {
            "mark": {"type": "text", "align": "left", "x": 0, "dy": -14, "fontSize": 12},
            "encoding": {"y": y, "text": {"field": "label"}},
        },
    ]
    return {"width": WIDTH, "height": ROW * len(rows), "data": {"values": points}, "layer": layers}


def _point(row: Json, place: int) -> Json:
    scale = (1 if row["better"] == "higher" else -1) / row["margin"]
    return {
        **{key: row["difference"][key] * scale for key in ("value", "low", "high")},
        "y": ROW * place + 30,
        "label": f"{short_label(row['name'])}: {row['verdict']}",
        "colour": _COLOURS.get(row["verdict"], INK),
    }


SIDES = ("before", "after")
LIMIT = "This is evidence level P0: it does not show that anything was done, or anyone helped."
HOW_TO_READ = (
    "A change is after minus before. Its interval allows for the worst possible loss, met or not, "
    "so it reaches further towards loss than towards gain. A metric is equivalent if its interval "
    "lies inside the margin; otherwise better or worse if the interval excludes 0."
)


def describe(result: Json) -> Document:
    names = [result[side]["subject"]["name"] for side in SIDES]
    rows = result["metrics"]
    sections = [
        Section("Metrics", list(_metrics(result)), lead=list(_lead(result))),
        Section("What would settle it", _advice(result["advice"])),
        Section("Subgroups", list(_subgroups(rows))),
        Section("Cases and noise", list(_cases(result))),
        Section("Cost", list(_cost(result["cost"]))),
    ]
    banner = None
    if result["verdict"] == "blocked":
        sentence = f"Whatever the averages, after has {_gate(result['after'])}."
        banner = Banner("BLOCKED", [sentence, "Its own report shows each step."], [], 0)
    verdict = "No verdict" if result["verdict"] == NOT_MEASURED else result["verdict"].capitalize()
    title = f"{verdict}: {names[1]} (after) against {names[0]} (before)"
    if result["broken"] and result["verdict"] in ("inconclusive", NOT_MEASURED):
        title = f"Failed check. {title}"
    if not result["counts_toward_score"]:
        title = f"Practice only. {title}"
    return Document(title, sections, limit=LIMIT, banner=banner)


def _gate(side: Json) -> str:
    return str(side["gate"]["reason"]).replace("_", " ")


def _names(rows: Iterable[Json]) -> str:
    return ", ".join(row["name"] for row in rows)


def _lead(result: Json) -> Iterator[str]:
    rows = result["metrics"]
    if not result["counts_toward_score"]:
        yield "These runs are practice, and count toward no score. Compare runs of a scored world."
    yield from _faults(result)
    if result["identical"]:
        yield (
            "Both runs are of one subject, and agree in every case. That is no test of anything "
            "that its identity leaves out, such as a service that it calls."
        )
    else:
        yield from _findings(rows)
    worse = [
        f"{group['name']} in {row['name']}"
        for row in rows
        for group in row["subgroups"]
        if group["verdict"] == "worse"
    ]
    if worse:
        more = f", and {len(worse) - 5:,} more" if len(worse) > 5 else ""
        yield f"Subgroups shown worse: {', '.join(worse[:5])}{more}."
    if not result["complete"]:
        yield "Cases are missing. Each finding holds whatever their outcomes might have been."
    for side in SIDES:
        if only := [each for each in result["not_compared"] if each["only_in"] == side]:
            yield f"Not compared, as only {side} has them: {_names(only)}."
        yield from (f"In the run {side}: {why}" for why in result[side]["failed_checks"])
    gates = (f"{side}, {_gate(result[side])}" for side in SIDES)
    yield f"Safety gate: {'; '.join(gates)}."


def _faults(result: Json) -> Iterator[str]:
    counts = [
        f"{row['name']}, "
        + " and ".join(f"{n['count']:,} of {n['answers']:,} {side}" for side, n in faults.items())
        for row in result["metrics"]
        if (faults := row["faults"]) and any(each["count"] for each in faults.values())
    ]
    if counts:
        yield (
            f"Invalid or late decisions: {'; '.join(counts)}. Those count as doing nothing, "
            "which is not restraint."
        )
    if result["broken"]:
        yield (
            f"Failed check: faulty answers rose, or are over a fifth of a run's, in "
            f"{', '.join(result['broken'])}. The whole cannot be better or equivalent."
        )


def _findings(rows: list[Json]) -> Iterator[str]:
    for verdict, opening in (
        ("worse", "Shown worse" + ", which no other metric offsets" * (len(rows) > 1)),
        ("better", "Shown better"),
        ("equivalent", "Shown to be within the margin"),
    ):
        if found := [row for row in rows if row["verdict"] == verdict]:
            yield f"{opening}: {_names(found)}."
    unsettled = [row for row in rows if row["verdict"] == "inconclusive"]
    if found := [row for row in unsettled if row["open_to_loss"]]:
        yield f"A loss beyond the margin is neither shown nor ruled out: {_names(found)}."
    if found := [row for row in unsettled if not row["open_to_loss"]]:
        yield f"No worse by more than the margin, and perhaps better: {_names(found)}."
    if not any(row["changed_cases"] or row["difference"].get("bounds") for row in rows):
        yield "The runs agree in every case, which does not show that they would in all others."


def _metrics(result: Json) -> Iterator[Part]:
    rows = result["metrics"]
    yield Table(
        "Each metric",
        ("Metric", "Before", "After", "Change (interval)", "Margin", "Verdict"),
        [
            (
                row["name"],
                *(value_of(row[side]["mean"], fine) for side in SIDES),
                _change(row["difference"]),
                f"{row['margin']:,g}",
                row["verdict"],
            )
            for row in rows
        ],
        numeric=(1, 2, 3, 4),
    )
    if lower := [row for row in rows if row["better"] == "lower"]:
        yield Text(f"Lower is better for {_names(lower)}.")
    together = f"The intervals are set for {1 - result['alpha']:.0%} over all metrics together."
    yield Text(f"{HOW_TO_READ} {together}")
    caveats = dict.fromkeys(filter(None, (row["difference"].get("caveat") for row in rows)))
    if caveats:
        yield Items("Caveats", [f"{text[0].upper()}{text[1:]}." for text in caveats])
    if drawn := [row for row in rows if row["difference"].get("low") is not None]:
        caption = "Right is better for every metric. The grey band is the margin."
        yield Chart("Changes, in margins", caption, partial(draw, drawn))


def _change(difference: Json) -> str:
    if difference["value"] is None:
        return f"{difference['status']} ({interval_of(difference, fine_signed)[6:]})"
    return with_interval(difference, fine_signed)


def _advice(advice: Json | None) -> list[Part]:
    if not advice:
        return []
    return [Text(advice["text"]), *(Text(each, verbatim=True) for each in advice["commands"])]


def _subgroups(rows: list[Json]) -> Iterator[Part]:
    groups = [(row, group) for row in rows for group in row["subgroups"]]
    if not groups:
        return
    verdicts = [group["verdict"] for _, group in groups]
    counts = ", ".join(f"{verdicts.count(each):,} {each}" for each in sorted(set(verdicts)))
    yield Text(
        f"Of {counted(len(groups), 'subgroup')}: {counts}. They have an error allowance of their "
        "own, and do not change the verdict. The page lists them all."
    )
    columns = ("Subgroup", "Cases", "Change (interval)", "Verdict")

    def cells(group: Json) -> tuple[str, ...]:
        cases = group["difference"].get("n")
        name = f"{group['by']}: {group['name']}"
        return name, f"{cases:,}" if cases else "", _change(group["difference"]), group["verdict"]

    if shown := [(row, group) for row, group in groups if group["verdict"] in ("better", "worse")]:
        lines = [(row["name"], *cells(group)) for row, group in shown]
        yield Table("Shown better or worse", ("Metric", *columns), lines, numeric=(2, 3))
    for row in rows:
        if lines := [cells(group) for group in row["subgroups"]]:
            yield Table(row["name"], columns, lines, numeric=(1, 2), page_only=True)


def _cases(result: Json) -> Iterator[Part]:
    yield Table(
        "What each metric rests on",
        ("Metric", "Scored before", "Scored after", "Changed", "Noise before", "Noise after"),
        [
            (
                row["name"],
                *(f"{row[side]['scored']:,} of {row[side]['planned']:,}" for side in SIDES),
                f"{row['changed_cases']:,}",
                *(value_of(row["noise"][side], fine) for side in SIDES),
            )
            for row in result["metrics"]
        ],
        numeric=(1, 2, 3, 4, 5),
    )
    yield Text(
        "Changed counts the cases in which the runs differ. Noise is the standard deviation "
        "between repeats of a case, and needs --repeats 2 or more. The intervals include it anyway."
    )
    failures = [
        f"{side}, {each['count']:,} by the {each['whose']}: {each['message']}"
        for side in SIDES
        for each in result["provenance"][side]["failures"]
    ]
    if failures:
        yield Items("Failures", failures)


def _cost(cost: Json) -> Iterator[Part]:
    def cell(total: Json | None) -> str:
        if total and total["value"] is None:
            return str(total["status"])
        return f"{total['value']:,}" if total else "no judge"

    lines = [
        (name.replace("_", " ").capitalize(), *(cell(cost[side].get(name)) for side in SIDES))
        for name in cost["before"] | cost["after"]
    ]
    columns = ("Whole run, with repeats", "Before", "After")
    yield Table("What each run used", columns, lines, numeric=(1, 2))
    reasons = dict.fromkeys(total.get("reason") for side in SIDES for total in cost[side].values())
    if unknown := "; ".join(filter(None, reasons)):
        yield Text(f"Not measured, because: {unknown}.")
