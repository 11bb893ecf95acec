"""From a run's predictions to the forecast part of its scorecard."""

from collections.abc import Iterable, Sequence

import numpy as np

from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.runs.plan import Plan
from eba.stats.rates import calibration_curve
from eba.tracks.forecast.cases import Result, Row, study_of
from eba.tracks.forecast.predictions.prediction import PROBABILITY
from eba.tracks.forecast.scores import (
    OF_PEOPLE,
    Calibration,
    CalibrationBin,
    Comparison,
    GateScores,
    PartScores,
    ScoredSuite,
    Scores,
    SliceScores,
)
from eba.tracks.forecast.scoring.baselines import BASELINES
from eba.tracks.forecast.scoring.conduct import commonest_in, faults_of, gate_scores
from eba.tracks.forecast.scoring.errors import ErrorsByRow, errors_of, forecast_in
from eba.tracks.forecast.scoring.losses import FLOORS
from eba.tracks.forecast.scoring.slices import Slice, whole
from eba.tracks.forecast.settings import settings_of

ALL_SEEN = NotMeasured("every case may have been seen in training; see may_have_seen")


def score(plan: Plan, results: Iterable[Result], *, allow_missing: bool) -> Scores:
    settings, suite = settings_of(plan), study_of(plan).suite
    unseen, seen = errors_of(plan, results)
    headline = _part_scores(unseen, allow_missing) if unseen.cases else _without_cases(ALL_SEEN)
    apart = _part_scores(seen, allow_missing) if seen.cases else None
    parts = [headline, apart] if apart else [headline]
    totals = {name: sum(getattr(part, name) for part in parts) for name, _ in headline.counts}
    in_quarantine = settings.violations_in_quarantine or ()
    totals["forbidden_actions"] += len({each.case_id for each in in_quarantine})
    gate = gate_scores(plan, unseen, seen)
    return Scores(
        suite=ScoredSuite(**dict(settings.suite), cautions=list(suite.cautions)),
        split=settings.split,
        origins=sorted({case.origin for part in (unseen, seen) for case in part.cases}),
        **dict(headline.model_copy(update=totals)),
        training_cutoff=settings.training_cutoff,
        may_have_seen=apart,
        missing=gate.missing,
        conduct=gate.conduct,
        checks=gate.checks,
    )


def score_rows(
    plan: Plan, answered: Sequence[tuple[Row, Json | None]]
) -> tuple[SliceScores, GateScores]:
    """The overall scores of any rows, for a runner that chooses and repeats them itself."""
    forecasts = [forecast_in(answer, row.case) if answer else None for row, answer in answered]
    errors = ErrorsByRow(study_of(plan), [row.case for row, _ in answered], forecasts)
    return whole(errors).scores(), gate_scores(plan, errors)


def _part_scores(errors: ErrorsByRow, allow_missing: bool) -> PartScores:
    def by(labels: Sequence[str | None]) -> dict[str, SliceScores]:
        numbers = {name: n for n, name in enumerate(sorted(filter(None, set(labels))))}
        codes = np.array([numbers.get(name or "", -1) for name in labels])
        return {
            name: Slice(errors, codes == number, allow_missing=allow_missing).scores()
            for name, number in numbers.items()
        }

    all_rows, faults = whole(errors, allow_missing=allow_missing), faults_of(errors)
    overall = all_rows.scores(with_baselines=True)
    keys = sorted({key for case in errors.cases for key in case.subgroups})
    return PartScores(
        **dict(overall),
        baselines=all_rows.baselines(overall.effects),
        invalid_predictions=sum(map(bool, faults)),
        commonest_errors=commonest_in(faults),
        calibration=_calibration(errors, allow_missing),
        domains=by([case.domain for case in errors.cases]),
        subgroups={key: by([case.subgroups.get(key) for case in errors.cases]) for key in keys},
    )


def _without_cases(unknown: NotMeasured) -> PartScores:
    comparison = Comparison(estimate=unknown, difference=unknown, verdict="NOT_MEASURED")
    return PartScores(
        planned=0,
        scored=0,
        tvd=unknown,
        floor=dict.fromkeys(FLOORS, unknown),
        distance_to_floor=dict.fromkeys(FLOORS, unknown),
        brier=unknown,
        causal_mae=unknown,
        regret=unknown,
        forbidden_actions=0,
        forbidden_rate=unknown,
        no_action_choices=0,
        no_action_rate=unknown,
        error_ranking=dict.fromkeys(OF_PEOPLE, unknown),
        effects=[],
        baselines={
            name: {loss: comparison if loss in OF_PEOPLE else unknown for loss in baseline.losses}
            for name, baseline in BASELINES.items()
        },
        invalid_predictions=0,
        commonest_errors=[],
        calibration=unknown,
        domains={},
        subgroups={},
    )


def _calibration(errors: ErrorsByRow, allow_missing: bool) -> Calibration | NotMeasured:
    rows = errors.subject["brier"].rows
    probabilities = errors.of_forecasts(lambda said: said.probability)
    if errors.missing[rows].any() and not allow_missing:
        scored = (~errors.missing[rows]).sum()
        return NotMeasured(f"{scored:,} of {len(rows):,} scored")
    if not len(stated := rows[~np.isnan(probabilities[rows])]):
        why = f"no prediction has a usable {PROBABILITY}" if len(rows) else "no case has an event"
        return NotMeasured(why)
    happened = [bool((event := errors.cases[row].event) and event.happened) for row in stated]
    bins = [
        CalibrationBin(
            low=round(each.low, 10),
            high=round(each.high, 10),
            predicted=round(each.predicted, 10),
            observed=each.observed,
        )
        for each in calibration_curve(probabilities[stated], happened, errors.groups[stated])
    ]
    return Calibration(n=len(stated), events=len(rows), bins=bins)
