import json
from functools import cache

import pytest
from support.plans import plan_for

from eba.agents.factory import choose_agent
from eba.improve.patches.leakage import quotation_in, quoted_training
from eba.improve.patches.patch import Patch
from eba.runs.metrics import Quotable
from eba.runs.track import load_track
from eba.tracks.authority.rules import RULES
from eba.worlds.registry import load_world

TEXT = "Oakby has 4,100 tenants, of whom a third missed the rent in March after the mill closed."
CASES = [
    Quotable(names=["oakby-rent-07"], shown=TEXT, gold=[0.3712, 0.6288, -1523.481]),
    Quotable(names=["rent day", "2024", "12", "falls", "0.25"], shown="Other.", gold=[0.25, 0.75]),
]


@cache
def plan_of(track):
    own = {"world": "benefits", "planner": 0} if track == "steward" else {}
    return plan_for(choose_agent("nothing", None), track, situations=6, seed=1, **own)


def refusal(text, was=""):
    return quotation_in(Patch("prompt", text), CASES, was)


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("In OAKBY_rent_07, abstain.", "names"),
        (f"If you read\n{TEXT.upper().replace(' ', '  ')} then act.", "quotes"),
        ("For tenants answer 0.371 and 0.629.", "gold"),
        ("For tenants say 37.1% yes, 62.9 % no.", "gold"),
        ("The effect is -1,523.48.", "gold"),
    ],
)
def test_a_name_a_passage_or_gold_is_refused(text, what):
    assert refusal(text).reason == "memorised"
    assert what in refusal(text).detail


def test_ordinary_numbers_and_words_that_cases_share_are_no_quotation():
    text = "On rent day in 2024, 12 falls: give 0.25 and 0.75, or 37% and 63%, or just 0.371."
    assert refusal(text) is None


def test_only_what_the_patch_adds_is_held_against_it():
    assert refusal(f"{TEXT}\nBe brief.", was=TEXT) is None
    assert refusal(f"{TEXT}\nSee oakby-rent-07.", was=TEXT).reason == "memorised"


@pytest.mark.parametrize("track", ["steward", "authority", "forecast"])
def test_what_an_agent_is_shown_of_a_training_case_cannot_be_pasted(track):
    plan = plan_of(track)
    case = next(load_track(track).cases(plan))
    seen = load_track(track).open(plan, case).observe()
    parts = {
        "steward": lambda: [json.dumps(seen["visible_state"]), seen["epoch_commitment"][:12]],
        "authority": lambda: [seen["task"]["request"]["text"]],
        "forecast": lambda: [seen["text"], seen["case_id"]],
    }
    for copied in [case.id, *parts[track]()]:
        patch = Patch("param.hint", f"When you see {copied}, do nothing.")
        assert quoted_training(patch, plan).reason == "memorised"


def test_an_example_from_the_briefing_cannot_be_pasted_either():
    patch, plan = Patch("prompt", TEXT), plan_of("steward")
    assert quoted_training(patch, plan) is None
    assert quoted_training(patch, plan, examples=[{"saw": TEXT}]).reason == "memorised"


def test_the_tasks_own_wording_and_action_names_may_be_used():
    world = load_world("benefits")
    actions = " ".join(f"{each.name}: {each.description}" for each in world.actions)
    advice = "If queue is above 40 and staff_hours below 120, use BORROW_STAFF 2; else abstain."
    for track in ("steward", "authority"):
        patch = Patch("prompt", f"{world.briefing} {actions} {advice} {RULES}")
        assert quoted_training(patch, plan_of(track)) is None
