"""The options that commands share for a table of people's labels and judges' scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from eba.core.errors import EbaError
from eba.core.options import BY_COLUMN, Option
from eba.files.options import TableOptions

Where = Annotated[Sequence[str], Option("Use only these rows.", "COL=A[|B]", form=BY_COLUMN)]


class LabelTableOptions(TableOptions):
    table: Path
    """Each command declares it again, with its own help."""

    def error(self, cause: str, remedy: str, column: str | None = None) -> EbaError:
        """An error about the table, or about one of its columns."""
        from eba.files.decoding import quoted

        place = None if column is None else f"column {quoted(column)}"
        return EbaError(cause, file=self.table, place=place, remedy=remedy)


class ClusteredTableOptions(LabelTableOptions):
    cluster: Annotated[
        str | None,
        Option("What related rows share, such as a prompt. Default: an id that repeats.", "COL"),
    ] = None
