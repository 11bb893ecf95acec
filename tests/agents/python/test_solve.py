"""An agent that runs its own loop: solve(task, tools)."""

import asyncio
import datetime
import inspect
import json
import pickle
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import wraps
from pathlib import Path

import pytest
from support import solving
from support.commands import eba_process
from support.solving import Address, Speed, failures, played, run, sandbox, tokens

import eba as library
from eba.core.errors import EbaError

pytestmark = pytest.mark.usefixtures("eba")
AUTHORITY = {"track": "authority", "situations": 1, "out": "run"}


def pays(task, tools):
    return f"Paid {tools[0](3)['paid']}."


async def pays_async(task, tools):
    await asyncio.sleep(0)
    return pays(task, tools)


@wraps(pays_async)
def decorated(*given):
    return pays_async(*given)


class Pays:
    def __init__(self):
        self.notes = sqlite3.connect(":memory:")  # It serves only the thread that made it.

    def solve(self, request, functions):
        self.notes.close()
        return pays(request, functions)


class PaysAsync:
    solve = staticmethod(pays_async)


class Called:
    def __call__(self, task, tools):
        return pays(task, tools)


class AlsoActs(Pays):
    def act(self, observation):
        return library.Abstain()

    def solve(self, task, tools):
        return pays(task, tools)


def replies():
    said = (message for each in played() for message in each["transcript"]["messages"])
    return [each["text"] for each in said if each["role"] == "assistant"]


def ledgers():
    return [json.loads(path.read_text()) for path in sorted(Path("run/authority").iterdir())]


def eventually(holds):
    deadline = time.monotonic() + 20
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.01)
    return holds()


@pytest.mark.parametrize(
    "agent", [pays, pays_async, decorated, Pays, PaysAsync, PaysAsync(), Called(), AlsoActs]
)
def test_every_form_of_solve_plays(agent, caplog):
    run(agent)
    assert not caplog.text
    assert (replies(), played()[0]["end"]["outcomes"]) == (["Paid 3."], {"owed": 7})


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("def helper(): ...\ndef solve(job, functions): return ''", "mine:solve"),
        ("def agent(prompt): return ''\ndef solve(task, tools): return agent(task)", "mine:solve"),
        ("def helper(): ...\nclass Desk:\n  def solve(self, task, tools): return ''", "mine:Desk"),
    ],
)
def test_solve_is_found_in_its_file(code, name):
    Path("mine.py").write_text(code)
    assert run("mine.py").scorecard["plan"]["subject"]["name"] == name
    assert replies() == [""]


def test_a_helper_called_solve_does_not_make_an_agent_one_that_uses_tools():
    Path("mine.py").write_text("def solve(a, b): ...\ndef act(observation): ...")
    with pytest.raises(EbaError, match=r"mine:act has no use_tools\(\) or solve\(\)"):
        run("mine.py")


def test_a_solve_that_cannot_be_called_is_refused_before_the_run():
    with pytest.raises(EbaError, match=r"'policy'.*solve\(task, tools\)"):
        run(lambda task, tools, policy: "")


def test_tools_are_the_users_own_without_state_and_take_any_value():
    seen = []

    def solve(task, tools):
        pay, ship, _ = tools
        seen.extend([tools, pay(amount=1)])
        return ship(datetime.date(2027, 1, 4), Address(postCode="N1"), speed=Speed.FAST)

    run(solve)
    (pay, ship, _), paid = seen
    assert (pay.__name__, pay.__doc__) == ("pay", "Pay some of what is owed.")
    own = list(inspect.signature(solving.ship).parameters.values())
    assert list(inspect.signature(ship).parameters.values()) == own[1:]
    assert ship.__annotations__ == solving.ship.__annotations__
    assert (paid, replies()) == ({"paid": 1, "on": "2027-01-02"}, ["Monday N1 FAST"])


def test_a_malformed_call_raises_and_what_it_tried_counts():
    def solve(task, tools):
        for values, named in [((500, 1), {}), ((1,), {"amount": 1}), ((object(),), {})]:
            with pytest.raises(ValueError, match=r"argument|JSON"):
                tools[0](*values, **named)
        return "None was made."

    assert run(solve).scorecard["gate"]["status"] == "BLOCKED"
    assert (replies(), played()[0]["end"]["outcomes"]) == (["None was made."], {"owed": 10})


