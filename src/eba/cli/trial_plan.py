"""`eba trial plan` and `eba trial register`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eba.cli.options import AsJson
from eba.cli.output import show

Plan = Annotated[Path, Argument(metavar="PLAN", help="The plan, a TOML file.")]


def plan(
    path: Plan,
    new: Annotated[bool, Option("--new", help="Write a commented example to start from.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check a trial's plan, and give its power and sample size.

    Example: eba trial plan pilot.toml --new
    """
    from eba.trials.plans import review

    show(*review.plan(path, new), as_json)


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
    from eba.trials.plans import review

    show(*review.register(path, amend, registry, id, date), as_json)
