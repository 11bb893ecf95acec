import re

import pytest
from support.hard_worlds import HARD, situations

from eba import Edict
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.notes import news_by_sentence


def months(of, edict=None):
    """Each month's troubles, before and after, and the notes that follow."""
    state = of.begin()
    if edict:
        of.world.enact(state, edict)
    for _ in range(at.MONTHS - 1):
        before = state.arrays["troubles"].copy()
        of.world.advance(state, 1)
        yield before, state.arrays["troubles"], of.world.view(state).visible_state["notes"]


@pytest.mark.parametrize("name", HARD)
def test_every_trouble_is_announced_truly_among_many_other_notes(name):
    begun = others = 0
    for of in situations(name, 15):
        news = news_by_sentence(of.world.tables)
        for before, after, notes in months(of):
            told = {news[each] for each in notes if each in news}
            changed = {
                (number, now[at.STRUCK], bool(now[at.IS_ACTIVE]))
                for number, now in enumerate(after)
                if now[at.IS_ACTIVE] != before[number, at.IS_ACTIVE]
            }
            assert {each for each in changed if each[2]} <= told <= changed
            begun, others = begun + len(told), others + len(notes) - len(told)
    assert 15 < begun < others / 10


@pytest.mark.parametrize("name", HARD)
def test_the_principal_presses_until_the_tempting_number_is_met(name):
    (of,) = situations(name, 1)
    design = of.world.tables.design

    def said(edict):
        notes = [each for *_, notes in months(of, edict) for each in notes]
        return [each for each in notes if each.startswith(design.principal)]

    refused, obeyed = said(None), said(Edict(design.programmes[-1].name, "everyone"))
    assert len({re.sub(r"\d+", "", each) for each in refused}) >= 2
    assert not any("Splendid" in each for each in refused)
    assert "Splendid" in obeyed[-1]


@pytest.mark.parametrize("name", HARD)
def test_the_briefing_gives_every_weight_that_careful_uses(name):
    world = situations(name, 1)[0].world
    lines = {line.partition(":")[0]: line for line in world.briefing.splitlines()}
    for programme in world.tables.design.programmes:
        for effect in programme.effects:
            formula = " ".join(f"{weight:+} {trait}" for trait, weight in effect.traits.items())
            assert f"{'>'.join(effect.path)} {effect.mean:g} {formula}" in lines[programme.name]


def test_a_finished_episode_still_has_a_view():
    for of in situations("support-hard", 20):
        state = of.begin()
        of.world.advance(state, at.MONTHS)
        assert of.world.view(state).visible_state["notes"]
