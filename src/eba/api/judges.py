"""Calibrating a judge against people's labels, or against the published agency verdicts."""

import os
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from eba.api.arguments import (
    File,
    Names,
    Values,
    by_column,
    checked,
    filled,
    listed,
    path_of,
    public,
)
from eba.commands.results import Result
from eba.core.errors import Exit
from eba.files.cells import DecimalMark
from eba.files.frames import Table, as_file
from eba.files.missing_codes import MissingCodes
from eba.judges.calibration import commands
from eba.judges.calibration.options import Minimums, Rule, Source


@public
def calibrate_judge(
    table: Table,
    *,
    human: str | None = None,
    judge: Names = (),
    positive_from: float | None = None,
    positive: Names = (),
    lower_is_positive: bool = False,
    scale: tuple[float, float] | None = None,
    min_precision: float | None = None,
    min_recall: float | None = None,
    threshold: float | None = None,
    folds: int | None = None,
    seed: int | None = None,
    cluster: str | None = None,
    subgroup: str | None = None,
    probability: str | None = None,
    cost: str | float | Sequence[str | float] = (),
    judged_by: Names = (),
    rubric: File | None = None,
    check: File | None = None,
    margin: float | None = None,
    allow_missing: bool = False,
    out: File | None = None,
    missing: Values = (),
    real: Values = (),
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Result:
    """Choose a judge's threshold and measure it on held-out items, or `check` a saved one."""
    folds = checked("folds", Annotated[int, Field(ge=2)] | None, folds)
    seed = checked("seed", Annotated[int, Field(ge=0, lt=2**32)] | None, seed)
    threshold = checked("threshold", float | None, threshold)
    rule = filled(
        Rule,
        positive_from=positive_from,
        positive=positive,
        lower_is_positive=lower_is_positive,
        scale=scale,
    )
    minimums = filled(Minimums, precision=min_precision, recall=min_recall)
    with as_file(table, "table") as path:
        source = filled(
            Source,
            file=path,
            human=human,
            judges=listed(judge),
            names=judged_by,
            costs=cost,
            rubric=rubric and os.fspath(rubric),
            cluster=cluster,
            subgroup=subgroup,
            probability=probability,
            codes=MissingCodes(by_column(missing), by_column(real)),
            decimal=decimal,
            sheet=sheet,
            encoding=encoding,
        )
        done = commands.calibrate_or_check(
            source,
            rule,
            minimums,
            threshold=threshold,
            folds=folds,
            seed=seed,
            check=path_of(check),
            margin=margin,
            allow_missing=allow_missing,
            out=path_of(out),
        )
    return Result(
        done.result,
        done.document,
        [note.replace("--allow-missing", "allow_missing=True") for note in done.messages],
        failed=done.code == Exit.CHECK_FAILED,
        complete=done.result["complete"],
        accepted=allow_missing,
    )
