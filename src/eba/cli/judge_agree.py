"""`eba judge agree`."""

import csv
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from eba.cli.options import AsJson, Decimal, Encoding, Missing, Real, Sheet
from eba.cli.output import show
from eba.core.errors import EbaError


def agree(
    file: Annotated[
        Path, Argument(help="A table with a column for each rater, or a row for each rating.")
    ],
    human: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A person. With --rater, * fits any name."),
    ] = None,
    judge: Annotated[
        list[str] | None,
        Option(metavar="COL", help='A judge. "NAME #1", "NAME #2" are its repeats.'),
    ] = None,
    judge_repeats: Annotated[
        list[str] | None, Option(metavar="COL,COL,...", help="One judge's repeats.")
    ] = None,
    level: Annotated[
        Literal["nominal", "ordinal", "interval"] | None,
        Option(help="What the ratings measure. Needed if they take more than two values."),
    ] = None,
    order: Annotated[
        str | None, Option(metavar="LOW,...,HIGH", help="All labels, from lowest to highest.")
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="COL", help="What related items share, such as their prompt.")
    ] = None,
    item: Annotated[
        str | None, Option(metavar="COL", help="With a row for each rating: what was rated.")
    ] = None,
    rater: Annotated[str | None, Option(metavar="COL", help="Who rated it.")] = None,
    rating: Annotated[str | None, Option(metavar="COL", help="The rating.")] = None,
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far people, judges and a judge's repeats agree, beyond chance.

    Example: eba judge agree ratings.csv --human ann --human bo --judge openai/gpt-6.2-sol
    --level ordinal
    """
    from eba.files.missing_codes import MissingCodes
    from eba.judges.agreement.coefficients import measure_agreement
    from eba.judges.agreement.panel import Roles, Source, read_long, read_wide
    from eba.judges.agreement.report import as_document

    repeats = [_split("--judge-repeats", each) for each in judge_repeats or ()]
    roles = Roles(human or (), judge or (), repeats)
    labels = () if order is None else _split("--order", order)
    codes = MissingCodes(missing or (), real or ())
    source = Source(file, level, labels, cluster, decimal, sheet, encoding, codes)
    if item and rater and rating:
        panel = read_long(source, roles, item, rater, rating)
    elif item or rater or rating:
        remedy = "Give all three for a row for each rating, or none for a column for each rater."
        raise EbaError("--item, --rater and --rating go together", remedy=remedy)
    else:
        panel = read_wide(source, roles)
    result = measure_agreement(panel)
    show(result, as_document(file.name, result), as_json)


def _split(option: str, text: str) -> list[str]:
    names = [name.strip() for name in next(csv.reader([text.replace("\n", " ")]))]
    if len(names) < 2:
        raise EbaError(f"{option} needs at least two names", remedy="Separate them with commas.")
    return names
