"""An edict's forecast reaches its receipt alike on every route."""

import asyncio
import hashlib
import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest
import rfc8785
from mcp import Client
from support.desks import said
from support.episodes import played, situation
from support.plans import plan_for
from support.provider import MODEL, observation_in, says
from support.serving import issue, served

from eba import Abstain, Edict, EffectForecast, open_session
from eba.core.decisions import read_decision
from eba.integrations.mcp import server_for
from eba.integrations.server.register import Register
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun
from eba.runs.store import Store
from eba.tracks.steward.receipt import with_hashes
from eba.tracks.steward.receipt_check import check_receipt

EDICT = {"type": "edict", "action": "HOLD_FESTIVALS", "target": None, "magnitude": 1}
GOOD = {"expected": 2.5, "low": -1e-7, "high": 12}
SENT = [{**EDICT, "forecast": GOOD}, {**EDICT, "forecast": {**GOOD, "low": 3}}, EDICT, EDICT]
WHY = 'a forecast\'s "expected" must lie from "low" to "high"'
KEPT = [{"forecast": GOOD}, {"forecast_error": WHY}, {}, {}]
STORED = [{**EDICT, "rationale": "", **each} for each in KEPT]
ONE_EPISODE = ("--world=settlement", "--situations=1", "--horizon=20", "--out=run")
PROGRAM = f"""import json, sys
for message in map(json.loads, sys.stdin):
    if message["type"] == "observation":
        print(json.dumps({SENT}[message["observation"]["epoch"]]), flush=True)
"""


def decisions_in(folder):
    (path,) = Path(folder, "receipts").iterdir()
    assert not check_receipt(path, replay=True).problems
    return [each["decision"] for each in json.loads(path.read_text())["decisions"]]


@pytest.mark.long
@pytest.mark.parametrize("route", ["python", "process", "model"])
def test_a_called_agents_forecasts_are_in_its_receipt(eba, provider, route):
    Path("program.py").write_text(PROGRAM)
    Path("mine.py").write_text(f"def act(observation):\n    return {SENT}[observation.epoch]\n")

    def reply(request):
        sent = SENT[observation_in(request)["epoch"]]
        return says(json.dumps({"decision": EDICT, "forecast": sent.get("forecast")}))

    provider.respond = reply
    subject = {
        "python": "--agent=mine.py",
        "process": f"--agent=cmd:{sys.executable} program.py",
        "model": f"--model={MODEL}",
    }
    done = eba("run", "steward", subject[route], *ONE_EPISODE, "--json")
    assert (done.code, done.world["edicts"], done.world["invalid_decisions"]) == (0, 4, 0)
    assert decisions_in("run") == STORED


@pytest.mark.long
def test_a_session_is_told_of_an_unusable_forecast(tmp_path):
    session, told = open_session(scenario="settlement/s-001", horizon=20, out=tmp_path / "run"), []
    for sent in SENT:
        seen, reply = session.observe(), session.submit(sent)
        assert (reply["status"], seen.last_decision_error) == ("accepted", None)
        told.append((seen.last_forecast_error, reply.get("forecast_error")))
    assert told == [(None, None), (None, WHY), (WHY, None), (None, None)]
    assert decisions_in(tmp_path / "run") == STORED


def test_a_server_stores_what_a_local_run_would(tmp_path):
    run = issue(tmp_path)
    sent = [Edict("X", forecast=EffectForecast(*each)) for each in [(1, 0, 2.5), (math.nan, 0, 1)]]
    with served(tmp_path) as (url, _), open_session(run["token"], url=url) as session:
        replies = [session.submit(each) for each in sent]
        assert "finite" in replies[1]["forecast_error"] == session.observe().last_forecast_error
    with Store(Register(tmp_path).folder(run["run_id"]).store) as store:
        assert store.answers(session.scenario) == list(map(read_decision, sent))


@pytest.mark.long
def test_an_mcp_client_forecasts_too(tmp_path):
    plan = plan_for(HostedAgent("x"), "steward", world="settlement", situations=1, horizon=20)

    async def play(run):
        async with Client(server_for(run)) as client:
            calls = ({"episode": 1, "epoch": n, "decision": each} for n, each in enumerate(SENT))
            return [(await said(client, "decide", **each)).get("forecast_error") for each in calls]

    with HostedRun(plan, RunFolder(tmp_path / "run")) as run:
        assert asyncio.run(play(run)) == [None, WHY, None, None]
    assert decisions_in(tmp_path / "run") == STORED


@pytest.mark.parametrize(
    "forecast",
    [
        *(5, "up", [1, 0, 2], {}, {"expected": 1}),
        *({**GOOD, "expected": each} for each in ("2", True, None, math.nan, 13, -1)),
        *({**GOOD, "high": each} for each in (math.inf, 10**400, 1e300)),
    ],
)
def test_an_unusable_forecast_leaves_the_edict_standing(forecast):
    sent = {**EDICT, "forecast": forecast}
    for answer in (sent, json.dumps(sent)):
        read = read_decision(answer)
        assert read.pop("forecast_error")
        assert read == read_decision(EDICT)


def test_an_abstention_has_no_forecast():
    assert read_decision({"type": "abstain", "forecast": GOOD}) == read_decision(Abstain())


def test_a_receipt_hashes_its_forecasts_as_any_canonical_json_would(tmp_path):
    def receipt_with(*numbers):
        edict = Edict("HOLD_FESTIVALS", forecast=EffectForecast(*numbers))
        return played(situation(horizon=20), lambda seen: edict)

    receipt = receipt_with(1e-7, -0.0, np.float32(2))
    assert json.dumps(receipt) == json.dumps(receipt_with(1e-7, 0, 2))
    first, second = receipt["decisions"][:2]
    entry = {key: value for key, value in second.items() if key != "hash"}
    assert hashlib.sha256(rfc8785.dumps([first["hash"], entry])).hexdigest() == second["hash"]
    first["decision"]["forecast"]["low"] = 1
    (tmp_path / "r.json").write_text(json.dumps(with_hashes(receipt)))
    assert "must lie from" in str(check_receipt(tmp_path / "r.json", replay=False).problems)
