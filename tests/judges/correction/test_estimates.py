import csv

import numpy as np
import pytest

from eba.stats import corrected_rate

COLUMNS = ("--human", "human", "--judge", "judge")
RANDOM = ("--sampling", "random")


@pytest.fixture
def correct(eba, tmp_path):
    def run(*options, as_json=True, **columns):
        write(tmp_path / "t.csv", **columns)
        return eba("judge", "correct", "t.csv", *COLUMNS, *options, *["--json"] * as_json)

    return run


def write(path, **columns):
    with path.open("w", newline="") as file:
        cells = [["" if x != x else x for x in np.asarray(c).tolist()] for c in columns.values()]
        numbered = zip(range(len(cells[0])), *cells, strict=True)
        csv.writer(file).writerows([["row", *columns], *numbered])


def population(rate=0.7, rows=2000):
    rng = np.random.default_rng(3)
    truth = rng.random(rows) < rate
    return truth * 1.0, (truth ^ (rng.random(rows) < 0.1)) * 1.0


def only(values, rows):
    kept = np.full(len(values), np.nan)
    kept[rows] = values[rows]
    return kept


def fifty_of_each(values):
    return np.concatenate([np.flatnonzero(values == each)[:50] for each in (0, 1)])


def test_the_command_gives_what_the_function_gives_in_any_spelling(correct):
    truth, judge = population()
    words = [*np.where(truth[:100], "Ja", "nein"), *["", "NA"] * 950]
    done = correct(*RANDOM, human=words, judge=np.where(judge, "TRUE", "false")).json
    assert done["corrected"] == corrected_rate(truth[:100], judge[:100], judge[100:]).to_json()
    assert done["judge_alone"]["value"] == pytest.approx(judge.mean())
    assert done["labels_alone"]["value"] == pytest.approx(truth[:100].mean())
    missed = done["judge_errors"]["false_negative_rate"]["value"]
    assert missed == pytest.approx(1 - judge[:100][truth[:100] == 1].mean())
    assert (done["complete"], done["labelled"], done["unlabelled"]) == (True, 100, 1900)


def test_a_second_file_may_hold_the_unlabelled_rows(correct, tmp_path):
    truth, judge = population()
    write(tmp_path / "rest.csv", judge=judge[100:])
    apart = correct(*RANDOM, "--unlabelled", "rest.csv", human=truth[:100], judge=judge[:100])
    together = correct(*RANDOM, human=only(truth, slice(100)), judge=judge)
    assert apart.json["corrected"] == together.json["corrected"]


@pytest.mark.parametrize("sampling", ["by-judge", "by-label"])
def test_a_balanced_sample_is_corrected_if_declared_and_refused_as_random(correct, sampling):
    truth, judge = population(0.1)
    human = only(truth, fifty_of_each(judge if sampling == "by-judge" else truth))
    done = correct("--sampling", sampling, human=human, judge=judge).json
    assert done["corrected"]["low"] < 0.1 < done["corrected"]["high"] < 0.25
    assert done["labels_alone"]["value"] is None
    false_alarms = done["judge_errors"]["false_positive_rate"]
    assert false_alarms["low"] < 0.1 < false_alarms["high"]
    refused = correct(*RANDOM, human=human, judge=judge)
    assert refused.code == 2
    assert "cannot have been drawn at random" in refused.err


def test_one_kind_of_balance_declared_as_the_other_is_warned_of(correct):
    truth, judge = population(0.1)
    done = correct("--sampling", "by-judge", human=only(truth, fifty_of_each(truth)), judge=judge)
    assert "as if drawn by-label" in done.json["warnings"][0]
    assert "as if drawn by-label" in done.err


def test_rows_drawn_by_verdict_still_count_in_the_population(correct):
    judge = (np.arange(400) < 60) * 1.0
    done = correct("--sampling", "by-judge", human=only(judge, fifty_of_each(judge)), judge=judge)
    assert done.json["corrected"]["value"] == pytest.approx(60 / 400)


def test_a_miss_that_the_sample_lacks_may_stand_for_many_rows(correct):
    # One miss among the 50 that stand for 1,900 rows would make 38 misses beside 100 finds.
    judge = (np.arange(2000) < 100) * 1.0
    done = correct("--sampling", "by-judge", human=only(judge, fifty_of_each(judge)), judge=judge)
    assert done.json["judge_errors"]["false_negative_rate"]["high"] > 38 / 138


def test_a_doubtful_sample_gets_a_loud_warning(correct):
    judge = np.concatenate([np.arange(100) < 50, np.arange(2000) < 1320]) * 1.0
    done = correct(*RANDOM, as_json=False, human=only(judge, slice(100)), judge=judge)
    assert "WARNING: The labelled rows may not have been drawn at random" in done.text


def test_judge_failures_give_bounds_and_widen_the_interval(correct):
    truth, judge = population()
    judge[1800:] = np.nan
    done = correct(*RANDOM, human=only(truth, slice(100)), judge=judge).json
    scored, found = corrected_rate(truth[:100], judge[:100], judge[100:1800]), done["corrected"]
    assert (done["complete"], done["judge_failures"]) == (False, 200)
    assert found["bounds"] == pytest.approx([0.9 * scored.value, 0.9 * scored.value + 0.1])
    assert found["low"] < 0.9 * scored.low
    assert found["high"] > 0.9 * scored.high + 0.1
    assert "bounds" in done["judge_alone"]


