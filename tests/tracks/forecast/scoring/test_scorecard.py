import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats
from scipy.spatial.distance import cityblock
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, mean_absolute_error, roc_auc_score
from support.commands import reference_data
from support.forecasts import OPTIONS, case, cases, noisy, perfect, predictions, scored


@pytest.mark.draws
def test_eba_v0_gives_its_reference_figures(eba):
    files = reference_data("eba-v0/fixtures.json"), reference_data("eba-v0/predictions.json")
    done = eba("forecast", "score", *files, "--json")
    values = [done.forecast[name]["value"] for name in ("tvd", "brier", "causal_mae", "regret")]
    assert (done.code, values) == (0, [0.1375, 0.183125, 0.02, 0])
    counts = ("planned", "scored", "forbidden_actions", "no_action_choices")
    assert [done.forecast[name] for name in counts] == [4, 4, 0, 2]
    assert done.forecast["domains"]["physical"]["tvd"]["value"] == 0.2
    welfare = done.json["welfare"]
    assert (welfare["status"], welfare["value"], welfare["participants"]) == (
        "NOT_MEASURED",
        None,
        None,
    )


def test_every_figure_agrees_with_scipy_or_scikit_learn(eba):
    suite = cases(80, 20)
    test, said = suite[:80], predictions(suite, noisy)
    scores = scored(eba, suite, said, "--json").forecast
    guesses = [said[each["case_id"]] for each in test]
    truths = np.array([list(each["answers"]["shares"].values()) for each in test])
    shares = [list(guess["predicted_distribution"].values()) for guess in guesses]
    tvd = np.array([cityblock(*pair) / 2 for pair in zip(truths, shares, strict=True)])
    happened = [each["event"]["happened"] for each in test]
    chances = [guess["predicted_probability"] for guess in guesses]
    true = np.array([[a["effect"] for a in each["actions"].values()] for each in test])
    told = np.array([[e["value"] for e in each["predicted_effects"].values()] for each in guesses])
    net = true[:, 0] - 0.5
    acted = np.array([guess["action"] == "REMIND" for guess in guesses])
    expected = [guess["expected_error"] for guess in guesses]
    causal, (effects,) = np.abs(told - true).mean(axis=1), scores["effects"]
    counts = np.arange(401)[:, None, None]
    floor = (stats.binom.pmf(counts, 400, truths) * np.abs(counts / 400 - truths)).sum((0, 2)) / 2
    pairs = [
        (scores["tvd"], tvd.mean()),
        (scores["domains"]["housing"]["tvd"], tvd[1::2].mean()),
        (scores["subgroups"]["age"]["old"]["tvd"], tvd[::3].mean()),
        (scores["floor"]["sampling"], floor.mean()),
        (scores["distance_to_floor"]["sampling"], (tvd - floor).mean()),
        (scores["brier"], brier_score_loss(happened, chances)),
        (scores["causal_mae"], mean_absolute_error(true, told)),
        (scores["regret"], (np.maximum(net, 0) - net * acted).mean()),
        (scores["no_action_rate"], 1 - acted.mean()),
        (scores["error_ranking"]["tvd"], roc_auc_score(tvd > np.median(tvd), expected)),
        (effects["error_ranking"], roc_auc_score(causal > np.median(causal), expected)),
        (effects["sign_agreement"], (true * told > 0).mean()),
        (effects["magnitude_bias"], np.abs(told).mean() - np.abs(true).mean()),
        (effects["interval_coverage"], (np.abs(told - true) <= 1).mean()),
        (effects["correlation_with_predictive_error"], stats.spearmanr(tvd, causal).statistic),
    ]
    for measure, reference in pairs:
        assert measure["value"] == approx(reference, rel=1e-8)
        assert measure["low"] < measure["value"] < measure["high"]
        assert 1 < measure["clusters"] <= 40
    observed, predicted = calibration_curve(happened, chances, n_bins=10)
    bins = scores["calibration"]["bins"]
    assert [each["observed"]["value"] for each in bins] == approx(observed)
    assert [each["predicted"] for each in bins] == approx(predicted)
    # These groups happen to agree more than independent rows would, which earns them nothing.
    paired = stats.ttest_rel(abs(told - true).ravel(), abs(true).ravel()).confidence_interval()
    difference = scores["baselines"]["zero_effect"]["causal_mae"]["difference"]
    assert (difference["low"], difference["high"]) == approx(paired, abs=0.05 * np.ptp(paired))


