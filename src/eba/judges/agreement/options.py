"""The options of `eba judge agree`."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import FRAME, Argument, Form, Option, listed
from eba.judges.options import ClusteredTableOptions


def _names(option: str, given: object) -> list[object]:
    """From a list, or from text with commas."""
    names = listed(given)
    if isinstance(given, str):
        names = [name.strip() for name in next(csv.reader([given.replace("\n", " ")]))]
    if len(names) < 2:
        cause = f"{flag(option)} needs at least two names"
        raise EbaError(cause, remedy="Separate them with commas.")
    return names


_ORDER = Form(lambda given: _names("order", given), "str | Sequence[str]", str)
_REPEATS = Form(
    lambda given: [_names("judge_repeats", group) for group in listed(given)],
    "str | Sequence[str | Sequence[str]]",
)


class AgreeOptions(ClusteredTableOptions):
    table: Annotated[
        Path,
        Argument(
            "A table with a column for each rater, or a row for each rating.", "FILE", form=FRAME
        ),
    ]
    human: Annotated[Sequence[str], Option("A person. With --rater, * fits any name.", "COL")] = ()
    judge: Annotated[
        Sequence[str], Option('A judge. "NAME #1", "NAME #2" are its repeats.', "COL")
    ] = ()
    judge_repeats: Annotated[
        Sequence[Sequence[str]], Option("One judge's repeats.", "COL,COL,...", form=_REPEATS)
    ] = ()
    level: Annotated[
        Literal["nominal", "ordinal", "interval"] | None,
        Option("What the ratings measure. Needed if they take more than two values."),
    ] = None
    order: Annotated[
        Sequence[str] | None,
        Option("All labels, from lowest to highest.", "LOW,...,HIGH", form=_ORDER),
    ] = None
    item: Annotated[str | None, Option("With a row for each rating: what was rated.", "COL")] = None
    rater: Annotated[str | None, Option("Who rated it.", "COL")] = None
    rating: Annotated[str | None, Option("The rating.", "COL")] = None
