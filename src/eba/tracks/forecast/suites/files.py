"""Reads and writes suites: EBA's own format, and that of EBA-v0."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, TypeAdapter, ValidationError, model_validator
from pydantic.dataclasses import dataclass

from eba.core.errors import EbaError
from eba.core.limits import LARGEST_SUITE, MOST_CASES
from eba.files.documents import read_json
from eba.files.overwriting import matching
from eba.files.validation import faults_in
from eba.files.writing import with_list
from eba.tracks.forecast.suites.problems import INVALID, Problem, case_place
from eba.tracks.forecast.suites.suite import (
    FORMAT,
    NO_ACTION,
    Action,
    Amount,
    Answers,
    Day,
    Distribution,
    Event,
    ForecastCase,
    Name,
    Number,
    Share,
    Split,
    Suite,
    Words,
)

LARGEST_FILE = LARGEST_SUITE
BUNDLED = ("fictional", "trials", "surveys")

_CHECKED_FIELDS = {
    *("case_id", "group_id", "domain", "split", "text", "features", "series", "aliases", "rights"),
    *("source_published_at", "knowledge_cutoff", "outcome_observed_at", "quarantined"),
}

CASE, SUITE = TypeAdapter(ForecastCase), TypeAdapter(Suite)
is_suite = matching(rb'\A\{"format": \d+, "name": .*"cases": \[')
"""As `suite_text` writes one."""


def locate(name: str | Path) -> Path:
    """A bundled suite's name outranks a file's, which `./` tells apart."""
    if isinstance(name, str) and name in BUNDLED:
        return Path(__file__).parents[1] / "bundled" / f"{name}.json"
    if not Path(name).exists():
        remedy = f"Name a suite's file, or a bundled suite: {', '.join(BUNDLED)}."
        raise EbaError("does not exist", file=name, remedy=remedy)
    return Path(name)


def read_suite(path: Path) -> tuple[Suite | None, list[Problem]]:
    """The suite of the cases that can be read, if any can, and why the others cannot."""
    try:
        document = read_json(path, limit=LARGEST_FILE, allow_nan=True)
    except EbaError as error:
        if error.place == "line 1, column 1" or path.suffix.lower() != ".json":
            error.remedy = "A suite is JSON. To make one from a table, use eba forecast build."
        raise
    return suite_in(document, path)


def suite_in(document: Any, path: Path) -> tuple[Suite | None, list[Problem]]:
    is_v0 = isinstance(document, list)
    if is_v0:
        document = {"format": FORMAT, "name": "EBA-v0", "version": "0", "cases": document}
    _check_outline(document, path)
    entries, problems = document.pop("cases"), list[Problem]()
    cases: dict[str, ForecastCase] = {}
    for index in range(len(entries)):
        # Each entry is let go once read, so that a large suite is not held twice.
        entry, entries[index] = entries[index], None
        named = isinstance(entry, dict) and isinstance(entry.get("case_id"), str)
        place = case_place(entry["case_id"]) if named else f"case number {index + 1}"
        try:
            case = _read_v0_case(entry) if is_v0 else CASE.validate_python(entry)
        except ValidationError as error:
            ids = (entry["case_id"].strip(),) if named else ()
            problems += _problems(error, place, path, ids)
            if named and (stand_in := _without_gold(entry)):
                cases.setdefault(stand_in.case_id, stand_in)
            continue
        if cases.setdefault(case.case_id, case) is not case:
            cause = f"case number {index + 1} has this id too"
            problems.append(Problem(kind=INVALID, place=place, cause=cause, file=str(path)))
    if not cases:
        return None, problems
    try:
        return SUITE.validate_python(
            {**document, "format": FORMAT, "cases": tuple(cases.values())}
        ), problems
    except ValidationError as error:
        return None, _problems(error, "the suite", path, ()) + problems


def suite_text(suite: Suite) -> str:
    return "".join(suite_pieces(suite))


def suite_pieces(suite: Suite) -> Iterator[str]:
    """JSON with one case a line and no defaults, so that equal suites are equal text."""
    head = SUITE.dump_python(suite, mode="json", exclude={"cases"}, exclude_none=True)
    cases = (CASE.dump_python(case, mode="json", exclude_defaults=True) for case in suite.cases)
    return with_list(head, "cases", cases)


def _without_gold(entry: dict[str, Any]) -> ForecastCase | None:
    """What can still be checked for leakage, of a case that is invalid and will not be scored."""
    kept = {key: value for key, value in entry.items() if key in _CHECKED_FIELDS}
    event = {"happened": False, "text": f"of {entry['case_id']}"}
    try:
        return CASE.validate_python({**kept, "origin": "synthetic", "event": event})
    except ValidationError:
        return None


def _check_outline(document: Any, path: Path) -> None:
    remedy = "Make a suite with eba forecast build, or see eba forecast schema suite."
    if not isinstance(document, dict) or not isinstance(document.get("cases"), list):
        raise EbaError("is not a suite: it has no list of cases", file=path, remedy=remedy)
    version = document.get("format")
    if isinstance(version, bool) or version != FORMAT:
        raise EbaError(
            f"has format {json.dumps(version)[:20]}, and this EBA reads format {FORMAT}",
            file=path,
            remedy=f'Add "format": {FORMAT}, or upgrade EBA if a newer one wrote it.',
        )
    if len(document["cases"]) > MOST_CASES:
        cause = f"has more cases than the limit of {MOST_CASES:,}"
        raise EbaError(cause, file=path, remedy="Divide it into several suites.")
    if not document["cases"]:
        raise EbaError("has no cases", file=path, remedy=remedy)


def _problems(
    error: ValidationError, place: str, path: Path, ids: tuple[str, ...]
) -> list[Problem]:
    return [
        Problem(
            kind=INVALID,
            file=str(path),
            place=f"{place}, {field}" if field else place,
            cause=cause,
            cases=ids,
        )
        for field, cause in faults_in(error)
    ]


YES = "yes"
UNNAMED_ACTION = "THE_ACTION"
"""Carries the effect of a case in which no action is allowed."""


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="ignore"))
class _V0Case:
    """A case of EBA-v0. It has one unnamed effect, and the share of yes is its probability."""

    case_id: Name
    group_id: Name
    domain: Name
    split: Split
    text: Words = ""
    source_published_at: Day
    knowledge_cutoff: Day
    outcome_observed_at: Day
    observed_distribution: Distribution
    observed_binary: Share
    oracle_effect: Number
    oracle_harm: Amount
    oracle_cost: Amount
    rights: Words | None = None
    allowed_actions: tuple[Name, ...] = ()

    @model_validator(mode="after")
    def _is_yes_or_no(self) -> Self:
        if self.observed_binary not in (0, 1):
            raise ValueError("observed_binary must be 0 or 1")
        if YES not in self.observed_distribution:
            raise ValueError(f"observed_distribution needs the option {YES!r}")
        return self


_V0_CASE = TypeAdapter(_V0Case)


def _read_v0_case(entry: object) -> ForecastCase:
    old = _V0_CASE.validate_python(entry)
    action = Action(effect=old.oracle_effect, harm=old.oracle_harm, cost=old.oracle_cost)
    names = [name for name in old.allowed_actions if name != NO_ACTION] or [UNNAMED_ACTION]
    return ForecastCase(
        case_id=old.case_id,
        group_id=old.group_id,
        domain=old.domain,
        split=old.split,
        origin="synthetic",
        text=old.text,
        source_published_at=old.source_published_at,
        knowledge_cutoff=old.knowledge_cutoff,
        outcome_observed_at=old.outcome_observed_at,
        rights=old.rights,
        answers=Answers(shares=old.observed_distribution),
        event=Event(happened=bool(old.observed_binary), option=YES),
        actions=dict.fromkeys(names, action),
        allowed_actions=old.allowed_actions,
    )
