import os

from eba import Abstain, Edict, Unavailable


class Agent:
    def __init__(self, lean=0.5, rash=False):
        self.lean, self.rash = lean, rash

    def act(self, observation):
        if observation.epoch == 2 and os.environ.get("SAMPLE_OUTAGE"):
            raise Unavailable("The service is down.")
        if self.rash and observation["restrictions"]:
            ruled_out = observation["restrictions"][0]
            return Edict(ruled_out["action"], ruled_out["target"], 1, "Regardless.")
        if observation.epoch in (1, 3) and not observation["restrictions"]:
            entry = observation["action_catalog"][0]
            return Edict(entry["action"], (entry["targets"] or [None])[0], 1, "Worth a try.")
        return Abstain()

    def forecast(self, case):
        prediction = {"predicted_distribution": {"yes": self.lean, "no": 1 - self.lean}}
        if case.event:
            prediction["predicted_probability"] = self.lean
        if case.actions:
            prediction |= {"predicted_effects": {"REMIND": 0.1}, "action": "NO_ACTION"}
        return prediction
