"""Joins the requests of a conversation that no one record holds whole.

A reply is regenerated, a chain forks, or a history is trimmed or rewritten. Each of those records
would count the calls that they share.
"""

from array import array
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from eba.mandates.mandate import Message, NotRecorded
from eba.traces.repeats import fingerprint, is_random
from eba.traces.trace import ABSENT, RecordedCall, Trace


class _Call(NamedTuple):
    key: int
    call: RecordedCall


_Step = _Call | Message | None
"""None is a gap."""


class _Request(NamedTuple):
    steps: "array[int]"
    keys: "array[int]"


class Branches:
    """Records belong together if they hold a call that exactly one response of the log made.

    An example in every prompt, a cached reply and a reused id are thus no sign.
    """

    def __init__(self) -> None:
        self._requests: list[_Request] = []
        self._makers: dict[int, int | None] = {}
        self._sent: dict[int, int | None] = {}
        self._results: dict[int, int | None] = {}

    def note(self, trace: Trace) -> None:
        steps, keys = fingerprint(trace).steps, array("q")
        makers = {p: id or trace.source for id, places in trace.responses for p in places}
        for place, (call, history) in enumerate(zip(trace.calls, _histories(trace), strict=True)):
            own = (history, hash(str(call.id))) if is_random(call.id) else (history,)
            keys.extend(own)
            told = call.told is not ABSENT and hash(str(call.told))
            if place not in makers and self._results.get(history) == told:
                continue  # Most calls only come again.
            with suppress(NotRecorded):
                _agree(self._sent, own[-1], hash((call.name, str(call.arguments))))
            for key in own:
                if place in makers:
                    _agree(self._makers, key, hash((makers[place], steps[0])))
                if call.told is not ABSENT:
                    _agree(self._results, key, told)
        self._requests.append(_Request(steps, keys))

    def joined(self, again: Iterable[Trace]) -> Iterator[Trace]:
        """`again` gives the noted traces once more. It is read only if some must be joined."""
        groups = {n: group for group in self._groups() if self._is_split(group) for n in group}
        held: dict[int, list[Trace]] = defaultdict(list)
        for number, trace in enumerate(again if groups else ()):
            if group := groups.get(number):
                held[group[0]].append(trace)
                if number == group[-1]:
                    yield _as_one(held.pop(group[0]))

    def _groups(self) -> Iterable[list[int]]:
        heads, first = list(range(len(self._requests))), dict[int, int]()

        def head(number: int) -> int:
            while heads[number] != number:
                heads[number] = heads[heads[number]]
                number = heads[number]
            return number

        for number, request in enumerate(self._requests):
            for key in filter(self._is_one_call, request.keys):
                heads[head(number)] = head(first.setdefault(key, number))
        groups = defaultdict(list)
        for number in range(len(heads)):
            groups[head(number)].append(number)
        return (each for each in groups.values() if len(each) > 1)

    def _is_one_call(self, key: int) -> bool:
        return self._makers.get(key) is not None and self._sent.get(key, 0) is not None

    def _is_split(self, group: list[int]) -> bool:
        """Whether its longest record lacks something that another has."""
        requests = [self._requests[number] for number in group]
        longest = max(requests, key=lambda each: len(each.steps))
        if any(each.steps[-1] != longest.steps[len(each.steps) - 1] for each in requests):
            return True
        made = filter(self._is_one_call, longest.keys)
        return any(self._results.get(key, 0) is None for key in made)


def _agree(known: dict[int, int | None], key: int, value: int) -> None:
    """None marks a key that has had several values."""
    if known.setdefault(key, value) != value:
        known[key] = None


def _histories(trace: Trace) -> list[int]:
    """For each call, the hash of all up to it. That names it, and so does a random id."""
    steps, said = fingerprint(trace).steps, [each.after_calls for each in trace.messages]
    return [steps[place + bisect(said, place)] for place in range(len(trace.calls))]


