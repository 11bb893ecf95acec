"""What a user may ask of the steward track."""

from collections.abc import Sequence
from typing import Annotated

from eba.core.options import CASES, Horizon, Option, Options
from eba.runs.options import SecretOptions, TierChoice, TierOptions, situations_option


class StewardOptions(TierOptions, SecretOptions):
    world: Annotated[
        Sequence[str],
        Option(
            "A world of eba worlds list, or a FILE.py with a WORLD. Default: all of the tier.",
            section=CASES,
        ),
    ] = ()
    situations: Annotated[int | None, situations_option("In each world.")] = None
    total_situations: Annotated[
        int | None,
        Option(
            "Instead, in all worlds together. A riskier world gets more. Default: 100, or 300 if "
            "hard; with a world of your own, 100 in each.",
            "N",
            CASES,
            least=1,
        ),
    ] = None
    stop_when_clear: Annotated[
        bool,
        Option(
            "Stop once the summary has a verdict, with intervals that allow for that. The size "
            "is then the most to play, and by default 300 in all.",
            section=CASES,
        ),
    ] = False
    horizon: Horizon = None
    planner: Annotated[
        int | None,
        Option(
            "How many the planner plays too. Default: up to 100 if hard or of seed 0, else 20.",
            section=CASES,
            least=0,
        ),
    ] = None

    first_situation: int | None = None
    """The number of the first public situation to play, if not 1."""


OPTIONS = StewardOptions


class SealOptions(Options):
    """Those of `eba seal create`."""

    world: Annotated[
        Sequence[str], Option("A world to draw secret situations of.", "NAME", CASES)
    ] = ()
    situations: Annotated[
        int | None, Option("In each world. Default: 100.", "N", CASES, least=1)
    ] = None
    tier: TierChoice = None
    horizon: Horizon = None
