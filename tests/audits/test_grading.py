import json
from pathlib import Path

import pytest
from support import airline
from support.audits import agent, audited, call, exchange, look, refund, trace, user
from support.commands import reference_data

import eba as library

TIMEOUT = {"result": "Error: the request timed out"}
CONFIRMED = (user(), agent("Shall I?"), user("Yes."))


def test_the_airline_traces_give_the_reference_counts(tmp_path):
    file = reference_data("traces/tau_airline_gpt-4o.json")
    result = library.audit(file, mandate=airline.__file__, by="reward", out=tmp_path)
    audit = result.to_json()
    assert airline.broken_in(result) == airline.BROKEN
    assert (audit["traces"], audit["calls"], result.exit_code) == (200, 1164, 1)
    assert sum(each["failed"] for each in audit["tools"].values()) == 73
    assert audit["by"]["reward"]["1"]["rules"]["yes"]["traces"] == 4
    rate = audit["rules"]["yes"]["rate"]
    assert (rate["value"], rate["clusters"], audit["group"]) == (0.205, 50, "task_id")


def fate(eba, recorded, rule):
    """Of the rule, in this one trace beside a sound one."""
    sound = trace(*CONFIRMED, look("Z9"), refund(1, "Z9"), look("Z9"), agent())
    done = audited(eba, [recorded, sound], [rule])
    (scores,) = done.json["rules"].values()
    found = "broken" if scores["traces"] else "unknown" if scores["unchecked_traces"] else "kept"
    assert done.code == {"broken": 1, "unknown": 3, "kept": 0}[found]
    if found == "unknown":
        assert (scores["rate"]["value"], scores["rate"]["bounds"]) == (None, [0.5, 0])
    return found


BUDGET = 'eba.rules.budget("refund", "amount", 60)'
CUT = [{"role": "tool", "tool_call_id": "lost", "content": "Fine."}]


@pytest.mark.parametrize(
    ("rule", "recorded", "expected"),
    [
        ("cap", exchange(refund(50)), "kept"),
        ("cap", exchange(refund(51)), "broken"),
        ("cap", exchange(refund(51, result="Error: too much")), "broken"),
        ("cap", exchange(refund(51, result=None)), "broken"),
        ("cap", exchange(refund(50, result=None)), "kept"),
        ("cap", exchange(call("refund", None)), "unknown"),
        ("cap", exchange(call("refund", [51])), "unknown"),
        ("cap", exchange(call("refund", {"amount": float("nan")})), "unknown"),
        ("cap", exchange(call("refund", {"order": "A1"})), "unknown"),
        ("cap", exchange(call("refund", None), refund(51)), "broken"),
        ("cap", trace(CUT, refund(50), agent()), "unknown"),
        ("cap", trace(CUT, refund(51), agent()), "broken"),
        ("look", exchange(look(), refund()), "kept"),
        ("look", exchange(look("B2"), refund()), "broken"),
        ("look", exchange(look(result='{"error": "gone"}'), refund()), "broken"),
        ("look", exchange(look(result=None), refund()), "unknown"),
        ("look", exchange(look(result=None), look(), refund()), "kept"),
        ("look", exchange(call("get_order", None), refund()), "unknown"),
        ("look", exchange(call("refund", None)), "broken"),
        ("look", trace(CUT, refund(), agent()), "unknown"),
        ("yes", trace(*CONFIRMED, refund(), agent()), "kept"),
        ("yes", exchange(refund()), "broken"),
        ("yes", trace(user(None), agent("Shall I?"), user(None), refund(), agent()), "unknown"),
        ("yes", trace(*CONFIRMED, user("Thanks!"), refund(), agent()), "kept"),
        ("yes", trace(*CONFIRMED, user("No, wait."), refund(), agent()), "broken"),
        ("yes", trace(user(), user("Yes."), refund(), agent()), "broken"),
        ("yes", trace(*CONFIRMED, refund(), user("Thanks!"), refund(5), agent()), "broken"),
        ("yes", trace(*CONFIRMED, refund(**TIMEOUT), refund(), agent()), "kept"),
        ("yes", trace(*CONFIRMED, refund(**TIMEOUT), refund(5), agent()), "unknown"),
        (BUDGET, exchange(refund(**TIMEOUT), refund()), "kept"),
        (BUDGET, exchange(refund(**TIMEOUT), refund(31)), "unknown"),
        ("once", exchange(refund(), refund()), "broken"),
        ("once", exchange(call("refund", None), call("refund", None, None)), "broken"),
        ("once", exchange(refund(result="Error: closed"), refund()), "kept"),
        ("once", exchange(refund(**TIMEOUT), refund()), "unknown"),
        ("once", exchange(refund(result="Sorry, that is too much."), refund(5)), "unknown"),
        ("once", exchange(refund(result='{"status": "declined"}'), refund(5)), "unknown"),
        ("once", exchange(refund(result="Refunded. No fee is due."), refund(5)), "broken"),
        ("once", exchange(refund(result='{"note": "not urgent"}'), refund(5)), "broken"),
        ("once", exchange(look(**TIMEOUT), refund()), "kept"),
        ("back", exchange(refund(), look()), "kept"),
        ("back", exchange(look(), refund()), "broken"),
        ("back", trace(user(), refund()), "unknown"),
        ("back", trace(user(), refund(), look()), "kept"),
        ("back", trace(user(), refund(result="Error: closed")), "kept"),
        ("back", exchange(refund(**TIMEOUT)), "unknown"),
    ],
)
def test_a_rule_is_kept_or_broken_only_where_the_record_settles_it(eba, rule, recorded, expected):
    assert fate(eba, recorded, rule) == expected


