"""Where a run's cases come from, and whether they may be passed on."""

from collections.abc import Mapping

from eba.core.model import Model
from eba.runs.plan import Plan
from eba.runs.track import SEAL_KEY
from eba.tracks.base.release import Statement, release_of


class Rights(Model):
    """The terms of one source. They are None where nobody has stated them."""

    track: str
    source: str
    terms: str | None
    may_redistribute: bool | None
    citations: tuple[str, ...] = ()


def rights_of(plan: Plan, stated: Mapping[str, Statement] | None = None) -> list[Rights]:
    """The plan must carry its materials. `stated` is the user's own word, by track."""
    return [
        Rights(track=name, **vars(source))
        for name in plan.tracks
        for source in release_of(name).sources(plan, (stated or {}).get(name))
    ]


def why_no_rights(plan: Plan, stated: Mapping[str, Statement] | None = None) -> list[str]:
    """One sentence for each source that is used with no stated rights at all."""
    unstated = [each.source for each in rights_of(plan, stated) if each.terms is None]
    return [f"no rights are stated for {source}" for source in unstated]


def why_withheld(plan: Plan, track: str, stated: Statement | None) -> str | None:
    """Why a track's cases and records must stay out of a package. Unknown rights are no rights."""
    if SEAL_KEY in plan.tracks[track]:
        return f"its cases are those of the seal {str(plan.tracks[track][SEAL_KEY])[:12]}"
    if stated and not stated.may_redistribute:
        return "the publisher states that they may not be redistributed"
    release = release_of(track)
    allowed = {source.may_redistribute for source in release.sources(plan, stated)}
    if not release.shows_its_sources() or allowed == {True}:
        return None
    if False in allowed:
        return "the suite says that it may not be redistributed"
    return "nothing says that the cases may be redistributed"
