"""What every function gives."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eba.core.errors import Exit
from eba.core.hashing import Json
from eba.core.text import printable
from eba.report.notebook import as_fragment
from eba.report.parts import Document
from eba.report.terminal import as_text
from eba.runs import publishing
from eba.runs.folder import RunFolder
from eba.runs.gate import failed_checks

if TYPE_CHECKING:
    import polars as pl

INCOMPLETE = "Incomplete: data are missing. Supply them, or accept that with allow_missing=True."


class Result:
    """It prints as its command does. `exit_code` is the command's too."""

    def __init__(
        self,
        data: Json,
        document: Document,
        notes: Sequence[str] = (),
        *,
        failed: bool = False,
        complete: bool = True,
        accepted: bool = False,
    ) -> None:
        self._data, self._document, self._notes = data, document, list(notes)
        self.complete = complete
        code = Exit.DONE if complete or accepted else Exit.INCOMPLETE
        self.exit_code = int(Exit.CHECK_FAILED if failed else code)

    def to_json(self) -> Json:
        """What the command prints with --json, as a dict."""
        copy: Json = json.loads(json.dumps(self._data))
        return copy

    def to_polars(self) -> "pl.DataFrame":
        """One row for each estimate. What was not measured is null, with its reason."""
        from eba.commands.estimate_rows import estimates_in

        return estimates_in(self.to_json())

    def to_pandas(self) -> Any:
        """The rows of `to_polars`, with NaN for null."""
        return _in_pandas(self.to_polars())

    def __bool__(self) -> bool:
        # Otherwise `assert eba.verify(...)` would pass whatever it found.
        raise TypeError("a result is neither true nor false: test result.exit_code == 0")

    def __repr__(self) -> str:
        notes = printable("\n".join(self._notes))
        return "\n\n".join(filter(None, [as_text(self._document), notes]))

    def _repr_html_(self) -> str:
        return as_fragment(self._document, self._notes)


class Run(Result):
    """The result of a run. It stands for its `folder` wherever a path is asked for."""

    def __init__(self, run: publishing.Run, notes: Sequence[str] = ()) -> None:
        self.folder: Path = run.folder.absolute()
        self.scorecard = run.scorecard
        failed, accepted = failed_checks(run.scorecard), run.scorecard["missing_allowed"]
        missing = [] if run.complete or accepted else [INCOMPLETE]
        super().__init__(
            run.scorecard,
            run._document,
            [*notes, *missing, *failed, f"Read the page: {RunFolder(run.folder).page}"],
            failed=bool(failed),
            complete=run.complete,
            accepted=accepted,
        )

    def to_polars(self, *, per_case: bool = False) -> "pl.DataFrame":
        """One row for each estimate, or `per_case` for each reading that the folder now holds."""
        if not per_case:
            return super().to_polars()
        from eba.commands.case_rows import cases_in

        return cases_in(self.folder)

    def to_pandas(self, *, per_case: bool = False) -> Any:
        """The rows of `to_polars`, with NaN for null."""
        return _in_pandas(self.to_polars(per_case=per_case))

    def __fspath__(self) -> str:
        return str(self.folder)


def _in_pandas(frame: "pl.DataFrame") -> Any:
    """Polars' own conversion needs pyarrow, which EBA does not bring."""
    import pandas as pd

    def column(series: "pl.Series") -> Any:
        kind = "Int64" if series.dtype.is_integer() else float if series.dtype.is_float() else None
        return pd.Series(series.to_list(), dtype=kind)

    return pd.DataFrame({series.name: column(series) for series in frame})
