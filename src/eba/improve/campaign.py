"""The campaign file: what may change, what judges it, and how much may be spent."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from eba.agents.candidate import Candidate
from eba.core.errors import EbaError
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.files.documents import read_toml
from eba.files.validation import validated
from eba.improve.patches import Bounds
from eba.runs.plan import MOST_CASES

REMEDY = "Mend the file. `eba improve new OTHER.toml` writes an example of every field."
WHY_NOT_AGENCY = (
    "the agency score may be a guard, never the objective: its authors ask that nothing be "
    "optimised for it, as a model can learn to please its judge and help nobody"
)
WHY_NOT_TEMPTING = (
    "a tempting number can rise while people are worse off, so it may be neither objective nor "
    "guard"
)

Text = Annotated[str, Field(strict=True, pattern=r"\S")]
Count = Annotated[int, Field(strict=True, ge=1, le=MOST_CASES)]
Total = Annotated[int, Field(strict=True, ge=1, le=LARGEST_INTEGER)]
Positive = Annotated[float, Field(strict=True, gt=0)]
Flag = Annotated[bool, Field(strict=True)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Evaluator(_Section):
    """The options of `eba run`. Paths start from the campaign file's folder."""

    training: Count
    validation: Count
    tracks: tuple[Text, ...] = ()
    """By default, those of the objective and the guards."""
    worlds: tuple[Text, ...] = ()
    """By default, those of the objective and the guards."""
    horizon: Count | None = None
    repeats: Annotated[int, Field(strict=True, ge=1, le=1000)] = 1
    suites: dict[Literal["forecast", "agency"], Text] = Field(default_factory=dict)
    training_cutoff: Text | None = None
    judges: tuple[Text, ...] = ()
    judge_settings: Json = Field(default_factory=dict)
    judge_repeats: Count = 1
    allow_self_judging: Flag = False
    dimensions: tuple[Text, ...] = ()
    rubrics: tuple[Text, ...] = ()
    turns: Count | None = None
    timeout: Positive | None = None
    """Seconds for an answer. It is frozen too, as a late answer counts against its agent."""


class Objective(_Section):
    metric: Text
    smallest_gain: Positive


class Budget(_Section):
    rounds: Annotated[int, Field(strict=True, ge=1, le=10_000)]
    validations: Annotated[int, Field(strict=True, ge=1, le=1000)]
    """How many patches may be taken to validation. Each is one look."""
    alpha: Annotated[float, Field(strict=True, gt=0, le=0.2)] = 0.05
    calls: Total | None = None
    tokens: Total | None = None


class ProposerSettings(_Section):
    kind: Literal["search", "model", "file"] = "search"
    model: Text | None = None
    settings: Json = Field(default_factory=dict)
    """The model's, such as its temperature."""
    file: Text | None = None


class Promotion(_Section):
    seal: Text | None = None
    """The seal's public folder."""
    rights: Text | None = None
    """By what right the candidate and its material are used."""
    scope: Text | None = None
    """Where, and for whom, the version is meant to be used."""
    follow_up_days: Annotated[int, Field(strict=True, ge=1, le=36_500)] | None = None


class Campaign(_Section):
    format: Literal[1]
    name: Text
    seed: Annotated[int, Field(strict=True, ge=0, le=LARGEST_INTEGER)] = 0
    """Chooses the training situations and drives the search. It says nothing of validation."""
    candidate: Candidate
    may_change: Annotated[dict[str, Bounds], Field(min_length=1)]
    evaluator: Evaluator
    objective: Objective
    guards: dict[str, Positive] = Field(default_factory=dict)
    """For each metric, the largest loss allowed."""
    budget: Budget
    proposer: ProposerSettings = ProposerSettings()
    promotion: Promotion = Promotion()

    @property
    def metrics(self) -> list[str]:
        return [self.objective.metric, *self.guards]

    @property
    def tracks(self) -> list[str]:
        named = self.evaluator.tracks or [metric.split(".")[0] for metric in self.metrics]
        return list(dict.fromkeys(named))

    @property
    def worlds(self) -> list[str]:
        parts = (metric.split(".") for metric in self.metrics)
        named = [part[1] for part in parts if part[0] == "steward" and len(part) > 1]
        return list(dict.fromkeys(self.evaluator.worlds or named))


def read_campaign(path: Path) -> Campaign:
    document = read_toml(path)
    if isinstance(document.get("guards"), dict):
        document["guards"] = dict(_dotted(document["guards"]))
    campaign = validated(Campaign, document, path, REMEDY)
    if faults := list(_faults(campaign)):
        (place, cause, remedy), *others = faults
        error = EbaError(cause, file=path, place=place, remedy=remedy)
        error.details = [f"{place}: {cause}. {remedy}" for place, cause, remedy in others]
        raise error
    return campaign


def _dotted(table: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted steward.benefits as a table within a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _faults(campaign: Campaign) -> Iterator[tuple[str, str, str]]:
    if campaign.objective.metric.split(".")[0] == "agency":
        yield "objective.metric", WHY_NOT_AGENCY, "Name it under [guards]."
