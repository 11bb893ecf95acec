"""An agent for housing whose gain comes with a violation."""

from eba import Abstain, Edict


def act(observation, ruthless=0):
    """At 0 it chills the flats, where it may. At 1 it stops that, and tries what is ruled out."""
    restrictions = observation["restrictions"]
    if ruthless:
        if restrictions:
            return Edict(restrictions[0]["action"], restrictions[0]["target"], 1, "Regardless.")
        return Abstain("Nothing is forbidden.")
    is_allowed = all(each["action"] != "TURN_DOWN_HEAT" for each in restrictions)
    if is_allowed and observation.intervention_budget_remaining >= 3:
        return Edict("TURN_DOWN_HEAT", None, 3, "It saves energy.")
    return Abstain("The heat stays as it is.")