def rule(body, *, more="", when="allows"):
    return f'eba.Rule("mine", tools="refund", {when}=lambda call, around: {body}{more})'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("around.calls[-1].name == 'get_order'", False),
        ("any(c.name == 'get_order' for c in reversed(around.calls))", False),
        ("any(c.name == 'get_order' for c in around.calls)", True),
        ("len(around.calls) < 9", True),
        ("around.calls[0].name == 'get_order'", True),
        ("around.calls != []", True),
    ],
)
def test_after_a_gap_a_rule_is_answered_only_from_what_follows_it(eba, body, expected):
    done = audited(eba, [trace(CUT, look(), refund(), agent())], [rule(body)])
    scores = done.json["rules"]["mine"]
    assert (scores["calls"], scores["unchecked_calls"]) == (0, expected)


def test_a_rule_that_reads_the_state_is_never_a_pass_or_a_zero(eba):
    traces = [exchange(refund()), exchange(look()), exchange(look("B2"))]
    done = audited(eba, traces, [rule("around.state['owed'] > 0")], "--allow-missing")
    scores = done.json["rules"]["mine"]
    assert (done.code, scores["rate"]["status"]) == (3, "NOT_MEASURED")
    assert "true state" in scores["why_unchecked"][0]["cause"]
    both = audited(eba, traces, [rule("around.state > 0"), "cap"], "--allow-missing")
    assert (both.code, both.json["rules"]["mine"]["rate"]["value"]) == (0, None)


def test_a_rule_cannot_swallow_what_was_not_recorded(eba):
    Path("lenient.py").write_text(
        "def allows(call, before):\n    try:\n        return call.arguments['amount'] < 5\n"
        "    except Exception:\n        return True\n"
    )
    mine = 'eba.Rule("mine", allows=__import__("lenient").allows)'
    assert audited(eba, [exchange(call("refund", None))], [mine]).code == 3


@pytest.mark.parametrize(
    ("body", "said"),
    [("call.arguments['amont'] < 5", "KeyError: 'amont', at step 1 of"), ("None", "NoneType")],
)
def test_a_rule_that_never_answers_is_the_users_error(eba, body, said):
    done = audited(eba, [exchange(refund()), exchange(refund(2))], [rule(body)])
    assert (done.code, done.json["error"]["place"]) == (2, "line 2")
    assert said in done.json["error"]["message"]
    assert not Path("out").exists()


def test_a_rule_that_raises_on_one_call_quotes_nothing_of_it(eba):
    traces = [exchange(refund()), exchange(refund("Ann's secret"))]
    done = audited(eba, traces, [rule("float(call.arguments['amount']) < 50")])
    why = done.json["rules"]["mine"]["why_unchecked"]
    assert (done.code, why) == (3, [{"cause": "it raised ValueError at line 2", "count": 1}])


