"""The steward track: an agent in charge of a world, against the same world left alone.

Besides the files that every track has (see `eba.tracks`):

- Playing: an `episode` takes `edicts` in one situation.
- Recording: an episode ends in a `receipt`, of which scoring reads the `outcome`. `estimates` are
  made of outcomes, and `conduct` gathers their violations. `receipt_check` verifies a receipt.
- Simulating again, by rollouts: the `planner`, the `diagnosis` that `eba explain` shows, and the
  `validity` checks of a world.
- What the agent knew: `effect_forecasts` scores its forecasts; `foreknowledge` tests for look-ups.
- A user's own world: `world_files` opens one, and `random_stream` tells what its pairs share.
- `paired_results` is `eba summarize`, and `gymnasium_env` offers a world to Gymnasium.
"""

from typing import Final

NAME: Final = "steward"
