from eba.agents.built_in import BuiltIn
from eba.core.decisions import read_decision
from eba.core.loops import run_without_loop
from eba.runs.play import play, seat_for
from eba.runs.track import CaseRef
from eba.tracks.steward.episode import Episode
from eba.worlds.situation import Situation
from eba.worlds.state import public_key


def situation(number=1, horizon=60, world="settlement"):
    return Situation(world, 1, public_key(world, 0, number).hex(), horizon)


def played(of, decide):
    """The receipt of an episode in which `decide` answers each observation."""
    episode = Episode("test", of)
    while not episode.done:
        episode.submit(read_decision(decide(episode.observe())))
    return episode.record().receipt


def played_by(name, of):
    case = CaseRef("steward", of.key, 1, of.decision_points, vars(of))
    player = BuiltIn(name).seat(seat_for(case, 0))
    return run_without_loop(play(Episode(case.id, of), player)).receipt
