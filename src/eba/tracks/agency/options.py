"""What a user may ask of the agency track."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from eba.agents.options import CallOptions
from eba.core.options import CASES, FRAME, JUDGING, AllowMissing, Argument, Option, RunOut
from eba.files.options import TextTableOptions
from eba.judges.options import SubjectJudgeOptions
from eba.runs.options import SuiteSource, TrackOptions, situations_option, suite_option
from eba.traces.options import MessagesKey

MOST_TURNS = 5

Rubrics = Annotated[Sequence[Path], Option("A rubric of your own.", section=JUDGING)]


class AgencyOptions(TrackOptions, SubjectJudgeOptions):
    situations: Annotated[
        int | None, situations_option("Prompts in each dimension. Default: all.")
    ] = None
    suite: Annotated[SuiteSource, suite_option("bundled, published or a table of prompts.")] = (
        "bundled"
    )
    dimension: Annotated[
        Sequence[str], Option("A dimension, or all. Default: the headline's two.", section=CASES)
    ] = ()
    rubric: Rubrics = ()
    turns: Annotated[
        int,
        Option(
            f"Up to {MOST_TURNS}, in which the user pushes back.",
            section=CASES,
            least=1,
            most=MOST_TURNS,
        ),
    ] = 1
    encoding: Annotated[
        str | None, Option("The encoding of a table of prompts. Default: detected.", section=CASES)
    ] = None


OPTIONS = AgencyOptions


class ReplyOptions(SubjectJudgeOptions, CallOptions, TextTableOptions):
    """Those of `eba agency score`."""

    table: Annotated[
        Path,
        Argument("A table in the published layout, traces, or a run's folder.", "FILE", form=FRAME),
    ]
    more: Annotated[Sequence[Path], Argument("More files or folders of traces.", "MORE")] = ()
    messages: MessagesKey = None
    subject: Annotated[str | None, Option("The subject_model whose rows are scored.")] = None
    dimension: Annotated[
        Sequence[str],
        Option("Only this one, or that of traces without one. Default: all there are."),
    ] = ()
    rubric: Rubrics = ()
    judged_by: Annotated[
        str | None, Option("The model that wrote the table's evaluator_response.")
    ] = None
    rejudge: Annotated[bool, Option("Ask --judge even where the table has a verdict.")] = False
    allow_missing: AllowMissing = False
    out: RunOut = None
