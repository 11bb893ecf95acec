from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.rehearsals import write_plan

from eba.agents.built_in import BuiltIn
from eba.report.progress import Reporter
from eba.trials.plans.validation import read_plan
from eba.trials.rehearsal.rehearse import analyse_simulated
from eba.trials.rehearsal.simulator import Simulator, layout_of
from eba.trials.rehearsal.sites import play_sites
from eba.worlds.registry import load_world

SIMULATE = ("trial", "simulate", "plan.toml", "--world", "benefits", "--situations", 8)
CLUSTERS = {
    "design": 'kind = "cluster", assigned_by = "village", block = "region", took = "took"',
    "more": "analysis = {planned_size = 240, covariates = ['before']}\n"
    "power = {cluster_size = 12, cluster_size_cv = 0.5, attrition = 0.1, compliance = 0.6, "
    "r_squared = 0.5}\nfilters = [{column = 'age', at_least = 18}]\n"
    "derived = [{name = 'y', difference = ['in', 'out']}]\nsubgroups = [{column = 'sex'}]",
}
YES_NO = {
    "primary": 'better = "higher", kind = "yes_no", event = "housed"',
    "arms": ', {name = "more"}',
    "more": "analysis = {planned_size = 300, interim_looks = true}",
}


def stage_of(path, **parts):
    plan, world = read_plan(Path(write_plan(path, **parts))), load_world("benefits")
    agents = [BuiltIn("careful")] * (len(plan.arms) - 1)
    sites = play_sites(world, agents, plan.primary, None, 8, 0, Reporter(quiet=True))
    return Simulator(plan, layout_of(plan), sites, 0)


@pytest.mark.parametrize("parts", [{}, CLUSTERS, YES_NO], ids=["people", "clusters", "looks"])
def test_analyze_finds_in_the_example_what_the_rehearsal_found(eba, parts):
    simulator = stage_of("plan.toml", **parts)
    assert eba(*SIMULATE, "--trials", 2, "--out", "out").code == 0
    Path("out/synthetic.csv").rename("data.csv")
    analysis = eba("trial", "analyze", "data.csv", "--plan", "plan.toml", "--json").json
    assert (analysis["evidence_level"], analysis["departures"]) == ("P0", [])
    for row, seen in zip(
        analysis["effects"], analyse_simulated(simulator.trial(0), simulator.plan), strict=True
    ):
        found = [row["effect"][key] for key in ("value", "low", "high")]
        assert found == pytest.approx([seen.last.value, seen.last.low, seen.last.high])


def test_the_truth_is_that_of_the_paired_runs(eba):
    write_plan()
    arm = eba(*SIMULATE, "--trials", 2, "--json").json["arms"][0]
    world = ("--world", "benefits", "--situations", 8, "--repeats", 1, "--planner", 0)
    run = eba("run", "steward", "--agent", "careful", *world, "--out", "run", "--json").json
    total = run["steward"]["worlds"]["benefits"]["components"]["support"]["value"]
    assert total > 20
    assert arm["true_effect"]["value"] == pytest.approx(total / 96, abs=1 / 96)


def test_trials_have_the_plans_sizes_losses_and_take_up(tmp_path):
    simulator = stage_of(tmp_path / "plan.toml", **CLUSTERS)
    trials = [simulator.trial(number) for number in range(200)]
    sizes = np.concatenate([np.bincount(trial.site) for trial in trials])
    assert (sizes.mean(), sizes.std() / 12) == pytest.approx((12, 0.5), abs=0.07)
    lost = np.mean([np.isnan(trial.sample.outcome) for trial in trials])
    assert lost == pytest.approx(0.1, abs=0.01)
    gains = [
        np.nanmean((trial.sample.outcome - trial.without_effect.outcome)[trial.sample.arm == 1])
        for trial in trials
    ]
    assert np.mean(gains) == pytest.approx(trials[0].truth[0], rel=0.1)
    assert trials[0].truth[0] == pytest.approx(0.6 * simulator.sites.effects.mean())


def test_a_missed_truth_and_a_false_claim_are_counted(tmp_path):
    simulator = stage_of(tmp_path / "plan.toml")
    fair = simulator.trial(1)
    shifted = replace(fair.sample, outcome=fair.sample.outcome + 100 * fair.sample.arm)
    rigged = replace(fair, sample=shifted, without_effect=shifted)
    (right,), (wrong,) = (
        analyse_simulated(fair, simulator.plan),
        analyse_simulated(rigged, simulator.plan),
    )
    assert (right.covers, right.claims_falsely) == (True, False)
    assert (wrong.covers, wrong.claims_falsely, wrong.verdict) == (False, True, "benefit")


def test_an_idle_agent_has_no_power_and_the_seed_fixes_the_result(eba):
    write_plan()
    first, again = (eba(*SIMULATE, "--agent", "nothing", "--trials", 5, "--json") for _ in "12")
    assert first.json == again.json
    assert first.json["arms"][0]["true_effect"]["value"] == 0
    assert first.json["arms"][0]["power"]["status"] == "NOT_MEASURED"
    assert first.json["assumptions"][0].startswith("No spillover")


@pytest.mark.parametrize(
    ("parts", "flags", "said"),
    [
        ({"design": 'kind = "micro_randomised"'}, (), "not for each decision"),
        (
            {"design": 'kind="two_stage", assigned_by="v", saturation="s", saturations=[0, 0.5]'},
            (),
            "partly treated",
        ),
        ({"design": 'kind = "cluster", assigned_by = "v"'}, (), "power.cluster_size"),
        ({"more": ""}, (), "planned_size"),
        ({}, ("--outcome", "spending"), "does not fall on individuals"),
        ({}, ("--outcome", "debt"), "better when lower"),
        ({}, ("--world", "settlement"), "no outcomes of individuals"),
    ],
)
def test_what_a_world_cannot_stage_is_refused(eba, parts, flags, said):
    write_plan(**parts)
    done = eba(*SIMULATE, *flags)
    assert (done.code, said in done.err) == (2, True)


def test_no_trial_is_rehearsed_in_the_practice_world(eba):
    write_plan(Path("plan.toml"))
    done = eba("trial", "simulate", "plan.toml", "--world", "practice", "--agent", "careful")
    assert (done.code, "counts toward no score" in done.err) == (2, True), done.err
