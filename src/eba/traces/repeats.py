"""Finds records of one and the same conversation, so that none of its calls counts twice.

Gateways log each request, and each request repeats all that came before it.
"""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eba.traces.trace import Trace

_CONVERSATION_IDS = ("conversation_id", "session_id", "thread_id")
_OF_A_REQUEST = frozenset(("response", "choices", "output", *_CONVERSATION_IDS))


class Fingerprint(NamedTuple):
    """It holds within one process."""

    steps: "array[int]"
    """The hash of all up to each message and call."""
    own_id: object
    has_random_id: bool
    is_request: bool
    replaces: frozenset[int]


def is_random(id: object) -> bool:
    """A call's id of this length is no counter, so two records that share it share the call."""
    return len(str(id)) >= 16


@lru_cache(maxsize=1)  # The reader of requests asks, and then its caller.
def fingerprint(trace: Trace) -> Fingerprint:
    fields, calls, steps = trace.fields, trace.calls, array("q")
    so_far, done = hash(str([fields.get(key) for key in _CONVERSATION_IDS])), 0
    for message in (*trace.messages, None):
        until = message.after_calls if message else len(calls)
        while done < until:
            call, done = calls[done], done + 1
            steps.append(so_far := hash((so_far, str(call.id), call.name, str(call.sent))))
        if message:
            steps.append(so_far := hash((so_far, message)))
    has_random_id = bool(calls) and is_random(calls[0].id)
    own_id = None if trace.fields.get("id") is None else trace.id
    is_request = bool(trace.responses) or not _OF_A_REQUEST.isdisjoint(fields)
    return Fingerprint(steps or array("q", [0]), own_id, has_random_id, is_request, trace.replaces)


def repeated(prints: Sequence[Fingerprint]) -> set[int]:
    """The places of those that another one replaces, continues, or repeats under the same id."""
    replaced = {end for each in prints for end in each.replaces}
    left = [p for p, each in enumerate(prints) if each.replaces or each.steps[-1] not in replaced]
    found = {left[place] for place in _continued([prints[place] for place in left])}
    return found | set(range(len(prints))).difference(left)


def _continued(prints: Sequence[Fingerprint]) -> set[int]:
    found, seen = set(), set()
    for place, each in enumerate(prints):
        if each.own_id is not None:
            if (key := (each.own_id, each.steps[-1])) in seen:
                found.add(place)
            seen.add(key)
    ends = np.array([each.steps[-1] for each in prints], dtype=np.int64)
    inner = np.frombuffer(b"".join(each.steps[:-1].tobytes() for each in prints), np.int64)
    continued = set(np.intersect1d(ends, inner).tolist())
    earlier = [p for p, each in enumerate(prints) if each.steps[-1] in continued and p not in found]
    # Two conversations can begin alike by chance, so there must be a sign that they are one.
    has_proof = any(prints[place].has_random_id for place in earlier)
    whole = (each for each in prints if each.steps[-1] not in continued) if earlier else ()
    room, ids = Counter[int](), set()
    for each in whole:
        shared = continued.intersection(each.steps)
        room.update(shared)
        ids |= {(each.own_id, step) for step in shared if each.own_id is not None}
    for place in earlier:
        each = prints[place]
        end = each.steps[-1]
        is_likely = (has_proof or each.is_request) and room[end] > 0
        if each.has_random_id or (each.own_id, end) in ids or is_likely:
            room[end] -= 1
            found.add(place)
    return found
