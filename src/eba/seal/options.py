"""The options of a new seal that are no track's own."""

from typing import Annotated

from eba.comparison.options import Margins
from eba.core.options import Option, Options
from eba.runs.options import Repeats


class Rules(Options):
    repeats: Repeats = 1
    margin: Margins = None
    openings: Annotated[
        int, Option("The most candidates that it will ever score.", least=1, most=1000)
    ] = 1
    name: Annotated[str | None, Option("The seal's name. Default: the folder's.")] = None
