import json
import pickle
import shlex
from pathlib import Path

import pytest
from support.agency import RUN, SUBJECT, Cast
from support.commands import ROOT
from support.plans import plan_for
from support.processes import command, noted
from support.provider import MODEL

import eba as package
from eba.agents.factory import choose_agent
from eba.agents.identity import instructed
from eba.core.errors import EbaError
from eba.runs.dask_worker import pack
from eba.runs.options import track_names
from eba.runs.track import load_track

PRACTICE = ("run", "steward", "--world", "practice", "--situations", 1, "--json", "--out", "run")
ANSWER = "return {'type': 'abstain', 'rationale': repr(%s)}"
FUNCTION = f"def act(observation, size=1, shy=False):\n    {ANSWER % 'size'}\n"
CLASS = f"""
class Agent:
    def __init__(self, size):
        self.size = size
    def act(self, observation):
        {ANSWER % "self.size"}
"""


def rationales(folder="run"):
    (receipt,) = Path(folder, "receipts").iterdir()
    return {each["decision"]["rationale"] for each in json.loads(receipt.read_text())["decisions"]}


@pytest.mark.parametrize(
    "source", [FUNCTION, CLASS, f"{CLASS}def create_steward(size):\n    return Agent(size)\n"]
)
def test_a_python_agent_gets_its_parameters_and_is_known_by_them(eba, source):
    Path("mine.py").write_text(source)
    assert eba(*PRACTICE, "--agent", "mine.py", "--param", "size=2.5").code == 0
    assert rationales() == {"2.5"}
    other = eba(*PRACTICE, "--agent", "mine.py", "--param", "size=3")
    assert (other.code, "subject.parameters.size was 2.5 and is now 3" in other.err) == (2, True)


def test_parameters_travel_to_other_processes_and_machines(tmp_path):
    (tmp_path / "mine.py").write_text(CLASS)
    agent = choose_agent(str(tmp_path / "mine.py"), None, parameters={"size": 7})
    plan = plan_for(agent, "steward", world="practice")
    for copy in (pickle.loads(pickle.dumps(agent)), pack(agent, plan).unpack(plan, tmp_path / "w")):
        assert copy.parameters == {"size": 7}


def test_the_function_reads_a_prompt_from_a_path_and_takes_no_files_name_for_one(provider, eba):
    Path("mine.txt").write_text("Be brief.")
    small = {"model": MODEL, "world": "settlement", "situations": 1, "horizon": 20}
    with pytest.raises(package.EbaError, match=r"pathlib\.Path"):
        package.run(prompt="mine.txt", **small)
    assert not provider.requests
    run = package.run(track="steward", prompt=Path("mine.txt"), **small)
    assert run.scorecard["plan"]["subject"]["prompt"] == "Be brief."
    assert run.complete


def test_the_function_takes_parameters_too(eba):
    def act(observation, *, size):
        return package.Abstain(str(size))

    package.run(act, param={"size": 4}, world="practice", situations=1, out="run")
    assert rationales() == {"4"}


@pytest.mark.parametrize(
    ("subject", "said"),
    [
        ("--agent mine.py --param sise=2", "no parameter sise. Choose: size, shy."),
        ("--agent mine.py --param observation=2", "no parameter observation"),
        ("--agent mine.py --param shy=False", "Give it true or false"),
        ("--agent mine.py --param size=0,5", "Give it a number"),
        ("--agent mine.py --param size=[1]", "cannot be [1]"),
        ("--agent mine.py --param size=1e999", "cannot be inf"),
        ("--agent mine.py --param size=9007199254740993", "cannot be 9007"),
        ("--agent mine.py --param a.b=1", "cannot name a parameter"),
        ("--agent careful --param size=2", "careful has no parameters"),
        ("--agent mine.py --prompt mine.py", "It needs --model"),
        (f"--model {SUBJECT} --param size=2", "no slot for the parameter size"),
        (f"--model {SUBJECT} --prompt absent.txt", "absent.txt: does not exist"),
        ("--candidate any.toml --param size=2", "names the whole subject"),
    ],
)
def test_what_the_subject_cannot_take_is_refused_before_anything_runs(eba, subject, said):
    Path("mine.py").write_text(FUNCTION)
    done = eba(*PRACTICE, *subject.split())
    assert (done.code, said in done.err, Path("run").exists()) == (2, True, False), done.err


