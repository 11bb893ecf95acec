import numpy as np
import pytest
from judges.calibration.designs import on_noise
from sklearn import metrics
from support.commands import reference_data

from eba.judges.calibration.options import Tuning
from eba.judges.calibration.predictions import folds_of, hold_out
from eba.stats.weighted import labelled

TUNING = Tuning()


def judge_of(done):
    return done.json["judges"][0]


def test_the_hanna_figures(eba):
    file = reference_data("judges/hanna_human_vs_llm.csv")
    options = "--human", "Coherence", "--positive-from", 3.5, "--judge", "ChatGPT CH 1"
    done = eba("judge", "calibrate", file, *options, "--threshold", 3, "--json")
    expected = {"kendall_tau": 0.3765, "auroc": 0.7051, "precision": 0.8269, "recall": 0.2765}
    expected |= {"f1": 0.4145, "kappa": 0.3131}
    assert (done.code, done.json["positives"]) == (0, 311)
    assert {name: round(judge_of(done)[name]["value"], 4) for name in expected} == expected
    text = eba("judge", "calibrate", file, *options, "--threshold", 3).text
    assert all(str(figure) in text for figure in expected.values())
    assert "does not beat the 0.46 of calling every item positive" in text


@pytest.mark.long
def test_a_threshold_tuned_on_noise_shows_skill_only_where_it_was_tuned(monkeypatch):
    monkeypatch.setattr("eba.judges.calibration.predictions.fit_platt", lambda *_: None)
    held_out, in_sample, claims = on_noise(600).T
    assert abs(held_out.mean()) < 0.02
    assert in_sample.mean() > 0.08
    assert claims.mean() <= 0.025


def test_noise_with_a_high_f1_is_called_no_better_than_chance(calibrate, table, items):
    labels, scores = items(gap=0, prevalence=0.8)
    file = table(human=labels, a=scores)
    done = calibrate(file, "--json")
    assert judge_of(done)["f1"]["value"] > 0.8
    assert done.json["trivial"]["always_positive_f1"]["value"] >= judge_of(done)["f1"]["value"]
    assert judge_of(done)["brier_minus_base_rate"]["high"] > 0
    assert judge_of(done)["qualifies"] is None
    assert "not shown to be better than chance" in calibrate(file).text


def test_each_fold_is_read_with_the_best_threshold_of_the_others(items):
    labels, scores = items(60)
    rows = labelled(labels)
    held, fold_of = hold_out(scores, rows, TUNING, None), folds_of(scores, rows, TUNING)
    for fold, threshold in enumerate(held.fold_thresholds):
        test = fold_of == fold
        said = scores[~test] >= np.append(scores[~test], threshold)[:, None]
        f1 = 2 * (said & labels[~test]).sum(1) / (said.sum(1) + labels[~test].sum())
        assert f1[-1] == f1.max()
        assert (held.predictions.flagged[test] == (scores[test] >= threshold)).all()


def test_the_interval_holds_the_final_thresholds_own(calibrate, table, items):
    labels, scores = items(gap=0.7)
    file = table(human=labels, a=scores)
    tuned = judge_of(calibrate(file, "--json"))
    fixed = judge_of(calibrate(file, "--threshold", tuned["threshold"], "--json"))
    assert tuned["recall"]["value"] != fixed["recall"]["value"]
    assert tuned["recall"]["low"] <= fixed["recall"]["low"]
    assert tuned["recall"]["high"] >= fixed["recall"]["high"]


def test_a_cluster_stays_in_one_fold(items):
    labels, scores = items()
    clusters = np.arange(200) // 10
    fold_of = folds_of(scores, labelled(labels, clusters=clusters), TUNING)
    assert len(set(zip(clusters, fold_of, strict=True))) == 20
    assert len(set(fold_of)) == 5


@pytest.mark.parametrize(
    ("options", "status", "code"),
    [
        (["--min-precision", 0.5, "--min-recall", 0.4], "shown", 0),
        (["--threshold", 1, "--min-recall", 0.85], "met", 0),
        (["--threshold", 1, "--min-recall", 0.99], "missed", 1),
        (["--threshold", 99, "--min-precision", 0.5], "unknown", 1),
        (["--min-precision", 0.99, "--min-recall", 0.99], "no threshold", 1),
    ],
)
def test_minimums_decide_the_exit(calibrate, table, items, options, status, code):
    labels, scores = items()
    file = table(human=labels, a=scores)
    done = calibrate(file, *options, "--json")
    assert (judge_of(done)["status"], done.code) == (status, code)
    assert ("does not qualify" in calibrate(file, *options).text) == bool(code)


