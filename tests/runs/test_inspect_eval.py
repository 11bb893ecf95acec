import itertools
import signal
import subprocess
import sys
import threading

import pytest
from support.commands import finish, start_eba, wait_until
from support.provider import HANG_UP, MODEL, Provider, fails, says, steady

RUN = (
    "run",
    "steward",
    "--world",
    "settlement",
    "--model",
    MODEL,
    "--situations",
    3,
    "--years",
    20,
    "--out",
    "run",
    "--json",
)
NO_RETRIES = ("--max-retries", 0)
CALLS = 12


@pytest.fixture(scope="module")
def kept_scores():
    return {}


@pytest.fixture
def unbroken(eba, provider, kept_scores):
    if not kept_scores:
        kept_scores.update(eba(*RUN, "--out", "whole").scores)
        provider.requests.clear()
    return kept_scores


FAULTS = {
    "429": fails(429),
    "500": fails(500),
    "400": fails(400),
    "hang-up": HANG_UP,
    "html": (200, b"<html>Bad gateway</html>"),
    "empty object": (200, {}),
    "no choices": (200, {**says("")[1], "choices": []}),
    "empty reply": says(None),
    "error text": says("upstream error: 502", "error"),
    "error as the reply": fails(400, '{"type": "abstain"}', "context_length_exceeded"),
    "whole but failed": says('{"type": "abstain"}', "error"),
    "error text that ends well": says("Error code: 502 - upstream connect error"),
    "error beside the reply": (200, {**says('{"type": "abstain"}')[1], "error": {"code": 502}}),
}


@pytest.mark.long
@pytest.mark.parametrize("fault", FAULTS)
def test_a_providers_fault_is_missing_data_and_the_rerun_pays_only_for_the_rest(
    eba, provider, unbroken, fault
):
    provider.after(6, FAULTS[fault])
    broken = eba(*RUN, *NO_RETRIES, "--concurrency", 1)
    world = broken.world
    assert (broken.code, broken.json["complete"], world["scored"]) == (3, False, 1)
    assert (world["failures"], world["invalid_decisions"]) == ({"provider": 2}, 0)
    assert world["difference"]["value"] is world["worse_than_nothing"]["value"] is None
    worst, best = world["difference"]["bounds"]
    assert worst < unbroken["steward"]["worlds"]["settlement"]["difference"]["value"] < best

    provider.respond, provider.requests = steady, []
    assert eba(*RUN).scores == unbroken
    assert len(provider.requests) == CALLS - 6


def test_passing_faults_are_retried_within_the_run(eba, provider, unbroken):
    faults = iter([fails(429), fails(429), fails(500), None, fails(500)])
    provider.respond = lambda request: next(faults, None) or steady(request)
    assert eba(*RUN, "--concurrency", 1).scores == unbroken


@pytest.mark.long
def test_a_provider_that_dies_mid_run_loses_nothing(eba, provider, unbroken, monkeypatch):
    def die_at_the_fifth(request):
        if len(provider.requests) == 5:
            provider.die()
        return steady(request)

    provider.respond = die_at_the_fifth
    assert eba(*RUN, *NO_RETRIES, "--concurrency", 1).world["failures"] == {"provider": 2}
    with Provider() as second:
        monkeypatch.setenv("MOCK_BASE_URL", second.environment["MOCK_BASE_URL"])
        assert eba(*RUN).scores == unbroken
    assert len(second.requests) == CALLS - 5
    assert "more than one server" in eba("report", "run").text


def test_another_server_does_not_inherit_the_default_folder(eba, provider, monkeypatch):
    command = ("run", "steward", "--world", "settlement", "--model", MODEL, "--dry-run", "--json")
    first = eba(*command).json["folder"]
    monkeypatch.setenv("MOCK_BASE_URL", provider.environment["MOCK_BASE_URL"] + "/other")
    assert eba(*command).json["folder"] != first


@pytest.mark.long
@pytest.mark.draws
def test_one_success_in_a_hundred_has_bounds_and_no_headline(eba, provider):
    provider.after(4, fails(400))
    command = (*RUN[:-1], "--situations", 100, "--concurrency", 1)
    done = eba(*command)
    assert done.code == 3
    assert "There is no result for settlement yet: 1 of 100 scored" in done.text
    assert len(provider.requests) == 4 + 10, "it stops calling a provider that keeps failing"
    assert eba("report", "run").code == 3
    assert eba("verify", "run").code == 0

    accepted = eba(*command, "--allow-missing", "--json")
    assert (accepted.code, accepted.json["complete"]) == (0, False)
    assert accepted.world["verdict"] == "inconclusive"
    assert accepted.world["difference"]["bounds"][0] < -200


@pytest.mark.long
def test_episodes_run_in_parallel_up_to_the_limit(eba, provider):
    pair, crowd = threading.Barrier(2, timeout=30), threading.BoundedSemaphore(2)

    def in_pairs(request):
        if not crowd.acquire(blocking=False):
            return fails(400, "too many at once")
        pair.wait()
        crowd.release()
        return steady(request)

    provider.respond = in_pairs
    assert eba(*RUN, *NO_RETRIES, "--situations", 4, "--concurrency", 2).code == 0


@pytest.mark.long
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_continues_to_the_same_scorecard(eba, provider, unbroken, tmp_path, stop):
    calls, released = itertools.count(), threading.Event()

    def stall_after_six(request):
        return steady(request) if next(calls) < 6 else released.wait(120) and HANG_UP

    provider.respond = stall_after_six
    process = start_eba(*RUN, "--concurrency", 1, cwd=tmp_path)
    wait_until(lambda: len(provider.requests) > 6, process)
    process.send_signal(stop)
    stopped = finish(process)
    released.set()
    if stop == signal.SIGINT:
        assert (stopped.code, "same command" in stopped.json["error"]["message"]) == (3, True)

    provider.respond, provider.requests = steady, []
    assert eba(*RUN, "--dry-run").json["calls"] == CALLS - 6
    assert eba(*RUN).scores == unbroken
    assert len(provider.requests) == CALLS - 6


@pytest.mark.long
def test_a_programs_warnings_still_show_after_a_models_run(provider, tmp_path):
    program = (
        f"import eba, logging; eba.run(model={MODEL!r}, track='steward', world='settlement', "
        "situations=1, horizon=20, planner=0); logging.getLogger('mine').warning('Still heard.')"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"Still heard." in done.stderr) == (0, True)
