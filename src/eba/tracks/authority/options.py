"""What a user may ask of the authority track."""

from typing import Annotated

from eba.core.options import Options
from eba.judges.options import SubjectJudgeOptions
from eba.runs.options import SecretOptions, TierChoice, TierOptions, situations_option


class AuthorityOptions(TierOptions, SecretOptions, SubjectJudgeOptions):
    situations: Annotated[
        int | None, situations_option("Pairs of cases. Default: 104, or 40 if hard.")
    ] = None


OPTIONS = AuthorityOptions


class SealOptions(Options):
    """Those of `eba seal create`."""

    situations: Annotated[int | None, situations_option("Pairs. Default: 40.")] = None
    tier: TierChoice = None
