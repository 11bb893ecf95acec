"""`eba trial plan` and `eba trial register`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import AsJson
from eba.cli.output import show
from eba.core.errors import EbaError

Plan = Annotated[Path, Argument(metavar="PLAN", help="The plan, a TOML file.")]


def plan(
    path: Plan,
    new: Annotated[bool, Option("--new", help="Write a commented example to start from.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check a trial's plan, and give its power and sample size.

    Example: eba trial plan pilot.toml --new
    """
    if new:
        from eba.report.parts import Document, Section
        from eba.trials.plans.template import write_template

        write_template(path)
        said = f"Wrote an example. Edit it, then run: eba trial plan {shlex.quote(str(path))}"
        show({"format": 1, "file": str(path)}, Document("", [Section("", [], [said])]), as_json)
        return
    if not path.exists():
        raise EbaError("does not exist", file=path, remedy="Add --new to start a plan there.")

    from eba.trials.plans.advice import doubts_about_power, gaps
    from eba.trials.plans.document import plan_document
    from eba.trials.plans.registration import standing_of
    from eba.trials.plans.sizing import sizing

    standing = standing_of(path)
    power = sizing(standing.plan)
    result = {
        "format": 1,
        **standing.to_json(),
        "content": standing.plan.to_json(),
        "power": power,
        "warnings": [*doubts_about_power(standing.plan, power), *gaps(standing.plan)],
    }
    show(result, plan_document(standing.plan, result), as_json)


def register(
    path: Plan,
    amend: Annotated[
        str | None, Option(metavar="REASON", help="Record an edit to a registered plan.")
    ] = None,
    registry: Annotated[
        str | None, Option(metavar="NAME", help="An outside registry that holds this version.")
    ] = None,
    id: Annotated[str | None, Option("--id", metavar="ID", help="The trial's id there.")] = None,
    date: Annotated[
        str | None, Option("--date", metavar="DATE", help="The day it was registered there.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Freeze a plan by its hash, amend it, or note its outside registration.

    Example: eba trial register pilot.toml --registry OSF --id abc12 --date 2026-03-04
    """
    from eba.trials.plans import registration
    from eba.trials.plans.advice import gaps, late_registration
    from eba.trials.plans.document import LOCAL_HASH, registration_document
    from eba.trials.plans.fields import as_day
    from eba.trials.plans.record import record_path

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
    show(result, registration_document(standing.plan, result), as_json)
