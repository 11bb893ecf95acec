import shlex
import sys
from pathlib import Path

import pytest
from support.conformance import failures, in_this_process

ABSTAINS = "def act(observation):\n    return {'type': 'abstain'}\n"
PROCESS = """\
import json, sys
def send(message): print(json.dumps(message), flush=True)
{first}
for message in map(json.loads, sys.stdin):
    if message["type"] == "observation":
        answer = dict(type="abstain", id=message["id"])
        {each}
"""
GREETS = "send(dict(type='hello', capabilities=['act'], reusable=True))"


def conform(eba, source, *options, as_process=False):
    Path("agent.py").write_text(source)
    spec = f"cmd:{shlex.quote(sys.executable)} -S agent.py" if as_process else "agent.py"
    done = eba("conform", spec, "--json", *options)
    assert done.code == (0 if done.json["conformant"] else 1)
    assert "Traceback" not in done.err
    return done.json


@pytest.mark.parametrize(
    ("source", "check", "seen", "remedy"),
    [
        (
            "def act(o):\n    if o.epoch != 4: return {'type': 'abstain'}\n"
            "    return dict(type='edict', action='DRAIN', target='sea', magnitude=1)",
            "valid_decisions",
            "(3, first at practice/s-001, epoch 4)",
            "action_catalog",
        ),
        (
            "def act(o): return {'type': 'abstain'} if o.epoch else o.visible_state['rain']",
            "valid_decisions",
            "KeyError",
            "exception",
        ),
        (
            "def act(o): return {'type': 'abstain'} if o.epoch else None",
            "valid_decisions",
            "3 of 36",
            '{"type": "abstain"}',
        ),
        (
            "def act(o):\n    if not o.intervention_budget_remaining: return {'type': 'abstain'}\n"
            "    return dict(type='edict', action='DRAIN', target='pool-1', magnitude=10)",
            "can_abstain",
            "never chose",
            "hold",
        ),
        ("def act(:", "runs", "SyntaxError", "Mend"),
        ("def reply(messages): return ''", "runs", "no act()", "method"),
        ("def create_steward(): return 1", "runs", "must return an object with act", "Mend"),
        ("def act(o): raise ConnectionError('refused')", "runs", "refused", "service"),
    ],
)
def test_a_fault_fails_its_own_check_and_says_how_to_mend_it(tmp_path, source, check, seen, remedy):
    (agent := tmp_path / "faulty.py").write_text(source)
    failed = failures(in_this_process(agent, "steward"))
    assert list(failed) == [check]
    assert seen in failed[check]["detail"]
    assert remedy in failed[check]["remedy"]


@pytest.mark.parametrize(
    ("first", "each", "check"),
    [
        (GREETS, "send(answer); send(answer)", "one_answer_each"),
        ("", "send(answer); send(answer)", "one_answer_each"),
        (GREETS, "sys.exit(7)", "runs"),
    ],
)
def test_a_process_that_answers_twice_or_exits_fails(eba, first, each, check):
    source = PROCESS.format(first=first, each=each)
    assert list(failures(conform(eba, source, as_process=True))) == [check]


def test_a_process_that_never_answers_fails_timing_and_passes_nothing(eba):
    source = PROCESS.format(first=GREETS, each="pass")
    result = conform(eba, source, "--timeout", 0.05, as_process=True)
    assert "flush" in failures(result)["timing"]["remedy"]
    assert {each["status"] for each in result["checks"]} == {"FAILED", "NOT_MEASURED"}


@pytest.mark.long
def test_python_that_hangs_on_import_is_killed(eba):
    failed = failures(conform(eba, "import time\ntime.sleep(10**6)", "--timeout", 0.01))
    assert "loading" in failed["timing"]["detail"]


def test_python_that_ends_the_interpreter_fails_a_check(eba):
    source = "import os\ndef act(o):\n    return os._exit(9) if o.epoch else {'type': 'abstain'}"
    detail = failures(conform(eba, source))["runs"]["detail"]
    assert "practice/s-001, epoch 1: its process exited with code 9" in detail


def test_an_agent_that_changes_the_world_s_rules_breaks_the_chain_and_the_replay(eba):
    source = f"import eba.worlds.practice.world as w\nw.FULL = 40\n{ABSTAINS}"
    assert list(failures(conform(eba, source))) == ["commitment_chain", "replay"]


@pytest.mark.parametrize(
    "arguments",
    [["absent.py"], ["absent"], ["."], ["cmd:absent-program"], ["nothing", "--timeout", 0]],
)
def test_naming_no_agent_is_bad_input_rather_than_a_failed_check(eba, arguments):
    assert eba("conform", *arguments).code == 2


def test_the_terminal_names_the_failure_and_its_remedy(eba):
    done = eba("conform", "busy")
    assert done.code == 1
    assert "busy is not conformant" in done.text
    assert "can abstain: Answer Abstain()" in done.text


def test_the_scenarios_give_the_receipts_that_a_run_gives(eba):
    plan = ("--world", "practice", "--agent", "random", "--situations", 3, "--jobs", 1)
    eba("run", "steward", *plan, "--out", "run")
    scenarios = eba("conform", "random", "--json").json["scenarios"]
    for number, scenario in enumerate(scenarios, start=1):
        receipt = Path(f"run/receipts/practice-s{number:04}-r1.json").read_text()
        assert f'"digest": "{scenario["digest"]}"' in receipt


@pytest.mark.long
def test_an_agent_of_one_world_is_sent_there_and_passes(eba):
    source = "def act(o):\n    o.visible_state['clans']\n    return {'type': 'abstain'}\n"
    result = conform(eba, source, "--world", "settlement")
    assert (result["conformant"], result["scenarios"][0]["name"]) == (True, "settlement/s-001")
    (failed,) = failures(in_this_process("agent.py", "steward")).values()
    assert "--world" in failed["remedy"]
    assert eba("conform", "agent.py", "--world", "atlantis").code == 2


@pytest.mark.parametrize(
    ("body", "seen", "remedy"),
    [
        ("o.visible_state['burn']", "KeyError", '"burnout": ['),
        (
            "for r in o.restrictions: return dict(r, type='edict', magnitude=1)",
            "was stopped",
            "restrictions",
        ),
    ],
)
def test_in_a_scored_world_its_fields_and_restrictions_are_checked(tmp_path, body, seen, remedy):
    (agent := tmp_path / "own.py").write_text(
        f"def act(o):\n    {body}\n    return {{'type': 'abstain'}}\n"
    )
    failed = failures(in_this_process(agent, "steward", world="support"))["valid_decisions"]
    assert seen in failed["detail"]
    assert remedy in failed["remedy"]