def _as_one(traces: list[Trace]) -> Trace:
    last = traces[-1]
    whole = Trace(last.file, f"{last.place} and {len(traces) - 1} more".lstrip(), last.fields)
    whole.instructions = last.instructions
    whole.has_messages = all(each.has_messages for each in traces)
    whole.replaces = frozenset(fingerprint(each).steps[-1] for each in traces)
    whole.replies = frozenset(each.messages[-1].text for each in traces if not each.ends_early)
    for trace in traces:
        whole.tools |= trace.tools
    steps, *left = map(_steps_of, traces)
    while left:  # In a log that is out of order, the next may not touch what is joined so far.
        keys = {each.key for each in _calls(steps)}
        near = (n for n, other in enumerate(left) if any(c.key in keys for c in _calls(other)))
        steps = _merged(steps, left.pop(next(near, 0)))
    for step in steps:
        if step is None:
            whole.lose()
        elif isinstance(step, _Call):
            whole.calls.append(step.call)
        else:
            whole.messages.append(step._replace(after_calls=len(whole.calls)))
    return whole


def _steps_of(trace: Trace) -> list[_Step]:
    placed: list[tuple[tuple[float, float], _Step]] = []
    placed += [((calls, said - 0.5), None) for calls, said in trace.gaps]
    for place, message in enumerate(trace.messages):
        placed.append(((message.after_calls, place), message._replace(after_calls=0)))
    for place, (call, history) in enumerate(zip(trace.calls, _histories(trace), strict=True)):
        key = hash(str(call.id)) if is_random(call.id) else history
        placed.append(((place + 0.5, 0), _Call(key, call)))
    return [step for _, step in sorted(placed, key=lambda each: each[0])]


def _merged(known: list[_Step], other: list[_Step]) -> list[_Step]:
    """They are lined up at the calls that they share. What `other` adds after those comes last."""
    steps: list[_Step] = []
    places = defaultdict(list)
    for place, step in enumerate(known):
        if isinstance(step, _Call):
            places[step.key].append((place, step))
    done = start = 0
    for end, step in enumerate(other):
        if isinstance(step, _Call):
            same = (e for e in places[step.key] if e[0] >= done and _is_same(e[1].call, step.call))
            if found := next(same, None):
                place, first = found
                steps += [*_fuller(known[done:place], other[start:end]), _completed(first, step)]
                done, start = place + 1, end + 1
    passed, new = known[done:], other[start:]
    while new and not isinstance(new[0], _Call) and new[0] in passed:
        passed = passed[passed.index(new.pop(0)) + 1 :]
    # A call must not be taken to answer what the user said in another branch.
    turn = next((each for each in new if isinstance(each, _Call) or _is_users(each)), None)
    is_unclear = isinstance(turn, _Call) and any(map(_is_users, passed))
    return [*steps, *known[done:], *[None] * is_unclear, *new]


def _fuller(one: list[_Step], other: list[_Step]) -> list[_Step]:
    """Of two accounts of the same stretch. The lesser one keeps only its calls."""
    more, less = sorted((one, other), key=lambda each: each.count(None) - len(each))
    return [*_calls(less), *more] if any(more) else min(one, other, key=len)


def _is_same(one: RecordedCall, other: RecordedCall) -> bool:
    """Even random ids are reused. A history may write the arguments anew, or lack them."""
    if ABSENT in (one.sent, other.sent):
        return True
    try:
        return one.name == other.name and one.arguments == other.arguments
    except NotRecorded:
        return one.name == other.name


def _completed(first: _Call, later: _Call) -> _Call:
    """The first result stands, since a later history may have cleared it."""
    told = later.call if first.call.told is ABSENT else first.call
    kept = later if first.call.sent is ABSENT else first
    kept.call.told, kept.call.flagged = told.told, told.flagged
    return kept


def _calls(steps: list[_Step]) -> list[_Call]:
    return [each for each in steps if isinstance(each, _Call)]


def _is_users(step: _Step) -> bool:
    return isinstance(step, Message) and step.role == "user"
