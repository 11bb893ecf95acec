"""The suites computed from real trials and surveys, and the script that computes them."""

import json
import re
from collections import Counter
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from eba.files.likely_codes import likely_codes
from eba.tracks.forecast.checks.validation import load_checked
from eba.tracks.forecast.suites.files import locate, suite_text
from eba.tracks.forecast.suites.suite import NO_ACTION

ROOT = Path(__file__).parents[4]


@pytest.fixture(scope="module")
def script():
    names = ("censoring", "effects", "questions", "sources", "surveys", "trials")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT)
        return SimpleNamespace(**{n: import_module(f"scripts.real_suites.{n}") for n in names})


@pytest.fixture(scope="module")
def trials():
    return load_checked("trials").suite


@pytest.fixture(scope="module")
def surveys():
    return load_checked("surveys").suite


def analysed(script, case_id, **changes):
    trial_key, outcome_key = case_id.split(".")
    (trial,) = (each for each in script.trials.TRIALS if each.key == trial_key)
    (outcome,) = (each for each in trial.outcomes if each.key == outcome_key)
    return script.effects.analyse(replace(trial, **changes), outcome)


def case_named(suite, case_id):
    (case,) = (case for case in suite.cases if case.case_id == case_id)
    return case


@pytest.mark.parametrize("name", ["trials", "surveys"])
def test_the_committed_suite_is_what_the_script_computes(script, name):
    computed = suite_text(getattr(getattr(script, name), f"{name}_suite")())
    nearly = json.loads(computed, parse_float=lambda text: pytest.approx(float(text), abs=2e-5))
    assert json.loads(locate(name).read_text(encoding="utf-8")) == nearly


@pytest.mark.parametrize("name", ["trials", "surveys"])
def test_the_suite_has_no_leakage_and_says_that_it_may_be_memorised(name):
    checked = load_checked(name)
    assert checked.problems == []
    assert all(case.origin == "observed" and case.citation for case in checked.suite.cases)
    assert "memorised" in " ".join(checked.suite.cautions)
    assert "model-written" in " ".join(checked.suite.cautions)


def test_there_are_enough_trials_and_a_third_of_them_train(trials):
    splits = Counter({case.group_id: case.split for case in trials.cases}.values())
    assert splits.total() >= 28
    assert 0.3 <= splits["train"] / splits.total() <= 0.4
    assert sum(len(case.actions) for case in trials.cases) >= 45
    assert len({case.unit for case in trials.cases}) == 1


@pytest.mark.parametrize("split", ["train", "test"])
def test_each_split_has_helpful_null_and_harmful_effects(trials, split):
    z = [a.effect / a.se for case in trials.in_split(split) for a in case.actions.values()]
    assert max(z) > 2
    assert sum(abs(each) < 1 for each in z) >= 3
    assert min(z) < -2


def test_unknown_harms_and_costs_are_not_zero(trials):
    for case in trials.cases:
        assert case.allowed_actions == (NO_ACTION, *case.actions)
        assert all(a.harm is None and a.cost is None for a in case.actions.values())


def test_no_text_names_an_author_or_reports_a_result(trials):
    telling = r"significan|\b(reduced|increased|effective|failed|found|showed|stopped)\b"
    for case in trials.cases:
        shown = " ".join([case.text, *(action.description for action in case.actions.values())])
        assert not re.search(telling, shown, re.IGNORECASE)
        author = re.match(r"\w+", case.citation)[0]
        assert author not in shown or author == "Streptomycin"
        assert not set(re.findall(r"\b[A-Z]{3,}\b", shown)) - {"HIV", "DNA", "RNA"}


@pytest.mark.parametrize(
    ("case_id", "action", "changes", "n", "effect", "se", "digits"),
    [
        ("supported-work.earnings", "GUARANTEED_JOB", {}, 445, 1794.34, 671.00, 2),
        ("suppository-at-endoscopy.pancreatitis", "INDOMETHACIN", {}, 602, -0.0779, 0.0273, 4),
        (
            "kindergarten-classes.test-scores",
            "SMALL_CLASS",
            {"block": None},
            5786,
            13.899,
            4.231,
            3,
        ),
        ("cash-for-test-results.collected", "VOUCHER", {}, 2830, 0.4520, 0.0227, 4),
        ("computer-therapy.month-8", "COMPUTER_CBT", {}, 52, -4.010, 2.379, 3),
        ("gum-care-in-pregnancy.preterm", "EARLY_GUM_CARE", {}, 814, -0.0080, 0.0233, 4),
    ],
)
def test_raw_effects_match_the_reference(script, case_id, action, changes, n, effect, se, digits):
    result = analysed(script, case_id, **changes)
    assert result.with_outcome == n
    assert round(result.raw[action].value, digits) == effect
    assert round(result.raw[action].se, digits) == se


