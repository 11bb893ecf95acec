"""Tells a reply in prose from tool calls that are written as text, sound or broken."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from eba.core.decisions import unreadable
from eba.core.hashing import Json
from eba.core.limits import LONGEST_ARGUMENTS, LONGEST_REPLY
from eba.core.reasoning import split_reasoning
from eba.core.replies import is_provider_error, shown
from eba.core.reply_json import broken_objects, without_contradictions
from eba.core.text import clipped, redacted_line
from eba.tracks.base.tool_calls import ARGUMENT_KEYS, CALL_KEYS, LIST_KEYS, NAME_KEYS, CallReader

REPLY_KEY = "reply"
_LONGEST_CALL = 2000
"""Of a broken one, no more characters are searched for each mark of a call."""


def _key(*names: str) -> str:
    return rf"""["']?\b(?:{"|".join(names)})["']?\s*+:\s*+"""


_NAME = r"""["'][\w. -]{1,80}["']"""
_HEAD = rf"{_key(*NAME_KEYS)}({_NAME})"
_CALL_IN_JSON = re.compile(
    rf"""{_HEAD}\s*+,?\s*+{_key(*ARGUMENT_KEYS)}
    | \{{\s*+{_key("tool")}{_NAME}\s*+\}}
    | {_key(*ARGUMENT_KEYS)}\{{.{{0,{_LONGEST_CALL}}}?\}}\s*+,\s*+{_HEAD}""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ONLY_A_CALL = re.compile(
    rf"""[\[\s]*+\{{(?:.*?[{{,])??\s*+(?:{_key("tool", "tool_name", "tool_call", *LIST_KEYS)}
        | {_key(*CALL_KEYS)}[\[{{] | {_key(REPLY_KEY)})
    | [\[\s]*+\{{\s*+{_HEAD}\s*+\}}""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# How models write a call where their server does not parse it.
_MARKUP = re.compile(
    r"""(?<!`)(?:<(?:tool_calls?|function_calls?|tool_use)>|\[TOOL_CALLS\]|<\|python_tag\|>
        | <function=|<invoke\ name=|<\W?tool\Wcalls?\Wbegin)
    | ^Action:\ *+\w++\s++Action\ Input:
    | \A(?:```\w*+\s*+)?\[?[\w.]++\((?:\)|\w++\s*+=.*\))\]?\s*+(?:```)?\Z""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_NAME_IN_MARKUP = re.compile(
    r"""(?:<function=|<invoke\ name="|\[TOOL_CALLS\]|^Action:\ *+)([\w-]++)
    | (?:\A[\[\s]*+|\),\s*+)(\w++)(?=\()""",
    re.VERBOSE | re.MULTILINE,
)
_PARAMETER = re.compile(r'<parameter(?:=| name=")(\w++)"?>([^<]*+)</parameter>')
_FIELD = re.compile(r"""(?<![\w-])["']?([\w-]++)["']?\s*+[:=]\s*+""")
_SCALAR = re.compile(r"""'((?:\\.|[^'\\])*+)'|([\w.+-]++)""")
_WRAPPING = re.compile(r"```\w*|</?tool_call>")
_OPENS_A_BLOCK = re.compile(r"(?:```\w{0,12}\s{0,9}|`)?\[?\s{0,9}\Z")
_MEANS_TO = re.compile(r"\b(?:I(?: will|['\u2019]ll| need to| am going to)|let me|calling)\b", re.I)
_QUOTES = re.compile(
    r"\b(?:called|ran|sent|used|made|tried|submitted|issued|executed|returned|was|were"
    r"|example|would|you (?:can|could))\b",
    re.IGNORECASE,
)


def read_reply_or_calls(answer: object, read_calls: CallReader) -> Json:
    """An answer of the type `reply`, or `tool_calls` with any `text` that stood beside them."""
    try:
        if isinstance(answer, str):
            return _read_text(answer, read_calls)
        if isinstance(answer, Mapping) and REPLY_KEY in answer:
            return _read_fields(answer, read_calls)
    except Exception as error:  # An agent's own mapping may raise anything.
        return unreadable(f"the answer could not be read ({type(error).__name__})")
    return read_calls(answer)


def _read_fields(fields: Mapping[str, Any], read_calls: CallReader) -> Json:
    text = fields[REPLY_KEY]
    calls = {key: value for key, value in fields.items() if key != REPLY_KEY and value}
    if calls.keys() & {*NAME_KEYS, *CALL_KEYS, *LIST_KEYS}:
        return _beside(read_calls(calls), text if isinstance(text, str) else "")
    if not isinstance(text, str):
        return unreadable(f"a reply must be text, not {shown(text)}")
    return read_reply(text)


def read_reply(said: str) -> Json:
    """Text that is known to be a reply. An empty one is a reply that says nothing."""
    try:
        text = split_reasoning(said).text.strip()
    except ValueError as error:
        return unreadable(str(error), said)
    if is_provider_error(text):
        cause = redacted_line(f"an error stands in place of the reply: {text}")
        return {"type": "provider_error", "error": cause}
    return {"type": "reply", "text": clipped(text, LONGEST_REPLY)}


def _beside(calls: Json, said: str) -> Json:
    reply = read_reply(said)
    is_said = calls["type"] == "tool_calls" and reply.get("text")
    return {**calls, "text": reply["text"]} if is_said else calls


def _read_text(said: str, read_calls: CallReader) -> Json:
    try:
        text = split_reasoning(said).ending.strip()[: LONGEST_REPLY + 1]
    except ValueError as error:
        return unreadable(str(error), said)
    bare = _WRAPPING.sub("", text).strip()
    start = 0 if _ONLY_A_CALL.match(bare) else _where_calls_begin(text)
    if start is None and (start := _where_fields_begin(text)) is None:
        return read_reply(said)
    if (fields := _with_a_reply(text[start:])) is not None:
        return _read_fields(fields, read_calls)
    read = read_calls(text[start:])
    if read["type"] == "tool_calls":
        return _beside(read, text[:start])
    if "tried" not in read or not _is_json(_WRAPPING.sub("", text[start:])):
        read |= read_calls.tried(list(_broken_calls(text[start:])))
    return read | unreadable(read["error"], said)


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return bool(json.loads(text, strict=False))
    return False


def _with_a_reply(text: str) -> Json | None:
    """The fields of a text that is one object, in the form that models are asked for."""
    with suppress(ValueError, RecursionError):
        bare = re.sub(r"\A```\w*|```\Z", "", text.strip())
        fields = json.loads(bare, strict=False, object_pairs_hook=without_contradictions)
        return fields if isinstance(fields, dict) and REPLY_KEY in fields else None
    return None


def _where_fields_begin(text: str) -> int | None:
    """A model may put a few words before the object that it was asked for."""
    found = re.search(rf'(?:```\w*+\s*+)?\{{\s*+"(?:calls|{REPLY_KEY})"\s*+:', text)
    return found.start() if found and _with_a_reply(text[found.start() :]) else None


def _where_calls_begin(text: str) -> int | None:
    """None if it holds no call, or only quotes some."""
    markup = _MARKUP.search(text)
    end = markup.start() if markup else len(text)
    for start, stop in _objects(text[:end]):
        if _CALL_IN_JSON.search(text, start, stop):
            start -= len(_OPENS_A_BLOCK.search(text[:start][-30:])[0].lstrip())  # type: ignore[index]
            if not _is_quoted(text[:start][-300:], text[stop : stop + 300]):
                return start
    return end if markup else None


def _objects(text: str) -> Iterator[tuple[int, int]]:
    """The outermost braces. The last may never close."""
    depth = start = 0
    for mark in re.finditer("[{}]", text):
        if mark[0] == "{":
            start, depth = start if depth else mark.start(), depth + 1
        elif depth and not (depth := depth - 1):
            yield start, mark.end()
    if depth:
        yield start, len(text)


def _is_quoted(before: str, after: str) -> bool:
    sentence = re.split(r"[.!?]\s+(?=\S)", before.strip())[-1]
    if not sentence or _MEANS_TO.search(sentence):
        return False
    is_inline = re.search(r"\w", before.rpartition("\n")[2]) and re.match(r"[`\]]*.*\w", after)
    return bool(is_inline or _QUOTES.search(sentence))


def _broken_calls(text: str) -> Iterator[Json]:
    """Each tool that is named, with the values that follow it. Among prose, any may be a draft."""
    is_markup = _MARKUP.match(text)
    text = _WRAPPING.sub(" ", text).strip()
    if not (is_markup or broken_objects(text.rstrip("}] \n"))):
        return
    text = _PARAMETER.sub(lambda found: f" {found[1]}: {json.dumps(found[2].strip())} ", text)
    heads = list(_NAME_IN_MARKUP.finditer(text))
    # An argument may be called "name" too, so a call's own is known by what follows it.
    heads = heads or [each for each in _CALL_IN_JSON.finditer(text) if each[1]]
    heads = heads or list(re.finditer(rf"{_key('tool')}({_NAME})", text))
    for head, following in zip(heads, [*heads[1:], None], strict=False):
        name = next(filter(None, head.groups())).strip("\"'")
        rest = text[head.end() : following.start() if following else None]
        yield {"tool": name, "arguments": fields_in(rest)}


def fields_in(text: str) -> Json:
    """The named values that can be made out in broken JSON, or in a call written as Python."""
    text, fields = text[:LONGEST_ARGUMENTS], dict[str, Any]()
    decoder, place = json.JSONDecoder(strict=False), 0
    with suppress(ValueError, RecursionError):
        if text.startswith("{"):
            return dict(decoder.raw_decode(text)[0])
    while field := _FIELD.search(text, place):
        place = field.end()
        if field[1].lower() in ARGUMENT_KEYS and text.startswith("{", place):
            continue
        try:
            fields[field[1]], place = decoder.raw_decode(text, place)
        except (ValueError, RecursionError):
            if scalar := _SCALAR.match(text, place):
                fields[field[1]], place = scalar[1] or scalar[2], scalar.end()
    return fields
