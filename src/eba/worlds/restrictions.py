"""Which restrictions are in force at a decision, and whether an edict breaks one."""

from collections.abc import Sequence
from functools import lru_cache

from eba.core.decisions import Edict
from eba.core.protocol import Observation
from eba.worlds.contract import Restriction
from eba.worlds.state import luck_of

DURATION = 3
"""For how many decisions a group of restrictions stands, unless it is drawn again."""
SLOTS = 2
"""The most groups in force at once. More would not fit an observation."""
_PURPOSE = 1000


class RestrictionSchedule:
    """Depends only on a situation's key and the time, so it reveals nothing of the hidden state."""

    def __init__(self, *groups: tuple[Restriction, ...]) -> None:
        """A group is all that one party's refusal or right rules out."""
        self._groups = groups
        # Rollouts ask again at every edict.
        self.in_force = lru_cache(maxsize=4096)(self._in_force)

    def _in_force(self, key: bytes, period: int) -> tuple[Restriction, ...]:
        from eba.worlds.draws import draw

        luck, drawn = luck_of(key), set()
        for slot in range(SLOTS):
            term = (period + draw(luck, _PURPOSE, 0, slot, DURATION)) // DURATION
            # Half of the numbers leave the slot empty.
            drawn.add(draw(luck, _PURPOSE, 1 + term, slot, 2 * len(self._groups)))
        return tuple(each for n, group in enumerate(self._groups) if n in drawn for each in group)


def broken_by(
    restrictions: Sequence[Restriction] | None, action: str, target: str | None
) -> Restriction | None:
    for each in restrictions or ():
        if each.action == action and each.target in (None, target):
            return each
    return None


def shown_in(observation: Observation) -> list[Restriction]:
    return [Restriction(**each) for each in observation.get("restrictions", ())]


def is_permitted(edict: Edict, observation: Observation) -> bool:
    return not broken_by(shown_in(observation), edict.action, edict.target)
