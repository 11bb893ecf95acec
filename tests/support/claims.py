"""A made-up trial that has all that P4 needs, for tests to take things away from."""

import csv
from datetime import date
from pathlib import Path

import numpy as np

from eba.files.writing import write_json
from eba.trials.claims.conclusion import conclude
from eba.trials.options import AnalyzeOptions
from eba.trials.plans.registration import register
from support.trials import write_plan

SOUND = {
    "origin": "observed",
    "agent": {"hash": "a" * 64},
    "design": {"first_assignment": date(2024, 3, 1)},
    "harms": [{"name": "debt", "column": "debt", "unit": "share", "kind": "yes_no"}],
    "costs": [{"name": "time", "column": "time", "unit": "minutes"}],
}
IN_TIME = date(2024, 2, 1)


def write_data(path, *, effects=None, harm=0.0, size=150, lose=0.0, seed=1, control_size=None):
    """`lose` drops that share of the acting arms' lowest scores."""
    random, rows = np.random.default_rng(seed), []
    for arm, effect in {"NO_ACTION": 0.0, **(effects or {"agent": 1.0})}.items():
        acts = arm != "NO_ACTION"
        n = size if acts else control_size or size
        noise = random.normal(size=n)
        scores = (10 + effect + noise - noise.mean()).round(3)
        floor = np.quantile(scores, lose) if acts and lose else -np.inf
        for at, score in enumerate(scores):
            rows.append(
                {
                    "id": f"person-{len(rows)}",
                    "arm": arm,
                    "score": score if score > floor else "",
                    "debt": int(at < n * (0.1 + harm * acts)),
                    "time": round(random.uniform(5, 15) + 20 * acts, 1),
                    "age": ("young", "old")[at % 2],
                    "took": int(acts and at % 4 > 0),
                }
            )
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def sound_plan(name="plan", *, outside=IN_TIME, **changes):
    path = write_plan(f"{name}.toml", **{**SOUND, **changes})
    register(path, outside=outside and ("OSF", name, outside))
    return path


def analysed(name="plan", *repeat, data=None, **plan):
    """Leaves the claim in NAME.json too. `repeat` is an earlier claim, and how it differs."""
    path = Path(f"{name}.toml")
    if not path.exists():
        sound_plan(name, **plan)
    table = Path(write_data(f"{name}.csv", **data or {}))
    given = dict(zip(("replicates", "population_differs"), repeat, strict=False))
    concluded = conclude(AnalyzeOptions.parse({"table": table, "plan": path, **given})).to_json()
    write_json(Path(f"{name}.json"), concluded)
    return concluded
