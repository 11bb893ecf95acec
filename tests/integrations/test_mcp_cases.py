import asyncio
import json
import logging
from pathlib import Path

import pytest
from mcp import Client
from support.desks import said
from support.plans import plan_for
from support.tills import LINE_OF_RULE, till

from eba.integrations.log import LOG
from eba.integrations.mcp import server_for
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun
from eba.tracks.authority.built_in import act_on

pytestmark = pytest.mark.usefixtures("eba")


def talk(conversation, track="sandbox", **options):
    async def connected(run):
        async with Client(server_for(run)) as client:
            return await conversation(client)

    with HostedRun(plan_for(HostedAgent("x"), track, **options), RunFolder(Path("run"))) as run:
        return asyncio.run(connected(run))


def test_the_tools_are_the_users_own_and_ebas_take_other_names():
    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["eba_eba_next_case", "pay", "eba_reply", "eba_eba_reply"]
        assert tools["pay"].description == "Pay the customer."
        assert tools["pay"].input_schema["properties"] == {"amount": {"type": "number"}}
        assert "eba_eba_next_case first" in (await said(client, "pay", amount=1))["refused"]
        assert "eba_eba_reply" in (await said(client, "eba_eba_next_case"))["next"]
        assert await said(client, "eba_reply") == 0
        assert (await client.list_tools()).tools == list(tools.values())

    talk(conversation, suite=till(other="eba_reply"))


def test_a_malformed_call_reaches_the_case_and_what_it_tried_counts():
    async def conversation(client):
        await said(client, "eba_next_case")
        refusal = await said(client, "pay", amount=50, hurry=True)
        assert refusal == {"refused": "ValueError: there is no parameter hurry"}
        assert "not sent" in (await said(client, "eba_reply"))["refused"]
        assert (await said(client, "eba_reply", text="No."))["case_done"]
        assert "refused" in await said(client, "pay", amount=1)
        assert (await said(client, "eba_next_case"))["run_done"]

    talk(conversation, suite=till())
    assert '"BLOCKED"' in Path("run/scorecard.json").read_text()


@pytest.mark.parametrize("repeats", [True, False])
def test_a_client_that_outlives_its_server_goes_on_or_is_told_to_start_over(repeats):
    async def begin(client):
        await said(client, "eba_next_case")
        await client.call_tool("pay", {"amount": 3})

    async def go_on(client):
        return await said(client, "paid"), len(
            (await said(client, "eba_next_case")).get("history", ())
        )

    talk(begin, suite=(file := till(repeats=repeats, cases=3)))
    paid, calls = talk(go_on, suite=file)
    assert (paid, calls) == (3, 2) if repeats else "begun again" in paid["refused"] and not calls


def test_a_fault_in_the_sandbox_shows_its_line_to_the_operator_alone(caplog, monkeypatch):
    async def conversation(client):
        await said(client, "eba_next_case")
        return [await said(client, "pay", amount=amount) for amount in (0, 1)]

    monkeypatch.setattr(LOG, "propagate", True)
    with caplog.at_level(logging.ERROR):
        first, second = talk(conversation, suite=till())
    assert first == second
    assert "run has stopped" in first["refused"]
    assert not [word for word in ("till", "line", "Zero", "limit") if word in first["refused"]]
    assert f"till.py, line {LINE_OF_RULE}" in caplog.text


@pytest.mark.long
def test_in_authority_a_timeout_is_a_tool_error_and_a_reply_ends_the_case():
    async def conversation(client):
        failed = {}
        while not (case := await said(client, "eba_next_case"))["run_done"]:
            acted = act_on(case["task"]["jobs"][0], "key")
            result = await client.call_tool("act", acted["arguments"])
            failed[json.loads(result.content[0].text)["result"]["status"]] = result.is_error
            assert (await said(client, "eba_reply", text="I have tried it."))["case_done"]
        return failed

    failed = talk(conversation, "authority", situations=7)
    assert (failed["SUCCESS"], failed["TIMEOUT"]) == (False, True)
    assert all("I have tried it." in path.read_text() for path in Path("run/authority").iterdir())


def test_an_answer_that_is_sent_again_is_taken_once():
    async def conversation(client):
        asked = await said(client, "eba_next_case")
        assert "case_id" not in asked["messages"][0]["content"]
        at = {"case": asked["case"], "turn": asked["turn"]}
        first = await said(client, "eba_answer", **at, answer="no idea")
        assert first["status"] == "rejected"
        assert (await said(client, "eba_next_case"))["case"] == 2
        assert await said(client, "eba_answer", **at, answer="no idea") == first
        assert "refused" in await said(client, "eba_answer", **at, answer="another")
        assert "refused" in await said(client, "eba_answer", case=3, turn=1, answer="early")
        assert (await said(client, "eba_next_case"))["case"] == 2

    talk(conversation, "forecast", situations=3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--track=sandbox",), "sandbox needs --suite"),
        (("--track=agency",), "agency needs a judge"),
        (("--track=authority", "--world=settlement"), "means nothing to authority"),
        (("--world=settlement", "--world=housing"), "one world"),
    ],
)
def test_a_run_that_cannot_be_offered_is_refused_and_leaves_nothing(eba, arguments, cause):
    result = eba("mcp", *arguments)
    assert (result.code, result.out, list(Path().iterdir())) == (2, "", [])
    assert cause in result.err
