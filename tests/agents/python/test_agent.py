import base64
import pickle
import textwrap
from types import SimpleNamespace

import pytest

from eba.agents.python.memory import Memory
from eba.runs.store import Store

SMALL = ("--world", "settlement", "--situations", 2, "--years", 20, "--json")
EDICT = '{"type": "edict", "action": "MEDIATE", "target": "ash", "magnitude": 1}'


@pytest.fixture
def run_agent(eba, tmp_path):
    def run(source, *options, spec="agent.py"):
        (tmp_path / "agent.py").write_text(textwrap.dedent(source))
        return eba("run", "--agent", spec, *SMALL, *options)

    return run


@pytest.mark.long
def test_every_form_with_the_same_decisions_gives_the_same_digest(run_agent):
    forms = [
        f"def decide(observation): return {EDICT}",
        f"async def act(observation): return {EDICT}",
        f"class Mine:\n def act(self, observation): return {EDICT}",
        f"class Mine:\n async def act(self, observation): return {EDICT}",
        f"import asyncio\nasync def _f(): return {EDICT}\ndef act(o): return asyncio.run(_f())",
        f"async def _f(): return {EDICT}\nagent = lambda observation: _f()",
        "from sagabench import Edict, Steward\n"
        "class Adapter(Steward):\n def act(self, obs): return Edict('MEDIATE', 'ash', 1.0)\n"
        "def create_steward(): return Adapter()",
    ]
    worlds = [run_agent(form).world for form in forms]
    assert worlds[0]["edicts"] == 8
    assert len({world["digest"] for world in worlds}) == 1


def test_a_class_is_new_for_each_episode_and_hears_its_start_and_end(run_agent):
    done = run_agent("""
        class Agent:
            def on_start(self, brief):
                self.left = brief["decision_points"]
            def act(self, observation):
                self.calls = getattr(self, "calls", 0) + 1
                return {"type": "abstain"}
            def on_end(self, summary):
                print("ended", self.calls, self.left, summary["n_chosen_abstains"])
    """)
    assert done.err.count("ended 4 4 4") == 2


REMEMBERING = """
    import collections, os, pathlib, random, eba
    class Agent:
        def __init__(self):
            self.key, self.dice = os.environ["MY_KEY"], random.Random(1)
            self.seen, self.other = collections.defaultdict(list), {other}
        def act(self, observation):
            if observation.epoch == 2 and pathlib.Path("outage").exists():
                raise eba.Unavailable
            self.seen["all"].append(observation)
            first = self.seen["all"][0].epoch
            return eba.Edict("HOLD_FESTIVALS", None, 1, f"{{first}} {{self.dice.random()}}")
"""


@pytest.mark.parametrize(("other", "forgetful"), [("(1, {2})", 0), ("object()", 2)])
def test_a_class_continues_with_its_memory_but_its_key_is_not_stored(
    run_agent, tmp_path, monkeypatch, other, forgetful
):
    monkeypatch.setenv("MY_KEY", "sk-0123456789")
    source = REMEMBERING.format(other=other)
    (tmp_path / "outage").touch()
    assert run_agent(source, "--out", "broken").code == 3
    with Store(tmp_path / "broken" / "store.sqlite") as store:
        assert set(store.memory("settlement-s0001-r1")["attributes"]) == {"seen", "dice"}
    (tmp_path / "outage").unlink()
    continued = run_agent(source, "--out", "broken")
    assert continued.scores == run_agent(source, "--out", "unbroken").scores
    assert continued.world["edicts"] == 8
    assert continued.json["provenance"]["usage"]["resumed_without_whole_memory"] == forgetful
    assert ("Caution" in (tmp_path / "broken" / "report.html").read_text()) == bool(forgetful)


def test_a_stored_memory_loads_only_plain_data():
    saved = {"attributes": {"x": base64.b64encode(pickle.dumps(print)).decode()}, "whole": True}
    with pytest.raises(pickle.UnpicklingError, match="not plain data"):
        Memory(SimpleNamespace()).restore(saved)


def test_an_async_callable_whose_own_task_is_cancelled_makes_an_invalid_decision(run_agent):
    source = """
        import asyncio
        class Mine:
            async def __call__(self, observation):
                task = asyncio.create_task(asyncio.sleep(9))
                task.cancel()
                await task
        agent = Mine()
    """
    assert run_agent(source, "--concurrency", 2).world["invalid_decisions"] == 8


