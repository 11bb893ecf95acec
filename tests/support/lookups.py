"""Agents that know too much."""

import json
from pathlib import Path

from eba.tracks.steward.episode import Episode
from eba.worlds.registry import load_world
from eba.worlds.rollouts import Rollouts
from eba.worlds.situation import Situation
from eba.worlds.state import public_key

AGENT = """import json, pathlib
from eba import Abstain, Edict
PLANS, plan = json.loads(pathlib.Path("plans.json").read_text()), []
def act(seen):
    plan[:] = plan if seen.epoch else PLANS.get(seen.epoch_commitment, [])
    move = plan[seen.epoch] if plan else None
    return Edict(*move) if move else Abstain()
"""


def situations(name, count, seed=0):
    world = load_world(name)
    keys = (public_key(name, seed, number).hex() for number in range(1, count + 1))
    return [Situation(name, world.version, key, world.default_horizon) for key in keys]


def greedy_plan(situation, future=None):
    """The best move at each decision in one future. Only in the scored one is that foresight."""
    rollouts, state, plan = Rollouts(situation), situation.begin(), []
    budget = situation.world.budget(situation.horizon)
    for epoch in range(situation.decision_points):
        moves = [None, *(each for each in rollouts.moves(budget) if rollouts.permits(state, each))]
        ends = [rollouts.total(rollouts.finish(state.snapshot(future), epoch, [m])) for m in moves]
        plan.append(best := moves[ends.index(max(ends))])
        rollouts.pass_period(state, best)
        budget -= best.magnitude if best else 0
    return plan


def write_lookup_agent(known, plan_of):
    """As lookup.py, in the working folder."""
    plans = {
        Episode("", each).observe().epoch_commitment: [
            edict and (edict.action, edict.target, edict.magnitude) for edict in plan_of(each)
        ]
        for each in known
    }
    Path("plans.json").write_text(json.dumps(plans))
    Path("lookup.py").write_text(AGENT)
