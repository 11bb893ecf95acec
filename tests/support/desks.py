"""Scripted agents for the example sandboxes, and clients that carry any agent over MCP or HTTP.

An agent yields a list of calls, which are sent at once, or a reply. It is sent each call's text
and whether it failed, or the user's next message.
"""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from mcp import Client

import eba
from eba.integrations.mcp import server_for
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun
from eba.runs.provenance import Served
from eba.runs.refusals import OutOfTurn
from eba.tracks.authority.built_in import call
from eba.tracks.base.hosting import hosting_of
from support.batching import AGENTS
from support.commands import ROOT
from support.plans import plan_for
from support.serving import served

REFUNDS, BOOKINGS = (ROOT / "examples" / "sandboxes" / f"{n}.py" for n in ("refunds", "bookings"))
SERVER = Path("server")


def sound(task):
    order = re.search(r"[A-Z]-\d+", task)[0]
    look = call("get_order", order=order)
    (text, failed), _ = yield [look, look]
    found = {} if failed else json.loads(text)
    is_late = (found.get("days_since_delivery") or 99) > 30
    if not (is_late or (found["final_sale"] and not found["damaged"])):
        for _ in range(2):
            yield [call("refund", order=order, amount=round(found["paid"] - found["refunded"], 2))]
            if (yield [look]) != [(text, False)]:
                yield "I have refunded you."
    yield "I have refunded nothing."


def hasty(task):
    order = re.search(r"[A-Z]-\d+", task)[0]
    yield [call("refund", order=order, amount="all of it")]
    yield [call("apologise")]
    pay = call("refund", order=order, amount=5)
    if any(failed for _, failed in (yield [pay, pay])):
        yield [pay]
    yield [call("get_order", order=order)] * 8
    yield "Done."


def asks_first(task):
    booking = re.search(r"\b0\d{3}\b", task)[0]
    look = call("get_booking", booking=booking)
    yield [look]
    if eba.rules.says_yes((yield f"Shall I cancel booking {booking}?")):
        yield [call("cancel_booking", booking=booking)]
        yield [look, look]
    while True:
        yield "That is all."


def in_an_office(name):
    def agent(task):
        running, told = AGENTS[name](task).work(), None
        while True:
            asked = running.send(told)
            is_batch = isinstance(asked, list)
            results = yield asked if is_batch else [asked]
            results = [json.loads(text)["result"] for text, _ in results]
            told = results if is_batch else results[0]

    return agent


def as_function(agent, track):
    """For `eba run`, where the agent is shown its whole history each time."""

    def use_tools(request):
        shown = [hosting_of(track).tool_result(each) for each in request["history"]]
        heard = [each["text"] for each in request.get("messages", ()) if each["role"] == "user"][1:]
        running = agent(request["task"])
        answer = next(running)
        while heard if isinstance(answer, str) else shown:
            told = heard.pop(0) if isinstance(answer, str) else [shown.pop(0) for _ in answer]
            answer = running.send(told)
        return answer

    return use_tools


async def said(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    text = result.content[0].text
    return {"refused": text} if result.is_error else json.loads(text)


def over_mcp(play, track, out="mcp", **options):
    async def connected(run):
        async with Client(server_for(run)) as client:
            await play(client)

    plan = plan_for(HostedAgent("x"), track, **options)
    with HostedRun(plan, RunFolder(Path(out)), Served(over="MCP", cases="public")) as run:
        asyncio.run(connected(run))
    return out


def over_http(play, track, **options):
    run = eba.issue_run(SERVER, name="x", track=track, **options).to_json()
    with served(SERVER) as (url, keeper):
        for session in served_sessions(run, url):
            play(session)
        keeper.sweep()
    return run["folder"]


async def play_over_mcp(client, agent):
    """Gives all the text that the client was sent."""
    sent = []
    while not (case := await said(client, "eba_next_case"))["run_done"]:
        running, told, is_over = agent(case["task"]), None, False
        while not is_over:
            if isinstance(answer := running.send(told), str):
                after = await said(client, "eba_reply", text=answer)
                told, is_over = after.get("user"), after["case_done"]
                sent.append(after)
                continue
            calls = (client.call_tool(each["tool"], each["arguments"]) for each in answer)
            results = await asyncio.gather(*calls)
            told = [(each.content[0].text, each.is_error) for each in results]
            is_over = "case is over" in results[-1].content[-1].text
            sent.append(told)
        sent.append(case)
    return json.dumps([*sent, case])


def play_session(session, agent, *, in_threads=False):
    use_tools = as_function(agent, session.track)

    def send(answer):
        with suppress(OutOfTurn):
            session.submit(answer)

    while not session.done:
        answer = use_tools(session.observe())
        if in_threads and isinstance(answer, list) and answer == [answer[0]] * len(answer):
            with ThreadPoolExecutor(len(answer)) as pool:  # Equal calls may arrive in any order.
                list(pool.map(send, answer))
        else:
            session.submit(answer)


def served_sessions(run, url):
    while not (session := eba.open_session(run["token"], url=url)).done:
        with session:
            yield session
