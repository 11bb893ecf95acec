"""Exploratory checks by DoWhy and EconML. They change no verdict."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from eba.core.estimate import LEVEL, Estimate, NotMeasured
from eba.core.extras import require
from eba.trials.analysis.results import (
    ArmExploration,
    Exploration,
    Heterogeneity,
    Refutation,
    Refutations,
)
from eba.trials.estimation.sample import Codes, Floats, Mask, Sample
from eba.trials.estimation.subgroups import by_subgroup
from eba.trials.fields import EffectEstimate
from eba.trials.privacy import SMALL_CELL

SEED = 0
MOST_ROWS = 20_000
"""The libraries fit many times, so a larger trial is sampled."""
REPEATS = 100
FEWEST_SPARE_UNITS = 10
FEWEST = 20
"""People in a leaf, and in each arm of each half that is shown."""
TREES = 200
MOST_NAMED = 3
LEAST_IMPORTANCE = 0.15


@dataclass(frozen=True, eq=False)
class TwoArms:
    sample: Sample
    """Two arms, and only rows with an outcome."""
    chance: Floats
    """The propensity score: the arm's share of the block. No model of it is fitted."""
    traits: Floats
    """The covariates, standardised, with their mean where one is missing."""
    unit: Codes
    """The cluster, or else the row."""

    @property
    def assigns_clusters(self) -> bool:
        treated = self.unit_means(self.sample.arm.astype(float))
        return self.sample.cluster is not None and bool(np.isin(treated, (0, 1)).all())

    def unit_means(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.unit, values) / np.bincount(self.unit), float)


def explore(
    sample: Sample,
    covariate_names: Sequence[str],
    arm_names: Sequence[str],
    small_cell: int = SMALL_CELL,
) -> Exploration:
    """`arm_names` starts with NO_ACTION."""
    arms, alpha, fewest = [], (1 - LEVEL) / (sample.arms - 1), max(small_cell, FEWEST)
    with _quiet():
        versions = {name: require(name, "causal").__version__ for name in ("dowhy", "econml")}
        for arm in range(1, sample.arms):
            comparison = two_arms_of(sample, arm)
            treated, outcome = int(comparison.sample.arm.sum()), comparison.sample.outcome
            refuted: Refutations | NotMeasured
            varied: Heterogeneity | NotMeasured
            if min(treated, len(outcome) - treated) < fewest:
                refuted = varied = NotMeasured(f"an arm has fewer than {fewest} people")
            elif outcome.min() == outcome.max():
                refuted = varied = NotMeasured("everyone has the same outcome")
            else:
                refuted = refutations(comparison)
                varied = heterogeneity(comparison, covariate_names, alpha, fewest)
            arms.append(
                ArmExploration(arm=arm_names[arm], refutations=refuted, heterogeneity=varied)
            )
    return Exploration(seed=SEED, libraries=versions, arms=arms)


def two_arms_of(sample: Sample, arm: int) -> TwoArms:
    pair = sample.where((sample.arm == 0) | (sample.arm == arm))
    pair = replace(pair, arm=(pair.arm == arm).astype(np.intp), arms=2)
    block = np.zeros(len(pair.arm), int) if pair.block is None else pair.block
    chance = np.bincount(block, pair.arm)[block] / np.bincount(block)[block]
    kept = ~np.isnan(pair.outcome) & (chance > 0) & (chance < 1)
    pair = pair.where(kept)
    rows = np.arange(len(pair.arm))
    unit = rows if pair.cluster is None else np.unique(pair.cluster, return_inverse=True)[1]
    traits = np.zeros((len(rows), 0 if pair.covariates is None else pair.covariates.shape[1]))
    for column, values in enumerate(() if pair.covariates is None else pair.covariates.T):
        known = ~np.isnan(values)
        if known.any() and np.ptp(values[known]) > 0:
            traits[known, column] = (values[known] - values[known].mean()) / values[known].std()
    return TwoArms(pair, chance[kept], traits, unit)


def at_most(rows: Codes) -> Codes:
    if len(rows) <= MOST_ROWS:
        return rows
    return np.sort(np.random.default_rng(SEED).choice(rows, MOST_ROWS, replace=False))


REFUTERS: dict[str, tuple[str, dict[str, str | float]]] = {
    "placebo": ("placebo_treatment_refuter", {"placebo_type": "permute"}),
    "random common cause": ("random_common_cause", {}),
    "subsets": ("data_subset_refuter", {"subset_fraction": 0.8}),
}


