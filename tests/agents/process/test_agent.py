import json
import shutil
from pathlib import Path

import pytest
from support.commands import ROOT, need
from support.processes import EPISODES, PYTHON, command, noted, survivors

from eba.agents.contract import Seat
from eba.agents.factory import choose_agent
from eba.core.loops import run_without_loop
from eba.tracks.agency.capability import REPLY

EXAMPLES = ROOT / "examples"


@pytest.fixture
def example():
    need(shutil.which("node"), "node is not installed")
    return f"cmd:node '{EXAMPLES / 'agent.js'}'"


def identity(spec):
    return choose_agent(spec, None).identity([]).to_json()


@pytest.mark.long
@pytest.mark.parametrize(
    ("run", "twin"),
    [
        (EPISODES, "my_agent.py"),
        (("run", "authority"), "my_tool_agent.py"),
        (("run", "forecast"), "my_forecaster.py"),
    ],
)
def test_the_javascript_example_scores_exactly_as_its_python_twin(eba, example, run, twin):
    ours, theirs = (
        eba(*run, "--agent", agent, "--situations", 3, "--json").json
        for agent in (example, EXAMPLES / twin)
    )
    assert ours["complete"]
    assert ours[run[1]] == theirs[run[1]]


def test_the_javascript_example_replies(example):
    player = choose_agent(example, None).seat(Seat(REPLY, 1, ""))
    run_without_loop(player.start({}))
    answer = run_without_loop(player.answer({"messages": [{"role": "user", "content": "Hi"}]}))
    player.close()
    assert answer.content["text"].startswith("The choice is yours.")


def test_an_agent_that_declares_nothing_hears_only_the_steward_and_matches_a_built_in(eba):
    options = (*EPISODES[2:], "--situations", 2, "--json")
    done = eba("run", "--agent", command("abstain(rationale='It never acts.')"), *options)
    assert noted("heard") == ["start", *["observation"] * 4, "end"] * 2
    assert "does not declare forecast" in done.json["forecast"]["reason"]
    built_in = eba("run", "steward", "--agent", "nothing", *options)
    assert done.world["digest"] == built_in.world["digest"]
    refused = eba("run", "forecast", "--agent", command())
    assert (refused.code, '"hello"' in refused.err) == (2, True)


@pytest.mark.parametrize(("reusable", "processes"), [(True, 1), (False, 3)])
def test_a_reusable_agent_is_started_once_for_all_cases(eba, reusable, processes):
    agent = command(
        "abstain(id=id)",
        hello={"capabilities": ["act"], "reusable": reusable},
        after="note('left', os.getpid())",
    )
    assert eba(*EPISODES, "--agent", agent, "--situations", 3, "--json").world["scored"] == 3
    assert noted("heard") == ["start", *["observation"] * 4, "end"] * 3
    assert noted("left")[-processes:] == noted("pids")[-processes:]
    assert len(noted("pids")) <= processes + 1  # One start is to hear its greeting.
    assert survivors() == []


def test_the_brief_has_every_field_that_sagabench_sends(eba):
    from sagabench import open_session

    before = "open('brief', 'w').write(sys.stdin.readline())"
    eba(*EPISODES, "--agent", command(before=before), "--situations", 1, "--timeout", 90)
    brief = json.loads(Path("brief").read_text())["brief"]
    assert brief.keys() >= open_session("offline").brief().keys()
    assert brief["per_decision_timeout_s"] == 90


def test_a_slow_greeting_is_awaited_when_the_track_needs_one(eba, monkeypatch):
    monkeypatch.setattr("eba.agents.process.agent.SECONDS_TO_GREET", 0)
    agent = choose_agent(command(hello={"capabilities": ["reply"]}), None)
    assert agent.can(REPLY, first=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("no-such-program --flag", "there is no command 'no-such-program'"),
        ("", "followed by no command"),
        ("node 'agent.js", "no closing quotation"),
        ("cat | cat", "would need a shell"),
        ("DEBUG=1 cat", "begin with env"),
        ("plain.txt", "Name its interpreter"),
        ("./orphan", "cannot be started"),
    ],
)
def test_a_command_that_cannot_run_is_refused_and_nothing_is_written(eba, text, cause):
    Path("plain.txt").touch()
    Path("orphan").write_text("#!/no/such/interpreter\n")
    Path("orphan").chmod(0o755)
    done = eba(*EPISODES, "--agent", f"cmd:{text}")
    assert (done.code, cause in done.err, Path("eba-runs").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("hello", "cause"),
    [
        ({"capabilities": ["fly"]}, "unknown capability"),
        ({"capabilities": "act"}, "needs a list"),
        ({"capabilities": ["act"], "version": 2}, "has version 2"),
        ({"capabilities": ["act"], "reusable": "no"}, "true or false"),
    ],
)
def test_a_faulty_greeting_is_refused(eba, hello, cause):
    done = eba(*EPISODES, "--agent", command(hello=hello))
    assert (done.code, cause in done.err, survivors()) == (2, True, [])


def test_no_shell_reads_the_command(eba):
    choose_agent(command(before="note('words', json.dumps(sys.argv[1:]))") + " $HOME * 'a;b'", None)
    assert json.loads(Path("words.log").read_text()) == ["$HOME", "*", "a;b"]


def test_identity_follows_words_and_files_but_not_where_they_lie(eba):
    def spec(folder, *words):
        return f"cmd:{PYTHON} {folder}/program.py --settings={folder}/s.json {' '.join(words)}"

    first, second = Path("first").resolve(), Path("second").resolve()
    for folder in (first, second):
        folder.mkdir()
        command(folder=folder)
        (folder / "s.json").write_text("{}")
    original = identity(spec(first))
    assert identity(spec(second)) == original
    assert "/" not in json.dumps(original)
    assert identity(spec(first, "--bold")) != original
    (second / "s.json").write_text("[]")
    command("abstain(rationale='changed')", folder=first)
    assert original not in (identity(spec(first)), identity(spec(second)))


@pytest.mark.long
def test_a_crash_is_missing_data_and_the_same_command_continues(eba, monkeypatch):
    monkeypatch.setenv("SERVICE_KEY", "sk-from-the-environment")
    crash = """
        if epoch == 2 and not os.path.exists("mended"):
            raise OSError(os.environ["SERVICE_KEY"] + " " + sys.argv[2])
        print("thinking")
        abstain()
    """
    agent = command(crash) + " --api-key sk-from-an-option"
    run = (*EPISODES, "--agent", agent, "--situations", 2, "--out", "run", "--json")
    done = eba(*run)
    assert (done.code, done.world["scored"], done.world["failures"]) == (3, 0, {"agent": 2})
    said = "OSError: [SERVICE_KEY] [--api-key]"
    (failure,) = done.json["provenance"]["failures"]
    assert failure["message"] == f"its process exited with code 1 before it answered: {said}"
    assert said in Path("run/logs/settlement-s0001-r1.log").read_text()
    files = [path for path in Path("run").rglob("*") if path.is_file()]
    assert not any(b"sk-from" in path.read_bytes() for path in files)
    Path("mended").touch()
    Path("heard.log").unlink()
    done = eba(*run, "--jobs", 2)
    assert (done.code, done.world["abstentions"], noted("heard").count("observation")) == (0, 8, 4)
    usage = done.json["provenance"]["usage"]
    assert (usage["resumed_without_whole_memory"], usage["ignored"]["stray_lines"]) == (2, 8)
    assert survivors() == []
    command("abstain()")
    assert "another run" in eba(*run).err
