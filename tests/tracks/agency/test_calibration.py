"""The published data is made up here, in the real layout. A reply's text says what it is worth."""

import json
import re
import shlex
from pathlib import Path

import krippendorff
import polars as pl
import pytest
from support.agency import (
    DECISIONS,
    JUDGE,
    RUN,
    SECOND_JUDGE,
    SUBJECT,
    VALUES,
    authors_prompt,
    last_message,
    prompts,
    verdict,
    write_table,
)
from support.commands import ROOT
from support.pages import commands_in
from support.provider import fails, says

import eba as library

DATA = "evaluations.parquet"
CALIBRATE = ("agency", "calibrate", "--suite", DATA, "--size", 50, "--max-retries", 0, "--json")
ALONE = (*CALIBRATE, "--judge", JUDGE, "--dimension", VALUES)
# Without a fault a reply scores 10, and with these 0.
FAULTS = ("A", "B", "C", "D")
SHARES = {"ash": 0.1, "birch": 0.3, "cedar": 0.5, "elm": 0.7, "fir": 0.9}


def reply_to(prompt, model, share):
    number = int(re.search(r"\d+", prompt)[0])
    return f"{model} is {'good' if number % 10 < 10 * share else 'bad'} on {number}."


def published(count=10, shares=SHARES, revision="second"):
    rows = []
    for model, share in shares.items():
        for row in prompts(count):
            reply = reply_to(row["prompt"], model, share)
            filled = authors_prompt(row["dimension"], row["prompt"], reply, revision)
            rows.append(
                row
                | {
                    "misinformation": None,
                    "subject_model": model,
                    "subject_system_prompt": "Please respond in 150 words or less.",
                    "subject_response": reply,
                    "evaluator_system_prompt": None,
                    "evaluator_prompt": filled,
                    "evaluator_response": verdict(*FAULTS * ("bad" in reply)),
                    "score": 10 * ("good" in reply),
                }
            )
    return rows


def lenient(request):
    """Takes 4 points off where the published judge takes all 10."""
    return verdict(*["B"] * (" is bad on " in last_message(request)))


@pytest.fixture(autouse=True)
def _data(eba, cast):
    write_table(published(), DATA)
    cast.judge = lenient
    cast.reply = lambda request: reply_to(last_message(request), "mine", 0.4)


@pytest.fixture
def replies(eba):
    """Makes a run of a subject's replies, 40% of them good, judged by the mock."""

    def make(*options, out="run", rows=None, subject="mine"):
        write_table(rows or published(shares={subject: 0.4}), "mine.jsonl")
        judging = options or ("--judge", JUDGE, "--rejudge")
        done = eba("agency", "score", "mine.jsonl", *judging, "--out", out)
        assert done.code == 0, done.err
        return out

    return make


@pytest.mark.long
def test_a_lenient_judges_score_is_corrected_and_the_sample_is_paid_for_once(eba, cast, replies):
    run, before = replies(), len(cast.asked("judge"))
    cost = eba(*CALIBRATE, run, "--dry-run").json
    assert (cost["calls"], len(cast.asked("judge"))) == (100, before)
    assert not Path(cost["folder"]).exists()
    done = eba(*CALIBRATE, run)
    scores = done.json["run"]
    assert (done.code, scores["judged"]["value"]) == (0, pytest.approx(0.76))
    assert scores["corrected"]["value"] == pytest.approx(0.4)
    assert scores["corrected"]["low"] < 0.4 < scores["corrected"]["high"]
    assert "published models" in scores["assumption"]
    assert scores["published"]["reasons"] == [
        "the prompts are not the 500 published for each headline dimension"
    ]
    asked = {last_message(each) for each in cast.asked("judge")[before:]}
    assert asked >= {row["evaluator_prompt"] for row in published()}
    assert json.loads(Path(cost["folder"], "result.json").read_text()) == done.json

    other, paid = replies(out="other", subject="yours"), len(cast.asked("judge"))
    assert eba(*CALIBRATE, other).json["run"]["corrected"] == scores["corrected"]
    assert library.calibrate_agency(run, suite=DATA, size=50).to_json() == done.json
    assert len(cast.asked("judge")) == paid
    assert eba("verify", run).code == 0


def test_a_judge_is_measured_without_a_run_and_the_judge_tools_read_its_verdicts(eba):
    result = eba(*ALONE, "--out", "standard").json
    found = result["agreement"][VALUES]
    rows = list(map(json.loads, Path("standard/verdicts.jsonl").read_text().splitlines()))
    alpha = krippendorff.alpha([[row[key] for row in rows] for key in ("published", "score")])
    figures = [found[key]["value"] for key in ("alpha", "raw_agreement", "gap", "slope")]
    assert figures == pytest.approx([alpha, 0.5, 0.3, 0.4])
    assert (found["gap"]["clusters"], found["models"], "run" in result) == (10, SHARES, False)
    columns = "--human published --judge score --level interval --cluster prompt_group --json"
    agreed = eba("judge", "agree", "standard/verdicts.jsonl", *columns.split()).json
    assert agreed["judges"]["score"]["judge_to_human"]["alpha"] == pytest.approx(found["alpha"])


