"""A trial's plan. Fields that name a column hold that column's name.

Each value is normalised as it is read, so that plans that mean the same have the same hash.
"""

import json
import re
import unicodedata
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from eba.core.hashing import Json, digest
from eba.core.model import Model
from eba.trials.estimation.sample import CAUTIOUS_DELTA


class StrictModel(Model):
    """For what people write or sign, in which no number may be infinite or NaN."""

    model_config = ConfigDict(allow_inf_nan=False)


def _text(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not value.strip():
        raise ValueError("must hold some text")
    return unicodedata.normalize("NFC", value.strip().replace("\r\n", "\n"))


def _cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value) if isinstance(value, int | float) else _text(value)


def as_day(value: object) -> date:
    if isinstance(value, date) and not isinstance(value, datetime):
        return value
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        try:
            return date.fromisoformat(value)
        except ValueError:
            pass
    raise ValueError("must be a day, such as 2030-01-31")


def column_or_chance(value: object) -> object:
    if isinstance(value, str | None) or (isinstance(value, float) and 0 < value < 1):
        return _text(value)
    raise ValueError("must be a column's name, or a number between 0 and 1")


Text = Annotated[str, BeforeValidator(_text)]
Cell = Annotated[str, BeforeValidator(_cell)]
"""A value as it stands in the data. A number, true or false is read as its text."""
Day = Annotated[date, BeforeValidator(as_day)]
Number = Annotated[float, Field(strict=True)]
Switch = Annotated[bool, Field(strict=True)]
Positive = Annotated[Number, Field(gt=0)]
Chance = Annotated[Number, Field(gt=0, lt=1)]
Share = Annotated[Number, Field(ge=0, le=1)]
BelowOne = Annotated[Number, Field(ge=0, lt=1)]
Count = Annotated[int, Field(strict=True, ge=1, le=10**10)]


NO_ACTION = "NO_ACTION"
NO_COLUMN = "none"

Role = Literal["primary", "secondary", "harm", "cost"]
Better = Literal["higher", "lower"]
OutcomeKind = Literal["number", "yes_no"]
Kind = Literal["individual", "cluster", "two_stage", "micro_randomised"]


class Window(StrictModel):
    start: Day
    end: Day


class Agent(StrictModel):
    hash: Text | None = None


class Arm(StrictModel):
    name: Text
    value: Cell = ""
    """As in the data; by default the name."""
    probability: Chance | None = None
    """As written. `TrialPlan.probabilities` fills in equal shares."""
    description: Text | None = None

    @model_validator(mode="after")
    def _value_is_the_name(self) -> "Arm":
        self.__dict__["value"] = self.value or self.name
        return self


class Consent(StrictModel):
    basis: Text
    rights: Text
    column: Text | None = None
    withdrawn: Text | None = None


class Outcome(StrictModel):
    name: Text
    column: Text
    unit: Text
    better: Better | None
    """A plan must say. Only a secondary outcome that a flag names can have no direction."""
    kind: OutcomeKind = "number"
    event: Cell | None = None
    limits: tuple[Number, Number] | None = None
    measured_on: Text | None = None


class Primary(Outcome):
    better: Better
    smallest_benefit: Positive
    """In the outcome's unit, towards `better`. For yes/no it is a difference of shares."""


def _lower_is_better(outcome: object) -> object:
    return {"better": "lower", **outcome} if isinstance(outcome, dict) else outcome


HarmOrCost = Annotated[Outcome, BeforeValidator(_lower_is_better)]


class Design(StrictModel):
    kind: Kind = "individual"
    arm: Text = "arm"
    id: Text | None = None
    assigned_by: Text | None = None
    """The unit of assignment; in two stages, that of the first."""
    cluster: Text | None = None
    """How errors cluster: by default `assigned_by`, or the person if randomised repeatedly."""
    block: Text | None = None
    period: Text | None = None
    """The time within which arms are compared, or "none" to say that no column is one."""
    took: Text | None = None
    assigned_on: Text | None = None
    probability: Annotated[float | str | None, PlainValidator(column_or_chance)] = None
    """A column, or one number."""
    available: Text | None = None
    decision_point: Text | None = None
    saturation: Text | None = None
    saturations: tuple[Share, ...] = ()
    first_assignment: Day | None = None

    @property
    def period_column(self) -> str | None:
        return None if self.period == NO_COLUMN else self.period

    @model_validator(mode="after")
    def _errors_cluster_as_assigned(self) -> "Design":
        if self.kind == "micro_randomised":
            self.__dict__["cluster"] = self.cluster or self.id
        elif self.kind != "individual":
            self.__dict__["cluster"] = self.cluster or self.assigned_by
        return self


