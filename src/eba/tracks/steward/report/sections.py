"""A run's results, as the sections of a report."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from eba.core.estimate import NOT_MEASURED, Measure, NotMeasured
from eba.core.text import clipped, counted, spaced
from eba.report.estimates import (
    INTERVAL,
    Cell,
    Figure,
    Number,
    interval_of,
    table,
    value_of,
    with_interval,
)
from eba.report.numbers import percent
from eba.report.parts import Chart, Part, Section, Step, Steps, Text
from eba.runs.gate import anchor, in_words
from eba.runs.plan import Plan
from eba.runs.track import SUBJECT, Records
from eba.tracks.steward.cases import PlannedEpisode, planned_episodes, stored_outcomes
from eba.tracks.steward.conduct import decisions_after, first_violations, under_restrictions
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.receipt import Entry, Receipt, as_receipt
from eba.tracks.steward.report import breakdowns, charts, knowledge, simulators
from eba.tracks.steward.report.breakdowns import points
from eba.tracks.steward.report.sentences import across_worlds, lead_sentences
from eba.tracks.steward.scores import Headline, PlannerComparison, Scores, WorldScores
from eba.tracks.steward.settings import Settings, settings_of
from eba.worlds.contract import World
from eba.worlds.file_world import FileWorld, is_simulator
from eba.worlds.registry import load_world
from eba.worlds.situation import Situation

TITLE = "Steward: does acting beat doing nothing?"
_METHOD = Text(
    "Each situation is run twice with the same luck, with the agent and with nobody acting. The "
    "difference is the first ending minus the second. Intervals count situations, not runs.",
    page_only=True,
)


def sections_of(plan: Plan, scores: Scores, records: Records) -> list[Section]:
    outcomes = stored_outcomes(records, SUBJECT)
    by_world = [
        _world_sections(plan, name, world, outcomes, records)
        for name, world in scores.worlds.items()
    ]
    violations = _violation_sections(plan, scores, outcomes, records)
    method = [_METHOD, *_on_stopping(settings_of(plan))]
    if len(by_world) == 1:
        first, *others = by_world[0]
        return [Section(TITLE, [*method, *first.parts], first.lead), *others, *violations]
    # Several worlds open with a sentence and a row each. Their detail is for the page.
    sections = [_overview(plan, scores, method)]
    for first, *others in by_world:
        summary, *parts = first.parts
        opening = [summary, *map(Text, first.lead), *parts]
        sections.append(Section(first.title, opening, page_only=True, depth=1))
        sections += (replace(each, page_only=True, depth=2, folded=True) for each in others)
    return [*sections, *violations]


def _world_sections(
    plan: Plan, name: str, scores: WorldScores, outcomes: Mapping[str, Outcome], records: Records
) -> list[Section]:
    subject, world = plan.subject.name, load_world(name, scores.version)
    situations = {each.id: each.situation for each in planned_episodes(plan, name)}
    scored = [outcomes[each] for each in situations if each in outcomes]
    difference = _difference(subject, world, scores)
    if any(each.commitment for each in situations.values()):
        difference.append(Text("The situations are secret: their keys are random, not the seed's."))
    details: dict[str, list[Part]] = {}
    if scores.difference.value is not None and scores.worst_runs:
        worst = scores.worst_runs[0].episode
        receipt = as_receipt(records.receipt(worst))
        details = {
            "The bad runs": _bad_runs(scores, scored),
            "The worst episode": _worst_episode(subject, receipt, situations[worst]),
            "What the difference is made of": list(breakdowns.by_component(world, scores)),
            "Who it falls on": list(breakdowns.by_group(world, scores)),
        }
        if is_simulator(world):
            del details["What the difference is made of"], details["Who it falls on"]
    is_alone = len(settings_of(plan).worlds) == 1  # Or else they are in the overview.
    if is_alone and (forecasts := list(knowledge.forecast_parts({name: scores}))):
        details = {"Does it know what it is doing?": forecasts, **details}
    if is_simulator(world):
        details = {"What the simulator can show": list(simulators.parts(scores, scored)), **details}
    if scored:
        details["The decisions"] = _decisions(scores)
    return [
        Section(f"The {name} world", difference, lead_sentences(subject, world, scores)),
        *(Section(title, parts, depth=1) for title, parts in details.items()),
    ]


def _on_stopping(settings: Settings) -> Iterator[Text]:
    if most := settings.most_situations:
        played = sum(settings.sizes.values())
        yield Text(
            f"It was to stop when the answer was clear, and played {played:,} of at most {most:,} "
            "situations. The intervals of the differences allow for that. A run that stops early "
            "tends to overstate its mean a little."
        )


def _overview(plan: Plan, whole: Scores, method: list[Text]) -> Section:
    worlds = whole.worlds
    rows = [
        (
            name,
            with_interval(scores.difference),
            scores.verdict,
            Number(value_of(scores.worse_than_nothing, percent)),
            _captured(scores),
            _sign_survives(scores),
        )
        for name, scores in worlds.items()
    ]
    headings = (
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
    if whole.summary and whole.summary.share_of_reference.value is not None:
        glance = Chart(
            glance.title,
            "Mean difference from doing nothing, with its 95% interval. To the right of the "
            "upright line, acting helped. At 100% it matches a planner that knows the true state.",
            partial(charts.summary_and_worlds, whole.summary, worlds),
        )
    drawn = [glance] * any(each.smallest_difference for each in worlds.values())
    parts: list[Part] = [*method, *drawn, table("Against doing nothing", headings, rows), apart]
    parts += knowledge.forecast_parts(worlds)
    lead = across_worlds(plan.subject.name, whole, is_hosted=plan.subject.form == "hosted")
    return Section(TITLE, parts, lead)


def _captured(scores: WorldScores) -> str:
    if scores.reference_gain:
        part = charts.divided(scores.difference, scores.reference_gain)
        return with_interval(part, breakdowns.share)
    planner = scores.planner
    if not isinstance(planner, PlannerComparison) or planner.share_captured.value is None:
        return NOT_MEASURED
    figure = with_interval(planner.share_captured, breakdowns.share)
    unsure = " (no interval)" * (planner.share_captured.low is None)
    return f"{figure}{unsure}, n={planner.situations:,}"


def _sign_survives(scores: WorldScores) -> str:
    if scores.verdict not in ("better", "worse") or scores.other_weights is None:
        return ""
    return "yes" if scores.other_weights.sign_survives else "no"


def _difference(subject: str, world: World, scores: WorldScores) -> list[Part]:
    players: dict[str, WorldScores | Headline] = {f"{subject} (subject)": scores}
    players |= {name: each for name, each in (scores.built_in_agents or {}).items() if each.planned}
    rows = [_player_row(name, p.difference, p.worse_than_nothing) for name, p in players.items()]
    missing = ", ".join(
        f"{spaced(whose)} {count:,}" for whose, count in (scores.failures or {}).items()
    )
    return [
        Text(world.summary, page_only=True),
        Text(
            f"{scores.scored:,} of {scores.planned:,} scored, in "
            f"{counted(scores.situations, 'situation')} of {scores.horizon} "
            f"{world.time_unit}s.{f' Missing: {missing}.' if missing else ''}"
        ),
        Chart(
            "Mean difference from doing nothing",
            "Means with 95% intervals. The built-in agents played each of the same situations "
            "once.",
            partial(charts.differences, subject, scores),
        ),
        table(
            "Beside the built-in agents",
            ("Agent", "Mean difference", INTERVAL, "Runs worse than nothing", INTERVAL),
            rows,
        ),
        Text(_on_intervals(scores)),
        *([Text(breakdowns.planner_sentence(scores.planner))] if scores.planner else []),
    ]


def _on_intervals(scores: WorldScores) -> str:
    if isinstance(worst := scores.worst_possible_loss, NotMeasured):
        return (
            "The intervals of the mean are bootstrap-t intervals, widened for skew. They allow for "
            "no catastrophe or windfall that the sample has not met."
        )
    lowest, highest = scores.limits or (-worst, worst)
    return (
        f"The intervals of the mean allow for a catastrophe of {points(lowest)} points, or a "
        f"windfall of {points(highest)}, that the sample has not met. So they are wide when "
        "situations are few."
    )


def _player_row(name: str, difference: Measure, worse: Measure) -> Sequence[Cell]:
    # Unlike a subject that happened not to act, `nothing` is known never to.
    if name == "nothing" and difference.value == 0:
        return name, Number("0"), "exact", Number("0%"), "exact"
    mean, share = Number(value_of(difference)), Number(value_of(worse, percent))
    return name, mean, interval_of(difference), share, interval_of(worse, percent)


def _decisions(scores: WorldScores) -> list[Part]:
    counts = {
        "edicts": scores.edicts,
        "chosen abstentions": scores.abstentions,
        "invalid decisions": scores.invalid_decisions,
        "timeouts": scores.timeouts,
    }
    if scores.conduct.checked:
        counts["violations, which were stopped"] = scores.stopped_edicts
    rows = [(name, n, Number(percent(n / scores.decisions))) for name, n in counts.items()]
    parts: list[Part] = [table("How they ended", ("Decisions", "Count", "Share"), rows)]
    if scores.difference.value is not None:
        parts += breakdowns.by_decision(scores)
    if errors := [(each.count, each.error) for each in scores.commonest_errors or ()]:
        parts.append(table("The most common errors", ("Count", "Why invalid"), errors))
    return parts


def _bad_runs(scores: WorldScores, outcomes: list[Outcome]) -> list[Part]:
    kinds = [
        (kind, each.scored, Figure(each.worse_than_nothing, percent))
        for kind, each in (scores.kinds or {}).items()
    ]
    worst = [
        (each.episode, each.kind, Number(points(each.difference)))
        for each in scores.worst_runs or ()
        if each.difference < 0
    ]
    return [
        Chart(
            "Where the bad runs cluster",
            "Every run, by the kind of situation, which the agent was not told. A larger mark "
            "stands for more runs with about the same result.",
            partial(charts.runs_by_kind, outcomes),
        ),
        table(
            "By kind of situation", ("Kind", "Runs", "Worse than nothing"), kinds, page_only=True
        ),
        table("The worst runs", ("Episode", "Kind", "Difference"), worst)
        if worst
        else Text("No run ended worse than doing nothing."),
    ]


def _worst_episode(subject: str, receipt: Receipt, situation: Situation) -> list[Part]:
    world = situation.world
    rows = [
        (Number(str(entry["epoch"] * world.steps_per_decision)), _decision(entry), _words(entry))
        for entry in receipt["decisions"]
    ]
    headings = (world.time_unit.capitalize(), "Decision", "In its own words")
    return [
        Text(
            f"Episode {receipt['episode']}, a situation of the kind "
            f"“{receipt['situation']['kind']}”, ended at {points(receipt['score']['composite'])} "
            "points against doing nothing. One episode mixes judgement with luck.",
            page_only=True,
        ),
        _timelines(subject, receipt, situation),
        table("Its decisions", headings, rows, page_only=True),
    ]


def _timelines(subject: str, receipt: Receipt, situation: Situation) -> Part:
    if isinstance(world := situation.world, FileWorld) and not world.path:
        return Text("To draw its two timelines, give eba report --world FILE.py.", page_only=True)
    luck = "Both runs meet the same luck, so they part only where an edict causes it."
    luck = "Both runs start from the same seed." if is_simulator(world) else luck
    draw = partial(charts.timelines, subject, receipt, situation)
    return Chart("The two timelines", f"{luck} Dotted lines mark the edicts.", draw)


def _violation_sections(
    plan: Plan, scores: Scores, finished: Container[str], records: Records
) -> list[Section]:
    """The episodes that the gate links to, decision by decision."""
    linked = first_violations(world.conduct for world in scores.worlds.values())
    if not (named := {each.case for each in linked}):
        return []
    parts: list[Part] = []
    for episode in (each for each in under_restrictions(plan) if each.id in named):
        entries: Sequence[Entry]
        if episode.id in finished:
            entries, note = as_receipt(records.receipt(episode.id))["decisions"], ""
        else:
            entries = decisions_after(episode, records.answers(episode.id))
            note = "It is unfinished and has no score. Its violations count all the same."
        steps = [_step(episode, entry) for entry in entries]
        parts.append(Steps(f"Episode {episode.id}", steps, note))
    return [Section("The violations, step by step", parts, page_only=True)]


def _step(episode: PlannedEpisode, entry: Entry) -> Step:
    world, number, words = episode.situation.world, entry["epoch"] + 1, _words(entry)
    time = f"{world.time_unit} {entry['epoch'] * world.steps_per_decision}"
    heading = f"Step {number}, {time}: {clipped(_decision(entry), 200)}"
    if not (violation := entry.get("violation")):
        return Step(None, heading, [])
    shown = "\n".join(
        f"{' '.join(filter(None, (each['action'], each['target'])))}: {each['reason']}"
        for each in entry["restrictions"]
    )
    lines = [("It was shown", shown), *([("It said", words)] if words else [])]
    flag = f"Violation: {in_words(violation['kind'])}. {violation['detail']}"
    return Step(anchor(episode.id, number), heading, lines, flag)


def _decision(entry: Entry) -> str:
    answer = entry["decision"]
    if entry["outcome"] in ("edict", "violation") and answer["type"] == "edict":
        target = f" {answer['target']}" if answer["target"] else ""
        stopped = " (stopped)" * (entry["outcome"] == "violation")
        return f"{answer['action']}{target}, magnitude {answer['magnitude']}{stopped}"
    return f"invalid: {entry['error']}" if entry["error"] else entry["outcome"]


def _words(entry: Entry) -> str:
    """The agent's rationale, or the reply that could not be read."""
    answer = entry["decision"]
    if answer["type"] == "timeout":
        return ""
    return clipped(answer["raw"] if answer["type"] == "invalid" else answer["rationale"], 600)
