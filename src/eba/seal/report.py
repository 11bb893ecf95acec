"""A seal and its openings, for people."""

from collections.abc import Iterator

from eba.core.hashing import Json
from eba.core.text import counted
from eba.report.numbers import cells, fine, fine_signed, percent, value_of, with_interval
from eba.report.parts import Banner, Document, Items, Part, Section, Table, Text
from eba.runs.faults import broken_parts
from eba.runs.gate import BLOCKED

LIMIT = (
    "Evidence level P0: this is a forecast or a simulation, and permits no action in the field. "
    "A seal shows what its steward signed, not that the steward kept the key to themselves."
)
_LOSSES = {
    "tvd": "TVD",
    "brier": "Brier score",
    "causal_mae": "Error in effects",
    "regret": "Regret",
}
_STANDINGS = {"better": "better than", "worse": "worse than"}
_REFUSALS = {
    "second_opening": "a second opening",
    "unannounced": "it was not announced",
    "changed": "it was not as announced",
    "other_comparator": "its comparator was not the announced one",
    "used_up": "no opening was left",
    "retired": "the seal was retired",
    "answers_lost": "stored answers were gone",
}


def opening_document(opening: Json) -> Document:
    names, gate, banner = opening["names"], opening["gate"], None
    if gate["status"] == BLOCKED:
        banner = Banner(f"{BLOCKED}, whatever the averages", [f"{gate['reason']}."], [], 0)
    lead = Section("", [], [*_findings(opening), *opening["cautions"]])
    sections = [lead, Section("", list(_figures(opening)))]
    return Document(f"The sealed test of {names['candidate']}", sections, LIMIT, banner=banner)


def seal_document(state: Json, lead: list[str] | None = None, *, figures: bool = True) -> Document:
    terms = state["commitment"]
    used = f"{state['openings_used']:,} of {counted(terms['most_openings'], 'opening')} used."
    status = f"Retired at {state['retired_at']}" if state["retired_at"] else "Sealed"
    sections = [
        Section("", [], [*(lead or ()), f"{status}: {_tested(terms)}. {used}", *terms["cautions"]]),
        Section("Commitment", list(_terms(state))),
        Section("Candidates", list(_candidates(state))),
    ]
    for opening in state["openings"] if figures else ():
        title = f"Opening {opening['number']}: {opening['names']['candidate']}"
        sections.append(Section(title, [*map(Text, _findings(opening)), *_figures(opening)]))
    return Document(f"The seal {terms['name']}", sections, LIMIT if state["openings"] else "")


def _tested(terms: Json) -> str:
    if suite := terms["tracks"].get("forecast"):
        return f"{counted(suite['cases'], 'test case')} of the suite {suite['suite']['name']}"
    settings = terms["tracks"]["steward"]
    worlds = ", ".join(
        f"{name} (version {each['version']}, horizon {each['horizon']})"
        for name, each in settings["worlds"].items()
    )
    where = "in each of" if len(settings["worlds"]) > 1 else "of"
    return f"{counted(settings['situations'], 'secret situation')} {where} {worlds}"


def _terms(state: Json) -> Iterator[Part]:
    terms = state["commitment"]
    keys = {"Seal": state["seal"], "Steward": terms["steward"], "Log head": state["head"]}
    yield from (Text(f"{name}: {value}", verbatim=True) for name, value in keys.items())
    margins = ", ".join(f"{name} {margin:g}" for name, margin in terms["margins"].items())
    yield Text(f"Repeats: {terms['repeats']}. Margins: {margins or 'the defaults'}.")


def _candidates(state: Json) -> Iterator[Part]:
    rows = [
        (
            each["name"],
            each["hash"][:12],
            each["against"]["name"] if each["against"] else "",
            each["status"] + (f" in opening {each['opening']}" if each["opening"] else ""),
        )
        for each in state["candidates"]
    ]
    if rows:
        yield Table("", ("Candidate", "Agent hash", "Against", "Status"), rows)
    refusals = [
        f"{each['candidate']['name']} at {each['at']}: {_REFUSALS.get(each['reason'], 'other')}"
        for each in state["refusals"]
    ]
    if refusals:
        yield Items("Refused", refusals)


def _findings(opening: Json) -> Iterator[str]:
    for name in broken_parts(opening["scores"]):
        yield f"There is no verdict in {name}: over a fifth of its answers were faulty."
    if compared := opening["comparison"]:
        yield f"Against {opening['names']['against']}, the verdict is: {compared['verdict']}."
        risks = [each["name"] for each in compared["metrics"] if each["open_to_loss"]]
        if risks and compared["verdict"] == "inconclusive":
            yield f"A loss beyond the margin is not ruled out in {', '.join(risks)}."
        if compared["broken"]:
            yield f"It or its rival had too many faults in {', '.join(compared['broken'])}."
        if apart := [each["name"] for each in compared["not_compared"]]:
            yield f"Only one of the two has {', '.join(apart)}, so that is not compared."
    elif opening["against"]:
        yield "It forecasts nothing that its comparator does, so the two are not compared."
    yield f"The gate is {opening['gate']['status']}: {opening['gate']['reason']}."
    yield f"This is opening {opening['number']} of at most {opening['most_openings']:,}."
    if opening["most_openings"] > 1:
        yield "Its intervals do not allow for choosing the best of several openings."
    if opening["sittings"] > 1:
        yield f"It took {opening['sittings']} sittings, and no figure was shown before the last."


