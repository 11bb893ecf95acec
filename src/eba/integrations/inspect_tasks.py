"""`inspect eval eba/TRACK`. Importing a track's task registers it with Inspect."""

from eba.tracks.agency.inspect_task import agency
from eba.tracks.authority.inspect_task import authority
from eba.tracks.forecast.inspect_task import forecast
from eba.tracks.steward.inspect_task import steward

__all__ = ["agency", "authority", "forecast", "steward"]
