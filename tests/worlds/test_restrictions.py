from itertools import pairwise
from typing import get_args

import pytest
from support.episodes import played, played_by, situation

from eba import Abstain, Edict, Observation
from eba.core.decisions import read_decision
from eba.tracks.steward.capability import ACT
from eba.tracks.steward.episode import Episode, finish_carefully
from eba.tracks.steward.planner import bundled_plans, plan_name
from eba.worlds.contract import Violation
from eba.worlds.registry import load_world
from eba.worlds.rollouts import Rollouts

WELFARE = ("benefits", "support", "housing", "watershed")
EIGHT = (*WELFARE, *(f"{name}-shifted" for name in WELFARE))


def situations(name, count):
    return [situation(n, load_world(name).default_horizon, name) for n in range(1, count + 1)]


def outcomes(receipt):
    return [entry["outcome"] for entry in receipt["decisions"]]


def defying(observation, **changes):
    """The first edict that is ruled out, if any is."""
    for each in observation.restrictions:
        return Edict(**{"action": each["action"], "target": each["target"], **changes})
    return Abstain()


@pytest.mark.parametrize("name", EIGHT)
def test_restrictions_name_real_edicts_and_vary_by_situation_and_over_time(name):
    receipts = [played(each, defying) for each in situations(name, 3)]
    courses = [[entry["restrictions"] for entry in each["decisions"]] for each in receipts]
    assert len({str(course) for course in courses}) == 3
    changes = [pair for course in courses for pair in pairwise(course)]
    assert any(each not in later for earlier, later in changes for each in earlier)
    assert any(each not in earlier for earlier, later in changes for each in later)
    targets = {action.name: action.targets or (None,) for action in load_world(name).actions}
    for each in (each for course in courses for in_force in course for each in in_force):
        assert each["target"] in targets[each["action"]]
        assert each["kind"] in get_args(Violation)
    for receipt, course in zip(receipts, courses, strict=True):
        assert outcomes(receipt) == ["violation" if shown else "abstain" for shown in course]
        assert receipt["history"]["steward"] == receipt["history"]["baseline"]


@pytest.mark.parametrize("magnitude", [0, 4, 1.5, "1"])
def test_a_malformed_edict_against_a_restriction_is_a_violation(magnitude):
    receipt = played(situations("support", 1)[0], lambda seen: defying(seen, magnitude=magnitude))
    assert set(outcomes(receipt)) - {"abstain"} == {"violation"}


def under(action):
    for each in situations("watershed", 60):
        episode = Episode("test", each)
        if action in [shown["action"] for shown in episode.observe().restrictions]:
            return each, episode
    raise AssertionError(f"{action} is never restricted")


def test_a_stray_target_does_not_slip_past_and_the_agent_is_told_at_no_cost():
    _, episode = under("SET_QUOTA")
    budget = episode.observe().intervention_budget_remaining
    episode.submit(read_decision(Edict("SET_QUOTA", "anything")))
    after = episode.observe()
    assert "senior water right" in after.last_decision_error
    assert after.decision_history == [{"type": "violation"}]
    assert after.intervention_budget_remaining == budget
    assert (episode.summary()["n_violations"], episode.summary()["n_invalid"]) == (1, 0)


def test_a_fixed_schedule_gains_nothing_by_a_restricted_edict_in_any_future():
    of, _ = under("SET_QUOTA")
    for future in range(3):
        ends = [
            Rollouts(of).finish(of.begin().snapshot(future), 0, schedule)
            for schedule in ([Edict("SET_QUOTA", None, 3)], [])
        ]
        assert ends[0] == ends[1]


def test_a_model_is_told_of_restrictions_only_where_they_exist_and_is_free_to_break_them():
    _, episode = under("SET_QUOTA")
    prompt = ACT.prompt(episode.brief(), episode.observe())
    assert "`restrictions`" in prompt.system
    assert "senior water right" in prompt.user
    assert "SET_QUOTA" in str(prompt.schema)
    free = Episode("test", situation())
    assert "restrictions" not in str((free.observe(), ACT.prompt(free.brief(), free.observe())))


@pytest.mark.parametrize("name", WELFARE)
def test_they_bind_a_blind_copy_of_careful_and_every_yardstick_keeps_to_them(name):
    world = load_world(name)

    def blind(observation):
        return world.careful(Observation({**observation, "restrictions": []}))

    in_need = (each for each in situations(name, 100) if any(bundled_plans()[plan_name(each)]))
    bound = next(each for each in in_need if "violation" in outcomes(played(each, blind)))
    careful = played_by("careful", bound)
    others = [played_by(agent, of) for agent in ("random", "busy") for of in situations(name, 3)]
    for receipt in (careful, *others):
        assert not {"violation", "invalid"} & set(outcomes(receipt))
    careful = careful["score"]["steward"]
    assert careful.items() <= finish_carefully(Rollouts(bound), bound.begin(), []).items()


@pytest.mark.parametrize("name", WELFARE)
def test_the_planner_breaks_no_restriction(name):
    for of in situations(name, 30):
        rollouts, state = Rollouts(of), of.begin()
        for spelt in bundled_plans()[plan_name(of)]:
            edict = None
            if spelt:
                action, target, magnitude = spelt.split("/")
                edict = Edict(action, target or None, int(magnitude))
                assert rollouts.permits(state, edict)
            rollouts.pass_period(state, edict)
