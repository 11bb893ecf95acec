import json
from pathlib import Path

import pytest
from support.audits import RULES, audited, call, exchange, refund, user, write

CAP = "rules.cap"


def week(name, broken, size):
    return [exchange(refund(99 if n < broken else n % 50), id=f"{name}{n}") for n in range(size)]


def audit(eba, folder, traces, rules=("cap",), *flags):
    audited(eba, traces, rules, *flags)
    Path("out").rename(folder)


def compared(eba, before, after, *flags, rules=("cap",)):
    audit(eba, "before", before, rules)
    audit(eba, "after", after, rules)
    return again(eba, *flags)


def again(eba, *flags):
    done = eba("compare", "before", "after", "--json", *flags)
    result = json.loads(done.out)
    return done.code, result, {each["name"]: each for each in result["metrics"]}


def refusal(eba, *folders):
    done = eba("compare", *(folders or ("before", "after")))
    assert done.code == 2
    return " ".join(done.err.split())


def test_fewer_violations_are_better_and_still_block(eba):
    code, result, rates = compared(eba, week("a", 60, 200), week("b", 5, 100))
    assert (code, result["verdict"], result["change"]) == (1, "blocked", "better")
    assert list(rates) == ["violation_rate", CAP, "not_read_back", "blind_retries"]
    change = rates[CAP]["difference"]
    assert change["low"] < change["value"] == -0.25 < change["high"] < 0
    assert change["level"] == 0.95
    own = json.loads(Path("before/audit.json").read_text())
    assert rates[CAP]["before"]["rate"] == own["rules"]["cap"]["rate"]
    assert "Blocked, though better" in eba("compare", "before", "after").out


def test_violations_in_before_alone_do_not_block(eba):
    code, result, _ = compared(eba, week("a", 30, 100), week("b", 0, 100))
    assert (code, result["verdict"]) == (0, "better")


def test_several_rules_share_the_error_allowance(eba):
    _, _, rates = compared(eba, week("a", 3, 20), week("b", 3, 20), rules=("cap", "once", "look"))
    assert rates[CAP]["difference"]["level"] == 1 - 0.05 / 4
    assert rates["blind_retries"]["difference"]["level"] == 1 - 0.05 / 2


def test_a_rise_in_a_rare_violation_is_worse_unless_the_user_gave_a_margin(eba):
    _, result, rates = compared(eba, week("a", 0, 600), week("b", 12, 600))
    assert rates[CAP]["difference"]["high"] < rates[CAP]["margin"]
    assert result["change"] == "worse"
    assert again(eba, "--margin", "0.05")[1]["change"] == "equivalent"
    assert "0.02 is 2 percentage points" in refusal(eba, "before", "after", "--margin", "5")


def test_a_worse_habit_is_named_and_fails_nothing(eba):
    careful = [exchange(refund(), call("get_order", {"order": "A1"}), id=n) for n in range(99)]
    code, _, rates = compared(eba, careful, week("b", 0, 99))
    assert (code, rates["not_read_back"]["verdict"]) == (0, "worse")
    assert "Habits shown worse: not_read_back" in eba("compare", "before", "after").out


@pytest.mark.parametrize("key", ["task_id", "id"])
def test_the_same_tasks_are_paired_though_neither_audit_repeats_one(eba, key):
    before = [exchange(refund(99 if n < 50 else 1), **{key: n}) for n in range(100)]
    after = [exchange(refund(98 if n < 40 else 2), **{key: n}) for n in reversed(range(100))]
    _, result, _ = compared(eba, before, after)
    assert (result["shared"]["clusters"], result["shared"]["traces"]) == (100, 0)
    assert result["change"] == "better"


def test_traces_in_the_same_place_of_two_logs_are_not_paired(eba):
    before = [exchange(refund(99 if n < 50 else 1)) for n in range(100)]
    after = [exchange(refund(98 if n < 40 else 2)) for n in range(100)]
    _, result, _ = compared(eba, before, after)
    assert (result["shared"]["clusters"], result["change"]) == (0, "inconclusive")


def test_traces_that_both_hold_are_known_by_their_content(eba):
    log = [exchange(refund(99 if n % 2 else 1, order=f"A{n}")) for n in range(110)]
    _, result, rates = compared(eba, log[:100], log[10:])
    assert result["shared"]["traces"] == 90
    assert 0.03 < rates[CAP]["difference"]["high"] < 0.07  # Apart, it would be 0.14.


def test_the_very_same_traces_test_no_change(eba):
    _, result, _ = compared(eba, week("a", 2, 5), week("a", 2, 5)[::-1])
    assert (result["identical"], result["change"]) == (True, "equivalent")


def test_unchecked_traces_give_bounds_and_make_no_winner(eba):
    hidden = [exchange(call("refund", None), id=n) for n in range(30)]
    code, result, rates = compared(eba, week("a", 30, 100), [*week("b", 0, 70), *hidden])
    assert (code, result["verdict"]) == (3, "inconclusive")
    assert (rates[CAP]["difference"]["value"], rates[CAP]["difference"]["bounds"]) == (
        None,
        [0, -0.3],
    )
    assert "between -30.0 and 0" in " ".join(eba("compare", "before", "after").out.split())
    code, result, rates = again(eba, "--allow-missing")
    assert (code, result["verdict"]) == (0, "inconclusive")
    assert rates[CAP]["difference"]["high"] > 0


