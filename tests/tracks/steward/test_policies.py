"""Built-in agents that remember: in runs, after a break, and in explanations."""

import shutil
from pathlib import Path

import pytest
from support.commands import ROOT
from support.episodes import played, played_by

from eba import Abstain, Edict, EffectForecast
from eba.agents.built_in import BuiltIn
from eba.core.loops import run_without_loop
from eba.runs.play import play, seat_for
from eba.runs.track import CaseRef
from eba.tracks.steward.diagnosis import diagnose
from eba.tracks.steward.edicts import edict_of
from eba.tracks.steward.episode import Episode, finish_carefully
from eba.tracks.steward.explanation import of_episode
from eba.tracks.steward.world_files import named_world
from eba.worlds.description import Description
from eba.worlds.file_world import FileWorld
from eba.worlds.registry import load_world
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation
from eba.worlds.state import public_key

POOLS = ROOT / "tests" / "support" / "hard_pools.py"


@pytest.fixture(scope="module")
def leaking():
    world = named_world(str(POOLS))
    keys = (public_key("pools", 0, number).hex() for number in range(1, 99))
    situations = (Situation("pools", world.version, key, world.default_horizon) for key in keys)
    return next(each for each in situations if each.kind() == "leaking")


@pytest.mark.parametrize("name", ["careful", "hasty"])
def test_an_episode_resumed_at_any_step_ends_as_an_unbroken_one(leaking, name):
    whole = played_by(name, leaking)
    answers = [each["decision"] for each in whole["decisions"]]
    assert {each["type"] for each in answers} == {"edict", "abstain"}
    case = CaseRef("steward", leaking.key, 1, len(answers), vars(leaking))
    for step in range(len(answers)):
        player = BuiltIn(name).seat(seat_for(case, 0))
        resumed = run_without_loop(play(Episode(case.id, leaking), player, answers[:step]))
        assert resumed.receipt == whole


def test_careful_goes_on_from_any_step_with_what_it_had_seen(leaking):
    receipt, rollouts, state = played_by("careful", leaking), Rollouts(leaking), leaking.begin()
    schedule = list(map(edict_of, receipt["decisions"]))
    for epoch, edict in enumerate(schedule):
        ending = finish_carefully(rollouts, state.snapshot(), schedule[:epoch])
        assert leaking.scored(ending) == receipt["score"]["steward"]
        rollouts.pass_period(state, edict)


def test_in_a_hard_episode_careful_plays_on_only_after_the_costliest_edict(leaking):
    pool = leaking.world.actions[0].targets[0]
    guess = EffectForecast(1.5, -2, 4)
    edicts = [Edict("DRAIN", pool, 10), Edict("RAISE_INFLOW", pool, 3, forecast=guess)]
    edicts.append(Edict("ADD_SUPPLY", pool))
    explained = diagnose(
        played(leaking, lambda seen: [*edicts, Abstain()][min(seen.epoch, 3)]), 100
    )
    assert [each.then_inaction.n for each in explained.edicts] == [100] * 3
    costliest = min(explained.edicts[1:], key=lambda each: each.then_inaction.value)
    assert [e for e in explained.edicts if e.then_careful.value is not None] == [costliest]
    assert costliest.then_careful.n == explained.careful_futures == 5
    shown = str(of_episode(explained))
    assert f"Its costliest edict was {costliest.decision['action']}" in shown
    assert "+1.5 (-2 to +4)" in shown


def test_a_file_keeps_its_tier_and_policies_without_its_code(leaking):
    described = FileWorld(Description.model_validate(leaking.world.description.to_json()))
    kept = described.tier, described.studies, described.policies
    assert kept == ("hard", ("DRAIN",), ("careful", "hasty"))
    assert leaking.world.reference_plan(bytes(16))[0].action == "DRAIN"


def test_a_standard_worlds_description_gains_no_key(leaking):
    standard = Description.of(load_world("practice"), leaking.world.description.fingerprint)
    assert list(standard.to_json())[-1] == "lacks"


@pytest.mark.long
def test_hasty_plays_as_the_subject_and_is_no_yardstick(eba):
    shutil.copy(POOLS, "pools.py")
    run = ("run", "steward", "--world=pools.py", "--situations=6", "--out=run", "--json")
    done = eba(*run, "--agent=hasty")
    (world,) = done.json["steward"]["worlds"].values()
    assert (done.code, world["scored"], world["edicts"] > 0) == (0, 6, True)
    assert list(world["built_in_agents"]) == ["nothing", "random", "busy", "careful"]
    assert eba("verify", "run", "--replay", "--world=pools.py").code == 0


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        (["steward", "--agent=hasty"], "the world settlement has no built-in agent hasty"),
        (["steward", "--agent=naive", f"--world={POOLS}"], "busy, careful, hasty, or"),
        (["forecast", "--agent=naive"], "naive has no strategy"),
    ],
)
def test_an_agent_that_a_world_lacks_is_refused_before_the_run(eba, asked, cause):
    done = eba("run", *asked, "--out=run")
    assert (done.code, cause in " ".join(done.err.split())) == (2, True), done.err
    assert not Path("run").exists()
