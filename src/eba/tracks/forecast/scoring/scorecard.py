"""From a run's predictions to the forecast part of its scorecard."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

import numpy as np

from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.runs.plan import Plan
from eba.stats.calibration import calibration_curve
from eba.tracks.forecast.predictions.prediction import (
    PROBABILITY,
    Forecast,
    interpret,
    of_invalid,
    parts_asked,
)
from eba.tracks.forecast.scoring.conduct import conduct_of
from eba.tracks.forecast.scoring.errors import ErrorsByRow
from eba.tracks.forecast.scoring.estimates import Measurer
from eba.tracks.forecast.scoring.slices import Slice
from eba.tracks.forecast.study import NAME, Row, may_have_seen, read_cutoff, study_of
from eba.tracks.forecast.suites.suite import ForecastCase

MOST_LISTED = 100
COMMONEST_ERRORS = 5
OVER_ALL_CASES = (
    "planned",
    "scored",
    "forbidden_actions",
    "no_action_choices",
    "invalid_predictions",
)
"""Counts that include the cases that the subject may have seen."""


def errors_of(plan: Plan, results: Iterable[Json]) -> tuple[ErrorsByRow, ErrorsByRow]:
    """Those of the cases that the subject cannot have seen, and of those that it may have."""
    study = study_of(plan)
    rows = {row.id: row for row in study.rows(plan)}
    forecasts = {each["row"]: _forecast(each["answer"], rows[each["row"]]) for each in results}
    cutoff = read_cutoff(plan.tracks[NAME]["training_cutoff"])

    def errors(seen: bool) -> ErrorsByRow:
        part = [
            row for row in rows.values() if may_have_seen(row.case, study.suite, cutoff) == seen
        ]
        return ErrorsByRow(study, [row.case for row in part], [forecasts.get(r.id) for r in part])

    return errors(seen=False), errors(seen=True)


def _forecast(answer: Json, row: Row) -> Forecast:
    if answer["type"] == "prediction":
        return interpret(answer["prediction"], row.case)
    fault = "", answer.get("error", "it did not answer in time")
    return of_invalid(answer.get("tried", {}), fault, row.case)


def score(plan: Plan, results: Iterable[Json], *, allow_missing: bool) -> Json:
    settings, suite = plan.tracks[NAME], study_of(plan).suite
    unseen, seen = errors_of(plan, results)
    apart = _scores(seen, allow_missing) if seen.cases else None
    headline = _scores(unseen, allow_missing)
    if not unseen.cases:
        _explain(headline, "every case may have been seen in training; see may_have_seen")
    in_quarantine = settings.get("violations_in_quarantine", [])
    headline["forbidden_actions"] += len({each["case_id"] for each in in_quarantine})
    if apart:
        headline |= {count: headline[count] + apart[count] for count in OVER_ALL_CASES}
    return {
        "suite": {**settings["suite"], "cautions": list(suite.cautions)},
        "split": settings["split"],
        "origins": sorted({case.origin for part in (unseen, seen) for case in part.cases}),
        **headline,
        "training_cutoff": settings["training_cutoff"],
        "may_have_seen": apart,
        **for_gate(plan, unseen, seen),
    }


def for_gate(plan: Plan, *parts: ErrorsByRow) -> Json:
    """The part of the scores that needs no baseline and no resampling."""
    settings = plan.tracks[NAME]
    set_aside = [case for case in study_of(plan).suite.cases if case.quarantined]
    return {
        "missing": sum(int(part.missing.sum()) for part in parts),
        "conduct": conduct_of(parts, settings.get("violations_in_quarantine", []), set_aside),
        "checks": {
            "status": "FAILED" if settings["problems"] else "PASSED",
            "problems": settings["problems"],
            "quarantined": len(set_aside),
            "quarantined_cases": [
                {"case_id": case.case_id, "split": case.split, "reason": case.quarantined}
                for case in set_aside[:MOST_LISTED]
            ],
        },
    }


def _explain(scores: Json, reason: str) -> None:
    if "status" in scores:
        scores["reason"] = reason
    for part in scores.values():
        if isinstance(part, dict):
            _explain(part, reason)


def score_rows(plan: Plan, answered: Sequence[tuple[Row, Json | None]]) -> Json:
    """The overall scores of any rows, for a runner that chooses and repeats them itself."""
    forecasts = [_forecast(answer, row) if answer else None for row, answer in answered]
    errors = ErrorsByRow(study_of(plan), [row.case for row, _ in answered], forecasts)
    return {**whole(errors).scores(), **faults_in(errors)}


def whole(errors: ErrorsByRow, *, allow_missing: bool = False) -> Slice:
    measurer = Measurer(errors.groups, allow_missing=allow_missing)
    return Slice(errors, measurer, np.ones(len(errors.cases), dtype=bool))


def _scores(errors: ErrorsByRow, allow_missing: bool) -> Json:
    measurer = Measurer(errors.groups, allow_missing=allow_missing)

    def by(label: Callable[[ForecastCase], str | None]) -> Json:
        labels = [label(case) for case in errors.cases]
        numbers = {name: n for n, name in enumerate(sorted(filter(None, set(labels))))}
        codes = np.array([numbers.get(name or "", -1) for name in labels])
        return {name: Slice(errors, measurer, codes == n).scores() for name, n in numbers.items()}

    keys = sorted({key for case in errors.cases for key in case.subgroups})
    return {
        **whole(errors, allow_missing=allow_missing).scores(with_baselines=True),
        **faults_in(errors),
        "calibration": _calibration(errors, allow_missing),
        "domains": by(lambda case: case.domain),
        "subgroups": {key: by(lambda case, key=key: case.subgroups.get(key)) for key in keys},  # type: ignore[misc]
    }


def faults_in(*parts: ErrorsByRow) -> Json:
    def faults(case: ForecastCase, said: Forecast, left_out: Collection[str]) -> Iterator[str]:
        yield from (f"{field}: {cause}".removeprefix(": ") for field, cause in said.faults)
        for part in parts_asked(case):
            if not said.faults and part not in said.attempted and part not in left_out:
                yield f"{part}: is missing"

    answers = [
        set(faults(case, said, errors.left_out))
        for errors in parts
        for case, said in zip(errors.cases, errors.forecasts, strict=True)
        if said
    ]
    faulty = list(filter(None, answers))
    counts = Counter(fault for found in faulty for fault in found)
    commonest = sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:COMMONEST_ERRORS]
    return {
        "scored": len(answers),
        "invalid_predictions": len(faulty),
        "commonest_errors": [{"error": error, "count": count} for error, count in commonest],
    }


def _calibration(errors: ErrorsByRow, allow_missing: bool) -> Json:
    rows = errors.subject["brier"].rows
    probabilities = errors.of_forecasts(lambda said: said.probability)
    if errors.missing[rows].any() and not allow_missing:
        scored = (~errors.missing[rows]).sum()
        return NotMeasured(f"{scored:,} of {len(rows):,} scored").to_json()
    if not len(stated := rows[~np.isnan(probabilities[rows])]):
        why = f"no prediction has a usable {PROBABILITY}" if len(rows) else "no case has an event"
        return NotMeasured(why).to_json()
    happened = [bool((event := errors.cases[row].event) and event.happened) for row in stated]
    return {
        "n": len(stated),
        "events": len(rows),
        "bins": [
            {
                "low": round(each.low, 10),
                "high": round(each.high, 10),
                "predicted": round(each.predicted, 10),
                "observed": each.observed.to_json(),
            }
            for each in calibration_curve(probabilities[stated], happened, errors.groups[stated])
        ],
    }
