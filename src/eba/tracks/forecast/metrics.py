"""The losses, case by case. Effects of different origins or units are never pooled."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from eba.core.hashing import Json
from eba.runs.metrics import Metric, Reading
from eba.runs.plan import Plan
from eba.tracks.forecast.scoring.errors_by_row import PART_OF, ErrorsByRow
from eba.tracks.forecast.scoring.losses import Column
from eba.tracks.forecast.scoring.scoring import errors_of
from eba.tracks.forecast.study import NAME
from eba.tracks.forecast.suites.files import BUNDLED

MARGIN_OF_SHARES = 0.02
MARGIN_OF_AMOUNTS = 0.1
"""As a share of the mean true effect, or for regret of the mean gap from best to worst action."""
NO_LIMIT = "errors in effects have no limit, so a far worse one than any met may be missed"


def metrics_of(plan: Plan, results: Iterable[Json]) -> Iterator[Metric]:
    """Of the cases that the subject cannot have seen, as in the scorecard's headline."""
    settings, (errors, _) = plan.tracks[NAME], errors_of(plan, results)
    suite, cutoff = settings["suite"]["name"], settings["training_cutoff"]
    evaluator = {key: settings[key] for key in ("suite", "split", "cases", "training_cutoff")}
    metric = partial(
        Metric,
        better="lower",
        is_optional=True,
        evaluator={"seed": plan.seed, NAME: evaluator},
        situations=settings["cases"],
        available=len(errors.study.suite.in_split(settings["split"])),
        options=[
            ("--suite", f"{NAME}={suite if suite in BUNDLED else 'SUITE_FILE'}"),
            ("--split", settings["split"]),
            *([("--training-cutoff", cutoff)] if cutoff else []),
        ],
    )
    asked = {name: errors.subject[name] for name in PART_OF if PART_OF[name] not in errors.left_out}
    for name in ("tvd", "brier"):
        if name in asked and (readings := _readings(errors, asked[name])):
            yield metric(
                name=f"{NAME}.{name}", widest=1, margin=MARGIN_OF_SHARES, readings=readings
            )
    for number, pool in enumerate(errors.pools):
        apart = "".join(f".{part}" for part in pool if part) if len(errors.pools) > 1 else ""
        for name in filter(asked.__contains__, ("causal_mae", "regret")):
            here = errors.pool_of[asked[name].rows] == number
            column = asked[name].where(here)
            if not column.worst.any():
                continue
            sizes = column.worst if name == "regret" else np.abs(errors.effects.true[here])
            # An invalid answer does not get the worst loss here, so it can beat a wrong one.
            readings = _readings(errors, column, unusable=errors.usable[name] == 0)
            answers = sum(not each.is_missing for each in readings)
            yield metric(
                name=f"{NAME}.{name}{apart}",
                widest=float(column.worst.max()),
                margin=float(f"{MARGIN_OF_AMOUNTS * (sizes.mean() or column.worst.mean()):.2g}"),
                readings=readings,
                faults=(sum(each.faults for each in readings), answers),
                caveat=NO_LIMIT if name == "causal_mae" else None,
            )


def _readings(
    errors: ErrorsByRow, column: Column, unusable: NDArray[np.bool_] | None = None
) -> list[Reading]:
    readings, in_row = [], Counter[int]()
    rows = zip(column.rows.tolist(), column.values.tolist(), column.worst.tolist(), strict=True)
    for row, value, worst in rows:
        case = errors.cases[row]
        in_row[row] += 1
        least, most = (0, worst) if math.isnan(value) else (value, value)
        subgroups = {**case.subgroups, "domain": case.domain}
        name = f"{in_row[row]} {case.case_id}"
        group, faults = str(errors.groups[row]), int(unusable is not None and unusable[row])
        readings.append(Reading(name, group, least, most, subgroups, faults=faults))
    return readings
