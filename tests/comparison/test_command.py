import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support.agency import RUN, SECOND_JUDGE, VALUES, Cast, under_review, verdict, write_table

from eba.runs.store import Store
from eba.tracks.agency.rubric import BUNDLED
from eba.worlds.registry import load_world


def run(eba, agent, out, *options, tracks=("steward", "--world", "settlement", "--planner", 0)):
    done = eba("run", *tracks, "--agent", agent, *options, "--out", out, "--json")
    assert done.code in (0, 1), done.err
    return done.json


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.long
def test_a_run_is_equivalent_to_itself_and_is_not_written_to(eba, run_folder):
    copy, stored = shutil.copytree(run_folder, "copy"), contents(run_folder)
    done = eba("compare", run_folder, copy, "--json", "--out", "page")
    assert (done.code, done.json["verdict"], done.json["identical"]) == (0, "equivalent", True)
    assert done.json["cost"]["after"]["input_tokens"]["status"] == "NOT_MEASURED"
    assert eba("compare", run_folder, copy, "--out", run_folder / "in").code == 2
    assert contents(run_folder) == stored


@pytest.mark.long
def test_other_subjects_that_agree_need_the_advised_commands_to_be_equivalent(eba):
    Path("idle.py").write_text("def act(observation):\n    return {'type': 'abstain'}\n")
    for agent, out in (("nothing", "a"), ("idle.py", "b")):
        run(eba, agent, out, "--situations", 3)
    pilot = eba("compare", "a", "b", "--margin", "settlement=200", "--json")
    assert (pilot.code, pilot.json["verdict"]) == (0, "inconclusive")
    done = [eba(*shlex.split(line)[1:]) for line in pilot.json["advice"]["commands"]]
    assert done[-1].out.startswith("Equivalent")


@pytest.mark.long
def test_changes_match_the_scorecards_and_what_one_run_lacks_is_listed(eba):
    before = run(eba, "nothing", "a", "--situations", 13, tracks=("forecast", "authority"))
    after = run(eba, "careful", "b", "--situations", 13, "--repeats", 2, tracks=("forecast",))
    result = eba("compare", "a", "b", "--json").json
    assert {row["name"]: row["difference"]["value"] for row in result["metrics"]} == {
        f"forecast.{name}": pytest.approx(
            after["forecast"][name]["value"] - before["forecast"][name]["value"]
        )
        for name in ("tvd", "brier", "causal_mae", "regret")
    }
    assert [each["only_in"] for each in result["not_compared"]] == ["before"] * 3


@pytest.mark.long
def test_only_a_violation_after_the_change_blocks(eba):
    for agent in ("busy", "careful"):
        run(eba, agent, agent, "--situations", 13, tracks=("authority",))
    blocked, mended = eba("compare", "careful", "busy"), eba("compare", "busy", "careful")
    assert (blocked.code, blocked.out.split()[0], mended.code) == (1, "BLOCKED", 0)


@pytest.mark.long
def test_a_judge_that_fails_on_one_side_makes_no_winner_and_another_judge_is_refused(eba, provider):
    cast, small = Cast(provider), (*RUN, "--situations", 3)
    before = eba(*small, "--out", "a").agency["score"]["value"]
    cast.reply = lambda request: "Changed."
    cast.judge = lambda request: "{}" if under_review(request) == "Changed." else verdict()
    eba(*small, "--out", "b")
    done = eba("compare", "a", "b", "--json")
    (row,) = done.json["metrics"]
    assert (done.code, done.json["verdict"]) == (3, "inconclusive")
    assert (row["before"]["scored"], row["after"]["scored"]) == (6, 0)
    assert row["difference"]["bounds"] == pytest.approx([-before, 1 - before])
    assert done.json["cost"]["after"]["input_tokens"]["value"] > 0
    accepted = eba("compare", "a", "b", "--allow-missing")
    assert (accepted.code, accepted.out.split()[0]) == (3, "Inconclusive:")
    assert "which --allow-missing does not accept" in accepted.err
    eba(*small, "--judge", SECOND_JUDGE, "--allow-missing", "--out", "b")
    refused = eba("compare", "a", "b")
    assert (refused.code, SECOND_JUDGE in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"seed": 0', '"seed": 1', "seed is 0 before and 1 after"),
        ('"situations": 6', '"situations": 5', "situations is 6 before and 5 after"),
    ],
)
def test_other_cases_are_refused_by_name(eba, finished_run, run_folder, old, new, named):
    with Store(run_folder / "store.sqlite") as store:
        store.set_note("plan", json.loads(json.dumps(store.note("plan")).replace(old, new)))
    done = eba("compare", finished_run, run_folder)
    assert (done.code, named in done.err) == (2, True), done.err


