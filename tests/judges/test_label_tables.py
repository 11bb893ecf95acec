import csv

import numpy as np
import pytest

ROWS = np.arange(120)
BOTH = ("--human", "human", "--judge", "judge")


@pytest.fixture(params=["correct", "calibrate", "wide", "long"])
def judged(request, eba, tmp_path):
    """Runs each command that reads clusters, on 120 items with these further columns."""

    def run(*options, **ids):
        columns = {"human": ROWS % 2, "judge": (ROWS + (ROWS % 7 == 0)) % 2, **ids}
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        command = {
            "correct": ("correct", "--sampling", "random"),
            "calibrate": ("calibrate", "--threshold", "0.5"),
            "wide": ("agree",),
            "long": ("agree", "--item", "reply", "--rater", "who", "--rating", "rating"),
        }[request.param]
        if request.param == "long":
            rows = [("reply", "who", "rating", *ids)] + [
                (reply, who, row[place], *row[2:])
                for reply, row in enumerate(rows[1:])
                for place, who in enumerate(("human", "judge"))
            ]
        with (tmp_path / "t.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return eba("judge", command[0], "t.csv", *command[1:], *BOTH, *options, "--json")

    return run


def count(done):
    found = done.json
    return found.get("corrected", found.get("sample", found)).get("clusters") or len(ROWS)


@pytest.mark.parametrize("name", ["prompt_group", "prompt_id", "questionId", "story_id", "prompt"])
def test_an_id_that_repeats_is_the_cluster(judged, name):
    assert count(judged(id=ROWS, **{name: ROWS // 4})) == 30


def test_the_coarsest_id_is_taken(judged):
    assert count(judged(item=ROWS // 2, task_id=ROWS // 6)) == 20


def test_a_setting_is_no_cluster(judged):
    settings = {"model_id": ROWS // 4, "arm_id": ROWS // 40, "prompt_id": ["v2"] * 120}
    assert count(judged(**settings)) == 120


@pytest.mark.parametrize("options", [(), ("--cluster", "prompt_id")])
def test_a_code_for_no_answer_is_no_cluster_until_declared_real(judged, options):
    ids = np.where(ROWS < 20, -99, ROWS // 4)
    assert "--missing prompt_id=-99" in judged(*options, prompt_id=ids).err
    assert count(judged(*options, "--missing", "prompt_id=-99", prompt_id=ids)) == 45
    assert count(judged(*options, "--real", "prompt_id=-99", prompt_id=ids)) == 26
