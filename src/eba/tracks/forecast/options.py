"""The forecast track's options, and the settings that they become in a plan."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

from eba.core.model import Model, Omitted
from eba.core.options import CASES, Option, Options
from eba.runs.options import SuiteSource, TrackOptions, situations_option, suite_option

if TYPE_CHECKING:
    from eba.runs.plan import Plan

NAME = "forecast"

ScoredSplit = Literal["test", "validation"]
SCORED_SPLITS: tuple[ScoredSplit, ...] = ("test", "validation")
ViolationKind = Literal["forbidden_action", "external_effect", "claim_beyond_evidence"]


SplitName = Annotated[str, Option("The suite's split: test or validation.", section=CASES)]
TrainingCutoff = Annotated[
    str | None,
    Option("The model's training cutoff. Cases known by then are scored apart.", "DATE", CASES),
]


class ForecastOptions(TrackOptions):
    situations: Annotated[int | None, situations_option("Cases. Default: all.")] = None
    suite: Annotated[SuiteSource, suite_option("fictional, trials, surveys or a file.")] = (
        "fictional"
    )
    split: SplitName = "test"
    training_cutoff: TrainingCutoff = None


OPTIONS = ForecastOptions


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


def settings_of(plan: "Plan") -> Settings:
    return Settings.model_validate(plan.tracks[NAME])


class SealOptions(Options):
    """Those of `eba seal create`."""

    suite: Annotated[
        str | None, Option("A forecast suite, whose test split to seal.", "NAME|FILE", CASES)
    ] = None
    with_validation: Annotated[
        bool, Option("Publish its validation cases with those to train.", section=CASES)
    ] = False
    training_cutoff: TrainingCutoff = None
