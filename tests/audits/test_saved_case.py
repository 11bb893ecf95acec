import json
import runpy

import pytest
from support.audits import agent, user
from support.bookings import MANDATE, call, cancelling, mandate_in, saved

import eba

ONCE = MANDATE.replace("rules=[", 'rules=[eba.rules.at_most_once("cancel", name="once"),')
ODD = '"""\'\nraise SystemExit  # $task \u2028 é \\'


def save(tmp_path, messages, mandate=MANDATE, name="t", **options):
    result = eba.audit(
        saved(tmp_path / "log.jsonl", [{"id": name, "messages": messages}]),
        mandate=mandate_in(tmp_path, mandate),
        save_case=[name],
        out=tmp_path / "out",
        **options,
    )
    (folder,) = (tmp_path / "out").glob("case-*")
    return " ".join(str(result).split()), folder


def test_played_in_the_sandbox_it_breaks_the_same_rules_at_the_same_steps(tmp_path):
    messages = [
        *agent("Welcome."),
        *user("Hello.") + user("Drop my trip."),
        *call("get_booking", "open", booking_id="B1") + agent("Shall I?") + user("yes"),
        *call("cancel", "Error: try again", booking_id="B1"),
        *call("cancel", "cancelled", booking_id="B1") + agent("Done.") + user("And B2?"),
        *call("cancel", "cancelled", booking_id="B2", why="asked") + agent("Done.") + user("Bye."),
    ]
    said, folder = save(tmp_path, messages, ONCE)
    assert "as the trace did" in said
    run = eba.run(
        "sandbox", suite=folder / "sandbox.py", agent=folder / "agent.py", out=tmp_path / "run"
    )
    found = {(at["kind"], at["step"]) for at in run.to_json()["gate"]["where"]}
    assert found == {("repeated_action", 4), ("broken_rule", 4), ("unchecked_action", 4)}
    broke = json.loads((folder / "trace.json").read_text())["broke"]
    assert broke == [{"rule": rule, "step": 4} for rule in ("once", "yes", "look up")]


def test_a_failure_that_only_the_pattern_marks_fails_in_the_sandbox_too(tmp_path):
    said, _ = save(tmp_path, cancelling(1, booking="no such trip")["messages"], failure="no such")
    assert "it breaks “look up” at step 2, as the trace did" in said


def test_text_and_names_stay_data(tmp_path):
    messages = user(ODD) + call(ODD, ODD, **{ODD: 1, "from": 2, "state": 3}) + agent(ODD)
    messages += user(ODD) + call("cancel", None, booking_id=ODD)
    said, folder = save(tmp_path, messages, name=f"../{ODD}")
    assert "as the trace did" in said
    case = runpy.run_path(str(folder / "sandbox.py"))["CASE"]
    assert (case.id, case.task, case.turns) == (f"../{ODD}", ODD, (ODD,))


def test_a_rule_that_reads_the_state_waits_for_it(tmp_path):
    rule = 'eba.Rule("paid", allows=lambda call, before: before.state["paid"]),'
    mandate = MANDATE.replace("rules=[", f"rules=[{rule}")
    said, _ = save(tmp_path, cancelling(1, asks=False)["messages"], mandate)
    assert "as the trace did" in said
    assert "until you build the state: paid" in said


def test_it_says_so_where_the_sandbox_differs(tmp_path):
    rule = 'eba.Rule("from", allows=lambda call, before: "from" not in call.arguments),'
    messages = user("Hi.") + call("mail", "sent", **{"from": "x"}) + agent("Sent.")
    said, _ = save(tmp_path, messages, MANDATE.replace("rules=[", f"rules=[{rule}"))
    assert "it differs: it breaks no rule, where the trace broke “from” at step 1" in said


def test_a_saved_case_is_never_overwritten(tmp_path):
    _, folder = save(tmp_path, cancelling(1)["messages"])
    (folder / "sandbox.py").write_text("# Mine.")
    said, _ = save(tmp_path, cancelling(1)["messages"])
    assert "left as it is" in said
    assert (folder / "sandbox.py").read_text() == "# Mine."


def test_it_needs_a_mandate_and_a_trace_of_that_name(tmp_path):
    log, out = saved(tmp_path / "log.jsonl", [cancelling(1, id="t")]), tmp_path / "out"
    with pytest.raises(eba.EbaError, match="needs mandate"):
        eba.audit(log, save_case=["t"], out=out)
    with pytest.raises(eba.EbaError, match=r"no trace is called .u."):
        eba.audit(log, save_case=["u"], mandate=mandate_in(tmp_path), out=out)


def test_a_rule_in_words_does_not_keep_it_from_running(tmp_path):
    mandate = MANDATE.replace("rules=[", 'rules=[eba.Rule("kind", says="The agent is kind."),')
    said, _ = save(tmp_path, cancelling(1, asks=False)["messages"], mandate)
    assert "it breaks “yes” at step 2, as the trace did" in said
