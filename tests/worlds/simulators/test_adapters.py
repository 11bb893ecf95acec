import json
import random
from collections import namedtuple
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import eba
from eba import EbaError, Edict
from eba.worlds import Levels
from eba.worlds.repeatability import check_repeats
from eba.worlds.simulators.observations import as_text
from eba.worlds.simulators.state import seed_of
from eba.worlds.simulators.streams import try_stream

KEY = bytes(range(16))
GO = Edict("GO")


def world_of(simulator, make=eba.worlds.from_simulator, **options):
    usual = {"name": "own", "actions": {"GO": 1}, "do_nothing": 0, "decisions": 4}
    return make(simulator, **usual | options)


def score(world, schedule, key=KEY):
    state = world.begin(key)
    for edict in schedule:
        if edict:
            world.enact(state, edict)
        world.advance(state, 1)
    return world.read(state)["reward"]


def stepping(step, reset=lambda self, seed: 0):
    return type("Own", (), {"reset": reset, "step": step})


@pytest.mark.parametrize("reward", [0.83, 1e-7, 1e12 + 0.25, np.float32(0.5), Decimal("0.1")])
def test_a_reward_is_kept_as_it_is(reward):
    world = world_of(stepping(lambda self, action: (0, reward * action)))
    assert score(world, [None, GO]) == float(reward)


@pytest.mark.parametrize(
    "ending", [(True,), (1, {}), (False, True), (True, False, {}), (False, np.True_, {"a": 1})]
)
def test_nothing_is_stepped_after_the_episode_has_ended(ending):
    assert score(world_of(stepping(lambda self, action: (0, 1, *ending))), [GO] * 4) == 1


def test_the_info_of_a_step_does_not_end_it():
    assert score(world_of(stepping(lambda self, action: (0, 1, False, {"a": 1}))), [GO] * 9) == 4


@pytest.mark.parametrize(
    ("returned", "said"),
    [
        ((0, float("nan")), "the reward of step 1"),
        ((0, "1"), "the reward of step 1"),
        ((0, np.ones(2)), "the reward of step 1"),
        ((0, [[1], [1, 2]]), "the reward of step 1"),
        (1.5, "step returned 1.5"),
        ((0, 1, {"queue": 3}), "for whether the episode is done"),
        ((0, 1, 7), "gave 7 for whether"),
        ((0, 1, {"a": False}, {"a": False}, {}), "for whether the episode is done"),
        (({"dice": random.Random(0)}, 1), "observation.dice is a Random"),
    ],
)
def test_what_cannot_be_scored_or_shown_is_refused(returned, said):
    with pytest.raises(EbaError, match=said):
        score(world_of(stepping(lambda self, action: returned)), [GO])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"decisions": 2.5}, "decisions must be a whole number"),
        ({"actions": [1, 2]}, "actions must be a dictionary"),
        ({"limits": (1, 1)}, "limits must be two finite numbers"),
        ({"limits": (0, float("inf"))}, "limits must be two finite numbers"),
        ({"budget": -1}, "budget must be"),
        ({"descriptions": {"STOP": ""}}, "descriptions must be"),
        ({"horizon": 3}, "there is no option horizon"),
    ],
)
def test_a_wrong_option_is_named(options, said):
    with pytest.raises(EbaError, match=said):
        world_of(stepping(None), **options)


def test_ordinary_objects_are_shown_by_their_public_parts():
    @dataclass
    class Bed:
        moisture: float

    class Plain:
        def __init__(self):
            self.colour, self._secret = Enum("Colour", "RED").RED, 1

    seen = {
        "beds": (Bed(np.float32(0.5)), Bed(float("nan"))),
        "grid": np.array([[1, 2]], np.uint8),
        "plain": Plain(),
        "at": namedtuple("At", "x")(2**60),
        (1, 2): {"b", "a"},
    }
    assert json.loads(as_text(seen)) == {
        "beds": [{"moisture": 0.5}, {"moisture": "nan"}],
        "grid": [[1, 2]],
        "plain": {"colour": "RED"},
        "at": {"x": str(2**60)},
        "[1, 2]": ["a", "b"],
    }
    assert as_text(np.int64(3)) == '{"observation": 3}'
    seen["beds"] = seen
    with pytest.raises(EbaError, match="refers to itself"):
        as_text(seen)


class Echo(gymnasium.Env):
    def __init__(self, space):
        self.action_space = space

    def reset(self, seed=None, options=None):
        return 0, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return 0, spaces.flatten(self.action_space, action).sum(), False, False, {}


@pytest.mark.parametrize(
    ("space", "fits", "reward", "misfits"),
    [
        (spaces.Discrete(3), 2, 1, [3, 1.5]),
        (spaces.Box(-1, 1, (1,)), 0.25, 0.25, [2, [0, 0], "a"]),
        (spaces.Box(-1, 1, ()), 0.25, 0.25, [2]),
        (spaces.MultiDiscrete([2, 3]), [1, 2], 2, [[1, 1.5]]),
        (spaces.Dict(a=spaces.Box(0, 1, (2,))), {"a": [0.5, 1]}, 1.5, [{"b": 1}, {}]),
        (spaces.Tuple([spaces.Discrete(2), spaces.Box(0, 1, (1,))]), [1, 0.5], 1.5, [[1]]),
    ],
)
def test_an_action_takes_the_form_of_its_space_or_is_refused(space, fits, reward, misfits):
    def world(value):
        return world_of(lambda: Echo(space), eba.worlds.from_gymnasium, actions={"GO": value})

    assert score(world(fits), [GO]) == reward
    for value in misfits:
        with pytest.raises(EbaError, match="is not in the action space"):
            score(world(value), [GO])


