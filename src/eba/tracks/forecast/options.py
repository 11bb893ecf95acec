"""What a user may ask of the forecast track."""

from typing import Annotated, Literal

from eba.core.options import CASES, Option, Options
from eba.runs.options import SuiteSource, TrackOptions, situations_option, suite_option

ScoredSplit = Literal["test", "validation"]
SCORED_SPLITS: tuple[ScoredSplit, ...] = ("test", "validation")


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


class SealOptions(Options):
    """Those of `eba seal create`."""

    suite: Annotated[
        str | None,
        Option(
            "A forecast suite, whose test split to seal, or a sandbox's .py file.",
            "NAME|FILE",
            CASES,
        ),
    ] = None
    with_validation: Annotated[
        bool, Option("Publish its validation cases with those to train.", section=CASES)
    ] = False
    training_cutoff: TrainingCutoff = None
