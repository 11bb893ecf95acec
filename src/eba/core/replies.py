"""Finds the JSON in a model's reply, which may have prose or a code fence around it."""

import json
import re
from typing import Any

from eba.core.hashing import Json
from eba.core.limits import DEEPEST_NESTING, LONGEST_REPLY, MOST_BROKEN_OBJECTS, is_too_deep
from eba.core.text import clipped

LONGEST_ERROR = 2000

# How harnesses and clients write a failure where the reply should be.
_ONLY_AN_ERROR = re.compile(
    r"""\[[A-Z\d _:-]*(ERROR|STOPPED|TIMEOUT|BLOCKED|FAILED)[A-Z\d _:-]*\]$
    | (?i:(api\ |connection\ )?error|none|null|overloaded|request\ timed\ out
        |rate\ limit\ (exceeded|reached)|(http\ )?([45]\d\d:?\ )?(internal\ server\ error
        |too\ many\ requests|bad\ gateway|service\ unavailable|gateway\ time-?out))\.?$
    | ([a-z_]+\.)+[A-Z]\w+(Error|Exception)\b
    | \{\s*["'](type["']:\s*["']error["'],\s*["'])?error["']\s*:
    | Traceback\ \(most\ recent\ call\ last\)
    """,
    re.VERBOSE,
)
# A real reply may open like an error too, so these count only with a word of transport.
_OPENS_LIKE_AN_ERROR = re.compile(
    r"""(?i:\[?((api|provider|http|server)[ _]?)?error(\]|:|\ code|\ generating|\ during|\ \d)
        |an\ error\ occurred|rate\ limit\ reached\ for|<(!doctype\ )?html)
    | [A-Z]\w+(Error|Exception)(:|\(['"]|$) | [45]\d\d\ [A-Z_]{5}
    """,
    re.VERBOSE,
)
_OF_TRANSPORT = re.compile(
    r"\b[45]\d\d\b|rate.?limit|quota|time(d.)?out|connect|overload|throttl|upstream|unavailable"
    r"|api.?(key|error|status)|authenticat|internal.?server|server.error|provider|request.failed",
    re.IGNORECASE,
)


def is_provider_error(text: str) -> bool:
    text = text.strip()
    if len(text) > LONGEST_ERROR:
        return False
    is_suspect = _OPENS_LIKE_AN_ERROR.match(text) and _OF_TRANSPORT.search(text)
    return bool(is_suspect or _ONLY_AN_ERROR.match(text))


def objects_in(reply: str, *, within_broken: bool = True) -> list[Json]:
    """At least one object, or a ValueError that says why there is none.

    `within_broken` also takes those that lie inside an object which is cut off.
    """
    if len(reply) > LONGEST_REPLY:
        raise ValueError(f"the reply is longer than {LONGEST_REPLY:,} characters")
    # Some servers leave a model's private reasoning, drafts and all, in front of the answer.
    answer = reply.rpartition("</think>")[2]
    if answer.lstrip().startswith("<think>"):
        raise ValueError("the reply ends within its reasoning")
    if objects := _json_objects(answer, within_broken):
        return objects
    raise ValueError("the reply holds no complete JSON object")


def _json_objects(text: str, within_broken: bool) -> list[Json]:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_contradictions)
    objects, end, broken = [], 0, 0
    for opening in re.finditer(r'\{\s*["}]', text):
        if opening.start() >= end:
            try:
                found, end = decoder.raw_decode(text, opening.start())
            except json.JSONDecodeError as error:
                # Each attempt may read to the end of the reply.
                if (broken := broken + 1) > MOST_BROKEN_OBJECTS:
                    cause = f"the reply holds more than {MOST_BROKEN_OBJECTS} broken JSON objects"
                    raise ValueError(cause) from None
                end = end if within_broken else error.pos
                continue
            except (ValueError, RecursionError):
                return []
            if is_too_deep(found):
                raise ValueError(f"the reply is nested more than {DEEPEST_NESTING} levels deep")
            objects.append(found)
    return objects


def _without_contradictions(pairs: list[tuple[str, Any]]) -> Json:
    fields = dict(pairs)
    contradicts = any(fields[key] != value for key, value in pairs if value == value)
    return {"type": None} if contradicts else fields


def shown(value: object) -> str:
    """A short form of a value, without memory addresses, which would differ between runs."""
    try:
        text = json.dumps(value, default=lambda part: f"<{type(part).__name__}>")
    except (TypeError, ValueError, RecursionError):
        text = f"<{type(value).__name__}>"
    return "None" if value is None else clipped(text, 300)
