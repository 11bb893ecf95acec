"""Stages one trial: recruits from the sites, assigns as `assign` does, and reveals outcomes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eba.trials.assignment.designs import draw_wave
from eba.trials.assignment.rows import Person
from eba.trials.estimation.sample import Codes, Floats, Mask, Sample
from eba.trials.plans.plan import TrialPlan
from eba.trials.simulating.layout import Layout
from eba.trials.simulating.sites import Sites


@dataclass(frozen=True, eq=False)
class Staged:
    """Rows are in the order of enrolment."""

    sample: Sample
    without_effect: Sample
    """The same trial, had the agent done nothing."""
    truth: Floats
    """The true effect of assignment, for each arm from 1."""
    site: Codes
    took: Mask


@dataclass(frozen=True, eq=False)
class Stage:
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
        return float(self.sites.left_alone.std())

    @cached_property
    def limits(self) -> tuple[float, float] | None:
        if self.plan.primary.kind == "yes_no":
            return 0.0, 1.0
        return self.sites.limits if self.plan.primary.limits else None

    def trial(self, number: int) -> Staged:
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
        unmoved = replace(sample, outcome=np.where(lost, np.nan, outcomes[0]))
        return Staged(sample, unmoved, truth, site, took)

    def _recruit(self, site: int, size: int, random: np.random.Generator) -> Floats:
        outcomes = self.sites.outcomes[site]
        living = outcomes.shape[1]
        # Without clusters, the analysis takes people for independent draws from their sites.
        again = size > living or not self.layout.is_clustered
        return outcomes[:, random.choice(living, size, replace=again)]

    def _assign(self, site: Codes, number: int) -> Codes:
        in_groups, blocks = self.plan.design.kind == "cluster", self.layout.blocks
        people = [
            Person(str(row), str(place % blocks), str(place) if in_groups else "")
            for row, place in enumerate(site.tolist())
        ]
        rows = draw_wave(self.plan, f"{self.seed} {number}", people, ())
        return np.array([row.arm for row in rows])

    def _covariates(self, left_alone: Floats, random: np.random.Generator) -> Floats | None:
        """The first explains the share of the variance that the plan assumes; the rest nothing."""
        if not self.plan.analysis.covariates:
            return None
        covariates = random.normal(size=(len(left_alone), len(self.plan.analysis.covariates)))
        share = self.plan.power.r_squared
        signal = left_alone / (self.spread or 1)
        covariates[:, 0] = share**0.5 * signal + (1 - share) ** 0.5 * covariates[:, 0]
        return covariates
