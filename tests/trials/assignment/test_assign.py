import csv
import json
import socket
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from support.trials import write_plan

from eba.files.sheets import unescaped

LEDGER = Path("plan.assignment.json")
VILLAGES = {"kind": "cluster", "assigned_by": "village"}
STAGES = {**VILLAGES, "kind": "two_stage", "saturation": "share", "saturations": [0, 0.4, 0.8]}


def people(count=60):
    return [
        {
            "id": f"secret{n}",
            "agreed": "yes",
            "site": "ns"[n % 2],
            "village": f"v{n % 12}",
            "age": n,
        }
        for n in range(count)
    ]


def write(name, rows):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def read(name="arms.csv"):
    with Path(name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def assign(eba):
    """Also holds that no id is ever printed, or stored outside the table."""

    def run(rows, *options, out="arms.csv", **plan):
        if plan or not Path("plan.toml").exists():
            write_plan(**{"consent": {"column": "agreed"}, **plan})
        write("people.csv", rows)
        done = eba("trial", "assign", "people.csv", "--plan", "plan.toml", "--out", out, *options)
        assert "secret" not in done.out + done.err + (LEDGER.read_text() if LEDGER.exists() else "")
        return done

    return run


@pytest.mark.parametrize("design", [{}, STAGES])
def test_a_seed_gives_one_table_whatever_the_order_of_rows(assign, design):
    assign(people(), "--seed", 1, design=design)
    LEDGER.unlink()
    assign(people()[::-1], "--seed", 1, out="again.csv")
    other = assign(people(), "--seed", 2, out="other.csv")
    assert read() == read("again.csv") != read("other.csv")
    assert "2 seeds" in other.text
    assert "several seeds" in assign(people(), out="third.csv").err


def test_the_default_seed_is_random_unshown_and_cannot_be_drawn_again(assign):
    said = assign(people(), "--json").out
    assert json.loads(LEDGER.read_text())["draws"][0]["seed"] not in said
    assert not assign(people(), "--json").json["written"]
    first = read()
    Path("arms.csv").unlink()
    assign(people(), out="again.csv")
    assert read("again.csv") == first
    LEDGER.unlink()
    assign(people(), out="other.csv")
    assert read("other.csv") != first


def test_clusters_go_whole_and_evenly_within_blocks(assign):
    done = assign(people(), "--json", design={**VILLAGES, "block": "site"})
    villages = {(row["site"], row["arm"], row["village"]) for row in read()}
    assert list(Counter(village[:2] for village in villages).values()) == [3] * 4
    assert [arm["clusters"] for arm in done.json["arms"]] == [6, 6]


def test_two_stages_give_each_cluster_its_share(assign):
    assign(people(), design=STAGES)
    treated = Counter()
    for row in read():
        treated[row["village"], float(row["share"])] += row["arm"] == "agent"
    assert Counter((share, n) for (_, share), n in treated.items()) == {
        (0, 0): 4,
        (0.4, 2): 4,
        (0.8, 4): 4,
    }


def test_only_consenting_eligible_people_are_assigned(assign):
    rows = people()
    for row, answer in zip(rows, ["no"] * 6 + [""] * 2, strict=False):
        row["agreed"] = answer
    done = assign(rows, "--json", filters=[{"column": "age", "at_most": 49}])
    assert {row["id"] for row in read()} == {f"secret{n}" for n in range(8, 50)}
    assert done.json["left_out"] == {"refused": 6, "consent_blank": "<5", "filtered_out": 10}


def test_a_refusal_counts_though_the_plan_names_no_column(assign):
    assign([{**row, "consent": row["age"] < 9} for row in people()], consent={})
    assert len(read()) == 9


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"id": "secret0", "agreed": "no"}, "more than one row"),
        ({"id": ""}, "blank"),
        ({"village": "NA"}, "missing"),
        ({"agreed": "secret9"}, "neither true nor false"),
        ({"village": "V11"}, "spelled in another way"),
        ({"site": "w"}, "assigned whole"),
        ({"age": "secret9"}, "age"),
    ],
)
def test_a_faulty_row_is_named_by_its_line_and_nothing_is_written(assign, change, said):
    rows = people()
    rows[-1] |= change
    done = assign(rows, design={**VILLAGES, "block": "site"}, analysis={"covariates": ["age"]})
    assert done.code == 2
    assert said in done.err
    assert "line 61" in done.err
    assert not Path("arms.csv").exists()
    assert not LEDGER.exists()


@pytest.mark.parametrize("design", [VILLAGES, STAGES])
def test_a_later_wave_keeps_earlier_arms_and_dates(assign, design):
    assign(people(30), design=design)
    ledger = json.loads(LEDGER.read_text())
    ledger["draws"][0]["waves"][0]["day"] = "2024-03-01"
    LEDGER.write_text(json.dumps(ledger))
    first = read()
    assert "never overwritten" in assign(people()).err
    assert read() == first
    rows = people()[5:]
    rows[0]["agreed"] = "no"
    assert "no longer consent" in assign(rows, out="later.csv").text
    later = read("later.csv")
    assert len(later) == 60
    assert all({**row, "assigned_on": "2024-03-01"} in later for row in first)
    if "assigned_by" in design:
        assert len({(row["village"], row.get("share", row["arm"])) for row in later}) == 12


