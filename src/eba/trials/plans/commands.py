"""What starting, checking and registering a plan give."""

import shlex
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.hashing import Json
from eba.report.parts import Document, Section
from eba.trials.plans import registration
from eba.trials.plans.advice import doubts_about_power, gaps, late_registration
from eba.trials.plans.document import LOCAL_HASH, plan_document, registration_document
from eba.trials.plans.fields import as_day
from eba.trials.plans.record import record_path
from eba.trials.plans.sizing import sizing
from eba.trials.plans.template import write_template


def plan(path: Path, new: bool) -> tuple[Json, Document]:
    if new:
        write_template(path)
        said = f"Wrote an example. Edit it, then run: eba trial plan {shlex.quote(str(path))}"
        return {"format": 1, "file": str(path)}, Document("", [Section("", [], [said])])
    if not path.exists():
        raise EbaError("does not exist", file=path, remedy="Add --new to start a plan there.")

    standing = registration.standing_of(path)
    power = sizing(standing.plan)
    result = {
        "format": 1,
        **standing.to_json(),
        "content": standing.plan.to_json(),
        "power": power,
        "warnings": [*doubts_about_power(standing.plan, power), *gaps(standing.plan)],
    }
    return result, plan_document(standing.plan, result)


def register(
    path: Path, amend: str | None, registry: str | None, id: str | None, date: str | None
) -> tuple[Json, Document]:

    outside = None
    if registry is not None and id is not None and date is not None:
        try:
            outside = (registry, id, as_day(date))
        except ValueError as error:
            raise EbaError(
                f"--date {error}", remedy="Give the day that the registry shows."
            ) from error
    elif (registry, id, date) != (None, None, None):
        raise EbaError("--registry, --id and --date go together", remedy="Give all three.")
    standing, added = registration.register(path, amend, outside)
    version = "registration" if amend is None else "amendment"
    result = {
        "format": 1,
        **standing.to_json(),
        "outside_registrations": standing.outsides,
        "added": [version if entry.kind == "version" else entry.kind for entry in added],
        "record": str(record_path(path)),
        "limit": LOCAL_HASH,
        "warnings": [*late_registration(standing), *gaps(standing.plan)],
    }
    return result, registration_document(standing.plan, result)