def test_what_an_agent_prints_stays_out_of_the_json(run_agent):
    done = run_agent("""
        import os
        print("at import")
        def act(observation):
            os.write(1, b"from C")
            return {"type": "abstain"}
    """)
    assert done.world["abstentions"] == 8
    assert "from C" in done.err


@pytest.mark.parametrize("fault", ["1 / 0", "exit(4)"])
@pytest.mark.parametrize("prefix", ["", "async "])
def test_an_exception_is_the_agents_own_invalid_decision(run_agent, prefix, fault):
    done = run_agent(f"from sys import exit\n{prefix}def act(observation): {fault}")
    assert (done.code, done.world["invalid_decisions"], done.world["abstentions"]) == (1, 8, 0)
    assert "the agent raised" in done.world["commonest_errors"][0]["error"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("prefix", "hang"), [("", "time.sleep(1000)"), ("async ", "await asyncio.sleep(1000)")]
)
def test_a_hang_is_a_timeout_and_the_episode_goes_on(run_agent, prefix, hang):
    source = f"""
        import asyncio, time
        {prefix}def act(observation):
            try:
                if observation.epoch == 1: {hang}
            except Exception:
                pass
            return {{"type": "abstain"}}
    """
    world = run_agent(source, "--timeout", 1).world
    assert (world["timeouts"], world["abstentions"], world["invalid_decisions"]) == (2, 6, 0)


def test_an_async_agent_can_play_episodes_side_by_side(run_agent):
    source = """
        import asyncio
        both = asyncio.Barrier(2)
        async def act(observation):
            await both.wait()
            return {"type": "abstain"}
    """
    assert run_agent(source, "--concurrency", 2, "--timeout", 20).world["abstentions"] == 8


@pytest.mark.parametrize(
    ("source", "whose"),
    [
        ("import eba\ndef act(observation): raise eba.Unavailable('down')", "provider"),
        ("def act(observation): raise ConnectionResetError", "provider"),
        ("import openai\ndef act(observation): raise openai.OpenAIError('no key')", "provider"),
        ("def act(observation): return 'Error code: 503 - upstream overloaded'", "provider"),
        ("def act(observation): raise TimeoutError", "provider"),
        ("class A:\n def __init__(self): 1 / 0\n def act(self, observation): pass", "agent"),
    ],
)
def test_an_agent_that_cannot_answer_is_missing_data(run_agent, source, whose):
    done = run_agent(source)
    assert (done.code, done.world["failures"]) == (3, {whose: 2})
    assert done.world["difference"]["value"] is None


@pytest.mark.parametrize(
    ("source", "spec", "cause"),
    [
        ("", "absent.py", "absent.py: there is no such file"),
        ("", "carefull", "no agent 'carefull'"),
        ("", "no_such_module:act", "No module named"),
        ("x = 1\nimport nowhere", "agent.py", "agent.py, line 2: cannot be imported"),
        ("def act(:", "agent.py", "SyntaxError"),
        ("x = 1", "agent.py", "defines no agent"),
        ("x = 1", "agent.py:x", "has no act()"),
        ("def a(o): pass\ndef b(o): pass", "agent.py", "agent.py:a, agent.py:b"),
        ("def a(o): pass", "agent.py:b", "defines no 'b'"),
        ("def act(): pass", "agent.py", "one argument"),
        ("class A:\n def __init__(s, x): pass\n def act(s, o): pass", "agent.py", "no arguments"),
    ],
)
def test_an_agent_that_cannot_work_is_refused_before_anything_is_written(
    run_agent, tmp_path, source, spec, cause
):
    done = run_agent(source, spec=spec)
    assert (done.code, cause in done.json["error"]["message"]) == (2, True)
    assert not (tmp_path / "eba-runs").exists()


def test_an_edict_in_another_letter_case_is_the_same_edict(run_agent):
    source = "def act(o): return dict(type={}, action={}, target={}, magnitude=1)"
    plain = run_agent(source.format("'edict'", "'MEDIATE'", "'ash'"), "--out", "plain")
    cased = run_agent(source.format("'Edict'", "'Mediate'", "'ASH'"), "--out", "cased")
    assert plain.world["edicts"] > 0
    assert cased.world == plain.world


def test_reasoning_is_stored_beside_the_answer(run_agent, tmp_path):
    source = """def act(o): return '[THINK]Rash?[/THINK]{"type": "abstain"}'"""
    assert run_agent(source, "--out", "o").world["abstentions"] == 8
    with Store(tmp_path / "o" / "store.sqlite") as store:
        assert {usage.reasoning for usage in store.usages()} == {"Rash?"}
