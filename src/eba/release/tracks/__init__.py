"""Each track's side of a release."""

from pkgutil import resolve_name
from typing import cast

from eba.runs.track_release import TrackRelease

_KNOWN = ("steward", "authority", "forecast", "agency")


def release_of(track: str) -> TrackRelease:
    if track in _KNOWN:
        return cast(TrackRelease, resolve_name(f"{__name__}.{track}:RELEASE"))
    return TrackRelease(track)