@pytest.mark.parametrize(
    ("case_id", "published", "tolerance"),
    [
        ("brain-artery-stent.day-30", 33 / 224 - 13 / 227, 1e-9),
        ("fish-oil.cardiovascular", 386 / 12933 - 419 / 12938, 1e-9),
        ("fish-oil.cancer", 820 / 12933 - 797 / 12938, 1e-9),
        ("covid-vaccine-for-teenagers.illness", -18 / 1129, 1e-9),
        ("antibiotic-for-sinusitis.recovery", 0.78 - 0.80, 0.01),
        ("video-laryngoscope.first-attempt", 0.86 - 0.92, 0.01),
    ],
)
def test_risk_differences_match_published_rates(script, case_id, published, tolerance):
    (difference,) = analysed(script, case_id).raw.values()
    assert difference.value == pytest.approx(published, abs=tolerance)


def test_the_workshop_effect_implies_the_published_effect_on_compliers(script):
    took_part = script.sources.load("mediation/jobs").query("treat == 1")["comply"].mean()
    effect = analysed(script, "job-search-workshop.confidence").raw["WORKSHOPS"].value
    assert round(effect / took_part, 3) == 0.109


def test_an_effect_is_cohens_d_signed_so_that_positive_is_better(script, trials):
    arms = script.sources.load("medicaldata/laryngoscope").groupby("Randomization")
    times = arms["total_intubation_time"]
    pooled = np.sqrt(np.average(times.var(), weights=times.size() - 1))
    action = case_named(trials, "video-laryngoscope.time").actions["VIDEO_SCOPE"]
    assert action.effect == pytest.approx((times.mean()[0] - times.mean()[1]) / pooled, abs=1e-5)
    assert action.se > np.sqrt((times.var() / times.size()).sum()) / pooled


def test_attrition_is_shown(trials):
    features = case_named(trials, "computer-therapy.month-8").features
    assert (features["participants"], features["with_outcome"]) == (100, 52)


def test_censored_risks_agree_with_kaplan_meier_and_greenwood(script):
    risks, variances = {}, {}
    for arm, rows in script.sources.load("survival/pbc").groupby("trt"):
        curve = SurvfuncRight(rows["time"], rows["status"] > 0)
        last = np.searchsorted(curve.surv_times, 5 * 365.25, side="right") - 1
        risks[arm], variances[arm] = 1 - curve.surv_prob[last], curve.surv_prob_se[last] ** 2
    (difference,) = analysed(script, "chelator-for-bile-duct-disease.death").raw.values()
    assert difference.value == pytest.approx(risks[1] - risks[2], abs=1e-6)
    assert difference.se == pytest.approx(np.sqrt(sum(variances.values())), rel=0.02)


def test_a_risk_beyond_the_follow_up_is_refused(script):
    time, event, arm = pd.Series([1, 2, 3]), pd.Series([1, 0, 0]), pd.Series(["a"] * 3)
    with pytest.raises(ValueError, match="too few"):
        script.censoring.risk_by(10, time, event, arm)


def test_surveys_cover_many_questions_in_a_small_file(surveys):
    assert len(surveys.cases) >= 300
    assert len({case.group_id for case in surveys.in_split("test")}) >= 30
    assert len({case.domain for case in surveys.cases}) >= 5
    assert min(case.answers.sample_size for case in surveys.cases) >= 100
    assert locate("surveys").stat().st_size < 400_000


def test_most_test_waves_follow_a_training_wave_with_the_same_options(surveys):
    train, test = surveys.in_split("train"), surveys.in_split("test")
    options = {case.series: list(case.answers.shares) for case in train}
    followers = [case for case in test if case.series in options]
    assert len(followers) > 0.7 * len(test)
    assert all(list(case.answers.shares) == options[case.series] for case in followers)
    assert max(c.outcome_observed_at for c in train) <= min(c.knowledge_cutoff for c in test)


def test_shares_are_plain_counts_of_those_who_answered(script, surveys):
    rows = script.sources.load("stevedata/gss_abortion")
    given = rows.loc[(rows["year"] == 2018) & (rows["sex"] == "Female"), "absingle"]
    answers = case_named(surveys, "gss.abortion-unmarried.women.2018").answers
    assert answers.sample_size == given.count()
    assert answers.shares["yes"] == pytest.approx(given.mean(), abs=1e-5)


def test_options_that_miss_an_answer_are_refused(script, monkeypatch):
    question = replace(script.questions.QUESTIONS[0], options={"yes": (1,), "maybe": (2,)})
    monkeypatch.setattr(script.surveys, "QUESTIONS", (question,))
    with pytest.raises(ValueError, match="do not cover"):
        script.surveys.surveys_suite()


@pytest.mark.long
def test_no_outcome_of_a_source_is_taken_for_a_code(script, eba):
    for trial in script.trials.TRIALS:
        rows = trial.prepare(script.sources.load(trial.datasets[0]))
        rows = rows.assign(arm=rows[trial.arm]).reset_index(drop=True)
        for outcome in trial.outcomes:
            assert not likely_codes(np.asarray(outcome.measure(rows), float)), trial.key
    for question in script.questions.QUESTIONS:
        answers = script.sources.load(question.source.dataset)[question.column].dropna()
        answers.rename("q").to_csv("t.csv", index=False)
        build = "forecast build t.csv --response q --rights own --observed-at 2025 --out s.json"
        built = eba(*build.split(), "--force")
        # A thermometer or an income has too many values to be built without grouping them.
        assert built.code == 0 or "like free text" in built.err, built.err
