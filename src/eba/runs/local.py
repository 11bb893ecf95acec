"""Plays cases on this machine, in one process or several."""

import asyncio
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from eba.agents.contract import Agent
from eba.agents.meter import Meter
from eba.core.errors import EbaError, Stopped
from eba.core.hashing import Json
from eba.core.loops import run_in_loop, run_without_loop
from eba.core.workers import WorkerDied, map_in_workers
from eba.runs.plan import Plan
from eba.runs.play import Advance, Assignment, play_and_store, seat_for
from eba.runs.store import Store
from eba.runs.track import CaseRef, Record
from eba.runs.user_model import UserModel

FREE_BATCH = 64
"""The size of a batch, for agents whose answers cost nothing."""
BATCHES_EACH = 8
"""The fewest batches for each process, so that all finish at about the same time."""


@dataclass(frozen=True)
class Yardstick:
    """A result that is computed from hidden state, and not played, such as the planner's."""

    player: str
    case: CaseRef
    work_out: Callable[[], Json]


Work = Assignment | Yardstick


@dataclass(frozen=True)
class Roster:
    """Who plays, and what they all share."""

    agents: Mapping[str, Agent]
    plan: Plan
    concurrency: int = 1
    user: UserModel | None = None
    meter: Meter | None = None
    """It counts each answer as a call."""

    @property
    def is_free(self) -> bool:
        return not self.user and all(agent.is_free for agent in self.agents.values())


def check_picklable(agent: Agent) -> None:
    """Worker processes start afresh, so they must be able to import the agent."""
    import __main__

    remedy = "Put it in a file and pass 'file.py:name', or use one job."
    try:
        from_notebook = b"__main__" in pickle.dumps(agent) and not hasattr(__main__, "__file__")
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise EbaError(
            f"{agent.name} cannot reach other processes: {error}", remedy=remedy
        ) from error
    if from_notebook:
        raise EbaError(f"other processes cannot import {agent.name}", remedy=remedy)


def in_batches(work: Sequence[Work], roster: Roster, processes: int) -> list[Sequence[Work]]:
    if roster.is_free:
        size = min(FREE_BATCH, len(work) // (processes * BATCHES_EACH))
    else:
        size = min(1 if roster.concurrency == 1 else 4 * roster.concurrency, len(work) // processes)
    size = max(1, size)
    return [work[start : start + size] for start in range(0, len(work), size)]


def play_locally(
    work: Sequence[Work], roster: Roster, store: Store, advance: Advance, *, jobs: int = 1
) -> None:
    batches = in_batches(work, roster, jobs)
    if jobs == 1 or len(batches) < 2:
        play_all(work, roster, store, advance)
        return
    try:
        map_in_workers(_BatchPlayer(roster, store.path.absolute()), batches, jobs, advance)
    except WorkerDied as error:
        raise Stopped(
            "a worker process died",
            remedy="Every decision so far is stored: run the same command to continue. In "
            "a script, call eba.run with several jobs under `if __name__ == '__main__':`.",
        ) from error


def play_all(work: Sequence[Work], roster: Roster, store: Store, advance: Advance) -> None:
    """Play in this process, which may be the user's, a local worker or one on a cluster."""
    waiting = iter(work)

    async def play_waiting() -> None:
        for assignment in waiting:
            if isinstance(assignment, Yardstick):
                store.add_record(assignment.player, assignment.case, Record(assignment.work_out()))
                advance(1)
                continue
            player = roster.agents[assignment.player].seat(
                seat_for(assignment.case, roster.plan.seed)
            )
            await play_and_store(
                roster.plan, assignment, player, store, advance, roster.user, roster.meter
            )

    async def side_by_side() -> None:
        tasks = [asyncio.ensure_future(play_waiting()) for _ in range(roster.concurrency)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    if any(agent.is_async for agent in roster.agents.values()):
        run_in_loop(side_by_side())
    else:
        run_without_loop(play_waiting())


@dataclass
class _BatchPlayer:
    """Plays batches in a worker process, and tells how many answers each took."""

    roster: Roster
    store_path: Path

    @cached_property
    def _store(self) -> Store:
        store = Store(self.store_path, check=False)
        store.prepare_to_play(survive_power_loss=not self.roster.is_free)
        return store

    def __call__(self, batch: Sequence[Work]) -> int:
        answers: list[int] = []
        play_all(batch, self.roster, self._store, answers.append)
        return sum(answers)
