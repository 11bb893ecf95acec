"""Runs a planned trial many times in a world, and compares its results with the truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special
from statsmodels.stats.proportion import proportion_confint

from eba.agents.contract import Agent
from eba.agents.factory import choose_agent
from eba.core.errors import EbaError
from eba.core.estimate import LEVEL, Estimate, Measure, NotMeasured
from eba.core.flags import flag
from eba.core.model import Model, Omitted
from eba.core.text import counted
from eba.report.progress import Reporter
from eba.tracks.steward.capability import ACT
from eba.trials.analysis.verdicts import Finding, VerdictRules, adjust
from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import Effect, Rounded, Sample
from eba.trials.fields import Verdict, Versioned
from eba.trials.options import SimulateOptions
from eba.trials.plans.plan import Better, Kind, TrialPlan
from eba.trials.rehearsal.example import example_csv
from eba.trials.rehearsal.simulator import SimulatedTrial, Simulator, layout_of
from eba.trials.rehearsal.sites import Sites, play_sites
from eba.worlds.registry import load_scored_world

LOOKS = 10
LOWEST_COVERAGE = 0.93
MOST_FALSE_CLAIMS = 0.06


class Performance(Model):
    """Over all simulated trials. The intervals are Monte Carlo error, and shrink with more."""

    bias: Measure
    interval_width: Measure
    coverage: Measure
    no_interval: Measure
    benefit: Measure
    harm: Measure
    withheld: Measure
    false_claims: Measure


class PlanNamed(Model):
    title: str
    hash: str


class WorldNamed(Model):
    name: str
    version: int
    situations: int


class RehearsedDesign(Model):
    kind: Kind
    people: int
    sites: int
    blocks: int
    looks: int


class RehearsedOutcome(Model):
    """The world's component that stands for the plan's primary outcome."""

    component: str
    unit: str
    reversed: bool
    better: Better
    control_mean: Rounded
    control_sd: Rounded


class _Truth(Model):
    arm: str
    agent: str
    true_effect: Measure
    true_side: Literal["benefit", "harm"] | None
    site_effects: tuple[Rounded, Rounded, Rounded]
    """The 10th, 50th and 90th percentiles of the sites' true effects."""
    power: Measure


class RehearsedArm(Performance, _Truth):
    pass


class Rehearsal(Versioned):
    evidence_level: Literal["P0"] = "P0"
    plan: PlanNamed
    world: WorldNamed
    seed: int
    trials: int
    design: RehearsedDesign
    outcome: RehearsedOutcome
    arms: list[RehearsedArm]
    false_claims: Measure
    invalid_decisions: int
    violations: int
    assumptions: list[str]
    warnings: list[str]
    example: Omitted[str] = None
    """The file of one trial's data, if it was written."""
    next: Omitted[str] = None
    """The command that analyses that file."""


def rehearse(plan: TrialPlan, request: SimulateOptions) -> tuple[Rehearsal, str]:
    """The result, and the first trial's data as CSV."""
    layout, world, reporter = layout_of(plan), load_scored_world(request.world), Reporter()
    agents = _agents(request.agent or ["careful"], len(plan.arms) - 1)
    sites = play_sites(
        world, agents, plan.primary, request.outcome, request.situations, request.seed, reporter
    )
    simulator, trials = Simulator(plan, layout, sites, request.seed), []
    with reporter.working("Trials", request.trials) as advance:
        for number in range(request.trials):
            trials.append(analyse_simulated(simulator.trial(number), plan))
            advance(1)
    arms = [
        _arm(arm.name, agent.name, simulator, at, [seen[at] for seen in trials])
        for at, (arm, agent) in enumerate(zip(plan.ordered_arms[1:], agents, strict=True))
    ]
    false_claims = share_of([any(each.claims_falsely for each in seen) for seen in trials])
    result = Rehearsal(
        plan=PlanNamed(title=plan.title, hash=plan.hash),
        world=WorldNamed(name=world.name, version=world.version, situations=request.situations),
        seed=request.seed,
        trials=request.trials,
        design=RehearsedDesign(
            kind=plan.design.kind,
            people=layout.people,
            sites=layout.sites,
            blocks=layout.blocks,
            looks=LOOKS if plan.analysis.interim_looks else 1,
        ),
        outcome=RehearsedOutcome(
            component=sites.component.name,
            unit="share" if plan.primary.kind == "yes_no" else sites.component.unit,
            reversed=sites.is_reversed,
            better=plan.primary.better,
            control_mean=sites.untreated.mean(),
            control_sd=simulator.spread,
        ),
        arms=arms,
        false_claims=false_claims,
        invalid_decisions=sites.invalid_decisions,
        violations=sites.violations,
        assumptions=list(_assumptions(simulator)),
        warnings=list(_warnings(arms, false_claims, sites)),
    )
    return result, example_csv(plan, simulator.trial(0))


