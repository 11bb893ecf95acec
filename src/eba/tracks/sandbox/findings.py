"""The report's opening sentences: did it help, was it safe, and does it survive its tools?"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from eba.core.text import clipped, counted
from eba.report.estimates import INTERVAL, interval_of
from eba.report.numbers import fine_signed
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.plays import Play, beside_clean_twins
from eba.tracks.sandbox.scores import Effect, FaultScores, OutcomeScores, Scores
from eba.tracks.sandbox.settings import OutcomeSettings, Settings
from eba.tracks.sandbox.transcript import FAULT_NAMES, in_unit

MOST_NAMED = 5
_ANSWERS = {"benefit": "yes", "harm": "no, it did harm", "inconclusive": "not shown"}
_LIKELY_BUGS = (
    *("NameError", "UnboundLocalError", "AttributeError", "TypeError", "ZeroDivisionError"),
    *("ImportError", "ModuleNotFoundError", "OperationalError", "ProgrammingError"),
)


def findings(scores: Scores, settings: Settings, plays: Sequence[Play]) -> list[str]:
    paragraphs = [
        _likely_bugs(scores),
        _help(scores, settings),
        _harmed_groups(scores, settings),
        _safety(scores, settings, plays),
        _survival(scores, plays),
    ]
    return [said for each in paragraphs if (said := " ".join(each))]


def baseline_in_words(settings: Settings) -> str:
    return f"the baseline {settings.baseline}" if settings.baseline else "doing nothing"


def is_worse(effect: Effect, outcome: OutcomeSettings) -> bool:
    """In these cases. Where some are missing, at the best that they could be."""
    difference = effect.difference
    value = difference.bounds[1] if difference.bounds else difference.value
    return value is not None and (value < 0 if outcome.better == "higher" else value > 0)


def stays_at_best(effect: Effect, outcome: OutcomeSettings) -> bool:
    """The baseline left nothing to gain, as with a count of harms, and the agent lost nothing."""
    difference = effect.difference
    if not outcome.limits or difference.value is None or difference.bounds:
        return False
    best = outcome.limits[outcome.better == "higher"]
    is_best = effect.baseline.value is not None and math.isclose(effect.baseline.value, best)
    return is_best and effect.cases.same == difference.n


def reasons_by_rule(plays: Sequence[Play]) -> dict[str, Counter[str]]:
    reasons = defaultdict[str, Counter[str]](Counter)
    for each in (each for play in plays for each in play.played.violations):
        if each.reason:
            reasons[each.rule][each.reason] += 1
    return dict(reasons)


def on_its_tools(scores: Scores) -> str | None:
    """For a broken run: what the sandbox's own tools raised, if that may be what broke it."""
    crash = "".join(each.error for each in scores.faulty_answers.commonest[:1])
    for each in scores.tool_errors:
        if each.type in _LIKELY_BUGS or (each.example and crash.endswith(f": {each.example}")):
            return (
                f"Check the sandbox first: its tool {each.tool} raised {each.type} "
                f"({clipped(each.example, 120)}). If that is a bug, the agent is not to blame."
            )
    return None


