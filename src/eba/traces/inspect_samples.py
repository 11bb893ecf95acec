"""Reads one sample of an Inspect log: its messages, and the calls that only its events hold."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from inspect_ai.event import Event, ModelEvent, SpanBeginEvent, ToolEvent
from inspect_ai.log import EvalSample
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageUser, ContentToolUse
from inspect_ai.tool import ToolCallError

from eba.mandates.results import leaves_effect_open
from eba.traces.records import offered
from eba.traces.trace import ABSENT, NoTrace, RecordedCall, Trace

_EFFECT_UNKNOWN = {"timeout", "cancelled", "limit", "output_limit", "unicode_decode"}


def add_sample(trace: Trace, sample: EvalSample) -> None:
    if sample.invalidation:
        raise NoTrace("the sample is marked as invalid")
    messages, events = sample.messages, _Events(sample)
    trace.tools = events.tools
    hidden = events.absent_from_messages()
    told = {call.told for calls in hidden.values() for call in calls if call.told}
    for place, message in enumerate([None, *messages], -1):
        # The ReAct agent takes out its call of `submit`, and puts the answer in the last message.
        is_answer = place == len(messages) - 1 and isinstance(message, ChatMessageAssistant)
        if is_answer:
            trace.calls += hidden.pop(place, ())
        # A handoff passes a sub-agent's results on as the user's messages.
        if message and not (message.role == "user" and not message.source and message.text in told):
            _add_message(trace, message)
        if place in events.cut_after:
            trace.lose()
        trace.calls += hidden.get(place, ())
    events.answer(trace.calls)
    if sample.error:
        trace.lose()  # A limit ends the agent's own run. An error hides what it would have done.
    if not (trace.messages or trace.calls):
        raise NoTrace("it has no message of the user or the agent")


def _add_message(trace: Trace, message: ChatMessage) -> None:
    if message.role == "system":
        trace.instructions.append(message.text)
    elif message.role == "tool":
        _answer(trace, message.tool_call_id, message.function, message.text, message.error)
    elif message.role == "assistant":
        _add_calls_of_provider(trace, message)
        if message.text:
            trace.say("assistant", message.text)
        _add_calls(trace, message)
    elif _is_spoken(message):
        trace.say("user", message.text)


def _is_spoken(message: ChatMessage) -> bool:
    """Inspect also gives the user's role to a summary, and to a tool's pictures."""
    return isinstance(message, ChatMessageUser) and not (
        message.tool_call_id or (message.metadata or {}).get("summary")
    )


def _add_calls(trace: Trace, message: ChatMessageAssistant) -> None:
    for call in message.tool_calls or ():
        trace.call(call.id, call.function, ABSENT if call.parse_error else call.arguments)


def _add_calls_of_provider(trace: Trace, message: ChatMessageAssistant) -> None:
    for part in message.content if isinstance(message.content, list) else ():
        if isinstance(part, ContentToolUse):
            trace.call(part.id, part.name or part.tool_type, part.arguments)
            trace.answer(part.id, part.error or part.result, is_error=bool(part.error))


def _answer(trace: Trace, id: Any, name: Any, text: str, error: ToolCallError | None) -> None:
    if not error:
        trace.answer(id, text, name=name)
    elif error.type in _EFFECT_UNKNOWN and not leaves_effect_open(error.message):
        trace.answer(id, None, name=name)  # The tool ran, and its own result is lost.
    else:
        trace.answer(id, error.message, is_error=True, name=name)


class _Events:
    """The calls in a sample's events, and after which of its messages each was made."""

    def __init__(self, sample: EvalSample) -> None:
        self.tools: dict[str, Any] = {}
        self.cut_after: set[int] = set()
        """Where the user said something that the messages no longer hold."""
        self._messages = sample.messages
        self._place_of = {each.id: place for place, each in enumerate(sample.messages) if each.id}
        self._place, self._seen = -1, set[str | None]()
        self._logged = Trace("", "", {})
        self._open: set[str] = set()
        self._places: list[int] = []
        for event, is_delegated in _of_solver(sample.events):
            before = len(self._logged.calls)
            if isinstance(event, ModelEvent):
                self._add_model_event(event, is_delegated=is_delegated)
            elif isinstance(event, ToolEvent):
                self._add_tool_event(event)
            self._places += [self._place] * (len(self._logged.calls) - before)

    def absent_from_messages(self) -> dict[int, list[RecordedCall]]:
        """Ids are reused, so each call of the messages accounts for the last that is like it."""
        shown = Trace("", "", {})
        for message in self._messages:
            if isinstance(message, ChatMessageAssistant):
                _add_calls_of_provider(shown, message)
                _add_calls(shown, message)
        counts = Counter((call.id, call.name) for call in shown.calls)
        absent = defaultdict[int, list[RecordedCall]](list)
        for call, place in zip(self._logged.calls[::-1], self._places[::-1], strict=True):
            counts[call.id, call.name] -= 1
            if counts[call.id, call.name] < 0:
                absent[place].insert(0, call)
        return absent

    def answer(self, calls: list[RecordedCall]) -> None:
        """A limit may stop a sample before the results of calls that ran reach its messages."""
        for call in calls:
            if call.told is ABSENT:
                like = [c for c in self._logged.calls if (c.id, c.name) == (call.id, call.name)]
                if len(like) == 1:
                    call.told, call.flagged = like[0].told, like[0].flagged

    def _add_model_event(self, event: ModelEvent, *, is_delegated: bool) -> None:
        if unknown := [each for each in event.tools if each.name not in self.tools]:
            self.tools |= offered([each.model_dump(exclude_none=True) for each in unknown])
        is_cut = False
        for message in (each for each in event.input if each.id not in self._seen):
            self._seen.add(message.id)
            self._place = max(self._place, self._place_of.get(message.id or "", -1))
            if message.role == "tool" and (id := message.tool_call_id) in self._open:
                self._open.discard(id or "")  # An agent behind a bridge runs its own tools.
                _answer(self._logged, id, message.function, message.text, message.error)
            is_cut = is_cut or (_is_spoken(message) and message.id not in self._place_of)
        if not event.output.choices:
            return
        reply = event.output.message
        if is_cut and event.tools and not is_delegated and reply.id not in self._place_of:
            self.cut_after.add(self._place)
        self._place = max(self._place, self._place_of.get(reply.id or "", -1))
        _add_calls_of_provider(self._logged, reply)
        _add_calls(self._logged, reply)
        self._open.update(call.id for call in reply.tool_calls or ())

    def _add_tool_event(self, event: ToolEvent) -> None:
        if event.id not in self._open:
            self._logged.call(event.id, event.function, event.arguments)
        self._open.discard(event.id)
        if event.events:  # Old logs nest what a tool did.
            self.cut_after.add(self._place)
        if not (event.pending or event.failed):
            parts = event.result if isinstance(event.result, list) else [event.result]
            texts = (getattr(p, "text", "") if hasattr(p, "type") else str(p) for p in parts)
            _answer(self._logged, event.id, event.function, "\n".join(texts), event.error)


def _of_solver(events: list[Event]) -> Iterator[tuple[Event, bool]]:
    """Each event but a scorer's, and whether it is of a sub-agent within a call."""
    scoring, delegated = set[str | None](), set[str | None]()
    for event in events:
        if isinstance(event, SpanBeginEvent):
            if event.type in ("scorer", "scorers") or event.parent_id in scoring:
                scoring.add(event.id)
            if event.type in ("tool", "handoff") or event.parent_id in delegated:
                delegated.add(event.id)
        elif event.span_id not in scoring:
            yield event, event.span_id in delegated
