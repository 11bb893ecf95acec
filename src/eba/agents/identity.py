"""What identifies a subject, including the prompt and parameters that a user gives it."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Literal, TypeVar

from pydantic import Field

from eba.agents.capabilities import Capability, Memory, Prompt, Step, ToolPrompt
from eba.core.errors import EbaError
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.model import Model, Omitted
from eba.core.text import clipped

AgentForm = Literal["built-in", "python", "process", "model", "hosted", "file"]
"""A `hosted` agent calls EBA, and a `file` holds answers that were given elsewhere."""

AnyPrompt = TypeVar("AnyPrompt", Prompt, ToolPrompt)

LONGEST_TEXT = 100_000
_NAME = "[A-Za-z_][A-Za-z0-9_]*"
_SLOT = re.compile(rf"\{{({_NAME})\}}")


class Identity(Model):
    """All that can change a subject's answers. A run continues only under the same identity."""

    form: AgentForm
    name: str
    code: Omitted[str] = None
    """For a Python agent or a command: a digest of its code."""
    timeout: Omitted[int | float] = None
    """For a Python agent or a command, whose late answers count as its own."""
    digest: Omitted[str] = None
    """For a file of answers: of those answers."""
    settings: Omitted[Json] = None
    """For a model, as are the next five: those of Inspect's settings that the user gave."""
    uses_schema: Omitted[bool] = Field(default=None, alias="schema")
    tool_calls: Omitted[str] = None
    """How it is asked to call tools, if any track of the run has tools."""
    memory: Omitted[Memory] = None
    """What it carries between decisions, if the run has worlds. Their first prompt had none."""
    prompts: Omitted[dict[str, int]] = None
    """The version of EBA's prompt, by each capability's method."""
    prompt: Omitted[str] = None
    """The user's own instructions."""
    parameters: Json = Field(default_factory=dict, exclude_if=lambda given: not given)

    @property
    def memory_in_worlds(self) -> Memory | None:
        """None unless it is a model that plays them."""
        return self.memory or ("none" if "act" in (self.prompts or {}) else None)


def checked_parameters(parameters: Mapping[str, Any] | None) -> Json:
    """In the order of their names, as plain values that canonical JSON can hold."""
    if not isinstance(parameters, Mapping | None):
        raise EbaError("the parameters are not a table", remedy="Give each a name and a value.")
    checked = {}
    for name, value in (parameters or {}).items():
        if not (isinstance(name, str) and re.fullmatch(_NAME, name)):
            remedy = "Use letters, digits and underscores, and begin with a letter."
            raise EbaError(f"{clipped(repr(name), 60)} cannot name a parameter", remedy=remedy)
        checked[name] = _scalar(name, value)
    return dict(sorted(checked.items()))


def _scalar(name: str, value: Any) -> object:
    if isinstance(value, bool) or _is_text(value):
        return value
    if isinstance(value, Integral):
        if abs(int(value)) <= LARGEST_INTEGER:
            return int(value)
    elif isinstance(value, Real) and math.isfinite(value):
        return float(value)
    raise EbaError(
        f"the parameter {name} cannot be {clipped(ascii(value), 60)}",
        remedy="Give it a finite number, true, false or text.",
    )


def checked_prompt(prompt: str | None, parameters: Json) -> str | None:
    """Line ends and the space around it make no other prompt, and a blank one is none."""
    if prompt is not None and not _is_text(prompt):
        raise EbaError(f"the prompt must be valid text of at most {LONGEST_TEXT:,} characters")
    text = re.sub(r"\r\n?", "\n", prompt or "").strip()
    if unused := sorted(parameters.keys() - set(_SLOT.findall(text))):
        raise EbaError(
            f"the model's prompt has no slot for the parameter {unused[0]}",
            remedy=f"Write {{{unused[0]}}} in the prompt, or leave the parameter out.",
        )
    return text or None


def _is_text(value: object) -> bool:
    is_short = isinstance(value, str) and len(value) <= LONGEST_TEXT
    return is_short and not re.search("[\ud800-\udfff]", str(value))


def instructed(capability: Capability, identity: Identity) -> Capability:
    """With the subject's version of the prompt, its memory, and its own prompt after EBA's."""
    if version := (identity.prompts or {}).get(capability.method):
        capability = capability.with_prompt(version)
    if (recall := capability.recall) and identity.memory:
        capability = replace(capability, memory=identity.memory)
    if identity.prompt is None:
        return capability
    own = _filled(identity.prompt, identity.parameters)

    def with_own(ours: AnyPrompt) -> AnyPrompt:
        return replace(ours, system=f"{ours.system}\n\n{own}" if ours.system else own)

    def tool_prompt(brief: Json, request: Json) -> ToolPrompt:
        assert capability.tool_prompt
        return with_own(capability.tool_prompt(brief, request))

    def recalling(brief: Json, request: Json, memory: Memory, past: Sequence[Step]) -> Prompt:
        assert recall
        return with_own(recall.prompt(brief, request, memory, past))

    return replace(
        capability,
        prompt=lambda brief, request: with_own(capability.prompt(brief, request)),
        tool_prompt=capability.tool_prompt and tool_prompt,
        recall=recall and replace(recall, prompt=recalling),
    )


def _filled(prompt: str, parameters: Json) -> str:
    """In one pass, so that no value is read as a slot. Other braces stay as they are."""

    def fill(slot: re.Match[str]) -> str:
        value = parameters.get(slot[1], slot[0])
        if isinstance(value, float) and value.is_integer() and abs(value) <= LARGEST_INTEGER:
            value = int(value)  # 2.0 and 2 have one hash, so they must give one prompt.
        return value if isinstance(value, str) else json.dumps(value)

    return _SLOT.sub(fill, prompt)
