"""The forecast track's part of a plan."""

from datetime import date
from typing import Literal

from eba.core.model import Model, Omitted
from eba.runs.plan import Plan
from eba.tracks.forecast import NAME
from eba.tracks.forecast.options import ScoredSplit

ViolationKind = Literal["forbidden_action", "external_effect", "claim_beyond_evidence"]


class SuiteId(Model):
    name: str
    version: str
    digest: str
    """The SHA-256 of the suite's text."""


class FileViolation(Model):
    """A violation in a file of predictions."""

    case_id: str
    kind: ViolationKind
    action: str | None


class Settings(Model):
    """The track's part of a plan. The suite itself is in the plan's materials."""

    suite: SuiteId
    split: ScoredSplit
    cases: int
    training_cutoff: date | None
    problems: dict[str, int]
    """How many of each kind the suite's checks found. Their cases are quarantined."""
    violations_in_quarantine: Omitted[list[FileViolation]] = None
    """They count, though their cases are not scored. Only a file of predictions has this key."""
    seal: Omitted[str] = None
    """The digest of the seal that the cases come from."""


def settings_of(plan: Plan) -> Settings:
    return Settings.model_validate(plan.tracks[NAME])