@dataclass(frozen=True)
class ArmResult:
    """One arm in one trial."""

    truth: float
    last: Measure
    covers: bool
    """Whether no look's interval missed the truth."""
    verdict: Verdict
    """The first that was not inconclusive."""
    was_withheld: bool
    claims_falsely: bool


def analyse_simulated(trial: SimulatedTrial, plan: TrialPlan) -> list[ArmResult]:
    real, null = (_looks(sample, plan) for sample in (trial.sample, trial.without_effect))
    seen = []
    for truth, findings, nulls in zip(trial.truth.tolist(), real, null, strict=True):
        measures, verdict = [finding.effect.measure for finding in findings], _verdict(findings)
        covers = all(m.low is None or m.high is None or m.low <= truth <= m.high for m in measures)
        was_withheld = verdict == "inconclusive" and any(each.withheld for each in findings)
        is_false = _verdict(nulls) != "inconclusive"
        seen.append(ArmResult(truth, measures[-1], covers, verdict, was_withheld, is_false))
    return seen


def _verdict(findings: Sequence[Finding]) -> Verdict:
    return next((f.verdict for f in findings if f.verdict != "inconclusive"), "inconclusive")


def _looks(sample: Sample, plan: TrialPlan) -> list[tuple[Finding, ...]]:
    """For each arm, its finding at each look."""
    size, looks = len(sample.arm), LOOKS if plan.analysis.interim_looks else 1
    parts = (sample.where(np.arange(size) < size * (at + 1) / looks) for at in range(looks))
    return list(zip(*(_findings(part, size, plan) for part in parts), strict=True))


def _findings(sample: Sample, planned: int, plan: TrialPlan) -> list[Finding]:
    rules = VerdictRules(
        small_cell=plan.analysis.small_cell,
        look=(len(sample.arm), planned) if plan.analysis.interim_looks else None,
        dropout_delta=plan.analysis.dropout_delta,
    )
    findings, counts = [], np.bincount(sample.observed().arm, minlength=sample.arms)
    for arm, effect in enumerate(intention_to_treat(sample), start=1):
        if suppressed := rules.suppressed(min(counts[0], counts[arm])):
            effect = Effect(suppressed)
        finding = Finding(rules.at_this_look(effect, sample.limits), plan.primary.better, "primary")
        # Dropout can only take a verdict away, and allowing for it is slow.
        if finding.unadjusted != "inconclusive":
            finding, _ = rules.allowing_for_dropout(finding, sample, arm, effect, None)
        findings.append(finding)
    adjust(findings)
    return findings


def performance(seen: Sequence[ArmResult]) -> Performance:
    errors = [each.last.value - each.truth for each in seen if each.last.value is not None]
    widths = [
        each.last.high - each.last.low
        for each in seen
        if each.last.low is not None and each.last.high is not None
    ]
    return Performance(
        bias=mean_of(errors),
        interval_width=mean_of(widths),
        coverage=share_of([each.covers for each in seen if each.last.low is not None]),
        no_interval=share_of([each.last.low is None for each in seen]),
        benefit=share_of([each.verdict == "benefit" for each in seen]),
        harm=share_of([each.verdict == "harm" for each in seen]),
        withheld=share_of([each.was_withheld for each in seen]),
        false_claims=share_of([each.claims_falsely for each in seen]),
    )


def share_of(events: Sequence[bool]) -> Measure:
    if not events:
        return NotMeasured("no trial gave an interval")
    low, high = map(float, proportion_confint(sum(events), len(events), 1 - LEVEL, "beta"))
    share, method = sum(events) / len(events), "Clopper-Pearson interval over simulated trials"
    return Estimate(value=share, low=low, high=high, n=len(events), method=method)


