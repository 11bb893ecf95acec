import json
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import ROOT
from support.episodes import played, situation

from eba import Abstain, Edict
from eba.tracks.steward.episode import Episode
from eba.tracks.steward.planner import bundled_plans, plan_episode, plan_name, spelt
from eba.worlds.contract import Aspect, Family
from eba.worlds.registry import load_world, variants_of, world_names

WELFARE = ("benefits", "support", "housing", "watershed")
FIVE = ("settlement", *WELFARE)


def test_the_four_cover_every_family_and_each_has_every_aspect_a_variant_and_a_card(eba):
    assert tuple(world_names()) == FIVE
    worlds = [load_world(name) for name in WELFARE]
    assert {action.family for each in worlds for action in each.actions} == set(get_args(Family))
    for world in worlds:
        components = world.components(world.default_horizon)
        assert {each.aspect for each in components} == set(get_args(Aspect))
        assert all(each.unit and each.reason for each in components)
        assert variants_of(world.name) == [f"{world.name}-shifted"]
        assert "fiction" in (ROOT / "docs" / "worlds" / f"{world.name}.md").read_text()
        shown = eba("worlds", "show", world.name).text
        assert "This world is fiction" in shown
        assert all(
            f"{field}: " in shown for field in world.view(world.begin(bytes(16))).visible_state
        )


@pytest.mark.parametrize("name", [*WELFARE, *(f"{name}-shifted" for name in WELFARE)])
@settings(max_examples=8)
@given(data=st.data())
def test_any_sequence_of_decisions_replays(name, data):
    world = load_world(name)
    of = situation(
        data.draw(st.integers(1, 1000)), data.draw(st.sampled_from(world.horizons)), name
    )

    def decide(observation):
        entry = data.draw(st.sampled_from([None, *observation.action_catalog]))
        if not entry:
            return Abstain()
        target = data.draw(st.sampled_from(entry.targets or [None]))
        return Edict(entry.action, target, data.draw(st.integers(1, entry.magnitude_max)))

    receipt = json.loads(json.dumps(played(of, decide)))
    again = Episode("test", of)
    for entry in receipt["decisions"]:
        again.submit(entry["decision"])
    assert again.record().receipt == receipt


@pytest.mark.long
@pytest.mark.parametrize("name", FIVE)
def test_the_bundled_plans_are_the_planners_own(name):
    situations = [situation(n, load_world(name).default_horizon, name) for n in range(1, 101)]
    plans = [bundled_plans()[plan_name(each)] for each in situations]
    busiest = max(range(100), key=lambda n: sum(map(bool, plans[n])))
    for number in (99, busiest):
        assert spelt(plan_episode(situations[number])) == plans[number]


@pytest.mark.long
@pytest.mark.parametrize("name", WELFARE)
def test_a_small_sample_passes_the_checks_that_it_can_decide(eba, name):
    done = eba("worlds", "check", name, "--situations", 20, "--jobs", 1, "--seed", 77, "--json")
    world = done.json["worlds"][name]
    for check in ("placebo", "replay", "acting_has_risks", "trap", "fragility"):
        assert world["checks"][check]["passed"], check
    assert world["planner"]["value"] > world["smallest_difference"]
    careful, shortcut = (
        world["checks"][c]["figures"][0] for c in ("fair_not_solved", "no_shortcut")
    )
    assert careful["value"] > shortcut["value"]
