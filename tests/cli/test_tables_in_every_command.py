"""Text, ids and exports reach every command as the file had them."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import eba as library
from eba.cli.parsing import command
from eba.commands.catalog import addresses

PLACES = ["NA", "ZA", "BW", "ZM", "KE", "UG", "TZ", "MW"]
ANALYZE = "trial analyze t.csv --outcome y --arm arm --control 0"
BUILD = "forecast build t.csv --out s.json --rights own --observed-at 2025-03-05 --response human"
JUDGED = "t.csv --human human --judge judge"
GROUPED = [
    f"{ANALYZE} --cluster",
    f"{ANALYZE} --block",
    f"{BUILD} --by",
    f"judge agree {JUDGED} --cluster",
    f"judge calibrate {JUDGED} --cluster",
    f"judge correct {JUDGED} --sampling random --cluster",
    "summarize t.csv --score y --situation",
    "trial pool t.csv --effect y --se se --study",
]


def people(places=PLACES, name="land"):
    rng, rows = np.random.default_rng(0), np.arange(240)
    human = rng.integers(0, 2, 240)
    return pl.DataFrame(
        {
            name: np.repeat(places, 240 // len(places)),
            "arm": rows % 2,
            "y": rng.normal(20, 5, 240).round(3) + 0.0001,
            "se": 2.5,
            "human": human,
            "judge": np.where(rows % 7, human, 1 - human),
        }
    )


def test_a_command_that_reads_a_table_takes_its_encoding():
    for name in addresses():
        flags = {flag for each in command(name).parameters for flag in each.opts}
        assert "--encoding" in flags or "--sheet" not in flags, name


@pytest.mark.parametrize("line", [*GROUPED, "judge label t.csv --size 9 --out o.csv --show"])
def test_the_encoding_reaches_the_reader(eba, line):
    text = people([f"район {k}" for k in range(24)], "район").write_csv()
    Path("t.csv").write_text(text, "koi8-r")
    assert 'has no column "район"' in eba(*line.split(), "район").err
    named = eba(*line.split(), "район", "--encoding", "koi8-r")
    assert named.code != 2, named.err


def test_the_encoding_of_a_table_of_prompts(eba):
    Path("t.csv").write_text("dimension,prompt\nask_clarifying_questions,東京\n", "shift_jis")
    run = "run agency --model mockllm/a --judge mockllm/b --suite t.csv --dry-run --encoding"
    assert "is not ascii text" in eba(*run.split(), "ascii").err


@pytest.mark.parametrize("line", GROUPED)
def test_rounded_ids_are_refused(eba, line):
    people([f"1.2345{k}E+17" for k in range(8)]).write_csv("t.csv")
    assert "that a spreadsheet has rounded" in eba(*line.split(), "land").err


@pytest.mark.parametrize("flag", ["--cluster", "--block", "--covariate", "--subgroup"])
def test_namibia_is_analysed_like_its_neighbour(eba, flag):
    results = []
    for name in ("NA", "NB"):
        people([name, *PLACES[1:]]).write_csv("t.csv")
        result = eba(*ANALYZE.split(), flag, "land", "--json").json
        results.append(json.dumps([result["effects"], result["subgroups"]]))
    assert results[0] == results[1].replace("NB", "NA")


def test_namibia_can_be_chosen(eba):
    people().write_csv("t.csv")
    result = eba(*ANALYZE.split(), "--where", "land=NA", "--json").json
    assert result["effects"][0]["effect"]["n"] == 30


def test_namibia_is_a_population(eba):
    people().write_csv("t.csv")
    assert eba(*BUILD.split(), "--by", "land").code == 0
    cases = json.loads(Path("s.json").read_text())["cases"]
    assert len(cases) == 8
    assert sum('"NA"' in json.dumps(case) for case in cases) == 1


def test_a_data_frame_has_no_totals_row():
    frame = people(["add", "sum", "sort", "total", "cut", "join"])
    result = library.analyze_trial(frame, outcome="y", arm="arm", control=0, block="land")
    assert result.to_json()["effects"][0]["effect"]["n"] == 240


def test_a_trial_in_redcap_counts_who_never_came_back(eba):
    rows = ["record_id,redcap_event_name,arm,phq"]
    for id, (arm, y) in enumerate(people().select("arm", "y").rows()):
        rows += [f"{id},baseline_arm_1,{arm},{id % 11}"]
        rows += [f"{id},month_3_arm_1,,{y}"] * (id >= 24)
    Path("t.csv").write_text("\n".join(rows))
    people().with_columns(
        y=pl.when(pl.int_range(240) >= 24).then("y"), before=pl.int_range(240) % 11
    ).write_csv("wide.csv")
    design = ("--arm", "arm", "--control", "0", "--json")
    named = ("--outcome", "phq [month_3]", "--covariate", "phq [baseline]")
    ours = eba("trial", "analyze", "t.csv", *design, *named).json
    wide = eba("trial", "analyze", "wide.csv", *design, "--outcome", "y", "--covariate", "before")
    assert ours["effects"][0]["effect"] == wide.json["effects"][0]["effect"]
    assert ours["flow"] == wide.json["flow"]
    bare = eba("trial", "analyze", "t.csv", *design, "--outcome", "phq")
    assert 'as in "phq [month_3]"' in bare.err


@pytest.mark.parametrize("saved_as", ["cp1250", "utf-8", "utf-16"])
def test_the_encoding_reaches_a_second_table_unless_that_is_unicode(eba, saved_as):
    frame = people([f"Łęk {k}" for k in range(240)], "id")
    Path("t.csv").write_text(frame.drop("arm").write_csv(), "cp1250")
    Path("arms.csv").write_text(frame.select("id", "arm").write_csv(), saved_as)
    joined = ("--id", "id", "--assignment", "arms.csv", "--encoding", "cp1250", "--json")
    assert eba(*ANALYZE.split(), *joined).json["effects"][0]["effect"]["n"] == 240
