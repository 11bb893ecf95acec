"""The options for drawing a sheet, and for reading it back."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from eba.core.options import FRAME, RESULT, Argument, Option
from eba.judges.options import LabelTableOptions, Where


class SheetOptions(LabelTableOptions):
    table: Annotated[Path, Argument("The table to draw from.", "FILE", form=FRAME)]
    out: Annotated[
        Path,
        Option(
            "A new .xlsx or .csv: the sheet, or with --read the table (also .jsonl).",
            "FILE",
            RESULT,
        ),
    ]
    sheet_key: Annotated[
        Path | None, Option("The sheet's key. Default: the sheet's name, ending in .key.json.")
    ] = None

    def key_of(self, sheet: Path) -> Path:
        return self.sheet_key or sheet.with_name(f"{sheet.stem}.key.json")


class DrawOptions(SheetOptions):
    show: Annotated[Sequence[str], Option("A column that raters see.", "COL")] = ()
    size: Annotated[int | None, Option("The number of rows to draw.", least=1)] = None
    judge: Annotated[str | None, Option("The judge's scores.", "COL")] = None
    balanced: Annotated[bool, Option("Draw as many of the judge's yes as of its no.")] = False
    threshold: Annotated[
        float | None, Option("A score of X or more is a yes. Default: the range's middle.")
    ] = None
    stratify: Annotated[str | None, Option("Draw from each value, in proportion.", "COL")] = None
    id: Annotated[Sequence[str], Option("Names a row, so the table may be reordered.", "COL")] = ()
    where: Where = ()
    seed: Annotated[int | None, Option("Chooses the rows. Default: 0.")] = None

    @property
    def shown(self) -> list[str]:
        return list(dict.fromkeys(self.show))


class JoinOptions(SheetOptions):
    human: Annotated[str | None, Option("With --read: the labels' column. Default: human.")] = None
    rescored: Annotated[bool, Option("With --read: accept changes that raters did not see.")] = (
        False
    )

    @property
    def label_column(self) -> str:
        return (self.human or "").strip() or "human"
