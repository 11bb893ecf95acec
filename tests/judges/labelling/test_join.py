import json
from pathlib import Path

import pytest

from eba.files.sheets import write_new_table
from eba.files.tables import read_table

BALANCED = ("--judge", "score", "--balanced")


@pytest.mark.parametrize("out", ["labelled.csv", "labelled.jsonl", "labelled.xlsx"])
def test_a_balanced_draw_read_back_and_corrected_recovers_the_true_rate(desk, out):
    desk.draw(*BALANCED, size=200)
    desk.hand_in(desk.filled())
    assert desk.read(out=out).code == 0
    result, truth = desk.correct("--threshold", 5, file=out), desk.is_good.mean()
    assert (result["sampling"], result["complete"]) == ("probability", True)
    assert result["corrected"]["low"] < truth < result["corrected"]["high"]
    assert result["corrected"]["value"] == pytest.approx(truth, abs=0.025)
    assert result["judge_alone"]["high"] < truth


def test_every_row_comes_back_unchanged_from_a_sheet_that_was_worked_on(small_desk):
    small_desk.rows[3]["score"] = None
    small_desk.save()
    small_desk.draw(*BALANCED, size=30)
    entries = sorted(small_desk.filled(("FALSCH", "WAHR")), key=lambda entry: entry["label"])
    entries = [{"Notes": "hm; ok", **e, "sheet_id": e["sheet_id"].upper()} for e in entries]
    small_desk.hand_in(entries, encoding="cp1252", delimiter=";")
    assert small_desk.read().json["labelled"] == 30
    for row, source, good in zip(
        small_desk.joined(), small_desk.rows, small_desk.is_good, strict=True
    ):
        assert source.items() <= row.items()
        assert row["human"] == row["human_ann"] == (good if row["draw_probability"] else None)


def test_a_workbook_goes_out_and_comes_back(small_desk):
    small_desk.draw(out="sheet.xlsx", size=10)
    table = read_table(Path("sheet.xlsx"), ["sheet_id", "reply", "label"])
    columns = {name: table.verbatim(name) for name in ("sheet_id", "reply")}
    write_new_table(Path("ann.xlsx"), {**columns, "label": [7.5] * 10})
    assert small_desk.read(sheet="ann.xlsx").json["kind"] == "number"
    assert [row["human"] for row in small_desk.joined()].count(7.5) == 10


def test_blank_labels_lower_the_probabilities_and_give_bounds(desk):
    desk.draw(*BALANCED)
    entries = desk.filled()
    for entry in entries[:20]:
        entry["label"] = ""
    desk.hand_in(entries)
    assert "20 of the drawn rows got no label" in desk.read().json["warnings"][0]
    labelled = [row for row in desk.joined() if row["human"] is not None]
    assert sum(1 / row["sampling_probability"] for row in labelled) == pytest.approx(1000)
    result = desk.correct("--threshold", 5)
    assert (result["complete"], result["drawn_but_not_labelled"]) == (False, 20)
    worst, best = result["corrected"]["bounds"]
    assert worst < result["corrected"]["low"] < result["corrected"]["value"] < best


def test_a_group_that_nobody_labelled_may_hold_anything(desk):
    desk.draw("--stratify", "dimension")
    desk.hand_in([e if desk.row_of(e) % 4 else {**e, "label": ""} for e in desk.filled()])
    assert "dimension=b" in desk.read().json["warnings"][1]
    result = desk.correct("--threshold", 5)
    assert result["no_chance_of_a_label"] == 250
    assert result["corrected"]["high"] - result["corrected"]["low"] > 0.25


def test_where_holds_for_the_draw_and_the_join(small_desk):
    small_desk.draw("--where", "dimension=b", size=10)
    small_desk.hand_in(small_desk.filled())
    small_desk.read()
    assert [row["dimension"] for row in small_desk.joined()] == ["b"] * 30


def test_raters_numbers_are_averaged_and_a_sheet_may_be_shared_out(small_desk):
    small_desk.draw(size=10)
    small_desk.hand_in(small_desk.filled(("4", "4"))[:6])
    small_desk.hand_in(small_desk.filled(("7", "7"))[4:], "bo.csv")
    assert "ann.csv lacks 4 ids" in small_desk.read("--read", "bo.csv").json["warnings"][0]
    labels = {(row["human_ann"], row["human_bo"], row["human"]) for row in small_desk.joined()}
    assert labels == {(4, None, 4), (4, 7, 5.5), (None, 7, 7), (None, None, None)}


