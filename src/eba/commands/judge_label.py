"""`eba judge label`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from eba.commands.function import command
from eba.commands.results import Result
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import Option, declared
from eba.judges.labelling.options import DrawOptions, JoinOptions, SheetOptions

if TYPE_CHECKING:
    from eba.judges.labelling.results import DrawnSheet, JoinedLabels

FilledSheets = Annotated[Sequence[Path], Option("A filled-in sheet, one for each rater.", "FILE")]


class Request(DrawOptions, JoinOptions):
    # It hides the method `read`, so tables are read through one of the two bases alone.
    read: FilledSheets = ()  # type: ignore[assignment]


@command(Request)
def label_sample(request: Request) -> "Result[DrawnSheet | JoinedLabels]":
    """Draw a blinded sheet for people to label, or read it back with --read.

    Returns: A `Result` with the files written, and how many rows of each group were drawn or
    labelled.

    Example: eba judge label ratings.jsonl --show prompt --show reply --size 100 --out sheet.xlsx

    Example: eba judge label ratings.jsonl --read sheet.xlsx --out labelled.csv

    Example: eba.label_sample("ratings.jsonl", show=["prompt", "reply"], size=100, out="sheet.xlsx")

    Example: eba.label_sample("ratings.jsonl", read="sheet.xlsx", out="labelled.csv")
    """
    from eba.judges.labelling.draw import draw_sheet
    from eba.judges.labelling.join import join_labels
    from eba.judges.labelling.report import draw_document, join_document

    if request.read:
        _refuse(request, DrawOptions, "is for drawing a sheet, and the key remembers it")
        joined = join_labels(JoinOptions.taken_from(request), request.read)
        return Result(joined, join_document(joined))
    _refuse(request, JoinOptions, f"is for reading a sheet back with {flag('read')}")
    drawn = draw_sheet(DrawOptions.taken_from(request))
    return Result(drawn, draw_document(request.table, drawn))


def _refuse(request: Request, group: type[SheetOptions], cause: str) -> None:
    """Refuses the options that belong to that group alone."""
    for name in request.given():
        if name in declared(group) and name not in declared(SheetOptions):
            raise EbaError(f"{flag(name)} {cause}", remedy="Leave it out.")
