from eba import Abstain, Edict


def act(observation):
    return Edict("WATER") if observation.visible_state["moisture"] < 0.38 else Abstain()
