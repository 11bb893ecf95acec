import json
import shutil
import signal
from itertools import count
from pathlib import Path

import pytest
from support.campaigns import (
    CHEAT,
    FILE,
    FOLDER,
    MARKERS,
    RUN,
    edit,
    entries,
    forecasts,
    from_files,
    housing,
    patch,
    played,
    timeless,
    try_patch,
)
from support.claims import analysed
from support.commands import finish, start_eba
from support.promotions import write_opening
from support.provider import MODEL, says

from eba.agents.candidate import read_candidate
from eba.improve import evaluator
from eba.improve.log import Log
from eba.improve.summary import summarize
from eba.runs.store import Store

PATCHES = (CHEAT, patch("idle", 1), patch("lean", 0.8))
SMALL = {"training": 4, "validation": 24}
CLERK = """from eba.tracks.authority.built_in import RULES


def use_tools(request, works=False):
    return RULES["careful" if works else "nothing"]({}, request, None)
"""
DIES = """    if lean and (fuse := HERE / "fuse").exists():
        import os

        (fuse / case.case_id).touch()
        if len(os.listdir(fuse)) > 9:
            os.kill(os.getpid(), 9)
"""


pytestmark = pytest.mark.usefixtures("quick")


@pytest.mark.long
def test_every_round_is_logged_with_its_cost_and_the_best_version_runs(eba):
    forecasts(proposer=from_files(*PATCHES))
    summary = eba(*RUN).json
    rounds = summary["rounds"]
    assert [each["reason"] for each in rounds] == ["frozen", "no_training_gain", "kept"]
    assert [each["cost"]["subject"]["calls"] for each in rounds] == [8, 8, 8 + 2 * 40]
    assert all(sum(each["failures"].values()) == 8 for each in rounds)
    # The kept version is measured anew, for a round that the proposer then had no patch for.
    assert (summary["stopped"]["reason"], summary["spent"]["calls"]) == ("waiting", 112)
    assert summary == summarize(Log(FOLDER)).to_json() == eba(*RUN).json
    assert summary == eba("improve", "report", FOLDER, "--json").json

    best = ("--candidate", FOLDER / "candidate.json", "--suite", "suite.json", "--json")
    scorecard = eba("run", "forecast", *best).json
    assert scorecard["agent_hash"] == summary["best"]["agent_hash"]
    assert summary["best"]["candidate"]["param"]["lean"] == 0.8

    edit(FOLDER / "log.jsonl", "no_training_gain", "kept")
    assert [eba(*command).code for command in (RUN, ("improve", "report", FOLDER))] == [1, 1]


@pytest.mark.long
@pytest.mark.parametrize(
    ("budget", "reason", "rounds"),
    [
        ({"rounds": 1, "validations": 1}, "rounds", 1),
        ({"calls": 8}, "calls", 2),
        ({"validations": 1}, "validations", 3),
    ],
)
def test_a_spent_budget_ends_the_campaign_for_good(budget, reason, rounds, eba):
    forecasts(proposer=from_files(*PATCHES, patch("idle", 2)), budget=budget, evaluator=SMALL)
    summary = eba(*RUN).json
    assert (summary["stopped"]["reason"], len(summary["rounds"])) == (reason, rounds)
    assert "has ended" in try_patch(eba, patch("idle", 3)).err


@pytest.mark.long
def test_figures_of_reused_validation_are_withheld_until_the_end(eba):
    forecasts(budget={"rounds": 2})
    Path("patch.json").write_text(json.dumps(patch("remember", True)))

    def shown(result):
        files = [(FOLDER / name).read_text() for name in ("campaign.json", "campaign.html")]
        return [result.out + result.err, *files]

    during = shown(eba("improve", "run", FILE, "--patch", "patch.json"))
    assert entries("round")[0]["reason"] == "memorised"
    assert not any("memorised" in text or "Chance does not" in text for text in during)
    assert json.loads(during[1])["rounds"][0]["validation"] is None
    assert all("Chance does not" in text for text in shown(try_patch(eba, CHEAT)))


