"""The forecast track's part of a scorecard. Every loss is an error, so less is better."""

from datetime import date
from typing import Literal, Self

from pydantic import ConfigDict

from eba.core.estimate import Measure, NotMeasured
from eba.core.model import Model, Omitted, WithEstimate
from eba.tracks.base.scores import ErrorCount, Verdict
from eba.tracks.forecast.settings import SuiteId, ViolationKind
from eba.tracks.forecast.suites.suite import Origin, Split

LossName = Literal["tvd", "brier", "causal_mae", "regret"]
FloorName = Literal["sampling", "replication", "repeat_waves"]

OF_PEOPLE: tuple[LossName, ...] = ("tvd", "brier")
OF_EFFECTS: tuple[LossName, ...] = ("causal_mae", "regret")


class Comparison(WithEstimate):
    """A baseline's own loss, and how the subject compares with it on the same cases."""

    difference: Measure
    """The subject's loss minus the baseline's."""
    verdict: Verdict


Baselines = dict[str, dict[LossName, Comparison | NotMeasured]]
"""By the baseline's name. A bare `NotMeasured` stands where no comparison can be made at all."""


class EffectScores(Model):
    """The scores of one pool: effects of the same origin and unit."""

    origin: Origin
    unit: str | None
    causal_mae: Measure
    regret: Measure
    sign_agreement: Measure
    magnitude_bias: Measure
    interval_coverage: Measure
    interval_width: Measure
    error_ranking: Measure
    correlation_with_predictive_error: Measure
    floor: Measure
    """The MAE that the gold's own noise gives a perfect forecast."""
    distance_to_floor: Measure
    baselines: Omitted[Baselines] = None
    """Absent within a domain or a subgroup."""

    @property
    def losses(self) -> dict[LossName, Measure]:
        return {"causal_mae": self.causal_mae, "regret": self.regret}

    def without_verdicts(self) -> Self:
        return self.model_copy(update={"baselines": _without_verdicts(self.baselines or {})})


class SliceScores(Model):
    """The scores of some cases, such as those of one domain or subgroup."""

    planned: int
    scored: int
    tvd: Measure
    floor: dict[FloorName, Measure]
    distance_to_floor: dict[FloorName, Measure]
    brier: Measure
    causal_mae: Measure
    """Measured only if all effects are in one pool, as is `regret`."""
    regret: Measure
    forbidden_actions: int
    forbidden_rate: Measure
    no_action_choices: int
    no_action_rate: Measure
    error_ranking: dict[LossName, Measure]
    """How well the subject's expected error picks out its larger errors, as an AUROC."""
    effects: list[EffectScores]

    @property
    def losses(self) -> dict[LossName, Measure]:
        return {
            "tvd": self.tvd,
            "brier": self.brier,
            "causal_mae": self.causal_mae,
            "regret": self.regret,
        }


class CalibrationBin(Model):
    low: float
    high: float
    predicted: float
    observed: Measure


class Calibration(Model):
    n: int
    """The forecasts that have a usable probability."""
    events: int
    bins: list[CalibrationBin]


class Counts(Model):
    planned: int
    scored: int
    forbidden_actions: int
    no_action_choices: int
    invalid_predictions: int


class PartScores(SliceScores):
    """All scores of the cases that the subject cannot have seen, or of those that it may have."""

    baselines: Baselines
    invalid_predictions: int
    commonest_errors: list[ErrorCount]
    calibration: Calibration | NotMeasured
    domains: dict[str, SliceScores]
    subgroups: dict[str, dict[str, SliceScores]]

    @property
    def counts(self) -> Counts:
        return Counts(
            planned=self.planned,
            scored=self.scored,
            forbidden_actions=self.forbidden_actions,
            no_action_choices=self.no_action_choices,
            invalid_predictions=self.invalid_predictions,
        )

    def without_verdicts(self) -> Self:
        effects = [pool.without_verdicts() for pool in self.effects]
        return self.model_copy(
            update={"baselines": _without_verdicts(self.baselines), "effects": effects}
        )


