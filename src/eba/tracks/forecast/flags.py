"""What a user may ask of the forecast track."""

from typing import Annotated

from eba.core.options import CASES, Option
from eba.runs.options import SuiteSource, TrackOptions, situations_option, suite_option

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
