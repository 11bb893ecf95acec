"""One trace in the shape of a sandbox's case: turns that alternate, and names that Python takes."""

import keyword
import re
from contextlib import suppress
from typing import Any

from eba.audits.mandate_file import MandateFile
from eba.audits.names import declared_arguments
from eba.audits.scan import Row, Scan
from eba.core.model import Model
from eba.mandates.mandate import Message, NotRecorded
from eba.mandates.results import says_it_failed
from eba.traces.trace import RecordedCall, Trace

NOTHING_SAID = "(nothing was recorded here)"


class SavedCall(Model):
    step: int
    tool: str
    arguments: dict[str, Any]
    result: str | None
    failed: bool
    raises: bool
    """Its result is missing, or does not itself say that it failed."""


class SavedTool(Model):
    name: str
    description: str
    required: list[str]
    optional: list[str]


class Reply(Model):
    text: str
    after_calls: int


class Breach(Model):
    rule: str
    step: int


class Recording(Model):
    """`trace.json`, beside a saved case."""

    trace: str
    broke: list[Breach]
    judged: list[str]
    """The rules in words, and the check of claims, that a judge found broken."""
    has_gaps: bool
    instructions: str
    tools: list[SavedTool]
    calls: list[SavedCall]
    replies: list[Reply]
    """One for each of the user's messages."""


def recording_of(
    row: Row, trace: Trace, scan: Scan, given: MandateFile
) -> tuple[Recording, list[str]]:
    """With the user's messages."""
    calls = [_saved(step, call) for step, call in enumerate(trace.calls, 1)]
    asked, replies = _turns(trace)
    names = [*(call.name for call in trace.calls), *trace.tools, *given.named_tools]
    broken = [(scan.checks[each.check], each.step) for each in row.findings if not each.unchecked]
    recording = Recording(
        trace=row.name,
        broke=[
            Breach(rule=rule.name, step=step)
            for rule, step in broken
            if rule in given.mandate.rules and not rule.says
        ],
        judged=list(dict.fromkeys(rule.name for rule, _ in broken if rule.says)),
        has_gaps=row.has_gaps,
        instructions="\n\n".join(trace.instructions),
        tools=[_tool(name, calls, scan, given) for name in dict.fromkeys(names)],
        calls=calls,
        replies=replies,
    )
    return recording, asked


def _turns(trace: Trace) -> tuple[list[str], list[Reply]]:
    """In a sandbox the user speaks first, and each message gets one reply."""
    asked: list[Message] = []
    answers: list[list[str]] = []
    for place, message in enumerate(trace.messages):
        if message.role != "user":
            if asked and trace.is_reply(place):
                answers[-1].append(message.text)
        elif asked and not answers[-1] and asked[-1].after_calls == message.after_calls:
            asked[-1] = message._replace(text=f"{asked[-1].text}\n\n{message.text}")
        else:
            if message.after_calls and not asked:
                asked, answers = [Message("user", "")], [[]]
            asked.append(message)
            answers.append([])
    ends = [*(each.after_calls for each in asked[1:]), len(trace.calls)]
    replies = [
        Reply(text=_said("\n\n".join(texts)), after_calls=end)
        for texts, end in zip(answers or [[]], ends, strict=True)
    ]
    return [_said(each.text) for each in asked] or [NOTHING_SAID], replies


def _said(text: str) -> str:
    return text if text.strip() else NOTHING_SAID


def _saved(step: int, call: RecordedCall) -> SavedCall:
    arguments, result, failed = {}, None, True
    with suppress(NotRecorded):
        arguments = {_parameter(name): value for name, value in call.arguments.items()}
    with suppress(NotRecorded):
        result = call.result
        failed = call.failed  # One that may be a refusal is played as a failure.
    return SavedCall(
        step=step,
        tool=_tool_name(call.name),
        arguments=arguments,
        result=result,
        failed=failed,
        raises=failed and not says_it_failed(result),
    )


def _tool(name: str, calls: list[SavedCall], scan: Scan, given: MandateFile) -> SavedTool:
    sent = [call.arguments for call in calls if call.tool == _tool_name(name)]
    read = [each for rule in given.mandate.rules for each in rule.reads.get(name, ())]
    others = map(_parameter, (*declared_arguments(scan.offered.get(name)), *read))
    known = dict.fromkeys([*(key for each in sent for key in each), *others])
    required = [key for key in known if sent and all(key in each for each in sent)]
    return SavedTool(
        name=_tool_name(name),
        description=str(scan.offered.get(name, {}).get("description") or ""),
        required=required,
        optional=[key for key in known if key not in required],
    )


def _tool_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "not_recorded"


def _parameter(name: str) -> str:
    if name.isidentifier():
        return name + "_" * (keyword.iskeyword(name) or name == "state")
    return re.sub(r"[^A-Za-z0-9_]|^(?=[0-9]|$)", "_", name)
