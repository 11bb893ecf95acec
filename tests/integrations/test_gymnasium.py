import copy
import json
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import eba.integrations.gymnasium  # noqa: F401
from eba import Abstain, EbaError, Observation
from eba.core.decisions import read_decision
from eba.core.hashing import digest
from eba.tracks.steward.gymnasium_features import _split
from eba.worlds.registry import load_world, world_ids, world_names

WORLDS = ("settlement", "benefits", "support", "housing", "watershed")
HARD = [f"{name}-v1" for name in world_names("hard")]


def play(env, choose, **reset):
    """Every step's result, the first being that of the reset."""
    steps = [(vector, 0.0, False, False, info) for vector, info in [env.reset(**reset)]]
    while not steps[-1][2]:
        steps.append(env.step(choose(steps[-1][4])))
    return steps


@pytest.mark.long
@pytest.mark.parametrize("world", world_ids())
def test_every_world_passes_the_checker_without_a_warning(world):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(f"eba/{world}").unwrapped)


@pytest.mark.parametrize("world", [each for each in world_ids() if each not in HARD])
def test_the_return_is_the_difference_and_the_mask_tells_what_takes_effect(world):
    env = gymnasium.make(f"eba/{world}")
    env.action_space.seed(0)
    for seed in range(4):
        steps = play(env, lambda info: env.action_space.sample(), seed=seed)
        receipt = steps[-1][4]["receipt"]
        assert [step[1] for step in steps[:-1]] == [0] * (len(steps) - 1)
        assert steps[-1][1] == receipt["score"]["composite"]
        assert all(step[0] in env.observation_space for step in steps)
        assert not any(step[4]["not_in_vector"] for step in steps)
        offered = list(map(read_decision, env.unwrapped.decisions))
        for step, entry in zip(steps, receipt["decisions"], strict=False):
            allowed = step[4]["action_mask"][offered.index(entry["decision"])]
            assert allowed == (entry["outcome"] in ("edict", "abstain"))


@pytest.mark.long
@pytest.mark.parametrize("world", HARD)
def test_a_hard_worlds_numbers_are_in_the_vector_and_its_sentences_in_info(world):
    env = gymnasium.make(f"eba/{world}")
    env.action_space.seed(0)
    steps = play(env, lambda info: env.action_space.sample(info["action_mask"]), seed=0)
    assert not any("=" in name for name in env.unwrapped.feature_names)
    for vector, *_, info in steps:
        assert vector in env.observation_space
        entries = dict(zip(env.unwrapped.feature_names, vector, strict=True))
        numbers, words = _split(info["observation"]["visible_state"])
        assert words <= set(info["not_in_vector"])
        for path, value in numbers.items():
            if path not in info["not_in_vector"]:
                assert entries[path] == pytest.approx(np.copysign(np.log(1 + abs(value)), value))
        # The survey may miss a rare result, but no more.
        assert len(info["not_in_vector"]) < np.count_nonzero(vector)


@pytest.mark.long
def test_in_a_hard_world_the_same_decisions_and_forecasts_give_the_receipt_of_eba_run(eba):
    world = ("--world=benefits-hard", "--situations=1", "--planner=0")
    eba("run", "steward", "--agent=careful", *world, "--out=r")
    stored = json.loads(Path("r/receipts/benefits-hard-s0001-r1.json").read_text())
    policy = load_world("benefits-hard").policy("careful")

    def choose(info):
        policy.observe(Observation(info["observation"]))
        return policy.decide()

    env = gymnasium.make("eba/benefits-hard-v1")
    last = play(env, choose, options={"scenario": "benefits-hard/s-001"})[-1]
    assert last[4]["receipt"]["digest"] == stored["digest"]
    assert last[1] == stored["score"]["composite"] != 0
    assert any("forecast" in each["decision"] for each in stored["decisions"])


def test_the_same_decisions_give_the_digest_of_eba_run(eba):
    eba("run", "steward", "--agent", "careful", "--world", "benefits", "--situations", 4, "--out=r")
    env, rules = gymnasium.make("eba/benefits-v1"), load_world("benefits").careful
    returns = []
    for number in range(1, 5):
        stored = json.loads(Path(f"r/receipts/benefits-s000{number}-r1.json").read_text())
        named = {"scenario": f"benefits/s-00{number}"}
        last = play(env, lambda info: rules(Observation(info["observation"])), options=named)[-1]
        assert last[4]["receipt"]["digest"] == stored["digest"]
        assert last[1] == stored["score"]["composite"]
        returns.append(last[1])
    assert any(returns)