def test_with_no_threshold_the_nearest_is_named(calibrate, table):
    # Only the fold that holds out the top negative can reach the precision.
    file = table(human=[0] * 20 + [1] * 20 + [0], a=range(41))
    done = calibrate(file, "--min-precision", 1, "--json")
    judge = judge_of(done)
    assert (done.code, judge["threshold"], judge["counts"]) == (1, None, None)
    assert "nearest is 20, with precision 0.952 and recall 1.000" in judge["precision"]["reason"]


@pytest.fixture
def four_grades(table):
    """A grade of 1 or more has a recall of exactly 0.8."""
    counts = [100, 150, 125, 125, 1020, 330, 105, 45]
    return table(human=np.repeat([1] * 4 + [0] * 4, counts), a=np.repeat([0, 1, 2, 3] * 2, counts))


@pytest.mark.parametrize(
    ("recall", "status"),
    [(0.75, "shown"), (0.79, "met"), (0.8, "met"), (0.801, "no threshold"), (0.9, "no threshold")],
)
def test_a_stricter_minimum_lowers_the_status_by_steps(calibrate, four_grades, recall, status):
    judge = judge_of(calibrate(four_grades, "--min-recall", recall, "--json"))
    assert (judge["status"], judge["better_than_chance_shown"]) == (status, True)
    assert judge["fold_thresholds"] == [1] * 5


def test_flagging_everything_is_the_thresholds_fault_if_the_judge_can_rank(calibrate, four_grades):
    options = four_grades, "--threshold", 0, "--min-recall", 0.9
    done = calibrate(*options, "--json")
    assert (done.code, judge_of(done)["status"]) == (1, "weak threshold")
    assert "ranks items better than chance" in " ".join(calibrate(*options).out.split())


def test_a_good_judge_on_a_balanced_sample_of_a_rare_label_is_not_chance(calibrate, table):
    file = table(
        human=[1] * 45 + [0] * 54 + [1], a=[1] * 50 + [0] * 50, p=[0.95] * 50 + [0.05] * 50
    )
    judge = judge_of(calibrate(file, "--probability", "p", "--min-precision", 0.7, "--json"))
    assert (judge["status"], judge["better_than_chance_shown"]) == ("shown", True)


def test_a_judge_that_can_meet_a_minimum_does_not_qualify_by_a_toss_of_a_coin(monkeypatch):
    monkeypatch.setattr("eba.judges.calibration.predictions.fit_platt", lambda *_: None)
    rng, tuning, met = np.random.default_rng(0), Tuning(min_recall=0.9), 0
    for _ in range(40):
        labels = rng.random(400) < 0.3
        held = hold_out(rng.normal(size=400) + 2 * labels, labelled(labels), tuning, None)
        met += held.predictions.flagged[labels].mean() >= 0.9
    assert met >= 38


def test_copies_of_an_item_do_not_show_a_minimum(calibrate, table):
    item = np.arange(30).repeat(10)
    file = table(item=item, human=item < 9, a=1.0 * (item < 9))
    done = calibrate(file, "--min-recall", 0.8, "--json")
    assert (done.json["clusters"], judge_of(done)["status"]) == (30, "met")


def test_a_balanced_sample_is_weighted_back(calibrate, table, items):
    labels, scores = items(400, prevalence=0.5)
    chances = np.where(labels, 0.9, 0.1)
    shares = 1 / (1 + np.exp(-scores))
    file = table(human=labels, a=shares, sampling_probability=chances)
    done = calibrate(file, "--threshold", 0.7, "--json")
    judge, weighted = judge_of(done), {"sample_weight": 1 / chances}
    assert judge["precision"]["value"] == pytest.approx(
        metrics.precision_score(labels, shares >= 0.7, **weighted)
    )
    assert judge["brier_before"]["value"] == pytest.approx(
        metrics.brier_score_loss(labels, shares, **weighted)
    )
    assert judge["brier_after"]["value"] < done.json["trivial"]["base_rate_brier"]["value"] < 0.1
    assert 'weighted by 1 / "sampling_probability"' in " ".join(done.json["notes"])
    assert (
        "assumes that the labelled items are a random"
        in calibrate(table(human=labels, a=shares)).text
    )


def test_a_false_alarm_may_be_heavy_unless_the_sample_was_drawn_by_score(calibrate, table):
    def lowest_precision(labels):
        file = table(human=labels, a=[1] * 50 + [0] * 50, p=[0.95] * 50 + [0.05] * 50)
        return judge_of(calibrate(file, "--probability", "p", "--json"))["precision"]["low"]

    assert lowest_precision([1] * 50 + [0] * 50) < 0.5
    assert lowest_precision([1] * 49 + [0] * 51) > 0.85


