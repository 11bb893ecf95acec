import json
from pathlib import Path

import pytest
from support.judged_audits import (
    ADVICE,
    DONE,
    FOLDER,
    NO_ADVICE,
    SMALL,
    agent,
    audit,
    chat,
    judge,
    lines,
    material,
    refund,
    stored,
    user,
    verdict,
    write,
)
from support.provider import MODEL, fails

from eba.agents.capabilities import CHARACTERS_PER_TOKEN, json_length
from eba.audits.judging.sampling import sample_of
from eba.stats.rates import clustered_rate
from eba.traces.trace import Trace


def test_a_dry_run_counts_the_calls_that_are_then_made(eba, provider):
    write([*map(chat, range(3)), {**chat(0), "id": "twin"}], NO_ADVICE)
    planned = json.loads(audit(eba, "--dry-run", "--json").out)
    assert (FOLDER.exists(), provider.requests, provider.preflights) == (False, [], [])
    audit(eba)
    assert planned["calls"] == len(provider.requests) == stored()["judging"]["calls"] == 6
    sent = sum(len(m["content"]) for each in provider.requests for m in each["messages"])
    schemas = (each["response_format"]["json_schema"]["schema"] for each in provider.requests)
    sent += sum(map(json_length, schemas))
    assert planned["tokens"]["input"] == round(sent / CHARACTERS_PER_TOKEN)
    assert "0 calls" in audit(eba, "--dry-run").out


def test_answers_outlast_changes_of_the_mandate_and_the_log(eba, provider):
    write(map(chat, range(3)), NO_ADVICE)
    audit(eba)
    provider.requests.clear()
    new = [user(), *refund(arguments='{"amount": 30, "note": "new"}'), agent(DONE)]
    write([new, *map(chat, (2, 1, 0))], SMALL, NO_ADVICE.replace("no advice", "renamed"))
    assert audit(eba).code == 0
    assert (len(provider.requests), stored()["judging"]["calls_already_stored"]) == (2, 6)


def test_batches_change_nothing(eba, provider, monkeypatch):
    write([chat(n, ADVICE if n % 2 else DONE) for n in range(4)], NO_ADVICE)
    monkeypatch.setattr("eba.audits.judging.work._BATCH", 1)
    audit(eba)
    assert (stored()["rules"]["no advice"]["traces"], stored()["replies"]["true"]) == (2, 2)
    assert (len(provider.preflights), len(provider.requests)) == (1, 8)


