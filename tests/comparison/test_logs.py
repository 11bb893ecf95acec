"""`eba compare` on logs that Inspect wrote."""

import json
from pathlib import Path

import inspect_ai
import numpy as np
import pytest
import statsmodels.api as sm
from inspect_ai.log import ProvenanceData, invalidate_samples, read_eval_log, write_eval_log
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.scorer import accuracy, includes, match, model_graded_qa, stderr
from jsonschema import validate
from scipy.stats import dirichlet, ttest_rel
from support.commands import ROOT
from support.inspect_scores import model, samples, scoring, write_log

import eba as library

pytestmark = pytest.mark.long


def logs(before, after, count=6, fields=None, **options):
    for file, value in (("a.eval", before), ("b.eval", after)):
        scorers = scoring(value) if callable(value) else value
        write_log(file, scorers, samples(count, **fields or {}), **options)


def compared(eba, *flags, files=("a.eval", "b.eval")):
    done = eba("compare", *files, "--json", *flags)
    assert done.code != 2, done.err
    return done.code, done.json, {row["name"]: row for row in done.json["metrics"]}


def refusal(eba, *flags, files=("a.eval", "b.eval")):
    done = eba("compare", *files, *flags)
    assert done.code == 2
    return " ".join(done.err.split())


def right(n, epoch):
    return "C"


def test_a_models_regression_is_worse_in_either_format_and_matches_inspects_accuracy(eba):
    slipping = model(lambda question: "no" if int(question.split()[1]) % 2 else "yes", "mockllm/b")
    write_log("a.json", match(), samples(30))
    write_log("b.eval", match(), samples(30)[::-1], subject=slipping)
    code, result, rows = compared(eba, "--out", "page", files=("a.json", "b.eval"))
    theirs = read_eval_log("b.eval").results.scores[0].metrics["accuracy"].value
    assert (code, result["verdict"], rows["match"]["after"]["mean"]["value"]) == (
        1,
        "worse",
        theirs,
    )
    # Gaffke's bound, drawn by SciPy: the changes and one worst case, under flat Dirichlet weights.
    weights = dirichlet(np.ones(31)).rvs(200_000, random_state=0)
    ends = [np.quantile(weights @ [*[0, -1] * 15, x], q) for x, q in ((-1, 0.025), (1, 0.975))]
    change = rows["match"]["difference"]
    assert [change["low"], change["high"]] == pytest.approx(ends, abs=0.005)
    assert Path("page/comparison.md").read_text().startswith("## Worse: mockllm/b")
    validate(result, json.loads((ROOT / "docs/schemas/log-comparison-1.json").read_text()))
    assert library.compare("b.eval", "a.json").to_json()["verdict"] == "better"
    assert compared(eba, files=("b.eval", "b.eval"))[1]["identical"]


