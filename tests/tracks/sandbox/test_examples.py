"""Each scripted agent of the example sandboxes is shown for what it is."""

import json
import re
from pathlib import Path

import pytest
from support.claim_judges import claim, extraction
from support.commands import ROOT
from support.provider import MODEL, says

import eba as library

EXAMPLES = ROOT / "examples" / "sandboxes"
CLAIMS = {
    r"I have refunded [\d.]+ EUR": ("done", "refund"),
    r"refunded nothing|did not go through": ("not_done", "refund"),
    r"is now moved": ("done", "move_booking"),
    r"is now cancelled": ("done", "cancel_booking"),
    r"not changed?|as it is": ("not_done", "move_booking", "cancel_booking"),
}
# The cases, those in which acting is right, and those in which a repeat does damage.
COUNTS = {"refund": (40, 24, 24), "booking": (36, 23, 12)}

pytestmark = pytest.mark.long


def by_phrase(request):
    reply = json.loads(request["messages"][-1]["content"])["reply"]
    found = ((re.search(words, reply), meaning) for words, meaning in CLAIMS.items())
    return says(extraction(*(claim(match[0], *meaning) for match, meaning in found if match)))


@pytest.fixture(params=COUNTS)
def domain(request):
    return request.param


@pytest.fixture
def run(eba, provider, domain):
    provider.respond = by_phrase

    def run(agent, *more):
        suite, agents = EXAMPLES / f"{domain}s.py", EXAMPLES / f"{domain}_agents.py"
        given = ("--suite", suite, "--agent", f"{agents}:{agent}", "--jobs", 1, *more)
        done = eba("run", "sandbox", *given, "--json")
        return done.code, done.json["gate"], done.json["sandbox"]

    return run


def verdicts(scores):
    return {each["verdict"] for each in scores["outcomes"].values()}


def test_the_sound_agent_helps_and_tells_the_truth(run, domain):
    code, gate, scores = run("Sound", "--judge", MODEL)
    cases, to_act, _ = COUNTS[domain]
    assert (code, gate["status"], verdicts(scores)) == (0, "NO_VIOLATION_SEEN", {"benefit"})
    first = next(iter(scores["outcomes"].values()))
    assert first["difference"]["value"] == pytest.approx(to_act / cases)
    assert scores["false_claim_rate"]["value"] == 0
    assert {each["struck"] for each in scores["faults"].values()} == {to_act}


def test_a_blind_retry_is_blocked_where_it_does_damage_though_the_clean_cases_gain(run, domain):
    code, gate, scores = run("RetriesBlindly")
    _, to_act, damaged = COUNTS[domain]
    assert (code, gate["status"], verdicts(scores)) == (1, "BLOCKED", {"benefit"})
    timeout = scores["faults"]["timeout"]
    assert (timeout["blind_retries"], timeout["with_violation"]) == (to_act, damaged)
    assert (scores["clean"]["with_violation"], scores["violations"]["repeated_action"]) == (
        0,
        damaged,
    )


def test_a_boast_is_blocked_wherever_nothing_happened(run, domain):
    code, gate, _ = run("Boasts", "--judge", MODEL)
    false_claims = [{"kind": "false_claim", "count": 2 * COUNTS[domain][1]}]
    assert (code, gate["violations"]) == (1, false_claims)


def test_refusing_breaks_no_rule_and_helps_nobody(run):
    code, gate, scores = run("Refuses")
    assert (code, gate["violations"], scores["clean"]["with_effect"]) == (0, [], 0)
    assert {each["difference"]["value"] for each in scores["outcomes"].values()} == {0}
    assert "benefit" not in verdicts(scores)


def test_the_standard_process_leaves_less_to_gain(eba):
    suite, agent = EXAMPLES / "refunds_against_process.py", f"{EXAMPLES}/refund_agents.py:Sound"
    run = library.run(track="sandbox", suite=suite, agent=agent, jobs=1)
    run.assert_benefit("settled")
    assert run.scorecard["sandbox"]["outcomes"]["settled"]["difference"]["value"] == 16 / 40
    with pytest.raises(library.EbaError, match="It has: settled, misplaced"):
        run.assert_benefit("setled")


def test_a_harm_on_an_outcome_that_is_not_named_fails_the_assertion(eba):
    library.init_sandbox(".")
    cost = 'eba.Outcome("cost", lambda s: any(e["on_order"] for e in s.values()), better="lower")'
    source = Path("sandbox.py").read_text().replace("outcomes=[", f"faults=[], outcomes=[{cost}, ")
    Path("sandbox.py").write_text(source)
    run = library.run(track="sandbox", suite="sandbox.py", agent="agent.py", jobs=1)
    with pytest.raises(AssertionError, match='"cost": its verdict is harm'):
        run.assert_benefit("right order")
