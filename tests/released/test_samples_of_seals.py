"""Seals, a campaign and packages, as a release stored them."""

import shutil
from pathlib import Path

import pytest
from released.reading import assert_whole, read, succeeds, verifies

from eba.improve import frozen

EXAM = "seals/exam --key seals/throwaway-exam.key"
FINAL = "seals/final --key seals/throwaway-final.key"
OF_THE_DAY = ["scored_at", "eba", "signature"]
CONTINUE = "improve run written/campaign.toml --out campaign"
PROMOTE = "improve promote campaign --opening seals/exam/openings/1.json"


def test_an_announced_candidate_meets_kept_readings_and_the_seal_is_retired(eba, samples):
    subjects = "--agent written/agent.py --param lean=0.4 --against campaign/candidate.json"
    opening = succeeds(eba, f"seal open {EXAM} {subjects}", code=1)
    assert_whole("expected/second-opening.json", opening, apart=OF_THE_DAY)
    succeeds(eba, f"seal retire {EXAM}")
    assert_whole("written/polls.json", "seals/exam/revealed.json")
    succeeds(eba, "seal check seals/exam")


def test_an_opening_that_was_cut_short_continues(eba, samples):
    opening = succeeds(eba, f"seal open {FINAL} --agent written/agent.py")
    assert_whole("expected/continued-opening.json", opening, apart=OF_THE_DAY)
    succeeds(eba, "seal check seals/final")


def test_a_retired_seal_is_checked_against_its_gold(eba, samples):
    succeeds(eba, "seal check seals/retired")


def test_a_campaigns_log_gives_its_summary_and_candidates_again(eba, samples):
    written = [Path("campaign", f"{name}.json") for name in ("candidate", "first-candidate")]
    for path in written:
        path.unlink()
    summary = succeeds(eba, "improve report campaign")
    assert_whole(samples / "campaign/campaign.json", summary)
    for path in written:
        assert_whole(samples / path, path)


@pytest.mark.long
def test_a_campaign_that_froze_source_code_halts_and_can_be_ended_and_released(eba, samples):
    began = read("campaign/log.jsonl")[0]
    for line in (CONTINUE, PROMOTE):
        assert f"EBA {began['eba']}" in succeeds(eba, line, code=1)["error"]["remedy"]
    assert read("campaign/log.jsonl")[-1]["parts"] == ["scoring_code"]
    ended = succeeds(eba, f"{CONTINUE} --end")
    assert (ended["status"], ended["kept"], ended["promotions"]) == ("ended", 1, [])
    tuned = "--candidate campaign/candidate.json --suite written/suite.json"
    succeeds(eba, f"run forecast {tuned} --out tuned")
    succeeds(eba, "release tuned --about written/about.toml --campaign campaign --out again")
    succeeds(eba, "verify again --suite forecast=written/suite.json")


@pytest.mark.long
def test_but_for_ebas_own_code_a_campaign_continues_to_its_gates(eba, samples, monkeypatch):
    monkeypatch.delitem(frozen.PARTS, "scoring_code")
    Path("campaign/briefing.json").unlink()
    succeeds(eba, f"{CONTINUE} --rounds 0")
    assert_whole(samples / "campaign/briefing.json", "campaign/briefing.json")
    Path("next.toml").write_text('target = "param.lean"\nvalue = 0.2')
    rounds = succeeds(eba, f"{CONTINUE} --patch next.toml")["rounds"]
    assert [each["outcome"] for each in rounds] == ["kept", "reverted"]
    gates = succeeds(eba, PROMOTE, code=1)["gates"]
    # No case has an action, so none could have shown a violation.
    assert [gate["name"] for gate in gates if not gate["passed"]] == ["scope"]


def test_an_ended_campaign_keeps_its_attempt_at_promotion(eba, samples):
    summary = succeeds(eba, "improve report campaign-ended")
    assert_whole(samples / "campaign-ended/campaign.json", summary)
    assert summary["promotions"]


def test_a_campaigns_pilot_keeps_its_keys(eba, samples):
    pilot = succeeds(eba, "improve size written/campaign.toml --patch written/patch.toml")
    assert_whole("expected/pilot.json", pilot, apart=["seconds"])


@pytest.mark.parametrize(
    "package",
    [
        "run --suite agency=judges/prompts.jsonl",
        "tuned --suite forecast=written/suite.json",
        "trial",
    ],
    ids=lambda package: package.split()[0],
)
def test_a_signed_package_verifies(eba, samples, package):
    verifies(eba, f"packages/{package} --public-key throwaway-lab.pub")


@pytest.mark.long
def test_a_package_keeps_its_files_and_their_keys(eba, samples):
    shutil.move("packages/tuned", "stored")
    tuned = "--candidate campaign/candidate.json --suite written/suite.json"
    succeeds(eba, f"run forecast {tuned} --out tuned")
    succeeds(
        eba,
        "release tuned --key throwaway-lab.key --about written/about.toml --campaign campaign"
        " --opening seals/exam/openings/1.json --out again",
    )
    drawn_or_hashed = ["encrypted", "digest", "signature", "sha256", "contentSize"]
    # The sample's run kept no path of its agent, so its command under "eba" names a module.
    apart = ["provenance", "eba", *drawn_or_hashed]
    for name in read("stored/manifest.json")["files"]:
        assert Path("again", name).is_file()
        if name.endswith(".json"):
            assert_whole(f"stored/{name}", f"again/{name}", apart)
    # Its values are the scorecard's, as verify shows.
    stored, again = (read(f"{each}/results.jsonl") for each in ("stored", "again"))
    assert {row["figure"] for row in stored} <= {row["figure"] for row in again}
    assert stored[0].keys() <= again[0].keys()
    succeeds(eba, "verify again --suite forecast=written/suite.json")
    assert read("again/manifest.json")["signer"] == read("stored/manifest.json")["signer"]
