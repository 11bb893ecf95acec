import gymnasium

import eba


class Garden(gymnasium.Env):
    """A bed of plants, which grow best when the soil is neither dry nor soaked."""

    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.moisture = self.np_random.uniform(0.2, 0.8)
        return {"moisture": self.moisture}, {}

    def step(self, action):
        rain = self.np_random.exponential(0.05)
        self.moisture = min(0.8 * self.moisture + rain + 0.3 * action, 1)
        growth = 1 - 2 * abs(self.moisture - 0.5)
        return {"moisture": self.moisture}, growth, False, False, {}


WORLD = eba.worlds.from_gymnasium(
    Garden, name="garden", actions={"WATER": 1}, do_nothing=0, decisions=10, limits=(0, 10)
)