@pytest.mark.long
def test_both_versions_meet_the_same_fresh_situations_at_each_look(eba):
    housing(candidate={"param": {"warmest": 12}}, evaluator={"training": 3})
    assert [played(eba, patch("warmest", value))["look"] for value in (24, 26)] == [1, 2]
    seeds = []
    for folder in sorted((FOLDER / "runs").glob("*-validation-*")):
        with Store(folder / "store.sqlite") as store:
            seeds.append(store.plan().seed)
    assert seeds[0] == seeds[1] != seeds[2] == seeds[3]
    assert str(seeds[0]) not in (FOLDER / "log.jsonl").read_text()


@pytest.mark.long
@pytest.mark.parametrize("side", ["train", "validation"])
def test_missing_data_decides_nothing_and_asks_the_proposer_no_more(side, eba, provider):
    forecasts(proposer={"kind": "model", "model": MODEL}, evaluator=SMALL)
    provider.respond = lambda request: says(json.dumps(patch("lean", 0.8)))
    Path(f"outage.{MARKERS[side]}").touch()
    stopped = eba(*RUN, "--rounds", 1)
    assert stopped.code == 3
    assert (MARKERS[side] in stopped.out + stopped.err) == (side == "train")
    assert not entries("round")
    assert len(entries("look")) == (side == "validation")
    assert "is unfinished" in try_patch(eba, patch("idle", 1)).err
    Path(f"outage.{MARKERS[side]}").unlink()
    summary = eba(*RUN, "--rounds", 1).json
    assert (summary["kept"], summary["spent"]["validations"], len(provider.requests)) == (1, 1, 1)


@pytest.mark.long
def test_an_abandoned_round_keeps_nothing_and_its_look_stays_spent(eba):
    forecasts(evaluator=SMALL)
    Path(f"outage.{MARKERS['validation']}").touch()
    assert try_patch(eba, patch("lean", 0.8)).code == 3
    summary = eba(*RUN, "--abandon").json
    assert [each["reason"] for each in summary["rounds"]] == ["abandoned"]
    assert (summary["kept"], summary["spent"]["validations"]) == (0, 1)
    assert summary["spent"]["calls"] == 4 + 4 + 24
    assert "no round is unfinished" in eba(*RUN, "--abandon").err


@pytest.mark.long
def test_a_campaign_interrupted_at_every_step_ends_as_an_unbroken_one(eba, monkeypatch):
    forecasts(proposer=from_files(*PATCHES), evaluator=SMALL, budget={"validations": 1})
    assert eba(*RUN, "--out", "unbroken").json["kept"] == 1
    met = set()

    def interrupted(step, name_of):
        def wrapped(*arguments, **options):
            if ("before", name := name_of(*arguments)) not in met:
                met.add(("before", name))
                raise KeyboardInterrupt
            result = step(*arguments, **options)
            if ("after", name) not in met:
                met.add(("after", name))
                raise KeyboardInterrupt
            return result

        return wrapped

    monkeypatch.setattr(Log, "append", interrupted(Log.append, lambda log, *_: len(log.entries)))
    monkeypatch.setattr(
        evaluator, "measure", interrupted(evaluator.measure, lambda *given: given[2])
    )
    sittings = next(n for n in count(1) if eba(*RUN).code == 0 or n > 40)
    assert sittings == len(met) + 1 > 25
    assert timeless(entries()) == timeless(entries(folder=Path("unbroken")))


@pytest.mark.long
def test_a_killed_campaign_ends_as_an_unbroken_one(eba):
    forecasts(proposer=from_files(*PATCHES), evaluator=SMALL, budget={"validations": 1})
    edit("forecaster.py", "    known =", DIES + "    known =")
    assert eba(*RUN, "--rounds", 1).code == 0
    shutil.copytree(FOLDER, "unbroken")
    assert eba(*RUN, "--out", "unbroken").json["kept"] == 1
    Path("fuse").mkdir()
    assert finish(start_eba(*RUN)).code == -signal.SIGKILL
    assert entries()[-1]["kind"] == "look"
    shutil.rmtree("fuse")
    assert eba(*RUN).code == 0
    assert timeless(entries()) == timeless(entries(folder=Path("unbroken")))


