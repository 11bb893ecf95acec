"""Plays the built-in agents and the planner in a second process, while a model is waited for.

It only saves time. The run's own process plays whatever this one leaves, and reports any fault.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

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
                process = stack.enter_context(_started(store.path))
                stack.callback(process.kill)
        yield


def _started(store: Path) -> subprocess.Popen[bytes]:
    # Not by multiprocessing, which would run the user's script a second time.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, store.absolute()],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _play(store: Store) -> None:
    if plan := store.plan(with_materials=True):
        play = partial(play_locally, jobs=1)
        play_built_in_agents(planned_cases(plan), plan, store, play, Reporter(quiet=True))


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _play(Store(Path(sys.argv[1]), check=False))
