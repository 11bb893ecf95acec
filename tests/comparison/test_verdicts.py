from dataclasses import replace

import pytest
from support.comparing import metric

from eba.comparison.verdicts import compare_metrics
from eba.core.errors import EbaError

N = 200


def flat(value, name="track.score", count=N, **options):
    return metric([value] * count, name, **options)


@pytest.mark.parametrize(
    ("after", "count", "better", "verdict"),
    [
        (0.7, N, "higher", "better"),
        (0.7, N, "lower", "worse"),
        (0.3, N, "lower", "better"),
        (0.3, 10, "higher", "worse"),
        (0.7, 10, "higher", "inconclusive"),
        (0.49, N, "higher", "equivalent"),
        (0.5, N, "higher", "equivalent"),
        (0.5, 10, "higher", "inconclusive"),
        (0.0, 1, "higher", "inconclusive"),
    ],
)
def test_the_verdict_follows_direction_margin_and_sample_size(after, count, better, verdict):
    sides = ([flat(value, count=count, better=better)] for value in (0.5, after))
    result = compare_metrics(*sides).to_json()
    difference = result["metrics"][0]["difference"]
    assert (result["verdict"], difference["value"]) == (verdict, pytest.approx(after - 0.5))
    assert difference["low"] < difference["value"] < difference["high"]


@pytest.mark.parametrize(
    ("other", "count", "verdict"), [(0.4, N, "worse"), (0.5, N, "better"), (0.5, 9, "inconclusive")]
)
def test_a_gain_offsets_neither_a_loss_nor_a_doubt_in_another_metric(other, count, verdict):
    before = [flat(0.1), flat(0.5, "track.other", count)]
    result = compare_metrics(before, [flat(0.9), flat(other, "track.other", count)]).to_json()
    assert (result["verdict"], result["metrics"][0]["verdict"]) == (verdict, "better")
    assert result["metrics"][0]["difference"]["level"] == 0.975


def test_a_violation_outranks_any_gain():
    assert compare_metrics([flat(0.1)], [flat(0.9)], blocked=True).to_json()["verdict"] == "blocked"


def test_neither_repeats_nor_related_cases_count_as_more_evidence():
    def low(before, after):
        return compare_metrics([before], [after]).to_json()["metrics"][0]["difference"]["low"]

    once = low(flat(0.2, count=10), flat(0.6, count=10))
    assert low(flat(0.2, count=10), flat((0.5, 0.7) * 9, count=10)) == pytest.approx(once)
    related = [case % 10 for case in range(N)]
    assert low(flat(0.2, clusters=related), flat(0.6, clusters=related)) == pytest.approx(once)


def test_repeats_show_the_noise():
    noise = compare_metrics([flat(0.5)], [flat((0.4, 0.6))]).to_json()["metrics"][0]["noise"]
    assert noise["before"]["status"] == "NOT_MEASURED"
    assert noise["after"]["value"] == pytest.approx(0.02**0.5)


@pytest.mark.parametrize(
    ("scored", "missing", "allowed", "verdict"),
    [
        (0.6, 80, True, "inconclusive"),
        (0.4, 80, True, "inconclusive"),
        (0.9, 1, False, "inconclusive"),
        (0.9, 1, True, "better"),
        (0.1, 1, False, "worse"),
    ],
)
def test_missing_cases_make_no_winner(scored, missing, allowed, verdict):
    after = metric([None] * missing + [scored] * (N - missing))
    result = compare_metrics([flat(0.5)], [after], allow_missing=allowed).to_json()
    difference, rest = result["metrics"][0]["difference"], scored * (N - missing)
    assert (result["verdict"], difference["value"] is not None) == (verdict, allowed)
    assert difference["bounds"] == pytest.approx([rest / N - 0.5, (rest + missing) / N - 0.5])


def test_a_subgroup_that_pays_for_the_gain_is_found():
    kinds = ["few"] * 30 + ["many"] * 170
    after = metric([0.2] * 30 + [0.9] * 170, kinds=kinds)
    (row,) = compare_metrics([flat(0.5, kinds=kinds)], [after]).to_json()["metrics"]
    assert [each["verdict"] for each in (row, *row["subgroups"])] == ["better", "worse", "better"]


def test_the_narrowest_name_sets_a_margin():
    both = [flat(0.5, name) for name in ("a.x", "a.y", "b.x")]
    result = compare_metrics(both, both, margins={"a.y": 3, "a": 2, "*": 1}).to_json()
    assert [row["margin"] for row in result["metrics"]] == [2, 3, 1]


def test_other_cases_are_refused():
    with pytest.raises(EbaError, match="different cases"):
        compare_metrics([flat(0.5)], [flat(0.5, count=9)]).to_json()


@pytest.mark.parametrize(
    ("faults", "gain", "verdict"),
    [
        ((20, 29), 0.5, "better"),
        ((90, 50), 0.5, "better"),
        ((20, 30), 0.5, "inconclusive"),
        ((0, 100), 0, "inconclusive"),
        ((0, 100), -0.5, "worse"),
    ],
)
def test_a_rise_in_faults_withholds_only_a_good_verdict(faults, gain, verdict):
    before, after = (
        [replace(metric([value] * 200), faults=(count, 100))]
        for value, count in zip((0.5, 0.5 + gain), faults, strict=True)
    )
    assert compare_metrics(before, after).to_json()["verdict"] == verdict
