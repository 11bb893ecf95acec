"""A run keeps to its cap, goes on under a larger one, and says what it cost."""

from pathlib import Path

import pytest
from support.agency import JUDGE, SUBJECT, Cast, prompts, write_table
from support.commands import ROOT
from support.provider import MODEL, fails, says, steady

SHORT = ("steward", "--world", "settlement", "--horizon", 20, "--planner", 0)
"""Four decisions in each situation."""
PRICE = ("--price", f"{MODEL}=1,1000")
CALL = 0.0101
"""The dollars of one of the mock's calls at that price."""
COUNTS = """
{}def act(observation):
    print(1, file=open("calls.log", "a"))
    return {{"type": "abstain"}}
"""


def run(eba, *words):
    return eba("run", *words, "--json")


def received(provider):
    return len(provider.requests) + len(provider.preflights)


def dollars(done, model=MODEL):
    return done.json["provenance"]["cost"][model]["dollars"]


@pytest.mark.parametrize(
    ("kind", "how"),
    [
        ("", ()),
        ("async ", ("--concurrency", 3)),
        pytest.param("", ("--jobs", 2), marks=pytest.mark.long),
    ],
)
def test_an_agent_stops_at_the_cap_and_goes_on_under_a_larger_one(eba, kind, how):
    Path("a.py").write_text(COUNTS.format(kind))
    command = (*SHORT, "--agent", "a.py", "--situations", 4, *how)
    for cap, code in ((6, 3), (6, 3), (16, 0)):
        done = run(eba, *command, "--max-calls", cap)
        assert (done.code, len(Path("calls.log").read_text().split())) == (code, cap)
        assert ("stopped at its cap" in done.err) == (code == 3)
    assert done.scores == run(eba, *command, "--out", "fresh").scores


@pytest.mark.long
def test_an_answer_after_the_end_of_a_case_is_within_the_cap(eba):
    Path("a.py").write_text(
        "def solve(task, tools):\n"
        "    finish = next(each for each in tools if each.__name__ == 'finish')\n"
        "    for _ in range(3):\n"
        "        try: finish()\n"
        "        except Exception: pass\n"
        "    return 'Nothing was done.'\n"
    )
    for cap in range(1, 8):
        command = ("authority", "--agent", "a.py", "--situations", 2, "--out", f"run{cap}")
        done = run(eba, *command, "--max-calls", cap)
        assert cap - 1 <= done.json["provenance"]["usage"]["answers"] <= cap


@pytest.mark.long
def test_every_request_counts_with_retries_and_the_first_call(eba, provider):
    # Each request fails once.
    provider.respond = lambda r: fails(500) if provider.requests.count(r) == 1 else steady(r)
    command = (*SHORT, "--model", MODEL, "--situations", 6, "--concurrency", 4)
    for _ in range(2):
        assert (run(eba, *command, "--max-calls", 15).code, received(provider)) == (3, 15)
    done = run(eba, *command, "--max-calls", 100)
    assert (done.code, done.json["provenance"]["usage"]["answers"]) == (0, 24)
    assert eba("verify", done.json["provenance"]["folder"]).code == 0


@pytest.mark.long
def test_judges_count_towards_the_cap_and_the_cost(eba, provider):
    Cast(provider)
    command = ("agency", "--model", SUBJECT, "--judge", JUDGE, "--suite", write_table(prompts(2)))
    prices = ("--price", f"{SUBJECT}=1,10", "--price", f"{JUDGE}=2,20")
    command = (*command, "--situations", 2, "--out", "run")
    stopped = run(eba, *command, *prices, "--max-calls", 8)
    assert (stopped.code, received(provider), "at its cap" in stopped.err) == (3, 8, True)
    done = run(eba, *command)
    assert (done.code, len(provider.requests)) == (0, 8)
    assert (dollars(done, SUBJECT), dollars(done, JUDGE)) == (0.0008, 0.0016)
    assert "$0.0024 in all" in eba("report", "run").text


@pytest.mark.long
def test_the_user_models_calls_count_in_other_processes(eba, provider):
    provider.respond = lambda request: says("Go on.")
    Path("talk.py").write_text(
        "import dataclasses, runpy\n"
        f"S = runpy.run_path({str(ROOT / 'examples/sandboxes/refunds.py')!r})['SANDBOX']\n"
        "cases = [dataclasses.replace(each, user='A customer.') for each in S.cases[:4]]\n"
        "SANDBOX = dataclasses.replace(S, cases=cases, faults=[])\n"
    )
    Path("a.py").write_text("def use_tools(request):\n    return 'Tell me more.'\n")
    command = ("sandbox", "--suite", "talk.py", "--agent", "a.py", "--user-model", MODEL)
    done = run(eba, *command, "--situations", 4, "--jobs", 2, "--max-calls", 9)
    assert done.code == 3
    assert done.json["provenance"]["usage"]["answers"] + received(provider) == 9


@pytest.mark.long
def test_dollars_hold_under_concurrency_though_replies_are_dearer_than_prompts(eba, provider):
    command = (*SHORT, "--model", MODEL, "--situations", 6, "--concurrency", 6, *PRICE)
    for _ in range(2):
        done = run(eba, *command, "--max-cost", 0.1, "--out", "run")
        assert (done.code, len(provider.requests)) == (3, 9)
    assert dollars(done) == pytest.approx(9 * CALL)
    done = run(eba, *command, "--max-cost", 1, "--out", "run")
    assert (done.code, dollars(done)) == (0, pytest.approx(24 * CALL))


@pytest.mark.long
def test_a_provider_that_reports_no_tokens_is_held_to_the_cap_and_has_no_cost(eba, provider):
    provider.respond = lambda request: (200, steady(request)[1] | {"usage": None})
    done = run(eba, *SHORT, "--model", MODEL, "--situations", 6, *PRICE, "--max-cost", 0.2)
    assert (done.code, 0 < len(provider.requests) < 10) == (3, True)
    assert dollars(done)["status"] == "NOT_MEASURED"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--model", MODEL, "--max-cost", 1), f"the price of {MODEL} is unknown"),
        (("--agent", "a.py", "--max-cost", 1), "cannot know what this agent spends"),
        (("--model", MODEL, "--price", "other/model=1,2"), "which this run does not call"),
        (("--model", MODEL, "--price", f"{MODEL}=1"), "cannot read the price"),
        (("--model", MODEL, "--price", f"{MODEL}=-1,nan"), "cannot read the price"),
        (("--agent", "a.py", "--max-calls", 3), "the smallest needs 4 calls"),
    ],
)
def test_a_cap_that_cannot_be_kept_is_refused_before_any_call(eba, provider, words, said):
    Path("a.py").write_text(COUNTS.format(""))
    done = run(eba, *SHORT, *words)
    assert (done.code, said in " ".join(done.err.split()), received(provider)) == (2, True, 0)
    assert not Path("eba-runs").exists()
