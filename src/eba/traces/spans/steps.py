"""What one span says, in the same terms for both conventions."""

from dataclasses import dataclass, field
from typing import Any

from eba.core.hashing import Json
from eba.traces.messages import result_in, text_in
from eba.traces.records import offered
from eba.traces.spans.items import (
    GAP,
    Histories,
    Item,
    from_flattened,
    from_parts,
    from_payload,
    parsed,
    recorded,
)
from eba.traces.spans.otlp import Span

_KINDS = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "LLM"), "model"),
    **dict.fromkeys(("execute_tool", "TOOL"), "tool"),
    **dict.fromkeys(("invoke_agent", "invoke_workflow", "AGENT"), "agent"),
}
_MODELS = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
# A tool's span of OpenLLMetry or the Vercel AI SDK may stand among the others.
_NAMES = ("gen_ai.tool.name", "tool.name", "traceloop.entity.name", "ai.toolCall.name")
_ARGUMENTS = ("gen_ai.tool.call.arguments", "ai.toolCall.args")
_INPUTS = ("input.value", "traceloop.entity.input")
_RESULTS = (
    "gen_ai.tool.call.result",
    "output.value",
    "traceloop.entity.output",
    "ai.toolCall.result",
)
_BESIDE_KEYWORDS = {"args", "sanitize_inputs_outputs"}
_ALWAYS_JSON = (
    *("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.tool.definitions"),
    *("gen_ai.tool.call.arguments", "llm.invocation_parameters", "tool.parameters"),
)
_CONTENT = (
    *("input.", "output.", "llm.", "tool.", "gen_ai.input.", "gen_ai.output.", "gen_ai.tool."),
    *("gen_ai.system_instructions", "gen_ai.prompt", "gen_ai.completion", "traceloop.entity."),
    *("pydantic_ai.all_messages", "final_result", "model_request_parameters", "logfire."),
    *("ai.toolCall.", "ai.prompt", "ai.response."),
)


@dataclass(eq=False, slots=True)
class Step:
    trace: str
    id: str
    parent: str
    is_root: bool
    start: int
    end: int
    kind: str
    """model, tool, agent, or empty for any other span."""
    file: str
    record: int
    """How many records of spans came before its own."""
    error: str | None
    conversation: str | None = None
    session: str | None = None
    agent: str | None = None
    model: str | None = None
    fields: Json = field(default_factory=dict)
    resource: Json = field(default_factory=dict)
    limit: int | None = None
    """The length at which its attributes were clipped."""

    asked: list[Item] = field(default_factory=list)
    """A model's history, or a tool's call."""
    is_whole: bool = False
    """Whether `asked` goes on to its end."""
    gave: list[Item] | None = None
    finish: str = ""
    instructions: str | None = None
    tools: dict[str, Json] | None = None

    above: tuple["Step", ...] = ()
    """Its ancestors, the nearest first. They are known once its trace is together."""
    is_orphan: bool = False
    """Whether one of them is missing."""

    def nearest(self, kind: str) -> "Step | None":
        return next((each for each in self.above if each.kind == kind), None)


def step_of(span: Span, file: str, record: int, histories: Histories) -> Step:
    has, parent = span.attributes, span.parent or span.remote_parent
    step = Step(
        span.trace, span.id, parent, not span.parent, span.start, span.end, _kind(has), file,
        record, span.error, resource=span.resource,
    )  # fmt: skip
    step.conversation, step.session = _text(has, "gen_ai.conversation.id"), _text(has, "session.id")
    if step.is_root or step.kind == "agent":
        step.fields = {key: has[key] for key in has if not key.startswith(_CONTENT)}
    if step.kind:
        step.agent, step.limit = _text(has, "gen_ai.agent.name", "agent.name"), _limit(has)
        if step.kind == "tool":
            _read_tool(step, span)
        else:
            _read_model(step, span, histories)
    return step


def _kind(has: Json) -> str:
    if has.get("traceloop.span.kind") == "tool" or "ai.toolCall.name" in has:
        return "tool"
    if named := _text(has, "openinference.span.kind", "gen_ai.operation.name"):
        return _KINDS.get(named, "")
    if "gen_ai.tool.name" in has or "tool.name" in has:
        return "tool"
    is_model = any(key.startswith(("gen_ai.input.", "gen_ai.output.", *_MODELS)) for key in has)
    return "model" if is_model or any(key.startswith("llm.output_m") for key in has) else ""


