"""Checks that a world gives the same history for the same situation and edicts."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from eba.core.decisions import Edict
from eba.core.hashing import digest
from eba.core.user_code import UserCodeError
from eba.worlds.contract import World
from eba.worlds.restrictions import broken_by
from eba.worlds.simulators.state import SEED_IT, NotRepeatable
from eba.worlds.simulators.streams import has_fixed_luck
from eba.worlds.simulators.world import Simulator
from eba.worlds.state import public_key

SITUATIONS = 3
SEEDS_TRIED = 20
Histories = list[list[str]]
"""For each run, a digest of its state at the start and after each decision."""


def sample_histories(world: World) -> Histories:
    """Of doing nothing and of acting, in a few situations that are the same in every run."""
    return [list(run) for run in _runs(world)]


def check_repeats(world: World) -> Histories:
    first = sample_histories(world)
    require_same(first, sample_histories(world), "when it is run again", SEED_IT)
    runs = _runs(world)
    together: Histories = [[] for _ in runs]
    for _ in range(max(map(len, first)) + 1):
        for history, run in zip(together, runs, strict=True):
            history += islice(run, 1)
    require_same(
        first,
        together,
        "when two instances are alive at once",
        "Keep all that changes on the instance, not on its class or module, and make a new "
        "instance at each call.",
    )
    if isinstance(world, Simulator) and _ignores_its_seed(world, first[0]):
        raise UserCodeError(
            "its random numbers are the same for every seed, so each situation would be the same",
            remedy="Make every random generator from the seed that reset is given.",
        )
    return first


def _ignores_its_seed(world: Simulator, left_alone: list[str]) -> bool:
    others = (list(_run(world, _key(n), [None], None)) for n in range(1, SEEDS_TRIED))
    return all(each == left_alone for each in others) and has_fixed_luck(world, _key(0), _key(1))


def _key(number: int) -> bytes:
    return public_key("repeatability", 0, number)


def require_same(first: Histories, second: Histories, when: str, remedy: str) -> None:
    for number, (one, other) in enumerate(zip(first, second, strict=True)):
        if one != other:
            same = (a == b for a, b in zip([*one, ""], [*other, ""], strict=False))
            step = list(same).index(False)
            where = f"after decision {step}" if step else "from the start"
            doing = "the same actions" if number % 2 else "nobody acting"
            cause = f"its history does not repeat {when}: with the same seed and {doing}"
            raise NotRepeatable(f"{cause}, it differs {where}", remedy=remedy)


def _runs(world: World) -> list[Iterator[str]]:
    edicts = [
        Edict(action.name, next(iter(action.targets), None), magnitude)
        for action in world.actions
        for magnitude in dict.fromkeys((action.magnitude_min, action.magnitude_max))
    ]
    runs = []
    for number in range(SITUATIONS):
        key = _key(number)
        start = number * len(edicts) // SITUATIONS
        in_turn = [*edicts[start:], *edicts[:start], None]
        # Other futures are tried in the last situation, where the world has them.
        future = 1 if number == SITUATIONS - 1 and "futures" not in world.lacks else None
        runs += [_run(world, key, [None], None), _run(world, key, in_turn, future)]
    return runs


def _run(
    world: World, key: bytes, edicts: Sequence[Edict | None], future: int | None
) -> Iterator[str]:
    state, budget = world.begin(key).snapshot(future), world.budget(world.default_horizon)
    yield state.digest()
    for edict in islice(cycle(edicts), world.default_horizon // world.steps_per_decision):
        if state.is_over:
            return
        is_open = edict and not broken_by(world.restrictions(state), edict.action, edict.target)
        if edict and is_open and edict.magnitude <= budget:
            world.enact(state, edict)
            budget -= edict.magnitude
        world.advance(state, world.steps_per_decision)
        yield digest([state.digest(), repr(world.view(state).visible_state)])
