"""calibration.json: what is needed to use a judge again, and to check it on new labels."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.core.model import Model
from eba.files.documents import read_json
from eba.files.validation import validated
from eba.judges.calibration import drift
from eba.judges.calibration.calibrate import Calibrated, qualifies
from eba.judges.calibration.options import Rule
from eba.judges.calibration.results import ConfusionCounts, Reference
from eba.judges.calibration.sample import Judge, Sample
from eba.stats.classification import Platt

FILE_NAME = "calibration.json"
REMEDY = f"Give the {FILE_NAME} that eba judge calibrate --out wrote, unchanged."

Share = Annotated[float, Field(ge=0, le=1)]


class SavedJudge(Model):
    """The threshold and the scaling are in the judge's own units."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False)

    name: str
    column: str
    qualifies: bool | None
    threshold: float | None
    platt: Platt | None
    held_out_counts: ConfusionCounts | None
    failures: int
    references: dict[str, Reference | None]
    items: str
    """A digest of the labels and scores, to notice a check on the very same items."""

    @model_validator(mode="after")
    def _intervals_hold_their_values(self) -> Self:
        for name, each in self.references.items():
            if each and not -1 <= each.low <= each.value <= each.high <= 1:
                raise ValueError(f"the reference for {name} is not a value within its interval")
        return self


class SavedCalibration(Model):
    model_config = ConfigDict(extra="ignore", allow_inf_nan=False)

    format: Literal[1]
    rubric: str
    human: str
    rule: Rule
    cluster: str | None
    weighted: bool
    minimums: dict[Literal["precision", "recall"], Share | None]
    base_rate: Share
    judges: Annotated[list[SavedJudge], Field(min_length=1)]


def saved_from(sample: Sample, judges: list[Calibrated]) -> SavedCalibration:
    assert sample.rubric is not None
    options = sample.options
    return SavedCalibration(
        format=1,
        rubric=sample.rubric,
        human=sample.human,
        rule=Rule.taken_from(options),
        cluster=sample.cluster,
        weighted=sample.rows.is_weighted,
        minimums={"precision": options.min_precision, "recall": options.min_recall},
        base_rate=round(float(np.average(sample.rows.labels, weights=sample.rows.weights)), 9),
        judges=[_saved_judge(judge, drift.tail_for(len(judges))) for judge in judges],
    )


def read_saved(path: Path) -> SavedCalibration:
    path = path / FILE_NAME if path.is_dir() else path
    document = read_json(path)
    try:
        return validated(SavedCalibration, document, path, REMEDY)
    except EbaError as error:
        if error.file:
            raise
        raise EbaError(error.cause, file=path, remedy=REMEDY) from error


def items_digest(sample: Sample, judge: Judge) -> str:
    scored = judge.scored
    pairs = zip(judge.scores[scored].tolist(), sample.rows.labels[scored].tolist(), strict=True)
    return digest(sorted(pairs))


def _saved_judge(calibrated: Calibrated, tail: float) -> SavedJudge:
    assessed, platt = calibrated.assessed, calibrated.platt
    references = {}
    if calibrated.threshold is not None:
        figures = drift.figures(assessed.predictions, assessed.rows, tail, platt is not None)
        references = {name: drift.reference_of(figures[name]) for name in drift.TESTS}
    return SavedJudge(
        name=assessed.judge.name,
        column=assessed.judge.column,
        qualifies=qualifies(calibrated.status),
        threshold=calibrated.threshold,
        platt=platt,
        held_out_counts=assessed.counts,
        failures=int((~assessed.judge.scored).sum()),
        references=references,
        items=items_digest(assessed.sample, assessed.judge),
    )