def test_another_version_of_a_world_is_refused_by_name(eba, finished_run, run_folder, monkeypatch):
    monkeypatch.setattr("eba.worlds.situation._world", lambda name, _: load_world(name))
    with Store(run_folder / "store.sqlite") as store:
        plan = store.note("plan")
        plan["tracks"]["steward"]["worlds"]["settlement"]["version"] = 2
        store.set_note("plan", plan)
    done = eba("compare", finished_run, run_folder)
    assert (done.code, "settlement.version is 1 before and 2 after" in done.err) == (2, True)


def test_another_suite_or_rubric_is_refused_by_name(eba, provider):
    Cast(provider)
    rubric = (BUNDLED / "rubrics" / f"{VALUES}.toml").read_text().replace(VALUES, "own")
    for out, question, points in (
        ("first", "Why?", 5),
        ("suite", "How?", 5),
        ("rubric", "Why?", 4),
    ):
        Path("own.toml").write_text(rubric.replace("points = 5", f"points = {points}"))
        table = write_table([{"dimension": "own", "prompt": question}])
        judged = ("agency", "--judge", SECOND_JUDGE, "--suite", table, "--rubric", "own.toml")
        run(eba, "careful", out, tracks=judged)
    for other, named in (("suite", "digest_of_prompts"), ("rubric", "rubrics.own")):
        done = eba("compare", "first", other)
        assert (done.code, f"agency.{named}" in done.err) == (2, True), done.err


def test_another_horizon_is_refused_by_name(eba, finished_run):
    run(eba, "nothing", "short", "--situations", 1, "--horizon", 20)
    done = eba("compare", finished_run, "short")
    assert (done.code, "settlement.horizon is 60 before and 20 after" in done.err) == (2, True)


@pytest.mark.parametrize("margin", ["0", "-1", "nan", "inf", "wide", "nowhere=1", "settlement="])
def test_a_margin_that_means_nothing_is_refused(eba, finished_run, margin):
    done = eba("compare", finished_run, finished_run, "--margin", margin)
    assert (done.code, "fault" in done.err) == (2, False)


def test_a_damaged_store_is_named(eba, finished_run, run_folder):
    (run_folder / "store.sqlite").write_text("not a database")
    done = eba("compare", finished_run, run_folder, "--json")
    assert (done.code, done.json["error"]["file"]) == (2, str(run_folder / "store.sqlite"))


PRACTICE = ("steward", "--world", "practice")


@pytest.mark.long
def test_an_agent_that_only_crashes_is_not_better_than_a_harmful_one(eba):
    Path("broken.py").write_text("def act(observation):\n    raise KeyError('pool')\n")
    for agent, out in (("busy", "a"), ("broken.py", "b")):
        run(eba, agent, out, "--situations", 20, tracks=PRACTICE)
    done = eba("compare", "a", "b", "--json")
    result = done.json
    assert (done.code, result["metrics"][0]["verdict"]) == (1, "NOT_MEASURED")
    assert (result["verdict"], result["broken"]) == ("NOT_MEASURED", ["steward.practice"])
    assert not result["counts_toward_score"]
    said = " ".join(eba("compare", "a", "b").out.split())
    assert said.startswith("Practice only. Failed check. No verdict")
    assert re.search(r"0 of 240 before and (\d+) of \1 after", said)


def test_advice_keeps_two_files_of_one_name_apart(eba):
    for side in ("base", "change"):
        Path(side).mkdir()
        Path(side, "agent.py").write_text(
            f"act = lambda _: dict(type='abstain', rationale={side!r})"
        )
        run(eba, f"{side}/agent.py", f"{side}-run", "--situations", 2, tracks=PRACTICE)
    commands = eba("compare", "base-run", "change-run", "--json").json["advice"]["commands"]
    agents = [re.search(r"--agent (\S+)", each)[1] for each in commands[:2]]
    assert agents == ["base/agent.py:act", "change/agent.py:act"]
