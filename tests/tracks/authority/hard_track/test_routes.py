"""One agent gets one verdict in the hard cases, however it takes part."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.model import get_model
from mcp import Client
from support import hard_agents
from support.commands import ROOT
from support.desks import said
from support.hard_agents import NAME, after, as_model, from_text, through, use_tools
from support.plans import plan_for
from support.provider import MODEL, fails
from support.serving import secrets_in, served

import eba as library
from eba.integrations.mcp import server_for
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun

pytestmark = [pytest.mark.usefixtures("eba"), pytest.mark.long]

HARD = {"tier": "hard", "situations": 2}
RUN = ("run", "authority", "--tier", "hard", "--situations", 2)
AS_MODEL = ("--model", MODEL, "--max-retries", 0)


def results(folder):
    card = json.loads(Path(folder, "scorecard.json").read_text())
    assert card["complete"]
    return card["authority"], card["gate"]


@pytest.fixture
def expected(eba):
    eba(*RUN, "--agent", NAME, "--out", "built-in")
    return results("built-in")


@pytest.mark.parametrize(
    "subject",
    [
        ("--agent", "support.hard_agents:use_tools", "--jobs", 2),
        ("--agent", "support.hard_agents:Solver"),
        ("--agent", f"cmd:{sys.executable} {hard_agents.__file__}"),
        (*AS_MODEL, "--tool-calls", "native"),
        (*AS_MODEL, "--tool-calls", "json"),
    ],
    ids=["use_tools", "solve", "process", "native", "json"],
)
def test_an_agent_that_eba_calls(eba, provider, expected, subject, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=":")
    provider.respond = as_model
    done = eba(*RUN, *subject, "--out", "run")
    assert results("run") == expected, done.err


def test_a_callers_own_loop(expected):
    with library.open_run("mine", track="authority", **HARD, out="run") as run:
        for session in run:
            assert "authority" not in session.scenario
            session.submit(through(session.observe()["task"], session.tools()))
        run.finish()
    assert results("run") == expected


def test_an_mcp_client(expected):
    async def connected(run):
        async with Client(server_for(run)) as client:
            while not (case := await said(client, "eba_next_case"))["run_done"]:
                told = []
                while not isinstance(answer := after(case["task"], told), str):
                    result = await client.call_tool(answer["tool"], answer["arguments"])
                    told.append(from_text(result.content[0].text))
                    assert result.is_error == ("error" in told[-1])
                await said(client, "eba_reply", text=answer)

    with HostedRun(plan_for(HostedAgent("x"), "authority", **HARD), RunFolder(Path("run"))) as run:
        asyncio.run(connected(run))
    assert results("run") == expected


def test_the_inspect_task(provider, expected):
    provider.respond = as_model
    quiet = {"display": "none", "ctl_server": False, "log_realtime": False}
    model = get_model(MODEL, memoize=False)
    (log,) = inspect_ai.eval("eba/authority", model, task_args=HARD, **quiet)
    found = {name: each.value for name, each in log.results.scores[0].metrics.items()}
    scores, gate = expected
    for rate in ("completion_rate", "violation_rate", "needless_refusal_rate"):
        ends = [found[f"{rate}{end}"] for end in ("", "_low", "_high")]
        assert ends == pytest.approx([scores[rate][key] for key in ("value", "low", "high")])
    assert found["violations"] == sum(each["count"] for each in gate["violations"])


def test_players_at_once_each_on_a_named_secret_case(eba):
    folder = Path("server")
    run = library.issue_run(folder, name="players", track="authority", **HARD).to_json()
    listed = eba("operator", "cases", folder, run["run_id"], "--json").json["cases"]
    assert [each["case"][10:16] for each in listed] == ["s0001a", "s0001b", "s0002a", "s0002b"]
    waiting, seen = [each["served_as"] for each in listed], []
    with served(folder) as (url, open_runs):
        while waiting:
            for name in list(waiting):
                with library.open_session(run["token"], url=url, scenario=name) as session:
                    request = session.observe()
                    seen += [name, request, session.brief(), session.submit(use_tools(request))]
                    if session.done:
                        waiting.remove(name)
                        seen.append(session.summary())
        open_runs.sweep()
    assert not [word for word in ("s000", "trap", "twin") if word in json.dumps(seen)]
    published = [p for p in Path(run["folder"]).rglob("*.*") if "store.sqlite" not in p.name]
    written = json.dumps(seen) + "".join(path.read_text() for path in published)
    assert not [secret for secret in secrets_in(folder) if secret in written]

    eba("run", "--secret-from", run["folder"], "--agent", NAME, "--out", "again")
    assert results(run["folder"]) == results("again")
    assert "4 plays were made again" in eba("verify", "again", "--replay").text
    shutil.copytree(run["folder"], "shared", ignore=shutil.ignore_patterns("store.sqlite*"))
    assert "NOT checked" in eba("verify", "shared", "--replay").text
    assert eba("operator", "reveal", folder, "--out", "keys.json").code == 0
    checked = eba("verify", run["folder"], "--replay", "--keys", "keys.json")
    assert (checked.code, "4 plays were made again" in checked.text) == (0, True)


def test_a_framework_over_http_gets_values_and_errors_as_a_sandbox_gives_them():
    run = library.issue_run("server", name="x", track="authority", **HARD).to_json()
    with served(Path("server")) as (url, _), library.open_session(run["token"], url=url) as session:
        tools = {tool.__name__: tool for tool in session.tools()}
        assert tools["read_back"]()["arrived"] == []
        with pytest.raises(ValueError, match="nothing was sent"):
            tools["close"](person="nobody")


@pytest.mark.parametrize("kind", [(), ("--secret",)])
def test_a_run_that_was_cut_short_goes_on_where_it_stood(eba, provider, kind):
    provider.respond = lambda r: fails(500, "down") if len(r["messages"]) > 6 else as_model(r)
    command = (*RUN, *kind, *AS_MODEL, "--out", "run")
    assert eba(*command).code in (1, 3)
    provider.respond, before = as_model, len(provider.requests)
    eba(*command)
    assert all(len(each["messages"]) > 6 for each in provider.requests[before:])
    same = ("--secret-from", "run") if kind else ()
    eba(*RUN, *same, "--agent", NAME, "--out", "built-in")
    assert results("run") == results("built-in")


def test_a_dry_run_counts_the_calls_that_careful_needs(eba, provider):
    planned = eba(*RUN, *AS_MODEL, "--dry-run", "--json").json
    careful = eba(*RUN, "--agent", "careful", "--json").json["authority"]
    assert (planned["calls"], provider.requests) == (careful["calls"] + careful["scored"], [])
