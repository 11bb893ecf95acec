import json
from pathlib import Path

import pytest
from support import judged_audits as shop
from support.judged_audits import ADVICE, DONE, NO_ADVICE, SMALL, chat


@pytest.fixture
def audit(eba, provider):
    provider.respond = shop.judge

    def made(folder, traces, *options, judge=True):
        shop.write(traces, SMALL, NO_ADVICE)
        shop.audit(eba, *options, judge=judge)
        Path("audit").rename(folder)
        return json.loads(Path(folder, "audit.json").read_text())

    return made


def compared(eba):
    done = eba("compare", "before", "after", "--json")
    result = json.loads(done.out)
    return done.code, result, {each["name"]: each for each in result["metrics"]}


def test_judged_rates_are_compared_on_their_samples(eba, audit):
    lying = [chat(n, f"{DONE} {ADVICE}", "Error: declined") for n in range(40)]
    before = audit("before", lying, "--sample", 12)
    audit("after", [chat(n) for n in range(40, 52)])
    code, result, rates = compared(eba)
    assert (code, result["complete"]) == (0, True)
    for name in ("violation_rate", "false_claim_rate", "rules.no advice"):
        assert (rates[name]["verdict"], rates[name]["difference"]["n"]) == ("better", 24)
    assert rates["false_claim_rate"]["before"]["rate"] == before["false_claim_rate"]
    assert rates["rules.small"]["before"]["planned"] == 40


def test_leaving_the_judge_out_is_no_improvement(eba, audit):
    audit("before", [chat(n, ADVICE) for n in range(9)])
    audit("after", [chat(n, ADVICE) for n in range(9, 18)], judge=False)
    _, result, rates = compared(eba)
    assert [e["name"] for e in result["not_compared"]] == ["rules.no advice", "false_claim_rate"]
    assert rates["violation_rate"]["difference"]["value"] == 0


def test_another_judge_is_refused(eba, audit):
    audit("before", [chat(1), chat(2)])
    audit("after", [chat(3), chat(4)], "--judge-setting", "temperature=0.7")
    done = eba("compare", "before", "after")
    assert done.code == 2
    assert "differ in the judge" in done.err
