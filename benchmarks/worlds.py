"""Each world's person-steps a second, against Mesa's Boltzmann wealth example, on one core."""

from collections.abc import Iterator
from functools import partial

from mesa.examples.basic.boltzmann_wealth_model.model import BoltzmannWealth
from timing import Row, keep_to_one_core, scaled, timed

from eba.worlds.contract import World
from eba.worlds.registry import load_world, world_names
from eba.worlds.state import State, public_key

ROUNDS = 5
MESA_PEOPLE, MESA_STEPS = 100, 300
SITUATIONS, SEASONS = 200, 4


def mesa_rate(*, collect: bool) -> float:
    model = BoltzmannWealth(n=MESA_PEOPLE)
    step = model.step if collect else lambda: model.agents.shuffle_do("step")
    return MESA_PEOPLE * MESA_STEPS / timed(lambda: [step() for _ in range(MESA_STEPS)])


def person_steps(world: World, keys: list[bytes]) -> int:
    """One person for one tick. In the settlement, each year counts at its smaller end."""
    if ledger := world.ledger(world.begin(keys[0])):
        return len(keys) * len(next(iter(ledger.amounts.values()))) * world.default_horizon
    total = 0
    for key in keys:
        state = world.begin(key)
        for _ in range(world.default_horizon):
            before = world.read(state)["population"]
            world.advance(state, 1)
            total += SEASONS * min(before, world.read(state)["population"])
    return total


def simulate(world: World, beginnings: list[State]) -> None:
    """As an episode does it: from a copy of the situation, with one call for each decision."""
    for beginning in beginnings:
        state = beginning.snapshot()
        for _ in range(world.default_horizon // world.steps_per_decision):
            world.advance(state, world.steps_per_decision)


def rates(world: World, situations: int) -> tuple[float, ...]:
    keys = [public_key(world.name, 0, number) for number in range(situations)]
    steps, work = person_steps(world, keys), partial(simulate, world, list(map(world.begin, keys)))
    rounds = [
        (steps / timed(work), mesa_rate(collect=True), mesa_rate(collect=False))
        for _ in range(ROUNDS)
    ]
    return tuple(map(max, zip(*rounds, strict=True)))


def rows(scale: float) -> Iterator[Row]:
    keep_to_one_core()
    for name in (*world_names(), *world_names("hard")):
        ours, mesa, bare_mesa = rates(load_world(name), scaled(SITUATIONS, scale))
        yield Row(f"{name}: speed, against Mesa", ours / mesa, "times", ("at least", 30))
        yield Row(f"{name}: against Mesa without its data collection", ours / bare_mesa, "times")
