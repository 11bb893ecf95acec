"""`inspect eval eba/TRACK`. Importing a track's task registers it with Inspect."""

from pkgutil import resolve_name

from eba.runs.registry import BUILT_IN_TRACKS

# A track from another package registers its task through that package's own entry point.
globals().update(
    {name: resolve_name(f"eba.tracks.{name}.inspect_task:{name}") for name in BUILT_IN_TRACKS}
)