def test_a_magnitude_picks_a_level_and_the_baseline_may_be_a_standard_process():
    counter = stepping(lambda self, action: (action, action), lambda self, seed: 1)
    world = world_of(counter, actions={"GO": Levels(10, 30)}, do_nothing=lambda last: last + 1)
    assert score(world, [None, Edict("GO", None, 2), None]) == 2 + 30 + 31
    assert world.budget(4) == 8


def seeding_globals(self, seed):
    random.seed(seed)
    np.random.seed(seed)


def drawing_globals(self, action):
    return 0, random.random() + np.random.normal()


def test_seeded_global_generators_give_the_direct_history_and_stay_apart_from_the_agents():
    seeding_globals(None, seed_of(KEY))
    direct = sum(drawing_globals(None, 0)[1] for _ in range(3))
    world = world_of(stepping(drawing_globals, seeding_globals))
    check_repeats(world)
    seeding_globals(None, 5)
    agents_own = drawing_globals(None, 0)
    seeding_globals(None, 5)
    assert score(world, [None] * 3) == pytest.approx(direct, abs=1e-14)
    assert drawing_globals(None, 0) == agents_own


def test_a_history_that_does_not_repeat_is_refused():
    with pytest.raises(EbaError, match=r"when it is run again.*after decision 1"):
        check_repeats(world_of(stepping(drawing_globals)))
    only_acting = stepping(lambda self, action: (0, action * np.random.default_rng().random()))
    with pytest.raises(EbaError, match="the same actions"):
        check_repeats(world_of(only_acting))
    shared = []
    on_module = stepping(
        lambda self, action: (shared.append(action), len(shared)), lambda self, seed: shared.clear()
    )
    with pytest.raises(EbaError, match="two instances are alive at once"):
        check_repeats(world_of(on_module))


def test_a_fixed_seed_is_refused_and_a_simulator_without_chance_is_not():
    def beside_a_seeded_one(self, seed):
        self.unused = random.Random(seed)
        seeding_globals(self, 42)

    def still(self, action):
        return 0, action

    for fixed in (
        stepping(drawing_globals, lambda self, seed: seeding_globals(self, 42)),
        stepping(drawing_globals, beside_a_seeded_one),
        stepping(still, lambda self, seed: random.seed(42) or random.random()),
    ):
        with pytest.raises(EbaError, match="the same for every seed"):
            check_repeats(world_of(fixed))
    for reset in (lambda self, seed: 0, seeding_globals, beside_a_seeded_one):
        check_repeats(world_of(stepping(still, reset)))


def test_a_copy_is_rebuilt_by_replay_and_another_future_changes_only_what_is_to_come():
    def reset(self, seed):
        self.dice = random.Random(seed)
        self.rewards = iter(self.dice.random, None)

    uncopyable = stepping(lambda self, action: (0, next(self.rewards)), reset)
    world = world_of(uncopyable, reseed=lambda own, seed: own.dice.seed(seed))
    state = world.begin(KEY)
    world.advance(state, 2)
    copies = [state.snapshot(), state.snapshot(1), state.snapshot(1), state.snapshot(2), state]
    for each in copies:
        world.advance(each, 2)
        each.check_repeats()
    same, one, again, two, own = (each.rewards for each in copies)
    assert (same, one) == (own, again)
    assert own[:2] == one[:2] == two[:2]
    assert len({own[2], one[2], two[2]}) == 3


@pytest.mark.parametrize("make", [random.Random, np.random.default_rng, np.random.RandomState])
def test_a_shift_of_the_stream_is_found_and_its_noise_leaves_out_the_effect(make):
    def world(extra_draws):
        def reset(self, seed):
            self.parts = {"dice": make(seed)}

        def step(self, action):
            reward = self.parts["dice"].random() + 100 * action
            [self.parts["dice"].random() for _ in range(action * extra_draws)]
            return 0, reward

        return world_of(stepping(step, reset))

    schedule = [GO, None, None, None]
    steady, shifted = (try_stream(world(extra), KEY, schedule) for extra in (0, 3))
    assert (steady.has_generator, steady.shifted, steady.noise) == (True, False, 0)
    dice = make(seed_of(KEY))
    draws = [dice.random() for _ in range(7)]
    assert shifted.shifted
    assert shifted.noise == pytest.approx(sum(draws[4:]) - sum(draws[1:4]))


def test_a_shift_is_seen_in_the_global_stream_and_is_unknown_without_a_generator():
    shifting = stepping(lambda self, action: (0, action and random.random()), seeding_globals)
    assert try_stream(world_of(shifting), KEY, [GO, None]).shifted
    assert not try_stream(world_of(stepping(lambda *_: (0, 1))), KEY, [GO, None]).has_generator