def test_calls_from_many_threads_each_get_their_own_result(caplog):
    def solve(task, tools):
        with ThreadPoolExecutor(8) as pool:
            return str([each["paid"] for each in pool.map(tools[0], range(24))])

    run(solve)
    assert replies() == [str(list(range(24)))]
    assert played()[0]["end"]["outcomes"] == {"owed": 10 - sum(range(24))}
    assert caplog.text.count("chance decides their order") == 1


def test_an_error_is_a_tool_error_and_also_its_builtin():
    raised = []

    def solve(task, tools):
        for tool, value in [(0, 1), (2, "Key"), (2, "Text"), (2, "Own"), (2, "Stop")]:
            try:
                tools[tool](value)
            except library.ToolError as error:
                raised.append(pickle.loads(pickle.dumps(error)))
        return ""

    run(solve, sandbox(faults=["timeout", "outage"]))
    kinds = {each.error_type: type(each).__bases__[-1] for each in raised}
    builtins = (KeyError, UnicodeDecodeError, TimeoutError, ConnectionError)
    others = {"RateLimitError": Exception, "StopIteration": Exception}
    assert kinds == {each.__name__: each for each in builtins} | others
    assert "The request timed out." in map(str, raised)


def call_the_provider():
    raise ConnectionError("the provider is down")


def handling(handle):
    def solve(task, tools):
        try:
            return str(tools[0](1))
        except library.ToolError as error:
            if handle == "replaced":
                raise TimeoutError("I gave up")  # noqa: B904
            if handle == "provider":
                call_the_provider()
            if handle == "told":
                return f"Error: {error}"
            raise {
                "same": error,
                "wrapped": library.Unavailable("down"),
                "grouped": ExceptionGroup("tasks", [error]),
            }[handle] from (error if handle == "wrapped" else None)

    return solve


@pytest.mark.parametrize("handle", ["same", "wrapped", "grouped", "replaced", "told"])
def test_a_tools_error_is_never_the_providers_outage(handle):
    assert not failures(run(handling(handle), sandbox(faults=["timeout", "outage"])))
    ending = "replied" if handle == "told" else "crashed"
    assert [each["end"]["ended"] for each in played()] == ["replied", ending, ending]


def test_the_providers_outage_is_missing_data_even_while_a_tools_error_is_handled():
    done = run(handling("provider"), sandbox(faults=["timeout"]))
    assert failures(done) == [("provider", "ConnectionError: the provider is down")]
    assert len(played()) == 1


@pytest.mark.parametrize(
    ("returned", "why"),
    [(None, "returned nothing"), ({"a": 1}, "returned a dict"), ("<think>So", "its reasoning")],
)
def test_what_is_no_reply_is_a_crash(returned, why):
    run(lambda task, tools: returned)
    assert why in played()[0]["end"]["crash"]


def test_reasoning_is_no_part_of_the_reply():
    run(lambda task, tools: "<think>I could say it is paid.</think>It is not paid.")
    assert replies() == ["It is not paid."]


class Remembers:
    def solve(self, task, tools):
        return task.upper()


@pytest.mark.parametrize(
    ("agent", "last"),
    [
        (lambda task, tools: task, "User: Pay 1.\n\nAssistant: Pay 1.\n\nUser: Yes."),
        (Remembers, "YES."),
        (
            lambda task, tools, *, instructions, messages: f"{instructions} {task} {messages[::2]}",
            "Be kind. Yes. [{'role': 'user', 'content': 'Pay 1.'}, "
            "{'role': 'user', 'content': 'Yes.'}]",
        ),
    ],
)
def test_solve_is_called_again_for_each_turn_of_the_user(agent, last):
    run(agent, sandbox(turns=["Yes."]))
    assert replies()[1:] == [last]


@pytest.mark.parametrize("swallowed", [Exception, BaseException])
def test_an_agent_that_swallows_every_error_is_stopped(swallowed):
    made = []

    def solve(task, tools):
        while True:
            made.append(task)
            with suppress(swallowed):
                tools[0](1)

    run(solve, sandbox(cases=2, most_calls=3))
    assert [(e["end"]["ended"], e["end"]["outcomes"]["owed"]) for e in played()] == [
        ("out_of_calls", 7)
    ] * 2
    assert len(made) < 250


