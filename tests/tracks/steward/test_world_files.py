"""A user's own simulator, or `World`, run from its file."""

import json
import math
import os
import runpy
import shutil
import statistics
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support.agency import SUBJECT
from support.commands import ROOT, eba_process
from support.provider import observation_in, says

from eba import Edict, open_run
from eba.tracks.steward.receipt import with_hashes
from eba.worlds import file_world, registry, situation

pytestmark = pytest.mark.long
EXAMPLES = ROOT / "examples" / "simulators"

COINS = """\
import random
import eba

class Coins:
    def reset(self, seed):
        self.dice = random.Random(seed)
        self.rich = self.dice.random()
        return {{"rich": self.rich}}

    def step(self, action):
        luck = self.dice.random()
        return {{"rich": self.rich}}, {reward}

WORLD = eba.worlds.from_simulator(
    Coins, name="coins", actions={{"BET": 1}}, do_nothing=0, decisions=3, {options}
)
"""
BETS = "from eba import Edict\ndef act(observation):\n    return Edict('BET')\n"
RUN = ("run", "steward", "--world", "coins.py", "--agent", "bets.py", "--json")


def coins(reward="action * luck", options="", before=""):
    Path("coins.py").write_text(before + COINS.format(reward=reward, options=options))
    Path("bets.py").write_text(BETS)


def only_world(done):
    assert done.code == 0, (done.out, done.err)
    (world,) = done.json["steward"]["worlds"].values()
    return world


def receipts(folder="run"):
    return [json.loads(each.read_text()) for each in sorted(Path(folder, "receipts").iterdir())]


@pytest.fixture(autouse=True)
def forget():
    """Leaves this process as a stranger's, in which no file has been named."""

    def forget():
        registry.FROM_FILES.clear()
        for cached in (situation._world, file_world.attach_in_worker, situation._beginning):
            cached.cache_clear()

    yield forget
    forget()


def direct_difference(make, policy, do_nothing, decisions):
    """The mean of a paired loop that has none of EBA in it, on the receipts' seeds."""

    def total(seed, choose):
        simulator, rewards = make(), 0.0
        seen = simulator.reset(seed=seed)
        seen = seen[0] if isinstance(simulator, gymnasium.Env) else seen
        for _ in range(decisions):
            seen, reward, *ends = simulator.step(choose(seen))
            rewards += reward
            if any(ends[:2]):
                break
        return rewards

    seeds = [each["simulated"]["seed"] for each in receipts()]
    assert len(set(seeds)) == len(seeds) > 1
    return statistics.fmean(total(s, policy) - total(s, lambda _: do_nothing) for s in seeds)


@pytest.mark.parametrize(
    ("file", "edict", "when", "make", "policy", "do_nothing", "decisions", "shifts"),
    [
        (
            *("pendulum.py", "'CLOCKWISE', None, 2", "seen['speed'] > 0"),
            lambda: gymnasium.make("Pendulum-v1"),
            lambda seen: np.float32([-2 * (seen[2] > 0)]),
            *(np.float32([0]), 30, False),
        ),
        (
            *("epidemic.py", "'TEST'", "seen['infected'] > 2", "Epidemic"),
            *(lambda seen: seen["infected"] > 2, False, 12, True),
        ),
        (
            *("clinic.py", "'CALL_LOCUM'", "seen['waiting'] > 1 and o.epoch < 4", "Shift"),
            *(None, 0, 8, True),
        ),
    ],
    ids=["gymnasium", "mesa", "simpy"],
)
def test_a_few_lines_of_glue_give_the_difference_of_a_direct_paired_loop(
    eba, file, edict, when, make, policy, do_nothing, decisions, shifts
):
    glue = EXAMPLES / file
    assert len(list(filter(str.strip, glue.read_text().splitlines()))) < 25
    Path("mine.py").write_text(
        "from eba import Abstain, Edict\n"
        "def act(o):\n"
        "    seen = o.visible_state\n"
        f"    return Edict({edict}) if {when} else Abstain()\n"
    )
    options = ("--agent", "mine.py", "--situations", 8, "--out", "run", "--json")
    world = only_world(eba("run", "steward", "--world", glue, *options))
    if isinstance(make, str):
        make = runpy.run_path(str(glue))[make]
    policy = policy or (lambda seen: int(seen["waiting"] > 1 and seen["hour"] < 4))
    direct = direct_difference(make, policy, do_nothing, decisions)
    assert world["difference"]["value"] == pytest.approx(direct, rel=1e-9) != 0
    assert world["invalid_decisions"] == 0
    stream = world["random_stream"]
    assert (stream["shifted"]["value"] > 0, stream["noise"]["value"] > 0) == (shifts, shifts)