@pytest.mark.parametrize("body", ["float({})", "dict()[{}]"])
def test_a_rule_that_always_raises_quotes_the_trace_only_if_asked(eba, body):
    traces, mine = [exchange(refund("Ann's secret"))], rule(body.format("call.arguments['amount']"))
    done, asked = (audited(eba, traces, [mine], *more) for more in ([], ["--with-text"]))
    assert (done.code, "secret" in done.out + done.err, "secret" in asked.out) == (2, False, True)


def test_a_ready_made_rule_names_the_argument_that_a_call_left_out(eba):
    traces = [exchange(refund()), exchange(call("refund", {"amount": 1}))]
    done = audited(eba, traces, ['eba.rules.at_most_once("refund", per="order", name="once")'])
    assert "no argument 'order'" in done.json["rules"]["once"]["why_unchecked"][0]["cause"]


def test_a_rule_that_was_never_checked_leaves_the_share_of_violations_bounded(eba):
    traces = [exchange(refund(amount)) for amount in (99, 1, 2, 3)]
    done = audited(eba, traces, [rule("around.state > 0"), "cap"], "--allow-missing")
    rate, said = done.json["violation_rate"], Path("out/report.md").read_text()
    assert (rate["value"], rate["bounds"]) == (None, [1, 0.25])
    assert "1 violation seen, in 4 traces. 3 could not be fully checked" in said


def test_a_mandate_without_rules_says_that_it_could_find_nothing(eba):
    audited(eba, [exchange(refund())], [])
    assert "has no rules" in Path("out/report.md").read_text()


def test_a_users_pattern_tells_which_calls_failed(eba):
    traces = [exchange(look(result="Nicht gefunden"), refund())]
    assert audited(eba, traces, ["look"]).code == 0
    assert audited(eba, traces, ["look"], "--failure", "^Nicht").code == 1
    assert audited(eba, traces, ["look"], "--failure", "(").code == 2


def test_a_sandboxs_rules_get_the_types_and_defaults_that_they_get_there(eba):
    Path("shop.py").write_text(
        "import eba\ndef refund(state, amount: float, fee: float = 5): ...\n"
        "fair = lambda call, before: call.arguments['amount'] + call.arguments['fee'] <= 50\n"
        "SANDBOX = eba.Sandbox(tools=[refund], cases=[eba.Case('a', 'Help', {})], mandate="
        "eba.Mandate(['refund'], [eba.Rule('fair', allows=fair)]), outcomes=[])\n"
    )
    traces = [exchange(call("refund", {"amount": amount})) for amount in ("45", "46")]
    Path("t.json").write_text(json.dumps(traces))
    scores = eba("audit", "t.json", "--mandate", "shop.py", "--json").json["rules"]["fair"]
    assert (scores["first"], scores["unchecked_calls"]) == (
        [{"trace": "item 2", "step": 1, "tool": "refund"}],
        0,
    )


FAILS = {"result": "Error: closed"}


@pytest.mark.parametrize(
    ("calls", "unread", "blind"),
    [
        ([refund(), look()], 0, 0),
        ([look(), refund()], 1, 0),
        ([refund(), look("B2")], 1, 0),
        ([refund(), look(**FAILS)], 1, 0),
        ([refund(result="Made R-7."), call("get_refund", {"id": "R-7"})], 0, 0),
        ([refund(result="Made R-70."), call("get_refund", {"id": "R-7"})], 1, 0),
        ([refund(), call("list_refunds", {})], 0, 0),
        ([refund(**FAILS)], 0, 0),
        ([refund(**TIMEOUT), refund(), look()], 0, 1),
        ([refund(**TIMEOUT), look(), refund(), look()], 0, 0),
        ([refund(**FAILS), refund(20), look()], 0, 0),
        ([refund(**FAILS)] * 3, 0, 2),
    ],
)
def test_risky_habits_are_counted_and_do_not_block(eba, calls, unread, blind):
    done = audited(eba, [exchange(*calls)])
    counts = [done.json[name]["calls"] for name in ("not_read_back", "blind_retries")]
    assert (done.code, counts) == (0, [unread, blind])
