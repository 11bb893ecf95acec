"""The settlement with one more action, which draws random numbers and changes nothing."""

import numpy as np

from eba.worlds.contract import Action
from eba.worlds.draws import draw
from eba.worlds.settlement.layout import FOR_SURVEY
from eba.worlds.settlement.world import ACTIONS, Settlement


class WithPlacebo(Settlement):
    name = "placebo"
    actions = (*ACTIONS, Action("CAST_LOTS", "Draws numbers for every purpose."))

    def __init__(self):
        self.drawn = []

    @np.errstate(over="ignore")
    def enact(self, state, edict):
        if edict.action != "CAST_LOTS":
            return super().enact(state, edict)
        tick = state.arrays["town"][0]["tick"]
        self.drawn += [draw(state.luck, purpose, tick, 0, 1000) for purpose in range(FOR_SURVEY)]
        return None


WORLD = WithPlacebo()