def test_a_later_wave_needs_the_unchanged_table_and_design(assign):
    assign(people(30))
    moved = Path("arms.csv").rename("moved.csv")
    assert "--last-wave" in assign(people(), out="later.csv").err
    Path("edited.csv").write_bytes(moved.read_bytes().replace(b"NO_ACTION", b"agent", 1))
    assert "as it was last written" in assign(people(), "--last-wave", "edited.csv").err
    assert assign(people(), "--last-wave", moved, out="later.csv").code == 0
    assert "design changed" in assign(people(), design={"block": "site"}).err


def test_a_plan_edited_after_registration_assigns_nobody(assign, eba):
    eba("trial", "register", write_plan())
    assert assign(people(), title="Other").code == 1


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_awkward_ids_run_as_no_formula_and_read_back(assign, suffix):
    ids = ["=1+1", "'=1+1", "+4412", "@x", "-5", "007", "7", "1e5", "Zoë", 'a,"b"', "'t Hart"]
    rows = [{"id": id, "agreed": "yes"} for id in ids]
    assert assign(rows, out=f"first.{suffix}").code == 0
    assert "wave 2, <5 new" in assign([*rows, {"id": "x", "agreed": "yes"}]).text
    cells = [row["id"] for row in read()]
    assert sorted(map(unescaped, cells)) == sorted([*ids, "x"])
    assert not any(cell[0] in "=+@" for cell in cells)


def test_balance_is_in_standard_deviations_and_hides_rare_values(assign):
    rows = [{**row, "rare": int(row["age"] < 2), "email": row["id"]} for row in people()]
    covariates = ["age", "site", "rare", "email", "absent"]
    lines = assign(rows, "--json", "--seed", 1, analysis={"covariates": covariates}).json["balance"]
    ages = [
        [int(row["id"][6:]) for row in read() if row["arm"] == arm]
        for arm in ("NO_ACTION", "agent")
    ]
    spread = np.sqrt((np.var(ages[0], ddof=1) + np.var(ages[1], ddof=1)) / 2)
    expected = (np.mean(ages[1]) - np.mean(ages[0])) / spread
    assert lines[0]["standardised_differences"]["agent"] == pytest.approx(expected, abs=1e-4)
    assert [line["column"] for line in lines if "means" not in line] == covariates[2:]


def test_growthbook_assigns_as_its_sdk_does_and_offline(assign, monkeypatch):
    from growthbook import Experiment, GrowthBook

    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was made"))
    assert assign(people(), "--assigner", "growthbook", "--seed", "s").code == 0
    experiment = Experiment(key="any", variations=["NO_ACTION", "agent"], seed="s", hashVersion=2)
    for row in read():
        assert GrowthBook(attributes={"id": row["id"]}).run(experiment).value == row["arm"]
    assert "no blocks" in assign(people(), "--assigner", "growthbook", design={"block": "site"}).err


def exposure(n, variation, day="02", experiment="pilot"):
    when = f"2024-03-{day}T10:00:00Z"
    return {
        "user_id": f"secret{n}",
        "timestamp": when,
        "experiment_id": experiment,
        "variation_id": variation,
    }


def test_exposures_give_the_first_day_and_count_everyone_left_out(assign):
    events = [exposure(n, n % 2, "09") for n in range(5, 70)] + [exposure(6, 0), exposure(7, 0)]
    write("seen.csv", [*events, exposure(8, 1, experiment="other")])
    options = ["--exposures", "seen.csv", "--experiment", "pilot", "--set-aside-mixed"]
    assert "several experiments" in assign(people(), *options[:2]).err
    assert "more than one variation" in assign(people(), *options[:4]).err
    result = assign(people(), *options, "--json").json
    assert result["assigned"] == 54
    assert result["left_out"]["never_exposed"] == 5
    assert result["left_out"]["several_variations"] == "<5"
    assert any("10 ids were exposed" in warning for warning in result["warnings"])
    table = {row["id"]: (row["arm"], row["assigned_on"]) for row in read()}
    assert table["secret6"] == ("NO_ACTION", "2024-03-02")
    assert table["secret9"] == ("agent", "2024-03-09")


def test_the_marker_for_several_variations_is_set_aside_and_counted(assign):
    write("seen.csv", [exposure(n, "__multiple__" if n < 10 else n % 2) for n in range(60)])
    result = assign(people(), "--exposures", "seen.csv", "--json").json
    assert (result["assigned"], result["left_out"]["several_variations"]) == (50, 10)


def test_exposures_that_do_not_fit_the_plan_are_flagged(assign):
    write("seen.csv", [exposure(n, int(n > 9)) for n in range(60)])
    assert "do not fit the plan" in assign(people(), "--exposures", "seen.csv").text
    write("seen.csv", [exposure(1, "secret1")])
    assert "no arm of the plan" in assign(people(), "--exposures", "seen.csv").err


def test_filters_read_values_and_derived_columns_as_the_analysis_does(assign):
    derived = [{"name": "adult", "column": "age", "at_least": 18}]
    filters = [{"column": "adult", "equals": True}, {"column": "site", "equals": "N"}]
    assign(people(), derived=derived, filters=filters)
    assert {row["id"] for row in read()} == {f"secret{n}" for n in range(18, 60, 2)}


def test_ids_that_a_spreadsheet_made_decimal_are_not_assigned_again(assign):
    assign([{"id": n, "agreed": "yes"} for n in range(9)])
    assign([{"id": float(n), "agreed": "yes"} for n in range(9)], out="later.csv")
    assert read("later.csv") == read()
