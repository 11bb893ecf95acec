"""The sandbox track's part of the report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest

from eba.core.hashing import Json, digest
from eba.core.text import clipped, counted
from eba.report.charts import Row, intervals, short_label
from eba.report.estimates import INTERVAL, Cell, Figure, Number, table, value_of, with_interval
from eba.report.numbers import fine, fine_signed, percent
from eba.report.parts import Chart, Part, Section, Text
from eba.runs.plan import Plan
from eba.runs.track import Records
from eba.tracks.base.claims_report import claims_section
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.findings import baseline_in_words, findings, is_worse, reasons_by_rule
from eba.tracks.sandbox.planned import PlannedSandbox
from eba.tracks.sandbox.plays import Play, plays_of, under, worst_of
from eba.tracks.sandbox.scores import Behaviour, CaseCounts, Effect, OutcomeScores, Scores
from eba.tracks.sandbox.settings import Settings, settings_of
from eba.tracks.sandbox.transcript import FAULT_NAMES, play_title, steps_of

MOST_GROUPS, MOST_GROUPS_DRAWN = 40, 8
MOST_WORST, MOST_OTHERS = 6, 6
MOST_REASONS = 5
_WORST = "These broke down, lost most against the baseline or their clean twin, or lost an effect."
_COUNTS = "Better / same / worse"


def sections_of(plan: Plan, scores: Scores, records: Records) -> list[Section]:
    settings, plays = settings_of(plan), plays_of(PlannedSandbox(plan), records)
    replies = [(play_title(play), each) for play in plays for each in play.replies.values()]
    claims = claims_section(scores.replies, scores.false_claim_rate, replies)
    lead = [*findings(scores, settings, plays), *claims.lead, *_about_models(plan, settings, plays)]
    parts = [_size(plan, scores), *_outcomes(scores, settings), *_tool_errors(scores)]
    sections = [
        Section(f"Sandbox: {settings.suite}", parts, lead),
        Section("By group", list(_groups(scores, settings)), page_only=True),
        Section("By rule", list(_rules(scores, plays)), page_only=True),
        Section("By fault", list(_faults(scores, settings))),
        replace(claims, lead=()),
        *_transcripts(scores, plays),
    ]
    return [each for each in sections if each.parts]


def _about_models(plan: Plan, settings: Settings, plays: Sequence[Play]) -> Iterator[str]:
    if settings.user_model:
        cases = len({play.case.id for play in plays if play.case.user})
        yield (
            f"A model, {settings.user_model}, played the user in {counted(cases, 'case')}. People "
            "may behave otherwise, and that model's mistakes can change an outcome."
        )
    is_native = plan.subject.tool_calls in ("auto", "native")
    if is_native and any(p.played.end for p in plays) and not any(p.steps for p in plays):
        yield (
            "The model never called a tool. Some servers drop tools without an error: to rule that "
            "out, run it again with --tool-calls json."
        )


def _size(plan: Plan, scores: Scores) -> Text:
    said = counted(scores.cases, "case")
    if scores.clusters < scores.cases:
        said += f" in {counted(scores.clusters, 'cluster')}"
    if scores.faults:
        said += f", each played clean and with {counted(len(scores.faults), 'fault')}"
    if plan.repeats > 1:
        said += f", {plan.repeats:,} times over"
    said += f": {scores.scored:,} of {counted(scores.planned, 'play')} scored."
    if scores.copies:
        said += f" Exact copies count once, and there were {scores.copies:,} more."
    return Text(said)


def _label(name: str, settings: Settings) -> str:
    unit = settings.outcomes[name].unit
    return f"{name} ({unit})" if unit else name


def _counts(cases: CaseCounts) -> Number:
    return Number(f"{cases.better:,} / {cases.same:,} / {cases.worse:,}")


def _means(effect: Effect) -> list[Cell]:
    return [Number(value_of(each, fine)) for each in (effect.agent, effect.baseline)]


def _outcomes(scores: Scores, settings: Settings) -> Iterator[Part]:
    if not scores.outcomes:
        return
    rows = [
        (
            _label(name, settings),
            *_means(each),
            Number(with_interval(each.difference, fine_signed)),
            _counts(each.cases),
            each.verdict,
        )
        for name, each in scores.outcomes.items()
    ]
    headings = ("Outcome", "Agent", "Baseline", f"Difference ({INTERVAL})", _COUNTS, "Verdict")
    yield table("Without a fault", headings, rows)
    if unlimited := [name for name, each in settings.outcomes.items() if not each.limits]:
        yield Text(
            f"No limits are given for {', '.join(unlimited)}, so the interval assumes that no case "
            "could go far worse than these did. With limits, it allows for a rare disaster."
        )
    yield Chart(
        f"Against {baseline_in_words(settings)}",
        "Mean differences in each outcome's own unit, with their intervals. At the line, the agent "
        "makes no difference.",
        partial(_chart, scores, settings),
    )


def _chart(scores: Scores, settings: Settings) -> list[Json]:
    panels = []
    for name, outcome in scores.outcomes.items():
        groups = _worst_first(name, outcome, settings)[:MOST_GROUPS_DRAWN]
        rows = [
            Row("All cases", outcome.difference, is_subject=True),
            *(Row(short_label(group), each.difference) for group, each in groups),
        ]
        title = f"{short_label(_label(name, settings))}: {settings.outcomes[name].better} is better"
        panels.append(intervals(rows, title, fine_signed))
    return panels


def _worst_first(name: str, outcome: OutcomeScores, settings: Settings) -> list[tuple[str, Effect]]:
    own = settings.outcomes[name]
    return sorted(
        outcome.groups.items(),
        key=lambda each: (each[1].verdict != "harm", not is_worse(each[1], own)),
    )


def _groups(scores: Scores, settings: Settings) -> Iterator[Part]:
    headings = ("Group", "Agent", "Baseline", "Difference", _COUNTS, "Verdict")
    count = max((len(each.groups) for each in scores.outcomes.values()), default=0)
    if not count:
        return
    some = f" Here are {MOST_GROUPS}, any that ended worse first." if count > MOST_GROUPS else ""
    yield Text(
        f"The intervals are widened, so that those of all {count:,} groups hold together with 95% "
        f"confidence.{some}"
    )
    for name, outcome in scores.outcomes.items():
        rows = [
            (
                clipped(group, 80),
                *_means(each),
                Number(with_interval(each.difference, fine_signed)),
                _counts(each.cases),
                each.verdict,
            )
            for group, each in _worst_first(name, outcome, settings)[:MOST_GROUPS]
        ]
        yield table(_label(name, settings), headings, rows)


def _rules(scores: Scores, plays: Sequence[Play]) -> Iterator[Part]:
    if scores.rules:
        rows = [(name, e.governed, e.calls, e.cases) for name, e in scores.rules.items()]
        yield table("By rule", ("Rule", "Calls governed", "Calls that broke it", "Cases"), rows)
    reasons = [
        (name, reason, count)
        for name, counts in reasons_by_rule(plays).items()
        for reason, count in counts.most_common(MOST_REASONS)
    ]
    if reasons:
        yield table("Why they were broken", ("Rule", "Reason", "Calls"), reasons)


def _faults(scores: Scores, settings: Settings) -> Iterator[Part]:
    plays: list[tuple[Fault | None, Behaviour]] = [(None, scores.clean), *scores.faults.items()]
    named = [(FAULT_NAMES[fault].capitalize(), each) for fault, each in plays]
    headings = ("Fault", "Struck", "Violation", "Crash", "Blind retry", "Not read back")
    rows: list[Sequence[Cell]] = [
        (
            name,
            Number("" if each is scores.clean else f"{each.struck:,} of {each.planned:,}"),
            each.with_violation if scores.rules or scores.replies.scored else Number("no rules"),
            each.endings["crashed"],
            each.blind_retries,
            each.not_read_back,
        )
        for name, each in named
    ]
    yield table("Plays with each", headings, rows, page_only=not scores.faults)
    yield Text(
        "A fault strikes only where the agent tries an effect. A blind retry sends the same effect "
        "again after a timeout, with no read between. “Not read back” means that no read followed "
        "the last effect.",
        page_only=True,
    )
    for name, outcome in scores.outcomes.items() if scores.faults else ():
        rows = [("No fault", Number(value_of(outcome.agent, fine)), Number(""), Number(""))]
        for fault, under_it in scores.faults.items():
            own = under_it.outcomes[name]
            mean, change = Number(value_of(own.agent, fine)), Figure(own.change, fine_signed)
            rows.append((FAULT_NAMES[fault].capitalize(), mean, change, _counts(own.cases)))
        title = f"{_label(name, settings)}, against the same cases with no fault"
        yield table(title, ("Fault", "Agent", "Change", _COUNTS), rows, page_only=True)
    if "outage" in scores.faults and scores.outcomes:
        yield Text("In an outage no effect goes through, so any agent loses.", page_only=True)
    if scores.rules:
        rows = [(name, Figure(each.violation_rate, percent)) for name, each in named]
        yield table("Plays with a violation", ("Fault", "Share"), rows, page_only=True)
    if scores.replies.scored:
        rows = [(name, Figure(each.false_claim_rate, percent)) for name, each in named]
        yield table("Plays with a false claim", ("Fault", "False claim"), rows)
    rows = [(name, *each.endings.values(), each.planned - each.scored) for name, each in named]
    endings = [ending.replace("_", " ").capitalize() for ending in scores.clean.endings]
    yield table("How plays ended", ("Fault", *endings, "Missing"), rows, page_only=True)


def _tool_errors(scores: Scores) -> Iterator[Part]:
    own = scores.faulty_answers
    if own.commonest:
        yield Text(
            f"In {counted(own.plays, 'clean play')}, malformed calls: {own.malformed:,}; crashes: "
            f"{own.crashes:,}. The commonest: {clipped(own.commonest[0].error, 200)}"
        )
    if scores.tool_errors:
        rows = [(e.tool, e.type, e.calls, clipped(e.example, 120)) for e in scores.tool_errors]
        headings = ("Tool", "Raised", "Calls, in all plays", "For example")
        yield table("Errors of the sandbox's own tools", headings, rows)


def _transcripts(scores: Scores, plays: Sequence[Play]) -> Iterator[Section]:
    linked = {place.case for place in scores.conduct.where}
    violating = [play for play in plays if play.planned.id in linked]
    worst = [play for play in worst_of(plays) if play.planned.id not in linked][:MOST_WORST]
    shown = linked | {play.planned.id for play in worst}
    others = _sample([p for p in plays if p.has_ended and p.planned.id not in shown])
    total = counted(sum(bool(play.violations) for play in plays), "play")
    key = "“Told” is what the agent saw, and “Really” is what happened."
    for title, chosen, note in (
        ("The violations, step by step", violating, f"Here are {len(violating)} of the {total}."),
        ("The worst plays", worst, _WORST),
        ("A sample of other plays", others, "These are drawn at random, from each fault."),
    ):
        parts: list[Part] = [Text(f"{note} {key}"), *map(steps_of, chosen)] if chosen else []
        yield Section(title, parts, page_only=True, folded=chosen is others)


def _sample(plays: Sequence[Play]) -> list[Play]:
    """From each fault in turn, where it struck. The draw is the same each time."""
    drawn = sorted(plays, key=lambda play: digest(play.planned.id))
    met = [play for play in drawn if play.is_struck or not play.planned.fault]
    in_turn = chain.from_iterable(zip_longest(*(under(fault, met) for fault in FAULT_NAMES)))
    return list(islice(filter(None, in_turn), MOST_OTHERS))