def test_a_command_gets_the_parameters_that_its_greeting_lists(eba):
    spec = command(hello={"capabilities": ["act"], "parameters": ["size"]}, answer="abstain(id=id)")
    program = Path("program.py")
    noting = 'note("heard", message.get("parameters", {}).get("size", ""))'
    program.write_text(program.read_text().replace('note("heard", message["type"])', noting))
    assert eba(*PRACTICE, "--agent", spec, "--param", "size=5").code == 0
    assert noted("heard") == ["5"]
    with pytest.raises(EbaError, match="no parameter size"):
        choose_agent(command(), None, parameters={"size": 5})


def test_a_subject_without_prompt_or_parameters_keeps_its_identity(eba):
    Path("mine.py").write_text(FUNCTION)
    for spec in ("mine.py", command()):
        identity = choose_agent(spec, None, parameters={}).identity([]).to_json()
        assert identity.keys() == {"form", "name", "code", "timeout"}
    identity = choose_agent(None, SUBJECT, prompt=" \n", parameters={}).identity([]).to_json()
    assert identity.keys() == {"form", "name", "settings", "schema", "prompts"}


@pytest.mark.parametrize("name", track_names())
def test_the_prompt_follows_the_system_prompt_of_every_track(name):

    track, agent = load_track(name), choose_agent(None, SUBJECT, prompt="Be brief.")
    judge = "any/judge" if name == "agency" else None
    own = {"suite": ROOT / "examples/sandboxes/refunds.py"} if name == "sandbox" else {}
    plan = plan_for(agent, name, situations=1, judge=judge, **own)
    case = track.open(plan, next(track.cases(plan)))
    asked, own = (
        (case.brief(), case.observe()),
        instructed(track.capability, plan.subject),
    )
    for way in ("prompt", "tool_prompt") if own.tool_prompt else ("prompt",):
        usual, ours = (getattr(each, way)(*asked) for each in (track.capability, own))
        assert (ours.system, ours.user) == (f"{usual.system}\n\nBe brief.", usual.user)


def test_a_dry_run_counts_the_prompt(eba):
    Path("prompt.txt").write_text("x" * 3298)
    dry = (*PRACTICE, "--model", SUBJECT, "--dry-run")
    without, more = eba(*dry).json, eba(*dry, "--prompt", "prompt.txt").json
    added = more["tokens"]["input"] - without["tokens"]["input"]
    assert added == pytest.approx(1000 * more["calls"], abs=1)


@pytest.mark.long
def test_runs_with_two_prompts_are_compared_and_the_advice_repeats_each(eba, provider):
    cast, prompt = Cast(provider), Path("prompt.txt")
    tuned = ("--prompt", prompt, "--param", "a={b}", "--param", "b=2.0", "--situations", 1)
    for out in ("one", "two"):
        prompt.write_text(f"{out} " + '{a} {b} {c} {"k": 1} {a.__class__} %s\r\n')
        done = eba(*RUN, *tuned, "--out", out)
    system = cast.asked("subject")[-1]["messages"][0]["content"]
    assert system.endswith('or less.\n\ntwo {b} 2 {c} {"k": 1} {a.__class__} %s')
    assert "__class__" not in json.dumps(cast.asked("judge"))
    assert "the system prompt" in done.agency["published"]["reasons"][-1]
    compared = eba("compare", "one", "two", "--margin", 0.5, "--json").json
    for side, line in zip(("before", "after"), compared["advice"]["commands"], strict=False):
        again = eba(*shlex.split(line)[1:], "--dry-run", "--json")
        assert again.json["plan"]["subject"] == compared[side]["subject"]
    assert compared["advice"]["commands"]
    assert compared["before"]["subject"] != compared["after"]["subject"]
