import pytest
from support.commands import reference_data


@pytest.fixture
def summarize(eba, tmp_path):
    def run(rows, *options):
        (tmp_path / "t.csv").write_text("seed,score\n" + "".join(f"{a},{b}\n" for a, b in rows))
        return eba("summarize", "t.csv", "--situation", "seed", "--score", "score", *options)

    return run


def test_the_published_sweep_gives_the_reference_figures(eba):
    sweep = reference_data("sagabench/sweep.csv")
    summary = eba("summarize", sweep, "--situation", "seed", "--score", "composite", "--json").json
    counts = [summary[key] for key in ("planned", "situations", "scored", "missing", "below_zero")]
    assert counts == [135, 9, 117, 18, 49]
    assert summary["difference"]["value"] == pytest.approx(10.0, abs=0.05)
    assert summary["worse_than_nothing"]["bounds"] == pytest.approx([67 / 135, 49 / 135])


def test_a_runs_own_results_give_the_scorecards_statistics(eba, summarize, run_folder):
    world = eba("report", run_folder, "--json").world
    receipts = eba("verify", run_folder, "--json").json["receipts"]
    rows = [(each["path"][-13:-8], each["total"]) for each in receipts]
    summary = summarize(rows, "--scale", *world["limits"], "--json").json
    for key in ("difference", "worse_than_nothing", "spread"):
        assert summary[key] == world[key]


def test_without_a_bound_it_warns_of_rare_losses_and_of_gaps(summarize):
    done = summarize([(1, 8), (2, 9), (3, 7), (4, "")])
    assert "3 of 4 scored" in done.text
    assert "rare losses may be missing" in done.text
    assert "nor can it bound the 1 missing run" in done.text


def test_gaps_exit_with_3_unless_they_are_accepted(summarize):
    rows = [(1, 8), (2, 9), (3, 7), (4, "")]
    refused, accepted = summarize(rows, "--json"), summarize(rows, "--allow-missing", "--json")
    assert (refused.code, accepted.code, summarize(rows[:3]).code) == (3, 0, 0)
    assert "--allow-missing" in refused.err
    assert accepted.json == {**refused.json, "missing_allowed": True}


def test_unequal_situations_count_once_each_and_it_says_so(summarize):
    mean = summarize([(1, 0), (1, 0), (1, 0), (2, 8)], "--json").json["difference"]
    assert mean["value"] == 4
    assert "the mean of all rows is 2" in mean["caveat"]


def test_no_scores_are_not_a_mean_of_zero(summarize):
    done = summarize([(1, ""), (2, "")])
    assert (done.code, "column score: all 2 scores are missing" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scale", -5, 5], "outside the stated limits"),
        (["--scale", -5], "requires 2 arguments"),
        (["--scale", 50, -50], "the lower"),
    ],
)
def test_limits_that_cannot_hold_are_refused(summarize, options, cause):
    done = summarize([(1, -9), (2, 3)], *options)
    assert (done.code, cause in done.err) == (2, True)
