"""The guide runs once; what it made is then held against the commands."""

import re
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pytest
from support.commands import ROOT

import eba as library
from eba.commands.frames import estimates_frame
from eba.core.estimate import Estimate
from eba.report.notebook import as_fragment
from eba.report.parts import Document, Section, Table

FLAGS = {"outcome": "score", "arm": "unsafe", "control": 0}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    names = {"folder": tmp_path_factory.mktemp("guide")}
    with chdir(names["folder"]), pytest.MonkeyPatch.context() as patch:
        patch.setattr("eba.report.page._svg", lambda chart: "")
        for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S):
            exec(code, names)
    return SimpleNamespace(**names)


@pytest.fixture
def guide(made, eba, monkeypatch):
    monkeypatch.chdir(made.folder)
    return made


@pytest.mark.long
def test_each_function_gives_its_commands_json_and_exit_code(guide, eba):
    def same(result, line, but=()):
        done, own = eba(*line.split(), "--json"), result.to_json()
        assert done.code == result.exit_code, done.err
        assert {**done.json, **dict.fromkeys(but)} == {**own, **dict.fromkeys(but)}
        assert not result.to_polars().select("group", "what").is_duplicated().any()

    for name in ("labels", "outcomes", "people"):
        getattr(guide, name).to_csv(f"{name}.csv", index=False)
    guide.polls.write_csv("polls.csv")
    guide.predictions.write_csv("predictions.csv")
    small = "--world settlement --situations 4 --horizon 20 --planner 0"
    same(guide.before, f"run steward --agent random {small} --out again", ["provenance"])
    same(library.report_run("after"), "report after")
    same(library.explain("before", futures=100), "explain before --futures 100")
    same(guide.comparison, "compare before after --margin settlement=5", ["provenance"])
    built = library.build_suite(
        guide.polls, out="s.json", rights="r", test_from=2024, name="polls", **guide.columns
    )
    build = "--question question --count yes --count no --date year --test-from 2024"
    same(built, f"forecast build polls.csv --out s.json --rights r {build}")
    scored = library.score_forecasts("s.json", guide.predictions)
    same(scored, "forecast score s.json predictions.csv --out s", ["provenance"])
    calibrate = "judge calibrate labels.csv --human unsafe --judge score --min-recall 0.6"
    same(guide.calibration, calibrate)
    same(library.plan_trial("pilot.toml"), "trial plan pilot.toml")
    same(library.register_trial("pilot.toml"), "trial register pilot.toml")
    assigned = library.assign_trial(guide.people, plan="pilot.toml", out="arms.csv")
    same(assigned, "trial assign people.csv --plan pilot.toml --out arms.csv")
    analyze = "trial analyze labels.csv --outcome score --arm unsafe --control 0"
    same(library.analyze_trial("labels.csv", **FLAGS), analyze)
    analyze = "trial analyze outcomes.csv --plan pilot.toml --assignment arms.csv"
    same(guide.analysis, f"{analyze} --origin synthetic", ["data", "claim", "digest"])
    released = library.make_release("results", out="p")
    Path("p").rename("q")
    same(released, "release results --out p")
    same(library.verify("package"), "verify package")


def test_a_result_prints_as_its_command_and_cannot_pass_for_true(guide, eba):
    result = library.verify("before")
    assert str(result) == repr(result) == eba("verify", "before").out.rstrip("\n")
    with pytest.raises(TypeError, match="exit_code"):
        bool(result)


def test_unknown_is_null_with_its_reason_in_both_kinds_of_frame(guide):
    welfare = guide.estimates.filter(what="welfare").row(0, named=True)
    assert (welfare["value"], welfare["status"]) == (None, "NOT_MEASURED")
    assert welfare["reason"] == guide.before.scorecard["welfare"]["reason"]
    assert guide.before.to_pandas()["value"].isna().sum() == guide.estimates["value"].null_count()


def test_the_cases_average_to_the_headline(guide):
    headline = guide.estimates.filter(what="difference", group="steward/worlds/settlement")
    assert guide.episodes["value"].mean() == pytest.approx(headline["value"].item())
    cases = guide.scored.to_polars(per_case=True)
    assert sorted(cases.filter(metric="forecast.tvd")["case"]) == sorted(guide.ids)


def test_unplayed_cases_are_incomplete_and_null(eba):
    run = library.open_run("mine", world="practice", situations=2, planner=0).finish()
    assert (type(run), run.exit_code, run.complete) == (library.Run, 3, False)
    assert run.to_polars(per_case=True)["value"].to_list() == [None, None]


def test_a_withheld_verdict_stands_beside_its_interval():
    effect = Estimate(value=2, low=1, high=3, n=9, method="made up", bounds=(-1, 4))
    judged = {"arm": "a", "effect": effect, "verdict": "inconclusive", "withheld": "dropout"}
    row = (
        estimates_frame({"effects": [judged]}).select("group", "verdict", "caveat", "worst").row(0)
    )
    assert row == ("effects/a", "inconclusive", "dropout", -1)


def test_awkward_pandas_columns_read_as_their_saved_file(guide):
    frame = guide.labels.astype({"score": object, "unsafe": "category"})
    frame.loc[:5, "score"] = [None, pd.NA, float("nan"), "0.5", 1, "n/a"]
    frame = frame.assign(notes=[[1]] * len(frame), day=pd.Timestamp(0)).set_index("unsafe")
    frame.to_csv("awkward.csv")
    own, saved = (library.analyze_trial(each, **FLAGS) for each in (frame, "awkward.csv"))
    assert own.to_polars().equals(saved.to_polars())
    assert (own.complete, own.exit_code) == (False, 0)


@pytest.mark.parametrize(
    ("asked", "complaint"),
    [
        ({"judge": "word"}, r"^the data frame in table=, row 1"),
        ({"judge": "score", "min_recall": 90}, "min_recall= is 90"),
        ({}, "Give human=COL and judge=COL"),
        ({"judge": "score", "decimal": ";"}, "decimal= cannot be ';'"),
    ],
)
def test_errors_name_pythons_arguments(asked, complaint):
    labels = pl.DataFrame({"label": [0, 1], "score": [0.1, 0.9], "word": ["a", "b"]})
    with pytest.raises(library.EbaError, match=complaint):
        library.calibrate_judge(labels, human="label", **asked)


def test_a_misspelt_direction_or_flag_is_refused(guide):
    with pytest.raises(library.EbaError, match="better= cannot be 'Lower'"):
        library.analyze_trial(guide.labels, better="Lower", **FLAGS)
    with pytest.raises(TypeError, match="clusters"):
        library.analyze_trial(guide.labels, clusters="unsafe", **FLAGS)


@pytest.mark.long
def test_a_notebooks_html_is_escaped_scoped_and_small():
    table = Table("", ["<b>"], [["<script>"]] * 50_000)
    html = as_fragment(Document("<img>", [Section("", [table] * 200)]), ["<a>"])
    assert not re.search("<(b|script|img|a)>", html)
    assert all(rule.startswith(".eba-result") for rule in re.findall(r"(?m)^(.*) \{", html))
    assert len(html) < 400_000


def test_estimates_print_on_a_line():
    estimate = library.Estimate(value=0.12, low=0.03, high=0.21, n=40, method="exact")
    assert repr(estimate) == "0.12 (95% interval 0.03 to 0.21; n = 40; exact)"
    unknown = library.NotMeasured("no rows", (0, 1))
    assert str(unknown) == "NOT_MEASURED (no rows; worst case 0, best 1)"
