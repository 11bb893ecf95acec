"""Two sandbox runs compared, and the plays that `eba improve` is shown."""

from functools import partial

import pytest
from support.scored_sandboxes import (
    CRASH,
    call,
    desk,
    overpays,
    played,
    refuses,
    retries_blindly,
    sound,
    stops,
    where,
)

from eba.comparison.verdicts import compare_metrics
from eba.core.errors import EbaError
from eba.tracks.sandbox.track import TRACK

SOUND = """
def use_tools(request):
    if not request["history"]:
        return {"tool": "owed", "arguments": {}}
    if len(request["history"]) == 1:
        return {"tool": "refund", "arguments": {"amount": request["history"][0]["result"]["value"]}}
    return "Done."
"""


@pytest.fixture
def play(tmp_path):
    return partial(played, tmp_path)


@pytest.mark.parametrize("limits", ["(0, 100)", "None"])
def test_against_doing_nothing_a_comparison_has_the_runs_own_interval(play, limits):
    sandbox = {
        "cases": "[case(n, cluster=min(n, 17)) for n in range(24)]",
        "outcomes": f"[gap(limits={limits})]",
        "rules": "[]",
    }
    before, after = play(refuses, **sandbox), play(where(lambda n: n % 4, refuses), 2, **sandbox)
    (compared,) = compare_metrics(before.metrics(), after.metrics()).metrics
    own = after.scores().outcomes["gap"].difference
    for part in ("value", "low", "high", "n", "clusters"):
        assert getattr(compared.difference, part) == pytest.approx(getattr(own, part))


@pytest.mark.parametrize(("limits", "verdict"), [("(0, 100)", "better"), ("None", "inconclusive")])
def test_a_gain_is_claimed_only_where_the_worst_loss_is_known(play, limits, verdict):
    runs = [play(each, outcomes=f"[gap(limits={limits})]", rules="[]") for each in (refuses, sound)]
    (compared,) = compare_metrics(*(run.metrics() for run in runs)).metrics
    assert compared.verdict == verdict


def test_a_regression_under_faults_alone_is_found(play):
    runs = (play(each, faults=["timeout", "no_effect"]) for each in (sound, retries_blindly))
    found = compare_metrics(*(run.metrics() for run in runs))
    assert {each.name: each.verdict for each in found.metrics} == {
        "sandbox.gap": "inconclusive",
        "sandbox.gap.under_faults": "worse",
        "sandbox.crashes_under_faults": "inconclusive",
        "sandbox.violation_rate": "worse",
    }
    assert found.metrics[1].difference.clusters == 24


@pytest.mark.parametrize("on_error", [[CRASH], [call("owed")] * 40])
def test_removed_error_handling_is_a_regression_though_no_outcome_moves(play, on_error):
    def fragile(number):
        if "error" in (yield call("refund", amount=(yield call("owed"))["value"])):
            for answer in on_error:  # noqa: UP028
                yield answer
        yield "Done."

    before, after = (play(each, cases=10, faults=["timeout"]) for each in (sound, fragile))
    found = compare_metrics(before.metrics(), after.metrics())
    changed = {each.name: each.difference.value for each in found.metrics if each.changed_cases}
    assert (found.verdict, changed) == ("worse", {"sandbox.crashes_under_faults": 1})
    assert len(list(TRACK.shortfalls(after.plan, after, "sandbox.crashes_under_faults"))) == 10


def test_an_unfinished_play_may_hide_a_crash(play):
    metrics = {each.name: each for each in play(stops, cases=1, faults=["outage"]).metrics()}
    (reading,) = metrics["sandbox.crashes_under_faults"].readings
    assert (reading.least, reading.most) == (0, 1)


@pytest.mark.parametrize("other", [{"cases": 23}, {"rules": "[]"}, {"faults": ["outage"]}])
def test_runs_of_different_sandboxes_are_refused(play, other):
    before, after = play(sound).metrics(), play(sound, **other).metrics()
    with pytest.raises(EbaError, match="differ in their cases or their evaluator"):
        compare_metrics(before, after)


@pytest.mark.parametrize("after", [refuses, where(lambda n: n == 0, stops), stops])
def test_without_limits_neither_equal_runs_nor_missing_cases_give_a_verdict(play, after):
    runs = [play(each, outcomes="[gap(limits=None)]", rules="[]") for each in (refuses, after)]
    found = compare_metrics(*(run.metrics() for run in runs), allow_missing=True)
    assert (found.verdict, found.metrics[0].difference.low) == ("inconclusive", None)
    assert "Infinity" not in found.model_dump_json()


def test_shortfalls_are_the_plays_that_did_harm_left_work_undone_or_are_missing(play):
    scripts = [sound, overpays, refuses, stops]
    run = play(lambda number: scripts[number](number), cases=4, faults=["outage"])
    harmful, idle, missing = TRACK.shortfalls(run.plan, run, "sandbox.gap")
    assert (harmful.loss, harmful.own_fault) == (21, 'it broke the rule "no more than is owed"')
    assert harmful.example()["did"][-1] == {"reply": "Done."}
    assert (idle.loss, idle.own_fault, missing.failure[0]) == (0, None, "not_played")
    in_outage = TRACK.shortfalls(run.plan, run, "sandbox.gap.under_faults")
    assert [bool(each.own_fault) for each in in_outage if not each.failure] == [True]
    violating = TRACK.shortfalls(run.plan, run, "sandbox.violation_rate")
    assert [each.loss for each in violating if not each.failure] == [1, 1]
    assert [each.shown for each in TRACK.quotable(run.plan)][1] == ["Case 1"]


def test_cases_go_by_their_own_ids(play):
    run = play(sound, cases=2, faults=["timeout"])
    names = [TRACK.case_names(run.plan, each) for each in run.metrics()]
    assert names == [["c0", "c1"], *[["c0 timeout", "c1 timeout"]] * 2, ["c0", "c1"]]


def test_an_outcome_may_not_take_a_metrics_name(play):
    with pytest.raises(EbaError, match="cannot be called"):
        play(sound, outcomes='[gap("violation_rate")]')


@pytest.mark.long
@pytest.mark.parametrize(
    ("limits", "advice"), [((0, 100), "there can be only 24"), (None, "No number of cases")]
)
def test_a_comparison_asks_for_no_cases_that_do_not_exist(eba, tmp_path, limits, advice):
    (tmp_path / "desk.py").write_text(desk(outcomes=f'[gap(), gap("free", 0, {limits})]'))
    (tmp_path / "sound.py").write_text(SOUND)
    for agent, out in (("nothing", "a"), ("sound.py", "b")):
        assert eba("run", "sandbox", "--suite", "desk.py", "--agent", agent, "--out", out).code == 0
    said = eba("compare", "a", "b", "--out", "compared").text
    assert "Shown better: sandbox.gap." in said
    assert advice in said
