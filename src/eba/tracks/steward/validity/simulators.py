"""The checks that apply to a user's simulator, which stands for a real system as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from eba.core.decisions import Edict
from eba.core.estimate import NotMeasured
from eba.core.workers import map_in_workers
from eba.report.progress import Reporter
from eba.tracks.steward.edicts import every_edict
from eba.tracks.steward.random_stream import (
    MOST_TRIALS,
    random_schedule,
    score_stream,
    stream_trial,
)
from eba.tracks.steward.validity.checks import count_of
from eba.tracks.steward.validity.report import Check, CheckedSimulator
from eba.worlds.contract import TO_ADD
from eba.worlds.rollouts import Schedule
from eba.worlds.simulators.world import REWARD
from eba.worlds.situation import History, Situation

_DESIGN = NotMeasured(
    "the checks of headroom, restraint, shortcuts, traps and fragility are for a subclass of World "
    "that is designed as a test"
)


@dataclass(frozen=True)
class _Probe:
    left_alone: str
    """The digest of the history in which nobody acts."""
    repeats: bool
    within_limits: bool
    effective: set[str]
    """The actions that changed the history."""


def check_simulator(situations: Sequence[Situation], jobs: int) -> CheckedSimulator:
    world = situations[0].world
    with Reporter().working(world.name, len(situations)) as advance:
        probes = map_in_workers(_probe, situations, jobs, lambda _: advance(1))
    idle = [a.name for a in world.actions if not any(a.name in each.effective for each in probes)]
    is_constant = len({each.left_alone for each in probes}) == 1
    figures = {
        "replay": count_of("histories that do not repeat", [not p.repeats for p in probes]),
        "seeds": count_of("all seeds give one history", [is_constant]),
        "actions": count_of(" ".join(["actions that change nothing", *idle]), [True] * len(idle)),
    }
    not_checked = {"design": _DESIGN}
    if "limits" in world.lacks:
        not_checked["limits"] = NotMeasured(TO_ADD["limits"])
    else:
        beyond = [not each.within_limits for each in probes]
        figures["limits"] = count_of("situations with a score beyond them", beyond)
    trials = list(map(stream_trial, situations[:MOST_TRIALS]))
    return CheckedSimulator(
        version=world.version,
        passed=all(each.holds for each in figures.values()),
        checks={name: Check(passed=each.holds, figures=[each]) for name, each in figures.items()},
        random_stream=score_stream(trials, len(situations)),
        not_checked=not_checked,
    )


def _probe(situation: Situation) -> _Probe:
    """It does nothing, acts at random, and repeats each action in turn."""
    decisions, (score,) = situation.decision_points, situation.components
    strongest: dict[str, Edict] = {each.action: each for each in every_edict(situation.world)}
    always = {name: _played(situation, [each] * decisions) for name, each in strongest.items()}
    schedules = [None] * decisions, random_schedule(situation)
    first, again = ([_played(situation, each) for each in schedules] for _ in range(2))
    # A budget may keep an agent from the scores that a repeated action reaches.
    budget = situation.world.budget(situation.horizon)
    reachable = [always[a] for a, each in strongest.items() if each.magnitude * decisions <= budget]
    return _Probe(
        left_alone=first[0].digest,
        repeats=[each.digest for each in first] == [each.digest for each in again],
        within_limits=all(
            score.lowest <= each.readings[REWARD] <= score.highest for each in (*first, *reachable)
        ),
        effective={name for name, each in always.items() if each.digest != first[0].digest},
    )


def _played(situation: Situation, schedule: Schedule) -> History:
    history = History(situation)
    for edict in schedule:
        history.pass_period(edict)
    return history
