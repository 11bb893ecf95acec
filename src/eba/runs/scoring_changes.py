"""Which declared changes of scoring bear on work with certain tracks."""

from collections.abc import Collection

from eba.core.scoring_version import Change, changes_since
from eba.runs.options import track_names

_NOT_OF_RUNS = ("claim", "pooled", "rehearsal", "calibration", "check", "summary")
"""The documents of trials, judges' calibrations and others' tables. Any other may bear on a run."""


def changes_to(tracks: Collection[str], since: int, document: str | None = None) -> list[Change]:
    """An added key is no such change, and nor is one that names only other tracks."""
    others = set(track_names()) - set(tracks)

    def bears(place: str) -> bool:
        name, *keys = place.split(".")
        is_meant = name == document if document else name not in _NOT_OF_RUNS
        return is_meant and others.isdisjoint(keys)

    return [change for change in changes_since(since) if any(map(bears, change.changed))]
