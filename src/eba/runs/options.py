"""The options that tracks share. Each track extends `TrackOptions` in its own `options.py`."""

from pathlib import Path
from typing import Annotated, ClassVar

from eba.core.hashing import LARGEST_INTEGER
from eba.core.options import CASES, WORK, Option, Options

SuiteSource = str | Path
"""A bundled suite's name, or a file."""

Repeats = Annotated[
    int, Option("How often each situation or case is played.", section=CASES, least=1, most=1000)
]
Jobs = Annotated[
    int, Option("Processes for Python agents and simulation.", section=WORK, least=1, most=1024)
]


def situations_option(help: str) -> Option:
    """`--situations`, with a track's own words for what it counts."""
    return Option(help, section=CASES, least=1)


def suite_option(help: str) -> Option:
    """`--suite`, with a track's own words for what it takes."""
    return Option(help, "NAME|FILE", CASES)


class TrackOptions(Options):
    """What every track is given."""

    situations: Annotated[int | None, situations_option("How many cases.")] = None
    repeats: Repeats = 1
    seed: Annotated[
        int,
        Option(
            "Chooses the situations, and the order of options.",
            section=CASES,
            least=0,
            most=LARGEST_INTEGER,
        ),
    ] = 0

    for_some_tracks: ClassVar[tuple[str, ...]] = ()
    """In a group that serves several tracks, the options that not every track takes."""
