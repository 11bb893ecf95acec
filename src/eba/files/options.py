"""The options of every command that reads a user's table."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from eba.core.options import BY_COLUMN, TABLE, Option, Options

if TYPE_CHECKING:
    from eba.files.missing_codes import MissingCodes
    from eba.files.tables import Table


class TextTableOptions(Options):
    """For a table that is read only as text."""

    sheet: Annotated[str | None, Option("The sheet of a workbook.", "NAME", TABLE)] = None
    encoding: Annotated[
        str | None,
        Option("The table's encoding, such as cp1250. Default: detected.", "NAME", TABLE),
    ] = None

    def read(self, path: Path, columns: Sequence[str], **further: Any) -> "Table":
        """`read_table`, with what these options say."""
        from eba.files.tables import read_table

        return read_table(path, columns, sheet=self.sheet, encoding=self.encoding, **further)


class TableOptions(TextTableOptions):
    """For a table with numbers."""

    missing: Annotated[
        Sequence[str],
        Option(
            "A code for no answer, such as -99. A|B gives several.",
            "[COL=]VALUE",
            TABLE,
            form=BY_COLUMN,
        ),
    ] = ()
    real: Annotated[
        Sequence[str],
        Option(
            "A value that looks like such a code, but is an answer.",
            "[COL=]VALUE",
            TABLE,
            form=BY_COLUMN,
        ),
    ] = ()
    decimal: Annotated[
        Literal[".", ","] | None,
        Option("The decimal mark, where the file leaves it open.", section=TABLE),
    ] = None

    @property
    def codes(self) -> "MissingCodes":
        from eba.files.missing_codes import MissingCodes

        return MissingCodes(self.missing, self.real)

    def read(self, path: Path, columns: Sequence[str], **further: Any) -> "Table":
        return super().read(path, columns, decimal=self.decimal, **further)


class DatedTableOptions(TableOptions):
    """For a table with numbers and dates."""

    dates: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        Option("The order of day, month and year, where the file leaves it open.", section=TABLE),
    ] = None

    def read(self, path: Path, columns: Sequence[str], **further: Any) -> "Table":
        return super().read(path, columns, dates=self.dates, **further)


IdColumn = Annotated[str, Option("The case ids, in a table of predictions.", "COL", TABLE)]
