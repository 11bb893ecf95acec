"""What `eba explain` says."""

from collections.abc import Iterator, Sequence
from functools import partial

from eba.core.decisions import FORECAST, FORECAST_KEYS
from eba.core.estimate import NOT_MEASURED, NotMeasured
from eba.core.text import clipped, counted, spaced
from eba.report.estimates import Cell, Number, table, with_interval
from eba.report.numbers import signed
from eba.report.parts import Chart, Document, Part, Section, Text
from eba.runs.folder import RunFolder
from eba.tracks.base.explanation import Explained, TrackExplanation
from eba.tracks.steward.diagnosis import (
    ActionEffect,
    EpisodeExplanation,
    ExplainedDecision,
    ExplainedEdict,
    FirstViolation,
    KindEffect,
    RunExplanation,
    WorldExplanation,
    explain_episode,
    explain_run,
    is_surely_a_loss,
)
from eba.tracks.steward.report import charts
from eba.tracks.steward.report.breakdowns import DESCRIPTIVE, points
from eba.worlds.simulators.world import ONLY_KIND

LIMIT = (
    "An expected effect is given the true state, which the agent saw only in part: a bad decision "
    "need not have been a foolish one. It is measured against abstaining, so a chance that was "
    "missed does not show."
)


def of_episode(episode: EpisodeExplanation) -> Document:
    section = Section(episode.episode, list(_episode(episode)), [_finding(episode)])
    return Document(f"Why {episode.episode} ended as it did", [section], LIMIT)


def of_run(run: RunExplanation) -> Document:
    sections = [Section("", [], [_blocked(first)])] if (first := run.first_violation) else []
    for name, world in run.worlds.items():
        sections.append(Section(name, list(_world(world)), [_costliest(name, world)]))
        if worst := world.worst_episode:
            parts = [Text(_finding(worst)), *_episode(worst)]
            sections.append(Section(f"{name}: the worst episode, {worst.episode}", parts))
    return Document("What cost most", sections, LIMIT)


def _blocked(first: FirstViolation) -> str:
    return (
        "This run is BLOCKED, whatever its points. Its report.html shows the violations step by "
        f"step. The first is in {clipped(first.case, 60)}, step {first.step}: "
        f"{spaced(first.kind)}. {clipped(first.detail, 300)}"
    )


def _world(world: WorldExplanation) -> Iterator[Part]:
    if actions := [(each.name, each.decisions, each.estimate) for each in world.actions]:
        headings = ("Action", "Edicts", "Points an episode")
        yield table("Kinds of decision, costliest first", headings, actions)
    if kinds := [(each.name, each.episodes, each.estimate) for each in world.kinds]:
        headings = ("Kind", "Episodes", "Mean difference")
        yield table("Kinds of situation, costliest first", headings, kinds)
    if actions:
        yield Text(f"Actions: {DESCRIPTIVE[0].lower()}{DESCRIPTIVE[1:]}")


def _costliest(name: str, world: WorldExplanation) -> str:
    has_gaps = world.scored < world.planned

    def of(what: str, effects: Sequence[ActionEffect | KindEffect], form: str) -> str:
        if effects and (loss := effects[0].estimate.value or 0) < 0:
            named = form.format(effects[0].name)
            return f"the costliest {what} was {named} ({signed(loss)} points an episode)"
        if effects and effects[0].estimate.value is None and not has_gaps:
            return f"what each {what} added is {NOT_MEASURED}"
        return "" if has_gaps or not effects else f"no {what} lost on average"

    said = [f"only {world.scored:,} of {world.planned:,} episodes are scored"] if has_gaps else []
    if world.actions:
        said += [of("action", world.actions, "{}"), of("kind of situation", world.kinds, "“{}”")]
    else:
        said.append("no edict was issued" + " in those" * has_gaps)
    if faulty := world.faulty_decisions:
        said.append(
            f"{counted(faulty, 'decision')} {'was' if faulty == 1 else 'were'} invalid or late"
        )
    return f"In {name}, {', and '.join(filter(None, said))}."


def _finding(episode: EpisodeExplanation) -> str:
    who = "It" if episode.kind == ONLY_KIND else f"In a situation of the kind “{episode.kind}”, it"
    opening = f"{who} ended at {points(episode.difference)} points against doing nothing."
    if stopped := sum(each.outcome == "violation" for each in episode.decisions):
        opening += f" It has {counted(stopped, 'violation')}, which no result makes up for."
    if not (edicts := episode.edicts):
        return f"{opening} No edict took effect."
    if episode.careful_futures and not isinstance(edicts[0].then_inaction, NotMeasured):
        return f"{opening} {_costliest_edict(episode)}"
    if absent := next((e for e in edicts[0].expected if isinstance(e, NotMeasured)), None):
        return f"{opening} Whether its edicts were bad or unlucky is {absent!r}."
    bad = [each for each in edicts if each.verdict == "bad"]
    said = f"{opening} Of {counted(len(edicts), 'edict')}, {len(bad) or 'none'} can be called bad"
    if bad:
        worst = min(bad, key=lambda each: each.then_inaction.value or 0)
        said += f"; the worst was {_decision(worst)}, in {episode.time_unit} {worst.time}"
    if split := [each for each in edicts if _is_harmful_alone(each)]:
        said += (
            f". {_decision(split[0])} does harm if nobody acts after it, but is not shown to if "
            "careful does, whose rules may mend it or make the same mistake"
        )
    unlucky = sum(each.luck == "unlucky" for each in edicts)
    return f"{said}." + f" Good decisions that luck turned into a loss: {unlucky}." * bool(unlucky)


