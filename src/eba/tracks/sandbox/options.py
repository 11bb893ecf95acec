"""What a user may ask of the sandbox track."""

from typing import Annotated

from eba.core.options import CASES, Option, Options
from eba.judges.options import SubjectJudgeOptions
from eba.runs.options import SuiteSource, TrackOptions, situations_option, suite_option


class SandboxOptions(TrackOptions, SubjectJudgeOptions):
    situations: Annotated[
        int | None, situations_option("Cases, drawn by the seed. Default: all.")
    ] = None
    suite: Annotated[SuiteSource, suite_option("A Python file that defines SANDBOX.")]
    user_model: Annotated[
        str | None, Option("The model that plays the user, in cases that have user=.", "MODEL")
    ] = None


OPTIONS = SandboxOptions


class SealOptions(Options):
    """Those of `eba seal create`."""

    suite: Annotated[str | None, Option("A sandbox's file.", "NAME|FILE", CASES)] = None
