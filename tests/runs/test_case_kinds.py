"""--tier and --secret choose the cases, on every route."""

import json
import shutil
from pathlib import Path

import pytest
from support.campaigns import FILE, housing
from support.plans import plan_for
from support.provider import MODEL, says
from support.releases import holders_of, released
from support.seals import bytes_under

import eba as api
from eba.agents.built_in import BuiltIn
from eba.runs.case_kinds import secret_plan_in
from eba.tracks.steward.cases import secrets_of

SMALL = ("steward", "--world", "settlement", "--horizon", 20, "--situations", 2, "--json")
STOPS = """import os, eba
def act(observation):
    with open("seen.txt", "a") as seen:
        print(observation, file=seen)
    if observation.epoch == 2 and os.path.exists("outage"):
        raise eba.Unavailable
    return eba.Edict("MEDIATE", "ash")
def on_start(brief):
    with open("seen.txt", "a") as seen:
        print(brief, file=seen)
"""


def worlds_of(track=(), **options):
    return plan_for(BuiltIn("careful"), track, **options).tracks["steward"]["worlds"]


def drawn(done):
    return done.json["plan"]["tracks"]["steward"]["secret_set"]


def keys_in(folder):
    worlds = secrets_of(secret_plan_in(Path(folder))).worlds.values()
    return [bits for world in worlds for each in world for bits in (each.key, each.salt)]


def test_the_standard_tier_is_the_default():
    plain, named = (plan_for(BuiltIn("careful"), (), **o) for o in ({}, {"tier": "standard"}))
    assert plain == named
    assert list(worlds_of()) == ["settlement", "benefits", "support", "housing", "watershed"]
    assert plan_for(BuiltIn("careful"), "forecast", tier="standard").tracks.keys() == {"forecast"}


@pytest.mark.long
def test_the_hard_tier_runs_only_what_has_one():
    plan = plan_for(BuiltIn("careful"), (), tier="hard")
    assert "forecast" not in plan.tracks
    assert list(plan.tracks["steward"]["worlds"]) == [
        *("benefits-hard", "support-hard", "housing-hard")
    ]


@pytest.mark.parametrize(
    "options",
    [{"tier": "hard", "world": "benefits"}, {"world": "benefits-hard"}],
)
@pytest.mark.parametrize(("situations", "planned"), [(7, 7), (300, 100)])
def test_a_hard_world_has_two_names_and_its_planner_plays_up_to_100(options, situations, planned):
    for secret in (False, True):
        worlds = worlds_of("steward", situations=situations, secret=secret, **options)
        assert {name: each["planner"] for name, each in worlds.items()} == {
            "benefits-hard": planned
        }


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("steward forecast --tier hard", "forecast has no --tier hard"),
        ("steward --tier hard --world settlement", "settlement is no world of the hard tier"),
        ("--tier standard --world benefits-hard", "benefits-hard is no world of the standard"),
        ("steward forecast --secret", "--secret cannot draw the standard cases of forecast"),
        ("steward --secret --seed 3", "--seed means nothing to secret situations"),
        ("steward --secret-from nowhere", "nowhere: this is not a run folder"),
    ],
)
def test_what_cannot_be_drawn_is_refused(eba, words, said):
    done = eba("run", *words.split(), "--agent", "careful")
    assert done.code == 2
    assert said in done.err
    assert not Path("eba-runs").exists()


def test_lists_seals_and_servers_take_the_tier(eba):
    listed = eba("worlds", "list", "--tier", "hard", "--json").json["worlds"]
    assert [each["name"] for each in listed] == ["benefits-hard", "support-hard", "housing-hard"]
    hard = ("--tier", "hard", "--world", "benefits", "--situations", 10)
    assert "benefits-hard" in eba("seal", "create", "final", "--key", "k", *hard).text
    run = eba("operator", "issue", "server", "--name", "a", *hard, "--json").json
    assert list(secrets_of(secret_plan_in(Path(run["folder"]))).worlds) == ["benefits-hard"]


