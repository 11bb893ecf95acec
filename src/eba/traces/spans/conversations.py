"""From spans that belong together to traces."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise
from math import inf
from typing import Any

from eba.core.hashing import Json
from eba.mandates.results import leaves_effect_open
from eba.traces.spans.history import History, Node, is_alike, same_arguments
from eba.traces.spans.items import GAP, Item
from eba.traces.spans.linking import linked
from eba.traces.spans.steps import Step
from eba.traces.spans.voices import Voices
from eba.traces.trace import NoTrace, Trace, Unreadable

_SAYS_IT_CALLS = ("tool", "function")
_SAYS_IT_ENDS = ("stop", "end_turn")


def traces_of(found: list[Step], is_damaged: bool) -> Iterator[Trace | Unreadable]:
    steps = linked(found)
    if steps:
        whole = _Conversation(steps, is_damaged)
        parts = whole.parts()
        for part in parts:
            yield (whole if len(parts) == 1 else _Conversation(part, is_damaged)).trace()


class _Conversation:
    def __init__(self, steps: list[Step], is_damaged: bool) -> None:
        self._steps, self._is_damaged = steps, is_damaged
        self._tools = [each for each in steps if each.kind == "tool"]
        levels: dict[Step | None, list[Step]] = {None: []}
        for step in steps:
            if step.kind != "tool":
                levels.setdefault(step.nearest("tool"), []).append(step)
        self._levels = {tool: History(each) for tool, each in levels.items()}
        self._own = self._levels[None]
        self._nodes = [node for each in self._levels.values() for node in each.nodes]
        self._call_of = self._matched()
        self._voices = Voices(self._own, self._tools)

    def _matched(self) -> dict[Step, Node]:
        """The call in the messages that each tool's span ran."""
        named, with_id = defaultdict(list), defaultdict(list)
        for level, history in self._levels.items():
            for node in history.nodes:
                if node.item.kind == "call" or node.result:
                    named[node.item.name].append((level, node))
                    with_id[node.item.id].append((level, node))
        matched = {}
        for tool in self._tools:
            ran, level = tool.asked[0], tool.nearest("tool")
            near = named[ran.name] + (with_id[ran.id] if ran.id else [])
            fits = [(fit, node) for at, node in near if (fit := _fit(tool, node, at is level))]
            if fits:
                matched[tool] = node = max(fits, key=lambda each: each[0])[1]
                node.run, node.time = tool, min(node.time, tool.start)
        return matched

    def parts(self) -> list[list[Step]]:
        """One OpenTelemetry trace may hold many conversations, as a batch job's does."""
        owners = {step: self._owner(step) for step in self._steps}
        if len(set(owners.values())) == 1:
            return [self._steps]
        models = self._own.steps
        core = self._voices.core or sorted(models, key=lambda each: not each.tools)[:1]
        heads: dict[Any, Step] = {}
        for step in models or self._tools:
            is_agent = not models or any(is_alike(step, each) for each in core)
            if owners[step] and is_agent:
                heads.setdefault(owners[step], step)
        if len(heads) < 2:
            return [self._steps]
        parts = defaultdict(list)
        for step, owner in owners.items():
            nearest = owner if owner in heads else max(heads, key=lambda e: _near(step, heads[e]))
            parts[nearest].append(step)
        return list(parts.values())

    def _owner(self, step: Step) -> Any:
        step = next((each for each in reversed(step.above) if each.kind == "tool"), step)
        node = self._call_of.get(step) or self._own.ends.get(step)
        if node and node.tree.is_whole:
            return node.tree.conversation or node.tree
        return step.conversation

    def trace(self) -> Trace | Unreadable:
        first = (self._voices.core or self._own.steps or self._steps)[0]
        trace = Trace(first.file, f"trace {first.trace}, span {first.id}", self._fields(first))
        trace.instructions = [first.instructions] if first.instructions else []
        for step in (*self._tools, *(each for each in self._steps if each.kind != "tool")):
            trace.tools |= step.tools or {}
        trace.has_messages = self._voices.is_clear
        try:
            self._add_events(trace)
        except NoTrace as error:
            return Unreadable(trace.file, trace.place, str(error))
        return trace

    def _add_events(self, trace: Trace) -> None:
        for node in reversed(self._nodes):
            if node.parent:
                node.parent.time = min(node.parent.time, node.time)
        events: list[tuple[int, int, Any]] = [(time, 0, GAP) for time in self._gaps()]
        events += [(each.time, 1, each) for each in self._nodes]
        events += [(each.start, 2, each) for each in self._tools if each not in self._call_of]
        for _, _, event in sorted(events, key=lambda each: each[:2]):
            if isinstance(event, Step):
                _call(trace, event.asked[0], None, event)
            elif event is GAP or event.item.kind == "gap":
                if trace.gaps[-1:] != [(len(trace.calls), len(trace.messages))]:
                    trace.lose()
            elif event.item.kind == "call" or event.result:
                _call(trace, event.item, event.result, event.run)
            elif event.item.kind != "result" and event in self._voices.spoken:
                trace.has_messages &= event.item.text is not None
                trace.say(event.item.kind, event.item.text or "")

    def _fields(self, first: Step) -> Json:
        line = (first, *first.above)
        agent, root = first.nearest("agent") or first, line[-1]
        time = datetime.fromtimestamp(self._steps[0].start / 1e9, UTC).isoformat()
        named = {"id": first.conversation or first.trace, "model": first.model, "time": time}
        return first.resource | agent.fields | root.fields | named

    def _gaps(self) -> Iterator[int]:
        """The times at which something is missing that no other span shows."""
        yield from (each.start for each in self._voices.doubtful)
        for level, history in self._levels.items():
            models = history.steps
            wants_words = level is None and self._voices.is_clear
            repeats = (e for e in models if e.is_whole and any(i.is_models for i in e.asked))
            shown_until = max((each.start for each in repeats), default=-inf)
            for step, following in pairwise([*models, None]):
                if step is None or step.end <= shown_until:
                    continue
                if not step.is_whole and (wants_words or self._is_adrift(step)):
                    yield step.start
                if step.gave is None and (wants_words or self._hides_calls(step, following)):
                    yield step.end + 1
        for tool in self._tools:
            if tool not in self._call_of and self._is_adrift(tool):
                yield tool.start
        last = max(self._steps, key=lambda each: each.end)
        if self._is_damaged or (self._is_adrift(last) and not last.is_whole):
            yield last.end + 1

    def _is_adrift(self, step: Step) -> bool:
        """Whether spans around it are known to be missing."""
        return self._is_damaged or step.is_orphan

    def _hides_calls(self, step: Step, following: Step | None) -> bool:
        """Whether an output that was not recorded may hold calls that have no span."""
        if any(word in step.finish.lower() for word in _SAYS_IT_CALLS):
            until = following.start if following and following.trace == step.trace else inf
            return not any(step.start <= each.start <= until for each in self._tools)
        return not (self._tools or any(word in step.finish.lower() for word in _SAYS_IT_ENDS))


