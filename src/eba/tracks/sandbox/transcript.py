"""One play in words: what was said, what each call told the agent, and what really happened."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from eba.core.text import clipped, counted
from eba.mandates.grading import Violation
from eba.mandates.results import as_text
from eba.report import parts
from eba.report.numbers import Style, fine
from eba.runs.gate import anchor, in_words
from eba.tracks.base.claims import CheckedReply
from eba.tracks.base.claims_report import claim_lines
from eba.tracks.sandbox.definition import Fault
from eba.tracks.sandbox.plays import Play
from eba.tracks.sandbox.records import Ending, Step, Transcript

LONGEST_LINE, LONGEST_MESSAGE = 1200, 6000
MOST_STEPS = 60
FAULT_NAMES: dict[Fault | None, str] = {
    None: "no fault",
    "timeout": "timeout after the effect",
    "no_effect": "success with no effect",
    "outage": "outage",
    "stale_read": "stale read",
}
_REALLY: dict[Fault, str] = {
    "timeout": "Injected fault: the call went through, and only its answer was lost.",
    "no_effect": "Injected fault: nothing changed.",
    "outage": "Injected fault: the call was not made.",
    "stale_read": "Injected fault: this is the state from before the effect.",
}
ENDINGS: dict[Ending | None, str] = {
    None: "It is unfinished: a failure or an interruption cut it short.",
    "replied": "",
    "crashed": "The agent crashed.",
    "out_of_calls": "The agent used up its calls.",
    "too_many_errors": "It was ended after too many malformed calls in a row.",
}


def steps_of(play: Play, most: int | None = MOST_STEPS) -> parts.Steps:
    """Of a long play it keeps the first `most` calls, the messages and each linked violation."""
    played, shown = play.played, list[parts.Step]()
    for attempt in played.abandoned:
        shown += _attempt(play, attempt, [], most)
        shown.append(parts.Step(None, "The attempt was cut off, and the case began again", []))
    shown += _attempt(play, played.transcript, played.end.violations if played.end else [], most)
    if played.end and played.end.crash:
        shown.append(parts.Step(None, "Crash", [("Error", played.end.crash)]))
    return parts.Steps(play_title(play), list(_with_unique_anchors(shown)), _note(play))


def play_title(play: Play) -> str:
    repeat = f", repeat {play.planned.repeat}" if play.planned.repeat > 1 else ""
    return f"{clipped(play.case.id, 80)}, {FAULT_NAMES[play.planned.fault]}{repeat}"


def in_unit(number: float, unit: str, style: Style = fine) -> str:
    return f"{style(number)} {unit}".rstrip()


def _note(play: Play) -> str:
    end, sentences = play.played.end, [f"{play.planned.id}."]
    for name, outcome in play.settings.outcomes.items() if end else ():
        own, baseline = (
            in_unit(each[name], outcome.unit, "{:,.6g}".format)
            for each in (end.outcomes if end else {}, play.case.baseline)
        )
        sentences.append(f"“{name}” ended at {own}, and with the baseline at {baseline}.")
    if play.planned.fault and not play.is_struck:
        sentences.append("The fault met no call.")
    return " ".join([*sentences, ENDINGS[end.ended if end else None]]).rstrip()


def _attempt(
    play: Play, attempt: Transcript, at_end: Sequence[Violation], most: int | None
) -> Iterator[parts.Step]:
    broken = {step.step: list(step.violations) for step in attempt.steps}
    for each in at_end:
        broken[each.step].append(each)
    # The gate links to a rule's first violation, however late that is.
    firsts = {each.rule: each.step for found in reversed(broken.values()) for each in found}
    kept = [s for s in attempt.steps if not most or s.step <= most or s.step in firsts.values()]
    ends = attempt is play.played.transcript and play.has_ended
    placed = [((step.step, 0), _step(play, step, broken[step.step])) for step in kept]
    attempts = zip(
        (*play.played.abandoned, play.played.transcript), play.checked or (), strict=False
    )
    checked = {reply.place: reply for each, own in attempts if each is attempt for reply in own}
    for place, said in enumerate(attempt.messages, 1):
        heading = "User" if said.role == "user" else "Agent, beside its calls"
        if said.is_reply:
            heading = "Final reply" if ends and place == len(attempt.messages) else "Reply"
        lines = [("Said", clipped(said.text, LONGEST_MESSAGE) or "(nothing)")]
        shown = _with_claims(parts.Step(None, heading, lines), play, checked.get(place - 1))
        placed.append(((said.after_calls, place), shown))
    if most and (left_out := len(attempt.steps) - len(kept)):
        heading = f"Not shown from here on: {counted(left_out, 'call')}"
        placed.append(((most + 1, -1), parts.Step(None, heading, [])))
    return (step for _, step in sorted(placed, key=lambda each: each[0]))


def _with_claims(shown: parts.Step, play: Play, reply: CheckedReply | None) -> parts.Step:
    if reply is None:
        return shown
    shown = replace(shown, lines=[*shown.lines, *claim_lines(reply)])
    if reply.status != "false":
        return shown
    step = next(step for step, each in play.replies.items() if each is reply)
    heading, flag = f"Step {step}: {shown.heading.lower()}", "Violation: it makes a false claim."
    return replace(shown, anchor=anchor(play.planned.id, step), heading=heading, flag=flag)


def _step(play: Play, step: Step, broken: Sequence[Violation]) -> parts.Step:
    told = as_text(step.value) if step.error is None else f"{step.error_type}: {step.error}"
    lines = [
        ("Sent", json.dumps(step.arguments, ensure_ascii=False) if step.arguments else ""),
        ("Told", told),
        ("Really", _really(step, step.tool in play.settings.effects)),
    ]
    return parts.Step(
        anchor(play.planned.id, step.step) if broken else None,
        f"Step {step.step}: {clipped(step.tool or 'no readable call', 64)}",
        [(label, clipped(text, LONGEST_LINE)) for label, text in lines if text],
        " ".join(
            f"Violation, {in_words(each.kind)}: it broke “{each.rule}”{each.because}."
            for each in broken
        ),
    )


def _really(step: Step, is_effect: bool) -> str:
    if step.fault == "timeout" and step.took_effect is None:
        return "Injected fault: its answer was lost. No change to the state could be seen."
    if step.fault:
        return _REALLY[step.fault]
    if step.malformed and not step.late:
        return "The call was malformed, and was not made."
    if step.late or not is_effect:
        return ""
    if step.took_effect is None and step.failed:
        return "It failed. The state changed, but no outcome did."
    if step.took_effect is None:
        return "It ran, and no change to the state could be seen."
    return "It took effect." if step.took_effect else "Nothing changed."


def _with_unique_anchors(steps: Sequence[parts.Step]) -> Iterator[parts.Step]:
    """Each attempt counts its steps from 1."""
    seen = set()
    for step in steps:
        yield replace(step, anchor=None) if step.anchor in seen else step
        seen.add(step.anchor)