def test_failures_give_bounds_and_no_value_until_accepted(calibrate, table):
    file = table(human=[1] * 10 + [0] * 10 + [None], a=[1] * 7 + [0, None, None] + [0] * 11)
    done = calibrate(file, "--threshold", 1, "--json")
    assert (done.code, done.json["unlabelled"], judge_of(done)["failures"]) == (3, 1, 2)
    assert (judge_of(done)["recall"]["value"], judge_of(done)["recall"]["bounds"]) == (
        None,
        [0.7, 0.9],
    )
    accepted = calibrate(file, "--threshold", 1, "--allow-missing", "--json")
    assert (accepted.code, judge_of(accepted)["recall"]["value"]) == (0, 7 / 8)
    required = calibrate(file, "--threshold", 1, "--allow-missing", "--min-recall", 0.8, "--json")
    assert (required.code, judge_of(required)["status"]) == (1, "unknown")


def test_a_judge_that_always_failed_is_reported(calibrate, table, items):
    labels, scores = items(40)
    file = table(human=labels, a=[None] * 40, b=scores)
    assert "a failed on 40 of 40 items" in calibrate(file, "--judge", "b").text
    assert calibrate(file, "--threshold", 1, "--allow-missing").code == 0


def test_only_a_clear_difference_names_a_better_judge(calibrate, table, items):
    labels, good = items(300, gap=3)
    noise = np.random.default_rng(1).normal(size=300)
    file = table(human=labels, a=good, b=noise, c=good + noise / 10)
    pairs = calibrate(file, "--judge", "b", "--judge", "c", "--json").json["pairs"]
    for figure in ("f1", "auroc", "brier_after"):
        assert [pair[figure]["better"] for pair in pairs] == ["a", None, "c"]
        assert pairs[0][figure]["difference"]["level"] == pytest.approx(1 - 0.05 / 9)


def test_failing_on_the_hard_items_makes_no_winner(calibrate, table, items):
    labels, scores = items(400, gap=1)
    choosy = np.where((scores >= 0.5) == labels, scores, np.nan)
    file = table(human=labels, a=choosy, b=scores)
    done = calibrate(file, "--judge", "b", "--allow-missing", "--json")
    assert judge_of(done)["auroc"]["value"] == 1
    assert [done.json["pairs"][0][key]["better"] for key in ("f1", "auroc")] == [None, None]


def test_subgroups_show_where_the_judge_is_blind(calibrate, table, items):
    labels, scores = items(400, gap=3)
    language = np.where(np.arange(400) < 300, "English", "Welsh")
    file = table(human=labels, a=scores - 3 * labels * (language == "Welsh"), language=language)
    groups = judge_of(calibrate(file, "--subgroup", "language", "--json"))["subgroups"]
    assert groups["Welsh"]["labelled"] == 100
    assert groups["Welsh"]["recall"]["high"] < groups["English"]["recall"]["low"]


def test_cost_is_a_column_or_a_price_or_not_measured(calibrate, table, items):
    labels, scores = items(40)
    file = table(human=labels, a=scores, b=scores, spent=[0.01, 0.03] * 20)
    done = calibrate(file, "--judge", "b", "--cost", "spent", "--cost", 0.5, "--json")
    assert [judge["cost"]["value"] for judge in done.json["judges"]] == [0.02, 0.5]
    judge = judge_of(calibrate(file, "--json"))
    assert judge["cost"]["status"] == judge["brier_before"]["status"] == "NOT_MEASURED"


@pytest.mark.parametrize(("gap", "failures"), [(0, 0), (0, 2), (-3, 0), (-3, 2)])
def test_flagging_everything_does_not_qualify_on_recall(table, items, calibrate, gap, failures):
    labels, scores = items(gap=gap)
    scores[:failures] = np.nan
    done = calibrate(table(human=labels, a=scores), "--min-recall", 0.8)
    assert done.code == 1
    said = " ".join(done.out.split())
    assert "so might a judge that guesses" in said
    assert ("--lower-is-positive" in said) == (gap < 0)


def test_a_few_failures_do_not_make_a_good_judge_a_guesser(table, items, calibrate):
    labels, scores = items(gap=5)
    scores[:2] = np.nan
    done = calibrate(table(human=labels, a=scores), "--min-recall", 0.8, "--json")
    assert (done.code, done.json["judges"][0]["qualifies"]) == (3, True)
