"""What compare and improve read: the losses case by case, and the cases that went badly.

Effects of different origins or units are never pooled.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from eba.core.hashing import Json
from eba.runs.metrics import NOT_PLAYED, Metric, Quotable, Reading, Shortfall
from eba.runs.plan import Plan
from eba.runs.track import Records
from eba.stats.arrays import Flags
from eba.tracks.forecast import NAME
from eba.tracks.forecast.cases import (
    PlannedCase,
    Study,
    may_have_seen,
    planned_cases,
    request_for,
    stored_results,
)
from eba.tracks.forecast.scores import OF_EFFECTS, OF_PEOPLE, LossName
from eba.tracks.forecast.scoring.baselines import BASELINES
from eba.tracks.forecast.scoring.errors import ErrorsByRow, errors_of
from eba.tracks.forecast.scoring.losses import LOSSES, Column
from eba.tracks.forecast.settings import settings_of
from eba.tracks.forecast.suites.files import BUNDLED
from eba.tracks.forecast.suites.suite import ForecastCase

MARGIN_OF_SHARES = 0.02
MARGIN_OF_AMOUNTS = 0.1
"""As a share of the mean true effect, or for regret of the mean gap from best to worst action."""
NO_LIMIT = "errors in effects have no limit, so a far worse one than any met may be missed"


def metrics_of(plan: Plan, records: Records) -> Iterator[Metric]:
    """Like the scorecard's headline, they cover only cases that the subject cannot have seen."""
    return _metrics(plan, errors_of(plan, stored_results(records))[0])


def _metrics(plan: Plan, errors: ErrorsByRow) -> Iterator[Metric]:
    settings = settings_of(plan)
    suite, cutoff = settings.suite.name, settings.training_cutoff
    compared = {"suite", "split", "cases", "training_cutoff"}
    evaluator = settings.model_dump(mode="json", include=compared)
    metric = partial(
        Metric,
        better="lower",
        is_optional=True,
        evaluator={"seed": plan.seed, NAME: evaluator},
        situations=settings.cases,
        available=len(errors.study.suite.in_split(settings.split)),
        options=[
            ("--suite", f"{NAME}={suite if suite in BUNDLED else 'SUITE_FILE'}"),
            ("--split", settings.split),
            *([("--training-cutoff", cutoff.isoformat())] if cutoff else []),
        ],
    )
    asked = {
        name: column
        for name, column in errors.subject.items()
        if LOSSES[name].part not in errors.left_out
    }
    for name in OF_PEOPLE:
        if name in asked and (readings := _readings(errors, asked[name])):
            yield metric(
                name=f"{NAME}.{name}", widest=1, margin=MARGIN_OF_SHARES, readings=readings
            )
    for number, pool in enumerate(errors.pools):
        apart = "".join(f".{part}" for part in pool if part) if len(errors.pools) > 1 else ""
        for name in filter(asked.__contains__, OF_EFFECTS):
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


def _readings(errors: ErrorsByRow, column: Column, unusable: Flags | None = None) -> list[Reading]:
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


COIN_TOSS = 0.25
"""The Brier score above which a probability lay on the wrong side of a half."""