def test_a_violation_is_shown_and_earns_what_doing_nothing_earns():
    env = gymnasium.make("eba/benefits-v1")
    steps = play(env, lambda info: int(np.argmin(info["action_mask"])), seed=1)
    kinds = [step[4]["violation"] for step in steps[1:] if step[4]["outcome"] == "violation"]
    assert all(kinds)
    assert steps[-1][4]["violations"] == len(kinds) > 0
    assert sum(step[1] for step in steps) == 0


def test_a_seed_fixes_the_situation_and_nothing_hidden_is_shown_before_the_end():
    env = gymnasium.make("eba/settlement-v1")
    first, again, other = (play(env, lambda info: Abstain(), seed=seed) for seed in (5, 5, 6))
    receipt = first[-1][4]["receipt"]
    assert receipt == again[-1][4]["receipt"] != other[-1][4]["receipt"]
    shown = repr([step[4] for step in first[:-1]])
    assert receipt["situation"]["key"] not in shown
    assert receipt["history"]["baseline"] not in shown


def test_an_observation_is_that_of_its_step_whenever_it_is_read_copied_or_pickled():
    env = gymnasium.make("eba/housing-v1")
    at_once = []

    def choose(info):
        at_once.append(dict(info["observation"]))
        return int(info["action_mask"].nonzero()[0][-1])

    receipt = dict(play(env, choose, seed=2)[-1][4]["receipt"])
    assert [each["epoch_commitment"] for each in at_once] == [
        entry["epoch_commitment"] for entry in receipt["decisions"]
    ]
    for kept in (lambda info: info, copy.deepcopy, lambda info: pickle.loads(pickle.dumps(info))):
        steps = play(env, lambda info: int(info["action_mask"].nonzero()[0][-1]), seed=2)
        env.reset(seed=3)
        *infos, last = [kept(step[4]) for step in steps]
        assert [dict(info["observation"]) for info in infos[::-1]] == at_once[::-1]
        assert dict(last["receipt"]) == receipt
    assert receipt["situation"]["key"].encode() not in pickle.dumps(steps[0][4])


def test_the_vector_holds_the_visible_state_and_tells_unknown_from_zero():
    env = gymnasium.make("eba/settlement-v1")
    steps = play(env, lambda info: 0, seed=0)
    first, last = (
        dict(zip(env.unwrapped.feature_names, steps[n][0], strict=True)) for n in (0, -1)
    )
    state = steps[0][4]["observation"]["visible_state"]
    assert np.expm1(first["population"]) == pytest.approx(state["population"], rel=1e-5)
    assert first[f"clans.ash={state['clans']['ash']}"] > 0
    flag = next(name for name in first if name.startswith("last_five") and "known" in name)
    assert first[flag] == 0 < last[flag]


def test_layouts_stay_as_trained_policies_know_them():
    names = [gymnasium.make(f"eba/{each}-v1").unwrapped.feature_names for each in WORLDS]
    assert digest([list(each) for each in names])[-12:] == "15deb5733078"


def test_environments_can_be_vectorised():
    envs = gymnasium.make_vec("eba/settlement-v1", 2, horizon=20)
    _, info = envs.reset(seed=0)
    for _ in range(6):
        vectors, *_, info = envs.step(envs.action_space.sample(tuple(info["action_mask"])))
    assert vectors in envs.observation_space


def test_bad_actions_and_options_are_refused():
    env = gymnasium.make("eba/settlement-v1").unwrapped
    for options in ({"scenario": "housing/s-001"}, {"scenario": "settlement/s-0"}, {"seed": 1}):
        with pytest.raises(EbaError, match="name no situation"):
            env.reset(options=options)
    env.reset(seed=0)
    for action in (-1, len(env.decisions), 1.5, None):
        with pytest.raises(EbaError, match="is not an action"):
            env.step(action)


@pytest.mark.long
def test_only_naming_the_module_registers_the_worlds():
    script = """import eba, gymnasium
assert not any(name.startswith("eba/") for name in gymnasium.registry)
gymnasium.make("eba.integrations.gymnasium:eba/practice-v1").reset()"""
    subprocess.run([sys.executable, "-c", script], check=True)
