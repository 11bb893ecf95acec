"""A model in one case. Each prompt is made afresh, unless the model calls tools natively."""

import json
import re
from collections.abc import Sequence
from typing import Any

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ContentReasoning,
    Model,
)
from inspect_ai.tool import ToolCall, ToolInfo

from eba.agents.capabilities import Step, ToolPrompt
from eba.agents.contract import FORGOTTEN, NO_USAGE, Answer, Failure, Player, Seat, Usage
from eba.agents.model.calls import call_model, call_with_tools
from eba.agents.model.errors import refuses_tools
from eba.agents.model.reply import CUT_OFF, REFUSED, Call
from eba.core.decisions import LONGEST_PROSE, unreadable
from eba.core.hashing import Json
from eba.core.reply_json import tried_in
from eba.core.text import clipped


class ModelPlayer(Player):
    def __init__(self, model: Model, seat: Seat, *, schema: bool) -> None:
        self._model = model
        self._seat = seat
        self._schema = schema
        self.messages: list[ChatMessage] = []
        self.remembers = seat.capability.memory != "none"
        self._past: list[Step] = []

    async def start(self, brief: Json) -> None:
        self._brief = brief

    def remember(self, request: Json, answer: Json) -> None:
        if self.remembers:
            self._past.append((request, answer))

    async def answer(self, request: Json) -> Answer:
        prompt = self._seat.capability.prompt_after(self._brief, request, self._past)
        call = await call_model(self._model, prompt, schema=self._schema, repeat=self._seat.repeat)
        self.messages += call.messages[-2:] if self.messages else call.messages
        if call.is_refusal:
            return Answer(unreadable(REFUSED, call.text), call.usage)
        content = self._seat.capability.read_from_model(call.text)
        _raise_if_an_error(content, call)
        if call.is_cut_off and prompt.schema:
            # Any other decision within it may be a draft that the model was about to reject.
            whole = self._seat.capability.read_cut_off(self._brief, call.text)
            content = whole or self._cut_off(call)
        elif call.is_cut_off:
            content["cut_off"] = True
        return Answer(content, call.usage)

    def _cut_off(self, call: Call, made: Sequence[Json] = ()) -> Json:
        """No call is made, but what the whole ones tried counts."""
        capability = self._seat.capability
        # A provider may have closed the last native call, though it has lost arguments.
        whole = made[:-1] if made else call.whole_calls_in_text
        tried = tried_in(capability.read(whole)) if whole and capability.tool_prompt else {}
        return unreadable(CUT_OFF, call.text) | tried


MEMORY_FORMAT = 1
_CALL_AS_TEXT = "a call was written as text, so it was not made"


