"""The yardstick: it knows the true state but not the future, and tries each edict on others."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from eba.core.decisions import Edict
from eba.core.estimate import Measure, NotMeasured
from eba.core.hashing import Json
from eba.stats.means import mean_over_rows, ratio_of_means
from eba.tracks.steward.cases import PlannedEpisode
from eba.tracks.steward.estimates import Episodes
from eba.tracks.steward.outcome import Outcome
from eba.tracks.steward.rollouts import Rollouts
from eba.tracks.steward.situation import Situation
from eba.worlds.state import State

ROUNDS = ((2, 8), (4, 3), (6, 1))
"""In each, how many more futures every remaining edict is tried on, and how many edicts remain."""
CONFIRMING_FUTURES = 16
_FUTURES_PER_DECISION = sum(futures for futures, _ in ROUNDS) + CONFIRMING_FUTURES


def plan_episode(situation: Situation) -> list[Edict | None]:
    rollouts, state = Rollouts(situation), situation.begin()
    budget, schedule = situation.world.budget(situation.horizon), []
    for epoch in range(situation.decision_points):
        edict = _choose(rollouts, state, epoch, budget)
        rollouts.pass_period(state, edict)
        budget -= edict.magnitude if edict else 0
        schedule.append(edict)
    return schedule


def _choose(rollouts: Rollouts, state: State, epoch: int, budget: int) -> Edict | None:
    # Future 0 is the scored one, and is never looked at.
    unused = iter(range(1 + epoch * _FUTURES_PER_DECISION, 1 + (epoch + 1) * _FUTURES_PER_DECISION))

    def outcome(edict: Edict | None, future: int) -> int:
        return rollouts.total(rollouts.finish(state.snapshot(future), epoch, [edict]))

    def gains(edicts: list[Edict], count: int) -> dict[Edict, list[int]]:
        alone = {future: outcome(None, future) for future in (next(unused) for _ in range(count))}
        return {each: [outcome(each, f) - total for f, total in alone.items()] for each in edicts}

    moves = [edict for edict in rollouts.moves(budget) if rollouts.permits(state, edict)]
    seen: dict[Edict, list[int]] = {edict: [] for edict in moves}
    if not seen:
        return None
    for futures, remaining in ROUNDS:
        for edict, more in gains(list(seen), futures).items():
            seen[edict] += more
        seen = dict(sorted(seen.items(), key=lambda each: -sum(each[1]))[:remaining])
    ((best, so_far),) = seen.items()
    if sum(so_far) <= 0:
        return None
    # The best of many looks better than it is, so only fresh futures count, less their error.
    fresh = gains([best], CONFIRMING_FUTURES)[best]
    confirmed = fmean(fresh) - stdev(fresh) / CONFIRMING_FUTURES**0.5
    return best if confirmed > rollouts.world.smallest_difference else None


PLANNER = "planner"
PLANS = Path(__file__).with_name("plans.json")
"""The planner's decisions in the default situations, which would take minutes to find again."""


@cache
def bundled_plans() -> Mapping[str, list[str]]:
    return json.loads(PLANS.read_text())["plans"]  # type: ignore[no-any-return]


def plan_name(situation: Situation) -> str:
    world = f"{situation.world_name}-v{situation.world_version}"
    return f"{world} {situation.horizon} {situation.key[:12]}"


def spelt(schedule: Sequence[Edict | None]) -> list[str]:
    return [f"{e.action}/{e.target or ''}/{e.magnitude}" if e else "" for e in schedule]


def planner_result(episode: PlannedEpisode) -> Json:
    situation, rollouts = episode.situation, Rollouts(episode.situation)
    if known := bundled_plans().get(plan_name(situation)):
        parts = [each.split("/") for each in known]
        schedule = [Edict(p[0], p[1] or None, int(p[2])) if p[0] else None for p in parts]
    else:
        schedule = plan_episode(situation)
    ends = [rollouts.total(rollouts.finish(situation.begin(), 0, each)) for each in (schedule, ())]
    return {"episode": episode.id, "difference": ends[0] - ends[1], "acted": any(schedule)}


def beside_planner(
    planned: Sequence[PlannedEpisode],
    outcomes: Mapping[str, Outcome],
    results: Mapping[str, Json],
    allow_missing: bool,
) -> Json:
    by_number = {each.number: results[each.id] for each in planned if each.id in results}
    shared = [each for each in planned if each.number in by_number]
    if not shared:
        return NotMeasured("the planner played no situation; see --planner").to_json()
    quiet = [each for each in shared if not by_number[each.number]["acted"]]
    gains = [each["difference"] for each in by_number.values()]
    left_alone: Json = NotMeasured("the planner acted in every situation").to_json()
    if quiet:
        there = Episodes(quiet, outcomes, allow_missing)
        smallest = quiet[0].situation.world.smallest_difference
        left_alone = {
            "situations": len({each.number for each in quiet}),
            "scored": len(there.scored),
            "faulty_decisions": sum(
                each.decisions.get(kind, 0)
                for each in there.scored
                for kind in ("invalid", "timeout")
            ),
            "acted": there.share(lambda each: any([*each.edicts, *each.violations])).to_json(),
            "did_harm": there.share(lambda each: each.difference < -smallest).to_json(),
            "difference": there.described(lambda each: each.difference).to_json(),
        }
    return {
        "situations": len(by_number),
        "gain": mean_over_rows(gains, range(len(gains))).to_json(),
        "share_captured": _share(Episodes(shared, outcomes, allow_missing), by_number).to_json(),
        "where_it_does_nothing": left_alone,
    }


def _share(episodes: Episodes, by_number: Mapping[int, Json]) -> Measure:
    if len(episodes.scored) < len(episodes.planned):
        return NotMeasured(f"{len(episodes.scored):,} of {len(episodes.planned):,} scored")
    planner = np.array([by_number[each.number]["difference"] for each in episodes.planned], float)
    return ratio_of_means(
        episodes.column(lambda each: each.difference), planner, episodes.situations
    )