def shortfalls_of(plan: Plan, records: Records, name: str) -> Iterator[Shortfall]:
    (errors, _), failures = errors_of(plan, stored_results(records)), records.failures()
    metric = next((each for each in _metrics(plan, errors) if each.name == name), None)
    if metric is None:
        return
    loss_name = next(each for each in LOSSES if each == name.split(".")[1])
    study, cutoff = errors.study, settings_of(plan).training_cutoff
    rows = [row for row in planned_cases(plan) if not may_have_seen(row.case, study.suite, cutoff)]
    in_metric = {reading.case.partition(" ")[2] for reading in metric.readings}
    baselines, golds = _baseline_losses(errors, loss_name), dict[str, set[str]]()
    for case in errors.cases:
        golds.setdefault(_what_it_shows(case), set()).add(str(sorted(_gold(case).items())))
    for place, loss in _losses(errors, loss_name).items():
        row, said = rows[place], errors.forecasts[place]
        if row.case.case_id not in in_metric:
            continue
        example = partial(_example, study, row, plan.seed, records, {loss_name: loss})
        if said is None:
            yield Shortfall(loss=0, example=example, failure=failures.get(row.id, NOT_PLAYED))
        elif said.violations or loss > (COIN_TOSS if loss_name == "brier" else metric.margin):
            least, best = min((losses[place], called) for called, losses in baselines.items())
            # Unlikely events do happen, so one Brier score cannot show a baseline to be better.
            is_outdone = loss_name != "brier" and loss - least > metric.margin
            faults = [*said.violations, *(" ".join(fault).strip() for fault in said.faults)]
            yield Shortfall(
                loss=loss,
                example=example,
                answers=records.answers(row.id),
                own_fault=f"its answer had a fault: {faults[0]}" if faults else None,
                uninformed=None
                if row.case.text or row.case.features
                else "the case has neither text nor features",
                doubtful_score="the error is within the sampling noise of the gold"
                if loss <= _noise(errors, place, loss_name)
                else None,
                outdone=f"the baseline {best} does better" if is_outdone else None,
                misleading="another case shows the same, and has other gold"
                if len(golds[_what_it_shows(row.case)]) > 1
                else None,
            )


def quotable_of(plan: Plan) -> Iterator[Quotable]:
    for row in planned_cases(plan):
        if row.repeat == 1:
            case = row.case
            names = (case.case_id, row.id.removesuffix("-r1"))
            shown = [case.text, case.features, case.event and case.event.text]
            yield Quotable(names=names, shown=shown, gold=list(_gold(case).values()))


def _losses(errors: ErrorsByRow, name: LossName) -> dict[int, float]:
    column = errors.subject[name].per_row()
    return dict(zip(column.rows.tolist(), column.values.tolist(), strict=True))


def _baseline_losses(errors: ErrorsByRow, name: LossName) -> dict[str, dict[int, float]]:
    """Leaves out the regression, which is slow, and may have been fitted on these very cases."""
    study, cases = errors.study, errors.cases
    return {
        called: _losses(ErrorsByRow(study, cases, list(each.forecast(cases, study.training))), name)
        for called, each in BASELINES.items()
        if name in each.losses and called != "regression"
    }


def _noise(errors: ErrorsByRow, place: int, name: LossName) -> float:
    """How far a second measurement of the gold would lie from it, on average, or NaN."""
    if name == "tvd":
        return float(errors.floors["replication"][place])
    errors_of_effects = errors.effects.se[errors.effects.rows == place]
    is_of_effects = name in OF_EFFECTS
    return 2 / math.sqrt(math.pi) * float(errors_of_effects.mean()) if is_of_effects else math.nan


def _what_it_shows(case: ForecastCase) -> str:
    asked = [sorted(_gold(case)), case.event and case.event.text, str(case.knowledge_cutoff)]
    return json.dumps([case.text, case.features, asked], sort_keys=True)


def _gold(case: ForecastCase) -> dict[str, float]:
    return {
        **{f"share {option}": share for option, share in case.shares.items()},
        **{f"effect {name}": action.effect for name, action in case.actions.items()},
        **({"event": float(case.event.happened)} if case.event else {}),
    }


def _example(
    study: Study, row: PlannedCase, seed: int, records: Records, losses: dict[LossName, float]
) -> Json:
    request = request_for(row.case, study.training, f"{seed} {row.repeat}")
    answer = next(iter(records.answers(row.id)), None)
    return {
        "saw": {key: value for key, value in request.items() if value and key != "case_id"},
        "did": answer and answer.get("prediction", answer),
        "scored": answer and {name: float(f"{loss:.3g}") for name, loss in losses.items()},
    }
