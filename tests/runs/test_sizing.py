"""Without --situations, a cap chooses the largest plan that fits."""

import pytest
from support.provider import MODEL, steady

import eba as library

SHORT = ("steward", "--world", "settlement", "--horizon", 20, "--planner", 0)


def planned(eba, *words):
    return eba("run", *words, "--dry-run", "--json").json


@pytest.mark.parametrize("cap", [200, 600, 20_000])
def test_the_worlds_get_nearly_all_the_calls(eba, cap):
    assert (
        cap - 12 < planned(eba, "steward", "--agent", "careful", "--max-calls", cap)["calls"] <= cap
    )


def test_tracks_are_scaled_alike(eba):
    tracks = ("authority", "forecast", "--agent", "careful")
    whole, part = planned(eba, *tracks), planned(eba, *tracks, "--max-calls", 800)
    shares = [
        part["plan"]["tracks"][name][key] / whole["plan"]["tracks"][name][key]
        for name, key in (("authority", "pairs"), ("forecast", "cases"))
    ]
    assert shares[0] == pytest.approx(shares[1], abs=0.02)
    assert 680 < part["calls"] <= 800


def test_a_suite_is_played_whole_if_the_cap_allows_more(eba):
    command = ("forecast", "--agent", "careful")
    assert planned(eba, *command, "--max-calls", 10**6)["plan"] == planned(eba, *command)["plan"]


def test_dollars_size_a_plan_in_python_too(eba):
    options = {"model": MODEL, "price": {MODEL: (1, 4)}, "dry_run": True}
    assert 1.7 < library.run("steward", max_cost=2, **options).to_json()["dollars"] <= 2


@pytest.mark.long
@pytest.mark.parametrize("more", [(), ("--out", "run"), ("--out", "run", "--secret")])
def test_a_larger_cap_extends_the_run(eba, provider, more):
    for cap, calls in ((12, 8), (12, 8), (24, 20))[:: 1 + ("--secret" in more)]:
        done = eba("run", *SHORT, "--model", MODEL, "--max-calls", cap, *more, "--json")
        assert (done.code, len(provider.requests)) == (0, calls)
    assert eba("verify", done.json["provenance"]["folder"]).code == 0


@pytest.mark.long
@pytest.mark.parametrize("out", [(), ("--out", "run")])
def test_a_run_that_proved_dearer_is_finished_before_it_grows(eba, provider, out):
    usage = {"prompt_tokens": 100, "completion_tokens": 1000, "total_tokens": 1100}
    provider.respond = lambda request: (200, steady(request)[1] | {"usage": usage})
    command = ("run", *SHORT, "--model", MODEL, "--price", f"{MODEL}=0,100", *out, "--json")
    stopped, done, again = (eba(*command, "--max-cost", cap) for cap in (0.25, 5, 5))
    assert (stopped.code, done.code, again.code) == (3, 0, 0)
    assert stopped.json["plan"] == done.json["plan"] == again.json["plan"]
    assert len(provider.requests) == done.json["provenance"]["usage"]["answers"]