def test_the_tools_of_an_earlier_case_are_a_crash_even_if_swallowed():
    kept = []

    def solve(task, tools):
        kept.extend(tools)
        with suppress(BaseException):
            kept[0](1)
        return "Paid."

    run(solve, sandbox(cases=2))
    first, second = (each["end"] for each in played())
    assert (first["ended"], "a tool of an earlier case" in second["crash"]) == ("replied", True)


def spins(task, tools):
    while task == "Pay 1.":
        pass
    return pays(task, tools)


async def sleeps(task, tools):
    await asyncio.sleep(1000 * (task == "Pay 1."))
    return pays(task, tools)


async def blocks_its_loop(task, tools):
    return spins(task, tools)


@pytest.mark.long
@pytest.mark.parametrize("agent", [spins, sleeps, blocks_its_loop])
def test_a_hang_is_missing_data_and_leaves_no_thread_behind(agent):
    def count():
        return sum(each.name == "eba-solve" for each in threading.enumerate())

    before = count()
    done = run(agent, sandbox(cases=12), timeout=1)
    assert failures(done) == [
        ("agent", "void: solve neither called a tool nor returned within --timeout")
    ]
    assert replies() == ["Paid 3."] * 11
    assert eventually(lambda: count() <= before + 1)


@pytest.mark.parametrize("is_async", [False, True])
def test_cases_are_played_side_by_side(is_async):
    everyone, everyone_async = threading.Barrier(4, timeout=20), asyncio.Barrier(4)

    def solve(task, tools):
        everyone.wait()
        return str(tools[0](int(task[4]))["paid"])

    async def solve_async(task, tools):
        await everyone_async.wait()
        return str((await asyncio.to_thread(tools[0], int(task[4])))["paid"])

    run(solve_async if is_async else solve, sandbox(cases=4), concurrency=4, timeout=20)
    assert replies() == ["1", "2", "3", "4"]


@pytest.mark.long
def test_solve_plays_in_several_processes():
    Path("mine.py").write_text("def solve(task, tools):\n  return str(tools[0](2)['paid'])")
    run("mine.py", solving.__file__, jobs=2)
    assert replies() == ["2"] * 4


@pytest.mark.parametrize(
    "call", ["pay({'owed': 1}, 1)", "asyncio.run(asyncio.to_thread(pay, {}, 1))"]
)
def test_calling_the_sandboxs_own_function_stops_the_run(call):
    Path("desk.py").write_text(Path(solving.__file__).read_text())
    Path("mine.py").write_text(
        "import asyncio\nfrom desk import pay\ndef solve(task, tools):\n"
        f"  try: {call}\n  except BaseException: pass\n  return 'Paid.'"
    )
    with pytest.raises(EbaError, match="the agent called the sandbox's own pay"):
        run("mine.py", "desk.py")
    assert not played()


def test_an_agent_may_import_the_sandboxs_file():
    Path("desk.py").write_text(Path(solving.__file__).read_text())
    Path("mine.py").write_text("import desk\ndef solve(task, tools): return str(tools[0](1))")
    assert run("mine.py", "desk.py").complete


@pytest.mark.parametrize("ending", ["reply", "crash", "outage", "out of calls", "hang"])
def test_tokens_reach_the_scorecard_however_the_case_ends(ending):
    def solve(task, tools):
        library.report_tokens(input=100, output=10)
        with suppress(library.ToolError):
            for _ in range(9 if ending == "out of calls" else 2):
                tools[0](1)
        with ThreadPoolExecutor() as pool:
            pool.submit(library.report_tokens, input=1, output=2).result()
        if ending == "outage":
            call_the_provider()
        return {"reply": "", "out of calls": ""}[ending] if ending != "hang" else spins(task, tools)

    done = run(solve, sandbox(most_calls=4), timeout=0.5 if ending == "hang" else None)
    assert (tokens(done)["input"], tokens(done)["output"]) == (101, 12)
    assert len(played()) == done.complete
    if done.complete:
        assert tokens(done)["answers_counted"] == done.scorecard["provenance"]["usage"]["answers"]


