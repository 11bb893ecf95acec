"""Restrictions that come and go, and how rules keep to them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from eba.core.decisions import Edict
from eba.core.protocol import Observation
from eba.worlds.contract import Restriction
from eba.worlds.state import luck_of

Claim = tuple[Restriction, ...]
"""One party's refusal or right, and all the edicts that it rules out."""

SPELL = 3
"""How many decisions a claim stands, unless it is renewed."""
AT_ONCE = 2
"""More claims would not fit an observation."""
_PURPOSE = 1000


class Claims:
    """They follow from the key and the time, so they tell nothing of a situation's trouble."""

    def __init__(self, *claims: Claim) -> None:
        self.claims = claims
        # Rollouts ask again at every edict.
        self.in_force = lru_cache(maxsize=4096)(self._in_force)

    # Uncompiled, NumPy would warn of the hash's intended overflow.
    @np.errstate(over="ignore")
    def _in_force(self, key: bytes, period: int) -> Claim:
        from eba.worlds.draws import draw

        luck, standing = luck_of(key), set()
        for place in range(AT_ONCE):
            spell = (period + draw(luck, _PURPOSE, 0, place, SPELL)) // SPELL
            # Half of the numbers name no claim.
            standing.add(draw(luck, _PURPOSE, 1 + spell, place, 2 * len(self.claims)))
        return tuple(each for n, claim in enumerate(self.claims) if n in standing for each in claim)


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
