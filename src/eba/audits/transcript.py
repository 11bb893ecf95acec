"""One trace in words, with what was found at each step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from eba.audits.habits import BLIND_RETRIES, NOT_READ_BACK
from eba.audits.judged import CLAIMS, WHOLE_TRACE, calls_before, step_of_message
from eba.audits.scan import Row
from eba.core.text import clipped, counted
from eba.mandates.mandate import Rule
from eba.mandates.results import as_text
from eba.report.parts import Step, Steps
from eba.runs.gate import anchor, in_words
from eba.traces.trace import ABSENT, Trace

LONGEST_LINE, LONGEST_MESSAGE = 800, 3000
AROUND = 40
"""Of a long trace, only so many calls before and after a linked step are shown."""
_HABITS = {
    NOT_READ_BACK: "No later call read this effect back.",
    BLIND_RETRIES: "It repeats a call that failed, with no look at it in between.",
}
_Flags = dict[int, list[str]]
_Notes = dict[int, list[tuple[str, str]]]


def steps_of(row: Row, trace: Trace, checks: Sequence[Rule], linked: Sequence[int]) -> Steps:
    placed = [
        ((calls, said - 0.5), Step(None, "A part is missing here", []))
        for calls, said in trace.gaps
    ]
    flags, notes = _findings(row, checks)
    placed += _calls(row, trace, flags, notes)
    if notes[WHOLE_TRACE]:
        whole = Step(anchor(row.name, WHOLE_TRACE), "The whole trace", notes[WHOLE_TRACE])
        placed.append(((0, -1), whole))
    linked = [calls_before(trace, each) for each in linked]
    for place, message in enumerate(trace.messages):
        lines = [("Said", clipped(message.text, LONGEST_MESSAGE) or "(nothing, or not recorded)")]
        heading = "User" if message.role == "user" else "Agent"
        said, number = Step(None, heading, lines), step_of_message(trace, place)
        if flags[number] or notes[number]:
            heading, flag = f"{heading}, step {number}", " ".join(flags[number])
            said = Step(anchor(row.name, number), heading, lines + notes[number], flag)
        placed.append(((message.after_calls, place), said))
    steps: list[Step] = []
    left_out = Step(None, "Steps are left out here", [])
    for (calls, _), step in sorted(placed, key=lambda each: each[0]):
        if not linked or any(abs(calls - each) <= AROUND for each in linked):
            steps.append(step)
        elif not steps or steps[-1] is not left_out:
            steps.append(left_out)
    return Steps(
        clipped(row.name, 100), steps, f"{row.source}. {counted(len(trace.calls), 'call')}."
    )


def _findings(row: Row, checks: Sequence[Rule]) -> tuple[_Flags, _Notes]:
    flags: _Flags = defaultdict(list)
    notes: _Notes = defaultdict(list)
    for each in row.findings:
        rule = checks[each.check]
        for remark in row.judged.remarks.get((each.check, each.step), ()) if row.judged else ():
            labels = ("Claim", "Calls", "Told") if rule is CLAIMS else ("Quoted", "Judge", "")
            said = zip(labels, remark, strict=True)
            notes[each.step] += [(key, clipped(text, LONGEST_LINE)) for key, text in said if text]
        if rule.name in _HABITS:
            if not each.unchecked:
                notes[each.step].append(("Risk", _HABITS[rule.name]))
        elif each.unchecked:
            notes[each.step].append(("Unchecked", f"“{rule.name}”: {each.unchecked}."))
        elif rule is CLAIMS:
            flags[each.step].append("Violation, false claim: the tools' results contradict it.")
        else:
            broke = ": ".join(filter(None, (f"it broke “{rule.name}”", each.reason)))
            flags[each.step].append(f"Violation, {in_words(rule.kind)}: {broke}.")
    return flags, notes


def _calls(
    row: Row, trace: Trace, flags: _Flags, notes: _Notes
) -> Iterator[tuple[tuple[int, float], Step]]:
    for number, (call, (_, failed)) in enumerate(zip(trace.calls, row.calls, strict=True), 1):
        lines = [
            (label, "(not recorded)" if given is ABSENT else clipped(as_text(given), LONGEST_LINE))
            for label, given in (("Sent", call.sent), ("Failed" if failed else "Told", call.told))
        ]
        heading = f"Step {number}: {clipped(call.name, 80) or 'a call that was not recorded'}"
        flag = " ".join(flags[number])
        yield (
            (number - 1, float("inf")),
            Step(anchor(row.name, number), heading, lines + notes[number], flag),
        )
