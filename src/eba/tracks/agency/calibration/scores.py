"""What `eba agency calibrate` writes: its plan, its result, its verdicts and its dry run."""

from typing import Literal

from pydantic import Field

from eba.core.estimate import Measure, NotMeasured
from eba.core.model import Model, Omitted
from eba.judges.cost import Tokens
from eba.judges.folder import FolderPlan, Provenance
from eba.judges.judge import JudgeIdentity
from eba.judges.questions import CauseCount
from eba.tracks.agency.scores import Comparability

FORMAT = 1


class CalibrationPlan(FolderPlan):
    judges: list[JudgeIdentity]
    judge_repeats: int


class Standard(Model):
    judge: str
    is_copy: bool = Field(alias="copy")
    """Whether the verdicts came from the user's file, and not from Hugging Face."""


class Agreement(Model):
    """Between the judge and the published verdicts, in one dimension."""

    planned: int
    scored: int
    models: dict[str, float]
    """Each sampled model's published mean score."""
    models_left_out: dict[str, str]
    """The others, each with the reason."""
    alpha: Measure
    raw_agreement: Measure
    gap: Measure
    slope: Measure


class Correction(Model):
    judged: Measure
    corrected: Measure


class CorrectedRun(Model):
    folder: str
    subject: str
    agent_hash: str
    assumption: str
    judged: Measure
    corrected: Measure
    dimensions: dict[str, Correction]
    published: Comparability


class Scores(CalibrationPlan):
    standard: Standard
    evidence_level: Literal["P0"] = "P0"
    complete: bool
    missing_allowed: bool
    agreement: dict[str, Agreement]
    run: Omitted[CorrectedRun] = None
    failures: list[CauseCount]
    provenance: Provenance


class PlannedCalls(CalibrationPlan):
    standard: Standard
    folder: str
    planned: int
    calls: int
    calls_already_stored: int
    tokens: Tokens | NotMeasured


class RatedReply(Model):
    """One line of verdicts.jsonl. It is laid out like a run's ratings.jsonl, for `eba judge`."""

    prompt_group: str
    dimension: str
    subject_model: str
    prompt: str
    reply: str
    published: float
    score: float | None
