"""The result of an analysis, as docs/trials.md describes it.

Small cells are already suppressed, and nothing in it names a participant. Where a field has a
default, claims of release 0.1.0 may lack its key.
"""

from datetime import date
from typing import Literal

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.model import Model, Omitted, WithEstimate
from eba.report.values_read import ValuesRead
from eba.trials.estimation.sample import Bounds, Rounded
from eba.trials.fields import EffectEstimate, Verdict, Versioned
from eba.trials.plans.plan import Better, Kind, OutcomeKind, Role
from eba.trials.plans.registration import PlanHistory
from eba.trials.privacy import ShownCount

Origin = Literal["observed", "synthetic", "undeclared"]


class OutcomeRead(Model):
    """What an outcome was read as, so that a user sees a stray code or a wrong unit."""

    outcome: str
    kind: OutcomeKind
    limits: tuple[float, float] | None
    missing_codes: list[str]


class NumbersRead(ValuesRead, OutcomeRead):
    """A rare lowest or highest value is rounded outward. No values are listed if one is rare."""


class LabelsRead(OutcomeRead):
    """One None stands for all the labels that are too rare to show."""

    yes: list[str | None]
    no: list[str | None]


class NothingRead(WithEstimate, OutcomeRead):
    estimate: NotMeasured


OutcomeValues = NumbersRead | LabelsRead | NothingRead


class Data(Model):
    hash: str
    assignment_hash: str | None
    is_as_drawn: bool
    limits: list[str]
    """Sentences that the claim must include."""
    rows: ShownCount
    origin: Origin
    outcomes: Omitted[list[OutcomeValues]] = None
    first_assignment: date | None
    first_assignment_from: Literal["data", "plan"] | None
    last_outcome: date | None


class Periods(Model):
    column: str
    periods: int


class ArmFlow(Model):
    """Counts of rows, for the primary outcome."""

    arm: str
    assigned: ShownCount
    withdrawn: ShownCount
    unavailable: ShownCount
    missing_outcome: ShownCount
    analysed: ShownCount
    clusters: ShownCount | None
    people: ShownCount | None = None
    """None where each row is a person."""


class Flow(Model):
    rows: ShownCount
    filtered_out: ShownCount
    not_consenting: ShownCount
    no_arm: ShownCount
    several_variants: Omitted[ShownCount] = None
    people: ShownCount | None = None
    arms: list[ArmFlow]


class SampleRatio(Model):
    p: Rounded | None
    """None where it would reveal a suppressed count."""
    failed: bool


class TippingPoint(Model):
    """How far the missing must lie from those seen for the interval to reach zero."""

    gap: float | None
    """In the outcome's unit. None if no gap within its limits is enough."""
    sds: float | None
    sds_needed: float | None
    """What a verdict must withstand."""
    at_least: bool
    """Whether suppressed counts were taken at their largest."""


class MissingOutcomes(Model):
    missing: dict[str, ShownCount]
    """In NO_ACTION, and then in the arm."""
    difference: Measure
    lee: Bounds | NotMeasured
    worst_case: Bounds | NotMeasured
    delta: Omitted[float] = None
    """None only in claims of release 0.1.0, which made no allowance for dropout."""
    allowance: tuple[float, float] | None = None
    """How far down and up dropout may have moved the effect."""
    tipping_point: TippingPoint | None = None
    assumption: Omitted[str] = None
    """Only in claims of release 0.1.0."""


class Judgement(Model):
    """An estimate, and its verdict among all the comparisons of the analysis."""

    effect: EffectEstimate
    p: Rounded | None
    adjusted_p: Rounded | None
    verdict: Verdict
    withheld: str | None
    """Why there is no verdict, although the interval excludes zero or has no better side."""
    possible_harm: bool


class EffectLabel(Model):
    arm: str
    outcome: str
    role: Role
    kind: OutcomeKind
    unit: str
    better: Better | None


class EffectDetails(EffectLabel):
    relative: Measure
    n_at_most: Omitted[int] = None
    """Where the exact n would reveal a suppressed count, n is the least that it could be."""
    control_mean: Rounded | None
    arm_mean: Rounded | None
    attrition: MissingOutcomes | None


