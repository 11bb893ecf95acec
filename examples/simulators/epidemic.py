"""Mesa's own model of a virus on a network, in which an agent may order testing."""

import random

from mesa.examples.basic.virus_on_network.agents import State
from mesa.examples.basic.virus_on_network.model import VirusOnNetwork

import eba


class Epidemic:
    def reset(self, seed):
        random.seed(seed)  # NetworkX draws the model's graph from the global generator.
        self.model = VirusOnNetwork(num_nodes=30, initial_outbreak_size=3, seed=seed)
        return self.counts()

    def step(self, tests):
        self.model.agents.set("virus_check_frequency", 0.9 if tests else 0.2)
        self.model.step()
        return self.counts(), -self.counts()["infected"] - 0.5 * tests

    def counts(self):
        return {"infected": sum(agent.state is State.INFECTED for agent in self.model.agents)}


WORLD = eba.worlds.from_simulator(
    Epidemic, name="epidemic", actions={"TEST": True}, do_nothing=False, decisions=12
)
