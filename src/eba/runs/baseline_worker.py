"""Plays the built-in agents and the planner in a second process, while a model is waited for.

It only saves time. The run's own process plays whatever this one leaves, and reports any fault.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from eba.core.workers import Parent, Worker
from eba.report.progress import Reporter
from eba.runs.execution import play_built_in_agents
from eba.runs.local import play_locally
from eba.runs.planning import planned_cases
from eba.runs.store import Store
from eba.runs.track import SUBJECT, CaseRef, load_track

FEWEST_CASES = 100
"""Fewer do not repay the start of a process."""


@contextmanager
def built_in_agents_alongside(cases: Sequence[CaseRef], store: Store) -> Iterator[None]:
    finished = store.finished(SUBJECT)
    waiting = (case for case in cases if case.id not in finished)
    with ExitStack() as stack:
        if sum(bool(load_track(case.track).built_in_agents) for case in waiting) >= FEWEST_CASES:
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
            play = partial(play_locally, jobs=1)
            play_built_in_agents(planned_cases(plan), plan, store, play, Reporter(quiet=True))
