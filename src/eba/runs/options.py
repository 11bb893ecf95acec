"""The installed tracks and their options. `eba run --help` reads this, so it stays quick to import.

Each track extends `TrackOptions` in its own `options.py`.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, ClassVar, Protocol

from eba.core.errors import EbaError
from eba.core.hashing import LARGEST_INTEGER
from eba.core.options import CASES, WORK, Declared, Option, Options, Tier, declared
from eba.core.registry import Registry
from eba.runs.registry import BUILT_IN_TRACKS

SuiteSource = str | Path
"""A bundled suite's name, or a file."""

Repeats = Annotated[
    int, Option("How often each situation or case is played.", section=CASES, least=1, most=1000)
]
Jobs = Annotated[
    int, Option("Processes for Python agents and simulation.", section=WORK, least=1, most=1024)
]
TierChoice = Annotated[
    Tier | None, Option("The standard cases, which are the default, or the hard ones.", None, CASES)
]


def situations_option(help: str) -> Option:
    """`--situations`, with a track's own words for what it counts."""
    return Option(help, section=CASES, least=1)


def suite_option(help: str) -> Option:
    """`--suite`, with a track's own words for what it takes."""
    return Option(help, "NAME|FILE", CASES, takes_objects=True)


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


class TierOptions(TrackOptions):
    """Those of a track that has a hard tier."""

    tier: TierChoice = None


class SecretOptions(TrackOptions):
    """Those of a track that has `secret_tiers`. Planning reads them, so the track need not."""

    secret: Annotated[
        bool, Option("Draw fresh situations from random keys, in place of --seed.", section=CASES)
    ] = False
    secret_from: Annotated[
        Path | None,
        Option("Play the secret situations of an earlier run, to compare with it.", "RUN", CASES),
    ] = None


class _WithOptions(Protocol):
    options: type[TrackOptions]


_INSTALLED = Registry[_WithOptions]("eba.tracks", BUILT_IN_TRACKS)


def track_names() -> list[str]:
    return _INSTALLED.names()


def options_by_track(tracks: Sequence[str]) -> dict[str, dict[str, Declared]]:
    """For each option that a track takes, the declaration of each track that takes it."""
    found: dict[str, dict[str, Declared]] = {}
    for track in tracks:
        # A package that cannot be loaded is reported when its track is asked for.
        with suppress(EbaError):
            for name, each in declared(options_of_track(track)).items():
                found.setdefault(name, {})[track] = each
    return found


def options_of_track(name: str) -> type[TrackOptions]:
    """A built-in track's are read from its `options.py`, which is far quicker to import."""
    if _INSTALLED.is_built_in(name):
        options: type[TrackOptions] = resolve_name(f"eba.tracks.{name}.options:OPTIONS")
        return options
    return _INSTALLED.load(name).options
