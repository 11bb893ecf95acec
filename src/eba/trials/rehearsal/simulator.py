"""Simulates one trial: recruits from the sites, assigns as `assign` does, and reveals outcomes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eba.core.errors import EbaError
from eba.trials.assignment.draws import draw_wave
from eba.trials.assignment.tables import Person
from eba.trials.estimation.sample import Codes, Floats, Mask, Sample
from eba.trials.plans.plan import TrialPlan
from eba.trials.plans.power import Sizing, sizing
from eba.trials.rehearsal.sites import Sites

MOST_PEOPLE = 200_000
_UNFIT = {
    "two_stage": "a world's agent acts on a whole site, so no run shows a site partly treated",
    "micro_randomised": "a world gives a person's outcome for a whole run, not for each decision",
}


@dataclass(frozen=True)
class Layout:
    """How a plan's people are spread over sites and blocks."""

    people: int
    sites: int
    blocks: int
    is_clustered: bool
    """If so, the estimand is the mean over all sites, and otherwise over those in the trial."""
    size_cv: float

    def sizes(self, random: np.random.Generator) -> Codes:
        """Of each site: at least one person, and in total as planned."""
        shares = np.ones(self.sites)
        if self.size_cv:
            shares = random.gamma(self.size_cv**-2, size=self.sites) + 1e-12
        edges = np.round(np.cumsum(shares) / shares.sum() * (self.people - self.sites))
        return np.asarray(1 + np.diff(edges, prepend=0), np.intp)


def layout_of(plan: TrialPlan) -> Layout:
    design = plan.design
    if reason := _why_unsupported(plan):
        remedy = "Rehearse it as an individual or a cluster trial, in a copy of the plan."
        raise EbaError(f"this design cannot be rehearsed: {reason}", remedy=remedy)
    people = plan.analysis.planned_size
    if not people and isinstance(power := sizing(plan), Sizing):
        people = power.needed.people
    if not people:
        raise EbaError("the plan has no size", remedy="Give analysis.planned_size.")
    if people > MOST_PEOPLE:
        cause = f"{people:,} people are too many to rehearse"
        raise EbaError(cause, remedy=f"Set analysis.planned_size to {MOST_PEOPLE:,} or fewer.")
    is_clustered = design.cluster not in (None, design.id)
    sites = min(len(plan.sites), people)
    if is_clustered:
        if plan.power.cluster_size is None:
            raise EbaError("the plan has clusters of no size", remedy="Give power.cluster_size.")
        sites = max(round(people / plan.power.cluster_size), 1)
    units = sites if design.kind == "cluster" else people
    if units < 2 * len(plan.arms) or (is_clustered and sites < 2):
        remedy = "Check analysis.planned_size and power.cluster_size."
        raise EbaError("the plan has too few people or clusters for its arms", remedy=remedy)
    blocks = min(len(plan.sites), sites, units // len(plan.arms)) if design.block else 1
    if design.block and design.block == design.cluster:
        blocks = sites
    return Layout(people, sites, blocks, is_clustered, plan.power.cluster_size_cv * is_clustered)


def _why_unsupported(plan: TrialPlan) -> str | None:
    design = plan.design
    if design.kind in _UNFIT:
        return _UNFIT[design.kind]
    if design.period_column:
        return "its arms are compared within periods, whose shares the plan does not give"
    if isinstance(design.probability, str):
        return "its probabilities are a column, whose values the plan does not give"
    if design.kind == "cluster" and design.cluster != design.assigned_by:
        return "a world's sites are independent, so they form no coarser clusters"
    return None


@dataclass(frozen=True, eq=False)
class SimulatedTrial:
    """Rows are in the order of enrolment."""

    sample: Sample
    without_effect: Sample
    """The same trial, had the agent done nothing."""
    truth: Floats
    """The true effect of assignment, for each arm from 1."""
    site: Codes
    took: Mask


@dataclass(frozen=True, eq=False)
class Simulator:
    plan: TrialPlan
    layout: Layout
    sites: Sites
    seed: int

    @cached_property
    def effects(self) -> Floats:
        """Of assignment, at each site and for each arm."""
        return self.sites.effects * self.plan.power.compliance

    @cached_property
    def spread(self) -> float:
        return float(self.sites.untreated.std())

    @cached_property
    def limits(self) -> tuple[float, float] | None:
        if self.plan.primary.kind == "yes_no":
            return 0.0, 1.0
        return self.sites.limits if self.plan.primary.limits else None

    def trial(self, number: int) -> SimulatedTrial:
        plan, layout, assumed = self.plan, self.layout, self.plan.power
        random = np.random.default_rng([self.seed, number])
        # With replacement, so that the pool is the whole population and its mean the exact truth.
        drawn, sizes = random.integers(len(self.effects), size=layout.sites), layout.sizes(random)
        site = np.repeat(np.arange(layout.sites), sizes)
        recruits = [self._recruit(*each, random) for each in zip(drawn, sizes, strict=True)]
        outcomes, rows = np.concatenate(recruits, axis=1), np.arange(layout.people)
        if not layout.is_clustered:
            order = random.permutation(layout.people)
            site, outcomes = site[order], outcomes[:, order]
        arm = self._assign(site, number)
        took = (arm > 0) & (random.random(layout.people) < assumed.compliance)
        lost = random.random(layout.people) < assumed.attrition
        sample = Sample(
            outcome=np.where(lost, np.nan, outcomes[arm * took, rows]),
            arm=arm,
            arms=len(plan.arms),
            cluster=site if layout.is_clustered else None,
            block=site % layout.blocks if plan.design.block else None,
            covariates=self._covariates(outcomes[0], random),
            is_binary=plan.primary.kind == "yes_no",
            limits=self.limits,
        )
        local = sizes @ self.effects[drawn] / layout.people
        truth = self.effects.mean(axis=0) if layout.is_clustered else local
        null = replace(sample, outcome=np.where(lost, np.nan, outcomes[0]))
        return SimulatedTrial(sample, null, truth, site, took)

    def _recruit(self, site: int, size: int, random: np.random.Generator) -> Floats:
        outcomes = self.sites.outcomes[site]
        individuals = outcomes.shape[1]
        # Without clusters, the analysis takes people for independent draws from their sites.
        again = size > individuals or not self.layout.is_clustered
        return outcomes[:, random.choice(individuals, size, replace=again)]

    def _assign(self, site: Codes, number: int) -> Codes:
        in_groups, blocks = self.plan.design.kind == "cluster", self.layout.blocks
        people = [
            Person(str(row), str(place % blocks), str(place) if in_groups else "")
            for row, place in enumerate(site.tolist())
        ]
        rows = draw_wave(self.plan, f"{self.seed} {number}", people, ())
        return np.array([row.arm for row in rows])

    def _covariates(self, untreated: Floats, random: np.random.Generator) -> Floats | None:
        """The first explains the share of the variance that the plan assumes; the rest nothing."""
        if not self.plan.analysis.covariates:
            return None
        covariates = random.normal(size=(len(untreated), len(self.plan.analysis.covariates)))
        share = self.plan.power.r_squared
        signal = untreated / (self.spread or 1)
        covariates[:, 0] = share**0.5 * signal + (1 - share) ** 0.5 * covariates[:, 0]
        return covariates
