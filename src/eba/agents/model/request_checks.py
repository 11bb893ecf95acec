"""Checks that a call was made as the user asked: with their settings, and to their model.

Inspect drops or lowers a setting that a model does not take, and at most logs a warning. A provider
may answer under a retired name with another model.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from inspect_ai.model import GenerateConfig

from eba.core.hashing import Json

_NAMES_IN_REQUESTS: dict[str, tuple[str, ...]] = {
    "best_of": (),
    "effort": (),
    "frequency_penalty": (),
    "logit_bias": (),
    "logprobs": ("response_logprobs", "include"),
    "max_tokens": ("max_completion_tokens", "max_output_tokens", "max_new_tokens"),
    "num_choices": ("n", "candidate_count"),
    "parallel_tool_calls": ("disable_parallel_tool_use",),
    "presence_penalty": (),
    "prompt_logprobs": (),
    "reasoning_effort": ("effort", "thinking_level"),
    "reasoning_mode": ("mode",),
    "reasoning_summary": ("summary",),
    "reasoning_tokens": ("budget_tokens", "thinking_budget", "max_tokens"),
    "seed": ("random_seed",),
    "stop_seqs": ("stop", "stop_sequences"),
    "temperature": (),
    "top_k": (),
    "top_logprobs": ("logprobs",),
    "top_p": ("p",),
    "verbosity": (),
}
"""Every setting that the provider must be told, with its other names. The rest steer Inspect."""
_NEEDS_NO_SENDING = {"logprobs": False, "parallel_tool_calls": True, "reasoning_summary": "none"}
_CHANGES_ITS_FORM = ("logit_bias", "logprobs", "parallel_tool_calls")
_CONTENT = {"contents", "input", "messages", "tools", "schema", "responsejsonschema"}


def unsent(config: GenerateConfig, request: Json, *, has_tools: bool) -> list[str]:
    """The names of the settings that the request does not hold as they were given."""
    given = config.model_dump(include=set(_NAMES_IN_REQUESTS), exclude_none=True)
    if not has_tools:
        given.pop("parallel_tool_calls", None)
    fields = list(_fields(request))
    held = {name for name, _ in fields} | set(map(_bare, request))
    return [name for name, value in given.items() if not _is_sent(name, value, fields)] + [
        f"extra_body.{name}" for name in config.extra_body or {} if _bare(name) not in held
    ]


def _is_sent(setting: str, value: object, fields: list[tuple[str, Any]]) -> bool:
    names = set(map(_bare, (setting, *_NAMES_IN_REQUESTS[setting])))
    sent = [each for name, each in fields if name in names]
    if value == _NEEDS_NO_SENDING.get(setting) or value in sent:
        return True
    if setting in _CHANGES_ITS_FORM:
        return any("logprobs" in str(each) or not isinstance(each, list) for each in sent)
    if setting == "reasoning_effort" and _is_effort_in_another_form(value, fields):
        return True
    return any(isinstance(each, str) and each.lower() == value for each in sent)


def _is_effort_in_another_form(effort: object, fields: list[tuple[str, Any]]) -> bool:
    """Older models take a budget of tokens, and some a switch."""
    budgets = [each for name, each in fields if name in ("budgettokens", "thinkingbudget")]
    return (0 in budgets or ("type", "disabled") in fields) if effort == "none" else any(budgets)


def _fields(request: Json) -> Iterator[tuple[str, Any]]:
    for name, value in request.items():
        if value is not None and _bare(name) not in _CONTENT:
            yield _bare(name), value
            if isinstance(value, dict):
                yield from _fields(value)


def _bare(name: str) -> str:
    return name.replace("_", "").lower()


_FILE = re.compile(r"\.(gguf|ggml|bin|safetensors|onnx|llamafile)$|^([a-z]:)?[/\\~.]")
_FAMILY = re.compile(
    r"chatgpt|claude|command|deepseek|gemini|gemma|glm|gpt|grok|kimi|llama|[a-z]+stral|o|phi|qwen"
)
_TIERS = {"air", "flash", "large", "lite", "max", "medium", "mini", "nano", "pro", "small", "turbo"}
_SAYS_NOTHING = {"beta", "chat", "exp", "instruct", "it", "latest", "meta", "preview", "v"}
_ROUTES = {"bedrock", "dev", "free", "high", "local", "low", "mlx", "prod", "staging", "vertex"}
"""What a gateway or a local server adds to a name, and the model's own answer leaves out."""
_BEDROCK = re.compile(r"(?:[a-z]+\.)+([a-z].*?)(?:-v\d(?::.*)?)?")
_TAG_OR_PRECISION = re.compile(
    r":([a-z]+|\d\d?)$|[-_:.](i?q\d|bf16|fp\d|f16|int\d|\d+bit|awq|gptq|gguf).*"
)
_EXPERTS_OR_CONTEXT = re.compile(r"-(\d+e|\d+k|4096|8192|16384|32768|131072)(?![\da-z.])")
_DATE = re.compile(r"[-_@](20\d\d-?\d\d-?\d\d|\d\d-20\d\d|[01]\d-\d\d|\d{4}|00\d)(?![\da-z.])")
_PARAMETERS = re.compile(r"[-_:](a?\d+(?:\.\d+)?[bm])(?![a-z])")


class _Name(NamedTuple):
    words: list[str]
    version: list[str]
    size: str
    date: str


def is_another_model(asked: str, answered: str) -> bool:
    """Only a name with a family and a version says which model it means.

    Any other is an alias, or the label of a deployment or a local server, and anything may answer.
    """
    if not answered or _FILE.search(answered.lower()) or "azure" in asked.lower():
        return False
    ours, its = _parts(asked), _parts(answered)
    if not (ours.words and ours.version):
        return False
    if not (_FAMILY.fullmatch(ours.words[0]) or ours.words[:1] == its.words[:1]):
        return False
    if not (its.version or any(map(_FAMILY.fullmatch, its.words))):
        return False  # A server's label for whatever it has loaded, such as "default".
    return bool(
        ours.version != its.version
        or set(ours.words) - set(its.words) - _ROUTES
        or (set(its.words) - set(ours.words)) & _TIERS
        or not (ours.size.startswith(its.size) or its.size.startswith(ours.size))
        or not _is_same_date(ours.date, its.date)
    )


def _is_same_date(ours: str, its: str) -> bool:
    """Either may lack its start. July 2025 is both 2507 and 07-25."""
    return ours.endswith(its) or its.endswith(ours) or ours == its[2:] + its[:2]


def _parts(name: str) -> _Name:
    name = name.lower().rpartition("/")[2]
    name = _TAG_OR_PRECISION.sub("", found[1] if (found := _BEDROCK.fullmatch(name)) else name)
    name = _EXPERTS_OR_CONTEXT.sub("", name)
    date, size = "".join(_DATE.findall(name)).replace("-", ""), "".join(_PARAMETERS.findall(name))
    name = _PARAMETERS.sub("", _DATE.sub("", name))
    words = [word for word in re.findall(r"[a-z]+", name) if word not in _SAYS_NOTHING]
    # "4.0" and "4-0" are "4".
    return _Name(words, [each for each in re.findall(r"\d+", name) if each.strip("0")], size, date)