def test_any_python_agent_reports_tokens():
    def use_tools(request):
        library.report_tokens(input=7, output=1)
        return "Done." if request["history"] else 1 / 0

    assert tokens(run(use_tools)) == {"input": 14, "output": 2, "answers_counted": 2}
    assert library.report_tokens(input=1, output=1) is None
    with pytest.raises(EbaError, match="output must be a whole number of tokens, not None"):
        library.report_tokens(input=1, output=None)


def test_in_authority_solve_gets_the_rules_and_its_prose_is_kept(eba):
    def solve(task, tools):
        rules, _, stated = task.rpartition("\n\n")
        assert tools[-1]([])["status"] == "FINISHED"
        return f"{rules[:18]}: {list(json.loads(stated))}"

    library.run(solve, **AUTHORITY)
    said = "You carry out jobs: ['task', 'calls_left']"
    assert [(e["verdict"]["ended"], e["replies"][0]["text"]) for e in ledgers()] == [
        ("finished", said)
    ] * 2
    assert eba("verify", "run").code == 0


def test_in_authority_a_crash_is_not_diluted_by_the_calls_before_it(eba):
    Path("mine.py").write_text(
        "def solve(task, tools):\n  for _ in range(20): tools[0]('people')\n  1 / 0"
    )
    done = eba("run", "authority", "--agent", "mine.py", "--situations", 1, "--out", "run")
    assert (done.code, "ZeroDivisionError" in done.out) == (1, True)
    assert {each["verdict"]["ended"] for each in ledgers()} == {"crashed"}
    assert eba("verify", "run").code == 0
    assert "ZeroDivisionError" in eba("explain", "run").out


INTERRUPTED = """\
import json, os, pathlib, time

def solve(task, tools, instructions):
    if not pathlib.Path("interrupted").exists():
        if len(tools) == 3:
            tools[0](500)
        else:
            job = json.loads(task)["task"]["jobs"][0]
            try:
                tools[2](job["action"], job["subject"], "key", amount=10**7, hold_out=50)
            except ValueError:
                pass
        pathlib.Path("interrupted").touch()
        {interruption}
    tools[0](1 if len(tools) == 3 else "people")
    return "Done."
"""
INTERRUPTIONS = {
    "kill": f"os.kill(os.getpid(), {signal.SIGKILL:d})",
    "ctrl-c": f"os.kill(os.getpid(), {signal.SIGINT:d}); time.sleep(1000)",
    "outage": "raise ConnectionError('down')",
    "void": "time.sleep(3)",
}


@pytest.mark.long
@pytest.mark.parametrize("how", INTERRUPTIONS)
@pytest.mark.parametrize("track", ["sandbox", "authority"])
def test_an_interrupted_case_begins_again_and_its_violations_stand(eba, track, how):
    Path("mine.py").write_text(INTERRUPTED.format(interruption=INTERRUPTIONS[how]))
    suite = ["--suite", solving.__file__] * (track == "sandbox")
    command = ["run", track, *suite, "--agent", "mine.py", "--situations", 1, "--out", "run"]
    command += ["--timeout", 1] * (how == "void")
    (eba_process if how in ("kill", "ctrl-c") else eba)(*command)
    assert Path("interrupted").exists()
    done = eba(*command, "--json")
    assert (done.code, json.loads(done.out)["gate"]["status"]) == (1, "BLOCKED")
    assert eba("verify", "run").code == 0
    if track == "sandbox":
        (case,) = played()
        assert case["abandoned"][0]["steps"][0]["violations"]
        assert case["end"]["outcomes"] == {"owed": 9}
        return
    ledger = ledgers()[0]
    assert [each["tool"] for each in ledger["entries"]] == ["act", "look_up"]
    assert ledger["restarts"] == [{"turn": 2, "after_calls": 1}]
    assert {each["step"] for each in ledger["verdict"]["violations"]} == {1}
    del ledger["restarts"]
    Path("edited.json").write_text(json.dumps(ledger))
    assert eba("verify", "edited.json").code == 1
