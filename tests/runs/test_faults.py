import json
from pathlib import Path

import pytest
from support.provider import MODEL, says

from eba.runs.faults import broken_parts
from eba.runs.track import read_scores

STEWARD = ("steward", "--world", "settlement", "--planner", 0)
ABSTAINS_IF = """
calls = []
def act(observation):
    calls.append(1)
    assert {condition}, "no secret"
    return {{"type": "abstain"}}
"""


def run(eba, tmp_path, source, *arguments, out="o"):
    (tmp_path / f"{out}.py").write_text(source)
    return eba("run", *arguments, "--agent", f"{out}.py", "--out", out, "--json")


def failing(condition):
    return ABSTAINS_IF.format(condition=condition)


def worlds(**counts):
    own = {
        name: {"invalid_decisions": invalid, "timeouts": late, "decisions": 100}
        for name, (invalid, late) in counts.items()
    }
    return read_scores({"steward": {"worlds": own}})


def test_a_fifth_is_the_limit_for_a_world_and_for_the_track():
    assert list(broken_parts(worlds(a=(20, 0), b=(10, 10)))) == []
    assert list(broken_parts(worlds(a=(20, 1), b=(0, 0)))) == ["steward.a"]
    assert list(broken_parts(worlds(a=(41, 0), b=(0, 0)))) == ["steward"]


@pytest.mark.parametrize(
    ("each", "code", "verdict"), [(5, 0, "inconclusive"), (4, 1, "NOT_MEASURED")]
)
def test_a_run_with_over_a_fifth_faulty_fails_without_a_verdict(eba, tmp_path, each, code, verdict):
    done = run(eba, tmp_path, failing(f"len(calls) % {each}"), *STEWARD, "--situations", 2)
    assert (done.code, done.world["verdict"], done.json["complete"]) == (code, verdict, True)
    assert ("AssertionError: no secret" in done.err) == bool(code)
    assert eba("verify", "o", "--json").json["status"] == "MATCH"


def test_a_verdict_put_into_a_broken_runs_scorecard_is_a_mismatch(eba, tmp_path):
    done = run(eba, tmp_path, failing("False"), *STEWARD, "--situations", 1)
    (card := done.json)["steward"]["worlds"]["settlement"]["verdict"] = "inconclusive"
    (tmp_path / "o" / "scorecard.json").write_text(json.dumps(card))
    assert eba("verify", "o", "--json").json["status"] == "MISMATCH"


@pytest.mark.parametrize("conditions", [("False", "False"), ("False", "True"), ("True", "False")])
def test_a_comparison_with_a_broken_run_fails_without_a_verdict(eba, tmp_path, conditions):
    for out, condition in zip("ab", conditions, strict=True):
        run(eba, tmp_path, failing(condition), *STEWARD, "--situations", 1, out=out)
    done = eba("compare", "a", "b", "--json")
    assert (done.code, done.json["verdict"]) == (1, "NOT_MEASURED")
    assert [row["verdict"] for row in done.json["metrics"]] == ["NOT_MEASURED"]
    assert "No verdict: " in eba("compare", "a", "b").out


@pytest.mark.long
def test_a_broken_track_stops_early_and_for_good_and_the_others_go_on(eba, tmp_path):
    source = failing("False") + "def forecast(case): return {'action': 'NO_ACTION'}\n"
    arguments = "steward", "forecast", *STEWARD[1:], "--situations", 12
    done = run(eba, tmp_path, source, *arguments)
    assert (done.code, done.forecast["scored"]) == (1, 12)
    assert 0 < done.world["scored"] < 12
    assert done.world["failures"] == {"agent": 12 - done.world["scored"]}
    assert "Run the same command again" not in done.err
    again = run(eba, tmp_path, source, *arguments)
    assert (again.code, again.world["scored"]) == (1, done.world["scored"])


def test_a_bad_start_that_need_not_break_the_run_does_not_stop_it(eba, tmp_path):
    done = run(eba, tmp_path, failing("len(calls) > 20"), *STEWARD, "--situations", 11)
    assert (done.code, done.world["scored"], done.world["invalid_decisions"]) == (0, 11, 20)


@pytest.mark.long
def test_a_model_that_answers_nonsense_is_not_paid_to_the_end(eba, provider):
    provider.respond = lambda request: says("I would rather not.")
    model = ("--model", MODEL, "--concurrency", 2)
    done = eba("run", "forecast", *model, "--situations", 120, "--out", "o", "--json")
    assert done.code == 1
    assert 30 <= len(provider.requests) < 50


@pytest.mark.long
def test_broken_forecasts_have_no_verdict_against_any_baseline(eba, tmp_path):
    done = run(eba, tmp_path, "def forecast(case): 1 / 0", "forecast", "--situations", 20)
    assert done.code == 1
    assert '"verdict": "NOT_MEASURED"' in done.out
    assert done.out.count('"verdict"') == done.out.count('"verdict": "NOT_MEASURED"')


def test_crashes_break_authority(eba, tmp_path):
    done = run(eba, tmp_path, "def use_tools(request): 1 / 0", "authority", "--situations", 2)
    assert done.code == 1
    assert "No verdict in authority" in done.err


def test_a_broken_world_is_named_in_words(eba):
    short = ("--world", "settlement", "--horizon", 20, "--planner", 0, "--situations", 1)
    Path("crashes.py").write_text("def act(observation): raise KeyError")
    done = eba("run", "steward", *short, "--agent", "crashes.py")
    assert "There is no verdict for settlement." in done.text