def _fit(tool: Step, node: Node, is_same_level: bool) -> tuple[Any, ...] | None:
    """How well the call fits the span, if it can be the same one."""
    ran, call = tool.asked[0], node.item
    is_in_time = node.after <= tool.start <= node.until
    is_same = call.kind == "call" and same_arguments(ran, call)
    if ran.id and call.id:
        if ran.id != call.id or (node.run and not (is_in_time and is_same)):
            return None
        if not is_in_time and (is_same is False or call.name != ran.name):
            return None
    elif node.run or not (is_in_time and (is_same_level or tool.is_orphan or node.step.is_orphan)):
        return None
    likeness = {True: 2, None: 1, False: 0}[is_same]
    return is_in_time, is_same_level, not node.run, likeness, node.after, -node.number


def _near(step: Step, head: Step) -> tuple[int, bool, int]:
    shared = len(set(step.above).intersection(head.above))
    return shared, head.start <= step.start, -abs(head.start - step.start)


def _call(trace: Trace, call: Item, result: Item | None, run: Step | None) -> None:
    """The messages say what the model sent and was told. The tool's span adds what they lack."""
    if call.kind == "result":
        if not run:
            trace.answer(object(), call.text, is_error=call.is_error, name=call.name)
            return
        call = run.asked[0]
    sent, told = call.text, result.text if result else None
    is_error = bool(result and result.is_error)
    if run and run.gave:
        sent = run.asked[0].text if sent is None else sent
        told = run.gave[0].text if told is None else told
        is_error = is_error or run.error is not None
        if run.error and told and leaves_effect_open(run.error) and not leaves_effect_open(told):
            told = None  # Or a timeout would pass for a call that surely did nothing.
    trace.call(call.id, call.name, sent)
    trace.answer(call.id, told, is_error=is_error)
