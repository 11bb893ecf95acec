"""Planning, registering, assigning and analysing a trial."""

import datetime
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from eba.api.arguments import File, checked, filled, listed, path_of, public
from eba.api.results import Result
from eba.api.tables import Table, as_file
from eba.core.errors import EbaError
from eba.files.cells import DateOrder, DecimalMark
from eba.files.writing import write_json, write_text
from eba.runs.overwriting import refuse_a_runs_folder
from eba.trials.analysis.analysing import analyse
from eba.trials.analysis.request import Flags, Request
from eba.trials.assignment import assigning, document
from eba.trials.claims.concluding import conclude, without_data
from eba.trials.plans import commands
from eba.trials.plans.registration import standing_of
from eba.trials.reporting.document import as_document


@public
def plan_trial(plan: File, *, new: bool = False) -> Result:
    """Check a plan, and give its power and sample size. `new` writes an example to start from."""
    return Result(*commands.plan(Path(plan), new))


@public
def register_trial(
    plan: File,
    *,
    amend: str | None = None,
    registry: str | None = None,
    id: str | None = None,
    date: str | datetime.date | None = None,
) -> Result:
    """Freeze a plan by its hash, amend it, or note its outside registration."""
    day = None if date is None else str(date)
    return Result(
        *commands.register(Path(plan), amend, registry, checked("id", str | None, id), day)
    )


@public
def assign_trial(
    people: Table,
    *,
    plan: File,
    out: File,
    seed: str | int | None = None,
    assigner: Literal["eba", "growthbook"] | None = None,
    last_wave: File | None = None,
    exposures: Table = None,
    experiment: str | None = None,
    set_aside_mixed: bool = False,
    dates: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Result:
    """Assign consenting people to the plan's arms, and write the table to `out`."""
    with ExitStack() as files:
        request = filled(
            assigning.Request,
            people=files.enter_context(as_file(people, "people")),
            plan=Path(plan),
            out=Path(out),
            seed=seed,
            assigner=assigner,
            after=path_of(last_wave),
            exposures=_file(files, exposures, "exposures"),
            experiment=experiment,
            set_aside_mixed=set_aside_mixed,
            dates=dates,
            decimal=decimal,
            sheet=sheet,
        )
        result = assigning.assign(request)
    return Result(result, document.as_document(result))


@public
def analyze_trial(
    table: Table = None,
    *,
    plan: File | None = None,
    assignment: Table = None,
    origin: Literal["real", "synthetic"] | None = None,
    explore: bool = False,
    receipt: File | Sequence[File] = (),
    replicates: File | Sequence[File] = (),
    population_differs: str | None = None,
    decimal: DecimalMark | None = None,
    dates: DateOrder | None = None,
    sheet: str | None = None,
    out: File | None = None,
    **flags: Any,
) -> Result:
    """Estimate a trial's effects. `flags`, such as `outcome` and `arm`, stand in for a plan."""
    refuse_a_runs_folder(folder := path_of(out))
    checked("interim", Annotated[int, Field(ge=1)] | None, flags.get("interim"))
    plan, stated = path_of(plan), filled(Flags, **flags)
    receipts, repeated = ([Path(each) for each in listed(of)] for of in (receipt, replicates))
    if table is not None:
        with ExitStack() as files:
            request = filled(
                Request,
                file=_file(files, table, "table"),
                plan=plan,
                flags=stated,
                assignment=_file(files, assignment, "assignment"),
                origin=origin,
                explore=explore,
                decimal=decimal,
                sheet=sheet,
                dates=dates,
            )
            analysis = analyse(request)
    elif plan and receipts and not (stated.given or origin or explore) and assignment is None:
        analysis = without_data(standing_of(plan))
    else:
        remedy = "Give it. With no outcomes yet, give plan= and receipt= alone."
        raise EbaError("the table of outcomes is missing", remedy=remedy)
    result = conclude(analysis, receipts, repeated, population_differs)
    shown, notes = as_document(result), []
    if folder := folder or (plan and plan.with_name(f"{plan.stem}-results")):
        from eba.report.page import as_html

        write_text(folder / "report.html", as_html(shown))
        write_json(folder / "claim.json", result)
        notes = [f"Wrote claim.json and report.html in {folder}"]
    # Dropout is part of a trial's result, and no second call could mend it.
    arms = (result.get("flow") or {}).get("arms", ())
    lost = table is None or any(arm["missing_outcome"] or arm["withdrawn"] for arm in arms)
    return Result(result, shown, notes, complete=not lost, accepted=True)


def _file(files: ExitStack, table: Table, argument: str) -> Path | None:
    return None if table is None else files.enter_context(as_file(table, argument))