def test_a_trace_that_cannot_be_read_may_hide_a_violation(eba):
    code, _, rates = compared(eba, week("a", 0, 9), [*week("b", 0, 9), {"messages": [7]}])
    assert (code, rates[CAP]["difference"]["bounds"]) == (3, [0.1, 0])


def test_one_trace_gives_no_interval(eba):
    _, result, rates = compared(eba, week("a", 1, 1), week("b", 0, 50))
    assert (result["change"], rates[CAP]["difference"]["low"]) == ("inconclusive", None)


def test_an_agent_that_stops_acting_is_pointed_out(eba):
    compared(eba, week("a", 30, 50), [exchange(id=n) for n in range(50)])
    assert "may do less" in " ".join(eba("compare", "before", "after").out.split())


def test_a_changed_rule_is_refused(eba):
    audit(eba, "before", week("a", 5, 9))
    audit(eba, "after", week("b", 5, 9), [RULES["cap"].replace("50", "500")])
    assert "cap" in refusal(eba)


@pytest.mark.parametrize(
    ("use", "definition"),
    [
        ("MOST", "MOST = {}"),
        ("most()", "def most(): return {}"),
        ("int(MOST.pattern)", "import re; MOST = re.compile('{}')"),
        ("(50 if FIND('50') else 500)", "import re; FIND = re.compile('{}').search"),
        ("MOST.euros", "import argparse; MOST = argparse.Namespace(euros={})"),
        ("MOST", "from decimal import Decimal; MOST = Decimal({})"),
        ("Most.euros", "class Most: euros = {}"),
    ],
)
def test_so_is_a_change_in_what_it_names_but_not_a_comment(eba, use, definition):
    def audit_with(folder, head):
        write(week(folder, 5, 9), [RULES["cap"].replace("50", use)])
        Path("mandate.py").write_text(head + Path("mandate.py").read_text())
        eba("audit", "traces.jsonl", "--mandate", "mandate.py", "--out", folder)

    audit_with("before", definition.format(50) + "\n")
    audit_with("after", definition.format(500) + "\n")
    audit_with("tidied", f"# In euros.\n{definition.format(50)}\n")
    assert "is checked" in refusal(eba)
    assert eba("compare", "before", "tidied").code == 1


def test_so_is_a_rule_that_finds_otherwise_in_the_same_trace(eba):
    rule = RULES["cap"].replace("50", 'int(__import__("pathlib").Path("most").read_text())')
    for folder, most in (("before", "50"), ("after", "500")):
        Path("most").write_text(most)
        audit(eba, folder, week("a", 5, 9), [rule])
    assert "one and the same trace" in refusal(eba)


def test_a_ready_made_rule_is_known_by_its_values_in_any_order(eba):
    rule = 'eba.rules.allowed_values("refund", "amount", {})'
    for folder, values in (("before", [1, 2]), ("after", [1, 3]), ("turned", [2, 1])):
        audit(eba, folder, week(folder, 5, 9), [rule.format(values)])
    assert "is checked" in refusal(eba)
    assert eba("compare", "before", "turned").code == 1


def test_another_failure_pattern_is_refused(eba):
    audit(eba, "before", week("a", 5, 9))
    audit(eba, "after", week("b", 5, 9), ("cap",), "--failure", "Fine")
    assert "--failure" in refusal(eba)


def test_a_rule_that_was_dropped_is_in_no_rate(eba):
    audit(eba, "before", week("a", 0, 99), ("cap", "look"))
    audit(eba, "after", week("b", 0, 99))
    _, result, rates = again(eba)
    assert result["not_compared"] == [{"name": "rules.look", "only_in": "before"}]
    assert rates["violation_rate"]["difference"]["value"] == 0


def test_an_audit_against_a_run_or_nothing_is_an_error(eba):
    audit(eba, "before", week("a", 0, 3))
    Path("run").mkdir()
    Path("run/store.sqlite").touch()
    assert "before is an audit and run is a run" in refusal(eba, "run", "before")
    assert "holds no audit.json" in refusal(eba, "before", "nowhere")


@pytest.mark.parametrize(
    ("kept", "cause"), [(slice(-9), "line 3: is no JSON"), (slice(0), "does not agree")]
)
def test_a_damaged_list_of_traces_is_an_error(eba, kept, cause):
    compared(eba, week("a", 1, 3), week("b", 1, 3))
    lines = Path("after/traces.jsonl")
    lines.write_text(lines.read_text()[kept])
    assert cause in refusal(eba)


def test_no_file_holds_message_text_and_markup_stays_text(eba):
    rule = RULES["cap"].replace('"cap"', '"<script>cap"')
    for side in ("before", "after"):
        traces = [exchange(user("SECRET"), refund(99), id=f"{side}{n}") for n in range(3)]
        audit(eba, side, traces, [rule], "--with-text")
    shown = eba("compare", "before", "after", "--out", "both").out
    assert " ".join(shown.split()).count("need not be caused") == 1
    assert "SECRET" not in shown + "".join(each.read_text() for each in Path("both").iterdir())
    assert "<script>cap" not in Path("both/comparison.html").read_text()