@pytest.mark.parametrize(
    ("key", "said"),
    [({"tier": "hard"}, "Use steward.housing-hard"), ({"secret": True}, "is not a known field")],
)
def test_a_campaign_refuses_what_would_not_pair(eba, key, said):
    housing(evaluator=key)
    done = eba("improve", "run", FILE)
    assert done.code == 2
    assert said in done.err


@pytest.mark.parametrize("out", [(), ("--out", "run")])
def test_an_interrupted_secret_run_continues_and_a_finished_one_does_not(eba, out):
    Path("a.py").write_text(STOPS.replace('open("seen.txt", "a")', "open(os.devnull, 'a')"))
    command = ("run", *SMALL, "--agent", "a.py", "--secret", *out)
    Path("outage").touch()
    stopped = eba(*command)
    Path("outage").unlink()
    finished, again = eba(*command), eba(*command)
    assert (stopped.code, finished.code) == (3, 0)
    assert drawn(stopped) == drawn(finished)
    if out:
        assert again.code == 2
        assert "holds a finished run" in again.err
    else:
        assert drawn(again) != drawn(finished)


@pytest.mark.parametrize("subject", [("--agent", "careful"), ("--model", MODEL)])
def test_a_subject_whose_runs_are_reused_gets_fresh_situations_too(eba, provider, subject):
    provider.respond = lambda request: says('{"type": "abstain"}')
    first, second = (eba("run", *SMALL, *subject, "--secret") for _ in range(2))
    assert drawn(first) != drawn(second)
    assert "earlier runs" not in second.err


def test_a_callers_own_loop_continues_on_the_same_situations(tmp_path):
    options = {"world": "settlement", "situations": 1, "secret": True, "out": tmp_path / "run"}
    seen = []
    for _ in range(2):
        with api.open_run("mine", **options) as run:
            seen.append(next(iter(run)).observe())
    assert seen[0] == seen[1]


def test_two_agents_are_paired_on_one_draw(eba):
    eba("run", *SMALL, "--agent", "careful", "--secret", "--out", "a")
    eba("run", *SMALL, "--agent", "random", "--secret", "--out", "other")
    assert eba("run", "--agent", "random", "--secret-from", "a", "--out", "b").code == 0
    compared = eba("compare", "a", "b", "--json").json
    assert compared["metrics"][0]["difference"]["n"] == 2
    first, second, _ = compared["advice"]["commands"]
    assert "--secret --agent" in first
    assert "--secret-from before-" in second
    assert "--secret-from RUN" in eba("compare", "a", "other").err


def test_public_situations_cannot_pass_for_secret_ones(eba):
    eba("run", *SMALL, "--agent", "careful", "--out", "a")
    done = eba("run", "--agent", "random", "--secret-from", "a")
    assert "this run has no secret situations" in done.err
    released(eba, source="a")
    assert "were public (seed 0)" in Path("package/README.md").read_text().replace("\\", "")


@pytest.mark.long
@pytest.mark.draws
def test_only_the_store_holds_the_keys_and_its_owner_can_replay(eba):
    Path("a.py").write_text(STOPS)
    done = eba("run", *SMALL, "--agent", "a.py", "--secret", "--out", "run")
    shown = [done, eba("explain", "run"), eba("compare", "run", "run", "--json")]
    shown.append(verified := eba("verify", "run", "--replay", "--json"))
    assert verified.json["status"] == "MATCH"
    released(eba)
    assert "secret, drawn from random keys" in Path("package/README.md").read_text()
    shutil.copytree("run", "shared", ignore=shutil.ignore_patterns("store.sqlite*"))
    public = bytes_under(Path("shared")) + Path("seen.txt").read_bytes()
    public += json.dumps([each.out + each.err for each in shown]).encode()
    for key in keys_in("run"):
        assert key.encode() not in public
        assert not holders_of(key)
    assert "cannot be replayed without its key" in eba("verify", "shared", "--replay").err
    assert eba("verify", "package", "--replay", "--keys", "run").code == 0
