import ast
import re
import runpy

import pytest
from support.audits import agent, user
from support.bookings import call, cancelling, saved

import eba
from eba.audits.starter import is_a_read

ODD = 'x"""\'\nraise SystemExit  # \r\u2028{rules}\\'


def audit(tmp_path, traces, **options):
    return eba.audit(saved(tmp_path / "log.jsonl", traces), out=tmp_path / "out", **options)


def turn_on_rules(starter):
    head, start, rest = starter.read_text().partition("    # eba.rules")
    starter.write_text(head + re.sub(r"(?m)^    # ", "    ", start + rest))


@pytest.mark.parametrize("name", ["get_order", "listFlights", "mcp__shop__search", "web_search"])
def test_a_name_that_says_that_it_reads_is_a_read(name):
    assert is_a_read(name)


@pytest.mark.parametrize(
    "name", ["refund", "get_or_create", "mark_as_read", "check_in", "query", "getaway", "取消"]
)
def test_any_other_is_an_effect(name):
    assert not is_a_read(name)


def test_the_starter_runs_as_it_is_and_raises_no_alarm(tmp_path):
    traces, starter = [cancelling(1), cancelling(2, looks=False)], tmp_path / "out/mandate.py"
    first = audit(tmp_path, traces)
    assert first.to_json()["tools"]["cancel"]["arguments"] == ["booking_id"]
    assert "booking_id" in str(first)
    assert "mandate.py" in str(first)
    second = audit(tmp_path, traces, mandate=starter)
    assert second.exit_code == 0
    assert second.to_json()["not_read_back"]["governed"] == 2


def test_its_rules_work_once_they_are_turned_on(tmp_path):
    traces, starter = [cancelling(1), cancelling(2, looks=False)], tmp_path / "out/mandate.py"
    audit(tmp_path, traces)
    turn_on_rules(starter)
    rules = audit(tmp_path, traces, mandate=starter).to_json()["rules"]
    assert rules["look up the booking_id"]["traces"] == 1
    assert rules["only known tools"]["traces"] == 0


def test_it_follows_the_traces_until_it_is_edited(tmp_path):
    starter = tmp_path / "out/mandate.py"
    audit(tmp_path, [cancelling(1, looks=False)])
    audit(tmp_path, [cancelling(1)])
    assert "get_booking" in starter.read_text()
    starter.write_text(edited := starter.read_text() + "# Mine.\n")
    assert "left as it is" in " ".join(str(audit(tmp_path, [cancelling(1)])).split())
    assert starter.read_text() == edited


def test_names_stay_data_and_no_value_is_kept(tmp_path):
    sent = {"order_id": "SECRET", ODD: 1, "SECRET@example.org": 2}
    calls = call(ODD, "SECRET", **sent) + call(f"get_{ODD[:-1]}", "SECRET", **sent)
    audit(tmp_path, [{"messages": user("SECRET") + calls + agent("SECRET")}])
    starter = tmp_path / "out/mandate.py"
    assert "SECRET" not in starter.read_text() + (tmp_path / "out/audit.json").read_text()
    turn_on_rules(starter)
    assert not any(isinstance(e, ast.Raise) for e in ast.walk(ast.parse(starter.read_text())))
    mandate = runpy.run_path(str(starter))["MANDATE"]
    assert mandate.effects == (ODD,)
    assert len(mandate.rules) == 5
