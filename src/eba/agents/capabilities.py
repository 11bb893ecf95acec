"""The kinds of request that an agent can serve, and how each is put to a model."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from eba.core.hashing import Json
from eba.core.secrets import likely_keys, redacted
from eba.core.text import clipped

CHARACTERS_PER_TOKEN = 3.3
"""For estimates, before any call."""
LONGEST_KEPT_REPLY = 20_000
TOOL_CALLS = ("auto", "native", "json")
"""The ways in which a model may be asked to call tools."""
Memory = Literal["notes", "transcript", "none"]
"""What a model carries from one request of a case to the next."""
DEFAULT_MEMORY: Memory = "notes"
Step = tuple[Json, Json]
"""A request, and its answer as it is stored."""

Roll = Callable[[str, int], int]
"""A seeded random integer, from a label for its purpose and an exclusive upper limit."""
Rule = Callable[[Json, Any, Roll], object]
"""A built-in agent: from the brief and one request to its answer."""


class Remembering(Protocol):
    """A built-in agent within one case. It is shown every request, in order."""

    def observe(self, request: Any, /) -> None: ...

    def decide(self) -> object: ...


@dataclass(frozen=True)
class Method:
    """One kind of request in the agent protocol. Any track may use any of them."""

    argument: str
    """What a Python agent's method is given, and the `type` of the request to a command."""
    answer: str | None = None
    """The `type` that a command's answer must have. None leaves that to the capability."""
    answer_key: str | None = None
    """Where in that message the answer stands. None if it is the whole message."""


METHODS = {
    "act": Method("observation"),
    "forecast": Method("case", "prediction", "prediction"),
    "reply": Method("messages", "reply", "text"),
    "use_tools": Method("request", "tool_call"),
}
"""By the name of a Python agent's method, which a command's greeting uses too."""
DEFAULT_METHOD = "act"
"""What an agent serves that cannot say: a factory, or a command that sends no greeting."""
SOLVE = "solve"
"""The method of a Python agent that calls the tools itself, and returns its reply."""


@dataclass(frozen=True)
class Prompt:
    system: str | None
    user: str
    schema: Json | None = None
    """None asks for prose."""
    earlier: Sequence[Json] = ()
    """The conversation before `user`: each message's `role` and `content`."""
    token_cap: int | None = None
    """Set where the model allows it, and the user has not chosen another."""

    @property
    def characters(self) -> int:
        earlier = sum(len(message["content"]) for message in self.earlier)
        return len(self.system or "") + earlier + len(self.user)

    @property
    def schema_characters(self) -> int:
        return json_length(self.schema) if self.schema else 0


@dataclass(frozen=True)
class ToolPrompt:
    """A request for native tool calls. The model's own replies go between its parts."""

    system: str
    user: str
    tools: Sequence[Json]
    """Each one's `name`, `description` and `parameters`."""
    results: Sequence[Sequence[str]]
    """For each earlier reply, what each of its calls returned, or else what the user said."""

    @property
    def characters(self) -> int:
        """With the tools' definitions, and without the model's own replies."""
        results = sum(len(result) for turn in self.results for result in turn)
        return len(self.system) + len(self.user) + json_length(self.tools) + results


@dataclass(frozen=True)
class Solving:
    """How requests are put to `solve(task, tools)`. Each must have `rules` and a `history`."""

    messages: Callable[[Any], list[Json]]
    """The conversation in a request: each message's `role` and `content`."""
    value: Callable[[Json], Any]
    """What a tool returns, from a result that has no `error`."""
    must_tell_rules: bool = False
    """The rules are not the agent's own, so they go before the task if nowhere else."""
    is_text_in_a_session: bool = False
    """Whether `session.tools()` give each result whole, as JSON text, and never raise."""


