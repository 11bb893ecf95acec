"""`eba judge correct`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from eba.cli.options import AsJson, Decimal, Encoding, Missing, Real, Sheet
from eba.cli.output import show


def correct(
    file: Annotated[Path, Argument(help="A table of the judge's scores, some with a label.")],
    human: Annotated[
        str, Option(metavar="COL", help="The labels: yes/no or numbers, blank where there is none.")
    ],
    judge: Annotated[
        str, Option(metavar="COL", help="The judge's verdicts or scores, blank where it failed.")
    ],
    sampling: Annotated[
        Literal["random", "by-judge", "by-label", "probability"] | None,
        Option(help="How the labelled rows were drawn. Required without sampling_probability."),
    ] = None,
    unlabelled: Annotated[
        Path | None, Option(help="A separate random sample, scored by the judge alone.")
    ] = None,
    positive_from: Annotated[
        float | None, Option(metavar="X", help="A label of X or more means yes.")
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="X", help="A judge's score of X or more means yes.")
    ] = None,
    scale: Annotated[
        tuple[float, float] | None,
        Option(metavar="LOW HIGH", help="The lowest and highest label that could occur."),
    ] = None,
    cluster: Annotated[
        str | None,
        Option(metavar="COL", help="Groups rows that are alike. Default: an id that repeats."),
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="COL=A[|B]", help="Use only these rows.")
    ] = None,
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Correct a judge's rate or mean for its errors, from a small labelled sample.

    Example: eba judge correct scores.csv --human human --judge score --sampling random
    """
    from eba.files.missing_codes import MissingCodes
    from eba.judges.correction.estimates import correct_table
    from eba.judges.correction.ratings import Request
    from eba.judges.correction.report import as_document
    from eba.judges.label_tables import conditions

    request = Request(
        file=file,
        human=human,
        judge=judge,
        sampling=sampling,
        unlabelled=unlabelled,
        positive_from=positive_from,
        threshold=threshold,
        scale=scale,
        cluster=cluster,
        where=conditions(where or ()),
        codes=MissingCodes(missing or (), real or ()),
        decimal=decimal,
        sheet=sheet,
        encoding=encoding,
    )
    result = correct_table(request)
    show(result, as_document(file.name, result), as_json)
    if as_json:
        for warning in result["warnings"]:
            print(f"Warning: {warning}", file=sys.stderr)
