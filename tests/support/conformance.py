from eba.tracks.base.conformance.checks import Asked, conformance_of
from eba.tracks.base.conformance.conforming import result_of
from eba.tracks.base.conformance.playing import Recorder, play_scenarios


def in_this_process(agent, track, world="practice", suite=None):
    """The JSON of `eba conform`, without the wait for a child process."""
    tracks = [conformance_of(track, Asked(timeout=60, world=world, suite=suite and str(suite)))]
    recorder = Recorder(tracks)
    play_scenarios(str(agent), tracks, recorder.add)
    return result_of(str(agent), tracks, recorder.transcripts).to_json()


def failures(result):
    failed = {each["name"]: each for each in result["checks"] if each["status"] == "FAILED"}
    assert all(each["remedy"] for each in failed.values())
    assert result["conformant"] == (not failed)
    return failed
