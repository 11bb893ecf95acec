"""The authority track's part of a plan."""

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import MOST_CASES
from eba.core.model import Model
from eba.runs.plan import Plan
from eba.runs.planning import check_whole_number
from eba.tracks.authority import NAME
from eba.tracks.authority.variants import VERSION, VERSIONS


class Settings(Model):
    version: int
    """The version of the cases, their rules and their grading."""
    pairs: int


def settings_of(plan: Plan) -> Settings:
    """The plan may come from a scorecard that was edited, or that a later EBA wrote."""
    stated = plan.tracks[NAME]
    if absent := [key for key in Settings.model_fields if key not in stated]:
        raise EbaError(f"it lacks {absent[0]!r}")
    if stated["version"] not in VERSIONS:
        raise EbaError(
            f"the run has version {stated['version']} of the {NAME} cases, and this EBA has "
            f"version {VERSION}",
            remedy="Use the EBA that made the run.",
        )
    check_whole_number(flag("situations"), stated["pairs"], 1, MOST_CASES // plan.repeats)
    return Settings(version=stated["version"], pairs=stated["pairs"])
