"""A file of predictions as a run, so that it is reported, verified and compared like any other."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from eba.agents.identity import Identity
from eba.core.hashing import Json
from eba.core.text import clipped
from eba.files.options import TableOptions
from eba.runs.planning import plan_from
from eba.runs.publishing import Run
from eba.runs.runner import adopt_answers
from eba.tracks.forecast import NAME
from eba.tracks.forecast.cases import planned_cases, settle, split_of
from eba.tracks.forecast.checks.validation import MEND, Checked, with_quarantine
from eba.tracks.forecast.options import ForecastOptions
from eba.tracks.forecast.predictions.files import (
    FilePredictions,
    prediction_problems,
    read_document,
    violations_in,
)
from eba.tracks.forecast.predictions.prediction import FIELDS, PREDICTION
from eba.tracks.forecast.predictions.tables import read_rows
from eba.tracks.forecast.suites.problems import Problem, Problems, case_place
from eba.tracks.forecast.suites.suite import Split


def with_predictions(
    checked: Checked, path: Path, id_column: str, how: TableOptions, split: Split
) -> tuple[Checked, FilePredictions]:
    """The suite, with the predictions' problems added to its own."""
    given = read_document(path, how.encoding)
    if given is None:
        table = how.read(path, [id_column], others=True)
        given = read_rows(table, id_column, checked.suite.cases, how.codes)
    problems = checked.problems + prediction_problems(given, checked, split, path)
    return replace(checked, problems=problems), given


def with_violations(checked: Checked, given: FilePredictions, path: Path) -> Checked:
    found = [
        Problem(
            kind=each.kind,
            file=str(path),
            place=case_place(each.case_id),
            cause="this blocks the run",
        )
        for each in violations_in(given, checked.suite.cases)
    ]
    return replace(checked, problems=checked.problems + found)


def score(
    checked: Checked, given: FilePredictions, options: ForecastOptions, name: str, out: Path | None
) -> Run:
    checked.refuse_if_invalid()
    suite = with_quarantine(checked.suite, checked.problems)
    if checked.problems and not suite.in_split(split_of(options)):
        raise Problems(checked.problems, MEND)
    in_quarantine = violations_in(given, (case for case in suite.cases if case.quarantined))
    settled = settle(suite, options, checked.problems, in_quarantine)
    answers, fingerprint = {}, hashlib.sha256()
    for case in suite.in_split(split_of(options)):
        answers[case.case_id] = canonical_prediction(given.by_case.pop(case.case_id))
        fingerprint.update(answers[case.case_id].encode())
    plan = plan_from(
        Identity(form="file", name=clipped(name, 200), digest=fingerprint.hexdigest()),
        {NAME: settled},
    )
    by_row = (
        (row.id, {"type": "prediction", "prediction": json.loads(answers.pop(row.case.case_id))})
        for row in planned_cases(plan)
    )
    return adopt_answers(plan, by_row, out)


def canonical_prediction(prediction: Json) -> str:
    """JSON that is equal for equal forecasts, whatever kind of file they came in."""
    known = {key: value for key, value in prediction.items() if key in FIELDS}
    fields = PREDICTION.dump_python(PREDICTION.validate_python(known), exclude_none=True)
    return json.dumps(_without_float_noise(fields), sort_keys=True)


def _without_float_noise(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_float_noise(each) for key, each in value.items()}
    return float(f"{value:.13g}") if isinstance(value, float) else value
