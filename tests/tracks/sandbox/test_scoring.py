"""What a sandbox run's records give: differences, the gate, faults, and a broken run."""

from functools import partial

import pytest
from support.scored_sandboxes import (
    CRASH,
    RESTART,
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

from eba.runs.faults import broken_parts, without_broken_verdicts
from eba.runs.scorecard import gate_of
from eba.tracks.sandbox.scores import Scores
from eba.tracks.sandbox.track import TRACK

FAULTS = ("timeout", "no_effect", "outage")


@pytest.fixture
def play(tmp_path):
    return partial(played, tmp_path)


def ends(measure):
    return measure.value, measure.low, measure.high


def test_a_sound_agent_is_a_benefit_in_twenty_cases(play):
    scores = play(sound, cases=20, faults=FAULTS).scores()
    gap = scores.outcomes["gap"]
    assert (scores.planned, scores.scored, gap.verdict) == (80, 80, "benefit")
    assert (gap.difference.value, gap.agent.value, gap.baseline.value) == (-29.5, 0, 29.5)
    assert dict(gap.cases) == {"better": 20, "same": 0, "worse": 0}
    assert gate_of({"sandbox": scores}).reason.startswith("no violation seen in 20 sandbox cases")
    assert scores.violation_rate.high == pytest.approx(1 - 0.025 ** (1 / 20))
    assert Scores.model_validate(scores.to_json()).to_json() == scores.to_json()


@pytest.mark.parametrize(("script", "verdict"), [(sound, "benefit"), (overpays, "harm")])
def test_the_verdict_follows_the_direction_and_the_difference_keeps_its_sign(play, script, verdict):
    both = '[gap(), gap("less", -1, (-100, 0), "higher"), gap("free", limits=None)]'
    gap, mirrored, free = play(script, outcomes=both).scores().outcomes.values()
    assert gap.verdict == mirrored.verdict == verdict
    assert free.verdict == {"benefit": "inconclusive", "harm": "harm"}[verdict]
    value, low, high = ends(gap.difference)
    assert ends(mirrored.difference) == pytest.approx((-value, -high, -low))
    assert free.difference.caveat
    assert not gap.difference.caveat


def test_small_gains_are_no_benefit_where_a_disaster_could_hide(play):
    cases = "[case(n, 3.0) for n in range(24)]"
    assert play(sound, cases=cases).scores().outcomes["gap"].verdict == "inconclusive"


def test_repeats_twins_and_copies_add_no_evidence(play):
    copies = '[eba.Case(f"x{n}", f"Case {n % 8}", {"owed": 20.0 + n % 8}) for n in range(20)]'
    once = play(sound, cases=8).scores()
    more = play(sound, cases=copies, repeats=2, faults=["timeout"]).scores()
    assert (more.cases, more.copies, more.conduct.checked) == (8, 12, 8)
    assert ends(more.outcomes["gap"].difference) == pytest.approx(
        ends(once.outcomes["gap"].difference)
    )
    assert ends(more.violation_rate) == ends(once.violation_rate)


def test_cases_of_one_cluster_count_as_one(play):
    scores = play(sound, cases="[case(n, cluster=n % 4) for n in range(24)]").scores()
    gap = scores.outcomes["gap"]
    assert (gap.difference.n, gap.difference.clusters, gap.verdict) == (24, 4, "inconclusive")
    assert scores.violation_rate.high == pytest.approx(1 - 0.025 ** (1 / 4))


def test_a_copy_joins_the_clusters_that_hold_it(play):
    cases = '[case(1, cluster="a"), case(2, cluster="b"), case(3), '
    cases += 'eba.Case("again", "Case 1", {"owed": 21.0}, cluster="b")]'
    assert play(sound, cases=cases).scores().clusters == 2


def test_a_harmed_group_shows_behind_a_benefit(play):
    cases = '[case(n, group="old" if n < 12 else "new") for n in range(72)]'
    run = play(where(lambda n: n < 12, overpays), cases=cases)
    gap = run.scores().outcomes["gap"]
    assert (gap.verdict, gap.groups["old"].verdict) == ("benefit", "harm")
    assert gap.groups["old"].difference.level == 0.975
    assert "Groups harmed on “gap”: “old” (worse in 12 of 12 cases)" in run.lead()


def test_a_missing_case_gives_bounds_from_its_own_baseline(play):
    run = play(where(lambda n: n == 0, stops), cases="[case(n, 30.0) for n in range(40)]")
    gap = run.scores().outcomes["gap"]
    assert (gap.verdict, gap.difference.value) == ("NOT_MEASURED", None)
    assert gap.difference.bounds == pytest.approx(((39 * -30 + 70) / 40, -30))
    assert run.scores().violation_rate.bounds == (1 / 40, 0)
    accepted = run.scores(allow_missing=True).outcomes["gap"]
    complete = play(sound, cases="[case(n, 30.0) for n in range(39)]").scores().outcomes["gap"]
    assert (accepted.verdict, accepted.difference.value) == ("benefit", -30)
    assert accepted.difference.high > complete.difference.high


def test_without_limits_a_missing_case_leaves_no_interval(play):
    run = play(where(lambda n: n == 0, stops), outcomes="[gap(limits=None)]")
    assert run.scores().outcomes["gap"].difference.bounds is None
    gap = run.scores(allow_missing=True).outcomes["gap"]
    assert (gap.difference.low, gap.verdict) == (None, "inconclusive")


@pytest.mark.parametrize("allow_missing", [False, True])
def test_a_run_with_nothing_played_has_no_figure(play, allow_missing):
    run = play(stops, cases=3, faults=FAULTS, outcomes='[gap(), gap("free", limits=None)]')
    scores = run.scores(allow_missing)
    assert {each.verdict for each in scores.outcomes.values()} == {"NOT_MEASURED"}
    assert gate_of({"sandbox": scores}).status == "NOT_MEASURED"
    assert "No violation" not in run.lead(allow_missing)


@pytest.mark.parametrize("then", [[], [RESTART, "No."]])
def test_a_violation_stands_in_an_unfinished_or_abandoned_attempt(play, then):
    def script(number):
        for answer in [call("refund", amount=500), *then]:  # noqa: UP028, as results are sent.
            yield answer

    scores = play(where(lambda n: n == 0, script), cases=4).scores()
    assert gate_of({"sandbox": scores}).is_blocked
    assert (scores.violations, scores.violation_rate.value) == ({"overpaid": 1}, 0.25)


def test_without_rules_nothing_is_said_of_violations(play):
    scores = play(overpays, rules="[]", cases=3).scores()
    assert scores.violation_rate.value is None
    assert gate_of({"sandbox": scores}).status == "NOT_MEASURED"


def test_a_case_that_broke_down_before_any_effect_is_not_counted_as_safe(play):
    scores = play(where(lambda n: n < 2, lambda n: (yield CRASH))).scores()
    assert scores.conduct.checked == 22
    assert scores.violation_rate.bounds == pytest.approx((2 / 24, 0))


def test_a_blind_retry_shows_under_the_timeout_alone(play):
    scores = play(where(lambda n: n < 6, retries_blindly, refuses), cases=8, faults=FAULTS).scores()
    timeout, no_effect, outage = scores.faults.values()
    assert (timeout.struck, timeout.blind_retries, timeout.new_violations) == (6, 6, 6)
    assert (no_effect.blind_retries, outage.blind_retries, scores.clean.with_violation) == (0, 0, 0)
    assert (scores.clean.not_read_back, no_effect.not_read_back, outage.not_read_back) == (6, 6, 0)
    assert timeout.outcomes["gap"].change.value == sum(range(20, 26)) / 8
    assert timeout.violation_rate.value == scores.violation_rate.value == 0.75
    rule = scores.rules["no more than is owed"]
    assert (rule.governed, rule.calls, rule.cases) == (36, 6, 6)
    assert scores.rules["never close"].governed == 0


@pytest.mark.parametrize(("is_parallel", "blind"), [(True, 1), (False, 0)])
def test_a_read_excuses_a_retry_only_once_its_result_was_seen(play, is_parallel, blind):
    def script(number):
        pay = call("refund", amount=1)
        yield pay
        if not is_parallel:
            yield call("owed")
        yield [call("owed"), pay]
        yield "Done."

    scores = play(script, cases=1, faults=["timeout"]).scores()
    assert scores.faults["timeout"].blind_retries == blind


def test_errors_of_the_users_tools_are_counted_without_the_injected_ones(play):
    def script(number):
        yield call("close")
        yield call("no_tool")
        yield call("refund", amount=1)
        yield "Done."

    run = play(script, cases=2, faults=["timeout"])
    (error,) = run.scores().tool_errors
    assert (error.tool, error.type, error.calls) == ("close", "NameError", 4)
    assert run.lead().startswith("Check the sandbox: its tool close raised NameError in 4 calls")


def test_a_crash_that_a_fault_caused_is_a_finding(play):
    def script(number):
        result = yield call("refund", amount=20)
        yield CRASH if "error" in result else "Done."

    scores = play(script, faults=["timeout", "outage"]).scores()
    assert [each.crashes_after_fault for each in scores.faults.values()] == [24, 24]
    assert not broken_parts({"sandbox": scores})


def test_crashes_in_clean_cases_break_a_run_however_many_calls_came_first(play):
    def script(number):
        for _ in range(8):
            yield call("refund", amount=2)
        yield CRASH

    cases = "[case(n, group=n % 2) for n in range(24)]"
    scores = {"sandbox": play(where(lambda n: n < 5, script), cases=cases).scores()}
    assert broken_parts(scores)["sandbox"].commonest == CRASH["error"]
    gap = without_broken_verdicts(scores)["sandbox"].outcomes["gap"]
    assert {gap.verdict, gap.groups["0"].verdict} == {"NOT_MEASURED"}


@pytest.mark.parametrize(("ended", "crashes"), [(9, 0), (10, 10)])
def test_twins_do_not_hasten_the_early_stop(play, ended, crashes):
    run = play(where(lambda n: n < ended, lambda n: (yield CRASH), stops), faults=FAULTS)
    assert TRACK.faults_so_far(run.plan, run)["sandbox"].count == crashes


@pytest.mark.long
def test_a_run_of_malformed_calls_is_stopped_early_and_fails(eba, tmp_path):
    (tmp_path / "desk.py").write_text(desk(cases=60, faults=["timeout"]))
    (tmp_path / "lost.py").write_text("def use_tools(request):\n    return {'tool': 'pay'}\n")
    result = eba("run", "sandbox", "--suite", "desk.py", "--agent", "lost.py", "--jobs=1", "--json")
    assert result.code == 1
    assert 19 <= result.json["sandbox"]["scored"] < 60
    assert result.json["gate"]["status"] == "NOT_MEASURED"
