"""Planning, registering, assigning and analysing a trial."""

import datetime
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from eba.api.arguments import (
    File,
    Names,
    Values,
    by_column,
    checked,
    filled,
    flags_from,
    listed,
    path_of,
    paths_of,
    public,
)
from eba.commands.results import Result
from eba.files.cells import DateOrder, DecimalMark
from eba.files.frames import Table, as_file
from eba.files.missing_codes import Limits
from eba.trials.assignment import assign, report
from eba.trials.claiming import Order, claim
from eba.trials.options import Flags
from eba.trials.plans import review


@public
def plan_trial(plan: File, *, new: bool = False) -> Result:
    """Check a plan, and give its power and sample size. `new` writes an example to start from."""
    return Result(*review.plan(Path(plan), new))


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
    return Result(*review.register(Path(plan), amend, registry, checked("id", str | None, id), day))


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
    missing: Values = (),
    real: Values = (),
    dates: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Result:
    """Assign consenting people to the plan's arms, and write the table to `out`."""
    with ExitStack() as files:
        request = filled(
            assign.Request,
            people=files.enter_context(as_file(people, "people")),
            plan=Path(plan),
            out=Path(out),
            seed=seed,
            assigner=assigner,
            after=path_of(last_wave),
            exposures=_file(files, exposures, "exposures"),
            experiment=experiment,
            set_aside_mixed=set_aside_mixed,
            missing=by_column(missing),
            real=by_column(real),
            dates=dates,
            decimal=decimal,
            sheet=sheet,
            encoding=encoding,
        )
        result = assign.assign(request)
    return Result(result, report.as_document(result))


@public
@flags_from(Flags)
def analyze_trial(
    table: Table = None,
    *,
    plan: File | None = None,
    assignment: Table = None,
    origin: Literal["observed", "synthetic"] | None = None,
    explore: bool = False,
    receipt: File | Sequence[File] = (),
    replicates: File | Sequence[File] = (),
    population_differs: str | None = None,
    decimal: DecimalMark | None = None,
    dates: DateOrder | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    out: File | None = None,
    missing: Values = (),
    real: Values = (),
    limits: Limits | Mapping[str, Limits] | Names = (),
    **flags: Any,
) -> Result:
    """Estimate a trial's effects. `outcome`, `arm` and the like stand in for a plan."""
    checked("interim", Annotated[int, Field(ge=1)] | None, flags.get("interim"))
    flags |= {"missing": by_column(missing), "real": by_column(real), "limits": _ranges(limits)}
    with ExitStack() as files:
        order = filled(
            Order,
            flags=filled(Flags, **flags),
            file=_file(files, table, "table"),
            plan=path_of(plan),
            assignment=_file(files, assignment, "assignment"),
            origin=origin,
            explore=explore,
            receipt=paths_of(receipt),
            replicates=paths_of(replicates),
            population_differs=population_differs,
            decimal=decimal,
            dates=dates,
            sheet=sheet,
            encoding=encoding,
            out=path_of(out),
        )
        claimed = claim(order)
    # Dropout is part of a trial's result, and no second call could mend it.
    arms = (claimed.result.get("flow") or {}).get("arms", ())
    lost = table is None or any(arm["missing_outcome"] or arm["withdrawn"] for arm in arms)
    return Result(claimed.result, claimed.document, claimed.notes, complete=not lost, accepted=True)


def _ranges(limits: Limits | Mapping[str, Limits] | Names) -> list[str]:
    """As --limits has them. A bare pair is the primary outcome's."""
    if isinstance(limits, Mapping):
        return [f"{column}={text}" for column, pair in limits.items() for text in _ranges(pair)]
    given = listed(limits)
    return given if all(isinstance(each, str) for each in given) else [":".join(map(str, given))]


def _file(files: ExitStack, table: Table, argument: str) -> Path | None:
    return None if table is None else files.enter_context(as_file(table, argument))
