"""How `eba serve` and `eba mcp` offer a track's cases. The default suits any track."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Generic, Protocol, TypeVar

from eba.core.hashing import Json
from eba.runs.options import TrackOptions
from eba.runs.plan import Plan
from eba.runs.provenance import Secrecy
from eba.runs.track import Settled, Track, load_track
from eba.tracks.base.tool_prompts import compact


class TrackHosting:
    """The cases are those of `eba run`, so none is called secret."""

    is_world = False
    """Whether an MCP client takes charge of episodes, with edicts."""

    def __init__(self, track: Track) -> None:
        self.track = track

    def mcp_defaults(self, options: TrackOptions) -> Mapping[str, object]:
        """Options that `eba mcp` sets unless they are given."""
        return {}

    def secrecy(self, options: TrackOptions) -> Secrecy:
        return "own_file" if self._suite_files(options) else "public"

    def code_files(self, options: TrackOptions) -> list[Path]:
        """The user's own Python files, which playing needs. A run's plan cannot locate them."""
        return []

    def load(self, plan: Plan, code_files: Sequence[Path]) -> Plan:
        """Import those files in a server, which may have been started in any folder."""
        return plan

    def tool_result(self, told: Json) -> tuple[str, bool]:
        """One of a case's `results` as an MCP tool gives it: its text, and whether it failed."""
        return compact(told), "error" in told["result"]

    def _suite_files(self, options: TrackOptions) -> list[Path]:
        named = (str(each) for each in getattr(options, "suite", None) or ())
        suites = (each.removeprefix(f"{self.track.name}=") for each in named)
        return [Path(each) for each in suites if each not in self.track.suites]


class Secrets(Protocol):
    """The random keys that a set of secret cases is made from."""

    def write(self, path: Path) -> None:
        """To a new file, which only its owner may read."""

    def size(self) -> int:
        """The most --situations that it serves."""

    def digest(self) -> str:
        """It must be safe to publish."""


Asked = TypeVar("Asked", bound=TrackOptions)
Keys = TypeVar("Keys", bound=Secrets)


class SecretHosting(TrackHosting, ABC, Generic[Asked, Keys]):
    """`eba serve` makes its cases from random keys, unless they need `code_files`."""

    @abstractmethod
    def draw(self, options: Asked) -> Keys: ...

    @abstractmethod
    def read(self, path: Path) -> Keys: ...

    @abstractmethod
    def settle(self, options: Asked, secrets: Keys) -> Settled:
        """The track's part of a plan. Its settings are public."""

    def starting_at(self, options: Asked, number: int) -> Asked:
        """For a session without a run: the options for the public cases from that number on."""
        raise NotImplementedError


def hosting_of(name: str, of: object = None) -> TrackHosting:
    track = load_track(name, of)
    kind: type[TrackHosting] = resolve_name(track.hosting)
    return kind(track)


def secret_hosting_of(name: str, of: object = None) -> SecretHosting[TrackOptions, Secrets]:
    hosting = hosting_of(name, of)
    assert isinstance(hosting, SecretHosting)
    return hosting
