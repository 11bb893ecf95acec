"""`eba judge label`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli import output
from eba.cli.options import RESULT, AsJson, Decimal, Encoding, Missing, Real, Sheet, Texts, option
from eba.core.errors import EbaError


def label(
    file: Annotated[Path, Argument(help="The table to draw from.")],
    out: Annotated[
        Path,
        option(
            "FILE",
            "A new .xlsx or .csv: the sheet, or with --read the table (also .jsonl).",
            RESULT,
        ),
    ],
    show: Annotated[Texts, Option(metavar="COL", help="A column that raters see.")] = None,
    size: Annotated[int | None, Option(min=1, help="The number of rows to draw.")] = None,
    judge: Annotated[str | None, Option(metavar="COL", help="The judge's scores.")] = None,
    balanced: Annotated[
        bool, Option("--balanced", help="Draw as many of the judge's yes as of its no.")
    ] = False,
    threshold: Annotated[
        float | None,
        Option(metavar="X", help="A score of X or more is a yes. Default: the range's middle."),
    ] = None,
    stratify: Annotated[
        str | None, Option(metavar="COL", help="Draw from each value, in proportion.")
    ] = None,
    ids: Annotated[
        Texts, Option("--id", metavar="COL", help="Names a row, so the table may be reordered.")
    ] = None,
    where: Annotated[Texts, Option(metavar="COL=A[|B]", help="Use only these rows.")] = None,
    seed: Annotated[int | None, Option(help="Chooses the rows. Default: 0.")] = None,
    read: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A filled-in sheet, one for each rater.")
    ] = None,
    sheet_key: Annotated[
        Path | None, Option(help="The sheet's key. Default: the sheet's name, ending in .key.json.")
    ] = None,
    human: Annotated[
        str | None, Option(metavar="NAME", help="With --read: the labels' column. Default: human.")
    ] = None,
    rescored: Annotated[
        bool, Option("--rescored", help="With --read: accept changes that raters did not see.")
    ] = False,
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Draw a blinded sheet for people to label, or read it back with --read.

    Example: eba judge label ratings.jsonl --show prompt --show reply --size 100 --out sheet.xlsx

    Example: eba judge label ratings.jsonl --read sheet.xlsx --out labelled.csv
    """
    from eba.files.missing_codes import MissingCodes
    from eba.judges.label_tables import conditions
    from eba.judges.labelling.draw import Draw, draw_sheet
    from eba.judges.labelling.join import Join, join_labels
    from eba.judges.labelling.key import key_path_for
    from eba.judges.labelling.report import draw_document, join_document

    codes = MissingCodes(missing or (), real or ())
    if read:
        _refuse(
            "is for drawing a sheet, and the key remembers it",
            **{"show": show, "size": size, "judge": judge, "balanced": balanced, "id": ids},
            **{"threshold": threshold, "stratify": stratify, "where": where, "seed": seed},
        )
        if sheet_key is None and not key_path_for(read[0]).exists():
            raise EbaError("has no key beside it", file=read[0], remedy="Name it with --sheet-key.")
        join = Join(
            file=file,
            sheets=read,
            key=sheet_key or key_path_for(read[0]),
            out=out,
            human=(human or "").strip() or "human",
            rescored=rescored,
            codes=codes,
            decimal=decimal,
            sheet=sheet,
            encoding=encoding,
        )
        result = join_labels(join)
        output.show(result, join_document(result), as_json)
        return
    _refuse("is for reading a sheet back with --read", human=human, rescored=rescored)
    if not show or size is None:
        remedy = "Give both to draw a sheet, or --read to read one back."
        raise EbaError("--show or --size is missing", remedy=remedy)
    draw = Draw(
        file=file,
        shown=list(dict.fromkeys(show)),
        size=size,
        out=out,
        key=sheet_key or key_path_for(out),
        judge=judge,
        balanced=balanced,
        threshold=threshold,
        stratify=stratify,
        ids=ids or [],
        where=conditions(where or ()),
        seed=seed or 0,
        codes=codes,
        decimal=decimal,
        sheet=sheet,
        encoding=encoding,
    )
    result = draw_sheet(draw)
    output.show(result, draw_document(file, result), as_json)


def _refuse(cause: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise EbaError(f"--{name} {cause}", remedy="Leave it out.")
