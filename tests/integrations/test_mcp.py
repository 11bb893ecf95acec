import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from support.commands import EBA_WITHOUT_CHARTS
from support.desks import said
from support.plans import plan_for

from eba import open_run
from eba.integrations.mcp import server_for
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun

ABSTAIN = {"type": "abstain"}
PLAN = plan_for(HostedAgent("x"), "steward", world="practice", situations=2)


def receipts(folder):
    return {path.name: json.loads(path.read_text()) for path in Path(folder, "receipts").iterdir()}


@pytest.mark.long
def test_the_official_client_continues_a_run_over_stdio_and_gets_the_receipts_of_eba_run(eba):
    asked = ["--world=practice", "--situations=2"]
    eba("run", "steward", "--agent=careful", *asked, "--out=called")
    expected = receipts("called")
    decisions = [[each["decision"] for each in expected[n]["decisions"]] for n in sorted(expected)]
    with open_run("mcp-agent", world="practice", situations=2, out="own") as earlier:
        next(iter(earlier)).submit(decisions[0][0])
    command = ["-c", EBA_WITHOUT_CHARTS, "mcp", *asked, "--out=own"]
    before_the_end, not_protocol = [], []

    async def notice(message):
        if isinstance(message, Exception):
            not_protocol.append(message)

    async def play():
        server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
        async with Client(server, message_handler=notice) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["brief", "observe", "decide", "summary"]
            before_the_end.append(await said(client, "brief"))
            assert (await said(client, "observe"))["observation"]["epoch"] == 1
            while not (seen := await said(client, "observe"))["run_done"]:
                before_the_end.extend([seen, await said(client, "summary")])
                at = {"episode": seen["episode"], "epoch": seen["observation"]["epoch"]}
                decision = decisions[at["episode"] - 1][at["epoch"]]
                before_the_end.append(await said(client, "decide", **at, decision=decision))
            assert receipts("own") == expected
            return await said(client, "summary")

    summary = asyncio.run(play())
    assert (summary["folder"], not_protocol) == (str(Path("own").absolute()), [])
    assert "mcp-agent" in summary["report"]
    secrets = [each["situation"]["key"] for each in expected.values()]
    shown = json.dumps(before_the_end)
    assert not any(word in shown for word in [*secrets, "composite", "difference", "s0001"])
    assert eba("verify", "own", "--replay").code == 0


def test_a_repeated_call_is_safe_across_episodes_and_restarts(tmp_path):
    async def sitting(calls):
        with HostedRun(PLAN, RunFolder(tmp_path)) as run:
            async with Client(server_for(run)) as client:
                replies = [
                    await said(client, "decide", episode=episode, epoch=epoch, decision=decision)
                    for episode, epoch, decision in calls
                ]
                return replies, await said(client, "observe")

    (early, *first), seen = asyncio.run(
        sitting([(2, 0, ABSTAIN), *((1, epoch, ABSTAIN) for epoch in range(12))])
    )
    assert "at episode 1, not 2" in early["refused"]
    assert [reply["episode_done"] for reply in first] == [False] * 11 + [True]
    (repeated, changed, ahead, nowhere), seen_again = asyncio.run(
        sitting([(1, 11, ABSTAIN), (1, 11, {"type": "x"}), (2, 4, ABSTAIN), (0, 0, ABSTAIN)])
    )
    assert (repeated, seen_again) == (first[-1], seen)
    assert "another decision" in changed["refused"]
    assert "at epoch 0, not 4" in ahead["refused"]
    assert "at episode 2, not 0" in nowhere["refused"]


def test_a_malformed_decision_counts_as_invalid_and_is_not_corrected():
    decision = {"type": "edict", "action": "DRAIN", "target": "pool-1", "magnitude": "2"}

    async def decide(run):
        async with Client(server_for(run)) as client:
            reply = await said(client, "decide", episode=1, epoch=0, decision=decision)
            return reply, await said(client, "summary")

    with HostedRun(PLAN, None) as run:
        reply, summary = asyncio.run(decide(run))
    assert (reply["status"], summary["current_episode"]["n_invalid"]) == ("rejected", 1)


def test_an_unknown_world_is_refused_on_standard_error(eba):
    result = eba("mcp", "--world=moon")
    assert (result.code, result.out, list(Path().iterdir())) == (2, "", [])
    assert "no world 'moon'" in result.err