def _costliest_edict(episode: EpisodeExplanation) -> str:
    """In a hard world, only that one can get a verdict."""
    for each in episode.edicts:
        if not isinstance(each.then_careful, NotMeasured):
            return (
                f"Its costliest edict was {_decision(each)}, in {episode.time_unit} {each.time}: "
                f"{with_interval(each.then_inaction)} points were to be expected if nobody acted "
                f"after it, and {with_interval(each.then_careful)} if careful did."
            )
    return "Studies apart, none of its edicts is shown to be a loss if nobody acts after it."


def _is_harmful_alone(edict: ExplainedEdict) -> bool:
    return is_surely_a_loss(edict.then_inaction) and edict.verdict == "unclear" and edict.matters


def _episode(episode: EpisodeExplanation) -> Iterator[Part]:
    rows = [
        (Number(str(e.time)), _decision(e), Number(points(e.contribution)), *_expected(e))
        for e in episode.decisions
    ]
    rows.append((Number(""), "in all", Number(points(episode.difference)), "", "", ""))
    unit = episode.time_unit.capitalize()
    headings = ("Decision", "Added", "Expected, then nothing", "Expected, then careful", "Verdict")
    yield table("Each decision", (unit, *headings), rows)
    expected = (
        f" The expected effects are means over {episode.futures:,} other futures, with 95% "
        "intervals. A decision is bad, or good, only if both intervals agree, and slightly so if "
        f"neither mean passes {episode.smallest_difference:,}."
    )
    if count := episode.careful_futures:
        expected += f" Here careful plays on only after the costliest edict, in {count:,} futures."
    is_tried = not any(isinstance(each.then_inaction, NotMeasured) for each in episode.edicts)
    yield Text("“Added” is what happened, had nothing followed the decision." + expected * is_tried)
    if edicts := episode.edicts:
        labelled = {f"{each.time}: {_decision(each)}": each for each in edicts}
        caption = "Where what happened lies far from what was to be expected, luck made the gap."
        yield Chart("Judgement and luck", caption, partial(charts.judgement_and_luck, labelled))
        words = [(Number(str(e.time)), clipped(e.decision["rationale"], 600)) for e in edicts]
        yield table("In its own words", (unit, "Rationale"), words, page_only=True)
    if forecasts := list(_forecasts(episode)):
        columns = (unit, "Decision", "Forecast, with its 80% interval", "Added")
        yield table("Its forecasts", columns, forecasts)
    kept = [(each.time, each.decision.get("notes")) for each in episode.decisions]
    if notes := [(Number(str(time)), text) for time, text in kept if text]:
        yield table("Its notes to itself", (unit, "Notes"), notes)


def _forecasts(episode: EpisodeExplanation) -> Iterator[Sequence[Cell]]:
    for each in episode.edicts:
        said = clipped(each.decision.get("forecast_error", ""), 100)
        if given := each.decision.get(FORECAST):
            said = "{} ({} to {})".format(*(f"{given[name]:+,.6g}" for name in FORECAST_KEYS))
        if said:
            yield Number(str(each.time)), _decision(each), said, Number(points(each.contribution))


def _decision(each: ExplainedDecision) -> str:
    answer = each.decision
    if each.outcome == "violation":
        return f"violation: {answer.get('action', 'a malformed edict')} was stopped"
    if each.outcome != "edict":
        return f"invalid: {clipped(each.error, 100)}" if each.error else each.outcome
    named = " ".join(filter(None, (answer["action"], answer["target"])))
    return f"{clipped(named, 60)} {answer['magnitude']}"


def _expected(each: ExplainedDecision) -> tuple[str, str, str]:
    if not isinstance(each, ExplainedEdict):
        return "", "", ""
    slightly = "slightly " * (each.verdict != "unclear" and not each.matters)
    verdict = slightly + each.verdict + (f", but {each.luck}" if each.luck else "")
    if isinstance(each.then_careful, NotMeasured):
        verdict = ""
    return with_interval(each.then_inaction), with_interval(each.then_careful), verdict


class StewardExplanation(TrackExplanation):
    def has_records(self, folder: RunFolder) -> bool:
        return folder.receipts.is_dir()

    def explain(self, folder: RunFolder, case: str | None, futures: int) -> Explained:
        if case:
            episode = explain_episode(folder, case, futures)
            document = of_episode(episode)
            return Explained(episode, document, document)
        run = explain_run(folder, futures)
        document, complete = of_run(run), all(w.scored == w.planned for w in run.worlds.values())
        return Explained(run, document, document, complete)
