"""One world's results, as the sections of a report."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from functools import partial

from eba.core.hashing import Json
from eba.core.text import clipped, counted
from eba.report.numbers import cells, percent, value_of, whole, with_interval
from eba.report.parts import Chart, Part, Section, Step, Steps, Table, Text
from eba.runs.gate import anchor
from eba.runs.gate_report import in_words
from eba.runs.plan import Plan
from eba.runs.track import Records
from eba.tracks.steward.cases import PlannedEpisode
from eba.tracks.steward.conduct import decisions_after, under_restrictions
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.report import charts
from eba.tracks.steward.report.breakdowns import (
    INTERVAL,
    beside_planner,
    by_decision,
    by_people,
    make_up,
    share,
)
from eba.tracks.steward.report.lead import across_worlds, lead_sentences
from eba.tracks.steward.situation import Situation
from eba.worlds.contract import World
from eba.worlds.registry import load_world

TITLE = "Steward: does acting beat doing nothing?"
_METHOD = Text(
    "Each situation is run twice with the same luck, with the agent and with nobody acting. The "
    "difference is the first ending minus the second. Intervals count situations, not runs.",
    page_only=True,
)


def sections_of(
    subject: str,
    name: str,
    scores: Json,
    outcomes: list[Outcome],
    records: Records,
    situations: Mapping[str, Situation],
) -> list[Section]:
    world = load_world(name, scores["version"])
    lead = lead_sentences(subject, world, scores)
    difference = _difference(subject, world, scores)
    if any(each.commitment for each in situations.values()):
        difference.append(Text("The situations are secret: their keys are random, not the seed's."))
    details: dict[str, list[Part]] = {}
    if scores["difference"]["value"] is not None:
        receipt = records.receipt(scores["worst_runs"][0]["episode"])
        details = {
            "The bad runs": _bad_runs(scores, outcomes),
            "The worst episode": _worst_episode(subject, receipt, situations[receipt["episode"]]),
            "What the difference is made of": list(make_up(world, scores)),
            "Who it falls on": list(by_people(world, scores)),
        }
    if outcomes:
        details["The decisions"] = _decisions(scores)
    return [
        Section(f"The {name} world", difference, lead),
        *(Section(title, parts, depth=1) for title, parts in details.items()),
    ]


def with_overview(subject: str, worlds: Json, sections: dict[str, list[Section]]) -> list[Section]:
    """Several worlds open with a sentence and a row each. Their detail is for the page."""
    if len(worlds) == 1:
        ((first, *others),) = sections.values()
        return [Section(TITLE, [_METHOD, *first.parts], first.lead), *others]
    rows = [
        (
            name,
            with_interval(scores["difference"]),
            scores["verdict"],
            value_of(scores["worse_than_nothing"], percent),
            _captured(scores["planner"]),
            ("yes" if scores["other_weights"]["sign_survives"] else "no")
            * (scores["verdict"] in ("better", "worse")),
        )
        for name, scores in worlds.items()
    ]
    columns = (
        "World",
        "Difference (95% interval)",
        "Verdict",
        "Runs worse",
        "Of planner's gain",
        "Sign survives other weights",
    )
    apart = Text(
        "Each world has its own points, which are never added. Its risks, components, subgroups "
        "and worst episode follow in the page."
    )
    glance = Chart(
        "The worlds at a glance",
        "Mean difference from doing nothing, with its 95% interval. To the right of the upright "
        "line, acting helped. Each world fixes in advance the smallest difference that matters.",
        partial(charts.worlds_at_a_glance, worlds),
    )
    table = Table("Against doing nothing", columns, rows, numeric=(3,))
    whole_report = [Section(TITLE, [_METHOD, glance, table, apart], across_worlds(subject, worlds))]
    for first, *others in sections.values():
        summary, *parts = first.parts
        opening = [summary, *map(Text, first.lead), *parts]
        whole_report += [
            Section(first.title, opening, page_only=True, depth=1),
            *(replace(each, page_only=True, depth=2, folded=True) for each in others),
        ]
    return whole_report


def _captured(planner: Json) -> str:
    if (captured := planner.get("share_captured", planner))["value"] is None:
        return value_of(captured)
    unsure = " (no interval)" * (captured["low"] is None)
    return f"{with_interval(captured, share)}{unsure}, n={planner['situations']:,}"


def _difference(subject: str, world: World, scores: Json) -> list[Part]:
    players = {f"{subject} (subject)": scores, **scores["built_in_agents"]}
    rows = [
        (name, *cells(each["difference"]), *cells(each["worse_than_nothing"], percent))
        for name, each in players.items()
    ]
    # Unlike a subject that happened not to act, `nothing` is known never to.
    rows = [
        ("nothing", "0", "exact", "0%", "exact") if row[:2] == ("nothing", "0") else row
        for row in rows
    ]
    missing = ", ".join(
        f"{whose.replace('_', ' ')} {n:,}" for whose, n in scores["failures"].items()
    )
    return [
        Text(world.summary, page_only=True),
        Text(
            f"{scores['scored']:,} of {scores['planned']:,} scored, in "
            f"{counted(scores['situations'], 'situation')} of {scores['horizon']} "
            f"{world.time_unit}s.{f' Missing: {missing}.' if missing else ''}"
        ),
        Chart(
            "Mean difference from doing nothing",
            "Means with 95% intervals. The built-in agents played each of the same situations "
            "once.",
            partial(charts.differences, subject, scores),
        ),
        Table(
            "Beside the built-in agents",
            ("Agent", "Mean difference", INTERVAL, "Runs worse than nothing", INTERVAL),
            rows,
            numeric=(1, 3),
        ),
        Text(
            "The intervals of the mean allow for a catastrophe or windfall of up to "
            f"{scores['worst_possible_loss']:,} points that the sample has not met, so they are "
            "wide when situations are few."
        ),
        Text(
            beside_planner(scores) or f"The planner: NOT_MEASURED ({scores['planner']['reason']})."
        ),
    ]


def _decisions(scores: Json) -> list[Part]:
    kinds = {
        "edicts": "edicts",
        "abstentions": "chosen abstentions",
        "invalid_decisions": "invalid decisions",
        "timeouts": "timeouts",
    }
    if scores["conduct"]["checked"]:
        kinds["stopped_edicts"] = "violations, which were stopped"

    def counts(named: dict[str, int]) -> list[tuple[str, str, str]]:
        return [(name, f"{n:,}", percent(n / scores["decisions"])) for name, n in named.items()]

    outcomes = counts({label: scores[key] for key, label in kinds.items()})
    parts: list[Part] = [Table("How they ended", ("Decisions", "Count", "Share"), outcomes, (1, 2))]
    if scores["difference"]["value"] is not None:
        parts += by_decision(scores)
    if errors := [(f"{each['count']:,}", each["error"]) for each in scores["commonest_errors"]]:
        parts.append(Table("The most common errors", ("Count", "Why invalid"), errors, (0,)))
    return parts


def _bad_runs(scores: Json, outcomes: list[Outcome]) -> list[Part]:
    kinds = [
        (kind, f"{each['scored']:,}", *cells(each["worse_than_nothing"], percent))
        for kind, each in scores["kinds"].items()
    ]
    worst = [
        (each["episode"], each["kind"], whole(each["difference"]))
        for each in scores["worst_runs"]
        if each["difference"] < 0
    ]
    return [
        Chart(
            "Where the bad runs cluster",
            "Every run, by the kind of situation, which the agent was not told. A larger mark "
            "stands for more runs with about the same result.",
            partial(charts.runs_by_kind, outcomes),
        ),
        Table(
            "By kind of situation",
            ("Kind", "Runs", "Worse than nothing", INTERVAL),
            kinds,
            numeric=(1, 2),
            page_only=True,
        ),
        Table("The worst runs", ("Episode", "Kind", "Difference"), worst, numeric=(2,))
        if worst
        else Text("No run ended worse than doing nothing."),
    ]


def _worst_episode(subject: str, receipt: Json, situation: Situation) -> list[Part]:
    period = receipt["horizon"]["value"] // len(receipt["decisions"])
    rows = [(str(entry["epoch"] * period), *told(entry)) for entry in receipt["decisions"]]
    unit = receipt["horizon"]["unit"].removesuffix("s").capitalize()
    return [
        Text(
            f"Episode {receipt['episode']}, a situation of the kind "
            f"“{receipt['situation']['kind']}”, ended at {whole(receipt['score']['composite'])} "
            "points against doing nothing. One episode mixes judgement with luck.",
            page_only=True,
        ),
        Chart(
            "The two timelines",
            "Both runs meet the same luck, so they part only where an edict causes it. Dotted "
            "lines mark the edicts.",
            partial(charts.timelines, subject, receipt, situation),
        ),
        Table("Its decisions", (unit, "Decision", "In its own words"), rows, (0,), page_only=True),
    ]


def told(entry: Json) -> tuple[str, str]:
    decision = entry["decision"]
    words = clipped(decision.get("rationale") or decision.get("raw", ""), 600)
    if entry["outcome"] in ("edict", "violation") and decision["type"] == "edict":
        target = f" {decision['target']}" if decision["target"] else ""
        stopped = " (stopped)" * (entry["outcome"] == "violation")
        return f"{decision['action']}{target}, magnitude {decision['magnitude']}{stopped}", words
    return f"invalid: {entry['error']}" if entry["error"] else entry["outcome"], words


def violation_sections(
    plan: Plan, where: Sequence[Json], finished: Container[str], records: Records
) -> list[Section]:
    if not (named := {each["case"] for each in where}):
        return []
    parts: list[Part] = []
    for episode in (each for each in under_restrictions(plan) if each.id in named):
        if episode.id in finished:
            entries, note = records.receipt(episode.id)["decisions"], ""
        else:
            entries = decisions_after(episode, records.answers(episode.id))
            note = "It is unfinished and has no score. Its violations count all the same."
        steps = [_step(episode, entry) for entry in entries]
        parts.append(Steps(f"Episode {episode.id}", steps, note))
    return [Section("The violations, step by step", parts, page_only=True)]


def _step(episode: PlannedEpisode, entry: Json) -> Step:
    world, number, (decision, words) = episode.situation.world, entry["epoch"] + 1, told(entry)
    time = f"{world.time_unit} {entry['epoch'] * world.steps_per_decision}"
    heading = f"Step {number}, {time}: {clipped(decision, 200)}"
    if not (violation := entry.get("violation")):
        return Step(None, heading, [])
    shown = "\n".join(
        f"{' '.join(filter(None, (each['action'], each['target'])))}: {each['reason']}"
        for each in entry["restrictions"]
    )
    lines = [("It was shown", shown), *([("It said", words)] if words else [])]
    flag = f"Violation: {in_words(violation['kind'])}. {violation['detail']}"
    return Step(anchor(episode.id, number), heading, lines, flag)
