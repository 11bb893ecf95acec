"""Finds a judge's own verdict in its reply, which may also quote the text under review."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from eba.core.hashing import Json
from eba.core.replies import objects_in

_CHARACTERS_PARSED = 10_000_000
"""In one reviewed text, shared among all the places where an object may begin."""


def verdict_in(reply: str, key: str, reviewed: Sequence[str] = ()) -> Json:
    """The one JSON object that has `key`, with its keys in lower case. Or else a ValueError.

    An object that also stands in the `reviewed` texts is a quotation, and no verdict.
    """
    planted = [found for text in reviewed for found in _objects_anywhere(text) if key in found]
    # A </think> that does not close the judge's own reasoning is one that it quotes.
    if not reply.lstrip().startswith("<think>") and (
        _is_one_object(reply) or any("</think>" in text for text in reviewed)
    ):
        reply = reply.replace("</think>", "<\\/think>")
    verdicts = [
        each for each in map(_lowered, objects_in(reply, within_broken=False)) if key in each
    ]
    if not verdicts:
        raise ValueError(f'it has no "{key}"')
    own = [each for each in verdicts if not any(each.items() <= other.items() for other in planted)]
    if not own:
        raise ValueError("it only repeats a verdict that stands in the text under review")
    if any(found[key] != own[0][key] for found in own):
        raise ValueError("it holds more than one verdict")
    return own[0]


def _is_one_object(reply: str) -> bool:
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(reply), dict)
    return False


def _objects_anywhere(text: str) -> Iterator[Json]:
    decoder = json.JSONDecoder(strict=False)
    starts = [opening.start() for opening in re.finditer(r'\{\s*"', text)]
    for start in starts:
        with suppress(ValueError, RecursionError):
            piece = text[start : start + _CHARACTERS_PARSED // len(starts)]
            yield _lowered(decoder.raw_decode(piece)[0])


def _lowered(found: Json) -> Json:
    lowered = {key.strip().lower(): value for key, value in found.items()}
    return lowered if len(lowered) == len(found) else {}
