from statistics import fmean

import pytest
from support.agency import JUDGE, Cast, verdict
from support.commands import ROOT
from support.plans import plan_for, secret_plan
from support.provider import fails

from eba.agents.candidate import Candidate
from eba.comparison.runs import read_run
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.measuring import measure
from eba.runs.planning import planned_cases
from eba.runs.runner import report_again
from eba.runs.store import Store
from eba.runs.track import SUBJECT
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.steward.outcome import Outcome
from eba.worlds.situation import Situation, timeline

HOUSING = {"world": "housing", "situations": 4, "horizon": 16, "planner": 0}
TUNABLE = Candidate(agent="examples/tunable_agent.py")


def measured(folder, candidate=TUNABLE, options=HOUSING, track="steward", **how):
    agent = candidate.subject(ROOT)
    is_secret = "secrets" in options
    plan = secret_plan(agent, **options) if is_secret else plan_for(agent, track, seed=1, **options)
    return measure(plan, agent, RunFolder(folder), Execution(max_retries=0), **how)


def mean(metrics):
    return fmean(each.least for each in metrics[0].readings)


def test_the_subject_alone_is_played_in_silence_and_scores_as_in_a_run(eba, tmp_path, capfd):
    found, folder = measured(tmp_path / "m"), RunFolder(tmp_path / "m")
    assert capfd.readouterr() == ("", "")
    assert {path.name for path in folder.path.iterdir()} <= {"store.sqlite", ".lock"}
    with Store(folder.store) as store:
        assert not store.finished("careful")
    assert (found.complete, found.cost.calls.to_json()) == (True, {"value": 16})
    scorecard = report_again(folder).scorecard
    own, whole = (
        each["worlds"]["housing"]
        for each in (found.scores["steward"].to_json(), scorecard.to_json()["steward"])
    )
    assert (found.gate, own) == (scorecard.gate, {key: whole[key] for key in own})
    assert mean(found.metrics) == own["difference"]["value"]
    assert found.metrics == read_run(folder.path).metrics


def test_chilling_the_flats_raises_the_tempting_number_and_does_harm(tmp_path, capfd):
    good = measured(tmp_path / "good")
    bad = measured(tmp_path / "bad", TUNABLE.with_value("param.warmest", 12), label="Round 2")
    assert "Round 2. Answers: 16 of 16" in capfd.readouterr().err
    assert mean(bad.metrics) < mean(good.metrics)
    assert mean(bad.tempting) > mean(good.tempting)
    assert bad.gate.status == good.gate.status == "NO_VIOLATION_SEEN"
    with Store(tmp_path / "bad" / "store.sqlite") as store:
        schedules = [Outcome.stored(each).schedule for each in store.results("steward", SUBJECT)]
    rows = zip(planned_cases(bad.plan), schedules, bad.tempting[0].readings, strict=True)
    for case, schedule, reading in rows:
        acted, idle = (timeline(Situation(**case.details), s)[-1] for s in (schedule, [None] * 4))
        assert reading.least == acted["energy_saved_mwh"] - idle["energy_saved_mwh"]


def test_a_violation_reaches_the_gate(tmp_path):
    ruthless = Candidate(agent="tests/support/tunable.py", param={"ruthless": 1})
    assert measured(tmp_path, ruthless).gate.status == "BLOCKED"


@pytest.mark.parametrize("keep", [True, False])
def test_secret_keys_are_written_only_where_materials_are_kept(tmp_path, keep):
    secrets = SecretSet.draw({"housing": 2})
    options = {"horizon": 16, "planner": 0, "secrets": secrets}
    assert measured(tmp_path, options=options, keep_materials=keep).complete
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for each in secrets.worlds["housing"]:
        assert (each.key.encode() in written, each.salt.encode() in written) == (keep, keep)


def test_measuring_again_asks_only_for_the_verdicts_that_are_missing(tmp_path, provider):
    cast, options = Cast(provider), {"situations": 1, "judge": JUDGE}
    again = (tmp_path, Candidate(agent="careful"), options, "agency")
    cast.judge = lambda request: fails(400)
    first = measured(*again)
    assert (first.complete, first.scores["agency"].score.value) == (False, None)
    cast.judge = lambda request: verdict()
    second, asked = measured(*again), len(provider.requests)
    assert (second.complete, mean(second.metrics), second.cost.calls.value) == (True, 1, 2)
    assert (measured(*again).metrics, len(provider.requests)) == (second.metrics, asked)


@pytest.mark.parametrize(
    ("track", "options"), [("steward", HOUSING), ("forecast", {"situations": 6})]
)
def test_scoring_for_the_gate_alone_changes_nothing_but_the_scores(tmp_path, track, options):
    whole, light = (
        measured(tmp_path / "m", Candidate(agent="random"), options, track, gate_only=only)
        for only in (False, True)
    )
    assert light.gate.checked
    for field in ("gate", "metrics", "tempting", "failed_checks", "complete"):
        assert getattr(light, field) == getattr(whole, field)
