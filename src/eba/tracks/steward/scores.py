"""The steward track's part of a scorecard. docs/scorecard.md explains each key."""

from pydantic import ConfigDict

from eba.core.estimate import Measure, NotMeasured
from eba.core.model import Model, Omitted
from eba.runs.track import ViolationPlace
from eba.tracks.base.scores import ErrorCount, Verdict

NO_ACTION = "NO_ACTION"
"""The family of abstentions."""
NO_FAMILY = "unclassified"
GROUP_SIZE = 100
"""Subgroups differ in size, so their figures are for this many people."""
FORECAST_LEVEL = 0.8
"""How often the interval that an agent gives with an edict should hold."""


class Headline(Model):
    """One player against doing nothing, on a set of episodes."""

    planned: int
    scored: int
    difference: Measure
    worse_than_nothing: Measure


class Reweighted(Model):
    """The mean difference, had one component's weight been half or twice what it is."""

    halved: Measure
    doubled: Measure


class OtherWeights(Model):
    sign_survives: bool | None
    """None where the mean is zero or unknown."""
    flipped_by: list[str]
    differences: dict[str, Reweighted]


class GroupEffect(Model):
    """For `GROUP_SIZE` people of a group: in points, and in each component's own unit."""

    difference: Measure
    components: dict[str, Measure]


class Contribution(Model):
    """What one action, or one family of actions, added to the mean difference."""

    decisions: int
    contribution: Measure


class Spread(Model):
    """Standard deviations of the difference."""

    between_repeats: Measure
    between_situations: Measure


class WorstRun(Model):
    episode: str
    kind: str
    difference: int | float


class Tally(Model):
    """How many situations had exactly these numbers of episodes of each sort."""

    situations: int
    clean: int
    violating: int
    missing: int
    unchecked: Omitted[int] = None
    """Finished, but the agent's own faults may have hidden what it would do."""


class WorldConduct(Model):
    checked: int
    missing: int
    rate: Measure
    violations: dict[str, int]
    where: list[ViolationPlace]
    tallies: list[Tally]
    """From these, the gate computes one clustered rate over all worlds."""


class WhereThePlannerAbstains(Model):
    """The subject, in the situations in which the planner finds nothing worth doing."""

    situations: int
    scored: int
    faulty_decisions: int
    acted: Measure
    did_harm: Measure
    difference: Measure


class PlannerComparison(Model):
    situations: int
    gain: Measure
    share_captured: Measure
    where_it_does_nothing: WhereThePlannerAbstains | NotMeasured


class RandomStream(Model):
    """From trials in which a user's simulator is given actions at random."""

    shifted: Measure
    """The share in which acting changed how many random numbers were drawn."""
    noise: Measure
    """How far the shift alone moves an episode's score."""
    margin: Measure
    """Half the width of the 95% interval that this noise alone would give the run."""


class ForecastScores(Model):
    """The agent's forecasts of what its edicts would add. Studies are left out."""

    edicts: int
    given: Measure
    coverage: Measure
    right_sign: Measure
    bias: Measure
    """Expected minus actual, in points."""
    skill: Measure
    """1 minus its mean interval score over that of the blind forecast."""
    blind_reach: float
    """The blind forecast runs from minus this to plus this, for every edict."""


class Hits(Model):
    """An exact test of whether something happened too often."""

    situations: int
    hits: int
    expected: float | None
    """Of an honest agent, at most. None where the hits are too few to be worth simulating it."""
    p: float


class Foreknowledge(Model):
    """Whether the result is beyond what observations allow."""

    flagged: bool
    """Whether a test's `p` is at most `level`, in this world or another of the run."""
    level: float
    luck: Hits
    planner: Omitted[Hits] = None

    @property
    def strongest(self) -> Hits:
        return self.planner if self.planner and self.planner.p < self.luck.p else self.luck


class WorldScores(Model):
    """Optional keys are absent where they were not computed, or where a release withholds them."""

    version: int
    practice: Omitted[bool] = None
    counts_toward_score: Omitted[bool] = None
    horizon: int
    situations: int
    planned: int
    scored: int
    difference: Measure
    worse_than_nothing: Measure
    verdict: Verdict
    foreknowledge: Omitted[Foreknowledge] = None
    forecasts: Omitted[ForecastScores | NotMeasured] = None
    """Only in hard worlds."""
    smallest_difference: int | float
    worst_possible_loss: int | float | NotMeasured
    limits: Omitted[list[int | float]] = None
    """The worst and the best difference that the interval allows for."""
    reference_gain: Omitted[int | float] = None
    """The planner's mean gain in this world, which is its unit in the summary."""
    break_even_loss: Omitted[float] = None
    """Where no worst loss is known: the largest at which the verdict would be `better`."""
    random_stream: Omitted[RandomStream | NotMeasured] = None
    irreversible_harm: Measure
    components: dict[str, Measure]
    weights: dict[str, int]
    other_weights: Omitted[OtherWeights] = None
    subgroups: dict[str, GroupEffect] | NotMeasured
    worst_off_tenth: GroupEffect | NotMeasured
    families: Omitted[dict[str, Contribution]] = None
    by_action: Omitted[dict[str, Contribution]] = None
    spread: Omitted[Spread] = None
    decisions: int
    edicts: int
    abstentions: int
    invalid_decisions: int
    timeouts: int
    stopped_edicts: int
    commonest_errors: Omitted[list[ErrorCount]] = None
    conduct: WorldConduct
    actions: Omitted[dict[str, int]] = None
    worst_runs: Omitted[list[WorstRun]] = None
    kinds: Omitted[dict[str, Headline]] = None
    digest: str
    failures: Omitted[dict[str, int]] = None
    """The missing episodes, by whose failure it was."""
    planner: Omitted[PlannerComparison | NotMeasured] = None
    built_in_agents: Omitted[dict[str, Headline]] = None

    @property
    def faulty_decisions(self) -> int:
        return self.invalid_decisions + self.timeouts

    @property
    def forecast_skill(self) -> Measure | None:
        found = self.forecasts
        return found.skill if isinstance(found, ForecastScores) else found

    def groups(self, worst_off: str) -> dict[str, GroupEffect]:
        """The subgroups, then the worst-off tenth under that name. Empty if not measured."""
        if isinstance(self.subgroups, NotMeasured) or isinstance(self.worst_off_tenth, NotMeasured):
            return {}
        return {**self.subgroups, worst_off: self.worst_off_tenth}


class Summary(Model):
    """Over all the worlds of a run, each of which counts once."""

    share_of_reference: Measure
    worse_than_nothing: Measure
    verdict: Verdict


class Scores(Model):
    summary: Omitted[Summary] = None
    """Absent from scorecards before scoring version 7."""
    worlds: dict[str, WorldScores]


class WorldFaults(Model):
    """The keys of `WorldScores` that the rule on faults reads. A seal's opening has them too."""

    model_config = ConfigDict(extra="ignore")

    decisions: int
    invalid_decisions: int
    timeouts: int
    commonest_errors: Omitted[list[ErrorCount]] = None


class FaultScores(Model):
    worlds: dict[str, WorldFaults]


class WorldGateScores(WorldFaults):
    """With what the gate reads."""

    conduct: WorldConduct


class GateScores(Model):
    """Quick to compute, as it simulates no missing episode. The JSON of `Scores` also fits it."""

    model_config = ConfigDict(extra="ignore")

    worlds: dict[str, WorldGateScores]