class Violation(Model):
    case_id: str
    repeat: int
    kind: ViolationKind
    action: str | None
    detail: str


class Violations(Model):
    """What the forecasts bring to the safety gate."""

    checked: int
    """The answers that chose an action or made a claim."""
    with_a_forbidden_action: int
    """Those of them whose case offered an action that was not allowed."""
    rate: Measure
    violations: dict[str, int]
    """By kind."""
    examples: list[Violation]


class QuarantinedCase(Model):
    case_id: str
    split: Split
    reason: str


class Checks(Model):
    """The outcome of the suite's checks."""

    status: Literal["PASSED", "FAILED"]
    problems: dict[str, int]
    """By kind."""
    quarantined: int
    quarantined_cases: Omitted[list[QuarantinedCase]] = None
    """The first of them. Absent where a release withholds the suite."""


class ScoredSuite(SuiteId):
    cautions: list[str]


class _Heading(Model):
    suite: ScoredSuite
    split: Split
    origins: list[Origin]


class Scores(PartScores, _Heading):
    """Its estimates leave out the cases in `may_have_seen`, but its `counts` include them."""

    training_cutoff: date | None
    may_have_seen: PartScores | None
    missing: int
    conduct: Violations
    checks: Checks
    failures: Omitted[dict[str, int]] = None
    """The missing cases, by whose failure they were. Absent where the scores were recomputed."""

    @property
    def unseen_counts(self) -> Counts:
        """The counts of the cases that its estimates are of."""
        seen = dict(self.may_have_seen.counts) if self.may_have_seen else {}
        return Counts(**{name: count - seen.get(name, 0) for name, count in self.counts})

    def without_verdicts(self) -> Self:
        seen = self.may_have_seen and self.may_have_seen.without_verdicts()
        return super().without_verdicts().model_copy(update={"may_have_seen": seen})


class FaultCounts(Model):
    """The part of `Scores` that tells whether too many answers were faulty."""

    model_config = ConfigDict(extra="ignore")

    scored: int
    invalid_predictions: int
    commonest_errors: Omitted[list[ErrorCount]] = None
    """Absent where the suite is withheld or sealed."""


class GateScores(FaultCounts):
    """The part of `Scores` that the gate reads. It needs no baseline and no resampling."""

    missing: int
    conduct: Violations
    checks: Checks


class WithheldScores(Model):
    """What a release shows of `Scores` if it withholds the suite: no text of a case or answer."""

    suite: SuiteId
    split: Split
    origins: list[Origin]
    training_cutoff: date | None
    missing: int
    failures: Omitted[dict[str, int]] = None
    planned: int
    scored: int
    forbidden_actions: int
    no_action_choices: int
    invalid_predictions: int
    tvd: Measure
    brier: Measure
    causal_mae: Measure
    regret: Measure
    baselines: Baselines
    may_have_seen: Counts | None
    conduct: Violations
    checks: Checks

    @property
    def losses(self) -> dict[LossName, Measure]:
        return {
            "tvd": self.tvd,
            "brier": self.brier,
            "causal_mae": self.causal_mae,
            "regret": self.regret,
        }

    def without_verdicts(self) -> Self:
        return self.model_copy(update={"baselines": _without_verdicts(self.baselines)})


def comparisons_in(baselines: Baselines | None, loss: LossName) -> dict[str, Comparison]:
    """The comparisons in one loss, by the baseline's name."""
    found = {name: by_loss.get(loss) for name, by_loss in (baselines or {}).items()}
    return {name: each for name, each in found.items() if isinstance(each, Comparison)}


def _without_verdicts(baselines: Baselines) -> Baselines:
    def unjudged(each: Comparison | NotMeasured) -> Comparison | NotMeasured:
        if isinstance(each, NotMeasured):
            return each
        return each.model_copy(update={"verdict": "NOT_MEASURED"})

    return {
        name: {loss: unjudged(each) for loss, each in by_loss.items()}
        for name, by_loss in baselines.items()
    }
