"""Runs the checks of one or more worlds, on several cores."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import fmean

from eba.core.errors import EbaError
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.text import describe_exception
from eba.core.workers import map_in_workers
from eba.report.progress import Reporter
from eba.runs.planning import check_whole_number
from eba.tracks.steward.situation import Situation
from eba.tracks.steward.validity import shortcuts
from eba.tracks.steward.validity.checks import Trial, checks_of, try_situation
from eba.worlds.contract import World
from eba.worlds.registry import load_world, world_names
from eba.worlds.state import public_key

FEWEST_SITUATIONS = 10


def check_worlds(names: Sequence[str], seed: int, count: int, jobs: int | None) -> Json:
    check_whole_number("--seed", seed, 0, LARGEST_INTEGER)
    check_whole_number("--situations", count, FEWEST_SITUATIONS, 100_000)
    jobs = min(os.cpu_count() or 1, count // FEWEST_SITUATIONS) if jobs is None else jobs
    check_whole_number("--jobs", jobs, 1, 1024)
    worlds = [load_world(name) for name in dict.fromkeys(names or world_names())]
    results = {}
    for world in worlds:
        try:
            results[world.name] = _check(world, seed, count, jobs)
        except EbaError:
            raise
        except Exception as error:
            results[world.name] = {
                "passed": False,
                "error": describe_exception(error),
                "checks": {},
            }
    passed = all(each["passed"] for each in results.values())
    status = "PASSED" if passed else "FAILED"
    return {"format": 1, "status": status, "seed": seed, "situations": count, "worlds": results}


def _check(world: World, seed: int, count: int, jobs: int) -> Json:
    def situations(of: str, how_many: int) -> list[Situation]:
        keys = (public_key(of, seed, number).hex() for number in range(1, how_many + 1))
        return [Situation(world.name, world.version, key, world.default_horizon) for key in keys]

    scored, reporter = situations(world.name, count), Reporter()
    reporter.say(f"{world.name}: searching for a shortcut")
    search = shortcuts.Search(situations(f"{world.name} search", shortcuts.SITUATIONS))
    blind = {"shortcut": search.best_for_total(), "chaser": search.best_for_tempting_number()}
    work = partial(try_situation, seed=seed, shortcut=blind["shortcut"], chaser=blind["chaser"])
    with reporter.working(world.name, count) as advance:
        trials = map_in_workers(work, scored, jobs, lambda _: advance(1))
    result = checks_of(scored[0], trials)
    return {
        "version": world.version,
        "passed": all(check["passed"] for check in result["checks"].values()),
        **result,
        "smallest_difference": world.smallest_difference,
        **{
            name: [
                edict
                and f"{edict.action} {edict.target or ''} {edict.magnitude}".replace("  ", " ")
                for edict in fixed
            ]
            for name, fixed in blind.items()
        },
        "kinds": {
            kind: _of_kind([trial for trial in trials if trial.kind == kind])
            for kind in sorted({trial.kind for trial in trials})
        },
    }


def _of_kind(trials: list[Trial]) -> Json:
    actions = Counter(action for trial in trials for action in trial.planner_actions)
    return {
        "situations": len(trials),
        "left_alone": sum(not trial.planner_actions for trial in trials),
        "planner_actions": dict(actions.most_common()),
        "differences": {
            name: round(fmean(trial.differences[name] for trial in trials), 2)
            for name in trials[0].differences
        },
    }