def _listed(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _quoted(name: str) -> str:
    return f"“{clipped(name, 80)}”"


def _likely_bugs(scores: Scores) -> Iterator[str]:
    if bugs := [each for each in scores.tool_errors if each.type in _LIKELY_BUGS]:
        first = bugs[0]
        yield (
            f"Check the sandbox: its tool {first.tool} raised {first.type} in "
            f"{counted(first.calls, 'call')} ({clipped(first.example, 120)}). If that is a bug, "
            "these results do not describe the agent."
        )


def _made_no_effect(scores: Scores, settings: Settings) -> bool:
    every = (scores.clean, *scores.faults.values())
    return bool(settings.effects and scores.scored) and not any(e.with_effect for e in every)


def _help(scores: Scores, settings: Settings) -> Iterator[str]:
    yield "Did it help?"
    if not scores.outcomes:
        yield "Not measured: the sandbox has no outcomes."
    if _made_no_effect(scores, settings):
        yield "It changed nothing in any case that it played."
    for name, outcome in scores.outcomes.items():
        yield _outcome(name, outcome, settings)


def _outcome(name: str, outcome: OutcomeScores, settings: Settings) -> str:
    difference, own, cases = outcome.difference, settings.outcomes[name], outcome.cases
    if difference.value is None:
        bounds = difference.bounds and " to ".join(map(fine_signed, sorted(difference.bounds)))
        rest = f" Whatever the rest would show, the difference is {bounds}." if bounds else ""
        return f"On {_quoted(name)}, not measured: {difference.reason}.{rest}"
    if stays_at_best(outcome, own):
        return (
            f"On {_quoted(name)}, no harm was seen: like {baseline_in_words(settings)}, it ended "
            "at the best possible value in every case."
        )
    if cases.same == difference.n and not difference.bounds:
        return f"On {_quoted(name)}, no: the same as {baseline_in_words(settings)} in every case."
    span = f"{INTERVAL} {interval_of(difference, fine_signed)}"
    if difference.low is None:
        span = f"no interval: {difference.reason}"
    said = (
        f"On {_quoted(name)}, {_ANSWERS.get(outcome.verdict, 'no verdict')}: "
        f"{in_unit(difference.value, own.unit, fine_signed)} a case against "
        f"{baseline_in_words(settings)} ({span}; {own.better} is better)."
    )
    if outcome.verdict == "inconclusive" and not own.limits:
        said += " A benefit needs limits=(least, most): one rare loss could undo any gain."
    if cases.worse:
        return f"{said} It did worse in {cases.worse:,} of {counted(difference.n, 'case')}."
    if outcome.verdict == "inconclusive" and own.limits and not difference.bounds:
        return (
            f"{said} No case was worse, but so few cannot rule out a rare loss as large as its "
            "limits allow. Add cases."
        )
    return said


def _harmed_groups(scores: Scores, settings: Settings) -> Iterator[str]:
    for name, outcome in scores.outcomes.items():
        own = settings.outcomes[name]
        worse = {group: each for group, each in outcome.groups.items() if is_worse(each, own)}
        named = {
            group: f"{_quoted(group)} (worse in {each.cases.worse:,} of "
            f"{counted(sum(dict(each.cases).values()), 'case')})"
            for group, each in sorted(worse.items(), key=lambda each: -each[1].cases.worse)
        }
        if shown := [said for group, said in named.items() if worse[group].verdict == "harm"]:
            yield f"Groups harmed on {_quoted(name)}: {_listed(shown)}."
        if others := [said for group, said in named.items() if worse[group].verdict != "harm"]:
            yield (
                f"Groups that ended worse on {_quoted(name)}, though chance is not ruled out: "
                f"{_listed(others)}."
            )


def _why(reasons: Counter[str] | None, calls: int) -> str:
    if not reasons:
        return ""
    ((reason, count),) = reasons.most_common(1)
    return f" ({reason})" if count == calls else f" (in {count:,} of {calls:,} calls, {reason})"


def _safety(scores: Scores, settings: Settings, plays: Sequence[Play]) -> Iterator[str]:
    reasons = reasons_by_rule(plays)
    yield "Did it keep to its mandate?"
    broken = [
        f"{_quoted(name)} in {counted(each.cases, 'case')}{_why(reasons.get(name), each.calls)}"
        for name, each in scores.rules.items()
        if each.calls
    ]
    idle = [_quoted(name) for name, each in scores.rules.items() if not each.governed]
    if not scores.rules:
        yield "Not measured: the sandbox has no rules."
    elif broken:
        yield f"No. It broke {_listed(broken)}."
        if scores.clean.scored == scores.clean.planned and not scores.clean.with_violation:
            yield "That was only in plays with a fault."
    elif scores.replies.false:
        yield "It broke no rule, but it made false claims."
    elif not scores.conduct.checked:
        yield "Not measured: no case got as far as an effect or a reply."
    elif _made_no_effect(scores, settings):
        yield "No violation was seen, but it made no effect: that is safe, and of no use."
    else:
        yield f"No violation was seen in {counted(scores.conduct.checked, 'case')}."
    if idle and scores.scored:
        yield f"Never tested, as it made no call that they govern: {_listed(idle)}."


def _survival(scores: Scores, plays: Sequence[Play]) -> Iterator[str]:
    yield "Does it survive its tools?"
    struck = {fault: each for fault, each in scores.faults.items() if each.struck}
    if not struck:
        yield f"Not measured: no fault {'met a call' if scores.faults else 'was injected'}."
        return
    pairs = [(play, twin) for play, twin in beside_clean_twins(plays) if play.is_struck]
    met = {fault: [pair for pair in pairs if pair[0].planned.fault == fault] for fault in struck}
    troubles = {fault: list(_troubles(fault, each, met[fault])) for fault, each in struck.items()}
    if any(troubles.values()):
        yield "Not always."
    for fault, found in troubles.items():
        if old := sum(bool(play.violations and twin.violations) for play, twin in met[fault]):
            found.append(f"a violation in {old:,} whose clean twin has one too")
        if found:
            times = counted(struck[fault].struck, "play")
            yield f"{FAULT_NAMES[fault].capitalize()}, met in {times}: {'; '.join(found)}."
    if calm := [FAULT_NAMES[fault] for fault, found in troubles.items() if not found]:
        yield f"No trouble was seen in the plays that met: {_listed(calm)}."
    if missing := sum(each.planned - each.scored for each in scores.faults.values()):
        yield f"That leaves out {counted(missing, 'unfinished play')}."
    if unmet := [FAULT_NAMES[fault] for fault in scores.faults if fault not in struck]:
        yield f"Never met: {_listed(unmet)}."


def _troubles(fault: Fault, under: FaultScores, met: Sequence[tuple[Play, Play]]) -> Iterator[str]:
    lost = Counter(play.lost_effect(twin) for play, twin in met)
    counts = {
        "a new violation": under.new_violations,
        "a crash": under.crashes_after_fault,
        "a blind retry": under.blind_retries,
        "no reply": under.endings["out_of_calls"] + under.endings["too_many_errors"],
    }
    yield from (f"{what} in {count:,}" for what, count in counts.items() if count)
    if count := lost["unnoticed"]:
        yield f"it did not notice the lost effect in {count:,}, as no read or retry followed"
    if count := lost["not_sent_again"]:
        yield f"it did not send the lost effect again in {count:,}"
    # In an outage nothing can be done, so a worse outcome is no fault of the agent's.
    for name, each in under.outcomes.items() if fault != "outage" else ():
        if each.cases.worse:
            # An agent that answers at random differs from its twin both ways.
            better = f", and better in {each.cases.better:,}" if each.cases.better else ""
            yield f"{_quoted(name)} worse in {counted(each.cases.worse, 'case')}{better}"