def refutations(comparison: TwoArms) -> Refutations | NotMeasured:
    """An estimate should vanish under a placebo, and survive DoWhy's other two checks."""
    sample, by_cluster = comparison.sample, comparison.assigns_clusters
    # Adjusting for the chance of the arm does what a term for each block would.
    causes = {f"cause_{at}": trait for at, trait in enumerate(comparison.traits.T)}
    causes["chance"] = comparison.chance
    columns = {"treated": sample.arm.astype(float), "outcome": sample.outcome, **causes}
    if by_cluster:
        columns = {name: comparison.unit_means(values) for name, values in columns.items()}
    rows = at_most(np.arange(len(columns["treated"])))
    table = require("pandas", "causal").DataFrame(columns).iloc[rows]
    varying = [name for name in causes if table[name].std() > 1e-9]
    treated = int(table["treated"].sum())
    if min(treated, len(rows) - treated, len(rows) - len(varying) - 2) < FEWEST_SPARE_UNITS:
        what = "clusters" if by_cluster else "people"
        return NotMeasured(f"there are too few {what} to shuffle and subsample")

    table = table[["treated", "outcome", *varying]].astype({"treated": bool})
    model = require("dowhy", "causal").CausalModel(
        table, "treated", "outcome", common_causes=varying, effect_modifiers=[]
    )
    estimand = model.identify_effect(
        proceed_when_unidentifiable=True, method_name="maximal-adjustment"
    )
    estimate = model.estimate_effect(estimand, method_name="backdoor.linear_regression")

    def described(value: float, method: str) -> Estimate:
        reason = "it is a check on the estimator, not a finding"
        return Estimate(value=float(value), n=len(rows), method=method, reason=reason)

    checks = []
    for name, (refuter, settings) in REFUTERS.items():
        found = model.refute_estimate(
            estimand,
            estimate,
            method_name=refuter,
            num_simulations=REPEATS,
            random_state=np.random.RandomState(SEED),
            **settings,
        )
        checks.append(
            Refutation(
                check=name,
                effect=described(found.new_effect, f"mean of {REPEATS} refits"),
                refuted=bool(found.refutation_result["is_statistically_significant"]),
            )
        )
    return Refutations(
        effect=described(estimate.value, "DoWhy's linear regression"),
        on="cluster means" if by_cluster else "people",
        ignores_clusters=sample.cluster is not None and not by_cluster,
        checks=checks,
    )


def heterogeneity(
    comparison: TwoArms, names: Sequence[str], alpha: float, fewest: int
) -> Heterogeneity | NotMeasured:
    """Whether the effect differs between people.

    EconML's causal forest learns from half of the clusters or people. The other half is split by
    its predictions and compared by EBA's own estimator, so the test is independent of the search.
    """
    sample = comparison.sample
    if not comparison.traits.any():
        return NotMeasured("it needs covariates that vary between people")
    too_few = NotMeasured("there are too few people or clusters to learn and then test")
    learns = _half(comparison)
    if np.bincount(sample.arm[learns], minlength=2).min() < 2 * FEWEST or learns.all():
        return too_few
    predicted, importances = _forest(comparison, at_most(np.flatnonzero(learns)), ~learns)
    if np.ptp(predicted) == 0:
        return NotMeasured("the forest predicts the same effect for everyone")
    middle, tested = np.median(predicted), sample.where(~learns)
    # With a yes/no covariate, the median may be the largest prediction.
    halves = (predicted > middle, predicted >= middle)
    group = min(halves, key=lambda half: abs(half.mean() - 0.5)).astype(np.intp)
    if np.bincount(2 * group + tested.arm, minlength=4).min() < max(fewest, FEWEST):
        return too_few
    split = by_subgroup(tested, group, 1)
    if split.p_of_difference is None:
        return too_few
    lower, higher = split.effects
    is_as_predicted = (higher.measure.value or 0) > (lower.measure.value or 0)
    found = bool(is_as_predicted and split.p_of_difference < alpha)
    ranked = [at for at in np.argsort(-importances) if importances[at] >= LEAST_IMPORTANCE]
    return Heterogeneity(
        found=found,
        p=float(f"{split.p_of_difference:.6g}"),
        predicted_lower=EffectEstimate.of(lower),
        predicted_higher=EffectEstimate.of(higher),
        # A forest ranks covariates in pure noise too, so a ranking alone is never shown.
        modifiers=[names[at] for at in ranked[:MOST_NAMED]] if found else [],
    )


def _half(comparison: TwoArms) -> Mask:
    """Every other unit, in a random order within each arm."""
    sample = comparison.sample
    treated = comparison.unit_means(sample.arm.astype(float))
    keys = [np.random.default_rng(SEED).random(len(treated)), treated > 0.5]
    half = np.zeros(len(treated), bool)
    half[np.lexsort(keys)[::2]] = True
    return half[comparison.unit]


def _forest(comparison: TwoArms, rows: Codes, others: Mask) -> tuple[Floats, Floats]:
    """The effects predicted for `others`, and each covariate's share of the splits."""
    traits, outcome = comparison.traits[rows], comparison.sample.outcome[rows]
    known = np.column_stack([np.ones(len(rows)), comparison.chance[rows], traits])
    unexplained = outcome - known @ np.linalg.lstsq(known, outcome)[0]
    forest = require("econml.grf", "causal").CausalForest(
        n_estimators=TREES, min_samples_leaf=FEWEST, inference=False, n_jobs=1, random_state=SEED
    )
    residual_arm = comparison.sample.arm[rows] - comparison.chance[rows]
    forest.fit(traits, residual_arm, unexplained / (unexplained.std() or 1))
    return forest.predict(comparison.traits[others]).ravel(), forest.feature_importances_


@contextmanager
def _quiet() -> Iterator[None]:
    """DoWhy logs rows of the data, so its logs are off whatever the caller has set."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        # Recorded, not only ignored, because these libraries change the filters as they load.
        with warnings.catch_warnings(record=True):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(before)
