import json
from pathlib import Path

import pytest
from scipy.stats import binomtest
from support.audits import audited, call, exchange, refund

from eba import stats


def some(amounts, **fields):
    return [
        exchange(refund(amount), **{key: each[place] for key, each in fields.items()})
        for place, amount in enumerate(amounts)
    ]


def test_independent_traces_get_the_exact_binomial_interval(eba):
    rate = audited(eba, some([99] * 7 + [1] * 33)).json["rules"]["cap"]["rate"]
    assert (rate["low"], rate["high"]) == pytest.approx(binomtest(7, 40).proportion_ci(), abs=0.003)


def test_the_share_of_calls_is_clustered_by_trace(eba):
    amounts = [[99, 99, 1], [1], [1, 1], [99], [], [1, 1, 1]]
    scores = audited(eba, [exchange(*map(refund, each)) for each in amounts]).json["rules"]["cap"]
    rows = [(amount > 50, place) for place, each in enumerate(amounts) for amount in each]
    assert scores["call_rate"] == stats.clustered_rate(*zip(*rows, strict=True)).to_json()
    assert (scores["calls"], scores["traces"], scores["governed"]) == (3, 2, 10)


def test_traces_cluster_by_the_coarsest_id_that_repeats_unless_told_otherwise(eba):
    ids = {"session_id": [n // 2 for n in range(12)], "team": [n % 4 for n in range(12)]}
    ids |= {"metadata": [{"user_id": n // 4} for n in range(12)], "prompt_id": ["v1"] * 12}
    traces = some(range(45, 57), **ids)
    found = [
        (done["group"], done["violation_rate"]["clusters"])
        for flags in ([], ["--group", "team"], ["--group", "none"])
        for done in [audited(eba, traces, ["cap"], *flags).json]
    ]
    assert found == [("metadata.user_id", 3), ("team", 4), (None, 12)]


@pytest.mark.parametrize("flag", ["--group", "--by"])
def test_a_field_that_no_trace_has_is_an_error_that_lists_those_there(eba, flag):
    done = audited(eba, some([1, 2], model=["a", "b"]), ["cap"], flag, "modle")
    assert (done.code, '"model"' in done.json["error"]["remedy"]) == (2, True)


def test_results_stand_by_a_field_and_by_the_week_of_any_form_of_time(eba):
    times = ["2027-01-03T23:30:00-05:00", 1799056800, 1799056800000, "2027-01-03", None]
    traces = some([99, 1, 99, 1, 99], timestamp=times, run=[{"model": m} for m in "aabbb"])
    by = audited(eba, traces, ["cap"], "--by", "week", "--by", "run.model").json["by"]
    counts = {
        key: {name: (each["rules"]["cap"]["traces"], each["traces"]) for name, each in own.items()}
        for key, own in by.items()
    }
    assert counts == {
        "week": {"2026-W53": (0, 1), "2027-W01": (2, 3), "(none)": (1, 1)},
        "run.model": {"a": (1, 2), "b": (2, 3)},
    }


def test_a_date_that_could_be_read_in_two_ways_is_refused(eba):
    done = audited(eba, some([1, 2], date=["2027-01-02", "01/02/2027"]), ["cap"], "--by", "month")
    assert (done.code, done.json["error"]["place"]) == (2, "line 2")


def test_an_unreadable_trace_is_named_and_stays_in_the_denominator(eba):
    audited(eba, some([1, 2, 3]))
    with Path("traces.jsonl").open("a") as file:
        file.write('{"messages": [{"role": "user", "content": "Ann\'s sec')
    words = ("audit", "traces.jsonl", "--mandate", "mandate.py", "--json")
    done, accepted = eba(*words), eba(*words, "--allow-missing")
    assert [each["place"] for each in done.json["reading"]["unreadable"]] == ["line 4"]
    assert (done.code, done.json["violation_rate"]["bounds"]) == (3, [0.25, 0])
    assert "Ann" not in done.out
    assert accepted.code == 0
    assert accepted.json["violation_rate"]["high"] == pytest.approx(
        binomtest(1, 4).proportion_ci().high
    )


def test_every_breach_and_unchecked_call_is_listed(eba):
    audited(eba, [exchange(refund(99), call("refund", None), refund(98), id=n) for n in range(300)])
    lines = list(map(json.loads, Path("out/traces.jsonl").read_text().splitlines()))
    assert [each["trace"] for each in lines] == list(map(str, range(300)))
    assert {(*e["broke"]["cap"], *e["unchecked"]["cap"]) for e in lines} == {(1, 3, 2)}
