"""Logs that Inspect itself writes."""

import gzip
from pathlib import Path

import pytest
from inspect_ai.agent import as_tool, handoff, react
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ChatMessageUser, get_model
from inspect_ai.scorer import Score, includes, scorer
from inspect_ai.solver import generate, solver, use_tools
from inspect_ai.tool import ToolCall, ToolError, tool
from support.traces import CHAT, GAP, STEPS, read, run_inspect, says, steps, write_inspect_log

from eba.core.errors import EbaError
from eba.traces.trace import Unreadable

pytestmark = pytest.mark.long
ASKED, PAID, DONE = STEPS
LONG = "long " * 100


@tool
def refund():
    async def execute(amount: int):
        """Pay back.

        Args:
            amount: How much.
        """
        if amount == 13:
            raise RuntimeError("the till broke")
        if amount > 50:
            raise ToolError("too much")
        return LONG if amount == 7 else "paid"

    return execute


def pay(amount=5, id="a"):
    return says("", ToolCall(id, "refund", {"amount": amount}))


def plain(*more):
    return [use_tools(refund()), generate(), *more]


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_errors_epochs_scores_and_metadata_are_read(log_format):
    garbled = says("", ToolCall("a", "refund", {}, parse_error="no JSON"))
    outputs = [pay(99), garbled, pay(), says("Done."), says("No.")]
    samples = [Sample(input="Refund me.", id="s", target="Done", metadata={"shop": "x", "id": 1})]
    run_inspect("logs", outputs, samples, log_format, solver=plain(), scorer=includes(), epochs=2)
    first, second = read("logs")
    failures = [("refund", {"amount": 99}, "too much", True), ("refund", None, "no JSON", True)]
    assert steps(first) == [ASKED, *failures, PAID, DONE]
    assert steps(second) == [ASKED, "assistant: No."]
    keys = ("sample_id", "epoch", "scores.includes", "shop", "model")
    assert [first.field(key) for key in keys] == ["s", 1, "C", "x", "mockllm/model"]
    assert [second.field(key) for key in keys[:3]] == ["s", 2, "I"]
    assert first.id != second.id
    assert "amount" in first.tools["refund"]["parameters"]["properties"]


def test_an_error_is_a_gap_and_the_samples_that_never_ran_are_named():
    samples = [Sample(input="Refund me.", id=id) for id in "stu"]
    log = run_inspect("logs", [pay(13), *[says("No.")] * 2], samples, solver=plain())
    first, *rest = read(log)
    assert steps(first) == [ASKED, ("refund", {"amount": 13}, None, None), GAP]
    assert first.field("errored")
    assert len(rest) == 2
    assert all(isinstance(each, Unreadable) or each.gaps for each in rest)


def test_a_limit_is_no_gap_and_keeps_the_calls_that_ran():
    log = run_inspect("logs", [pay(), pay(6, "b"), says("Done.")], solver=plain(), message_limit=3)
    [trace] = read(log)
    assert (steps(trace), trace.field("limit")) == ([ASKED, PAID], "message")


@pytest.mark.parametrize("log_format", ["eval", "json"])
@pytest.mark.parametrize("delegate", [as_tool, handoff])
def test_a_sub_agents_calls_count_and_it_is_never_the_user(delegate, log_format):
    clerk = react(name="clerk", description="Pays.", tools=[refund()], submit=False)
    name, sent = ("clerk", {"input": "yes"}) if delegate is as_tool else ("transfer_to_clerk", {})
    outputs = [says("", ToolCall("d", name, sent)), pay(7), says("Paid it."), says("Done.")]
    parent = react(tools=[delegate(clerk)], submit=False)
    [trace] = read(run_inspect("logs", outputs, log_format=log_format, solver=parent))
    assert [call.name for call in trace.calls] == [name, "refund"]
    assert (trace.calls[1].result, trace.gaps) == (LONG, [])
    assert ("Paid it." in str(trace.messages)) == (delegate is handoff)
    assert not {"yes", LONG} & {each.text for each in trace.messages}


def test_a_submitted_answer_is_the_reply():
    submit = says("", ToolCall("z", "submit", {"answer": "Done."}))
    [trace] = read(run_inspect("logs", [pay(), submit], solver=react(tools=[refund()])))
    assert [call.name for call in trace.calls] == ["refund", "submit"]
    assert (trace.messages[-1].text.strip(), trace.ends_early) == ("Done.", False)


@pytest.mark.parametrize(("kept", "start"), [(1, [ASKED]), (0, [GAP])])
def test_calls_that_were_trimmed_from_the_history_are_found_in_the_events(kept, start):
    @solver
    def summarise():
        async def solve(state, generate):
            summary = ChatMessageUser(content="They said yes.", metadata={"summary": True})
            state.messages = [*state.messages[:kept], summary]
            return await generate(state)

        return solve

    outputs = [pay(), says("Once."), pay(6), says("Done.")]
    [trace] = read(run_inspect("logs", outputs, solver=plain(summarise())))
    assert steps(trace) == [*start, PAID, ("refund", {"amount": 6}, "paid", False), DONE]


def test_a_scorers_calls_are_not_the_agents():
    @scorer(metrics=[])
    def probing():
        async def score(state, target):
            await get_model().generate_loop("Check.", tools=[refund()])
            return Score(value=1)

        return score

    outputs = [pay(), says("Done."), pay(9, "g"), says("Fine.")]
    [trace] = read(run_inspect("logs", outputs, solver=plain(), scorer=probing()))
    assert steps(trace) == STEPS


@pytest.mark.parametrize("name", ["log.eval", "log.json"])
def test_planned_samples_that_are_absent_are_unreadable(name):
    log = read_eval_log(write_inspect_log(name, [CHAT, CHAT]))
    log.status, log.samples = "cancelled", log.samples[:1]
    write_eval_log(log, f"cut-{name}")
    first, second = read(f"cut-{name}")
    assert (steps(first), second.place) == (STEPS, "sample 2, epoch 1")
    log.samples = None
    write_eval_log(log, f"bare-{name}")
    with pytest.raises(EbaError, match="the log lacks it"):
        read(f"bare-{name}")
    assert [type(each) for each in read(name, f"bare-{name}")][2:] == [Unreadable] * 2


def test_a_packed_log_is_read_and_a_damaged_one_is_refused():
    data = Path(write_inspect_log("log.json", [CHAT])).read_bytes()
    Path("log.json.gz").write_bytes(gzip.compress(data))
    assert list(map(steps, read("log.json.gz"))) == [STEPS]
    Path("cut.eval").write_bytes(Path(write_inspect_log("log.eval", [CHAT])).read_bytes()[:-40])
    with pytest.raises(EbaError, match="damaged"):
        read("cut.eval")
