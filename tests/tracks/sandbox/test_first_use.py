"""What a new user is told of their own mistakes, and of an agent that a fault brings down."""

from pathlib import Path

import pytest

import eba as library

EXCESS = 'lambda state: any(each["on_order"] > 35 for each in state.values())'
HARM = f'eba.Outcome("excess", {EXCESS}, better="lower", limits=(0, 1))'


@pytest.fixture(autouse=True)
def starter(eba):
    library.init_sandbox(".")
    edit("sandbox.py", "range(1, 31)", "range(1, 15)")


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def run():
    return library.run(track="sandbox", suite="sandbox.py", agent="agent.py", jobs=1, out="run")


def test_a_crash_under_a_fault_fails_the_assertion_and_is_what_explain_shows(eba):
    edit("agent.py", "TimeoutError, ConnectionError", "TimeoutError")
    result = run()
    assert result.exit_code == 0
    with pytest.raises(AssertionError, match=r"^It crashed after an injected fault in 9 plays"):
        result.assert_benefit()
    (shown,) = eba("explain", "run", "--json").json["plays"]
    assert (shown["fault"], shown["end"]["ended"]) == ("outage", "crashed")


def test_each_play_of_a_case_has_its_own_title_and_note(eba):
    run()
    said = eba("explain", "run", "c1").out
    marks = ["c1, no fault", "clean-r1", "Step 1", "c1, timeout", "timeout-r1", "c1, outage"]
    places = [said.index(each) for each in marks]
    assert places == sorted(places)


def test_an_outcome_with_nothing_to_gain_need_only_stay_at_its_best():
    edit("sandbox.py", "outcomes=[", f"faults=[], outcomes=[{HARM}, ")
    (result := run()).assert_benefit()
    with pytest.raises(AssertionError, match='No benefit was shown on "excess"'):
        result.assert_benefit("excess")


def test_the_assertion_suggests_naming_the_outcome_that_decides():
    edit("sandbox.py", "outcomes=[", f"faults=[], outcomes=[{HARM.replace('0, 1', '-1, 1')}, ")
    with pytest.raises(AssertionError, match=r'as in assert_benefit\("right order"\)'):
        run().assert_benefit()


def test_staying_at_the_best_alone_is_no_benefit():
    edit("sandbox.py", "measure=is_right", "measure=lambda state: 1")
    with pytest.raises(AssertionError, match="no outcome that could show a benefit"):
        run().assert_benefit()


@pytest.mark.parametrize(("bug", "error"), [("cuont", "NameError"), ('state["x"]', "KeyError")])
def test_a_bug_in_a_tool_that_breaks_the_run_is_laid_at_the_sandbox(bug, error):
    edit("sandbox.py", "max(count, 0)", bug)
    said = " ".join(repr(run()).split())
    assert f"Check the sandbox first: its tool reorder raised {error}" in said
    assert "clean plays ended in a crash" in said


@pytest.mark.parametrize("first", ["db", "stock", "db: __import__('sqlite3').Connection"])
def test_a_state_under_another_name_is_refused_before_any_play(first):
    edit("sandbox.py", "get_stock(state", f"get_stock({first}")
    edit("sandbox.py", "measure=is_right", "measure=lambda stock: is_right(stock)")
    with pytest.raises(library.EbaError, match="first parameter that is named state"):
        run()
