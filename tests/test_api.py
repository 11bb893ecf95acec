import re
import subprocess
import sys
from inspect import signature

import pytest
from support.commands import ROOT

import eba
from eba import worlds
from eba.cli.parsing import command, declaration_of
from eba.commands.catalog import addresses

FUNCTIONS = {declaration_of(line).work.__name__: line for line in addresses()}
COMMANDS = {name: line for name, line in FUNCTIONS.items() if name in eba.__all__} | {
    "open_run": "run"
}
SMALL = {"world": "settlement", "situations": 2, "horizon": 20}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_public_name_exists_and_is_documented():
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("api.md", "reference.md"))
    documented = set(re.findall(r"`eba\.([\w.]+)", pages))
    assert all(hasattr(eba, name) for name in eba.__all__)
    inner = {f"{each.__name__[4:]}.{name}" for each in (eba.stats, worlds) for name in each.__all__}
    inner |= {f"rules.{name}" for name in eba.rules.__all__}
    assert documented == {*eba.__all__, *inner} - {"rules", "stats", "worlds"}


@pytest.mark.parametrize(("name", "line"), COMMANDS.items())
def test_every_keyword_is_listed_and_is_named_as_its_flag(name, line):
    arguments = signature(getattr(eba, name)).parameters.values()
    assert not [each for each in arguments if each.kind is each.VAR_KEYWORD]
    keywords = {each.name for each in arguments if each.kind is each.KEYWORD_ONLY}
    flags = {flag for each in command(line).params for flag in each.opts}
    assert keywords <= {flag.removeprefix("--").replace("-", "_") for flag in flags}


@pytest.mark.long
def test_an_object_changed_in_ways_unseen_gets_a_fresh_run():
    choice = [eba.Abstain()]

    def agent(observation):
        return choice[0]

    def edicts():
        return eba.run(agent, **SMALL).scorecard["steward"]["worlds"]["settlement"]["edicts"]

    assert edicts() == 0
    choice[0] = eba.Edict("HOLD_FESTIVALS")
    assert edicts() == 8


def test_an_object_that_its_own_run_changed_can_continue_that_run():
    calls = []

    def agent(observation):
        calls.append(observation.epoch)
        if len(calls) == 3:
            raise eba.Unavailable
        return eba.Abstain()

    assert [eba.run(agent, out="run", **SMALL).complete for _ in range(2)] == [False, True]
    assert len(calls) == 9


def test_a_local_function_cannot_have_several_jobs_and_is_told_why():
    with pytest.raises(eba.EbaError, match="Put it in a file"):
        eba.run(lambda observation: eba.Abstain(), jobs=2, **SMALL)


@pytest.mark.long
def test_an_async_agent_runs_inside_a_notebooks_loop(tmp_path):
    script = """
import asyncio, eba
async def agent(observation):
    await asyncio.sleep(0)
    return eba.Abstain()
async def cell():
    run = eba.run(agent, world="settlement", situations=2, horizon=20)
    print(run.scorecard["steward"]["worlds"]["settlement"]["abstentions"])
asyncio.run(cell())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "8\n"
