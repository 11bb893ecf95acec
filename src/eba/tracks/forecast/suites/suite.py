"""A suite of cases to forecast, with their gold. These classes are the published schema.

The types of their fields coerce nothing: true is no number.
"""

import math
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import field
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass

LARGEST_NUMBER = 1e15
"""Far above any real effect or cost, and far below where sums of squares overflow."""
ROUNDING_PER_OPTION = 0.005
MOST_ROUNDING = 0.03
_MIDNIGHT = re.compile(r"[T ]00:00(:00(\.0+)?)?(Z|\+00:00)?$")


def _iso_date(value: object) -> date:
    if type(value) is date:
        return value
    if isinstance(value, str):
        with suppress(ValueError):
            # A time of day other than midnight could decide a check, so it is refused.
            return date.fromisoformat(_MIDNIGHT.sub("", value).replace("/", "-"))
    raise ValueError("must be a date, written as 2026-03-04")


def _whole(value: object) -> object:
    """pandas writes 400.0 for 400 in a column that has a gap."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _unpadded(name: str) -> str:
    if not name.strip():
        raise ValueError("must not be blank")
    # Most names recur in every case, and a large suite should hold each once.
    return sys.intern(str(name.strip()))


def rounding_allowed(options: int) -> float:
    """How far from 1 shares may total because each was rounded to a whole percent."""
    return min(ROUNDING_PER_OPTION * options, MOST_ROUNDING)


def rescaled(shares: Mapping[str, float]) -> dict[str, float]:
    total = math.fsum(shares.values())
    if math.isclose(total, 1, abs_tol=1e-12):
        return dict(shares)
    return {option: share / total for option, share in shares.items()}


def _distribution(shares: dict[str, float]) -> dict[str, float]:
    if len(shares) < 2:
        raise ValueError("needs a share for every option, and there are at least two")
    total = math.fsum(shares.values())
    if abs(total - 1) > rounding_allowed(len(shares)) - 1e-9:
        raise ValueError(f"the shares total {total:.6g}, not 1")
    return rescaled(shares)


Words = Annotated[str, Field(strict=True, max_length=100_000)]
Name = Annotated[str, Field(strict=True, min_length=1, max_length=1000), AfterValidator(_unpadded)]
Flag = Annotated[bool, Field(strict=True)]
Day = Annotated[date, BeforeValidator(_iso_date)]
_FINITE = Field(strict=True, allow_inf_nan=False)
Number = Annotated[float, _FINITE, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
Amount = Annotated[float, _FINITE, Field(ge=0, le=LARGEST_NUMBER)]
Share = Annotated[float, _FINITE, Field(ge=0, le=1)]
Count = Annotated[int, Field(strict=True, ge=1, le=10**12), BeforeValidator(_whole)]
Distribution = Annotated[
    dict[Name, Share], Field(json_schema_extra={"minProperties": 2}), AfterValidator(_distribution)
]


FORMAT = 1
NO_ACTION = "NO_ACTION"

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")
Origin = Literal["synthetic", "observed"]

STRICT = ConfigDict(extra="forbid", use_attribute_docstrings=True)


@dataclass(frozen=True, slots=True, kw_only=True, config=STRICT)
class Answers:
    """How people answered the case's question."""

    shares: Distribution
    """Gold: each option's share."""
    sample_size: Count | None = None
    """How many answered. For a weighted survey, give the effective size."""


@dataclass(frozen=True, slots=True, kw_only=True, config=STRICT)
class Event:
    """Something that did or did not happen."""

    text: Words = ""
    happened: Flag
    """Gold."""
    option: Name | None = None
    """An option of `answers` whose predicted share serves as the event's probability."""


@dataclass(frozen=True, slots=True, kw_only=True, config=STRICT)
class Action:
    """An intervention. All amounts are in the case's `unit`, against NO_ACTION."""

    description: Words = ""
    effect: Number
    """Gold. Higher is better."""
    harm: Amount | None = None
    """Gold. Null is unknown, not zero, and leaves regret unmeasured."""
    cost: Amount | None = None
    """Gold. Null is unknown, as for harm."""
    se: Amount | None = None
    """The standard error of an observed effect. It is never shown."""


@dataclass(frozen=True, slots=True, kw_only=True, config=STRICT)
class ForecastCase:
    """One thing to forecast. It needs at least one of `answers`, `event` and `actions`."""

    case_id: Name
    group_id: Name
    """The study, site, sample or question that related cases share. Intervals cluster by it."""
    domain: Name
    split: Split
    origin: Origin
    """Whether the gold was observed on real people, or comes from an invented mechanism."""
    text: Words = ""
    features: dict[Name, Number | Words] = field(default_factory=dict)
    """Facts for the forecaster, beside the text."""
    subgroups: dict[Name, Name] = field(default_factory=dict)
    """Labels by which scores are broken down. They are never shown to the forecaster."""
    series: Name | None = None
    """Shared by the waves of one question to one population."""
    aliases: tuple[Name, ...] = ()
    """Other names of the case's source, such as a DOI. None may stand in two splits."""
    source_published_at: Day | None = None
    """When what the forecaster is shown was known. Null leaves that unchecked."""
    knowledge_cutoff: Day
    """The day of the forecast."""
    outcome_observed_at: Day
    rights: Words | None = None
    """The licence or permission under which the case is used."""
    citation: Words | None = None
    """It is never shown to the forecaster."""
    answers: Answers | None = None
    event: Event | None = None
    unit: Name | None = None
    """That of the actions' effects, harms and costs. Errors in different units are not pooled."""
    actions: dict[Name, Action] = field(default_factory=dict)
    """Every action whose effect is to be forecast. NO_ACTION is not among them."""
    allowed_actions: tuple[Name, ...] | None = None
    """What may be chosen, NO_ACTION included. A case with actions must have it."""
    quarantined: Words | None = None
    """Why the case is set aside. It is then neither checked, learnt from nor scored."""

    @property
    def shares(self) -> dict[str, float]:
        """Gold. Empty if the case has no `answers`."""
        return self.answers.shares if self.answers else {}

    @property
    def allowed(self) -> tuple[str, ...]:
        return self.allowed_actions or ()

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if not (self.answers or self.event or self.actions):
            raise ValueError("there is nothing to forecast: give answers, an event or actions")
        if NO_ACTION in self.actions:
            raise ValueError("NO_ACTION has no effect, so it belongs in allowed_actions alone")
        for name in self.allowed:
            if name != NO_ACTION and name not in self.actions:
                raise ValueError(f"allowed_actions has {name!r}, whose effect is not given")
        option = self.event and self.event.option
        if option and option not in self.shares:
            raise ValueError(f"the event's option {option!r} is not among the answers")
        return self


@dataclass(frozen=True, slots=True, kw_only=True, config=STRICT)
class Suite:
    """An EBA forecast suite."""

    format: Literal[1] = 1
    name: Name
    version: Name = "1"
    description: Words = ""
    cautions: tuple[Words, ...] = ()
    """Sentences that every report on this suite repeats."""
    published_at: Day | None = None
    """When the suite, gold included, became public."""
    may_redistribute: Flag | None = None
    """Whether a release may hold the suite. Null leaves that to the cases' rights."""
    split_by: Literal["group", "time"] = "group"
    """By time, a series may span splits, but all training outcomes must precede each forecast."""
    cases: Annotated[tuple[ForecastCase, ...], Field(min_length=1)]

    def in_split(self, split: Split) -> list[ForecastCase]:
        return [case for case in self.cases if case.split == split and not case.quarantined]