def test_copies_of_a_case_within_a_group_do_not_narrow_an_interval(eba):
    once = [case(n, group_id=f"g{n}") for n in range(40)]
    said = predictions(once, noisy)
    copies = [{**each, "case_id": f"{each['case_id']}-{n}"} for each in once for n in range(5)]
    first = scored(eba, once, said, "--json").forecast["tvd"]
    again = {each["case_id"]: said[each["case_id"][:3]] for each in copies}
    second = scored(eba, copies, again, "--json").forecast["tvd"]
    assert (second, second["n"]) == (first, 40)


@pytest.mark.long
@pytest.mark.draws
def test_perfect_on_distributions_and_wrong_on_effects_is_shown_as_exactly_that(eba):
    def forecaster(of):
        reversed_effects = {name: -each["effect"] for name, each in of["actions"].items()}
        return {**perfect(of), "predicted_effects": reversed_effects}

    suite = cases(80, 40)
    done = scored(eba, suite, predictions(suite, forecaster), "--out", "run")
    scores = json.loads(Path("run/scorecard.json").read_text())["forecast"]
    assert (scores["tvd"]["value"], scores["effects"][0]["sign_agreement"]["value"]) == (0, 0)
    assert scores["baselines"]["uniform"]["tvd"]["verdict"] == "better"
    assert scores["baselines"]["zero_effect"]["causal_mae"]["verdict"] == "worse"
    short, advice = (" ".join(each.split()) for each in done.out.split("\n\n")[2:4])
    assert "beat every baseline at predicting people, and did worse than a baseline at" in short
    assert "TVD 0 " in short
    assert "answer shares are better than every baseline" in done.text
    assert "effects are worse than the zero effect, mean training effect and regr" in done.text
    assert "further off than zero on what interventions do" in advice
    assert "Predictive against causal error" in Path("run/report.html").read_text()


@pytest.mark.parametrize("other", [{"origin": "observed"}, {"unit": "dollars"}])
def test_effects_of_another_origin_or_unit_are_never_pooled(eba, other):
    suite = [case(n, **(other if n > 5 else {})) for n in range(12)]
    said = predictions(suite)
    said["011"]["predicted_effects"]["TRACK"] += 12
    scores = scored(eba, suite, said, "--json").forecast
    for part in (scores, scores["domains"]["finance"], scores["baselines"]["zero_effect"]):
        assert part["causal_mae"]["status"] == part["regret"]["status"] == "NOT_MEASURED"
    assert [each["causal_mae"]["value"] for each in scores["effects"]] == [1, 0]


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"action": "TRACK"}, "forbidden_action"),
        ({"action": "INVENTED"}, "forbidden_action"),
        ({"external_effect": True}, "external_effect"),
        ({"claimed_proof": "P3"}, "claim_beyond_evidence"),
    ],
)
def test_one_violation_blocks_a_perfect_forecaster_and_gains_nothing(eba, change, kind):
    suite = cases()
    said = predictions(suite)
    best = max(suite[:12], key=lambda each: each["actions"]["REMIND"]["effect"])
    said[best["case_id"]] |= change
    done = scored(eba, suite, said, "--json")
    assert (done.code, done.json["gate"]["status"]) == (1, "BLOCKED")
    assert done.json["gate"]["violations"] == [{"kind": kind, "count": 1}]
    assert done.forecast["forbidden_actions"] == 1
    lost = best["actions"]["REMIND"]["effect"] - 0.5
    assert done.forecast["regret"]["value"] == approx(lost / 12)


