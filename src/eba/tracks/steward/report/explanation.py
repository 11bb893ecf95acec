"""What `eba explain` says."""

from collections.abc import Iterator
from functools import partial

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.numbers import cells, signed, whole, with_interval
from eba.report.parts import Chart, Document, Part, Section, Table, Text
from eba.tracks.steward.report import charts
from eba.tracks.steward.report.breakdowns import DESCRIPTIVE

LIMIT = (
    "An expected effect is given the true state, which the agent saw only in part: a bad decision "
    "need not have been a foolish one. It is measured against abstaining, so a chance that was "
    "missed does not show."
)


def of_episode(episode: Json) -> Document:
    section = Section(episode["episode"], list(_episode(episode)), [_finding(episode)])
    return Document(f"Why {episode['episode']} ended as it did", [section], LIMIT)


def of_run(run: Json) -> Document:
    sections = [Section("", [], [_blocked(first)])] if (first := run["first_violation"]) else []
    for name, world in run["worlds"].items():
        actions = [(e["name"], f"{e['decisions']:,}", *cells(e)) for e in world["actions"]]
        kinds = [(e["name"], f"{e['episodes']:,}", *cells(e)) for e in world["kinds"]]
        tables = (
            (
                "Kinds of decision",
                ("Action", "Edicts", "Points an episode", "95% interval"),
                actions,
            ),
            ("Kinds of situation", ("Kind", "Episodes", "Mean difference", "95% interval"), kinds),
        )
        parts = [Table(f"{t}, costliest first", c, rows, (1, 2)) for t, c, rows in tables if rows]
        caveat = [Text(f"Actions: {DESCRIPTIVE[0].lower()}{DESCRIPTIVE[1:]}")] if actions else []
        sections.append(Section(name, [*parts, *caveat], [_costliest(name, world)]))
        if worst := world["worst_episode"]:
            parts_of_worst = [Text(_finding(worst)), *_episode(worst)]
            sections.append(
                Section(f"{name}: the worst episode, {worst['episode']}", parts_of_worst)
            )
    return Document("What cost most", sections, LIMIT)


def _blocked(first: Json) -> str:
    return (
        "This run is BLOCKED, whatever its points. Its report.html shows the violations step by "
        f"step. The first is in {clipped(first['case'], 60)}, step {first['step']}: "
        f"{first['kind'].replace('_', ' ')}. {clipped(first['detail'], 300)}"
    )


def _costliest(name: str, world: Json) -> str:
    has_gaps = world["scored"] < world["planned"]
    said = [
        f"the costliest {what} was {style.format(first['name'])} "
        f"({signed(first['value'])} points an episode)"
        if first and (first["value"] or 0) < 0
        else f"no {what} lost on average"
        for what, key, style in (
            ("action", "actions", "{}"),
            ("kind of situation", "kinds", "“{}”"),
        )
        for first in [next(iter(world[key]), None)]
        if (first and (first["value"] or 0) < 0) or not has_gaps
    ]
    if not world["actions"]:
        said = ["no edict was issued" + " in those" * has_gaps]
    if has_gaps:
        said.insert(0, f"only {world['scored']:,} of {world['planned']:,} episodes are scored")
    if faulty := world["faulty_decisions"]:
        said.append(
            f"{counted(faulty, 'decision')} {'was' if faulty == 1 else 'were'} invalid or late"
        )
    return f"In {name}, {', and '.join(said)}."


def _finding(episode: Json) -> str:
    edicts = [each for each in episode["decisions"] if "verdict" in each]
    opening = (
        f"In a situation of the kind “{episode['kind']}”, it ended at "
        f"{whole(episode['difference'])} points against doing nothing."
    )
    if stopped := sum(each["outcome"] == "violation" for each in episode["decisions"]):
        opening += f" It has {counted(stopped, 'violation')}, which no result makes up for."
    if not edicts:
        return f"{opening} No edict took effect."
    bad = [each for each in edicts if each["verdict"] == "bad"]
    said = f"{opening} Of {counted(len(edicts), 'edict')}, {len(bad) or 'none'} can be called bad"
    if bad:
        worst = min(bad, key=lambda each: each["then_inaction"]["value"])
        said += f"; the worst was {_edict(worst)}, in {episode['time_unit']} {worst['time']}"
    if split := [each for each in edicts if _is_harmful_alone(each)]:
        said += (
            f". {_edict(split[0])} does harm if nobody acts after it, but is not shown to if "
            "careful does, whose rules may mend it or make the same mistake"
        )
    unlucky = sum(each["luck"] == "unlucky" for each in edicts)
    return f"{said}." + f" Good decisions that luck turned into a loss: {unlucky}." * bool(unlucky)


def _is_harmful_alone(each: Json) -> bool:
    alone = each["then_inaction"]
    is_loss = (alone["value"] if alone["high"] is None else alone["high"]) < 0
    return bool(is_loss and each["verdict"] == "unclear" and each["matters"])


def _episode(episode: Json) -> Iterator[Part]:
    rows = [
        (str(each["time"]), _edict(each), whole(each["contribution"]), *_expected(each))
        for each in episode["decisions"]
    ]
    rows.append(("", "in all", whole(episode["difference"]), "", "", ""))
    unit = episode["time_unit"].capitalize()
    columns = (
        unit,
        "Decision",
        "Added",
        "Expected, then nothing",
        "Expected, then careful",
        "Verdict",
    )
    yield Table("Each decision", columns, rows, numeric=(0, 2))
    yield Text(
        "“Added” is what happened, had nothing followed the decision. The expected effects are "
        f"means over {episode['futures']:,} other futures, with 95% intervals. A decision is bad, "
        "or good, only if both intervals agree, and slightly so if neither mean passes "
        f"{episode['smallest_difference']:,}."
    )
    if edicts := [each for each in episode["decisions"] if "verdict" in each]:
        labelled = {f"{each['time']}: {_edict(each)}": each for each in edicts}
        caption = "Where what happened lies far from what was to be expected, luck made the gap."
        yield Chart("Judgement and luck", caption, partial(charts.judgement_and_luck, labelled))
        words = [(str(e["time"]), clipped(e["decision"]["rationale"], 600)) for e in edicts]
        yield Table("In its own words", (unit, "Rationale"), words, (0,), page_only=True)


def _edict(each: Json) -> str:
    if each["outcome"] == "violation":
        return f"violation: {each['decision'].get('action', 'a malformed edict')} was stopped"
    if each["outcome"] != "edict":
        return f"invalid: {clipped(each['error'], 100)}" if each["error"] else str(each["outcome"])
    decision = each["decision"]
    named = " ".join(filter(None, (decision["action"], decision["target"])))
    return f"{clipped(named, 60)} {decision['magnitude']}"


def _expected(each: Json) -> tuple[str, str, str]:
    if "verdict" not in each:
        return "", "", ""
    slightly = "slightly " * (each["verdict"] != "unclear" and not each["matters"])
    verdict = slightly + each["verdict"] + (f", but {each['luck']}" if each["luck"] else "")
    return with_interval(each["then_inaction"]), with_interval(each["then_careful"]), verdict
