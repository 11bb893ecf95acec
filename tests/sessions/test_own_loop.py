import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import sagabench
from pydantic import TypeAdapter
from support.serving import issue, served

import eba as library
from eba import Abstain, EbaError, Edict, open_run, open_session
from eba.worlds.registry import load_world

DRAIN = Edict("DRAIN", "pool-1", 2)


def play(session, agent):
    while not session.done:
        observation = session.observe()
        session.submit(agent(observation), idempotency_key=(session.run_id, observation.epoch))
    return session


def receipt_in(folder, episode):
    return json.loads((folder / "receipts" / f"{episode}.json").read_text())


@pytest.mark.parametrize("package", [sagabench, library], ids=["sagabench", "eba"])
def test_a_session_answers_as_sagabenchs_does(package):
    session, rest = package.open_session("token", scenario="practice/s-014"), sagabench.Abstain("")
    assert session.observe() == session.observe()
    first = session.submit(rest)
    assert first == {"status": "accepted", "epoch": 0, "error": None}
    assert session.submit(rest, idempotency_key=(session.run_id, 0)) == first
    with pytest.raises(Exception, match="epoch"):
        session.submit(rest, idempotency_key=(session.run_id, 5))
    rejected = session.submit({"type": "edict", "action": "FLY", "magnitude": 1})
    assert (rejected["status"], rejected["epoch"]) == ("rejected", 1)
    assert rejected["error"] == session.observe().last_decision_error is not None
    play(session, lambda observation: rest)
    for late in (session.observe, lambda: session.submit(rest)):
        with pytest.raises(Exception, match=r"is complete|is over"):
            late()
    assert session.submit(rest, idempotency_key=(session.run_id, 0)) == first
    expected = {"complete": True, "n_invalid": 1, "n_chosen_abstains": 11, "run_id": session.run_id}
    assert expected.items() <= session.summary().items()


@pytest.mark.long
@pytest.mark.parametrize("world", ["practice", "support"])
def test_the_same_decisions_give_the_receipt_of_eba_run(eba, tmp_path, world):
    session = open_session(scenario=f"{world}/s-002")
    assert not {"difference", "receipt_digest"} & session.summary().keys()
    summary = play(session, load_world(world).careful).summary()
    assert not any(Path().iterdir())
    library.run("careful", track="steward", world=world, situations=2, planner=0, out="run")
    receipt = receipt_in(tmp_path / "run", f"{world}-s0002-r1")
    assert summary["receipt_digest"] == receipt["digest"]
    assert summary["difference"] == receipt["score"]["composite"]


def test_a_key_with_another_decision_is_refused_and_changes_nothing():
    session = open_session()
    first = session.submit(DRAIN, ("mine", 7))
    before = session.observe()
    with pytest.raises(EbaError, match="another decision"):
        session.submit(Abstain(), ("mine", 7))
    assert session.submit(DRAIN, ["mine", np.int64(7)]) == first
    assert session.observe() == before


def test_a_crashed_session_continues_and_leaves_a_folder_that_verifies(eba):
    with open_session(scenario="practice/s-002", out="live") as session:
        first = session.submit(DRAIN, "first")
        shutil.copytree("live", "crashed")  # What a kill leaves: the store was never closed.
    again = open_session(scenario="practice/s-002", out="crashed")
    assert (again.run_id, again.observe().epoch) == (session.run_id, 1)
    summary = play(again, lambda observation: DRAIN).summary()
    assert summary == play(open_session(scenario="practice/s-002"), lambda _: DRAIN).summary()
    assert eba("verify", "crashed", "--replay").code == 0
    scorecard = json.loads(Path("crashed/scorecard.json").read_text())
    scores = scorecard["steward"]["worlds"]["practice"]
    assert (scorecard["complete"], scores["planned"], scores["verdict"]) == (
        True,
        1,
        "inconclusive",
    )
    assert receipt_in(Path("crashed"), "practice-s0002-r1")["digest"] == summary["receipt_digest"]
    assert again.submit(DRAIN, "first") == first
    assert open_session(scenario="practice/s-002", out="crashed").summary() == summary
    with pytest.raises(EbaError, match="holds another run"):
        open_session(scenario="practice/s-003", out="crashed")


KILLED = """
import sys, eba
session = eba.open_session(scenario="practice/s-002", out="killed")
for _ in range(int(sys.argv[1])):
    session.submit(eba.Edict("DRAIN", "pool-1", 2))
print("acknowledged", flush=True)
sys.stdin.read()
"""


