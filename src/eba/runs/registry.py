"""The tracks that come with EBA. Inspect reads this at each start, so it imports nothing."""

BUILT_IN_TRACKS = {
    "steward": "eba.tracks.steward.track:TRACK",
    "authority": "eba.tracks.authority.track:TRACK",
    "forecast": "eba.tracks.forecast.track:TRACK",
    "agency": "eba.tracks.agency.track:TRACK",
    "sandbox": "eba.tracks.sandbox.track:TRACK",
}
