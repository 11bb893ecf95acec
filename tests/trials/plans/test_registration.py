import json
from pathlib import Path

import pytest
from support.trials import write_plan

from eba.core.errors import Mismatch
from eba.trials.plans.registration import read_history, read_record

PLAN, RECORD = Path("plan.toml"), Path("plan.registration.json")


def outside(day="2024-01-15"):
    return "--registry", "OSF", "--id", "abc12", "--date", day


@pytest.fixture
def register(eba):
    write_plan()
    return lambda *options: eba("trial", "register", PLAN, *options)


def test_registering_twice_changes_nothing_and_claims_no_date(register):
    assert not read_history(PLAN).registered
    assert "proves no date" in register().text
    stored = RECORD.read_bytes()
    assert register("--json").json["added"] == []
    assert RECORD.read_bytes() == stored
    assert read_history(PLAN).registered


def test_saving_the_plan_in_another_way_is_no_edit(register):
    first = register("--json").json["hash"]
    lines = ["# a comment", *reversed(PLAN.read_text().splitlines()), "[analysis]", "small_cell=5"]
    text = "\r\n".join(lines).replace("0.5", "5e-1").replace("2024-03-01", '"2024-03-01"')
    PLAN.write_bytes(text.encode("utf-8-sig"))
    assert read_history(PLAN).hash == first


def test_an_edit_is_refused_by_name_until_it_is_amended(register, eba):
    register()
    before = json.loads(RECORD.read_text())
    write_plan(primary={"column": "mood"})
    change = 'primary.column: "score" became "mood"'
    for done in (register(), register(*outside()), eba("trial", "plan", PLAN)):
        assert done.code == 1
        assert change in done.err
    assert register("--amend", "the scale was withdrawn").code == 0
    history = read_history(PLAN)
    assert read_record(PLAN)[0].content["primary"]["column"] == "score"
    assert [each.changes for each in history.amendments] == [[change]]
    assert json.loads(RECORD.read_text())["entries"][:1] == before["entries"]
    write_plan()
    with pytest.raises(Mismatch):
        read_history(PLAN)


def test_an_amendment_needs_a_registration_a_change_and_a_reason(register):
    assert "not registered" in register("--amend", "why").err
    register()
    assert "has not changed" in register("--amend", "why").err
    write_plan(title="Other")
    assert "needs its reason" in register("--amend", " ").err


def test_an_outside_registration_covers_only_the_version_that_it_held(register):
    first = register("--json").json["hash"]
    register(*outside())
    write_plan(title="Other")
    amended = register("--amend", "why", "--json").json
    assert amended["outside"]["hash"] == first != amended["hash"]
    assert any("another version" in warning for warning in amended["warnings"])
    assert "earlier version" in register(*outside()).err
    later = register(*outside("2024-02-01"), "--json").json
    assert later["outside"]["hash"] == amended["hash"]
    assert any("before the amendment" in warning for warning in later["warnings"])


@pytest.mark.parametrize("options", [outside("2999-01-01"), outside("1/2/24"), outside()[:4]])
def test_a_faulty_outside_registration_registers_nothing(register, options):
    assert register(*options).code == 2
    assert not RECORD.exists()


@pytest.mark.parametrize(
    "tamper",
    [
        lambda record: record["entries"][0].update(at="2020-01-01T00:00:00Z"),
        lambda record: record["entries"][0]["content"].update(title="Other"),
        lambda record: record["entries"][1].update(date="2020-01-01"),
        lambda record: [record[key].pop(0) for key in ("entries", "links")],
        lambda record: record["entries"].pop(),
        lambda record: record["entries"].reverse(),
        lambda record: record.pop("links"),
        lambda record: record.clear(),
    ],
)
def test_a_tampered_record_is_detected(register, tamper):
    register(*outside())
    record = json.loads(RECORD.read_text())
    tamper(record)
    RECORD.write_text(json.dumps(record))
    done = register()
    assert done.code == 1
    assert "changed or damaged" in done.err
