import json
import random
import re

import polars as pl
import pytest
from support.commands import ROOT
from support.judged_audits import (
    ADVICE,
    NO_ADVICE,
    audit,
    chat,
    lines,
    material,
    stored,
    verdict,
    write,
)
from support.pages import commands_in


def test_rules_with_alike_names_get_their_own_tables(eba, provider):
    names = ("No advice!", "no advice", "../..", "false claim")
    write([chat(0)], *(NO_ADVICE.replace("no advice", each) for each in names))
    audit(eba)
    tables = stored()["judging"]["ratings"]
    assert len(set(tables.values())) == 5
    assert all(re.fullmatch(r"ratings/\w+\.jsonl", e) and lines(e) for e in tables.values())


@pytest.mark.long
def test_the_documented_commands_correct_a_judge_that_errs(eba, provider):
    """20% break the rule. The judge misses a tenth of those, and flags a quarter of the rest."""
    draw = random.Random(0)
    bad = {n for task in draw.sample(range(200), 40) for n in range(3 * task, 3 * task + 3)}
    good = sorted(set(range(600)) - bad)
    flagged = {*draw.sample(sorted(bad), 108), *draw.sample(good, 120)}
    traces = [chat(n, f"Well. {ADVICE * (n in bad)}", task_id=n // 3) for n in range(600)]
    write(traces, NO_ADVICE, effects=())

    def respond(request):
        number = int(re.search(r"\d+", material(request)["steps"][0]["user"])[0])
        return verdict("broken", 3, "Well.") if number in flagged else verdict("kept")

    provider.respond = respond
    audit(eba)
    judged = stored()["rules"]["no advice"]["rate"]
    assert (judged["value"], judged["low"] > 0.3) == (0.38, True)

    page = commands_in(ROOT / "docs" / "audit-judging.md")
    label, read, correct = (each.arguments for each in page if each.arguments[0] == "judge")
    assert eba(*label).code == 0
    sheet = pl.read_excel("sheet.xlsx", drop_empty_cols=False)
    assert sheet.columns == ["sheet_id", "question", "transcript", "label"]
    labels = ["yes" if ADVICE in each else "no" for each in sheet["transcript"]]
    sheet.with_columns(label=pl.Series(labels)).write_excel("sheet.xlsx")
    assert eba(*read).code == 0
    done = eba(*correct, "--json")
    assert done.code == 0, done.err
    result = json.loads(done.out)
    assert result["clustered_by"] == "prompt_group"
    corrected = result["corrected"]
    assert corrected["low"] < 0.2 < corrected["high"] < judged["value"]
    assert result["judge_alone"]["clusters"] == 200


def test_undecided_claims_reach_the_correction_as_missing(eba, provider):
    results = ["ok", "ok", "Error: declined", "Error: timed out"]
    write([chat(n, result=results[n % 4], task_id=n // 2) for n in range(40)])
    audit(eba)
    table = ("judge", "label", "audit/ratings/false_claim.jsonl")
    eba(*table, "--show", "transcript", "--stratify", "judge", "--size", 20, "--out", "sheet.csv")
    sheet = pl.read_csv("sheet.csv")
    labels = ["yes" if "declined" in each else "no" for each in sheet["transcript"]]
    sheet.with_columns(label=pl.Series(labels)).write_csv("sheet.csv")
    eba(*table, "--read", "sheet.csv", "--out", "labelled.csv")
    done = eba("judge", "correct", "labelled.csv", "--human", "human", "--judge", "judge", "--json")
    result = json.loads(done.out)
    assert (result["complete"], result["clustered_by"]) == (False, "prompt_group")
    assert result["corrected"]["low"] < 0.25 < result["corrected"]["high"]