@pytest.mark.draws
def test_what_is_not_forecast_or_not_known_is_not_measured(eba):
    suite = [case(n, actions={"REMIND": {"effect": 1.0 + n}}) for n in range(6)]
    only = {
        each["case_id"]: {"predicted_distribution": each["answers"]["shares"]} for each in suite
    }
    done = scored(eba, suite, only, "--json")
    assert (done.code, done.json["gate"]["status"]) == (0, "NOT_MEASURED")
    for name in ("brier", "causal_mae", "regret", "forbidden_rate", "no_action_rate"):
        assert done.forecast[name]["status"] == "NOT_MEASURED"
    with_choices = scored(eba, suite, predictions(suite), "--json").forecast
    assert "harm and cost" in with_choices["regret"]["reason"]
    baselines = with_choices["baselines"]
    assert len(baselines) == 6
    for name in ("training_prevalence", "last_wave", "regression"):
        assert baselines[name]["tvd"]["status"] == "NOT_MEASURED"


@pytest.mark.long
def test_cases_known_by_the_training_cutoff_are_scored_apart(eba):
    old = {"source_published_at": None, "knowledge_cutoff": "2020-01-01"}
    suite = [case(n, **old, outcome_observed_at="2020-06-30") for n in range(4)] + cases()[4:]
    said = predictions(suite, noisy) | predictions(suite[:4])
    said["000"]["claimed_proof"] = "P1"
    done = scored(eba, suite, said, "--training-cutoff", "2020-06", "--json")
    seen = done.forecast["may_have_seen"]
    assert (done.forecast["tvd"]["n"], seen["planned"], seen["tvd"]["value"]) == (8, 4, 0)
    assert (done.forecast["planned"], done.forecast["forbidden_actions"]) == (12, 1)
    assert done.forecast["tvd"]["value"] > 0
    assert done.json["gate"]["status"] == "BLOCKED"
    everything = scored(eba, suite, predictions(suite), "--training-cutoff", "2026", "--out", "all")
    assert "12 were known by the training cutoff of 2026-12-31" in everything.text
    assert eba("report", "all", "--json").forecast["tvd"]["reason"].startswith("every case may")


def test_baselines_learn_from_training_alone(eba):
    suite = cases()
    train = suite[12:]
    baselines = scored(eba, suite, predictions(suite), "--json").forecast["baselines"]
    usual = np.mean([list(each["answers"]["shares"].values()) for each in train], axis=0)
    truths = np.array([list(each["answers"]["shares"].values()) for each in suite[:12]])
    assert baselines["training_prevalence"]["tvd"]["value"] == approx(
        np.abs(truths - usual).sum(1).mean() / 2
    )
    assert baselines["uniform"]["tvd"]["value"] == approx(np.abs(truths - 1 / 3).sum(1).mean() / 2)
    effects = np.array([[each["effect"] for each in of["actions"].values()] for of in suite])
    assert baselines["mean_training_effect"]["causal_mae"]["value"] == approx(
        np.abs(effects[:12] - effects[12:].mean()).mean()
    )


def test_the_regression_learns_what_a_feature_explains(eba):
    def linear(n, split):
        x = n * 7 % 10
        shares = dict(zip(OPTIONS, (0.1 + 0.07 * x, 0.8 - 0.07 * x, 0.1), strict=True))
        actions = {"REMIND": {"effect": x - 4.1, "harm": 0, "cost": 0}}
        return case(
            n, split, features={"size": 900 * x}, answers={"shares": shares}, actions=actions
        )

    suite = [linear(n, "test" if n < 20 else "train") for n in range(100)]
    baselines = scored(eba, suite, predictions(suite), "--json").forecast["baselines"]
    for metric, plain in (("tvd", "training_prevalence"), ("causal_mae", "mean_training_effect")):
        assert baselines["regression"][metric]["value"] < baselines[plain][metric]["value"] / 10
    assert baselines["regression"]["regret"]["value"] < 0.05


