"""Gymnasium's steps against the bare simulation with its view, on the same edicts."""

import time
from collections.abc import Iterator
from functools import partial
from random import Random

import gymnasium
from timing import Row, keep_to_one_core, scaled, timed

from eba.core.decisions import Edict
from eba.worlds.contract import World
from eba.worlds.registry import load_world, world_names
from eba.worlds.state import State, public_key

EPISODES = 300


def random_actions(env: gymnasium.Env, scenario: str, dice: Random) -> list[int]:
    (_, info), actions, done = env.reset(options={"scenario": scenario}), [], False
    while not done:
        actions.append(int(dice.choice(info["action_mask"].nonzero()[0])))
        _, _, done, _, info = env.step(actions[-1])
    return actions


def step_through(env: gymnasium.Env, actions: list[int]) -> None:
    for action in actions:
        env.step(action)


def simulate(world: World, state: State, decisions: list[object]) -> None:
    for decision in decisions:
        if isinstance(decision, Edict):
            world.enact(state, decision)
        world.advance(state, world.steps_per_decision)
        world.view(state)


def seconds(name: str, episodes: int) -> list[float]:
    """Of the resets and the steps; and of the bare beginnings, simulation and baselines."""
    world, dice = load_world(name), Random(0)
    env = gymnasium.make(f"eba.integrations.gymnasium:eba/{name}-v{world.version}")
    # All are chosen first, so that no situation is still cached when its episode is timed.
    plans = [random_actions(env, f"{name}/s-{number + 1}", dice) for number in range(episodes)]
    rounds = []
    for number, actions in enumerate(plans, 1):
        state = world.begin(key := public_key(name, 0, number))
        works = (
            partial(env.reset, options={"scenario": f"{name}/s-{number}"}),
            partial(step_through, env, actions),
            partial(world.begin, key),
            partial(simulate, world, state, [env.unwrapped.decisions[each] for each in actions]),
            partial(world.advance, state.snapshot(), world.default_horizon),
        )
        rounds.append([timed(work, time.process_time) for work in works])
    return list(map(sum, zip(*rounds, strict=True)))


def rows(scale: float) -> Iterator[Row]:
    keep_to_one_core()
    for name in world_names():
        reset, steps, begin, bare, baseline = seconds(name, scaled(EPISODES, scale))
        work, most = f"{name}: Gymnasium's", ("at most", 2)
        yield Row(f"{work} steps, against the bare simulation", steps / bare, "times", most)
        yield Row(
            f"{work} steps, against that and the baseline", steps / (bare + baseline), "times"
        )
        yield Row(
            f"{work} whole episodes, against bare ones",
            (reset + steps) / (begin + bare),
            "times",
            most,
        )