@dataclass(frozen=True)
class Recall:
    """How a model with a `Memory` is asked. It all follows from the stored steps of the case."""

    prompt: Callable[[Json, Any, Memory, Sequence[Step]], Prompt]
    read_with_notes: Callable[[str], Json]
    read_cut_off: Callable[[Json, str], Json | None]
    """From the brief and a reply that was cut off: its answer, if only notes were lost."""
    typical_notes_tokens: int


@dataclass(frozen=True)
class Capability:
    method: str
    """The one of `METHODS` that serves it."""
    read: Callable[[object], Json]
    """Turns whatever came back into JSON that can be stored. It never raises."""
    prompt: Callable[[Json, Any], Prompt]
    """From the brief and one request. No conversation is kept, so any step can be resumed."""
    prompt_version: int
    """Raise it with any change to the prompt, so that no run mixes two."""
    typical_reply_tokens: int
    built_in: Mapping[str, Rule]
    argument: Callable[[Json], object] = lambda request: request
    """What an agent is given of a request."""
    brief_for_command: Callable[[Json, float, str], Json] = lambda brief, timeout, code: brief
    """From the brief, the agent's timeout and the digest of its code."""
    tool_prompt: Callable[[Json, Any], ToolPrompt] | None = None
    """Where models may call tools. `prompt` then serves those that cannot."""
    solving: Solving | None = None
    """Where a Python agent may call the tools itself."""
    most_answers: int | None = None
    """Where the agent decides how many answers a case takes: the limit."""
    must_call: bool = False
    """Whether a model is told to call a tool first, so that prose suggests that it cannot.

    Such prose reaches the case as a reply with `goes_on`, which must not end it.
    """
    earlier_prompts: Mapping[int, Callable[[Json, Json], Prompt]] = field(default_factory=dict)
    """By version. A run that began with an earlier prompt continues with it."""
    policies: Mapping[str, Callable[[Json], Remembering]] = field(default_factory=dict)
    """The built-in agents with a memory, each made from the brief."""
    recall: Recall | None = None
    """Where a model may have a memory. No earlier prompt has one."""
    memory: Memory = "none"
    """That of the model which is being asked."""

    @property
    def built_in_names(self) -> tuple[str, ...]:
        return *self.built_in, *self.policies

    def with_prompt(self, version: int) -> "Capability":
        if version == self.prompt_version:
            return self
        earlier = self.earlier_prompts[version]
        return replace(self, prompt=earlier, prompt_version=version, recall=None)

    def prompt_after(self, brief: Json, request: Json, past: Sequence[Step]) -> Prompt:
        if self.recall:
            return self.recall.prompt(brief, request, self.memory, past)
        return self.prompt(brief, request)

    def read_from_model(self, reply: str) -> Json:
        """With what the model is to be shown of it later."""
        if self.recall and self.memory == "notes":
            return self.recall.read_with_notes(reply)
        content = self.read(reply)
        if self.memory == "transcript" and content["type"] != "invalid":
            content["reply"] = clipped(reply, LONGEST_KEPT_REPLY)
        return content

    def read_cut_off(self, brief: Json, reply: str) -> Json | None:
        """The answer in a model's reply that was cut off, where it counts all the same."""
        if self.recall and self.memory == "notes":
            return self.recall.read_cut_off(brief, reply)
        return None

    def read_without_keys(self, answer: object) -> Json:
        keys = likely_keys()
        # Text first, since reading may cut it short in the middle of a key.
        whole = redacted(answer, keys) if isinstance(answer, str) else answer
        return dict(redacted(self.read(whole), keys))


def json_length(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def object_schema(properties: Json) -> Json:
    """Closed, with every property required, as providers' strict modes demand."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def one_of(*names: str) -> Json:
    return {"type": "string", "enum": list(names)}


def as_listed(value: Any, listed: Iterable[object]) -> Any:
    """The listed name that differs from `value` only in letter case, if just one does."""
    if not isinstance(value, str):
        return value
    alike = [each for each in listed if isinstance(each, str) and each.lower() == value.lower()]
    return alike[0] if len(alike) == 1 else value