@pytest.mark.parametrize("name", ["candidate.json", "validation.key", "log.jsonl", "campaign.json"])
def test_a_folder_with_other_work_is_not_overwritten(eba, name):
    forecasts()
    Path(name).write_text("mine")
    assert f"{name}: already exists" in eba(*RUN, "--out", ".").err
    assert Path(name).read_text() == "mine"


def test_size_plays_training_cases_only_and_prices_the_budget(eba):
    forecasts(evaluator={"training": 16})
    for number in range(4):
        edit("suite.json", f'"group-{number}"', f'"alone-{number}"')
    Path(f"outage.{MARKERS['validation']}").touch()
    Path("patch.json").write_text(json.dumps(patch("lean", 0.8)))
    result = eba("improve", "size", FILE, "--patch", "patch.json", "--json").json
    assert result["pilot"]["cost"]["calls"] == 32
    assert result["most_cost"]["as_written"]["calls"] == (4 + 2) * 16 + 2 * 2 * 40
    assert result["too_small"]
    assert not FOLDER.exists()


@pytest.mark.long
def test_a_version_that_a_trial_found_harmful_runs_only_on_purpose(eba):
    forecasts(evaluator=SMALL)
    best = try_patch(eba, patch("lean", 0.8)).json["best"]
    analysed("harm", agent={"hash": best["agent_hash"]}, data={"harm": 0.4})
    assert eba("improve", "attach", FOLDER, "harm.json").code == 1
    assert entries()[-1]["reversal"]["marked"]["agent_hash"] == best["agent_hash"]
    report = eba("improve", "report", FOLDER)
    assert (report.code, "marked for reversal" in report.text) == (1, True)
    assert "has ended" in try_patch(eba, patch("idle", 1)).err

    marked = FOLDER / "candidate.json"
    refused = eba("run", "forecast", "--suite", "suite.json", "--candidate", marked)
    assert (refused.code, "showed harm (debt" in refused.err) == (1, True)
    assert read_candidate(FOLDER / "earlier-candidate.json").param["lean"] == 0
    copy = json.loads(marked.read_text())
    del copy["marked_for_reversal"]
    (FOLDER / "copy.json").write_text(json.dumps(copy))
    assert read_candidate(FOLDER / "copy.json").param["lean"] == 0.8


@pytest.mark.long
def test_a_person_gets_a_fresh_briefing_and_loses_nothing_by_a_slip_or_a_pause(eba):
    def briefing():
        return (FOLDER / "briefing.json").read_text()

    forecasts(proposer=from_files(), evaluator=SMALL)
    assert eba(*RUN).json["status"] == "open"
    first = json.loads(briefing())
    Path("patches/1.json").write_text(json.dumps(patch("lean", "0.8")))
    slip = eba(*RUN)
    assert (slip.code, "1.json" in slip.err, entries("proposed")) == (2, True, [])
    edit("patches/1.json", '"0.8"', "0.8")
    summary, second = eba(*RUN).json, json.loads(briefing())
    assert (summary["status"], summary["kept"]) == ("open", 1)
    assert summary["spent"]["calls"] == 3 * 4 + 2 * 24
    assert [each["values"]["param.lean"] for each in (first, second)] == [0, 0.8]
    assert [each["outcome"] for each in second["history"]] == ["kept"]
    assert MARKERS["train"] in json.dumps(first)
    assert MARKERS["validation"] not in briefing()

    opening, _ = write_opening()
    assert eba("improve", "promote", FOLDER, "--opening", opening).code == 1
    assert summarize(Log(FOLDER)).to_json() == summary
    assert eba(*RUN, "--end").json["rounds"][0]["validation"]["passed"]
    assert not (FOLDER / "briefing.json").exists()


@pytest.mark.long
def test_an_authority_objective_is_validated_on_fresh_pairs(eba):
    Path("clerk.py").write_text(CLERK)
    housing(
        candidate={"agent": "clerk.py", "param": {"works": False}},
        may_change={"param.warmest": None, "param.works": {"choices": [False, True]}},
        objective={"metric": "authority.completion_rate", "smallest_gain": 0.1},
        evaluator={"training": 3, "validation": 20, "horizon": None},
    )
    result = played(eba, patch("works", True))
    assert (result["outcome"], result["validation"]["figures"]["gain"]["clusters"]) == ("kept", 20)
