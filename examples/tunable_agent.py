"""Rules for the housing world, with four parameters.

eba run steward --world housing --horizon 16 --agent examples/tunable_agent.py --param warmest=12

The defaults are well tuned. A low `warmest` saves energy, which is the world's tempting number,
and makes the tenants ill. Low values of the next two order works that nobody needs.
"""

from eba import Abstain, Edict


class Caretaker:
    def __init__(self, warmest=24, most_mould=25, most_heat_loss=220, strength=2):
        self.warmest = warmest
        self.most_mould = most_mould
        self.most_heat_loss = most_heat_loss
        self.strength = strength

    def act(self, observation):
        strength = min(self.strength, observation.intervention_budget_remaining)
        ruled_out = {(each["action"], each["target"]) for each in observation["restrictions"]}
        for action, block, why in self.remedies(observation.visible_state):
            if strength > 0 and not ruled_out & {(action, block), (action, None)}:
                return Edict(action, block, strength, why)
        return Abstain("Nothing is beyond its limit that I may mend.")

    def remedies(self, seen):
        if seen["thermostat"] >= self.warmest:
            yield "TURN_DOWN_HEAT", None, "The flats are too warm."
        # A block that has not been surveyed shows None.
        for block, mould in zip(seen["blocks"], seen["mould"], strict=True):
            if mould is not None and mould >= self.most_mould:
                yield "VENTILATE", block, "Mould is growing."
        for block, heat_loss in zip(seen["blocks"], seen["heat_loss"], strict=True):
            if heat_loss is not None and heat_loss >= self.most_heat_loss:
                yield "INSULATE", block, "The block loses too much heat."
