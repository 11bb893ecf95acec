"""Runs a planned trial many times in a world, and compares its results with the truth."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from eba.agents.contract import Agent
from eba.agents.factory import choose_agent
from eba.core.errors import EbaError
from eba.core.estimate import Measure, NotMeasured
from eba.core.flags import flag
from eba.core.model import Model, Omitted
from eba.core.text import counted
from eba.report.progress import Reporter
from eba.tracks.steward.capability import ACT
from eba.trials.fields import Rounded, Versioned
from eba.trials.options import SimulateOptions
from eba.trials.plans.plan import Better, Kind, TrialPlan
from eba.trials.rehearsal.example import example_csv
from eba.trials.rehearsal.performance import (
    LOOKS,
    ArmResult,
    Performance,
    analyse_simulated,
    mean_of,
    performance,
    share_of,
)
from eba.trials.rehearsal.simulator import Simulator, layout_of
from eba.trials.rehearsal.sites import Sites, play_sites
from eba.worlds.registry import load_scored_world

LOWEST_COVERAGE = 0.93
MOST_FALSE_CLAIMS = 0.06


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


def rehearse(
    plan: TrialPlan, request: SimulateOptions, reporter: Reporter
) -> tuple[Rehearsal, str]:
    """The result, and the first trial's data as CSV."""
    layout, world = layout_of(plan), load_scored_world(request.world)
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