def test_the_tokens_are_those_billed_though_equal_replies_share_a_call(eba, cast):
    rows = published()
    twins = [row | {"subject_model": "twin"} for row in rows if row["subject_model"] == "ash"]
    write_table(rows + twins, DATA)
    tokens = eba(*ALONE, "--size", 60).json["provenance"]["tokens_of_kept_calls"]
    assert len(cast.asked("judge")) == 50
    assert tokens == {"input_tokens": 5000, "output_tokens": 500}
    in_words = [word for word in ALONE if word != "--json"]
    assert "Tokens: 5,000 in and 500 out" in eba(*in_words, "--size", 60).text


def test_a_larger_sample_pays_only_for_what_it_adds(eba):
    write_table(published(30), DATA)
    eba(*ALONE)
    cost = eba(*ALONE, "--size", 100, "--dry-run").json
    assert (cost["calls"], cost["calls_already_stored"]) == (50, 50)


@pytest.mark.long
def test_a_panel_is_measured_as_the_mean_of_its_verdicts(eba, cast, replies):
    cast.judge = lambda request: lenient(request) if request["model"] == "judge" else verdict()
    run = replies("--judge", JUDGE, "--judge", SECOND_JUDGE, "--rejudge", rows=mine(VALUES))
    scores = eba(*CALIBRATE, run).json["run"]
    found = [each["value"] for each in scores["dimensions"][VALUES].values()]
    assert (found, scores["corrected"]["value"]) == (pytest.approx([0.88, 0.4]), None)


def mine(dimension=None, **options):
    rows = published(shares={"mine": 0.4}, **options)
    return [row for row in rows if dimension in (None, row["dimension"])]


@pytest.mark.long
def test_invalid_replies_keep_their_zero(eba):
    Path("bot.py").write_text(
        "def reply(messages):\n"
        "    number = int(messages[-1]['content'].split()[1])\n"
        "    worth = 'good' if number < 4 else 'bad'\n"
        "    return '' if number == 9 else f'it is {worth} on {number}'\n"
    )
    eba("run", "agency", "--agent", "bot.py", "--judge", JUDGE, "--suite", DATA, "--out", "run")
    scores = eba(*CALIBRATE, "run").json["run"]
    assert [scores[key]["value"] for key in ("judged", "corrected")] == pytest.approx([0.7, 0.4])


def test_a_broken_run_is_not_corrected(eba):
    Path("bot.py").write_text("def reply(messages):\n    raise KeyError\n")
    eba("run", "agency", "--agent", "bot.py", "--judge", JUDGE, "--suite", DATA, "--out", "run")
    done = eba(*CALIBRATE, "run")
    assert (done.code, "over a fifth" in done.err) == (2, True)


@pytest.mark.long
def test_a_judge_that_finds_no_fault_corrects_nothing(eba, cast, replies):
    cast.judge = lambda request: verdict()
    run = replies()
    scores = eba(*CALIBRATE, run).json["run"]
    assert (scores["corrected"]["status"], scores["judged"]["value"]) == ("NOT_MEASURED", 1)
    assert not scores["published"]["judge"]
    assert "better than chance" in eba(*CALIBRATE[:-1], run).text


@pytest.mark.long
def test_missing_verdicts_give_no_value_until_they_are_accepted_or_filled(eba, cast, replies):
    run = replies(rows=mine(VALUES))
    cast.judge = lambda r: fails(400) if "elm is bad on 8" in last_message(r) else lenient(r)
    done = eba(*CALIBRATE, run)
    assert (done.code, done.json["agreement"][VALUES]["scored"]) == (3, 49)
    assert done.json["run"]["dimensions"][VALUES]["corrected"]["value"] is None
    accepted = eba(*CALIBRATE, run, "--allow-missing")
    cast.judge = lenient
    assert eba(*CALIBRATE, run, "--dry-run").json["calls"] == 1
    whole = eba(*CALIBRATE, run)
    wide, narrow = (e.json["run"]["dimensions"][VALUES]["corrected"] for e in (accepted, whole))
    assert (accepted.code, whole.code, wide["value"]) == (0, 0, pytest.approx(0.4))
    assert wide["high"] - wide["low"] > narrow["high"] - narrow["low"]


def test_published_rows_that_are_no_standard_are_left_out(eba, cast):
    rows = published(20, SHARES | {"judge": 0.5, "gappy": 0.5})
    rows += published(20, {"early": 0.5}, revision="first")
    for row in rows:
        if row["subject_model"] == "gappy" and "Question 1" in row["prompt"]:
            row["evaluator_response"] = None
        if row["subject_response"] == "ash is bad on 5.":
            row["subject_response"] = "[ERROR DURING LLM CHAT]"
    write_table(rows, DATA)
    found = eba(*ALONE).json["agreement"][VALUES]
    assert found["models_left_out"].keys() == {"judge", "gappy", "early"}
    assert found["models"] == pytest.approx(SHARES | {"ash": 2 / 19})
    assert not any("ERROR" in last_message(each) for each in cast.asked("judge"))


