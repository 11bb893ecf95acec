"""The options of `eba agency calibrate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from eba.agents.options import CallOptions, DryRun
from eba.core.options import RESULT, TABLE, AllowMissing, Argument, Option
from eba.judges.options import JudgeOptions


class CalibrationOptions(JudgeOptions, CallOptions):
    run: Annotated[
        Path | None, Argument("A run's folder. Without one, only a --judge is measured.", "RUN")
    ] = None
    suite: Annotated[
        str | None, Option("published, or a copy of it, if the run did not fetch it.", "NAME|FILE")
    ] = None
    encoding: Annotated[
        str | None, Option("That copy's encoding. Default: detected.", section=TABLE)
    ] = None
    size: Annotated[
        int, Option("Published replies to judge, in each dimension.", least=1, most=100_000)
    ] = 1000
    dimension: Annotated[
        Sequence[str], Option("Without a run: a dimension. Default: the headline's two.")
    ] = ()
    allow_missing: AllowMissing = False
    dry_run: DryRun = False
    out: Annotated[
        Path | None, Option("Where verdicts are kept. Default: one in eba-runs/.", "DIR", RESULT)
    ] = None
