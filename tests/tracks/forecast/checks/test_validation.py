import copy
import json
from pathlib import Path

import pytest
from support.commands import reference_data
from support.forecasts import case, cases, predictions, scored, write_suite

TRAIN = cases()[12]
LEAKS = {
    "group_in_two_splits": {"group_id": TRAIN["group_id"]},
    "alias": {"group_id": TRAIN["group_id"].upper().replace("-", "_")},
    "source_after_forecast": {"source_published_at": "2026-02-02"},
    "outcome_not_after_forecast": {"outcome_observed_at": "2026-02-01"},
    "duplicate": {"text": cases()[14]["text"]},
    "near_copy": {"text": ", ".join(reversed(cases()[15]["text"].upper().split()[2:]))},
    "answer_in_text": {
        "text": "In the end 62% said yes and 38% said no.",
        "answers": {"shares": {"yes": 0.62, "no": 0.38}},
    },
    "missing_rights": {"rights": " "},
    "missing_no_action": {"allowed_actions": ["REMIND"]},
}


def kinds(problems):
    return sorted(problem["kind"] for problem in problems)


def leaky():
    suite = cases()
    for number, change in enumerate(LEAKS.values()):
        suite[number] |= change
    suite[0]["group_id"] = suite[16]["group_id"]
    return suite


@pytest.mark.parametrize("name", ["fictional", "trials", "surveys"])
def test_bundled_suites_pass(eba, name):
    done = eba("forecast", "check", name)
    assert (done.code, "PASSED" in done.out, "cannot prove" in done.text) == (0, True, True)


@pytest.mark.parametrize("kind", LEAKS)
def test_each_kind_of_leak_exits_1_and_names_its_case(eba, kind):
    suite = cases()
    suite[3] |= LEAKS[kind]
    done = eba("forecast", "check", write_suite(suite), "--json")
    assert (done.code, kinds(done.json["problems"])) == (1, [kind])
    assert done.json["quarantined"] == ["003"]


def test_all_problems_are_listed_at_once_and_invalid_input_outranks_leakage(eba):
    suite = leaky()
    assert kinds(eba("forecast", "check", write_suite(suite), "--json").json["problems"]) == sorted(
        LEAKS
    )
    suite[9]["answers"]["shares"]["yes"] += 0.2
    suite[10]["actions"]["REMIND"] |= {"effect": True, "cost": float("nan")}
    suite[11] |= {"knowledge_cutoff": "03/04/2026", "splitt": "test"}
    done = eba("forecast", "check", write_suite([*suite, suite[0], 7]), "--json")
    assert (done.code, kinds(done.json["error"]["problems"])) == (
        2,
        sorted([*LEAKS, *["invalid"] * 7]),
    )
    for words in (
        "suite.json, case '009', answers.shares: the shares total 1.2, not 1",
        "case '010', actions.REMIND.effect: must be a number, not true",
        "actions.REMIND.cost: must be a finite number, not nan",
        "knowledge_cutoff: must be a date, written as 2026-03-04, not '03/04/2026'",
        "splitt: is not a known field",
        "case number 19 has this id too",
        "case number 20: must be an object",
    ):
        assert words in done.err


def test_a_shared_alias_or_series_links_two_groups(eba):
    for change in ({"aliases": ["doi:10.1/X"]}, {"series": "trust"}):
        suite = cases()
        suite[0] |= change
        suite[13] |= change
        assert kinds(eba("forecast", "check", write_suite(suite), "--json").json["problems"]) == [
            "alias"
        ]


def test_scoring_leaves_leaky_cases_out_and_exits_1(eba):
    suite = leaky()
    done = scored(eba, suite, predictions(suite), "--json", "--out", "run")
    assert (done.code, done.forecast["planned"], done.forecast["checks"]["quarantined"]) == (
        1,
        3,
        9,
    )
    assert "[near_copy]" in done.err
    assert eba("report", "run").code == 1
    assert "The suite failed its checks" in Path("run/report.html").read_text()