class Filter(StrictModel):
    column: Text
    equals: Cell | None = None
    one_of: tuple[Cell, ...] | None = None
    at_least: Number | None = None
    at_most: Number | None = None

    @property
    def values(self) -> tuple[str, ...]:
        """The labels that pass. Empty for a range."""
        return self.one_of or (() if self.equals is None else (self.equals,))


class Derived(StrictModel):
    name: Text
    sum: tuple[Text, ...] | None = None
    mean: tuple[Text, ...] | None = None
    difference: tuple[Text, Text] | None = None
    """The first minus the second."""
    column: Text | None = None
    at_least: Number | None = None
    at_most: Number | None = None

    @property
    def sources(self) -> tuple[str, ...]:
        return self.sum or self.mean or self.difference or ((self.column,) if self.column else ())


class Codes(StrictModel):
    """Which values mean no answer, and which only look as if they did."""

    column: Text | None = None
    """By default every outcome, covariate and subgroup, and take-up."""
    missing: tuple[Cell, ...] = ()
    real: tuple[Cell, ...] = ()


class Subgroup(StrictModel):
    column: Text


class AnalysisPlan(StrictModel):
    covariates: tuple[Text, ...] = ()
    interim_looks: Switch = False
    planned_size: Count | None = None
    """People assigned, over all arms."""
    small_cell: Count = 5
    dropout_delta: Annotated[Number, Field(ge=0, le=10)] = CAUTIOUS_DELTA
    """How many standard deviations the missing may lie from those seen. 0 is missing at random."""


class Power(StrictModel):
    sd: Positive | None = None
    control_rate: Chance | None = None
    icc: Share | None = None
    cluster_size: Annotated[Number, Field(ge=1, le=10**9)] | None = None
    cluster_size_cv: Annotated[Number, Field(ge=0, le=100)] = 0.0
    attrition: BelowOne = 0.0
    compliance: Annotated[Number, Field(gt=0, le=1)] = 1.0
    r_squared: BelowOne = 0.0
    power: Annotated[Number, Field(ge=0.5, le=0.999)] = 0.8


class TrialPlan(StrictModel):
    format: Literal[1]
    title: Text
    population: Text
    sites: Annotated[tuple[Text, ...], Field(min_length=1)]
    origin: Literal["observed", "synthetic"] | None = None
    operator: Text | None = None
    operator_key: Text | None = None
    window: Window
    agent: Agent = Agent()
    arms: tuple[Arm, ...]
    consent: Consent
    primary: Primary
    secondary: tuple[Outcome, ...] = ()
    harms: tuple[HarmOrCost, ...] = ()
    costs: tuple[HarmOrCost, ...] = ()
    design: Design = Design()
    filters: tuple[Filter, ...] = ()
    derived: tuple[Derived, ...] = ()
    codes: tuple[Codes, ...] = ()
    subgroups: tuple[Subgroup, ...] = ()
    analysis: AnalysisPlan = AnalysisPlan()
    power: Power = Power()
    witnesses: dict[Text, Text] = Field(default={})

    @property
    def ordered_arms(self) -> tuple[Arm, ...]:
        """NO_ACTION, then the others as written."""
        return tuple(sorted(self.arms, key=lambda arm: arm.name != NO_ACTION))

    @property
    def probabilities(self) -> tuple[float, ...]:
        """Of `ordered_arms`, totalling 1. In two stages, every saturation is equally likely."""
        design = self.design
        if design.kind == "two_stage" and design.saturations:
            treated = sum(design.saturations) / len(design.saturations)
            return 1 - treated, treated
        if isinstance(design.probability, float) and len(self.arms) == 2:
            return 1 - design.probability, design.probability
        weights = [arm.probability or 1.0 for arm in self.ordered_arms]
        return tuple(weight / sum(weights) for weight in weights)

    @property
    def outcomes(self) -> list[tuple[Role, Outcome]]:
        """The primary one first."""
        roles: dict[Role, tuple[Outcome, ...]] = {
            "primary": (self.primary,),
            "secondary": self.secondary,
            "harm": self.harms,
            "cost": self.costs,
        }
        return [(role, outcome) for role, outcomes in roles.items() for outcome in outcomes]

    @property
    def content(self) -> Json:
        """Without what is at its default, so that a new optional field changes no old hash."""
        return self.model_dump(mode="json", exclude_defaults=True)

    @property
    def hash(self) -> str:
        return digest(self.content)