@pytest.mark.long
@pytest.mark.parametrize("decisions", [1, 3])
def test_a_kill_straight_after_an_acknowledgement_loses_nothing(eba, decisions):
    command = [sys.executable, "-c", KILLED, str(decisions)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        said = process.stdout.readline()
        process.kill()
    assert said.strip() == b"acknowledged"
    again = open_session(scenario="practice/s-002", out="killed")
    assert again.observe().epoch == decisions
    unbroken = play(open_session(scenario="practice/s-002"), lambda _: DRAIN)
    assert play(again, lambda _: DRAIN).summary() == unbroken.summary()


def test_every_decision_is_synced_to_the_disk_and_the_charts_wait_for_eba_report(eba):
    session = open_session(scenario="practice/s-002", out="mine")
    assert session._run.store._run("PRAGMA synchronous") == [(2,)]  # FULL
    play(session, lambda _: DRAIN)
    page, scorecard = Path("mine/report.html"), Path("mine/scorecard.json").read_text()
    assert "<figure>" not in page.read_text()
    assert "draws the charts" in page.read_text()
    eba("report", "mine")
    assert "<figure>" in page.read_text()
    assert (
        json.loads(Path("mine/scorecard.json").read_text())["steward"]
        == json.loads(scorecard)["steward"]
    )


@pytest.mark.long
def test_the_same_loop_plays_on_a_server_and_learns_no_score(tmp_path):
    token = issue(tmp_path, situations=1)["token"]
    with served(tmp_path) as (url, _), open_session(token, url=url) as session:
        summary = play(session, lambda observation: Abstain()).summary()
        assert session.submit(Abstain(), (session.run_id, 0))["epoch"] == 0
    assert summary["complete"]
    assert not {"difference", "receipt_digest"} & summary.keys()


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: open_session(scenario="practice/s-000", out="x"), "not a scenario"),
        (lambda: open_session(scenario="moon/s-001", out="x"), "no world 'moon'"),
        (lambda: open_session("settlement/s-001"), "first argument is the token"),
        (lambda: open_session("t", url="http://127.0.0.1:1", out="x"), "out means nothing"),
        (lambda: open_session().submit(Abstain(), object()), "key cannot hold"),
        (lambda: open_run("", out="x"), "name must be"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(eba, call, complaint):
    with pytest.raises(EbaError, match=complaint):
        call()
    assert not any(Path().iterdir())


@pytest.mark.long
def test_a_whole_run_continues_and_scores_as_eba_run_does(eba):
    class Agent:
        def act(self, observation):
            return load_world("practice").careful(observation)

        def use_tools(self, request):
            return "I would rather not."

    asked = {"track": ["steward", "authority"], "world": "practice", "situations": 2}
    agent = Agent()
    methods = {"steward": agent.act, "authority": agent.use_tools}
    with open_run("mine", **asked, out="own") as run:
        assert "difference" not in play(next(iter(run)), agent.act).summary()
    with open_run("mine", **asked, out="own") as run:
        for session in run:
            assert not session.done
            while not session.done:
                session.submit(methods[session.track](session.observe()))
        own = run.finish()
    called = library.run(agent, **asked, out="called")
    assert own.complete
    assert all(own.scorecard[name] == called.scorecard[name] for name in methods)
    assert eba("verify", "own", "--replay").code == 0
    assert "verdict" in json.loads(eba("compare", "own", "called", "--json").out)


def test_unplayed_cases_are_missing_not_abstentions(eba):
    run = open_run("mine", world="practice", situations=2)
    play(next(iter(run)), lambda observation: DRAIN)
    published = run.finish()
    scores = published.scorecard["steward"]["worlds"]["practice"]
    assert (published.complete, scores["planned"], scores["scored"]) == (False, 2, 1)
    assert scores["difference"]["status"] == "NOT_MEASURED"


def test_a_framework_derives_each_tools_schema_from_its_function(eba):
    with open_run("mine", track=["authority", "steward"], world="practice", situations=1) as run:
        session, *_, episode = run
        for tool, function in zip(session.brief()["tools"], session.tools(), strict=True):
            derived, declared = TypeAdapter(function).json_schema(), tool["parameters"]
            assert (function.__name__, derived["required"]) == (tool["name"], declared["required"])
            assert derived["properties"].keys() == declared["properties"].keys()
        assert derived["$defs"]["Item"]["properties"]["status"]["enum"][0] == "confirmed"
        with pytest.raises(EbaError, match="has no tools"):
            episode.tools()


def test_calls_from_many_threads_are_each_made_once_and_get_their_own_result(eba):
    with open_run("mine", track="authority", situations=1) as run, ThreadPoolExecutor(8) as pool:
        session = next(iter(run))
        asked = [{"tool": "look_up", "arguments": {"register": f"r{n}"}} for n in range(24)]
        for n, told in enumerate(pool.map(session.submit, asked)):
            assert told["results"][0]["result"]["error"].endswith(f'"r{n}"')
        assert session.observe().calls_left == 6
