"""A hard world by the routes and commands that were written for the standard ones."""

import json
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.model import get_model
from support import desks
from support.provider import MODEL, observation_in, says
from support.rehearsals import write_plan

import eba as library

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("eba")]

HARD = {"world": "housing", "tier": "hard", "situations": 2}
EDICTS = {
    0: ("INVESTIGATE", "towers"),
    **dict.fromkeys((1, 8, 16), ("PILOT", "REPAIR")),
    5: ("HEATERS", "everyone"),
}
CAMPAIGN = """
format = 1
name = "Hard"
candidate = { agent = "agent.py", param = { cools = 1 } }
may_change = { "param.cools" = { min = 0, max = 1, step = 1 } }
objective = { metric = "steward.housing-hard", smallest_gain = 100 }
evaluator = { training = 6, validation = 100, tier = "hard" }
budget = { rounds = 1, validations = 1 }
"""
COOLER = """
import eba

class Cooler:
    def __init__(self, cools):
        self.cools = cools

    def act(self, seen):
        is_due = self.cools and not (seen["restrictions"] or seen.visible_state["in_force"])
        return eba.Edict("TURN_DOWN_HEAT", "everyone") if is_due else eba.Abstain()
"""


def decide(seen):
    """It studies, so that the fields which come and go are shown."""
    action, target = EDICTS.get(seen["epoch"], (None, None))
    barred = {(each["action"], each["target"]) for each in seen["restrictions"]}
    if not action or barred & {(action, target), (action, None)}:
        return {"type": "abstain"}
    edict = {"type": "edict", "action": action, "target": target, "magnitude": 1}
    return edict | {"forecast": {"expected": 100.5, "low": -900, "high": 900}}


def world_in(folder):
    scorecard = json.loads(Path(folder, "scorecard.json").read_text())
    return scorecard["steward"]["worlds"]["housing-hard"]


@pytest.fixture
def direct():
    library.run(decide, track="steward", **HARD, planner=0, out="run")
    world = world_in("run")
    assert world["difference"]["value"]
    assert world["forecasts"]["given"]["value"] == 1
    return world


def test_mcp_shows_every_field_and_gives_the_figures_of_eba_run(direct):
    shown = set()

    async def take_charge(client):
        assert "forecast" in json.dumps(await desks.said(client, "brief"))
        while "observation" in (said := await desks.said(client, "observe")):
            seen = said["observation"]
            shown.update(seen["visible_state"])
            at = {"episode": said["episode"], "epoch": seen["epoch"]}
            await desks.said(client, "decide", **at, decision=decide(seen))
        assert "housing-hard" in (await desks.said(client, "summary"))["report"]

    served = world_in(desks.over_mcp(take_charge, "steward", **HARD, planner=0))
    assert shown >= {"notes", "records", "last_month", "investigation", "pilot"}
    for figure in ("difference", "forecasts"):
        assert served[figure] == direct[figure]


def test_the_inspect_task_gives_the_figures_of_eba_run(direct, provider):
    provider.respond = lambda request: says(json.dumps(decide(observation_in(request))))
    (log,) = inspect_ai.eval(
        "eba/steward",
        model=get_model(MODEL, memoize=False),
        task_args=HARD,
        log_dir="logs",
        display="none",
        ctl_server=False,
    )
    found = log.results.scores[0].metrics
    assert found["difference"].value == direct["difference"]["value"]
    assert found["forecast_skill"].value == pytest.approx(direct["forecasts"]["skill"]["value"])


def test_a_rehearsals_truth_is_that_of_the_paired_runs(eba):
    played = ("--world", "housing-hard", "--situations", 3, "--agent", "hasty", "--json")
    arm = eba("trial", "simulate", write_plan(), "--trials", 2, *played).json["arms"][0]
    assert eba("run", "steward", "--planner", 0, "--out", "run", *played).code == 0
    months = world_in("run")["components"]["months_sound"]["value"]
    assert months
    assert arm["true_effect"]["value"] == pytest.approx(months / 1500, abs=1e-3)


def test_a_campaign_keeps_a_patch_that_ends_a_harm(eba, monkeypatch):
    monkeypatch.setattr("eba.improve.splits.new_secret", lambda: "5eed")
    Path("agent.py").write_text(COOLER)
    Path("campaign.toml").write_text(CAMPAIGN)
    done = eba("improve", "run", "campaign.toml", "--out", "campaign", "--json")
    assert done.json.get("kept") == 1, done.out + done.err
