"""Whether the effect differs between people.

EconML's causal forest learns from half of the clusters or people. The other half is split by its
predictions and compared by EBA's own estimator, so the test owes nothing to the search.
"""

from collections.abc import Sequence

import numpy as np

from eba.core.estimate import NotMeasured
from eba.core.extras import require
from eba.core.hashing import Json
from eba.trials.estimation.sample import Codes, Floats, Mask
from eba.trials.estimation.subgroups import by_subgroup
from eba.trials.exploring.comparison import SEED, Comparison, at_most

FEWEST = 20
"""People in a leaf, and in each arm of each half that is shown."""
TREES = 200
MOST_NAMED = 3
LEAST_IMPORTANCE = 0.15


def heterogeneity(comparison: Comparison, names: Sequence[str], alpha: float, fewest: int) -> Json:
    sample = comparison.sample
    if not comparison.traits.any():
        return NotMeasured("it needs covariates that vary between people").to_json()
    too_few = NotMeasured("there are too few people or clusters to learn and then test").to_json()
    learns = _half(comparison)
    if np.bincount(sample.arm[learns], minlength=2).min() < 2 * FEWEST or learns.all():
        return too_few
    predicted, importances = _forest(comparison, at_most(np.flatnonzero(learns)), ~learns)
    if np.ptp(predicted) == 0:
        return NotMeasured("the forest predicts the same effect for everyone").to_json()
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
    return {
        "found": found,
        "p": float(f"{split.p_of_difference:.6g}"),
        "predicted_lower": lower.to_json(),
        "predicted_higher": higher.to_json(),
        # A forest ranks covariates in pure noise too, so a ranking alone is never shown.
        "modifiers": [names[at] for at in ranked[:MOST_NAMED]] if found else [],
    }


def _half(comparison: Comparison) -> Mask:
    """Every other unit, in a random order within each arm."""
    sample = comparison.sample
    treated = comparison.unit_means(sample.arm.astype(float))
    keys = [np.random.default_rng(SEED).random(len(treated)), treated > 0.5]
    half = np.zeros(len(treated), bool)
    half[np.lexsort(keys)[::2]] = True
    return half[comparison.unit]


def _forest(comparison: Comparison, rows: Codes, others: Mask) -> tuple[Floats, Floats]:
    """The effects predicted for `others`, and each covariate's share of the splits."""
    traits, outcome = comparison.traits[rows], comparison.sample.outcome[rows]
    known = np.column_stack([np.ones(len(rows)), comparison.chance[rows], traits])
    unexplained = outcome - known @ np.linalg.lstsq(known, outcome)[0]
    forest = require("econml.grf", "causal").CausalForest(
        n_estimators=TREES, min_samples_leaf=FEWEST, inference=False, n_jobs=1, random_state=SEED
    )
    surprise = comparison.sample.arm[rows] - comparison.chance[rows]
    forest.fit(traits, surprise, unexplained / (unexplained.std() or 1))
    return forest.predict(comparison.traits[others]).ravel(), forest.feature_importances_