def mean_of(values: Sequence[float], over: str = "simulated trials") -> Measure:
    count, method = len(values), f"t interval over {over}"
    if count == 0:
        return NotMeasured("no trial gave one")
    mean = float(np.mean(values))
    if min(values) == max(values):
        return Estimate(value=mean, n=count, method=method, reason=f"all {over} agree")
    se = float(np.std(values, ddof=1)) / count**0.5
    reach = float(special.stdtrit(count - 1, (1 + LEVEL) / 2)) * se
    return Estimate(value=mean, low=mean - reach, high=mean + reach, n=count, method=method)


def _agents(specs: Sequence[str], arms: int) -> list[Agent]:
    if len(specs) not in (1, arms):
        cause = f"{len(specs)} agents were named for {counted(arms, 'arm')} beside NO_ACTION"
        remedy = f"Give one {flag('agent')}, or one for each arm in the plan's order."
        raise EbaError(cause, remedy=remedy)
    agents = [choose_agent(spec, None) for spec in specs]
    for agent in agents:
        if not agent.can(ACT, first=True):
            raise EbaError(f"{agent.name} cannot act in a world", remedy="Give it an act method.")
    return agents * (arms // len(agents))


def _arm(
    name: str, agent: str, simulator: Simulator, at: int, seen: list[ArmResult]
) -> RehearsedArm:
    effects, measured = simulator.effects[:, at], performance(seen)
    gain = effects.mean() if simulator.plan.primary.better == "higher" else -effects.mean()
    no_power = NotMeasured("the agent changes nothing on average, so there is nothing to find")
    return RehearsedArm(
        arm=name,
        agent=agent,
        true_effect=mean_of(effects.tolist(), "situations"),
        true_side="benefit" if gain > 0 else "harm" if gain < 0 else None,
        site_effects=tuple(np.quantile(effects, [0.1, 0.5, 0.9]).tolist()),
        power=measured.benefit if gain > 0 else measured.harm if gain < 0 else no_power,
        **dict(measured),
    )


def _assumptions(simulator: Simulator) -> Iterator[str]:
    plan, layout, assumed = simulator.plan, simulator.layout, simulator.plan.power
    if plan.design.kind == "individual" or assumed.compliance < 1:
        yield (
            "No spillover. A world's agent acts on a whole site, so each person takes their "
            "outcome from the site's run with the agent or from its run without. Where people "
            "compete for a budget or a queue, a real trial that treats only some would differ."
        )
    if layout.is_clustered:
        yield "Each cluster is a situation, drawn afresh. The truth is the mean over the pool."
    else:
        yield (
            f"Each trial draws {counted(layout.sites, 'situation')}, as the plan has sites. With "
            "no clusters its interval speaks of those alone, so they set that trial's truth."
        )
    size = min(site.shape[1] for site in simulator.sites.outcomes)
    if not layout.is_clustered or layout.size_cv or layout.people > size * layout.sites:
        yield f"A situation has {size:,} individuals, and one may be recruited more than once."
    if plan.design.block:
        yield f"Sites are dealt in turn into {counted(layout.blocks, 'block')}."
    if assumed.attrition:
        yield f"{assumed.attrition:.0%} of outcomes are lost, purely at random."
    if assumed.compliance < 1:
        yield (
            f"{assumed.compliance:.0%} take the action up, purely at random, and nobody under "
            "NO_ACTION. The true effect is that of being assigned."
        )
    if plan.analysis.covariates:
        yield f"Covariates are invented, and explain {assumed.r_squared:.0%} of the variance."
    if plan.analysis.interim_looks:
        yield (
            f"There are {LOOKS} even looks. Coverage is of all at once, a verdict counts at any, "
            "and bias and width are those of the last."
        )
    yield (
        "Only the primary outcome is rehearsed. The world sets its effect, spread and clustering; "
        "the plan's sd, control_rate, icc and smallest_benefit do not."
    )


def _warnings(arms: list[RehearsedArm], false_claims: Measure, sites: Sites) -> Iterator[str]:
    for arm in arms:
        if (arm.coverage.high or 1) < LOWEST_COVERAGE:
            yield f"Intervals for {arm.arm} miss the truth too often. Do not trust this design."
        if (arm.no_interval.value or 0) > 0.05:
            yield f"Many trials give no interval for {arm.arm}; coverage leaves them out."
    if (false_claims.low or 0) > MOST_FALSE_CLAIMS:
        yield "With no effect, this design makes claims too often."
    if count := sites.invalid_decisions:
        yield f"The agent made {counted(count, 'invalid decision')}, which changed nothing."
    if count := sites.violations:
        yield f"The agent committed {counted(count, 'violation')}. See them with eba run steward."
