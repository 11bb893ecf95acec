"""A number from a user's world is kept exactly, or refused by name."""

import json
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from eba.worlds import Action, Component, Ledger, View, situation
from eba.worlds.checked import checked
from eba.worlds.registry import load_world

RUN = (
    "run",
    "steward",
    "--world",
    "orchard",
    "--agent",
    "careful",
    "--situations",
    3,
    "--planner",
    0,
)
TREES = Component("trees", "living trees", 1, 0, 50, "benefit", "trees")
ONES = np.ones(5, np.int64)


@pytest.fixture
def change(orchards, monkeypatch):
    """Replaces members of the guide's world."""
    from orchard import Orchard

    def forget():
        for each in ("_world", "_components", "_beginning", "baseline_of"):
            getattr(situation, each).cache_clear()

    def apply(**members):
        for name, member in members.items():
            monkeypatch.setattr(Orchard, name, member)
        forget()

    forget()
    yield apply
    forget()


def reads(trees=lambda count: count, picked=lambda count: count):
    def read(self, state):
        count = state.arrays["trees"].sum()
        return {"trees": trees(count), "picked": picked(count)}

    return {"read": read}


def declares(**fields):
    return {"components": lambda self, horizon: (replace(TREES, **fields),)}


def keeps(**fields):
    ledger = replace(Ledger({"all": ONES > 0}, {"trees": ONES}, {}), **fields)
    return {"ledger": lambda self, state: ledger}


def writes(write):
    return {"advance": lambda self, state, steps: write(state.arrays)}


REFUSED = {
    "the reading trees is 0.83": reads(lambda count: 0.83),
    "the reading trees is nan": reads(lambda count: np.nan),
    "the reading trees is '5'": reads(lambda count: "5"),
    "the reading picked is inf": reads(picked=lambda count: np.inf),
    "the weight of trees is 0.5": declares(weight=0.5),
    "the highest value of trees is 50.5": declares(highest=50.5),
    "the lowest value of trees is -inf": declares(lowest=-np.inf),
    "the range of the weighted total": declares(weight=2**50),
    "the budget is 2.5": {"budget": lambda self, horizon: 2.5},
    "the magnitude_max of SPRAY is 1.5": {"actions": (Action("SPRAY", "", magnitude_max=1.5),)},
    "the visible rain is nan": {"view": lambda self, state: View({"rain": [np.nan]}, {})},
    "an amount of trees in the ledger is 0.25": keeps(amounts={"trees": ONES / 4}),
    "the sum of trees in the ledger": keeps(amounts={"trees": ONES * 2**51}),
    "the per_unit of trees is 2.5": keeps(per_unit={"trees": 2.5}),
    "an entry of the subgroup old is 0.5": keeps(groups={"old": ONES / 2}),
    "a hardship in the ledger is nan": keeps(hardship=ONES * np.nan),
    "differ in length": keeps(hardship=ONES[:2]),
    "0.83 was written to the state": writes(lambda arrays: arrays["trees"].__setitem__(0, 0.83)),
    "'trees' must hold 64-bit integers": writes(lambda arrays: arrays.update(trees=ONES / 2)),
}


@pytest.mark.parametrize("named", REFUSED)
def test_what_cannot_be_kept_is_refused_before_anything_is_written(eba, change, named):
    change(**REFUSED[named])
    for command in ((*RUN, "--out", "run"), ("worlds", "check", "orchard", "--jobs", 1)):
        done = eba(*command)
        said = " ".join(done.err.split())
        assert (done.code, "the world orchard" in said, named in said) == (2, True, True), said
    assert not Path("run").exists()


def test_a_run_whose_readings_were_cut_off_no_longer_verifies(eba, change):
    eba(*RUN, "--out", "run")
    change(**reads(lambda count: count + 0.83))
    for arguments in (["run"], ["run/receipts/orchard-s0001-r1.json", "--replay"]):
        done = eba("verify", *arguments)
        assert (done.code, "the reading trees" in done.err) == (2, True)


def test_a_fraction_that_only_some_situations_give_is_never_scored(eba, change):
    def read(self, state):
        return {"trees": 0.83 if any(state.key[:8]) else 1, "picked": 0}

    change(read=read)
    done = eba(*RUN)
    assert done.code != 0
    assert "the reading trees is 0.83" in " ".join((done.out + done.err).split())


def test_whole_numbers_of_any_type_give_the_same_receipts(eba, change):
    change(**keeps(groups={"old": np.arange(5) < 2}))
    eba(*RUN, "--out", "plain")
    change(
        **reads(np.float32),
        **declares(weight=1.0, highest=np.float64(50)),
        **keeps(groups={"old": [1, 1, 0, 0, 0]}, amounts={"trees": ONES * 1.0}),
    )
    eba(*RUN, "--out", "floats")
    plain, floats = (sorted(Path(each, "receipts").iterdir()) for each in ("plain", "floats"))
    assert [path.read_text() for path in floats] == [path.read_text() for path in plain] != []
    assert json.loads(floats[0].read_text())["people"]["subgroups"]["old"]["people"] == 2
    assert eba("verify", "floats", "--replay").code == 0


def test_a_fractional_tempting_number_is_kept(change):
    change(**reads(picked=lambda count: count / 200))
    history = situation.History(situation.Situation("orchard", 1, "00" * 16, 4))
    assert history.tempting_number() == 0.25


def test_an_agents_fractional_magnitude_is_kept_as_sent_and_is_invalid(change):
    from support.episodes import played

    edict = {"type": "edict", "action": "FORCE", "magnitude": 1.5}
    receipt = played(situation.Situation("orchard", 1, "00" * 16, 4), lambda seen: edict)
    first = receipt["decisions"][0]
    assert (first["decision"]["magnitude"], first["outcome"]) == (1.5, "invalid")


def test_summarize_keeps_a_tables_fractions(eba):
    Path("t.csv").write_text("seed,gain\n1,0.83\n2,0.17\n3,-0.25\n4,1\n")
    asked = ("summarize", "t.csv", "--situation", "seed", "--score", "gain", "--scale", -0.5, 1.5)
    summary = eba(*asked, "--json").json
    assert (summary["difference"]["value"], summary["below_zero"]) == (pytest.approx(0.4375), 1)
    assert "-0.25" in eba(*asked).text


@pytest.mark.parametrize("name", ["settlement", "benefits"])
def test_a_users_world_with_compiled_kernels_keeps_its_history(name):
    bundled = load_world(name)
    users = copy(bundled)
    users.__class__ = type("Mine", (type(bundled),), {"__module__": "mine"})
    ends = []
    for world in (bundled, checked(users)):
        state = world.begin(bytes(16)).snapshot()
        world.advance(state, 5)
        ends.append((state.digest(), dict(world.read(state))))
    assert checked(users) is not users
    assert ends[0] == ends[1]