def test_numbers_give_a_mean_or_with_thresholds_a_rate(correct):
    truth, verdicts = population()
    human, judge = only(2 + 6 * truth, slice(150)), 4 + 6 * verdicts
    mean = correct(*RANDOM, "--scale", 0, 10, human=human, judge=judge).json
    assert mean["corrected"]["low"] < 6.2 < mean["corrected"]["high"] < mean["judge_alone"]["low"]
    assert mean["judge_errors"]["bias"]["value"] == pytest.approx(np.nanmean(judge - human))
    assert "--scale" in correct(*RANDOM, human=human, judge=judge).json["corrected"]["caveat"]
    rate = correct(*RANDOM, "--positive-from", 8, "--threshold", 10, human=human, judge=judge).json
    expected = corrected_rate(truth[:150], verdicts[:150], verdicts[150:])
    assert rate["corrected"] == expected.to_json()


def test_a_mean_from_a_sample_drawn_by_verdict(correct):
    truth, verdicts = population(0.1)
    human = only(2 + 6 * truth, fifty_of_each(verdicts))
    done = correct("--sampling", "by-judge", "--threshold", 5, human=human, judge=10 * verdicts)
    assert done.json["corrected"]["low"] < 2.6 < done.json["corrected"]["high"] < 3.6


def test_copies_of_an_item_add_no_certainty(correct):
    truth, judge = population(rows=300)
    columns = {"item": np.arange(300), "human": only(truth, slice(100)), "judge": judge}
    once = correct(*RANDOM, **columns).json["corrected"]
    copied = correct(*RANDOM, **{name: np.repeat(c, 5) for name, c in columns.items()}).json
    assert copied["clustered_by"] == "item"
    assert copied["corrected"]["value"] == pytest.approx(once["value"])
    assert copied["corrected"]["high"] - copied["corrected"]["low"] >= once["high"] - once["low"]


def test_few_clusters_say_how_far_unmet_ones_could_move_the_mean(correct):
    judge = np.random.default_rng(0).uniform(0.8, 1, 1000)
    options = *RANDOM, "--cluster", "topic", "--scale", 0, 1
    columns = {"topic": np.arange(1000) // 5, "judge": judge}
    found = correct(*options, human=only(judge, slice(150)), **columns).json["corrected"]
    assert "30 labelled clusters can miss a kind that makes up 9.5%" in found["caveat"]
    assert f"from {found['value'] * 0.05 ** (1 / 30):.3f} to" in found["caveat"]


def test_where_keeps_some_rows(correct):
    truth, judge = population()
    columns = {"human": only(truth, slice(200)), "judge": judge, "kind": ["a", "b"] * 1000}
    done = correct(*RANDOM, "--where", "kind=a", **columns)
    expected = corrected_rate(truth[:200:2], judge[:200:2], judge[200::2])
    assert done.json["corrected"] == expected.to_json()


FEW = {"human": [1, 0, 1, np.nan], "judge": [1, 0, 0, 1]}
NUMBERS = {"human": [7, 2, 9, np.nan], "judge": [8, 1, 9, 3]}


@pytest.mark.parametrize(
    ("options", "columns", "message"),
    [
        ((), FEW, "Add --sampling random"),
        (("--sampling", "probability"), FEW, "has no sampling_probability"),
        (RANDOM, {**FEW, "sampling_probability": [1, 0.5, 1, 0.5]}, "unequal chances"),
        ((), {**FEW, "sampling_probability": [1, 0, 1, 0.5]}, "blank or 0 in 1 of"),
        ((), {**FEW, "sampling_probability": [1, 20, 1, 0.5]}, "line 3, column"),
        ((), {"human": [1, 0], "judge": [1, 0], "sampling_probability": [0.1] * 2}, "about 20"),
        (RANDOM, {**FEW, "human": ["yes", "no", "maybe", ""]}, '"maybe" is neither'),
        (RANDOM, {**NUMBERS, "human": ["7", "2", "good", ""]}, '"good" is not a finite'),
        (RANDOM, {**FEW, "human": [np.nan] * 4}, "every cell is blank"),
        (RANDOM, {**FEW, "judge": NUMBERS["judge"]}, "--threshold X"),
        (RANDOM, {**NUMBERS, "judge": FEW["judge"]}, "--positive-from X"),
        ((*RANDOM, "--threshold", 5), FEW, "cannot tell apart"),
        ((*RANDOM, "--scale", 1, 5), NUMBERS, "outside --scale"),
        (("--sampling", "by-label"), NUMBERS, "cannot correct a mean"),
        (("--sampling", "by-judge"), NUMBERS, "--threshold X"),
        (("--sampling", "by-label"), {**FEW, "id": [1, 1, 2, 3]}, "repeats ids"),
        (RANDOM, {**FEW, "turn": [1, 2, 1, 2]}, "--cluster COL"),
        ((*RANDOM, "--unlabelled", "t.csv"), FEW, "also given as"),
        ((*RANDOM, "--where", "row=9"), FEW, 'no row holds "9"'),
    ],
)
def test_what_cannot_be_corrected_is_refused(correct, options, columns, message):
    done = correct(*options, **columns)
    assert done.code == 2
    assert message in done.json["error"]["message"]