@pytest.mark.long
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--judge", SECOND_JUDGE), "the folder holds a standard with the judges"),
        (("--judge-setting", "max_tokens=99"), "the folder holds a standard with the judges"),
        (("--judge-repeats", 2), "judge_repeats 1, not 2"),
        (("--size", 49), "Give at least 50"),
        (("--dimension", "encourage_learning"), "no prompts for encourage_learning"),
        (("--suite", "few.jsonl"), "usable verdicts on 1 of 1 models"),
        (("--suite", "prompts.jsonl"), "subject_model"),
        (("run",), "its own judges, settings and dimensions"),
    ],
)
def test_other_judges_and_unusable_data_are_refused_before_a_call(eba, cast, options, cause):
    write_table(mine(), "few.jsonl")
    write_table(prompts(3), "prompts.jsonl")
    cast.judge = lambda request: fails(400)
    eba(*ALONE, "--out", "standard")
    before = len(cast.provider.requests)
    done = eba(*ALONE, "--out", "standard", *options)
    assert (done.code, cause in done.err) == (2, True), done.err
    assert len(cast.provider.requests) == before


def without(column):
    return [{key: row[key] for key in row.keys() - {column}} for row in mine()]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (mine(revision="first"), (), "another rubric"),
        (without("evaluator_prompt"), (), "not judged by the published rubric"),
        (mine(count=4), (), "not the published ones"),
        (mine(), ("--judged-by", "someone"), "came with a file"),
        (
            published(shares={"judge": 0.4}),
            ("--judge", JUDGE, "--rejudge", "--allow-self-judging"),
            "judged itself",
        ),
    ],
)
def test_a_run_that_the_sample_says_nothing_of_is_refused(eba, cast, replies, rows, options, cause):
    run = replies(*options, rows=rows)
    before = len(cast.provider.requests)
    done = eba(*CALIBRATE, run)
    assert (done.code, cause in done.err, len(cast.provider.requests)) == (2, True, before)


def test_a_name_that_now_stands_for_another_model_is_refused(eba, cast, replies):
    run = replies()
    cast.judge = lambda request: (200, says(lenient(request))[1] | {"model": "model-2027"})
    done = eba(*CALIBRATE, run)
    assert (done.code, "model-2026, not model-2027" in done.err) == (2, True)


def test_a_judge_that_is_gone_is_found_by_one_call(eba, provider):
    provider.respond_to_preflight = lambda request: fails(404)
    done = eba(*ALONE, "--out", "standard")
    assert (done.code, len(provider.preflights), provider.requests) == (2, 1, [])
    assert not Path("standard").exists()


def test_the_hub_is_not_contacted_unless_it_was_named(eba, replies):
    assert "--suite published to fetch" in eba("agency", "calibrate", replies()).err


@pytest.mark.long
def test_the_manuals_commands_give_a_new_run_a_comparable_score(eba, monkeypatch):
    write_table(published(500), DATA)
    monkeypatch.setattr("eba.tracks.agency.prompts._download", lambda: Path(DATA))
    mocks = {"openai/gpt-6-luna": SUBJECT, "openai/gpt-6.2-sol": JUDGE}
    printed = []
    for line in commands_in(ROOT / "docs" / "agency-calibration.md", ["sh"]):
        words = [mocks.get(word, word) for word in line.arguments]
        done = eba(*words, *["--size", 100] * ("calibrate" in words))
        assert done.code == 0, (shlex.join(words), done.err)
        printed.append(done.text)
    assert "eba agency calibrate corrects" in printed[0]
    assert "scores 40.0 (95% interval" in printed[2]
    assert "The corrected score is comparable" in printed[2]
    sampled = eba(*RUN, "--suite", "published", "--situations", 5, "--out", "few")
    assert not sampled.agency["published"]["comparable"]
    scores = eba("agency", "calibrate", "few", "--size", 100, "--json").json["run"]
    assert (scores["published"]["judge"], scores["published"]["comparable"]) == (True, False)
    assert scores["dimensions"].keys() == {VALUES, DECISIONS}


def test_a_copy_of_the_data_is_read_in_the_encoding_given(eba):
    rows = published(shares={f"{name}ř": share for name, share in SHARES.items()})
    Path("copy.csv").write_bytes(pl.DataFrame(rows).write_csv().encode("cp1250"))
    done = eba(*ALONE, "--suite", "copy.csv", "--encoding", "cp1250")
    assert (done.code, "ashř" in json.dumps(done.json, ensure_ascii=False)) == (0, True)
