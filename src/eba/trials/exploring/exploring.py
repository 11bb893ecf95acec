"""`explore`: what `analyze --explore` adds to a result."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from eba.core.estimate import LEVEL, NotMeasured
from eba.core.extras import require
from eba.core.hashing import Json
from eba.trials.estimation.sample import Sample
from eba.trials.exploring.comparison import SEED, comparison_of
from eba.trials.exploring.heterogeneity import FEWEST, heterogeneity
from eba.trials.exploring.refutations import refutations
from eba.trials.privacy import SMALL_CELL


def explore(
    sample: Sample,
    covariate_names: Sequence[str],
    arm_names: Sequence[str],
    small_cell: int = SMALL_CELL,
) -> Json:
    """`arm_names` starts with NO_ACTION."""
    arms, alpha, fewest = [], (1 - LEVEL) / (sample.arms - 1), max(small_cell, FEWEST)
    with _quiet():
        versions = {name: require(name, "causal").__version__ for name in ("dowhy", "econml")}
        for arm in range(1, sample.arms):
            comparison = comparison_of(sample, arm)
            treated, outcome = int(comparison.sample.arm.sum()), comparison.sample.outcome
            if min(treated, len(outcome) - treated) < fewest:
                refuted = varied = NotMeasured(f"an arm has fewer than {fewest} people").to_json()
            elif outcome.min() == outcome.max():
                refuted = varied = NotMeasured("everyone has the same outcome").to_json()
            else:
                refuted = refutations(comparison)
                varied = heterogeneity(comparison, covariate_names, alpha, fewest)
            arms.append({"arm": arm_names[arm], "refutations": refuted, "heterogeneity": varied})
    return {"format": 1, "exploratory": True, "seed": SEED, "libraries": versions, "arms": arms}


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