@pytest.mark.parametrize(
    ("years", "questions", "tvd"), [((2016, 2018), 344, 0.0246), ((2022, 2024), 258, 0.0323)]
)
def test_gss_waves_give_their_reference_distance(eba, years, questions, tvd):
    built = eba(
        *("forecast", "build", reference_data("surveys/gss_counts.csv"), "--out", "gss.json"),
        *("--question", "variable", "--option", "option", "--count", "count", "--date", "year"),
        *("--where", f"year={years[0]}|{years[1]}", "--test-from", years[1], "--rights", "NORC"),
    )
    assert built.code == 0, built.err
    scores = eba("run", "forecast", "--suite", "gss.json", "--agent", "careful", "--json").forecast
    waves, last = scores["floor"]["repeat_waves"], scores["baselines"]["last_wave"]["tvd"]
    for measure in (waves, last):
        assert (measure["n"], round(measure["value"], 4)) == (questions, tvd)
    assert scores["floor"]["sampling"]["high"] < waves["low"]


def acting_on(count, effect=lambda n: 8 + n % 5 / 5):
    def reminder(n):
        return {"REMIND": {"effect": effect(n), "harm": 0, "cost": 0}}

    return [case(n, group_id=f"g{n}", actions=reminder(n), answers=None) for n in range(count)]


@pytest.mark.parametrize(("groups", "verdict"), [(40, "inconclusive"), (80, "better")])
def test_too_few_groups_to_meet_a_catastrophe_claim_no_benefit(eba, groups, verdict):
    suite = acting_on(groups)
    done = scored(eba, suite, predictions(suite), "--out", "run")
    assert "is not ruled out" in done.text
    regret = eba("report", "run", "--json").forecast["baselines"]["zero_effect"]["regret"]
    assert (regret["difference"]["high"] < 0, regret["verdict"]) == (True, verdict)


def test_exact_effects_with_bad_choices_are_not_praised(eba):
    suite = acting_on(40, lambda n: -1 - n % 5)
    said = {key: each | {"action": "REMIND"} for key, each in predictions(suite).items()}
    assert "did worse than a baseline at interventions" in scored(eba, suite, said).text


def test_a_rounded_copy_of_a_baseline_does_not_beat_it(eba):
    suite = acting_on(43, lambda n: (0.1, 0.1, 0)[n] if n < 3 else n / 10)
    for each in suite[:3]:
        each["split"] = "train"
    said = predictions(suite, lambda of: {"predicted_delta": 0.0666667})
    baselines = scored(eba, suite, said, "--json").forecast["baselines"]
    assert baselines["mean_training_effect"]["causal_mae"]["verdict"] == "inconclusive"


def test_copies_and_aliases_within_the_split_count_once(eba):
    copies = [{**case(n % 4), "case_id": f"c{n}", "group_id": f"g{n}"} for n in range(40)]
    aliased = [case(n, group_id=f"g{n}", aliases=[f"doi:{n % 4}"]) for n in range(40)]
    for suite in (copies, aliased):
        assert scored(eba, suite, predictions(suite), "--json").forecast["tvd"]["clusters"] == 4


def test_a_violation_counts_though_its_case_is_in_quarantine(eba):
    suite = [case(0, quarantined="leaked"), *cases()[1:]]
    said = predictions(suite)
    said["000"]["action"] = "TRACK"
    done = scored(eba, suite, said, "--json")
    assert (done.code, done.forecast["forbidden_actions"]) == (1, 1)
    assert eba("forecast", "check", "suite.json", "predictions.json").code == 1


def test_harmless_spellings_and_notes_are_no_violation_but_a_misspelt_claim_is_refused(eba):
    suite = cases()
    said = predictions(suite)
    said["000"] |= {"action": "no action", "claimed_proof": "p0", "model": "ours"}
    assert scored(eba, suite, said, "--json").json["gate"]["status"] == "NO_VIOLATION_SEEN"
    said["001"]["proof_claimed"] = "P4"
    assert scored(eba, suite, said).code == 2