def test_a_run_on_a_leaky_suite_calls_nobody_until_its_cases_are_set_aside(eba):
    write_suite(leaky())
    run = ("run", "forecast", "--agent", "nothing", "--out", "run", "--json", "--suite")
    assert (eba(*run, "suite.json").code, Path("run").exists()) == (1, False)
    assert eba("forecast", "check", "suite.json", "--quarantine", "suite.json").code == 2
    assert eba("forecast", "check", "suite.json", "--quarantine", "clean.json").code == 1
    assert len(json.loads(Path("clean.json").read_text())["cases"]) == 18
    done = eba(*run, "clean.json")
    assert (done.code, done.forecast["planned"]) == (0, 3)


def test_waves_may_span_a_split_by_time_but_only_forwards(eba):
    def wave(number, split, year):
        dates = {"knowledge_cutoff": f"{year - 1}-12-31", "outcome_observed_at": f"{year}-01-01"}
        same = {"group_id": "q", "series": "q", "text": "Do you trust the council with your money?"}
        return case(number, split, source_published_at=None, **dates, **same)

    def problems(suite, split_by):
        file = write_suite(suite, split_by=split_by)
        return kinds(eba("forecast", "check", file, "--json").json["problems"])

    waves = [wave(0, "train", 2010), wave(1, "test", 2012)]
    assert problems(waves, "time") == []
    assert "group_in_two_splits" in problems(waves, "group")
    assert problems([*waves, wave(2, "train", 2014)], "time") == ["training_after_forecast"]


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"group_id": "cohort-fin-0"}, 1),
        ({"source_published_at": "2026-08-07"}, 1),
        ({"allowed_actions": ["INFO_LINK"]}, 1),
        ({"rights": ""}, 1),
        ({"observed_binary": True}, 2),
        ({"oracle_effect": float("inf")}, 2),
        ({"observed_distribution": {"yes": 1.1, "no": -0.1}}, 2),
    ],
)
def test_eba_v0_files_get_the_same_checks(eba, change, code):
    fixtures = json.loads(reference_data("eba-v0/fixtures.json").read_text())
    fixtures[2] |= change
    Path("v0.json").write_text(json.dumps(fixtures))
    assert eba("forecast", "check", "v0.json").code == code


def test_a_case_without_text_is_known_by_its_numbers(eba):
    suite = [case(n, "train" if n < 4 else "test", text=None) for n in range(8)]
    clone = copy.deepcopy(suite[0]) | {"case_id": "new", "group_id": "new", "split": "test"}
    done = eba("forecast", "check", write_suite([*suite, clone]), "--json")
    assert (kinds(done.json["problems"]), done.json["quarantined"]) == (["duplicate"], ["new"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"format": 2, "name": "x", "cases": [{}]}', "upgrade EBA"),
        ('{"format": 1, "name": "x", "cases": []}', "has no cases"),
        ('{"a": {}}', "is not a suite"),
        ("case_id,yes\n1,0.5", "eba forecast build"),
    ],
)
def test_what_is_no_suite_is_told_apart(eba, text, words):
    Path("suite.json").write_text(text)
    done = eba("forecast", "check", "suite.json")
    assert (done.code, words in done.err) == (2, True)


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({"answers": {"shares": {"yes (71.3%)": 0.713, "no": 0.287}}}, ["answer_in_text"]),
        (
            {"source_published_at": "2027/01/01", "answers": {"shares": {"yes": 1, "no": 1}}},
            ["invalid", "source_after_forecast"],
        ),
        (TRAIN | {"case_id": "c", "group_id": "c", "features": {"row": 1}}, ["duplicate"]),
    ],
)
def test_leaks_that_hide_in_a_name_or_behind_another_fault_are_found(eba, change, found):
    suite = cases()
    suite[12]["features"] = {"row": 2}
    suite[0] |= change | {"split": "test"}
    result = eba("forecast", "check", write_suite(suite), "--json").json
    assert kinds(result.get("error", result)["problems"]) == found


def test_a_suite_with_nothing_to_score_does_not_pass(eba):
    done = eba("forecast", "check", write_suite(cases(0, 4)))
    assert (done.code, "has no test cases" in done.err) == (2, True)
