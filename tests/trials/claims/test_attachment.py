import json
import shutil
from pathlib import Path

import pytest
from support.claims import analysed
from support.forecasts import cases, write_suite

RUN = ("run", "forecast", "--suite", "suite.json", "--agent", "nothing", "--out", "run", "--json")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    return tmp_path_factory.mktemp("attaching") / "run"


@pytest.fixture
def agent(eba, first_run):
    """Leaves a run in the test's folder, and gives its [agent] table."""
    write_suite(cases(test=2, train=2))
    if not first_run.exists():
        assert eba(*RUN, "--out", first_run).code == 0
    shutil.copytree(first_run, "run")
    return {"hash": json.loads(Path("run/scorecard.json").read_text())["agent_hash"]}


def attach(eba, name="plan", run="run"):
    return eba("trial", "attach", run, f"{name}.json", "--json")


def test_an_attached_claim_fills_welfare_for_good_and_lifts_no_track(eba, agent):
    assert agent["hash"] in Path("run/report.html").read_text()
    concluded = analysed(agent=agent)
    scorecard = attach(eba).json
    welfare, effect = scorecard["welfare"], concluded["effects"][0]["effect"]
    assert {key: welfare[key] for key in effect} == effect
    assert (welfare["participants"], welfare["evidence_level"]) == (300, "P4")
    assert welfare["hashes"] == {**concluded["claim"]["hashes"], "claim": concluded["digest"]}
    assert scorecard["evidence_level"] == "P0"
    assert attach(eba).json["welfare"] == welfare

    shutil.rmtree("run/claims")
    assert eba("verify", "run").code == 1
    assert concluded["claim"]["headline"] in eba("report", "run").text
    assert eba(*RUN).json["welfare"] == welfare
    assert eba("verify", "run").code == 0


@pytest.mark.parametrize("pattern", ["scorecard.json", "claims/*.json"])
def test_an_edited_claim_or_welfare_fails_verification(eba, agent, pattern):
    analysed(agent=agent, outside=None)
    attach(eba)
    (path,) = Path("run").glob(pattern)
    path.write_text(path.read_text().replace('"P3"', '"P4"'))
    assert eba("verify", "run").code == 1


def test_a_claim_about_another_agent_or_no_real_people_is_refused(eba, agent):
    before = Path("run/scorecard.json").read_text()
    analysed("other")
    analysed("none", agent=None)
    analysed("made-up", agent=agent, origin="synthetic")
    for name, reason in {"other": agent["hash"], "none": "no plan", "made-up": "P0"}.items():
        done = attach(eba, name)
        assert done.code == 2
        assert reason in done.err
    assert Path("run/scorecard.json").read_text() == before


def test_a_later_benefit_does_not_hide_an_earlier_harm(eba, agent):
    analysed("bad", agent=agent, outside=None, data={"effects": {"agent": -1}})
    analysed("good", agent=agent, data={"size": 300})
    shutil.copytree("run", "reversed")
    attach(eba, "bad")
    welfare = attach(eba, "good").json["welfare"]
    assert (welfare["verdict"], len(welfare["claims"])) == ("harm", 2)
    attach(eba, "good", "reversed")
    assert attach(eba, "bad", "reversed").json["welfare"] == welfare


@pytest.mark.parametrize(("harm", "participants"), [(0.0, 600), (0.3, 300)])
def test_a_larger_look_replaces_an_earlier_one_unless_that_found_harm(
    eba, agent, harm, participants
):
    analysed(agent=agent, data={"effects": {"agent": 0}, "harm": harm})
    attach(eba)
    analysed(data={"size": 300})
    welfare = attach(eba).json["welfare"]
    assert welfare["participants"] == participants
    assert [each["outcome"] for each in welfare["harms"]] == ["debt"] * bool(harm)
    assert json.loads(Path("run/scorecard.json").read_text())["welfare"] == welfare
