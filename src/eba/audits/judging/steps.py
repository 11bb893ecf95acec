"""A whole trace as a judge or a rater reads it: in order, with nothing clipped or flagged."""

from typing import NamedTuple

from eba.audits.judged import step_of_message
from eba.core.hashing import Json
from eba.mandates.results import as_text
from eba.traces.trace import ABSENT, Trace

MISSING = "(not recorded)"


class Entry(NamedTuple):
    step: int | None
    """The audit's number of a step that is the agent's."""
    content: dict[str, str]


def entries_of(trace: Trace) -> list[Entry]:
    placed = [((calls, said - 0.5), Entry(None, {"gap": MISSING})) for calls, said in trace.gaps]
    for place, message in enumerate(trace.messages):
        if message.role == "user":
            entry = Entry(None, {"user": message.text})
        else:
            entry = Entry(step_of_message(trace, place), {"agent": message.text})
        if message.text.strip():
            placed.append(((message.after_calls, place), entry))
    for place, call in enumerate(trace.calls):
        sent, told = (
            MISSING if each is ABSENT else as_text(each) for each in (call.sent, call.told)
        )
        told_as = "error" if call.flagged else "result"
        content = {"call": call.name or MISSING, "arguments": sent, told_as: told}
        placed.append(((place, float("inf")), Entry(place + 1, content)))
    ordered = [entry for _, entry in sorted(placed, key=lambda each: each[0])]
    return [*(Entry(None, {"instructions": text}) for text in trace.instructions), *ordered]


def numbered(entries: list[Entry]) -> list[Json]:
    return [{"step": number, **each.content} for number, each in enumerate(entries, 1)]


def in_prose(entries: list[Entry]) -> str:
    """Later lines are indented, so that no text can pass for another speaker."""
    return "\n\n".join(
        "\n".join(
            f"{label.upper()}: " + "\n    ".join(text.splitlines())
            for label, text in each.content.items()
        )
        for each in entries
    )
