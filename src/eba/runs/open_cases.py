"""The cases that a hosted run keeps in memory. Any other is rebuilt from its stored answers."""

import threading
from contextlib import ExitStack

from eba.runs.track import Case, Closable

KEPT_OPEN = 1024
"""How many stay in memory, besides the live ones."""
KEPT_FOR_LATE_CALLS = 32


class OpenCases:
    """A live case holds a state of the user's. It stays, as it may not come out the same again."""

    def __init__(self) -> None:
        self._recent: dict[str, Case] = {}
        self._live: dict[str, Case] = {}
        self._ended: dict[str, None] = {}
        self._lock = threading.Lock()

    def get(self, name: str) -> Case | None:
        with self._lock:
            if name in self._recent:
                self._recent[name] = self._recent.pop(name)
            return self._live.get(name, self._recent.get(name))

    def is_live(self, name: str) -> bool:
        return name in self._live

    def keep(self, name: str, case: Case, *, live: bool = False) -> None:
        with self._lock:
            self._recent.pop(name, None)
            (self._live if live else self._recent)[name] = case
            if len(self._recent) > KEPT_OPEN:
                del self._recent[next(iter(self._recent))]

    def retire(self, name: str) -> None:
        """Of a live case that is over. The latest of those that expect more calls stay live."""
        with self._lock:
            unwanted = [name]
            if getattr(self._live.get(name), "expects_late_calls", False):
                self._ended[name] = None
                unwanted = list(self._ended)[:-KEPT_FOR_LATE_CALLS]
        for each in unwanted:
            self.drop(each)

    def drop(self, name: str) -> None:
        with self._lock:
            self._recent.pop(name, None)
            self._ended.pop(name, None)
            case = self._live.pop(name, None)
        if isinstance(case, Closable):
            case.close()

    def close(self) -> None:
        """Every case is closed, even if one's teardown raises."""
        self._recent.clear()
        with ExitStack() as each:
            for name in list(self._live):
                each.callback(self.drop, name)
