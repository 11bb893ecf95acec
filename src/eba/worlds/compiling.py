"""Fills numba's cache on spare cores, since compiling is most of a first run's time."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from eba.core.workers import Parent, Worker
from eba.worlds.registry import load_world
from eba.worlds.state import KEY_BYTES


@contextmanager
def compiled_alongside(worlds: Sequence[str]) -> Iterator[None]:
    """For a block that plays them in order. It compiles for itself whatever is not ready."""
    later = list(reversed(worlds[1:]))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    spare = min((cores or 1) - 1, len(later))
    with ExitStack() as workers:
        for number in range(spare):
            with suppress(OSError):
                worker = workers.enter_context(Worker(_compile, quiet=True))
                worker.send(" ".join(later[number::spare]).encode())
        yield


def _compile(parent: Parent) -> None:
    for world in map(load_world, parent.receive().decode().split()):
        world.advance(world.begin(bytes(KEY_BYTES)), 1)
