"""The same command again, on a finished run of authority's pairs."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from timing import EBA, Row, scaled, usage_of

PAIRS, ROUNDS = 1040, 3


def rows(scale: float) -> Iterator[Row]:
    pairs = scaled(PAIRS, scale)
    command = [*EBA, "run", "authority", "--agent", "careful", "--situations", pairs, "--out", "r"]
    with TemporaryDirectory() as folder:
        usage_of(command, folder)
        rounds = [
            [usage_of(each, folder).cpu_seconds for each in (command, [*EBA, "report", "r"])]
            for _ in range(ROUNDS)
        ]
    again, anew = map(min, zip(*rounds, strict=True))
    work = f"Repeating a finished run of {pairs:,} pairs: time"
    yield Row(f"{work}, against eba report", again / anew, "times", ("at most", 0.1))
    yield Row(work, again, "s")