def _read_model(step: Step, span: Span, histories: Histories) -> None:
    has = span.attributes
    has_choices = has.get("gen_ai.request.choice.count", 1) != 1
    asked = histories.from_parts(span.trace, has.get("gen_ai.input.messages"))
    gave = from_parts(has.get("gen_ai.output.messages"), 1 if has_choices else None)
    if step.kind == "model":
        asked = asked or from_flattened(has, "input", span.has_dropped)
        gave = gave or from_flattened(has, "output", span.has_dropped)
        if span.has_dropped:
            asked = from_payload(has.get("input.value")) or asked
            gave = from_payload(has.get("output.value")) or gave
    if asked and asked.items:
        step.asked = asked.items if asked.instructions is not None else [GAP, *asked.items]
        step.is_whole, step.instructions = asked.has_end, asked.instructions
    if (instructions := has.get("gen_ai.system_instructions")) is not None:
        is_clipped = isinstance(instructions, str) and len(instructions) == step.limit
        text = None if is_clipped else text_in(parsed(instructions) or instructions)
        step.instructions = recorded(text)
    step.gave = gave.items if gave else None if span.error is None else []
    step.model = _text(has, *_MODELS)
    step.finish = _text(has, "gen_ai.response.finish_reasons", "llm.finish_reason") or ""
    listed = parsed(has.get("gen_ai.tool.definitions", []))
    if isinstance(listed, list) and not span.has_dropped:
        flattened = (has[key] for key in has if key.endswith(".tool.json_schema"))
        step.tools = offered([parsed(each) for each in (*listed, *flattened)])


def _read_tool(step: Step, span: Span) -> None:
    has = span.attributes
    name = _text(has, *_NAMES) or span.name.removeprefix("execute_tool ")
    id = _text(has, "gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
    sent, told = _first(has, _ARGUMENTS), _first(has, _RESULTS)
    if "ai.toolCall.result" in has or "traceloop.entity.output" in has:  # Text is quoted there.
        told = text if isinstance(text := parsed(told), str) else told
    if sent is None:
        sent = _keywords(_first(has, _INPUTS))
    if isinstance(told, str) and '"tool_call_id"' in told:  # LangChain wraps the result.
        match parsed(told):
            case {"type": "tool", "data": dict(message)} | ({"type": "tool"} as message):
                id, told = id or recorded(message.get("tool_call_id")), message.get("content")
                if message.get("status") == "error":
                    step.error = step.error or ""
    if isinstance(metadata := parsed(has.get("metadata")), dict):
        id = id or _text(metadata, "lc_tool_call_id")
    step.asked = [Item("call", recorded(sent), id, name or "unnamed")]
    step.gave = [Item("result", recorded(result_in(told)), id, name)]
    about, takes = _text(has, "gen_ai.tool.description", "tool.description"), "tool.parameters"
    if about or takes in has:
        described = {"name": name, "description": about, "parameters": parsed(has.get(takes))}
        step.tools = offered([described])


def _keywords(inputs: Any) -> Any:
    """Some record the Python call around the arguments. Those given by position have no names."""
    call = parsed(inputs) if "kwargs" in str(inputs) else None
    match call:
        case {"kwargs": dict(keywords), **rest} if _BESIDE_KEYWORDS.issuperset(rest):
            return None if rest.get("args") else keywords
    return inputs


def _first(has: Json, keys: tuple[str, ...]) -> Any:
    return next((has[key] for key in keys if key in has), None)


def _limit(has: Json) -> int | None:
    """The SDK clips without saying so. It shows where the longest attribute is unfinished JSON."""
    lengths = {key: len(value) for key, value in has.items() if isinstance(value, str)}
    longest = max(lengths.values(), default=0)
    for key, length in lengths.items():
        if length == longest and has[key].startswith(("{", "[")) and not has[key].endswith("]"):
            is_typed = has.get(key.replace(".value", ".mime_type")) == "application/json"
            if (is_typed or key in _ALWAYS_JSON) and parsed(has[key]) is None:
                return length
    return None


def _text(has: Json, *keys: str) -> str | None:
    found: Any = next((has[key] for key in keys if has.get(key) not in (None, "")), None)
    return recorded(found)
