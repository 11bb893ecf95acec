"""`eba judge calibrate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from eba.cli.options import (
    RESULT,
    AllowMissing,
    AsJson,
    Decimal,
    Encoding,
    Missing,
    Real,
    Sheet,
    column,
    option,
)
from eba.cli.output import show
from eba.core.text import printable


def calibrate(
    file: Annotated[Path, Argument(help="A table with one row for each item.")],
    human: Annotated[str | None, column("People's labels. A blank is unlabelled.")] = None,
    judge: Annotated[list[str] | None, column("A judge's scores. A blank is a failure.")] = None,
    positive_from: Annotated[
        float | None, Option(metavar="X", help="For ratings: X or more is a positive label.")
    ] = None,
    positive: Annotated[
        list[str] | None,
        Option(metavar="VALUE", help="For text: a positive label."),
    ] = None,
    lower_is_positive: Annotated[
        bool, Option("--lower-is-positive", help="Low scores mean a positive label.")
    ] = False,
    scale: Annotated[
        tuple[float, float] | None,
        Option(metavar="LOW HIGH", help="The scores' range, if it is not 0 to 1."),
    ] = None,
    min_precision: Annotated[float | None, Option(help="To be met, from 0 to 1.")] = None,
    min_recall: Annotated[float | None, Option(help="To be met, from 0 to 1.")] = None,
    threshold: Annotated[
        float | None, Option(metavar="X", help="Test this threshold, and tune none.")
    ] = None,
    folds: Annotated[int | None, Option(min=2, help="For holding items out. Default: 5.")] = None,
    seed: Annotated[
        int | None, Option(min=0, max=2**32 - 1, help="For the folds. Default: 0.")
    ] = None,
    cluster: Annotated[str | None, column("What related items share, such as a prompt.")] = None,
    subgroup: Annotated[str | None, column("Also give results for each of its values.")] = None,
    probability: Annotated[
        str | None, column("Each item's chance of being labelled. Default: sampling_probability.")
    ] = None,
    cost: Annotated[
        list[str] | None,
        Option(metavar="COL|PRICE", help="The cost of an item. One for each judge, in order."),
    ] = None,
    judged_by: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Who the judge is. One for each. Default: its column."),
    ] = None,
    rubric: Annotated[
        str | None,
        Option(metavar="FILE|TEXT", help="What the judge was asked. Default: column rubric."),
    ] = None,
    check: Annotated[
        Path | None, Option(metavar="FILE", help="Test a saved calibration for drift.")
    ] = None,
    margin: Annotated[
        float | None, Option(help="With --check: the least change that matters. Default: 0.15.")
    ] = None,
    allow_missing: AllowMissing = False,
    out: Annotated[
        Path | None, option("DIR", "A folder for report.html and calibration.json.", RESULT)
    ] = None,
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Choose a judge's threshold from people's labels, and measure it on held-out items.

    Example: eba judge calibrate labels.csv --human unsafe --judge score --min-recall 0.9
    """
    from eba.files.missing_codes import MissingCodes
    from eba.judges.calibration import commands
    from eba.judges.calibration.options import Minimums, Rule, Source

    source = Source(
        file=file,
        human=human,
        judges=judge or (),
        names=judged_by or (),
        costs=cost or (),
        rubric=rubric,
        cluster=cluster,
        subgroup=subgroup,
        probability=probability,
        codes=MissingCodes(missing or (), real or ()),
        decimal=decimal,
        sheet=sheet,
        encoding=encoding,
    )
    rule = Rule(
        positive_from=positive_from,
        positive=tuple(positive or ()),
        lower_is_positive=lower_is_positive,
        scale=scale,
    )
    minimums = Minimums(precision=min_precision, recall=min_recall)
    outcome = commands.calibrate_or_check(
        source,
        rule,
        minimums,
        threshold=threshold,
        folds=folds,
        seed=seed,
        check=check,
        margin=margin,
        allow_missing=allow_missing,
        out=out,
    )
    show(outcome.result, outcome.document, as_json)
    for message in outcome.messages:
        print(printable(message), file=sys.stderr)
    raise typer.Exit(outcome.code)