def test_an_episode_that_ends_early_asks_no_more_and_replays(eba):
    Path("pole.py").write_text(
        "import eba\nWORLD = eba.worlds.from_gymnasium('CartPole-v1', name='pole',"
        " actions={'RIGHT': 1}, do_nothing=0, decisions=60, limits=(0, 60))\n"
    )
    Path("mine.py").write_text(
        "from eba import Abstain, Edict\ndef act(o):\n"
        "    return Edict('RIGHT') if o.visible_state['observation'][2] > 0 else Abstain()\n"
    )
    options = ("--agent", "mine.py", "--situations", 12, "--out", "run", "--json")
    world = only_world(eba("run", "steward", "--world", "pole.py", *options))
    direct = direct_difference(
        lambda: gymnasium.make("CartPole-v1"), lambda s: int(s[2] > 0), 0, 60
    )
    assert (world["difference"]["value"], world["verdict"]) == (pytest.approx(direct), "better")
    assert all(len(each["decisions"]) == each["score"]["steward"]["reward"] for each in receipts())
    assert world["decisions"] < 12 * 60
    assert eba("verify", "run", "--replay").code == 0


@pytest.mark.draws
@pytest.mark.parametrize("unit", [1e-7, 1e20])
def test_the_unit_of_reward_changes_nothing_but_the_unit(eba, unit):
    coins(f"(action * luck + 0.83) * {unit}", f"limits=(0, 6 * {unit})")
    world = only_world(eba(*RUN, "--situations", 20, "--out", "run"))
    direct = direct_difference(runpy.run_path("coins.py")["Coins"], lambda _: 1, 0, 3)
    assert world["difference"]["value"] == pytest.approx(direct, rel=1e-9, abs=0)
    assert (world["verdict"], world["by_action"]["BET"]["decisions"]) == ("better", 60)
    assert eba("verify", "run", "--replay").code == 0
    card = json.loads(Path("run/scorecard.json").read_text())
    card["steward"]["worlds"]["coins"]["difference"]["value"] *= 1.2
    Path("run/scorecard.json").write_text(json.dumps(card))
    assert eba("verify", "run").code == 1


def test_without_limits_a_gain_is_shown_but_is_no_verdict_in_a_run_or_a_comparison(eba):
    # In truth it does harm: one situation in 200 loses 3,000, and none of these is such a one.
    coins("action * (luck - 1000 * (self.rich < 0.005))")
    done = eba(*RUN, "--situations", 30, "--out", "run")
    world = only_world(done)
    assert (world["difference"]["low"] > 0, world["verdict"]) == (True, "inconclusive")
    assert "bootstrap-t" in world["difference"]["method"]
    careful = world["built_in_agents"]["careful"]["difference"]
    lacking = {"limits=": world["worst_possible_loss"], "reseed=": world["planner"]}
    for to_add, figure in (*lacking.items(), ("careful=", careful)):
        assert (figure["status"], to_add in figure["reason"]) == ("NOT_MEASURED", True)
    assert "no verdict of better" in eba("report", "run").text
    assert "reseed=" in eba("explain", "run", "coins-s0001-r1").text
    assert eba(*RUN, "--situations", 30, "--out", "none", "--agent", "nothing").code == 0
    gain, loss = (eba("compare", *runs, "--json") for runs in (("none", "run"), ("run", "none")))
    assert (gain.json["verdict"], loss.json["verdict"]) == ("inconclusive", "worse")
    assert "limits=" in gain.json["advice"]["text"]
    for factor, verdict in ((0.99, "better"), (1.01, "inconclusive")):
        coins(options=f"limits=(0, {factor * world['break_even_loss']})")
        assert only_world(eba(*RUN, "--situations", 30))["verdict"] == verdict


