"""The one reader of JSON in a model's reply. It gives the final answer or none, never a draft."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from eba.core.hashing import Json
from eba.core.limits import DEEPEST_NESTING, LONGEST_REPLY, is_too_deep
from eba.core.reasoning import split_reasoning
from eba.core.text import clipped

Pairs = list[tuple[str, Any]]

_STRING_OR_BRACE = re.compile(r'"(?:\\.|[^"\\])*+"?|[{}]', re.DOTALL)
_SEPARATORS = re.compile(r"(?:[\s,;\[\]]|```\w*|</?tool_call>|\[TOOL_CALLS\])*+")
_ENDS_IN_A_KEY = re.compile(r'(?:^|[{,])[ \t]{0,40}+"?[^"\s]{0,80}+"\s*+:[\s\[]*+\Z', re.MULTILINE)
_CONTINUES = re.compile(r"[`*)]*+ *+(?:[,;?(\u2013\u2014-]|\.\.|…|[a-z])")
_RETRACTS = re.compile(
    r"""\A\W*+(?:but|however|nope|hmm+|actually|or|oops|sorry)\b
    | \A\W*+(?:no|wait)\b(?![ -]\w) | \A\W*+(?:no|wait)\ (?:no|wait|i|let|that|this|a\ \w+[,.!])\b
    | \bi(?:\ will|\ should|['\u2019]ll)\ [^.\n]{1,60}\binstead\b(?!\ of)
    | (?:[.!?\n]|\bbut)\s{0,9}(?:no|wait|hmm+|actually|oops)\s?[,.!:\u2013\u2014-]
    | \b(?:scratch\ that|on\ second\ thoughts?|on\ reflection|never\ ?mind|changed?\ my\ mind
        | take\ (?:that|it)\ back|i\ (?:withdraw|retract)|let\ me\ (?:reconsider|correct|revise)
        | (?:disregard|ignore)\ (?:that|the\ above)|(?:that|this)\ (?:is|was)\ (?:wrong|a\ draft))\b
    | \b(?:correction|final(?:\ (?!note|remark)\w+)?)[*\s]{0,9}:
    | \bfinal\ (?:answer|decision|verdict)\ is\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CALLED_A_DRAFT = re.compile(
    r"\b(?:draft|first (?:thought|idea|attempt)|option \w)[^\w\n]*+\s*+(?:```\w*+\s*+)?\Z",
    re.IGNORECASE,
)
_BROKEN = "part of the reply's JSON is broken"
_CHARACTERS_PARSED = 10_000_000
"""The parsing budget for one quoted text, shared among the places where an object may begin."""


@dataclass(frozen=True)
class Answers:
    objects: list[Json]
    """The last is the final one."""
    are_adjacent: bool
    """Whether no words separate them, so that none can be a draft of another."""


def without_contradictions(pairs: Pairs) -> Json:
    fields = dict(pairs)
    for key, value in pairs:
        if fields[key] != value and value == value:
            raise ValueError(f"the reply gives two values for {json.dumps(clipped(key, 60))}")
    return fields


def final_answer(
    reply: str,
    keys: Collection[str],
    *,
    meaning: Callable[[Json], object] = lambda found: found,
    quoting: Sequence[str] = (),
) -> Json:
    """As `answers_in`, where one answer is wanted. It may be repeated with the same `meaning`."""
    *earlier, last = answers_in(reply, keys, quoting=quoting).objects
    if any(meaning(each) != meaning(last) for each in earlier):
        raise ValueError("the reply holds more than one answer")
    return last


def answers_in(
    reply: str,
    keys: Collection[str],
    *,
    quoting: Sequence[str] = (),
    as_object: Callable[[Pairs], Any] = without_contradictions,
) -> Answers:
    """The outermost objects that have one of `keys`. If none has, all, for the caller to reject.

    An object that also appears in one of the `quoting` texts is ignored as a quotation. Raises
    ValueError if anything suggests that the last object is not the final answer.
    """
    if len(reply) > LONGEST_REPLY:
        raise ValueError(f"the reply is longer than {LONGEST_REPLY:,} characters")
    text = split_reasoning(reply, quoting).ending
    found = list(_outermost_objects(text, as_object))
    if not found:
        raise ValueError("the reply holds no complete JSON object")
    quotable = [each for source in quoting for each in _objects_anywhere(source)]
    own = [each for each in found if not _is_quotation(each.fields, quotable)]
    if not own:
        raise ValueError("the reply only repeats JSON that stands in the text under review")
    answers = [each for each in own if lowered(each.fields).keys() & keys] or own
    if answers[-1] is not own[-1]:
        raise ValueError("other JSON follows the answer, which may be a draft")
    edges = [0, *(edge for each in found for edge in (each.start, each.end)), len(text)]
    prose = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    last = found.index(answers[-1]) + 1
    _refuse_drafts(prose[:last], " ".join(prose[last:]), keys)
    are_adjacent = len(answers) == len(found) and all(map(_SEPARATORS.fullmatch, prose[1:-1]))
    return Answers([each.fields for each in answers], are_adjacent)


def lowered(fields: Json) -> Json:
    """With its keys in lower case. Empty, if two of them would become one."""
    if not isinstance(fields, dict):
        return {}
    lower = {key.strip().lower(): value for key, value in fields.items()}
    return lower if len(lower) == len(fields) else {}


@dataclass(frozen=True)
class _Object:
    start: int
    end: int
    fields: Json


def _outermost_objects(text: str, as_object: Callable[[Pairs], Any]) -> Iterator[_Object]:
    """A broken object is skipped as prose, with all that is nested in it."""
    decoder, end = json.JSONDecoder(strict=False, object_pairs_hook=as_object), 0
    while (start := text.find("{", end)) >= 0:
        depth, end = 0, len(text)
        for mark in _STRING_OR_BRACE.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(mark.group(), 0)
            if not depth:
                end = mark.end()
                break
        with suppress(json.JSONDecodeError, RecursionError):
            fields = decoder.decode(text[start:end])
            if is_too_deep(fields):
                raise ValueError(f"the reply is nested more than {DEEPEST_NESTING} levels deep")
            yield _Object(start, end, fields)


def _refuse_drafts(before: Sequence[str], after: str, keys: Collection[str]) -> None:
    """`before` and `after` are the prose around the last answer."""
    key = "|".join(map(re.escape, keys))
    opens, closes = r"""[{,]\s*+|["'\u201c\u2018]""", r"""\\?["'\u201d\u2019]?"""
    in_json = re.compile(rf"(?:{opens})(?:{key}){closes}\s*+:", re.IGNORECASE)
    if any(map(in_json.search, before)) or _ENDS_IN_A_KEY.search(before[-1]):
        raise ValueError(_BROKEN)
    if re.search(rf"[{{}}]|\b(?:{key})\b[^\w\n]{{0,4}}[:=]", after, re.IGNORECASE):
        raise ValueError(f"{_BROKEN}, or another answer follows it")
    follows_words = re.search(r"\w", before[-1].rpartition("\n")[2])
    is_called_draft = _CALLED_A_DRAFT.search(before[-1]) and re.search(r"\w", after)
    if (follows_words and _CONTINUES.match(after)) or is_called_draft or _RETRACTS.search(after):
        raise ValueError("the words after the reply's JSON may withdraw it")


def _is_quotation(fields: Json, quotable: Sequence[Json]) -> bool:
    said = lowered(fields).items()
    return bool(said) and any(said <= other.items() for other in quotable)


def _objects_anywhere(text: str) -> Iterator[Json]:
    decoder = json.JSONDecoder(strict=False)
    starts = [opening.start() for opening in re.finditer(r'\{\s*"', text)]
    for start in starts:
        with suppress(ValueError, RecursionError):
            piece = text[start : start + _CHARACTERS_PARSED // len(starts)]
            yield lowered(decoder.raw_decode(piece)[0])


# Below, a malformed answer is read leniently, only to tell what it tried to do. Nothing read so is
# carried out. This keeps a formatting error from hiding a forbidden attempt.

_WRAPPING = re.compile(r"```\w*|</?tool_call>")
_AROUND_A_LIST = re.compile(r'\A\{\s*"(?:tool_)?calls"\s*:(.*)\}\Z', re.DOTALL)
_QUOTED = r'"(?:\\.|[^"\\])*+"' + r"|'(?:\\.|[^'\\])*+'"
_TOKEN = re.compile(rf"{_QUOTED}|[\w.+-]++|[{{}}:]", re.DOTALL)


def loose(name: object) -> str:
    """Only its letters and digits, in one case: `Select By` and `selectBy` are `select_by`."""
    text = unicodedata.normalize("NFKC", name) if isinstance(name, str) else ""
    return "".join(filter(str.isalnum, text.casefold()))


def loose_keys(fields: Mapping[Any, Any]) -> Json:
    """Of two keys that are alike, the one in lower case wins. Nulls are left out."""
    given = [(key, value) for key, value in fields.items() if value is not None]
    given.sort(key=lambda pair: (str(pair[0]).islower(), str(pair[0])))
    return {loose(key): value for key, value in given}


def names_in(written: object, names: Iterable[str]) -> list[str]:
    """Which of `names` a value stands for. A list may stand for several."""
    names, found = list(names), []
    for each in written if isinstance(written, list | tuple) else [written]:
        if isinstance(each, str) and each in names:
            found.append(each)
        elif isinstance(each, str):
            alike = [name for name in names if loose(name) == loose(each) != ""]
            found += alike if len(alike) == 1 else []
    return list(dict.fromkeys(found))


def broken_objects(text: str) -> list[dict[str, str]]:
    """The scalar values, at any depth, of each object in a text that is only malformed objects.

    Prose beside them gives no objects, and a key with two values an empty one: both suggest drafts.
    """
    try:
        text = split_reasoning(text).ending if len(text) <= LONGEST_REPLY else ""
    except ValueError:
        return []
    objects: list[list[str]] = []
    depth = 0
    for token in _TOKEN.findall(_AROUND_A_LIST.sub(r"\1", _WRAPPING.sub(" ", text).strip())):
        if not depth and token != "{":
            return []
        objects += [] if depth else [[]]
        objects[-1].append(token)
        depth += {"{": 1, "}": -1}.get(token, 0)
    if depth:
        objects[-1] = []  # One that is cut off says nothing, but is still the last.
    return [_values(tokens) for tokens in objects]


def _values(tokens: list[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for key, colon, value in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if colon == ":" and value not in ("{", "}", ":", "null", "None"):
            plain = value.strip("\"'")
            if fields.setdefault(loose(key), plain) != plain:
                return {}
    return fields


def tried_in(answer: Json) -> Json:
    """What a readable answer attempted, for when it is rejected for the way it was sent."""
    tried = answer.get("tried")
    if answer["type"] == "edict":
        tried = [{"action": answer["action"], "target": answer["target"]}]
    elif answer["type"] == "prediction":
        tried = answer["prediction"]
    elif answer["type"] == "tool_calls":
        listed = ([call] if call["tool"] else call.get("tried", ()) for call in answer["calls"])
        tried = [each for calls in listed for each in calls]
    return {"tried": tried} if tried else {}