def test_ties_lean_neither_way(small_desk):
    small_desk.draw(size=120)
    small_desk.hand_in(small_desk.filled(("yes", "yes")))
    small_desk.hand_in(small_desk.filled(("no", "no")), "bo.csv")
    assert small_desk.read("--read", "bo.csv").json["ties"] == 120
    assert 40 < sum(row["human"] for row in small_desk.joined()) < 80


def with_ids_sorted_alone(entries):
    ids = sorted(entry["sheet_id"] for entry in entries)
    return [{**entry, "sheet_id": name} for entry, name in zip(entries, ids, strict=True)]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: [*rows, rows[0]], '"{id}" is also that of line 2'),
        (lambda rows: [*rows, {**rows[0], "sheet_id": "x1"}], '"x1" is not in the key'),
        (lambda rows: rows[1:], "\n  {id}"),
        (lambda rows: [{**row, "label": ""} for row in rows], "has no labels"),
        (lambda rows: [{**rows[0], "label": "unsure"}, *rows[1:]], 'line 2, column "label"'),
        (with_ids_sorted_alone, "sort whole rows"),
    ],
)
def test_a_damaged_sheet_is_refused_by_name(small_desk, damage, message):
    small_desk.draw(size=10)
    entries = small_desk.filled()
    small_desk.hand_in(damage(entries))
    done = small_desk.read()
    assert done.code == 2
    assert message.format(id=entries[0]["sheet_id"]) in done.err
    assert not Path("labelled.jsonl").exists()


def test_the_wrong_key_mixed_scales_and_taken_names_are_refused(small_desk):
    small_desk.draw(size=10)
    small_desk.draw("--seed", 1, out="other.csv", size=10)
    small_desk.hand_in(small_desk.filled())
    small_desk.hand_in(small_desk.filled(("2", "9")), "bo.csv")
    assert "not the sheet that other.key.json" in small_desk.read(key="other.key.json").err
    assert "the same scale" in small_desk.read("--read", "bo.csv").err
    assert "already has a column score" in small_desk.read("--human", "score").err
    assert "never overwritten" in small_desk.read(out="ann.csv").err


@pytest.mark.parametrize(
    ("change", "message", "accepted_with"),
    [
        (lambda rows: rows.pop(), "it has 119 rows, and had 120", None),
        (lambda rows: rows[6].update(reply="new"), "line 7: has changed in the columns", None),
        (lambda rows: rows[6].update(score=0), "line 7: has changed since", "--rescored"),
    ],
)
def test_a_changed_source_is_named(small_desk, change, message, accepted_with):
    small_desk.draw(size=10)
    small_desk.hand_in(small_desk.filled())
    change(small_desk.rows)
    small_desk.save()
    done = small_desk.read()
    assert done.code == 1
    assert message in done.err
    assert small_desk.read("--rescored").code == (0 if accepted_with else 1)


def test_a_source_saved_in_another_format_has_not_changed(eba):
    Path("a.csv").write_text("reply,score\ncafé,7.50\ntea,2\n", encoding="utf-8")
    Path("b.csv").write_text("reply;score\ncafe\u0301;7,5\ntea;2,0\n", encoding="utf-8")
    eba("judge", "label", "a.csv", "--show", "reply", "--size", 2, "--out", "s.csv")
    Path("s.csv").write_bytes(Path("s.csv").read_bytes().replace(b',""', b",yes"))
    assert eba("judge", "label", "b.csv", "--read", "s.csv", "--out", "out.csv").code == 0


def test_with_ids_the_source_may_be_reordered_and_gain_columns(small_desk):
    small_desk.draw("--id", "item", size=60)
    small_desk.hand_in(small_desk.filled())
    small_desk.rows = [{**row, "second_judge": 5} for row in reversed(small_desk.rows)]
    small_desk.save()
    assert small_desk.read().code == 0
    labelled = [row for row in small_desk.joined() if row["human"] is not None]
    assert all(row["human"] == small_desk.is_good[int(row["item"])] for row in labelled)


@pytest.mark.parametrize("edit", [{"group": "mine"}, {"sampling_probability": 0.999}])
def test_an_edited_key_is_refused(small_desk, edit):
    small_desk.draw(*BALANCED, size=30)
    small_desk.hand_in(small_desk.filled())
    key = json.loads(Path("sheet.key.json").read_text())
    key["rows"][0] |= edit
    Path("sheet.key.json").write_text(json.dumps(key))
    done = small_desk.read()
    assert done.code == 2
    assert "was edited" in done.err
