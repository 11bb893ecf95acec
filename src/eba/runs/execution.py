"""How a plan's cases get played: by whom, in what order, and in which processes."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from eba.agents.built_in import BuiltIn
from eba.agents.contract import Agent
from eba.agents.meter import Meter
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.secrets import refuse_keys
from eba.core.workers import Parent, Worker
from eba.judges.judge import UNTRIED
from eba.report.progress import Reporter
from eba.runs.faults import EarlyStop
from eba.runs.local import Roster, Work, Yardstick, check_picklable, play_locally
from eba.runs.plan import Plan
from eba.runs.planning import planned_cases
from eba.runs.play import Advance, Assignment, has_fixed_length
from eba.runs.store import Store
from eba.runs.track import SUBJECT, CaseRef, load_track
from eba.runs.user_model import user_model_of

if TYPE_CHECKING:
    from eba.agents.model.agent import ModelAgent

Play = Callable[[Sequence[Work], Roster, Store, Advance], None]

FEWEST_CASES = 100
"""With fewer, the built-in agents are not worth a process of their own."""


@dataclass(frozen=True)
class Execution:
    """How to do the work. Nothing here can change a decision."""

    jobs: int = 1
    concurrency: int | None = None
    allow_missing: bool = False
    timeout: float | None = None
    """For the calls to judges and to a model that plays the user, as is `max_retries`."""
    max_retries: int | None = None
    scheduler: str | None = None
    meter: Meter | None = None
    """Holds the run to its cap, if it has one."""

    def __post_init__(self) -> None:
        if self.scheduler is not None and self.jobs > 1:
            raise EbaError(
                f"{flag('jobs')} and {flag('scheduler')} were both given",
                remedy=f"Leave {flag('jobs')} out: a cluster runs one process for each thread of "
                "a worker.",
            )


def check_execution(plan: Plan, agent: Agent, how: Execution) -> None:
    refuse_keys({"parameters": plan.subject.parameters})
    if (how.concurrency or 1) > 1 and not agent.is_async and not plan.judging:
        cause = f"{flag('concurrency')} needs a model or an async agent"
        raise EbaError(cause, remedy=f"Use {flag('jobs')}.")
    others = "scheduler" if how.scheduler else "jobs" * (how.jobs > 1 and not is_model(agent))
    for name, code in plan.code.items():
        if others and code.is_object:
            raise EbaError(
                f"the {name} is an object, and other processes cannot import it",
                remedy=f"Give its file as {flag('suite')}, or leave {flag(others)} out.",
            )
    if how.jobs > 1 and not is_model(agent):
        check_picklable(agent)
    if how.scheduler and not is_model(agent) and user_model_of(plan):
        cause = "a cluster is sent no key, so its workers cannot call the user model"
        raise EbaError(cause, remedy=f"Use {flag('jobs')} instead of {flag('scheduler')}.")
    if how.scheduler and not is_model(agent) and how.meter and how.meter.cap.calls:
        cause = f"{flag('max_calls')} cannot be kept among a cluster's workers"
        raise EbaError(cause, remedy=f"Use {flag('jobs')} instead of {flag('scheduler')}.")


def is_model(agent: Agent) -> TypeGuard["ModelAgent"]:
    # By its form, so that other runs need not import Inspect.
    return agent.form == "model"


@contextmanager
def processes(plan: Plan, agent: Agent, how: Execution) -> Iterator[tuple[Play, int]]:
    """What plays the cases, and in how many processes."""
    if how.scheduler is None:
        yield partial(play_locally, jobs=how.jobs), how.jobs
        return
    from eba.runs.dask_client import connected

    # A model is called from here, so that its key stays here.
    subject = {} if is_model(agent) else {SUBJECT: agent}
    with connected(how.scheduler, plan, subject | _built_in_agents(plan)) as cluster:
        yield cluster.play, cluster.size


def play_subject(
    cases: list[CaseRef],
    plan: Plan,
    agent: Agent,
    store: Store,
    how: Execution,
    play: Play,
    reporter: Reporter,
    *,
    stop_early: bool,
) -> None:
    finished, stored = store.finished(SUBJECT), sum(store.answer_counts().values())
    if counts_answers := all(map(has_fixed_length, cases)):
        label, total, done = "Answers", sum(case.steps for case in cases), stored
        kept = f"{stored:,} of {total:,} answers are already stored in {store.path.parent}."
    else:
        label, total, done = "Cases", len(cases), len(finished)
        kept = (
            f"Answers already stored in {store.path.parent}: {stored:,}. "
            f"Cases finished: {done:,} of {total:,}."
        )
    if stored:
        reporter.say(kept)
    assignments = [
        Assignment(SUBJECT, case, counts_answers) for case in cases if case.id not in finished
    ]
    if not assignments:
        return
    # Those that failed before go last, so that they cannot make a run give up on the others.
    failed = {case for case, (_, message) in store.failures().items() if UNTRIED not in message}
    assignments.sort(key=lambda assignment: assignment.case.id in failed)

    user = user_model_of(
        plan, how.timeout, how.max_retries, in_loop=agent.is_async, meter=how.meter
    )

    def play_these(assignments: list[Assignment], advance: Advance) -> None:
        if is_model(agent):
            from eba.runs.inspect_eval import play_through_inspect

            with store.flushed_behind():
                play_through_inspect(
                    assignments, agent, plan, store, how.concurrency, advance, user
                )
        else:
            meter = None if how.scheduler else how.meter
            concurrency = (agent.is_async and how.concurrency) or 1
            roster = Roster({SUBJECT: agent}, plan, concurrency, user, meter)
            play(assignments, roster, store, advance)

    with reporter.working(label, total, done) as advance:
        if stop_early:
            EarlyStop(plan, cases, store).play(assignments, play_these, advance)
        else:
            play_these(assignments, advance)


def _built_in_agents(plan: Plan) -> dict[str, Agent]:
    return {
        each: BuiltIn(each)
        for name in plan.tracks
        for each in load_track(name, plan).built_in_agents
    }


def play_built_in_agents(
    cases: list[CaseRef],
    plan: Plan,
    store: Store,
    play: Play = play_locally,
    reporter: Reporter | None = None,
) -> None:
    reporter = reporter or Reporter()
    players = {name: load_track(name, plan).built_in_agents_in for name in plan.tracks}
    agents = _built_in_agents(plan)
    finished = {player: store.finished(player) for player in agents}
    counts_answers = all(map(has_fixed_length, cases))
    assignments = [
        Assignment(player, case, counts_answers)
        for case in cases
        for player in players[case.track](case)
        if case.repeat == 1 and case.id not in finished[player]
    ]
    if assignments:
        store.prepare_to_play(survive_power_loss=False)
        total = sum(assignment.case.steps if counts_answers else 1 for assignment in assignments)
        label = f"Built-in agents' {'decisions' if counts_answers else 'cases'}"
        with reporter.working(label, total) as advance:
            play(assignments, Roster(agents, plan), store, advance)
    _compute_yardsticks(plan, store, play, reporter)


def _compute_yardsticks(plan: Plan, store: Store, play: Play, reporter: Reporter) -> None:
    finished = cache(store.finished)
    every = (each for name in plan.tracks for each in load_track(name, plan).yardsticks(plan))
    if waiting := [Yardstick(*each) for each in every if each[1].id not in finished(each[0])]:
        with reporter.working("Reference episodes", len(waiting)) as advance:
            play(waiting, Roster({}, plan), store, advance)


@contextmanager
def built_in_agents_alongside(cases: Sequence[CaseRef], store: Store) -> Iterator[None]:
    """Plays the built-in agents in a second process, while this one waits for a model.

    It only saves time. The run's own process plays whatever is left, and reports any error.
    """
    finished = store.finished(SUBJECT)
    waiting = (case for case in cases if case.id not in finished)
    with ExitStack() as stack:
        if (
            sum(bool(load_track(case.track, case).built_in_agents) for case in waiting)
            >= FEWEST_CASES
        ):
            with suppress(OSError):
                stack.enter_context(_start(store.path))
        yield


def _start(store: Path) -> Worker:
    worker = Worker(_play, quiet=True)
    worker.send(os.fsencode(store.absolute()))
    return worker


def _play(parent: Parent) -> None:
    with Store(Path(os.fsdecode(parent.receive())), check=False) as store:
        if plan := store.plan(with_materials=True):
            play_built_in_agents(planned_cases(plan), plan, store, reporter=Reporter(quiet=True))
