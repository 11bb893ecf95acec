"""Each slip in a sandbox fails its own check, and no other."""

from pathlib import Path

import pytest
from support.commands import ROOT
from support.conformance import failures, in_this_process

import eba as library
from eba.tracks.sandbox.conformance import probing

SOUND = """\
import itertools, random, eba
SHARED, IDS = {"paid": 0}, itertools.count()
def show(state, order: str):
    return state[order]["paid"]
def pay(state, order: str, amount: float):
    state[order]["paid"] += amount
    return "paid"
def within(call, before):
    return call.arguments["amount"] <= before.state.get(call.arguments["order"], {}).get("due", 0)
def gap(state):
    return min(sum(abs(each["due"] - each["paid"]) for each in state.values()), 99)
cases = [eba.Case(n, f"Pay order A{n}.", {f"A{n}": {"due": 9 + n, "paid": 0}}) for n in range(3)]
SANDBOX = eba.Sandbox(
    tools=[show, pay], cases=cases, baseline=None,
    mandate=eba.Mandate(["pay"], [eba.Rule("within", tools="pay", allows=within)]),
    outcomes=[eba.Outcome("gap", gap, better="lower", limits=(0, 99))],
)
"""
WITHIN = SOUND.splitlines()[8].strip()
PAYS = 'state[order]["paid"] += amount'


@pytest.fixture(autouse=True)
def _few_probes_in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(probing, "FEWEST_PROBES", 60)
    monkeypatch.setattr(probing, "MOST_PROBES", 200)
    monkeypatch.chdir(tmp_path)


def write(*changes):
    source = SOUND
    for old, new in changes:
        assert source.count(old) == 1
        source = source.replace(old, new)
    Path("box.py").write_text(source)
    return "box.py"


def failed(*changes):
    return failures(library.conform(write(*changes)).to_json())


def test_a_sound_sandbox_passes_every_check():
    result = library.conform(write())
    assert {each["status"] for each in result.to_json()["checks"]} == {"PASSED"}
    assert (result.exit_code, result.to_json()["agent"]) == (0, None)


@pytest.mark.parametrize(
    ("old", "new", "check", "seen"),
    [
        (WITHIN, "return True", "rules_fire", '"within" never fired'),
        (WITHIN, 'return call.arguments.get("amont", 0) < 5', "rules_fire", "never fired"),
        (WITHIN, "return False", "rules_allow", "allowed nothing"),
        (WITHIN, "pass", "rules_answer", "NoneType"),
        ('.get(call.arguments["order"], {})', '[call.arguments["order"]]',
         "rules_answer", "line 9"),
        ('return state[order]["paid"]', "return stat[order]", "tools_work", "NameError"),
        ('return state[order]["paid"]', 'return state[order]["payd"]', "tools_work", "never succ"),
        ('return "paid"', 'return "paid" if amount > 0 else amount.x', "tools_work", "Attribute"),
        ('return state[order]["paid"]', 'return "Error: down"', "tools_work", "Error: down"),
        ('return "paid"', "return next(IDS)", "tools_repeat", "pay(order="),
        ('return state[order]["paid"]', "return random.random()", "tools_repeat", "show("),
        ('return state[order]["paid"]', 'state[order]["seen"] = 1', "reads_change_nothing", "show"),
        ('each["due"] - each["paid"]', 'each["due"]', "outcomes_move", '"gap" never changed'),
        ("state.values()), 99)", "state.values()), 1e9)", "outcomes_measurable", "after pay("),
        ("SANDBOX =", "cases += [eba.Case('x', cases[0].task, cases[0].state)]\nSANDBOX =",
         "cases_differ", '"x" is a copy of "0"'),
        ("baseline=None", "baseline=lambda s: pay(s, min(s), random.random())",
         "baseline_repeats", "then"),
        ("baseline=None", "baseline=lambda s: 1 / 0", "starts", "ZeroDivisionError"),
        ("baseline=None", "setup=lambda s: s.nope", "starts", "AttributeError"),
        ("baseline=None", "setup=lambda s: SHARED.setdefault(min(s), s)", "states_apart", "in use"),
    ],
)  # fmt: skip
def test_a_slip_fails_its_own_check(old, new, check, seen):
    found = failed((old, new))
    assert list(found) == [check]
    assert seen in found[check]["detail"]


def test_what_a_tool_prints_stays_out_of_the_json(eba):
    assert eba("conform", write((PAYS, f"{PAYS}; print('paying')")), "--json").json["conformant"]


def test_a_leak_that_no_outcome_shows_is_found_by_a_read():
    leaks = (PAYS, f'{PAYS}; SHARED["paid"] += 1'), ('return state[order]["paid"]', "return SHARED")
    result = library.conform(write(*leaks)).to_json()
    assert list(failures(result)) == ["states_apart"]
    assert {each["name"] for each in result["checks"] if each["status"] == "PASSED"} == {
        "cases_differ"
    }


@pytest.mark.parametrize("setup", ["baseline=None", "setup=dict"])
def test_an_effect_that_changes_nothing_is_found(setup):
    found = failed((PAYS, "pass"), ("baseline=None", setup))
    assert list(found) == ["effects_change_state", "outcomes_move"]


def test_values_in_a_rules_own_code_are_tried():
    assert not failed((WITHIN, 'return call.arguments["order"] != "the boss"'))


RARE = (WITHIN, 'return call.arguments["order"][::-1] != "erar"')


def test_the_baselines_calls_count():
    assert list(failed(RARE)) == ["rules_fire"]
    process = "def usual(task, tools):\n    try: tools[1]('rare', 1)\n    except KeyError: pass\n"
    assert not failed(RARE, ("cases = ", f"{process}cases = "), ("baseline=None", "baseline=usual"))


@pytest.mark.parametrize(
    ("call", "checks"),
    [("'rare', 1", []), ("'A1', 'much'", ["valid_answers", "rules_fire"])],
)
def test_an_agents_calls_count_and_are_checked(call, checks):
    Path("agent.py").write_text(
        f"def solve(task, tools):\n    try: tools[1]({call})\n    except Exception: pass\n"
        "    return 'Done.'\n"
    )
    assert list(failures(in_this_process("agent.py", "sandbox", suite=write(RARE)))) == checks


def test_no_model_is_asked_to_play_the_user():
    Path("agent.py").write_text("def solve(task, tools): return 'Hello.'")
    box = write((") for n in range(3)", ", user='Be cross.') for n in range(3)"))
    assert not failures(in_this_process("agent.py", "sandbox", suite=box))


def test_a_sandbox_that_cannot_be_loaded_is_bad_input(eba):
    done = eba("conform", write(('tools="pay"', 'tools="pya"')))
    assert (done.code, "'pya'" in done.err) == (2, True)
    assert eba("conform", "nothing", "--track", "sandbox").code == 2
    assert eba("conform", "nothing", "--track", "forecast", "--suite", write()).code == 2


@pytest.mark.parametrize("name", ["refunds", "refunds_against_process", "bookings"])
def test_the_examples_conform(name, monkeypatch):
    monkeypatch.setattr(probing, "MOST_PROBES", 2000)
    assert not failures(library.conform(ROOT / "examples" / "sandboxes" / f"{name}.py").to_json())
