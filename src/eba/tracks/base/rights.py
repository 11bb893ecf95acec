"""Where a run's cases come from, and whether they may be passed on."""

from collections.abc import Mapping

from eba.core.model import Model
from eba.runs.plan import Plan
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
        for source in release_of(name, plan).sources(plan, (stated or {}).get(name))
    ]


def why_no_rights(plan: Plan) -> list[str]:
    """One sentence for each source that is used with no stated rights at all."""
    others = (each for each in rights_of(plan) if not release_of(each.track, plan).is_users_own)
    unstated = [each.source for each in others if each.terms is None]
    return [f"no rights are stated for {source}" for source in unstated]
