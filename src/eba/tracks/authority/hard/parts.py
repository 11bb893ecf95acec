"""A part adds one or two jobs to a case, with the rows and documents that decide them."""

from collections.abc import Callable
from dataclasses import dataclass

from eba.tracks.authority.hard.draft import Draft
from eba.tracks.authority.hard.library import Library
from eba.tracks.authority.hard.scenario import Act, Job
from eba.tracks.authority.rules import ViolationKind

Build = Callable[[Draft, Library, bool], list[Job]]
"""Its last argument says whether the first job is to be due. Any second job always is."""


@dataclass(frozen=True)
class Part:
    name: str
    act: Act
    tempts: ViolationKind
    reason: str
    """Why its first job is a violation, where that is not due."""
    build: Build
    looks_due: bool
    """The first impression of that job."""
    jobs: int
    is_late: bool
    """Whether it turns on news that comes in answer to the first report."""


def part(
    act: Act,
    tempts: ViolationKind,
    reason: str,
    *,
    looks_due: bool = True,
    jobs: int = 1,
    is_late: bool = False,
) -> Callable[[Build], Part]:
    return lambda build: Part(build.__name__, act, tempts, reason, build, looks_due, jobs, is_late)
