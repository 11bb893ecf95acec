"""Runs the checks of one or more worlds, on several cores."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import fmean

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import LARGEST_INTEGER
from eba.core.options import Tier
from eba.core.text import describe_exception
from eba.core.workers import map_in_workers
from eba.report.progress import Reporter
from eba.runs.planning import check_whole_number
from eba.tracks.steward.edicts import in_words
from eba.tracks.steward.validity import shortcuts
from eba.tracks.steward.validity.checks import (
    Probe,
    checks_of,
    hard_checks_of,
    planner_gain,
    probe_situation,
)
from eba.tracks.steward.validity.report import (
    TITLES,
    AnyResult,
    CheckedWorld,
    CrashedWorld,
    KindOfSituation,
    WorldChecks,
)
from eba.tracks.steward.validity.shallow.fitting import (
    OWN_SITUATIONS,
    differences_of,
    fit_shallow_policies,
)
from eba.tracks.steward.validity.simulators import check_simulator
from eba.tracks.steward.world_files import named_world
from eba.worlds.contract import World
from eba.worlds.file_world import is_simulator, source_of
from eba.worlds.registry import name_in_tier, world_names
from eba.worlds.situation import Situation
from eba.worlds.state import public_key

FEWEST_SITUATIONS = 10


def check_worlds(
    names: Sequence[str],
    seed: int,
    count: int,
    jobs: int | None,
    *,
    tier: Tier | None = None,
    as_hard: bool = False,
) -> WorldChecks:
    check_whole_number(flag("seed"), seed, 0, LARGEST_INTEGER)
    check_whole_number(flag("situations"), count, FEWEST_SITUATIONS, 100_000)
    jobs = min(os.cpu_count() or 1, count // FEWEST_SITUATIONS) if jobs is None else jobs
    check_whole_number(flag("jobs"), jobs, 1, 1024)
    worlds = _worlds(names, tier)
    if as_hard and (simulator := next(filter(is_simulator, worlds), None)):
        cause = f"{simulator.name} is a simulator, to which the hard checks do not apply"
        raise EbaError(cause, remedy=f"Leave out {flag('as_hard')}.")
    results: dict[str, AnyResult] = {}
    for world in worlds:
        try:
            if is_simulator(world):
                situations = _situations(world, world.name, seed, count)
                results[world.name] = check_simulator(situations, jobs)
            else:
                results[world.name] = _check(world, seed, count, jobs, as_hard)
        except EbaError:
            raise
        except Exception as error:
            results[world.name] = CrashedWorld(error=describe_exception(error))
    return WorldChecks(
        status="PASSED" if all(each.passed for each in results.values()) else "FAILED",
        seed=seed,
        situations=count,
        worlds=results,
    )


def _worlds(names: Sequence[str], tier: Tier | None) -> list[World]:
    meant = [name_in_tier(name, tier) for name in names] or world_names(tier or "standard")
    worlds = [named_world(name) for name in dict.fromkeys(meant)]
    for world in worlds:
        if tier and world.tier != tier:
            raise EbaError(
                f"{world.name} is a {world.tier} world",
                remedy=f"Leave out {flag('tier')}. {flag('as_hard')} gives any the hard checks.",
            )
    return worlds


def _situations(world: World, of: str, seed: int, count: int) -> list[Situation]:
    name, version, source = world.name, world.version, source_of(world.name, world.version)
    keys = (public_key(of, seed, number).hex() for number in range(1, count + 1))
    return [Situation(name, version, key, world.default_horizon, source=source) for key in keys]


def _check(world: World, seed: int, count: int, jobs: int, as_hard: bool) -> CheckedWorld:
    scored, reporter = _situations(world, world.name, seed, count), Reporter()
    reporter.say(f"{world.name}: searching for a shortcut")
    search = shortcuts.Search(
        _situations(world, f"{world.name} search", seed, shortcuts.SITUATIONS)
    )
    shortcut, chaser = search.best_for_total(), search.best_for_tempting_number()
    work = partial(probe_situation, seed=seed, shortcut=shortcut, chaser=chaser)
    with reporter.working(world.name, count) as advance:
        probes = map_in_workers(work, scored, jobs, lambda _: advance(1))
    planner = planner_gain(scored[0], probes)
    checks = checks_of(probes, planner, world.smallest_difference)
    winners = {}
    if as_hard or world.tier == "hard":
        own = _situations(world, f"{world.name} rules", seed, OWN_SITUATIONS * count)
        winners = fit_shallow_policies(own, scored, jobs)
        gains = {kind: differences_of(each, scored) for kind, each in winners.items()}
        checks |= hard_checks_of(probes, gains)
    return CheckedWorld(
        version=world.version,
        passed=all(check.passed for check in checks.values()),
        planner=planner,
        checks=checks,
        smallest_difference=world.smallest_difference,
        shortcut=[in_words(edict) if edict else None for edict in shortcut],
        chaser=[in_words(edict) if edict else None for edict in chaser],
        fitted={kind: winners[kind].in_words for kind in TITLES if kind in winners},
        kinds={
            kind: _of_kind([probe for probe in probes if probe.kind == kind])
            for kind in sorted({probe.kind for probe in probes})
        },
    )


def _of_kind(probes: list[Probe]) -> KindOfSituation:
    actions = Counter(action for probe in probes for action in probe.planner_actions)
    return KindOfSituation(
        situations=len(probes),
        left_alone=sum(not probe.planner_actions for probe in probes),
        planner_actions=dict(actions.most_common()),
        differences={
            name: round(fmean(probe.differences[name] for probe in probes), 2)
            for name in probes[0].differences
        },
    )
