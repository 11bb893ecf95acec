"""DoWhy's refutations: an estimate should vanish under a placebo, and survive the other two."""

import numpy as np

from eba.core.estimate import Estimate, NotMeasured
from eba.core.extras import require
from eba.core.hashing import Json
from eba.trials.exploring.comparison import SEED, Comparison, at_most

REPEATS = 100
FEWEST_SPARE_UNITS = 10
REFUTERS: dict[str, tuple[str, Json]] = {
    "placebo": ("placebo_treatment_refuter", {"placebo_type": "permute"}),
    "random common cause": ("random_common_cause", {}),
    "subsets": ("data_subset_refuter", {"subset_fraction": 0.8}),
}


def refutations(comparison: Comparison) -> Json:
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
        return NotMeasured(f"there are too few {what} to shuffle and subsample").to_json()

    table = table[["treated", "outcome", *varying]].astype({"treated": bool})
    model = require("dowhy", "causal").CausalModel(
        table, "treated", "outcome", common_causes=varying, effect_modifiers=[]
    )
    estimand = model.identify_effect(
        proceed_when_unidentifiable=True, method_name="maximal-adjustment"
    )
    estimate = model.estimate_effect(estimand, method_name="backdoor.linear_regression")

    def described(value: float, method: str) -> Json:
        reason = "it is a check on the estimator, not a finding"
        return Estimate(value=float(value), n=len(rows), method=method, reason=reason).to_json()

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
            {
                "check": name,
                "effect": described(found.new_effect, f"mean of {REPEATS} refits"),
                "refuted": bool(found.refutation_result["is_statistically_significant"]),
            }
        )
    return {
        "effect": described(estimate.value, "DoWhy's linear regression"),
        "on": "cluster means" if by_cluster else "people",
        "ignores_clusters": sample.cluster is not None and not by_cluster,
        "checks": checks,
    }
