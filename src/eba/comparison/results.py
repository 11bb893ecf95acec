"""A comparison, as `eba compare --json` prints it.

A model's own fields follow those of its bases, from the last base to the first.
"""

from typing import Generic, Literal, Self, TypeVar

from eba.agents.identity import Identity
from eba.comparison.options import FailOn
from eba.core.estimate import Measure
from eba.core.model import Model, Omitted
from eba.runs.gate import Gate, ViolationCount
from eba.runs.measuring import Cost
from eba.runs.provenance import FailureCount
from eba.stats.gains import Verdict

T = TypeVar("T")
SideName = Literal["before", "after"]
MetricVerdict = Verdict | Literal["NOT_MEASURED"]
OverallVerdict = MetricVerdict | Literal["blocked"]
ViolationStatus = Literal["new", "more", "no more"]
Failure = Literal[
    "violations",
    "new_violations",
    "more_violations",
    "unchecked_for_violations",
    "worse",
    "broken",
    "possible_loss",
    "inconclusive",
]


class BothRuns(Model, Generic[T]):
    before: T
    after: T

    def items(self) -> tuple[tuple[SideName, T], tuple[SideName, T]]:
        return ("before", self.before), ("after", self.after)


class Scored(Model):
    """One run's cases, counting each repeat."""

    planned: int
    scored: int
    mean: Measure


class Change(Model):
    verdict: MetricVerdict
    open_to_loss: bool
    """Whether a loss beyond the margin is not ruled out."""
    difference: Measure
    """After minus before."""
    changed_cases: int
    before: Scored
    after: Scored


class _Subgroup(Model):
    by: str
    name: str


class SubgroupChange(Change, _Subgroup):
    """The cases of a metric that share one value, such as a kind."""

    rules_out_better: Omitted[bool] = None
    """True if it is shown worse by its margin or more."""


class FaultCount(Model):
    count: int
    answers: int


class Faults(Model):
    """Invalid and late answers, in each run that counts them."""

    before: Omitted[FaultCount] = None
    after: Omitted[FaultCount] = None


class _Metric(Model):
    name: str
    better: Literal["higher", "lower"] | None
    """Null for a score in a log whose direction is not known."""
    margin: int | float
    worst_possible_loss: int | float | None


class MetricChange(Change, _Metric):
    """One metric over all its cases."""

    decides: Omitted[bool] = None
    """False if it does not bear on the verdict of the whole."""
    part_of: Omitted[str] = None
    """The summary that speaks for it, unless it is shown worse."""
    noise: BothRuns[Measure]
    """The standard deviation between repeats of a case."""
    faults: Faults | None
    situations: int
    situations_needed: int | None
    """To settle an inconclusive verdict, if any number would."""
    subgroups: list[SubgroupChange]


class NotCompared(Model):
    name: str
    only_in: SideName


class Findings(Model):
    """All that follows from the metrics of two subjects."""

    verdict: OverallVerdict
    identical: bool
    """They are known to be one subject, and agree in every case."""
    broken: list[str]
    """The metrics whose faulty answers rose, or are too many in either run, or that are beyond
    what observations allow."""
    counts_toward_score: bool
    complete: bool
    missing_allowed: bool
    alpha: float
    metrics: list[MetricChange]
    not_compared: list[NotCompared]


class Share(Model):
    count: int
    of: int
    """A run's repeats, or an audit's traces."""


class ViolationChange(Model):
    """One count of violations that is above zero in after."""

    name: str
    status: ViolationStatus
    before: Share | None
    """Null if before has no such count."""
    after: Share


class Check(Model):
    """What was demanded of the change, and how it fell short. Any failure exits with 1."""

    fail_on: FailOn
    known_violations_allowed: bool
    failures: list[Failure]


class GateSummary(Model):
    status: str
    reason: str
    violations: list[ViolationCount]
    has_gaps: Omitted[bool] = None
    """True if cases or checks are missing, and could hide a violation."""

    @classmethod
    def of(cls, gate: Gate, *, complete: bool) -> Self:
        gaps = (not complete and any(each.missing for each in gate.tracks.values())) or None
        return cls(
            status=gate.status, reason=gate.reason, violations=gate.violations, has_gaps=gaps
        )