class ToolPlayer(ModelPlayer):
    """Calls tools natively or in JSON. Under `auto`, each case's first call decides which."""

    def __init__(self, model: Model, seat: Seat, *, schema: bool, tool_calls: str) -> None:
        super().__init__(model, seat, schema=schema)
        self._mode = tool_calls
        self._replies: list[Json] = []
        """Its native replies, whole: providers want their reasoning and signatures back."""

    def resume(self, memory: Json) -> None:
        if memory == FORGOTTEN:
            # Its native replies are lost, but the JSON prompt is rebuilt from the request alone.
            self._mode = "json"
            return
        if memory["format"] != MEMORY_FORMAT:
            raise Failure("eba", "another version of EBA began this case")
        self._mode, self._replies = memory["way"], memory["replies"]
        if memory["provider"] and (internal := _inspects_provider_state()):
            internal.init_sample_assistant_internal(memory["provider"])

    async def answer(self, request: Json) -> Answer:
        if self._mode == "json":
            return await self._in_json(request, NO_USAGE)
        assert self._seat.capability.tool_prompt
        prompt = self._seat.capability.tool_prompt(self._brief, request)
        tools = [ToolInfo.model_validate(tool) for tool in prompt.tools]
        try:
            call = await call_with_tools(
                self._model, self._conversation(prompt), tools, repeat=self._seat.repeat
            )
        except Failure as failure:
            if self._mode == "auto" and refuses_tools(failure.message):
                return await self._in_json(
                    request, failure.usage + Usage(fell_back="tools_refused")
                )
            raise
        content = self._read(call)
        _raise_if_an_error(content, call)
        if call.tool_calls:  # Nothing else shows that the model can call tools.
            self._mode = "native"
        elif self._mode == "auto" and not self._stands_without_a_call(call, content):
            return self._fall_back(call, content)
        self.messages = call.messages
        self._replies.append(_to_send_back(call.output.message, content))
        return Answer(content, call.usage + Usage(tool_calls="native"), self._memory())

    def _stands_without_a_call(self, call: Call, content: Json) -> bool:
        if self._seat.capability.must_call:
            return call.is_refusal
        return content["type"] == "reply" or content["error"] in (REFUSED, CUT_OFF)

    def _fall_back(self, call: Call, content: Json) -> Answer:
        """The reply is an answer all the same. To ask again would erase what it tried or said."""
        self._mode, self.messages = "json", call.messages
        usage = call.usage + Usage(fell_back="no_native_call")
        if content["type"] == "reply":
            return Answer({**content, "goes_on": True}, usage, self._memory())
        if content.get("error") == _CALL_AS_TEXT:
            content = self._seat.capability.read(call.text)
        return Answer(content, usage + Usage(tool_calls="json"), self._memory())

    async def _in_json(self, request: Json, spent: Usage) -> Answer:
        try:
            answer = await super().answer(request)
        except Failure as failure:
            failure.after(spent)
            raise
        self._mode = "json"
        usage = spent + answer.usage + Usage(tool_calls="json")
        return Answer(answer.content, usage, self._memory())

    def _read(self, call: Call) -> Json:
        if call.is_refusal:
            return unreadable(REFUSED, call.text)
        read = self._seat.capability.read
        made = [{"tool": each.function, "arguments": _as_sent(each)} for each in call.tool_calls]
        if call.output.stop_reason == "max_tokens":
            return self._cut_off(call, made)
        if made:
            return read({"calls": made, "reply": call.all_text})
        content = read(call.text)
        if content["type"] == "tool_calls":
            return unreadable(_CALL_AS_TEXT, call.text) | tried_in(content)
        return content

    def _conversation(self, prompt: ToolPrompt) -> list[ChatMessage]:
        system = [ChatMessageSystem(content=prompt.system)] if prompt.system else []
        messages: list[ChatMessage] = [*system, ChatMessageUser(content=prompt.user)]
        for kept, results in zip(self._replies, prompt.results, strict=True):
            messages.append(reply := ChatMessageAssistant.model_validate(kept))
            if reply.tool_calls:
                messages += [
                    ChatMessageTool(content=result, tool_call_id=call.id, function=call.function)
                    for call, result in zip(reply.tool_calls, results, strict=True)
                ]
            else:
                messages.append(ChatMessageUser(content="\n".join(results)))
        return messages

    def _memory(self) -> Json:
        internal = _inspects_provider_state() if self._replies else None
        return {
            "format": MEMORY_FORMAT,
            "way": self._mode,
            "replies": self._replies,
            "provider": internal.dump_sample_assistant_internal() if internal else None,
        }


def _raise_if_an_error(content: Json, call: Call) -> None:
    if content["type"] == "provider_error":
        raise Failure("provider", content["error"]).after(call.usage)


def _as_sent(call: ToolCall) -> object:
    """Inspect keeps arguments that it cannot parse only in its error. They show what was tried."""
    if not call.parse_error:
        return call.arguments
    sent = call.parse_error.partition("\n\n")[2].rpartition("\n\nError details")[0].strip()
    return sent if sent.startswith("{") else "{"


def _to_send_back(reply: ChatMessageAssistant, content: Json) -> Json:
    """The reply, without what a provider would refuse: a model's error must not be missing data."""
    if content["type"] == "reply":
        return dict(_valid_unicode(reply.model_dump()))
    read, made = content.get("calls", [{"tool": None}]), reply.tool_calls or []
    if len(made) != len(read) or content.get("error") in (CUT_OFF, REFUSED):
        text = clipped(reply.text.strip(), LONGEST_PROSE) or "(a reply that could not be read)"
        return {"content": text}
    calls: list[ToolCall] = []
    for call, as_read in zip(made, read, strict=True):
        is_taken = not call.id or any(call.id == earlier.id for earlier in calls)
        calls.append(
            ToolCall(
                id=f"{call.id}_{len(calls)}" if is_taken else call.id,
                function=re.sub(r"[^A-Za-z0-9_-]", "_", call.function)[:64] or "_",
                arguments={} if as_read["tool"] is None else call.arguments,
            )
        )
    is_renamed = [(c.id, c.function) for c in calls] != [(c.id, c.function) for c in made]
    parts = reply.content_list
    if is_renamed and any(isinstance(part, ContentReasoning) and part.redacted for part in parts):
        # A signature holds only for the call as it was made, and Google takes no unsigned call.
        return {"content": json.dumps(read)}
    return dict(_valid_unicode(reply.model_copy(update={"tool_calls": calls}).model_dump()))


def _valid_unicode(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _valid_unicode(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_valid_unicode(each) for each in value]
    return value.encode("utf-8", "backslashreplace").decode() if isinstance(value, str) else value


def _inspects_provider_state() -> Any:
    """What Inspect keeps beside the messages, such as Anthropic's redacted thinking.

    It has no public way to save that. Should this one go, the messages alone are sent back.
    """
    try:
        from inspect_ai.model import _assistant_internal
    except ImportError:
        return None
    return _assistant_internal