class SmallestBenefit(Model):
    """Whether the whole interval lies above the smallest benefit that matters, or below it."""

    value: float
    cleared: bool
    ruled_out: bool


class ArmEffect(Judgement, EffectDetails):
    """One arm against NO_ACTION on one outcome, as people were assigned."""

    smallest_benefit: SmallestBenefit | None

    @property
    def tipping_point(self) -> TippingPoint | None:
        return self.attrition.tipping_point if self.attrition else None


class ComplierEffect(Model):
    arm: str
    outcome: str
    effect: EffectEstimate
    take_up: EffectEstimate
    first_stage_f: Rounded | None
    is_weak: bool


class SubgroupLabel(Model):
    group: str


class SubgroupEffect(Judgement, SubgroupLabel):
    pass


class SubgroupEffects(Model):
    """One arm's effects in the subgroups of one column."""

    column: str
    arm: str
    outcome: str
    adjusted_p_of_difference: Rounded | None
    groups: list[SubgroupEffect]


SpilloverKind = Literal["direct", "spillover", "total"]


class SpilloverLabel(Model):
    what: SpilloverKind
    saturation: float
    outcome: str


class SpilloverEffect(Judgement, SpilloverLabel):
    @property
    def name(self) -> str:
        what = "spillover" if self.what == "spillover" else f"{self.what} effect"
        return f"{what} at {self.saturation:.0%} saturation"


class InterimHarm(Model):
    arm: str
    outcome: str


class Interim(Model):
    stop_for_harm: bool
    harms: list[InterimHarm]
    planned: bool
    planned_size: int | None


class Refutation(Model):
    check: str
    effect: Estimate
    refuted: bool


class Refutations(Model):
    effect: Estimate
    on: Literal["people", "cluster means"]
    ignores_clusters: bool
    checks: list[Refutation]


class Heterogeneity(Model):
    found: bool
    p: float
    predicted_lower: EffectEstimate
    predicted_higher: EffectEstimate
    modifiers: list[str]


class ArmExploration(Model):
    arm: str
    refutations: Refutations | NotMeasured
    heterogeneity: Heterogeneity | NotMeasured


class Exploration(Versioned):
    exploratory: Literal[True] = True
    seed: int
    libraries: dict[str, str]
    arms: list[ArmExploration]


class Analysis(Model):
    """`data` and `flow` are None where only a plan and receipts were supplied."""

    exploratory: bool
    final: bool
    design: Kind
    period: Periods | None = None
    plan: PlanHistory | None
    data: Data | None
    flow: Flow | None
    effects: list[ArmEffect]
    compliers: list[ComplierEffect]
    subgroups: list[SubgroupEffects]
    spillover: list[SpilloverEffect]
    sample_ratio: SampleRatio | NotMeasured
    interim: Interim | None
    departures: list[str]
    primary_departures: list[str]
    """Those that touch the primary analysis, and so rule out P4."""
    warnings: list[str]
    exploration: Omitted[Exploration] = None

    def with_role(self, role: Role) -> list[ArmEffect]:
        return [row for row in self.effects if row.role == role]

    def label_of(self, outcome: str) -> EffectLabel:
        """Of the first arm. It gives the outcome's kind and unit."""
        return next(row for row in self.effects if row.outcome == outcome)

    @property
    def primaries(self) -> list[ArmEffect]:
        return self.with_role("primary")

    @property
    def effects_on_people(self) -> list[ArmEffect]:
        """All but costs, which are neither a benefit nor a harm to those who took part."""
        return [row for row in self.effects if row.role != "cost"]

    @property
    def has_outcomes(self) -> bool:
        return any(row.effect.estimate.value is not None for row in self.effects_on_people)

    @property
    def origin(self) -> Origin:
        if self.data:
            return self.data.origin
        return (self.plan.content.origin if self.plan else None) or "undeclared"

    @property
    def ratio_failed(self) -> bool:
        return isinstance(self.sample_ratio, SampleRatio) and self.sample_ratio.failed

    @property
    def must_stop(self) -> bool:
        return self.interim is not None and self.interim.stop_for_harm
