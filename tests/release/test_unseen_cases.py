import shutil
from pathlib import Path

import pytest
from support import campaigns, forecasts
from support.campaigns import FOLDER, MARKERS, patch
from support.releases import about, holders_of, read, released
from support.seals import make_seal


def refusal(eba, source, *options):
    done = eba("release", source, "--out", "refused", *options)
    assert (done.code, Path("refused").exists()) == (2, False)
    return done.err


@pytest.mark.long
def test_a_campaigns_rounds_are_released_and_no_marker_of_its_cases(eba):
    quoted = patch("note", " ".join(MARKERS.values()))
    patches = campaigns.from_files(quoted, patch("lean", 0.8))
    campaigns.forecasts(proposer=patches, budget={"rounds": 2})
    done = eba(*campaigns.RUN)
    assert done.json.get("kept") == 1, done.out
    assert "--campaign" in refusal(eba, FOLDER)
    validation = sorted(FOLDER.glob("runs/*validation*"))
    assert len(validation) == 2
    assert all("campaign's own" in refusal(eba, each) for each in validation)
    assert "no scorecard" in refusal(eba, shutil.copytree(validation[0], "moved"))

    best = ("--candidate", FOLDER / "candidate.json", "--situations", 2)
    eba("run", "forecast", *best, "--suite", "suite.json", "--out", "run")
    key = FOLDER / "validation.key"
    Path("notes.md").write_text(f"We used {key.read_text()}")
    assert "validation key" in refusal(eba, "run", "--include", "notes.md")
    assert "validation key" in refusal(eba, "run", *about(f'title = """{key.read_text()}"""'))
    assert released(eba, "--campaign", FOLDER)["campaign"]["status"] == "present"
    for secret in (*MARKERS.values(), key.read_text().split()[1]):
        assert holders_of(secret) == []
    rounds = read("campaign.json")["rounds"]
    assert [(each["outcome"], each["value"]) for each in rounds] == [
        ("reverted", None),
        ("kept", 0.8),
    ]
    assert rounds[1]["validation"] == campaigns.entries("round")[1]["validation"]["figures"]["gain"]
    assert "kept 1 of 2 patches" in Path("package/README.md").read_text()
    assert eba("verify", "package", "--suite", "suite.json").code == 0
    eba("run", "forecast", "--agent", "nothing", *best[2:], "--suite", "suite.json", "--out", "b")
    assert "no version of the campaign" in refusal(eba, "b", "--campaign", FOLDER)


def test_an_unscored_split_goes_out_only_on_request_and_a_seals_not_before_it_is_retired(eba):
    only_event = dict.fromkeys(("answers", "actions", "allowed_actions"))
    cases = [
        forecasts.case(n, split, group_id=f"site-{n}", rights="CC0", **only_event)
        for n, split in enumerate(["validation", *["test"] * 10])
    ]
    for each in cases:
        each["text"] += MARKERS[each["split"]]
    suite = ("--suite", forecasts.write_suite(cases), "--split", "validation")
    eba("run", "forecast", "--agent", "nothing", *suite, "--out", "run")
    assert "--every-split" in released(eba)["receipts"]["remedy"]
    assert holders_of(MARKERS["test"]) == []

    seal = make_seal(Path.cwd(), suite="suite.json")
    assert "holds 10 of its cases" in refusal(eba, "run", "--every-split")
    assert "private state" in refusal(eba, seal.state)
    Path("far").mkdir()
    far = seal.folder.rename("far/seal")
    assert "not retired" in refusal(eba, "run", "--seal", far)
    assert eba("seal", "retire", far, "--key", seal.key).code == 0
    released(eba, "--seal", far, "--every-split", out="whole")
    assert holders_of(MARKERS["test"], "whole") == ["forecast/suite.json"]
