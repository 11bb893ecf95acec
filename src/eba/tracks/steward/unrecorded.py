"""A built-in agent's episode. Only its ending is used, so it has no hashes and no receipt."""

from functools import lru_cache

from eba.core.decisions import Edict
from eba.core.hashing import Json
from eba.runs.track import Record
from eba.tracks.steward.episode import Course
from eba.tracks.steward.outcome import tallied
from eba.tracks.steward.receipt import weighted
from eba.tracks.steward.situation import Situation
from eba.worlds.state import State


class UnrecordedEpisode(Course):
    def __init__(self, name: str, situation: Situation) -> None:
        super().__init__(name, situation)
        self._left_alone, self._baseline = _left_alone(situation)
        # Until its first edict, it passes through the baseline's states.
        self._own: State | None = None

    @property
    def _state(self) -> State:
        return self._own or self._left_alone[len(self._decisions)]

    def _pass_period(self, edict: Edict | None) -> None:
        if edict:
            self._own = self._own or self._state.snapshot()
            self._world.enact(self._own, edict)
        if self._own:
            self._world.advance(self._own, self._world.steps_per_decision)

    def _commit_to(self, seen: Json) -> str:
        return ""

    def submit(self, answer: Json) -> None:
        self._decide(answer, "")

    def record(self) -> Record:
        situation, baseline = self._situation, self._baseline
        ending = situation.scored(self._world.read(self._own)) if self._own else baseline
        weights = {each.name: each.weight for each in situation.components}
        return Record(
            {
                "episode": self._name,
                "kind": situation.kind(),
                "baseline": baseline,
                "steward": ending,
                "difference": weighted(ending, weights) - weighted(baseline, weights),
                "digest": "",
                "people": None,
                **tallied(self._decisions),
            }
        )


# The built-in agents play a situation one after another.
@lru_cache(maxsize=2)
def _left_alone(situation: Situation) -> tuple[list[State], dict[str, int]]:
    """The state at each decision and at the end, none of which may be changed; and the ending."""
    world, states = situation.world, [situation.begin()]
    for _ in range(situation.decision_points):
        states.append(states[-1].snapshot())
        world.advance(states[-1], world.steps_per_decision)
    return states, situation.scored(world.read(states[-1]))
