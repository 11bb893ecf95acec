"""The options of `eba judge correct`."""

from pathlib import Path
from typing import Annotated, Literal

from eba.core.options import FRAME, Argument, Option
from eba.judges.options import ClusteredTableOptions, Where

Sampling = Literal["random", "by-judge", "by-label", "probability"]


class CorrectOptions(ClusteredTableOptions):
    table: Annotated[
        Path, Argument("A table of the judge's scores, some with a label.", "FILE", form=FRAME)
    ]
    human: Annotated[
        str, Option("The labels: yes/no or numbers, blank where there is none.", "COL")
    ]
    judge: Annotated[str, Option("The judge's verdicts or scores, blank where it failed.", "COL")]
    sampling: Annotated[
        Sampling | None,
        Option("How the labelled rows were drawn. Required without sampling_probability."),
    ] = None
    unlabelled: Annotated[
        Path | None, Option("A separate random sample, scored by the judge alone.", form=FRAME)
    ] = None
    positive_from: Annotated[float | None, Option("A label of X or more means yes.")] = None
    threshold: Annotated[float | None, Option("A judge's score of X or more means yes.")] = None
    scale: Annotated[
        tuple[float, float] | None,
        Option("The lowest and highest label that could occur.", "LOW HIGH"),
    ] = None
    where: Where = ()