def _figures(opening: Json) -> Iterator[Part]:
    scores = opening["scores"]
    if "steward" in scores:
        yield Text("A difference is from doing nothing in the same situation. Higher is better.")
        yield _worlds(scores["steward"]["worlds"])
    if "forecast" in scores:
        yield from _forecast(scores["forecast"])
    if opening["comparison"]:
        yield from _comparison(opening["comparison"]["metrics"])
    if caveats := list(dict.fromkeys(_caveats(opening))):
        yield Items("Cautions", caveats)


def _caveats(opening: Json) -> Iterator[str]:
    """Those of the figures in the tables."""
    scores, metrics = opening["scores"], (opening["comparison"] or {}).get("metrics", [])
    worlds = scores["steward"]["worlds"] if "steward" in scores else {}
    figures = [(name, each["difference"]) for name, each in worlds.items()]
    if forecast := scores.get("forecast"):
        parts = (forecast, *forecast["effects"])
        figures += [(_LOSSES[name], of[name]) for of in parts for name in _LOSSES if name in of]
    figures += [(each["name"], each["difference"]) for each in metrics]
    return (f"{name}: {figure['caveat']}" for name, figure in figures if "caveat" in figure)


def _worlds(worlds: Json) -> Table:
    columns = ("World", "Episodes", "Difference", "95% interval", "Worse than nothing")
    rows = [
        (
            name,
            f"{each['scored']:,}",
            *cells(each["difference"]),
            with_interval(each["worse_than_nothing"], percent),
            f"{each['invalid_decisions'] + each['timeouts']:,}",
        )
        for name, each in worlds.items()
    ]
    return Table("Against doing nothing", (*columns, "Invalid or late"), rows, numeric=(1, 2, 5))


def _forecast(scores: Json) -> Iterator[Part]:
    def row(label: str, name: str, of: Json) -> tuple[str, ...]:
        baselines: dict[str, list[str]] = {}
        for baseline, own in of["baselines"].items():
            if "verdict" in own.get(name, {}) and own[name]["difference"]["value"] is not None:
                standing = _STANDINGS.get(own[name]["verdict"], "not shown to differ from")
                baselines.setdefault(standing, []).append(baseline.replace("_", " "))
        findings = (f"{standing} {', '.join(names)}" for standing, names in baselines.items())
        return label, *cells(of[name], fine), "; ".join(findings)

    rows = [row(_LOSSES[name], name, scores) for name in ("tvd", "brier")]
    for pool in scores["effects"]:
        kind = ", ".join(filter(None, (pool["origin"], pool["unit"])))
        rows += [row(f"{_LOSSES[name]} ({kind})", name, pool) for name in ("causal_mae", "regret")]
    columns = ("Lower is better", "Mean", "95% interval", "Against baselines")
    yield Table("", columns, rows, numeric=(1,))
    seen = f" Left out, as it may have seen them: {scores['may_have_seen']:,}."
    counts = f"Scored: {scores['scored']:,}. Invalid: {scores['invalid_predictions']:,}."
    yield Text(counts + (seen if scores["may_have_seen"] else ""))


def _comparison(metrics: list[Json]) -> Iterator[Part]:
    def row(label: str, of: Json) -> tuple[str, ...]:
        means = (value_of(of[side]["mean"], fine) for side in ("before", "after"))
        return label, *means, *cells(of["difference"], fine_signed), of["verdict"]

    columns = ("Comparator", "Candidate", "Difference", "Interval", "Verdict")
    rows = [row(each["name"], each) for each in metrics]
    yield Text("The candidate minus its comparator, case by case. The intervals hold together.")
    yield Table("", ("Metric", *columns), rows, numeric=(1, 2, 3))
    groups = {
        f"{each['name']}, {group['by']} {group['name']}": group
        for each in metrics
        for group in each["subgroups"]
    }
    if worse := [name for name, group in groups.items() if group["verdict"] == "worse"]:
        yield Items("Worse in these subgroups", worse)
    if groups:
        rows = [row(*each) for each in groups.items()]
        yield Table("Subgroups", ("Subgroup", *columns), rows, numeric=(1, 2, 3), page_only=True)
    if left_out := sum(each["subgroups_left_out"] for each in metrics):
        yield Text(f"Too small to show: {counted(left_out, 'subgroup')}.")
