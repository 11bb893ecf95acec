"""Reads a file of predictions, and lists every way in which it does not fit its suite."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.core.limits import LARGEST_SUITE
from eba.files.decoding import decode, read_bytes
from eba.files.documents import parse_json
from eba.tracks.forecast.checks.validation import Checked
from eba.tracks.forecast.predictions.prediction import FORMAT, Predictions, interpret, parts_asked
from eba.tracks.forecast.settings import FileViolation
from eba.tracks.forecast.suites.files import SUITE
from eba.tracks.forecast.suites.problems import INVALID, Problem, case_place
from eba.tracks.forecast.suites.suite import ForecastCase, Split

_JSON_LINES = re.compile(r"\s*+[^\n]*\}[ \t]*+\n[\s\ufeff]*+\{")


@dataclass
class FilePredictions:
    """Predictions as a file has them, by case id."""

    by_case: dict[str, Any] = field(default_factory=dict)
    system: str | None = None
    places: dict[str, str] = field(default_factory=dict)
    faults: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How the file was understood, where that is not plain to see."""
    is_partial: bool = False
    """Whether faults stopped the reading. Unread predictions are then not reported as missing."""


def read_document(path: Path, encoding: str | None = None) -> FilePredictions | None:
    """The predictions of a JSON document or of nested JSON rows. None if the file is a table."""
    data = read_bytes(path, LARGEST_SUITE)
    if b"{" not in data[:200] or data.startswith((b"PK", b"PAR1", b"<", b"$FL")):
        return None
    text = decode(data, path, encoding)
    del data
    if not re.match(r"\s*[{[]", text):
        return None
    if _JSON_LINES.match(text):
        # Files that were joined end to end have a byte-order mark before each part.
        lines = enumerate(text.replace("\n\ufeff", "\n").split("\n"), start=1)
        document = [
            parse_json(line, path, first_line=number, allow_nan=True)
            for number, line in lines
            if line.strip()
        ]
    else:
        document = parse_json(text, path, allow_nan=True)
    if isinstance(document, dict) and not isinstance(document.get("case_id"), str | int):
        return _keyed(document, path)
    rows = document if isinstance(document, list) else [document]
    objects = [row for row in rows if isinstance(row, dict)]
    is_nested = any(isinstance(value, dict) for row in objects for value in row.values())
    return _listed(rows) if is_nested else None


def _keyed(document: Json, path: Path) -> FilePredictions:
    if isinstance(document.get("format", {}), dict):
        return FilePredictions(document)  # As in EBA-v0, whose keys are case ids.
    if type(document["format"]) is not int or document["format"] != FORMAT:
        cause = f"has format {str(document['format'])[:20]}, and this EBA reads format {FORMAT}"
        raise EbaError(cause, file=path, remedy="Upgrade EBA if a newer one wrote it.")
    system, by_case = document.get("system"), document.get("predictions")
    unknown = document.keys() - {"format", "system", "predictions"}
    if unknown or not isinstance(by_case, dict) or not isinstance(system, str | None):
        cause = 'must hold "format", "predictions" by case id, perhaps "system", and nothing else'
        raise EbaError(cause, file=path, remedy="See eba forecast schema predictions.")
    return FilePredictions(by_case, system)


def _listed(rows: list[Any]) -> FilePredictions:
    given = FilePredictions()
    for number, row in enumerate(rows, start=1):
        place = f"item {number}"
        if not isinstance(row, dict) or type(row.get("case_id")) not in (str, int):
            given.faults.append((place, "must be an object with a case_id"))
        elif (case_id := str(row.pop("case_id")).strip()) in given.by_case:
            given.faults.append((place, f"is a second prediction for {case_place(case_id)}"))
        else:
            given.by_case[case_id], given.places[case_id] = row, place
    return given


def violations_in(given: FilePredictions, cases: Iterable[ForecastCase]) -> list[FileViolation]:
    return [
        FileViolation(case_id=case.case_id, kind=kind, action=forecast.action)
        for case in cases
        if isinstance(prediction := given.by_case.get(case.case_id), dict)
        for forecast in [interpret(prediction, case)]
        for kind in forecast.violations
    ]


def prediction_problems(
    given: FilePredictions, checked: Checked, split: Split, path: Path
) -> list[Problem]:
    faults = [*given.faults, *(() if given.is_partial else _faults(given, checked, split))]
    return [
        Problem(kind=INVALID, place=place, cause=cause, file=str(path)) for place, cause in faults
    ]


def _faults(given: FilePredictions, checked: Checked, split: Split) -> Iterator[tuple[str, str]]:
    cases = {case.case_id: case for case in checked.suite.cases}
    excused = {case_id for problem in checked.problems for case_id in problem.cases}
    invalid = [problem for problem in checked.problems if problem.kind == INVALID]
    unreadable = {case_id for problem in invalid for case_id in problem.cases}
    spelt = {case_id.casefold(): case_id for case_id in cases}
    attempts: list[tuple[str, ForecastCase, tuple[str, ...]]] = []
    for case_id, prediction in given.by_case.items():
        place = ", ".join(filter(None, (given.places.get(case_id), case_place(case_id))))
        case = cases.get(case_id)
        if case is None or case.split != split:
            if case_id not in excused:
                where = f"is in {case.split}, not {split}" if case else "is not in the suite"
                if not case and (meant := spelt.get(case_id.casefold())):
                    where += f", which spells it {meant!r}"
                yield place, f"an extra prediction: the case {where}"
        elif not isinstance(prediction, dict):
            yield place, "must be an object"
        elif not case.quarantined and case_id not in unreadable:
            forecast = interpret(prediction, case)
            for path, cause in forecast.faults:
                yield ", ".join(filter(None, (place, path))), cause
            if forecast.attempted:
                attempts.append((place, case, forecast.attempted))
    offered = {part for _, _, attempted in attempts for part in attempted}
    for place, case, attempted in attempts:
        for part in parts_asked(case):
            if part in offered and part not in attempted:
                yield place, f"{part} is missing, though other cases have it"
    for case in checked.suite.in_split(split):
        if case.case_id not in given.by_case and case.case_id not in excused:
            yield case_place(case.case_id), "the prediction is missing"


def schema_of(name: Literal["suite", "predictions"]) -> Json:
    """The published JSON Schema, from the classes that read such a file."""
    schema = (SUITE if name == "suite" else TypeAdapter(Predictions)).json_schema()
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "required": sorted({"format", *schema["required"]}),
    }
