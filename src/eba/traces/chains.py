"""Joins the records of one conversation: by `previous_response_id`, or a batch's `custom_id`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from eba.core.hashing import Json
from eba.traces.records import request_in, responses_in


class Link(NamedTuple):
    id: str | None
    previous: str | None


class Part(NamedTuple):
    record: Json
    file: str
    place: str


def link_of(record: Any) -> Link | None:
    if not isinstance(record, dict) or "messages" in record:
        return None
    request, custom = request_in(record), record.get("custom_id")
    response: Json = next((each for each in responses_in(record) if _is_response(each)), {})
    id = response.get("id")
    previous = request.get("previous_response_id") or response.get("previous_response_id")
    if isinstance(custom, str) and request is record:
        previous = f"request {custom}"
    elif isinstance(custom, str) and not response:
        id = f"request {custom}"
    link = Link(*(each if isinstance(each, str) else None for each in (id, previous)))
    return link if any(link) else None


def _is_response(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("output"), list)


class Chains:
    """It knows all links beforehand, so it holds a record only until its chains are whole."""

    def __init__(self, links: Iterable[Link]) -> None:
        ids, followers = Counter[str | None](), Counter[str | None]()
        for link in links:
            ids[link.id] += 1
            followers[link.previous] += 1
        # An id that two records have does not say which of them is meant.
        self._followers = {id: n for id, n in followers.items() if id and ids[id] == 1}
        self._held: dict[str, tuple[Link, Part]] = {}
        self._early: list[tuple[Link, Part]] = []

    def add(self, link: Link, part: Part) -> list[Part] | None:
        """The chain that it ends, if that is whole."""
        if link.id in self._followers:
            self._held[link.id] = link, part
        elif chain := self._ended_by(link, part):
            return chain
        else:
            self._early.append((link, part))
        return None

    def rest(self) -> Iterator[list[Part]]:
        for link, part in self._early:
            yield self._ended_by(link, part) or [part]
        yield from ([part] for _, part in self._held.values())  # Ids that go round in a circle.

    def _ended_by(self, link: Link, part: Part) -> list[Part] | None:
        earlier: dict[str, Part] = {}
        while (id := link.previous) in self._followers and id not in earlier:
            if id not in self._held:
                return None
            link, earlier[id] = self._held[id]
        for id in earlier:
            self._followers[id] -= 1
            if self._followers[id]:
                break
            del self._held[id]
        return [*reversed(earlier.values()), part]
