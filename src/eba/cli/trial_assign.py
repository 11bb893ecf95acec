"""`eba trial assign`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from eba.cli.options import RESULT, AsJson, Dates, Decimal, Encoding, Missing, Real, Sheet, option
from eba.cli.output import show


def assign(
    people: Annotated[Path, Argument(help="A table with one row for each person.")],
    plan: Annotated[Path, Option(help="The trial's plan.")],
    out: Annotated[Path, option("FILE", "The table to write: .csv, .xlsx or .jsonl.", RESULT)],
    seed: Annotated[
        str | None,
        Option(metavar="TEXT", help="Default: a random one, which is stored beside the plan."),
    ] = None,
    assigner: Annotated[
        Literal["eba", "growthbook"] | None, Option(help="Who draws. Default: eba.")
    ] = None,
    last_wave: Annotated[
        Path | None, Option(help="The last wave's table, if it has been moved.")
    ] = None,
    exposures: Annotated[
        Path | None, Option(help="Draw nothing; take the arms from this GrowthBook export.")
    ] = None,
    experiment: Annotated[
        str | None, Option(metavar="KEY", help="The experiment, if the export has several.")
    ] = None,
    set_aside_mixed: Annotated[
        bool, Option("--set-aside-mixed", help="Leave out and count who saw several variations.")
    ] = False,
    dates: Dates = None,
    missing: Missing = None,
    real: Real = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Assign consenting people to the plan's arms. Run it again to add a later wave.

    Example: eba trial assign people.csv --plan pilot.toml --out arms.csv
    """
    from eba.trials.assignment import assign as assigning
    from eba.trials.assignment.report import as_document

    request = assigning.Request(
        people=people,
        plan=plan,
        out=out,
        seed=seed,
        assigner=assigner,
        after=last_wave,
        exposures=exposures,
        experiment=experiment,
        set_aside_mixed=set_aside_mixed,
        missing=missing or (),
        real=real or (),
        decimal=decimal,
        dates=dates,
        sheet=sheet,
        encoding=encoding,
    )
    result = assigning.assign(request)
    show(result, as_document(result), as_json)
