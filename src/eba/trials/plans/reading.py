"""Reads a plan, and lists all its faults at once."""

import re
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.files.documents import read_toml
from eba.files.validation import faults_in
from eba.files.versions import unless_later
from eba.trials.plans.contradictions import contradictions
from eba.trials.plans.plan import TrialPlan


def read_plan(path: Path) -> TrialPlan:
    return plan_from(unless_later(read_toml(path), path), path)


def plan_from(document: Json, path: Path) -> TrialPlan:
    try:
        plan = TrialPlan.model_validate(document)
        faults = list(contradictions(plan))
    except ValidationError as invalid:
        unreadable = {str(fault["loc"][0]) for fault in invalid.errors() if fault["loc"]}
        plan = _readable_part(document, unreadable)
        faults = [*faults_in(invalid), *contradictions(plan, unreadable)]
    if not faults:
        return plan
    (place, cause), *others = ((counted_from_one(place), cause) for place, cause in faults)
    remedy = "Mend the plan. `eba trial plan OTHER.toml --new` writes an example of every field."
    error = EbaError(cause, file=path, place=place, remedy=remedy)
    error.details = [f"{place}: {cause}" for place, cause in others]
    raise error


def counted_from_one(place: str) -> str:
    """arms.0.name is arms[1].name to someone who counts the tables in a file."""
    return re.sub(r"\.(\d+)(?=\.|$)", lambda index: f"[{int(index[1]) + 1}]", place)


def _readable_part(document: Json, unreadable: set[str]) -> TrialPlan:
    sections = {
        name: TypeAdapter(field.rebuild_annotation()).validate_python(document[name])
        for name, field in TrialPlan.model_fields.items()
        if name in document and name not in unreadable
    }
    return TrialPlan.model_construct(**sections)
