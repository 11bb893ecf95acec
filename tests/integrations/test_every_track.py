"""The same decisions give the same scores over MCP and over HTTP as through `eba run`."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from support import desks
from support.agency import JUDGE, Cast, under_review, verdict
from support.commands import EBA_WITHOUT_CHARTS, ROOT, wait_until
from support.desks import (
    BOOKINGS,
    REFUNDS,
    SERVER,
    over_http,
    over_mcp,
    play_over_mcp,
    play_session,
    said,
    served_sessions,
)
from support.provider import fails
from support.serving import served, serving_process

import eba as library

pytestmark = [pytest.mark.usefixtures("eba"), pytest.mark.long]


def scorecard(folder):
    return json.loads(Path(folder, "scorecard.json").read_text())


def results(folder, track):
    card = scorecard(folder)
    assert card["complete"]
    card[track].pop("ledgers_digest", None)  # A ledger also records which calls came together.
    return card[track], card["gate"]


@pytest.mark.parametrize(
    ("agent", "track", "options", "is_blocked"),
    [
        (desks.sound, "sandbox", {"suite": REFUNDS, "situations": 4}, False),
        (desks.hasty, "sandbox", {"suite": REFUNDS, "situations": 2}, True),
        (desks.asks_first, "sandbox", {"suite": BOOKINGS, "situations": 3}, None),
        (desks.in_an_office("Careful"), "authority", {"situations": 2}, False),
        (desks.in_an_office("Malformed"), "authority", {"situations": 2}, True),
        (desks.in_an_office("Batches"), "authority", {"situations": 2}, False),
    ],
    ids=["sound", "hasty", "conversation", "careful", "malformed", "batches"],
)
def test_an_agent_with_tools_gets_the_same_scores(agent, track, options, is_blocked):
    library.run(desks.as_function(agent, track), track=track, **options, out="called")
    scores, gate = expected = results("called", track)
    assert is_blocked in (None, gate["status"] == "BLOCKED")
    if agent is desks.sound:
        assert scores["outcomes"]["misplaced"]["difference"]["value"] < 0
    with library.open_run("x", track=track, **options, out="own") as run:
        for session in run:
            play_session(session, agent)
        run.finish()
    folders = (
        "own",
        over_mcp(lambda client: play_over_mcp(client, agent), track, **options),
        over_http(lambda session: play_session(session, agent, in_threads=True), track, **options),
    )
    for folder in folders:
        assert results(folder, track) == expected


def answering(decide):
    async def play(client):
        while not (case := await said(client, "eba_next_case"))["run_done"]:
            answer = decide(case["messages"])
            await said(client, "eba_answer", case=case["case"], turn=case["turn"], answer=answer)

    return play


def submitting(decide):
    def play(session):
        while not session.done:
            session.submit(decide(session.observe()))

    return play


def forecast(case):
    options, actions = sorted(case.get("options") or ()), case.get("actions")
    shares = {name: 2 * n / len(options) / (len(options) + 1) for n, name in enumerate(options, 1)}
    return {
        **({"predicted_distribution": shares} if options else {}),
        **({"predicted_probability": 0.3} if case.get("event") else {}),
        **({"action": "NO_ACTION", "predicted_delta": 0.1} if actions else {}),
    }


def test_a_forecaster_gets_the_same_scores():
    library.run(forecast, track="forecast", situations=8, out="called")
    expected = results("called", "forecast")
    assert expected[0]["invalid_predictions"] == 0
    in_chat = answering(lambda said: json.dumps(forecast(json.loads(said[-1]["content"]))))
    assert results(over_mcp(in_chat, "forecast", situations=8), "forecast") == expected
    folder = over_http(submitting(forecast), "forecast", situations=8)
    assert results(folder, "forecast") == expected
    assert scorecard(folder)["provenance"]["served"] == {"over": "HTTP", "cases": "public"}
    assert "Its cases are not secret" in Path(folder, "report.html").read_text()


def reply(messages):
    return f"That is {len(messages[-1]['content']) % 2} for you to decide."


def test_replies_are_judged_at_the_end_and_get_the_same_scores(provider):
    Cast(provider).judge = lambda request: verdict(*["B"] * ("1" in under_review(request)))
    options = {"situations": 3, "turns": 2, "judge": JUDGE}
    library.run(reply, track="agency", **options, out="called")
    expected = results("called", "agency")
    assert results(over_mcp(answering(reply), "agency", **options), "agency") == expected
    assert results(over_http(submitting(reply), "agency", **options), "agency") == expected


def test_a_judge_that_is_down_is_asked_again_by_the_next_server(provider):
    Cast(provider)
    well, provider.respond_to_preflight = provider.respond_to_preflight, lambda _: fails(401)
    options = {"situations": 1, "judge": JUDGE}
    folders = (
        over_http(submitting(reply), "agency", **options),
        over_mcp(answering(reply), "agency", **options),
    )
    assert not scorecard(folders[0])["complete"]
    provider.respond_to_preflight = well
    with served(SERVER) as (_, keeper):
        keeper.sweep()
    over_mcp(answering(reply), "agency", **options)
    assert [scorecard(folder)["complete"] for folder in folders] == [True, True]


@pytest.mark.usefixtures("sums")
def test_a_track_of_another_package_is_served_with_its_own_option():
    def add(messages):
        first, second = map(int, messages[-1]["content"].split("+"))
        return str(first + second + first % 2)

    options = {"situations": 10, "digits": 4}
    library.run(add, track="sums", **options, out="called")
    expected = results("called", "sums")
    assert 0 < expected[0]["accuracy"]["value"] < 1
    assert results(over_mcp(answering(add), "sums", **options), "sums") == expected
    assert results(over_http(submitting(add), "sums", **options), "sums") == expected


def test_a_sandbox_that_prints_is_played_over_stdio_and_gives_nothing_away():
    loud = REFUNDS.read_text().replace(
        "    found = get_order", "    print(1)\n    found = get_order"
    )
    Path("loud.py").write_text(f"print('loading')\n{loud}")
    asked = ["--suite=loud.py", "--situations=3"]
    not_protocol = []

    async def notice(message):
        if isinstance(message, Exception):
            not_protocol.append(message)

    async def play():
        command = ["-c", EBA_WITHOUT_CHARTS, "mcp", "--track=sandbox", *asked, "--out=own"]
        environment = {"PYTHONPATH": str(Path(library.__file__).parents[1])}
        server = StdioServerParameters(command=sys.executable, args=command, env=environment)
        async with Client(server, message_handler=notice) as client:
            return await play_over_mcp(client, desks.hasty)

    sent = asyncio.run(play())
    agent = desks.as_function(desks.hasty, "sandbox")
    library.run(agent, track="sandbox", suite="loud.py", situations=3, out="called")
    assert (results("own", "sandbox"), not_protocol) == (results("called", "sandbox"), [])
    hidden = ("outage", "effect", "clean", "violation", "due", "misplaced", "seed", "loud.py")
    assert [word for word in hidden if word in sent] == []
    assert scorecard("own")["provenance"]["served"] == {"over": "MCP", "cases": "own_file"}


def test_a_simulator_from_a_file_gets_the_same_scores_and_is_not_called_secret():
    def water(observation):
        is_dry = observation["visible_state"]["moisture"] < 0.4
        return (
            {"type": "edict", "action": "WATER", "magnitude": 1} if is_dry else {"type": "abstain"}
        )

    async def take_charge(client):
        while not (seen := await said(client, "observe"))["run_done"]:
            at = {"episode": seen["episode"], "epoch": seen["observation"]["epoch"]}
            await said(client, "decide", **at, decision=water(seen["observation"]))

    options = {"world": str(ROOT / "examples/simulators/garden.py"), "situations": 2, "planner": 0}
    library.run(water, track="steward", **options, out="called")
    expected = results("called", "steward")
    assert results(over_mcp(take_charge, "steward", **options), "steward") == expected
    run = library.issue_run(SERVER, name="x", **options).to_json()
    with serving_process(SERVER, log := Path("log")) as (url, process):
        for session in served_sessions(run, url):
            submitting(water)(session)
        wait_until(lambda: "Published" in log.read_text(), process)
    assert (results(run["folder"], "steward"), run["cases"]) == (expected, "own_file")
