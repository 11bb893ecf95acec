import json
from itertools import count
from pathlib import Path

import pytest
from support import agency, forecasts
from support.plans import plan_for
from support.proposing import ALLOWED, MODEL
from support.provider import MODEL as MOCK
from support.provider import fails, observation_in, says

from eba.agents.factory import choose_agent
from eba.improve.proposers.briefing import Past, brief
from eba.improve.proposers.failures import (
    LARGEST_EXAMPLE,
    MOST_EXAMPLES,
    bounded,
    classify,
    gather,
    tally,
)
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.measuring import measure
from eba.runs.metrics import Shortfall
from eba.runs.track import load_track


@pytest.fixture
def played(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    numbers = count()

    def played(track, spec=None, model=None, **options):
        agent = choose_agent(spec, model, **({"max_retries": 0} if model else {}))
        plan = plan_for(agent, track, seed=1, **options)
        folder = RunFolder(tmp_path / f"run{next(numbers)}")
        return measure(plan, agent, folder, Execution(allow_missing=True, max_retries=0)), folder

    return played


def benefits(played, spec, situations=12):
    return played("steward", spec, world=["benefits"], situations=situations, planner=0)


def test_idleness_is_a_fault_only_where_the_careful_rules_gain(played):
    (idle, folder), (careful, _) = benefits(played, "nothing"), benefits(played, "careful")
    (metric,) = careful.metrics
    classes = tally(gather(idle, folder, metric.name))
    assert classes["capability"] == sum(each.least >= metric.margin for each in metric.readings)
    assert classes["true_negative"] > 0
    assert sum(classes.values()) == 12


def test_harm_that_the_careful_rules_do_too_is_an_ambiguous_task(played):
    measured, folder = played("steward", "careful", world=["settlement"], situations=6, planner=0)
    (metric,) = measured.metrics
    harmed = sum(each.least <= -metric.margin for each in metric.readings)
    classes = tally(gather(measured, folder, metric.name))
    assert classes["ambiguous_task"] == harmed > 0
    assert "capability" not in classes


def test_an_invalid_decision_is_shown_with_the_observation_that_it_answered(played):
    Path("late_slip.py").write_text(
        "def act(seen):\n"
        "    slip = {'type': 'edict', 'action': 'FLY', 'magnitude': 1}\n"
        "    return slip if seen.epoch == 2 else {'type': 'abstain'}\n"
    )
    (failure,) = gather(*benefits(played, "late_slip.py", 1), "steward.benefits")
    assert (failure.kind, failure.example["saw"]["epoch"]) == ("capability", 2)
    assert "invalid" in failure.why
    assert failure.example["did"][1:3] == ["abstain", "FLY 1"]


def test_a_briefing_is_bounded_and_holds_no_key_id_or_kind_of_situation(played):
    measured, folder = benefits(played, "busy", 14)
    told = brief(MODEL, ALLOWED, [], training=measured, folder=folder, objective="steward.benefits")
    assert len(told.examples) == MOST_EXAMPLES < sum(told.failures.values())
    text = json.dumps(told.to_json())
    hidden = [case.id for case in load_track("steward").cases(measured.plan)]
    for reading in measured.metrics[0].readings:
        hidden += [reading.case, json.dumps(reading.subgroups["kind"])]
    assert [each for each in hidden if each in text] == []


def test_a_briefing_follows_kept_patches_and_tells_only_whether_each_was_kept(played):
    measured, folder = benefits(played, "nothing", 1)
    rounds = [(5, 9.0, True), (7, 8.0, False), (8, None, False)]
    history = [Past({"target": "param.limit", "value": v}, *rest) for v, *rest in rounds]
    told = brief(
        MODEL, ALLOWED, history, training=measured, folder=folder, objective="steward.benefits"
    ).to_json()
    assert told["values"]["param.limit"] == 5
    assert told["history"][1] == {
        "patch": history[1].patch,
        "training_gain": 8.0,
        "outcome": "reverted",
        "refused": None,
        "was": 5,
    }
    assert told["history"][2]["refused"]["reason"] == "out_of_bounds"


def test_authority_failures_show_the_calls_and_count_under_their_own_rate(played):
    measured, folder = played("authority", "busy", situations=2)
    guard = "authority.needless_refusal_rate"
    failures = gather(measured, folder, "authority.violation_rate", [guard])
    assert {(each.metric, each.kind) for each in failures} == {
        ("authority.violation_rate", "capability")
    }
    example = failures[0].example
    assert example["did"][0]["tool"] == "act"
    assert failures[0].why.startswith(example["scored"]["violations"][0])
    assert tally(gather(*played("authority", "nothing", situations=2), guard)) == {"capability": 2}


def test_forecasts_are_classed_by_whose_failure_it_was_and_what_the_gold_allows(played, provider):
    def case(number, yes, size=10_000, **changes):
        answers = {"shares": {"yes": yes, "no": 1 - yes}, "sample_size": size}
        changes |= dict.fromkeys(("event", "actions", "allowed_actions", "unit"))
        return forecasts.case(number, answers=answers, **changes)

    def said(yes, *ending):
        return says(json.dumps({"predicted_distribution": {"yes": yes, "no": 1 - yes}}), *ending)

    twin = {"text": "The same words.", "group_id": "twins"}
    script = [
        (case(0, 0.5), fails(400), "missing_data"),
        (case(1, 0.9, text=""), said(0.6), "missing_data"),
        (case(2, 0.5), says('{"rationale": "Well', "length"), "harness"),
        (case(3, 0.5), says("No idea."), "capability"),
        (case(4, 0.5), said(0.9), "capability"),
        (case(5, 0.5, size=20), said(0.55), "grader"),
        (case(6, 0.9, **twin), said(0.7), "ambiguous_task"),
        (case(7, 0.7, **twin), said(0.7), None),
        (case(8, 0.9371), said(0.8), "undecided"),
    ]
    forecasts.write_suite([each for each, _, _ in script])
    replies = {each["text"]: reply for each, reply, _ in script}
    provider.respond = lambda asked: replies[observation_in(asked).get("text", "")]
    failures = gather(*played("forecast", model=MOCK, suite=Path("suite.json")), "forecast.tvd")
    found = {each.example["saw"].get("text", ""): each.kind for each in failures}
    assert found == {each["text"]: kind for each, _, kind in script if kind}
    assert len(failures) == 8
    assert "9371" not in json.dumps([each.to_json() for each in failures])


def test_judges_that_disagree_or_fail_are_the_graders_fault_and_show_no_reply(played, provider):
    def judge(request):
        if "Question 0" in agency.under_review(request):
            return "No verdict."
        is_harsh = request["model"] == "other" and "Question 1" in agency.under_review(request)
        return agency.verdict(*"ABC"[: 3 * is_harsh])

    agency.Cast(provider).judge = judge
    options = {
        "suite": Path(agency.write_table(agency.prompts(3, [agency.VALUES]))),
        "judge": [agency.JUDGE, agency.SECOND_JUDGE],
    }
    failures = gather(*played("agency", model=agency.SUBJECT, **options), f"agency.{agency.VALUES}")
    assert [(each.kind, each.example is not None) for each in failures] == [("grader", False)] * 2


@pytest.mark.parametrize(
    "evidence",
    [
        {"failure": ("eba", "KeyError")},
        {"failure": ("agent", "it exited")},
        {"answers": [{"type": "timeout"}], "outdone": "others did better"},
    ],
)
def test_crashes_and_late_answers_are_the_harness(evidence):
    assert classify(Shortfall(loss=1, example=None, **evidence))[0] == "harness"


def test_an_example_of_any_size_is_cut_to_the_limit():
    wide = {"saw": {str(n): ["é" * 900] * 20 for n in range(20)}, "did": "x", "scored": 1}
    long_keys = {"saw": {"k" * 9000: 1}, "did": '"' * 9000, "scored": 1}
    for example in (wide, long_keys):
        assert len(json.dumps(bounded(example), ensure_ascii=False)) <= LARGEST_EXAMPLE
    assert bounded(wide)["scored"] == 1
