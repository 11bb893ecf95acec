"""What a campaign (`eba improve`) needs to know of a track."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Generic, Literal, TypeVar

from eba.agents.identity import Identity
from eba.core.errors import EbaError
from eba.core.model import Model
from eba.core.options import declared
from eba.runs.options import TrackOptions
from eba.runs.planning import first_requests, plan_from
from eba.runs.track import Settled, Track, load_track

Own = TypeVar("Own", bound=TrackOptions)

FrozenItem = Literal["rubrics", "prompts", "gold", "mandates", "allowed_actions", "splits"]
"""What a campaign hashes of a track's cases, so that it can say which of them changed."""


@dataclass(frozen=True)
class SplitRequest:
    training: int
    validation: int
    seed: int
    is_guard: bool
    """The objective is another track's, so fewer cases than were asked for will do."""
    is_pilot: bool
    """The sizes are still to be advised, so here too fewer cases will do."""
    has_seal: bool


@dataclass(frozen=True)
class Split:
    """A fixed suite, as training and validation cases that share no cluster."""

    training: Settled
    validation: Settled
    training_cases: int
    validation_cases: int
    available: int
    """How many cases the suite could give to both together."""
    note: str


class TrackTuning(Generic[Own]):
    """The default suits a track whose cases follow from `seed` and `situations`."""

    chosen_by: str | None = None
    """The option that adds this track to a campaign by being given."""
    not_for_campaigns: tuple[str, ...] = ()
    """Its options that a campaign sets by itself."""

    def __init__(self, track: Track) -> None:
        self.track = track

    def check_metric(self, metric: str) -> None:
        """Raises `EbaError` for one that may be neither objective nor guard."""

    def check_objective(self, metric: str, guards: Collection[str]) -> None:
        """Raises `EbaError` for one that must not be optimised under these guards."""

    def options_for(self, options: Own, metrics: Sequence[str]) -> Own:
        """The options as written, with what it takes to measure these metrics of its own."""
        return options

    def split(self, options: Own, request: SplitRequest) -> Split | None:
        """None if a new seed draws new cases. A track with a fixed suite must divide it."""
        if self._cases_under(options, seed=1) == self._cases_under(options, seed=2):
            raise EbaError(
                f"{self.track.name} has the same cases under every seed, so validation would "
                "repeat training",
                remedy="The track must divide its cases, in the `split` of its `tuning`.",
            )
        return None

    def _cases_under(self, options: Own, seed: int) -> list[str]:
        settled = self.track.settle(replace(options, seed=seed, situations=None))
        nobody = Identity(form="built-in", name="nothing")
        return first_requests(self.track, plan_from(nobody, {self.track.name: settled}, seed))

    def worlds(self, options: Own) -> Sequence[str]:
        """Their versions are frozen, and so is the code of those from other packages."""
        return ()

    def frozen(self, options: Own, item: FrozenItem) -> object:
        """JSON that changes whenever the item does, or None if the track has no such thing."""
        if item != "gold":
            return None
        own = (name for name in options.given() if name not in declared(TrackOptions))
        return {name: _by_content(getattr(options, name)) for name in own} or None

    def checked_by_part(self, scores: Model) -> Mapping[str, int]:
        """If its parts are promoted one by one: how many cases of each could show a violation."""
        return {}

    def why_no_scope(self, name: str) -> str | None:
        """Why no version can be promoted for this name, which begins with the track's."""
        return None

    def part_with_rules(self, name: str) -> str | None:
        """The track or part whose rules apply to a name in scope. None if there are no rules."""
        return self.track.name


def frozen_hash(value: object) -> str:
    """As campaigns' logs hold it. Unlike `digest`, it takes any number and any text."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def file_hash(path: Path) -> str:
    """The same for either kind of line end."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _by_content(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_by_content, value))
    if isinstance(value, Path):
        return file_hash(value) if value.is_file() else value.name
    return value


def tuning_of(name: str, of: object = None) -> TrackTuning[TrackOptions]:
    track = load_track(name, of)
    kind: type[TrackTuning[TrackOptions]] = resolve_name(track.tuning)
    return kind(track)
