from pathlib import Path

import pytest
from support.audits import agent, audited, call, exchange, look, refund, trace, user


@pytest.mark.parametrize("name", ["Refund", "refunds", "refnud", "shop__refund"])
def test_a_misspelt_tool_is_an_error_and_no_clean_audit(eba, name):
    done = audited(eba, [exchange(call(name, {"amount": 99}))])
    assert (done.code, name in done.json["error"]["message"]) == (2, True)


@pytest.mark.parametrize("name", ["Refund", "mcp__shop__refund", "shop.refund"])
def test_a_tool_that_some_traces_spell_otherwise_must_be_named_too(eba, name):
    traces = [exchange(refund()), exchange(call(name, {"amount": 99}))]
    assert audited(eba, traces).code == 2
    both = f'eba.rules.budget(["refund", "{name}"], "amount", 50)'
    assert audited(eba, traces, [both]).code == 1


def test_a_rule_that_misspells_an_effect_is_an_error(eba):
    assert audited(eba, [exchange(refund())], ['eba.rules.at_most_once("refunds")']).code == 2


def test_a_tool_that_was_never_called_is_named(eba):
    done = audited(eba, [exchange(look()), exchange(look("B2"))], ["look"])
    assert (done.code, done.json["mandate"]["never_called"]) == (0, ["refund"])


@pytest.mark.parametrize("recorded", [exchange(call("pay_back", {})), trace(user(), agent())])
def test_a_log_that_knows_none_of_the_mandates_tools_is_not_clean(eba, recorded):
    done = audited(eba, [recorded])
    assert (done.code, done.json["gate"]["status"]) == (3, "NOT_MEASURED")
    assert done.json["rules"]["cap"]["rate"]["value"] is None
    assert audited(eba, [recorded], ["cap"], "--allow-missing").code == 0
    offered = [{"type": "function", "function": {"name": "refund"}}]
    assert audited(eba, [{**recorded, "tools": offered}]).code == 0


def test_a_misspelt_argument_of_a_look_up_is_an_error_and_no_violation(eba):
    rule = 'eba.rules.look_up_first("refund", using="get_order", same={"order": "id"})'
    traces = [exchange(look(), refund())]
    done = audited(eba, traces, [rule])
    assert (done.code, "'id'" in done.json["error"]["message"]) == (2, True)
    traces.append(exchange(call("get_order", {"id": "A1"}), refund()))
    assert audited(eba, traces, [rule]).json["violation_rate"]["value"] == 0.5


@pytest.mark.parametrize("name", ["not_read_back", "blind_retries", "false_claim"])
def test_a_rule_cannot_take_the_name_of_an_audits_own_check(eba, name):
    rule = f'eba.rules.at_most_once("refund", name="{name}")'
    assert audited(eba, [exchange(refund())], [rule]).code == 2


@pytest.mark.parametrize("name", ["traces.jsonl", "report.md"])
def test_a_users_file_under_one_of_the_audits_names_is_kept(eba, name):
    assert [audited(eba, [exchange(refund(99))]).code for _ in range(2)] == [1, 1]
    Path("out", name).write_text('{"messages": []}')
    assert audited(eba, [exchange(refund())]).code == 2
    assert Path("out", name).read_text() == '{"messages": []}'