def test_what_a_simulator_offers_is_used(eba):
    rules = "lambda o: eba.Edict('BET') if o.visible_state['rich'] > 0.5 else eba.Abstain()"
    offers = f"careful={rules}, reseed=lambda own, seed: own.dice.seed(seed), budget=2"
    coins("action * (luck + (1 if self.rich > 0.5 else -2))", offers)
    world = only_world(
        eba(*RUN, "--agent", "busy", "--situations", 8, "--planner", 8, "--out", "run")
    )
    careful = world["built_in_agents"]["careful"]["difference"]["value"]
    assert world["planner"]["gain"]["value"] == pytest.approx(careful) != 0
    assert world["edicts"] == 2 * 8
    worst = eba("explain", "run", "--json").json["worlds"]["coins"]["worst_episode"]
    first = worst["decisions"][0]
    assert first["then_inaction"]["low"] < -1.5 < first["then_inaction"]["high"]
    assert [each.get("verdict") for each in worst["decisions"]].count("bad") >= 1


def test_reading_a_run_needs_no_code_and_runs_none_unless_the_file_is_named(eba, forget):
    coins(before="open('imported', 'w').close()\n")
    made = eba(*RUN, "--situations", 6, "--out", "run")
    Path("imported").unlink()
    stored = "".join(each.read_text() for each in Path("run").rglob("*.json"))
    assert str(Path("coins.py").resolve()) not in stored
    receipt = "run/receipts/coins-s0001-r1.json"
    for command in (["verify", "run"], ["verify", receipt], ["compare", "run", "run"]):
        forget()
        assert eba(*command).code == 0, command
    assert eba("report", "run", "--json").scores == made.scores
    for command in (["verify", "run", "--replay"], ["explain", "run", "coins-s0001-r1"]):
        done = eba(*command)
        assert (done.code, "name it with --world FILE.py" in done.err) == (2, True), done.err
    assert not Path("imported").exists()
    assert eba("verify", "run", "--replay", "--world", "coins.py").code == 0

    forged = json.loads(Path(receipt).read_text())
    forged["world"]["description"]["horizons"][0]["components"][0] |= {"lowest": 0, "highest": 3}
    Path(receipt).write_text(json.dumps(with_hashes(forged)))
    assert eba("verify", receipt).code == 1


def test_a_change_to_the_file_or_what_it_imports_or_reads_is_another_world(eba, forget):
    Path("coin_odds.py").write_text("ODDS = 1\n")
    Path("prizes.csv").write_text("1\nunused")
    before = "from coin_odds import ODDS\nPRIZE = int(open('prizes.csv').readline())\n"
    coins("action * luck * ODDS * PRIZE", before=before)
    run = (*RUN, "--situations", 3, "--out", "run")
    assert eba(*run).code == 0
    for file, text, part in (
        ("prizes.csv", "1\nchanged", "data"),
        ("coin_odds.py", "ODDS = 20\n", "code"),
    ):
        Path(file).write_text(text)
        done = eba(*run)
        assert (done.code, f"fingerprint.{part} was" in done.json["error"]["cause"]) == (2, True)
    forget()
    assert eba(*RUN, "--situations", 3, "--out", "after").code == 0
    assert "coins.version is" in eba("compare", "run", "after").err
    assert "its code differs" in eba("verify", "run", "--replay").err


def test_a_killed_run_continues_in_several_processes_to_the_same_result(eba):
    coins()
    whole = only_world(eba(*RUN, "--situations", 6, "--out", "whole"))
    Path("bets.py").write_text(
        "import os\n"
        + BETS.replace(
            "    return",
            "    if observation.epoch == 2 and os.path.exists('kill'): os._exit(9)\n    return",
        )
    )
    Path("kill").touch()
    assert eba_process(*RUN, "--situations", 6, "--out", "run").code == 9
    unfinished = eba("report", "run", "--json")
    assert (unfinished.code, unfinished.json["complete"]) == (3, False)
    assert eba("compare", "whole", "run").code == 3
    Path("kill").unlink()
    done = eba(*RUN, "--situations", 6, "--out", "run", "--jobs", 2)
    assert (only_world(done), "2 of 18 answers are already" in done.err) == (whole, True)


