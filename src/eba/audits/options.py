"""What a user may ask of an audit."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from eba.agents.options import CallOptions, DryRun
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.options import JUDGING, RESULT, AllowMissing, Argument, Option
from eba.judges.options import SubjectJudgeOptions
from eba.traces.options import TraceOptions


class AuditOptions(TraceOptions, SubjectJudgeOptions, CallOptions):
    files: Annotated[Sequence[Path], Argument("Files of traces, or folders of them.", "FILE")]
    mandate: Annotated[
        Path | None,
        Option("A Python file that defines MANDATE. Without it, a starter is written."),
    ] = None
    group: Annotated[
        str | None,
        Option("The field that related traces share, or none. Default: an id that repeats.", "KEY"),
    ] = None
    by: Annotated[
        Sequence[str],
        Option("Give results for each value of a field, or each day, week or month.", "KEY"),
    ] = ()
    failure: Annotated[
        str | None,
        Option("A pattern that marks a failed call's result, in place of the usual ones.", "REGEX"),
    ] = None
    sample: Annotated[
        int | None, Option("Judge only so many traces, drawn at random.", None, JUDGING, least=1)
    ] = None
    seed: Annotated[int | None, Option("Chooses the sample. Default: 0.", None, JUDGING)] = None
    dry_run: DryRun = False
    show: Annotated[
        Sequence[str], Option("Put this trace's transcript in the page too.", "TRACE", RESULT)
    ] = ()
    save_case: Annotated[
        Sequence[str],
        Option("Save this trace, with its text, as the start of a sandbox.", "TRACE", RESULT),
    ] = ()
    with_text: Annotated[
        bool, Option("Quote the traces in the JSON, the Markdown and the terminal.", None, RESULT)
    ] = False
    allow_missing: AllowMissing = False
    out: Annotated[
        Path | None, Option("The audit's folder. Default: one in eba-runs/.", "DIR", RESULT)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for file in (each for each in self.files if each.suffix == ".py"):
            remedy = f"If it is the mandate, give it as {flag('mandate')}."
            raise EbaError("is Python, and no log", file=file, remedy=remedy)
        for name in ("sample", "dry_run", "judge_setting", "judge_repeats"):
            if name in self.given() and not self.judge:
                cause = f"{flag(name)} is for an audit with a judge"
                raise EbaError(cause, remedy=f"Name one with {flag('judge')}, or leave it out.")
        if self.seed is not None and self.sample is None:
            raise EbaError(f"{flag('seed')} chooses a sample", remedy=f"Give {flag('sample')} too.")
