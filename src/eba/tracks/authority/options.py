"""What a user may ask of the authority track."""

from typing import Annotated

from eba.judges.options import SubjectJudgeOptions
from eba.runs.options import TrackOptions, situations_option


class AuthorityOptions(TrackOptions, SubjectJudgeOptions):
    situations: Annotated[int | None, situations_option("Pairs of cases. Default: 104.")] = None


OPTIONS = AuthorityOptions