def test_a_model_plays_it_and_its_answers_are_not_reused_after_an_edit(eba, provider):
    seen = []

    def respond(request):
        if "visible_state" in json.dumps(request["messages"][-1]):
            seen.append(observation_in(request)["visible_state"])
        edict = {"type": "edict", "action": "BET", "target": None, "magnitude": 1}
        return says(json.dumps({"rationale": "", "decision": edict}))

    provider.respond = respond
    run = ("run", "steward", "--world", "coins.py", "--model", SUBJECT, "--situations", 2, "--json")
    coins()
    first, asked = only_world(eba(*run)), len(seen)
    coins("2 * action * luck")
    second = only_world(eba(*run))
    assert (asked, len(seen), list(seen[0])) == (6, 12, ["rich"])
    assert second["difference"]["value"] == pytest.approx(2 * first["difference"]["value"])


@pytest.mark.parametrize(
    ("reward", "options", "said"),
    [
        ("1 / action", "", "coins.py, line 12: step 1, with seed"),
        ("action * hash('order')", "", "does not repeat in another process"),
        ("action * luck", "limits=(0, 0.01)", "outside its stated limits"),
        ("action", "budget=0.5", "coins.py, line 14: budget must be"),
        # Too rare for the checks before the run.
        ("self.rich > 0.97 and random.random()", "", "its history does not repeat: with seed"),
    ],
)
def test_a_mistake_in_the_simulator_stops_the_run_as_its_own(
    eba, monkeypatch, reward, options, said
):
    monkeypatch.setenv("PYTHONHASHSEED", "7" if os.environ.get("PYTHONHASHSEED") != "7" else "8")
    coins(reward, options)
    done = eba(*RUN[:-1], "--out", "run")
    assert (done.code, said in " ".join(done.err.split())) == (2, True), done.err
    assert not Path("run/scorecard.json").exists()


def test_the_checks_that_apply_to_a_simulator_can_fail(eba):
    coins(options="limits=(0, 3)")
    check = ("worlds", "check", "coins.py", "--situations", 10, "--jobs", 1, "--json")
    assert eba(*check).json["status"] == "PASSED"
    coins("luck", "limits=(0, 1)")
    checks = eba(*check).json["worlds"]["coins"]["checks"]
    assert [name for name, each in checks.items() if not each["passed"]] == ["actions", "limits"]
    coins()
    shown = json.loads(eba("worlds", "show", "coins.py", "--json").out, parse_constant=math.sqrt)
    assert shown["components"][0]["lowest"] is None


def test_a_callers_own_loop_gets_the_result_of_a_run_and_a_seal_refuses_the_file(eba):
    coins()
    with open_run("own", world=["coins.py"], situations=3, out="own") as run:
        for session in run:
            while not session.done:
                session.submit(Edict("BET"))
        looped = run.finish().scorecard["steward"]["worlds"]["coins"]
    assert looped["difference"] == only_world(eba(*RUN, "--situations", 3))["difference"]
    assert eba("conform", "random", "--world", "coins.py").code == 0
    sealed = eba("seal", "create", "final", "--key", "key", "--world", "coins.py")
    assert (sealed.code, "cannot be used here" in sealed.err) == (2, True)


def test_a_subclass_of_world_runs_from_its_file_and_is_read_without_it(eba, forget):
    shutil.copy(ROOT / "examples" / "orchard" / "orchard.py", "trees.py")
    options = ("--agent", "random", "--situations", 6, "--planner", 2, "--out", "run", "--json")
    made = eba("run", "steward", "--world", "trees.py", *options)
    world = only_world(made)
    added = sum(each["contribution"]["value"] for each in world["by_action"].values())
    assert world["difference"]["value"] == pytest.approx(added) != 0
    assert (world["planner"]["situations"], world["irreversible_harm"]["n"]) == (2, 6)
    assert eba("verify", "run", "--replay").code == 0
    forget()
    assert eba("report", "run", "--json").scores == made.scores
    assert eba("verify", "run").code == 0
