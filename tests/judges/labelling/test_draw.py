import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chisquare

from eba.judges.labelling.draw import UNSCORED, Group, _drawn_rows, allocate

BALANCED = ("--judge", "score", "--balanced")


def test_the_sheet_gives_away_neither_score_nor_model_nor_order(desk):
    assert desk.draw(*BALANCED).code == 0
    sheet = desk.sheet()
    assert list(sheet[0]) == ["sheet_id", "reply", "label"]
    assert all(entry["reply"].startswith("'=") and not entry["label"] for entry in sheet)
    assert all(entry["sheet_id"].replace("-", "").isalpha() for entry in sheet)
    rows = [desk.row_of(entry) for entry in sheet]
    scores = [desk.rows[row]["score"] for row in rows]
    assert Counter(scores) == {2: 50, 10: 50}
    assert (np.abs(np.corrcoef([range(100), rows, scores])[0, 1:]) < 0.3).all()


def test_the_key_holds_every_rows_probability(desk):
    desk.draw(*BALANCED, "--stratify", "dimension")
    key = json.loads(Path("sheet.key.json").read_text())
    assert (key["format"], len(key["rows"])) == (1, 1000)
    drawn = [row for row in key["rows"] if row["sheet_id"]]
    assert sum(1 / row["sampling_probability"] for row in drawn) == pytest.approx(1000)
    assert len({row["group"] for row in drawn}) == 4


def test_every_row_of_a_group_has_the_same_chance():
    group = Group("", "")
    drawn = Counter(
        row for salt in range(1000) for row in _drawn_rows([group] * 20, {group: 5}, str(salt))
    )
    assert chisquare([drawn[row] for row in range(20)]).pvalue > 0.01


def test_the_seed_decides_the_draw(small_desk):
    for out, seed in (("a.csv", 1), ("b.csv", 1), ("c.csv", 2)):
        small_desk.draw("--seed", seed, out=out, size=20)
    assert small_desk.sheet("a.csv") == small_desk.sheet("b.csv") != small_desk.sheet("c.csv")


@pytest.mark.parametrize(
    ("sizes", "counts"),
    [
        ({("no", ""): 12, ("yes", ""): 900}, [12, 88]),
        ({("", "a"): 750, ("", "b"): 249, ("", "c"): 1}, [74, 25, 1]),
        ({("no", ""): 100, ("yes", ""): 800, (UNSCORED, ""): 100}, [45, 45, 10]),
    ],
)
def test_groups_get_their_share_as_far_as_they_can_fill_it(sizes, counts):
    assert list(allocate({Group(*g): n for g, n in sizes.items()}, 100).values()) == counts


@pytest.mark.parametrize("existing", ["sheet.csv", "sheet.key.json"])
def test_neither_a_sheet_nor_a_key_is_overwritten(small_desk, tmp_path, existing):
    Path(existing).write_text("work")
    assert "never overwritten" in small_desk.draw().err
    assert Path(existing).read_text() == "work"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_column_that_may_unblind_is_warned_of(small_desk):
    assert "column model" in small_desk.draw("--show", "model").json["warnings"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--balanced",), "Add --judge"),
        ((*BALANCED, "--show", "Score"), "would not be blind"),
        ((*BALANCED, "--threshold", 11), "nothing to balance"),
        (("--size", 121), "from 2 to 120"),
        (("--stratify", "item"), "two of each group"),
        (("--id", "dimension"), 'the id "a" is also that of line 2'),
        (("--where", "dimension=a|c"), 'no row holds "c"'),
        (("--where", "dimension=c"), 'Its values are: "a", "b"'),
        (("--out", "sheet.txt"), ".xlsx or .csv"),
        (("--read", "sheet.csv"), "--show is for drawing"),
    ],
)
def test_a_bad_draw_is_refused_and_writes_nothing(small_desk, tmp_path, options, message):
    done = small_desk.draw(*options)
    assert done.code == 2
    assert message in done.err
    assert len(list(tmp_path.iterdir())) == 1
