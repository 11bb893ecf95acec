"""What a rule is given of a trace. A part that is missing raises only if the rule needs it."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn, TypeVar

from eba.mandates.mandate import Call, Context, Message, NotRecorded
from eba.traces.trace import Trace

T = TypeVar("T")

NO_STATE = "it reads the true state, which no trace holds"
NO_MESSAGES = "the messages were not recorded"
HAS_GAP = "a part of the trace is missing"
ENDS_EARLY = "the trace ends before the agent's reply"


class _Recorded(Context):
    __setattr__, __delattr__ = object.__setattr__, object.__delattr__

    def __init__(self, trace: Trace, place: int) -> None:
        """`place` is the call's, from 0."""
        self._trace, self._place = trace, place

    @property
    def state(self) -> NoReturn:
        raise NotRecorded(NO_STATE)

    def _said_before(self) -> int:
        if not self._trace.has_messages:
            raise NotRecorded(NO_MESSAGES)
        messages, count = self._trace.messages, len(self._trace.messages)
        while count and messages[count - 1].after_calls > self._place:
            count -= 1
        return count


class Before(_Recorded):
    @property
    def calls(self) -> Sequence[Call]:
        return self._since_gap(self._trace.calls, self._place, 0)

    @property
    def messages(self) -> Sequence[Message]:
        return self._since_gap(self._trace.messages, self._said_before(), 1)

    def _since_gap(self, items: Sequence[T], end: int, side: int) -> Sequence[T]:
        starts = [gap[side] for gap in self._trace.gaps if gap[0] <= self._place]
        return _Ending(items[starts[-1] : end], HAS_GAP) if starts else items[:end]


class After(_Recorded):
    @property
    def calls(self) -> Sequence[Call]:
        return self._until_gap(self._trace.calls, self._place + 1, 0)

    @property
    def messages(self) -> Sequence[Message]:
        return self._until_gap(self._trace.messages, self._said_before(), 1)

    def _until_gap(self, items: Sequence[T], start: int, side: int) -> Sequence[T]:
        if ends := [gap[side] for gap in self._trace.gaps if gap[0] > self._place]:
            return _Beginning(items[start : ends[0]], HAS_GAP)
        return _Beginning(items[start:], ENDS_EARLY) if self._trace.ends_early else items[start:]


class _Part(Sequence[T]):
    """One end of a sequence. A search that succeeds within it is right, whatever the rest holds."""

    def __init__(self, known: Sequence[T], why: str) -> None:
        self._known, self._why = known, why

    def __bool__(self) -> bool:
        return bool(self._known) or self._unknown()

    def __getitem__(self, place: Any) -> Any:
        return self._known[place] if self._is_known(place) else self._unknown()

    @abstractmethod
    def _is_known(self, place: Any) -> bool: ...

    def _unknown(self, *_: object) -> NoReturn:
        raise NotRecorded(self._why)

    __len__ = __eq__ = __add__ = __radd__ = _unknown


class _Beginning(_Part[T]):
    def _is_known(self, place: Any) -> bool:
        return isinstance(place, int) and 0 <= place < len(self._known)


class _Ending(_Part[T]):
    def _is_known(self, place: Any) -> bool:
        return isinstance(place, int) and -len(self._known) <= place < 0

    def __reversed__(self) -> Iterator[T]:
        yield from reversed(self._known)
        self._unknown()