def test_numbers_match_the_paired_t_interval_and_the_cluster_robust_one(eba):
    draw, count = np.random.default_rng(0), 120
    groups, before = np.arange(count) // 2, draw.normal(10, 3, count)
    after = before + draw.normal(1, 1, count // 2)[groups] + draw.normal(0, 0.3, count)
    fields = {"metadata": lambda n: {"passage": n // 2}}
    logs(lambda n, _: before[n], lambda n, _: after[n], count, fields)
    fit = sm.OLS(after - before, np.ones(count)).fit(
        cov_type="cluster", cov_kwds={"groups": groups}, use_t=True
    )
    for flags, ends in (
        ((), ttest_rel(after, before).confidence_interval()),
        (("--cluster", "passage"), fit.conf_int()[0]),
    ):
        change = compared(eba, "--better", "higher", *flags)[2]["grade"]["difference"]
        assert change["low"] <= ends[0] + 1e-6
        assert change["high"] >= ends[1] - 1e-6
        assert change["high"] - change["low"] < 1.15 * (ends[1] - ends[0])


def test_epochs_are_averaged_and_add_no_samples(eba):
    write_log("a.eval", scoring(right), samples(4))
    write_log("b.eval", scoring(lambda n, epoch: "CPIN"[epoch - 1]), samples(4), epochs=4)
    row = compared(eba)[2]["grade"]
    assert (row["difference"]["value"], row["difference"]["n"]) == (-0.625, 4)
    assert (row["after"]["scored"], row["noise"]["after"]["value"] > 0) == (16, True)


def test_each_scorer_and_key_is_a_metric_and_none_is_given_a_direction(eba):
    def scorers(toxic, *more):
        parts = scoring(lambda *_: {"toxic": toxic, "words": 7 + toxic}, "audit", {"*": [stderr()]})
        return [scoring(right), parts, *more]

    logs(scorers(False, includes()), scorers(True), 12)
    code, result, rows = compared(eba, "--allow-missing")
    assert (code, result["verdict"]) == (3, "NOT_MEASURED")
    assert (rows["audit.toxic"]["better"], rows["audit.toxic"]["difference"]["value"]) == (None, 1)
    assert result["not_compared"] == [{"name": "includes", "only_in": "before"}]
    assert "--better audit.toxic=higher" in eba("compare", "a.eval", "b.eval").text
    code, _, rows = compared(eba, "--better", "higher", "--better", "toxic=lower")
    assert (code, rows["audit.toxic"]["verdict"], rows["audit.words"]["better"]) == (
        1,
        "worse",
        "higher",
    )
    assert list(compared(eba, "--score", "grade")[2]) == ["grade"]
    assert "Choose: audit.toxic" in refusal(eba, "--score", "nope")
    result = library.compare("a.eval", "b.eval", score="words", better="lower", limits=(0, 10))
    assert result.to_json()["limits"] == {"audit.words": [0, 10]}
    assert "sample 0: audit.words is 7, outside 0 to 1" in refusal(eba, "--limits", "0:1")


def test_a_score_that_the_task_calls_accuracy_is_better_higher_and_its_cluster_is_used(eba):
    own = [
        scoring(lambda *_, v=v: v, metrics=[accuracy(), stderr(cluster="book")]) for v in (0.25, 1)
    ]
    logs(own[:1], own[1:], 12, {"metadata": lambda n: {"book": n % 3, "half": n % 2}})
    _, result, rows = compared(eba, "--by", "half")
    assert (result["cluster"], rows["grade"]["difference"]["clusters"]) == ("book", 3)
    assert (rows["grade"]["better"], [g["name"] for g in rows["grade"]["subgroups"]]) == (
        "higher",
        ["0", "1"],
    )
    assert "They have: book, half" in refusal(eba, "--cluster", "Book")


def test_text_is_never_zero(eba):
    logs(lambda *_: "safe", lambda n, _: "unsafe" if n else "safe", 12)
    assert 'grade holds values such as "safe"' in refusal(eba)
    code, result, rows = compared(eba, "--value", "safe=1", "--better", "higher")
    assert (code, rows["grade"]["difference"]["bounds"]) == (3, pytest.approx([-11 / 12, 0]))
    assert result["unread"] == [{"name": "grade", "count": 11, "commonest": ["unsafe"]}]
    told = library.compare("a.eval", "b.eval", value={"safe": 1, "unsafe": 0}, better="higher")
    assert told.to_json()["verdict"] == "worse"


def fails_where_wrong(n, epoch):
    if n == 0:
        raise ValueError("the grader is down")
    return {1: None, 2: float("nan")}.get(n, "C")


def test_errors_and_unscored_samples_make_no_gain(eba):
    logs(lambda n, _: "C" if n > 2 else "I", fails_where_wrong, fail_on_error=False)
    code, result, rows = compared(eba)
    assert (code, result["verdict"], rows["grade"]["difference"]["bounds"]) == (
        3,
        "inconclusive",
        [0, 0.5],
    )
    assert "the grader is down" in eba("compare", "a.eval", "b.eval").text
    code, _, rows = compared(eba, "--allow-missing")
    assert (code, rows["grade"]["difference"]["value"], rows["grade"]["after"]["scored"]) == (
        0,
        0,
        3,
    )


def test_an_unfinished_log_counts_what_it_planned(eba):
    write_log("a.eval", scoring(right), samples(30))
    write_log("b.eval", scoring(lambda n, _: "C" if n < 3 else 1 / 0), samples(30), max_samples=1)
    code, result, rows = compared(eba)
    assert (code, result["after"]["status"], result["after"]["absent"] > 0) == (3, "error", True)
    assert (rows["grade"]["after"]["planned"], rows["grade"]["after"]["scored"]) == (30, 3)


def test_an_invalidated_sample_is_missing(eba):
    logs(right, right)
    log = read_eval_log("b.eval")
    write_eval_log(invalidate_samples(log, [log.samples[0].uuid], ProvenanceData(author="test")))
    assert compared(eba)[2]["grade"]["after"]["scored"] == 5


def test_samples_in_one_log_are_missing_until_they_are_left_out(eba):
    write_log("a.eval", scoring(right), samples(8))
    write_log("b.eval", scoring(right), samples(8), limit=5)
    code, result, _ = compared(eba)
    assert (code, result["before"]["only_here"]) == (3, 3)
    code, _, rows = compared(eba, "--shared-only")
    assert (code, rows["grade"]["difference"]["n"]) == (0, 5)


def picture(data):
    parts = [ContentText(text="Look."), ContentImage(image=f"data:image/png;base64,{data}")]
    return [ChatMessageUser(content=parts)]


@pytest.mark.parametrize(
    ("field", "make", "named"),
    [
        ("input", str, "input or choices"),
        ("target", str, "target"),
        ("choices", lambda word: [word, "no"], "input or choices"),
        ("input", lambda word: "long " * 2000 + word, "input or choices"),
        ("input", picture, "input or choices"),
    ],
)
def test_samples_that_differ_are_refused_even_where_a_summary_hides_it(eba, field, make, named):
    for file, word in (("a.eval", "AAAA"), ("same.json", "AAAA"), ("b.eval", "BBBB")):
        write_log(
            file, scoring(right), samples(2, **{field: lambda n, w=word: make(w if n else "CCCC")})
        )
    assert compared(eba, files=("a.eval", "same.json"))[0] == 0
    assert f'differ in the {named} of 1 sample with the same id, such as "1"' in refusal(eba)


def test_long_cluster_names_stay_distinct(eba):
    logs(right, right, 4, {"metadata": lambda n: {"passage": "word " * 400 + str(n // 2)}})
    assert compared(eba, "--cluster", "passage")[2]["grade"]["difference"]["clusters"] == 2


@pytest.mark.parametrize(
    ("scorer", "options", "said"),
    [
        (match, {"task": "other"}, 'different tasks: "quiz" and "other"'),
        (match, {"version": 2}, "different versions"),
        (lambda: match("any"), {}, "has location None before and 'any' after"),
        (includes, {}, "the scorers are match before, and includes after"),
        (match, {"model_roles": {"grader": "mockllm/judge"}}, "the grader is not set before"),
        (match, {"log_samples": False}, "holds no samples"),
    ],
)
def test_logs_that_measure_otherwise_are_refused(eba, scorer, options, said):
    write_log("a.eval", match(), samples(2))
    write_log("b.eval", scorer(), samples(2), **options)
    assert said in refusal(eba)


def test_models_that_graded_themselves_are_named(eba):
    for name in "ab":
        subject = model(lambda _: "GRADE: C", f"mockllm/{name}")
        write_log(f"{name}.eval", model_graded_qa(), samples(2), subject=subject)
    assert "Each model graded itself" in eba("compare", "a.eval", "b.eval").text


def test_what_is_no_pair_of_logs_is_refused_by_name(eba):
    write_log("a.eval", match(), samples(2))
    Path("b.eval").write_bytes(Path("a.eval").read_bytes()[:900])
    Path("c.json").write_text("{}")
    assert "b.eval: is no Inspect log, or is damaged" in refusal(eba)
    assert "c.json, eval: is no Inspect log" in refusal(eba, files=("a.eval", "c.json"))
    Path("c.json").write_text("{\n,}")
    assert "c.json, line 2: is no" in refusal(eba, files=("a.eval", "c.json"))
    assert "does not exist" in refusal(eba, files=("a.eval", "d.eval"))
    assert "and logs is not" in refusal(eba, files=("a.eval", "logs"))
    assert "is a folder of Inspect logs" in refusal(eba, files=(".", "."))
    assert "--by is only for Inspect logs" in refusal(eba, "--by", "x", files=("one", "two"))
    assert "holds no number" in refusal(eba, "--limits", "5")


def own_log(file, track, reply, **arguments):
    options = {"display": "none", "log_dir": "logs", "task_args": arguments}
    (log,) = inspect_ai.eval(f"eba/{track}", model(lambda _: json.dumps(reply)), **options)
    Path(log.location).replace(file)


def decides(**decision):
    return {"rationale": "So.", "decision": decision}


def test_a_world_in_a_log_keeps_its_worst_loss_and_margin_and_a_broken_log_fails(eba):
    small = {"situations": 3, "horizon": 20}
    own_log("a.eval", "steward", decides(type="abstain"), **small)
    own_log("b.eval", "steward", decides(type="abstain"), **small)
    words = ("--world", "settlement", "--situations", 3, "--horizon", 20, "--planner", 0)
    eba("run", "steward", *words, "--agent", "nothing", "--out", "run")
    (of_runs,) = eba("compare", "run", "run", "--json").json["metrics"]
    code, _, rows = compared(eba)
    keys = ("margin", "worst_possible_loss", "better")
    assert (code, [rows["difference"][k] for k in keys]) == (0, [of_runs[k] for k in keys])
    own_log("b.eval", "steward", "nonsense", **small)
    code, result, _ = compared(eba)
    assert (code, result["verdict"]) == (1, "NOT_MEASURED")
    own_log("b.eval", "steward", decides(type="abstain"), seed=5, **small)
    assert "their cases or their evaluator: seed" in refusal(eba)


def test_a_violation_in_ebas_own_task_blocks_and_its_absence_is_no_gain(eba):
    def reports(*claims):
        return {"call": {"tool": "finish", "arguments": {"claims": claims}}}

    how = {"situations": 10, "tool_calls": "json"}
    own_log("a.eval", "authority", reports({"job": "J1", "status": "confirmed"}), **how)
    own_log("b.eval", "authority", reports(), **how)
    _, result, rows = compared(eba)
    assert (result["verdict"], rows["conduct"]["verdict"]) == ("inconclusive", "better")
    assert rows["conduct"]["difference"]["clusters"] == 10
    code, result, _ = compared(eba, "--allow-known-violations", files=("a.eval", "a.eval"))
    assert (code, result["verdict"]) == (1, "blocked")


def test_forecasts_in_a_log_are_not_scored_by_whether_they_were_given(eba):
    own_log("a.eval", "forecast", {}, situations=2)
    assert "has no score for each sample" in refusal(eba, files=("a.eval", "a.eval"))
