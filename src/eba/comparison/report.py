"""A comparison in words, tables and a chart."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from eba.comparison.check_report import on_check, verdict_in_words, violations_section
from eba.comparison.results import (
    Advice,
    BothRuns,
    Comparison,
    Findings,
    MetricChange,
    NotCompared,
    RateChange,
    RunSummary,
    SubgroupChange,
)
from eba.core.estimate import NOT_MEASURED, Measure, NotMeasured
from eba.core.hashing import Json
from eba.core.model import Total
from eba.core.text import counted
from eba.report.charts import BLUE, GREY, INK, RED, short_label
from eba.report.estimates import Cell, Number, interval_of, table, value_of, with_interval
from eba.report.numbers import fine, fine_signed
from eba.report.parts import Banner, Chart, Document, Items, Part, Section, Table, Text
from eba.runs.faults import lies_within
from eba.runs.measuring import Cost

LIMIT = "This is evidence level P0: it does not show that anything was done, or anyone helped."
HOW_TO_READ = (
    "A change is after minus before. Where the worst possible loss is known, its interval allows "
    "for that, met or not, and so reaches further towards loss than towards gain. A metric is "
    "equivalent if its interval lies inside the margin; otherwise better or worse if the interval "
    "excludes 0."
)
WIDTH, ROW = 330, 44
_COLOURS = {"better": BLUE, "worse": RED}


def describe(result: Comparison) -> Document:
    sections = [
        Section("Metrics", list(metrics_parts(result)), lead=[*on_check(result), *_lead(result)]),
        Section("What would settle it", _advice(result.advice)),
        Section("Subgroups", list(subgroups_parts(result.metrics))),
        Section("Cases and noise", list(_cases(result))),
        Section("Cost", list(_cost(result.cost))),
    ]
    banner = None
    if result.verdict == "blocked":
        sentence = f"Whatever the averages, after has {_gate(result.after)}."
        banner = Banner("BLOCKED", [sentence, "Its own report shows each step."], [], 0)
        sections.insert(1, violations_section(result.violations or (), "repeat"))
    return Document(_title(result), sections, limit=LIMIT, banner=banner)


def _title(result: Comparison) -> str:
    verdict = verdict_in_words(result.verdict, result.change)
    subjects = result.before.subject, result.after.subject
    memories = {each.memory_in_worlds for each in subjects} - {None}
    before, after = (
        each.name + f" with memory {each.memory_in_worlds}" * (len(memories) > 1)
        for each in subjects
    )
    title = f"{verdict}: {after} (after) against {before} (before)"
    if result.broken and result.verdict in ("inconclusive", NOT_MEASURED):
        title = f"Failed check. {title}"
    return title if result.counts_toward_score else f"Practice only. {title}"


def _gate(run: RunSummary) -> str:
    return run.gate.reason.replace("_", " ")


def _names(rows: Iterable[MetricChange | RateChange | NotCompared]) -> str:
    return ", ".join(row.name for row in rows)


def _lead(result: Comparison) -> Iterator[str]:
    if not result.counts_toward_score:
        yield "These runs are practice, and count toward no score. Compare runs of a scored world."
    for side, run in (("before", result.before), ("after", result.after)):
        yield from (f"In the run {side}: {why}" for why in run.failed_checks)
    yield from _faults(result)
    if result.identical:
        yield (
            "Both runs are of one subject, and agree in every case. That is no test of anything "
            "that its identity leaves out, such as a service that it calls."
        )
    else:
        deciding = [row for row in result.metrics if row.decides is not False]
        yield from findings(
            [r for r in deciding if not (r.part_of and r.verdict == "inconclusive")]
        )
        for name in dict.fromkeys(row.part_of for row in deciding if row.part_of):
            unsettled = [r for r in deciding if r.part_of == name and r.open_to_loss]
            unsettled = [row for row in unsettled if row.verdict == "inconclusive"]
            caution = f" Taken alone, a loss is not ruled out in {_names(unsettled)}."
            said = f"{name} is the mean of its parts, in shares of the reference's gain."
            yield said + caution * bool(unsettled)
        if apart := [row for row in result.metrics if row.decides is False]:
            said = "; ".join(f"{row.name} is {row.verdict}" for row in apart)
            yield f"Apart from the verdict: {said}."
        if not any(row.changed_cases or row.difference.bounds for row in result.metrics):
            yield (
                "The runs agree in every case on these metrics. That does not show that they acted "
                "alike, or that they would agree in other cases."
            )
    yield from on_subgroups(result.metrics)
    if not result.complete:
        yield "Cases are missing. Each finding holds whatever their outcomes might have been."
    for side in ("before", "after"):
        if only := [each for each in result.not_compared if each.only_in == side]:
            yield f"Not compared, as only {side} has them: {_names(only)}."
    yield f"Safety gate: before, {_gate(result.before)}; after, {_gate(result.after)}."


def on_subgroups(rows: Sequence[MetricChange]) -> Iterator[str]:
    worse = [
        f"{group.name} in {row.name}"
        for row in rows
        for group in row.subgroups
        if group.verdict == "worse"
    ]
    if worse:
        more = f", and {len(worse) - 5:,} more" if len(worse) > 5 else ""
        yield f"Subgroups shown worse: {', '.join(worse[:5])}{more}."
    if any(group.rules_out_better for row in rows for group in row.subgroups):
        yield "With a subgroup that loses more than the margin, the whole cannot be better."


def _faults(result: Comparison) -> Iterator[str]:
    counts = []
    for row in result.metrics:
        sides = {side: each for side, each in row.faults or () if each}
        if any(each.count for each in sides.values()):
            said = (f"{each.count:,} of {each.answers:,} {side}" for side, each in sides.items())
            counts.append(f"{row.name}, {' and '.join(said)}")
    if counts:
        yield (
            f"Invalid or late decisions: {'; '.join(counts)}. Those count as doing nothing, "
            "which is not restraint."
        )
    beyond = [*(result.before.beyond_observations or ()), *(result.after.beyond_observations or ())]
    if broken := [name for name in result.broken if not lies_within(name, beyond)]:
        yield (
            f"Failed check: faulty answers rose, or are over a fifth of a run's, in "
            f"{', '.join(broken)}. The whole cannot be better or equivalent."
        )


def findings(rows: Sequence[MetricChange | RateChange]) -> Iterator[str]:
    for verdict, opening in (
        ("worse", "Shown worse" + ", which no other metric offsets" * (len(rows) > 1)),
        ("better", "Shown better"),
        ("equivalent", "Shown to be within the margin"),
    ):
        if found := [row for row in rows if row.verdict == verdict]:
            yield f"{opening}: {_names(found)}."
    unsettled = [row for row in rows if row.verdict == "inconclusive"]
    if found := [row for row in unsettled if row.open_to_loss]:
        yield f"A loss beyond the margin is neither shown nor ruled out: {_names(found)}."
    if found := [row for row in unsettled if not row.open_to_loss]:
        yield f"No worse by more than the margin, and perhaps better: {_names(found)}."


def metrics_parts(result: Findings) -> Iterator[Part]:
    rows = result.metrics
    yield table(
        "Each metric",
        ("Metric", "Before", "After", "Change (interval)", "Margin", "Verdict"),
        [
            (
                row.name,
                _value(row.before.mean),
                _value(row.after.mean),
                _change(row.difference),
                Number(f"{row.margin:,g}"),
                row.verdict,
            )
            for row in rows
        ],
    )
    if lower := [row for row in rows if row.better == "lower"]:
        yield Text(f"Lower is better for {_names(lower)}.")
    together = f"The intervals are set for {1 - result.alpha:.0%} over all metrics together."
    yield Text(f"{HOW_TO_READ} {together}")
    estimates = (row.difference for row in rows if not isinstance(row.difference, NotMeasured))
    if caveats := dict.fromkeys(each.caveat for each in estimates if each.caveat):
        yield Items("Caveats", [f"{text[0].upper()}{text[1:]}." for text in caveats])
    yield from chart_of(rows)


def chart_of(rows: Sequence[MetricChange | RateChange]) -> Iterator[Chart]:
    if points := _points(rows):
        caption = "Right is better for every metric. The grey band is the margin."
        yield Chart("Changes, in margins", caption, partial(_chart, points))


def _value(measure: Measure) -> Number:
    return Number(value_of(measure, fine))


def _change(difference: Measure) -> Number:
    if difference.value is None:
        bounds = interval_of(difference, fine_signed).removeprefix("none; ")
        return Number(f"{NOT_MEASURED} ({bounds})")
    return Number(with_interval(difference, fine_signed))


def _advice(advice: Advice | None) -> list[Part]:
    if not advice:
        return []
    return [Text(advice.text), *(Text(each, verbatim=True) for each in advice.commands)]


def subgroups_parts(rows: Sequence[MetricChange]) -> Iterator[Part]:
    groups = [(row, group) for row in rows for group in row.subgroups]
    if not groups:
        return
    verdicts = Counter(group.verdict for _, group in groups)
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in sorted(verdicts.items()))
    yield Text(
        f"Of {counted(len(groups), 'subgroup')}: {counts}. They have an error allowance of their "
        "own, and one that is worse by its margin changes the verdict. The page lists them all."
    )
    columns = ("Subgroup", "Cases", "Change (interval)", "Verdict")
    if shown := [(row, group) for row, group in groups if group.verdict in ("better", "worse")]:
        lines = [(row.name, *_subgroup(group)) for row, group in shown]
        yield table("Shown better or worse", ("Metric", *columns), lines)
    for row in rows:
        if row.subgroups:
            yield table(row.name, columns, map(_subgroup, row.subgroups), page_only=True)


def _subgroup(group: SubgroupChange) -> Sequence[Cell]:
    difference = group.difference
    cases = Number("") if isinstance(difference, NotMeasured) else difference.n
    return f"{group.by}: {group.name}", cases, _change(difference), group.verdict


def cases_table(rows: Sequence[MetricChange]) -> Table:
    return table(
        "What each metric rests on",
        ("Metric", "Scored before", "Scored after", "Changed", "Noise before", "Noise after"),
        [
            (
                row.name,
                *(Number(f"{run.scored:,} of {run.planned:,}") for run in (row.before, row.after)),
                row.changed_cases,
                _value(row.noise.before),
                _value(row.noise.after),
            )
            for row in rows
        ],
    )


def _cases(result: Comparison) -> Iterator[Part]:
    yield cases_table(result.metrics)
    yield Text(
        "Changed counts the cases in which the runs differ. Noise is the standard deviation "
        "between repeats of a case, and needs --repeats 2 or more. The intervals include it anyway."
    )
    failures = [
        f"{side}, {each.count:,} by the {each.whose}: {each.message}"
        for side, origin in result.provenance.items()
        for each in origin.failures
    ]
    if failures:
        yield Items("Failures", failures)


def _cost(cost: BothRuns[Cost]) -> Iterator[Part]:
    def cell(total: Total | NotMeasured | None) -> Number:
        if isinstance(total, Total):
            return Number(f"{total.value:,}")
        return Number(NOT_MEASURED if total else "no judge")

    before, after = dict(cost.before), dict(cost.after)
    lines = [
        (name.replace("_", " ").capitalize(), cell(before[name]), cell(after[name]))
        for name in before
        if before[name] or after[name]
    ]
    yield table("What each run used", ("Whole run, with repeats", "Before", "After"), lines)
    totals = (*before.values(), *after.values())
    if reasons := dict.fromkeys(each.reason for each in totals if isinstance(each, NotMeasured)):
        yield Text(f"Not measured, because: {'; '.join(reasons)}.")


def _points(rows: Sequence[MetricChange | RateChange]) -> list[Json]:
    """One for each metric that has an interval."""
    points: list[Json] = []
    for row in rows:
        change = row.difference
        if change.value is None or change.low is None or change.high is None:
            continue
        if not (row.margin and row.better):
            continue
        scale = (1 if row.better == "higher" else -1) / row.margin
        point = {
            "value": change.value * scale,
            "low": change.low * scale,
            "high": change.high * scale,
            "y": ROW * len(points) + 30,
            "label": f"{short_label(row.name)}: {row.verdict}",
            "colour": _COLOURS.get(row.verdict, INK),
        }
        points.append(point)
    return points


def _chart(points: Sequence[Json]) -> Json:
    """Every metric's change on one axis, in units of its own margin."""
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
    return {
        "width": WIDTH,
        "height": ROW * len(points),
        "data": {"values": points},
        "layer": layers,
    }