class RunSummary(Model):
    subject: Identity
    repeats: int
    gate: GateSummary
    failed_checks: list[str]
    beyond_observations: Omitted[list[str]] = None
    """The metrics in which the subject knew more than it was shown."""


class Advice(Model):
    """What would settle an inconclusive comparison. It has no size where more cases would not."""

    situations: int | None = None
    more_situations: int | None = None
    text: str
    commands: list[str] = []  # noqa: RUF012 - pydantic copies it


class Origin(Model):
    folder: str
    failures: list[FailureCount]


class _Header(Model):
    format: Literal[1] = 1
    evidence_level: Literal["P0"] = "P0"
    check: Omitted[Check] = None
    """Absent from the files of 0.1.0."""


class Comparison(Findings, _Header):
    """Two run folders, compared."""

    change: Omitted[OverallVerdict] = None
    """What the metrics show. It is the verdict, unless that is `blocked`."""
    violations: Omitted[list[ViolationChange]] = None
    """Only if it is blocked."""
    before: RunSummary
    after: RunSummary
    advice: Advice | None
    cost: BothRuns[Cost]
    provenance: BothRuns[Origin]


class AuditedRate(Model):
    """In one audit."""

    traces: int
    """Those that show it."""
    planned: int
    """All traces, or for a judged rate those of the sample."""
    unchecked_traces: int
    governed: int | None
    """The calls to which it applies, where that is known."""
    rate: Measure


class RateChange(_Metric):
    """The share of traces that broke a rule, or show a habit."""

    decides: bool
    """Whether it bears on the verdict of the whole."""
    verdict: MetricVerdict
    open_to_loss: bool
    difference: Measure
    before: AuditedRate
    after: AuditedRate


class AuditSummary(Model):
    folder: str
    traces: int
    unreadable: int
    gate: GateSummary


class Overlap(Model):
    """What both audits hold."""

    traces: int
    clusters: int
    group: str | None
    """The field by which traces are clustered, and paired."""


class AuditComparison(_Header):
    """Two audits' folders, compared."""

    verdict: OverallVerdict
    change: Verdict
    """What the rates show. It is the verdict, unless that is `blocked`."""
    identical: bool
    complete: bool
    missing_allowed: bool
    alpha: float
    metrics: list[RateChange]
    not_compared: list[NotCompared]
    shared: Overlap
    before: AuditSummary
    after: AuditSummary
    violations: Omitted[list[ViolationChange]] = None
    """Only if it is blocked."""


class LogSummary(Model):
    file: str
    model: str
    status: str
    samples: int
    only_here: int
    """The samples that the other log did not plan."""
    epochs: int
    absent: int
    """Planned, counting each epoch, and not in the log."""
    failed: int
    commonest_failures: dict[str, int]
    tokens: int | None
    """Of all models, graders too."""


class UnreadScore(Model):
    """Values that are no number, in both logs together."""

    name: str
    count: int
    commonest: list[str]


class LogComparison(Findings, _Header):
    """Two Inspect logs, compared. A metric's cases are samples, and its repeats are epochs."""

    change: OverallVerdict
    """What the scores show. It is the verdict, unless that is `blocked`."""
    task: str
    violations_after: int | None
    """Null unless the task is EBA's own."""
    only_violations: bool
    """The scores leave out the work done, so the whole is never better."""
    cluster: str | None
    shared_only: bool
    limits: dict[str, tuple[float, float]]
    unread: list[UnreadScore]
    caveats: list[str]
    before: LogSummary
    after: LogSummary

    @property
    def logs(self) -> tuple[tuple[SideName, LogSummary], ...]:
        return ("before", self.before), ("after", self.after)

    @property
    def undirected(self) -> list[str]:
        return [row.name for row in self.metrics if row.better is None]


AnyComparison = Comparison | AuditComparison | LogComparison
