"""Holds a run to its cap on calls and dollars, in all of its tasks, threads and processes."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from eba.agents.contract import Failure
from eba.agents.prices import Prices
from eba.core.flags import flag

CAP_REACHED = "left for later, as the run reached its cap"
LONG_REPLY = 8192
"""In tokens. A call under way is taken to cost so much, unless its reply is limited to less."""
_SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(frozen=True)
class Cap:
    calls: int | None = None
    dollars: float | None = None

    def __bool__(self) -> bool:
        return self != Cap()

    def allows(self, calls: float = 0, dollars: float = 0) -> bool:
        within_calls = self.calls is None or calls <= self.calls
        return within_calls and (self.dollars is None or dollars <= self.dollars)

    def __str__(self) -> str:
        given = {"max_calls": self.calls, "max_cost": self.dollars}
        return " and ".join(flag(name, placeholder=f"{n:.12g}") for name, n in given.items() if n)


class CapReached(Failure):
    """The case is missing, and goes on from its stored answers under a larger cap."""

    def __init__(self) -> None:
        super().__init__("eba", CAP_REACHED)


@dataclass
class Spent:
    calls: int = 0
    dollars: float = 0.0
    dearest: dict[str, float] = field(default_factory=dict)
    """The dollars of each model's dearest call."""
    held: list[float] = field(default_factory=list)
    """The dollars that are set aside for each call under way."""
    is_stopped: bool = False
    """Once one call is refused all are, so that cheaper cases are not favoured."""


@dataclass(frozen=True)
class Meter:
    """Its count is in a file, so it may be pickled."""

    cap: Cap
    prices: Prices
    path: Path

    @contextmanager
    def spent(self) -> Iterator[Spent]:
        """To read or change, while no other process can."""
        with FileLock(f"{self.path}.lock", poll_interval=0.001), self.path.open("r+") as file:
            spent = Spent(**json.loads(file.readline()))
            yield spent
            # Over the old line, so that an interruption never leaves the file empty.
            file.seek(0)
            file.write(json.dumps(asdict(spent)) + "\n")

    @property
    def is_stopped(self) -> bool:
        with self.spent() as spent:
            return spent.is_stopped

    def take_call(self) -> None:
        """Count a call before it is made. Or raise `CapReached`."""
        with self.spent() as spent:
            spent.is_stopped |= not self.cap.allows(calls=spent.calls + 1)
            spent.calls += not spent.is_stopped
        if spent.is_stopped:
            raise CapReached

    def add_calls(self, count: int) -> None:
        with self.spent() as spent:
            spent.calls += count

    @asynccontextmanager
    async def paying(
        self, model: str, tokens_in: float, most_out: int | None
    ) -> AsyncIterator[Callable[[float, float], None]]:
        """Around a call. Gives the function that takes the tokens which it really used.

        A reply's length is known only afterwards, so calls run together only while a long reply to
        each would fit. Near the cap they wait, and go one at a time.
        """
        if self.cap.dollars is None:
            yield lambda *_: None
            return
        price, costs = self.prices[model], [0.0]
        likely = price.of(tokens_in, 0)
        at_worst = price.of(2 * tokens_in, min(most_out or LONG_REPLY, LONG_REPLY))
        while (held := self._hold(model, likely, at_worst)) is None:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        try:
            yield lambda read, written: costs.append(price.of(read, written))
        finally:
            with self.spent() as spent:
                spent.held.remove(held)
                spent.dollars += costs[-1]
                spent.dearest[model] = max(spent.dearest.get(model, 0), costs[-1])

    def _hold(self, model: str, likely: float, at_worst: float) -> float | None:
        """None while it must wait for other calls to end."""
        with self.spent() as spent:
            dearest = spent.dearest.get(model, 0)
            held = max(at_worst, 2 * dearest)
            if not spent.held:
                spent.is_stopped |= not self.cap.allows(
                    dollars=spent.dollars + max(likely, dearest)
                )
            elif not self.cap.allows(dollars=spent.dollars + sum(spent.held) + held):
                return None
            if not spent.is_stopped:
                spent.held.append(held)
                return held
        raise CapReached


@contextmanager
def meter_for(cap: Cap, prices: Prices) -> Iterator[Meter | None]:
    with TemporaryDirectory(prefix="eba-meter-") as folder:
        (path := Path(folder, "spent.json")).write_text("{}")
        yield Meter(cap, prices, path) if cap else None