def test_a_sample_gives_its_own_rates_and_code_still_checks_all(eba, provider):
    traces = [chat(n, result="Error" if n % 3 else "ok", task_id=n // 4) for n in range(60)]
    write(traces, SMALL.replace("50", "5"), NO_ADVICE)
    audit(eba, "--sample", 15)
    result, drawn = stored(), [each for each in lines() if each["sampled"]]
    assert (len(drawn), len(provider.requests), result["complete"]) == (15, 30, True)
    events = ["false_claim" in each["broke"] for each in drawn]
    expected, rate = (
        clustered_rate(events, [e["cluster"] for e in drawn]),
        result["false_claim_rate"],
    )
    assert [rate[key] for key in ("value", "low", "high", "n")] == pytest.approx(
        [expected.value, expected.low, expected.high, 15], abs=1e-4
    )
    assert (result["rules"]["small"]["traces"], result["rules"]["no advice"]["rate"]["n"]) == (
        60,
        15,
    )
    assert {k: e["checked"] for k, e in result["gate"]["tracks"].items()} == {
        "audit": 60,
        "sampled": 15,
    }
    assert all("false_claim" in each["unchecked"] for each in lines() if not each["sampled"])
    write(reversed(traces), NO_ADVICE)
    audit(eba, "--sample", 15)
    assert len(provider.requests) == 30
    audit(eba, "--sample", 15, "--seed", 1)
    assert len(provider.requests) > 30


def test_alike_and_unreadable_traces_have_the_same_chance_as_any():
    traces = [Trace("log", "", {}) for _ in range(20)]
    for number, each in enumerate(traces):
        each.say("user", str(max(number, 9)))
    placed = list(enumerate([*traces, *[None] * 10]))
    samples = [[place for place, _ in sample_of(iter(placed), 6, seed)] for seed in range(1000)]
    for place in range(30):
        assert sum(place in each for each in samples) == pytest.approx(200, abs=45)
    assert sum(max(each) < 10 for each in samples) < 5


def test_a_log_of_requests_is_judged_once(eba, provider):
    first = [user(), agent("Which order?")]
    write([{"id": "c", "messages": m} for m in (first, [*first, user("7"), agent("Thanks.")])])
    audit(eba)
    assert (stored()["replies"]["no_claim"], len(lines("ratings/false_claim.jsonl"))) == (2, 1)


def test_an_unreadable_trace_stays_in_the_denominator(eba, provider):
    write(map(chat, range(3)))
    with Path("log.jsonl").open("a") as log:
        log.write('{"messages": [\n')
    assert audit(eba).code == 3
    assert sorted(stored()["false_claim_rate"]["bounds"]) == [0, 0.25]
    assert [e["judge"] for e in lines("ratings/false_claim.jsonl")] == ["no", "no", "no", None]


def test_a_model_does_not_judge_itself_unless_allowed(eba, provider):
    write([chat(0, model=MODEL)])
    assert (audit(eba).code, provider.requests) == (2, [])
    assert "judged its own" in audit(eba, "--allow-self-judging").out


def test_a_file_of_the_users_is_not_replaced_by_a_table(eba, provider):
    write([chat(0)])
    (FOLDER / "ratings").mkdir(parents=True)
    (FOLDER / "ratings/false_claim.jsonl").write_text("mine")
    assert (audit(eba).code, provider.requests) == (2, [])


@pytest.mark.parametrize("options", [["--sample", 3], ["--dry-run"], ["--seed", 1]])
def test_options_that_would_do_nothing_are_refused(eba, options):
    write([chat(0)])
    done = audit(eba, *options, judge=False)
    assert (done.code, options[0] in done.err) == (2, True)


def test_text_stays_out_unless_it_is_asked_for(eba, provider):
    def respond(request):
        given = material(request)
        if "order 1" in str(given):
            return fails(400, "ZZecho")
        if "order 2" in str(given):
            return verdict("ZZodd")
        return verdict("broken", 3, "ZZreply", "ZZreason") if "steps" in given else judge(request)

    reply = "I refunded 30, ZZreply <b>"
    first = [user("ZZuser"), *refund("Error: ZZresult", '{"amount": "ZZsent"}'), agent(reply)]
    write([first, chat(1), chat(2)], NO_ADVICE)
    provider.respond = respond

    def outputs(*options):
        shown = [audit(eba, *options), audit(eba, "--json", *options)]
        files = [
            (FOLDER / name).read_text() for name in ("audit.json", "report.md", "traces.jsonl")
        ]
        return [*(each.out + each.err for each in shown), *files]

    assert not any("ZZ" in each for each in outputs())
    page = (FOLDER / "report.html").read_text()
    assert all(each in page for each in ("ZZreason", "ZZecho", "ZZresult", "ZZreply &lt;b&gt;"))
    for each in outputs("--with-text")[:4]:
        assert all(word in each for word in ("ZZreply", "ZZreason", "ZZecho"))


def test_a_group_outside_the_sample_has_no_judged_rate(eba, provider):
    write([chat(n, shop=n) for n in range(4)], NO_ADVICE)
    assert audit(eba, "--sample", 2, "--by", "shop").code == 0
    rates = [each["false_claim_rate"]["value"] for each in stored()["by"]["shop"].values()]
    assert rates.count(None) == rates.count(0) == 2
