"""What a track provides so that `eba serve` and `eba.open_session` can offer its cases."""

from abc import ABC, abstractmethod
from pathlib import Path
from pkgutil import resolve_name
from typing import Generic, Protocol, TypeVar

from eba.core.errors import EbaError
from eba.runs.options import TrackOptions, track_names
from eba.runs.track import Settled, load_track


class Secrets(Protocol):
    """The random keys that a set of secret cases is made from."""

    def write(self, path: Path) -> None:
        """To a new file, which only its owner may read."""

    def digest(self) -> str:
        """It must be safe to publish."""


Asked = TypeVar("Asked", bound=TrackOptions)
Keys = TypeVar("Keys", bound=Secrets)


class TrackHosting(ABC, Generic[Asked, Keys]):
    @abstractmethod
    def draw(self, options: Asked) -> Keys: ...

    @abstractmethod
    def read(self, path: Path) -> Keys: ...

    @abstractmethod
    def settle(self, options: Asked, secrets: Keys) -> Settled:
        """The track's part of a plan. Its settings are public, and must give `situations`."""

    @abstractmethod
    def starting_at(self, options: Asked, number: int) -> Asked:
        """The same options, for the public cases from that number on."""


def hosting_of(name: str) -> TrackHosting[TrackOptions, Secrets]:
    if (address := load_track(name).hosting) is None:
        served = " and ".join(f"{each}'s" for each in track_names() if load_track(each).hosting)
        raise EbaError(
            f"{name} cannot be served: only {served} situations are made from secret keys, "
            "and another track's cases could be looked up or worked out",
            remedy=f"Use eba run {name}.",
        )
    kind: type[TrackHosting[TrackOptions, Secrets]] = resolve_name(address)
    return kind()
