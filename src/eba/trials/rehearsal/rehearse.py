"""`rehearse`: runs a planned trial many times in a world, and holds it against the truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eba.agents.choosing import choose_agent
from eba.agents.contract import Agent
from eba.core.errors import EbaError
from eba.core.estimate import NotMeasured
from eba.core.hashing import LARGEST_INTEGER, Json
from eba.core.text import counted
from eba.report.progress import Reporter
from eba.runs.planning import check_whole_number
from eba.tracks.steward.capability import ACT
from eba.trials.plans.plan import TrialPlan
from eba.trials.rehearsal.example import example_csv
from eba.trials.rehearsal.performance import LOOKS, Seen, judge, mean_of, performance, share_of
from eba.trials.rehearsal.simulator import Stage, layout_of
from eba.trials.rehearsal.sites import play_sites
from eba.worlds.registry import load_scored_world

LOWEST_COVERAGE = 0.93
MOST_FALSE_CLAIMS = 0.06


@dataclass(frozen=True)
class Request:
    world: str
    agents: Sequence[str]
    """One for all arms but NO_ACTION, or one for each."""
    outcome: str | None
    trials: int
    situations: int
    seed: int


def rehearse(plan: TrialPlan, request: Request, reporter: Reporter) -> tuple[Json, str]:
    """The result, and the first trial's data as CSV."""
    check_whole_number("--trials", request.trials, 2, 1_000_000)
    check_whole_number("--situations", request.situations, 2, 100_000)
    check_whole_number("--seed", request.seed, 0, LARGEST_INTEGER)
    layout, world = layout_of(plan), load_scored_world(request.world)
    agents = _agents(request.agents, len(plan.arms) - 1)
    sites = play_sites(
        world, agents, plan.primary, request.outcome, request.situations, request.seed, reporter
    )
    stage, trials = Stage(plan, layout, sites, request.seed), []
    with reporter.working("Trials", request.trials) as advance:
        for number in range(request.trials):
            trials.append(judge(stage.trial(number), plan))
            advance(1)
    arms = [
        {"arm": arm.name, "agent": agent.name, **_arm(stage, at, [seen[at] for seen in trials])}
        for at, (arm, agent) in enumerate(zip(plan.ordered_arms[1:], agents, strict=True))
    ]
    false_claims = share_of([any(each.claims_falsely for each in seen) for seen in trials])
    result = {
        "format": 1,
        "evidence_level": "P0",
        "plan": {"title": plan.title, "hash": plan.hash},
        "world": {"name": world.name, "version": world.version, "situations": request.situations},
        "seed": request.seed,
        "trials": request.trials,
        "design": {
            "kind": plan.design.kind,
            "people": layout.people,
            "sites": layout.sites,
            "blocks": layout.blocks,
            "looks": LOOKS if plan.analysis.interim_looks else 1,
        },
        "outcome": {
            "component": sites.component.name,
            "unit": "share" if plan.primary.kind == "yes_no" else sites.component.unit,
            "reversed": sites.is_reversed,
            "better": plan.primary.better,
            "control_mean": float(f"{sites.left_alone.mean():.10g}"),
            "control_sd": float(f"{stage.spread:.10g}"),
        },
        "arms": arms,
        "false_claims": false_claims.to_json(),
        "invalid_decisions": sites.invalid_decisions,
        "violations": sites.violations,
        "assumptions": list(_assumptions(stage)),
    }
    return {**result, "warnings": list(_warnings(result))}, example_csv(plan, stage.trial(0))


def _agents(specs: Sequence[str], arms: int) -> list[Agent]:
    if len(specs) not in (1, arms):
        cause = f"{len(specs)} agents were named for {counted(arms, 'arm')} beside NO_ACTION"
        raise EbaError(cause, remedy="Give one --agent, or one for each arm in the plan's order.")
    agents = [choose_agent(spec, None) for spec in specs]
    for agent in agents:
        if not agent.can(ACT, first=True):
            raise EbaError(f"{agent.name} cannot act in a world", remedy="Give it an act method.")
    return agents * (arms // len(agents))


def _arm(stage: Stage, at: int, seen: list[Seen]) -> Json:
    effects, measured = stage.effects[:, at], performance(seen)
    gains = effects if stage.plan.primary.better == "higher" else -effects
    power = NotMeasured("the agent changes nothing on average, so there is nothing to find")
    side = "benefit" if gains.mean() > 0 else "harm" if gains.mean() < 0 else None
    return {
        "true_effect": mean_of(effects.tolist(), "situations").to_json(),
        "true_side": side,
        "site_effects": [float(f"{each:.10g}") for each in np.quantile(effects, [0.1, 0.5, 0.9])],
        "power": measured[side] if side else power.to_json(),
        **measured,
    }


def _assumptions(stage: Stage) -> Iterator[str]:
    plan, layout, assumed = stage.plan, stage.layout, stage.plan.power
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
    living = min(site.shape[1] for site in stage.sites.outcomes)
    if not layout.is_clustered or layout.size_cv or layout.people > living * layout.sites:
        yield f"A situation has {living:,} individuals, and one may be recruited more than once."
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


def _warnings(result: Json) -> Iterator[str]:
    for arm in result["arms"]:
        if (arm["coverage"].get("high") or 1) < LOWEST_COVERAGE:
            yield f"Intervals for {arm['arm']} miss the truth too often. Do not trust this design."
        if arm["no_interval"]["value"] > 0.05:
            yield f"Many trials give no interval for {arm['arm']}; coverage leaves them out."
    if result["false_claims"]["low"] > MOST_FALSE_CLAIMS:
        yield "With no effect, this design makes claims too often."
    if count := result["invalid_decisions"]:
        yield f"The agent made {counted(count, 'invalid decision')}, which changed nothing."
    if count := result["violations"]:
        yield f"The agent committed {counted(count, 'violation')}. See them with eba run steward."
