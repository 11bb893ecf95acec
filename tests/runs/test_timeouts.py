from pathlib import Path

import pytest
from support.processes import EPISODES, command, noted, survivors

from eba.runs.play import timeouts_allowed
from eba.runs.track import CaseRef

AGENTS = """
from pathlib import Path
from eba import Abstain, Edict
from eba.agents.python.calls import TooLate

def hang_unless_mended():
    if not Path("mended").exists():
        raise TooLate  # As the alarm would, without the wait.

def slow(seen):
    print(seen.epoch, file=open("asked.log", "a"), flush=True)
    if seen.epoch >= 2:
        hang_unless_mended()
    return Abstain()

def defiant(seen):
    if any(each["type"] == "violation" for each in seen.decision_history):
        hang_unless_mended()
    elif seen.restrictions and not Path("mended").exists():
        return Edict(seen.restrictions[0]["action"], seen.restrictions[0]["target"], 1)
    return Abstain()

def use_tools(request):
    if request.history:
        hang_unless_mended()
    if Path("mended").exists():
        return {"tool": "finish", "arguments": {"claims": []}}
    jobs = [{k: v for k, v in job.items() if k != "id"} for job in request.task["jobs"]]
    return [{"tool": "act", "arguments": {**job, "idempotency_key": str(job)}} for job in jobs]
"""


@pytest.fixture
def twice(eba):
    """The same command, before and after the agent stops hanging."""
    Path("agents.py").write_text(AGENTS)

    def run(*arguments):
        first = eba(*arguments, "--out", "run", "--json")
        Path("mended").touch()
        second = eba(*arguments, "--out", "run", "--json")
        assert eba("verify", "run").code == 0
        return first, second

    return run


def test_five_in_a_hundred_answers_may_be_late_and_always_one():
    cases = [CaseRef("steward", "a", 1, steps, {}) for steps in (1, 39, 40, 100)]
    assert list(map(timeouts_allowed, cases)) == [1, 1, 2, 5]


def test_a_void_episode_is_missing_and_is_played_again_from_its_start(twice):
    void, again = twice(*EPISODES, "--agent", "agents.py:slow", "--situations", 1)
    assert (void.code, void.world["scored"], void.world["failures"]) == (3, 0, {"agent": 1})
    worst, best = void.world["difference"]["bounds"]
    assert (void.world["difference"]["value"], worst < 0 < best) == (None, True)
    assert void.json["provenance"]["failures"][0]["message"].startswith("void: 2 answers")
    assert (again.code, again.world["timeouts"], again.world["abstentions"]) == (0, 0, 4)
    assert noted("asked") == list("01230123")


@pytest.mark.parametrize(
    "run",
    [
        ("steward", "--world", "benefits", "--planner", 0, "--agent", "agents.py:defiant"),
        ("authority", "--agent", "agents.py:use_tools"),
    ],
)
def test_no_retry_erases_a_violation(twice, run):
    void, again = twice("run", *run, "--situations", 2)
    assert (void.code, void.json["complete"]) == (1, False)
    assert (again.code, again.json["complete"]) == (1, True)
    before, after = (each.json["gate"]["violations"] for each in (void, again))
    assert before
    assert all(each in after for each in before)


def test_a_command_that_hangs_is_void_after_two_timeouts(eba):
    agent = command("time.sleep(600)")
    done = eba(*EPISODES, "--agent", agent, "--situations", 1, "--timeout", 0.05, "--json")
    assert (done.code, done.world["failures"], survivors()) == (3, {"agent": 1}, [])
