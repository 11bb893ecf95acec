"""Checks the data against the plan's columns, dates and size, and against the recorded draw."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np

from eba.core.errors import EbaError
from eba.files.decoding import quoted
from eba.trials.analysis.data import named_columns
from eba.trials.analysis.outcomes import MeasuredOutcome
from eba.trials.analysis.participants import Participants
from eba.trials.analysis.setup import Notes, Setup
from eba.trials.assignment.draws import read_record
from eba.trials.assignment.tables import digest_of, read_rows
from eba.trials.options import AnalyzeOptions
from eba.trials.plans.plan import TrialPlan

FAR_FROM_PLANNED = 0.1
"""As a share of the planned size."""


@dataclass(frozen=True)
class Dates:
    first_assignment: date | None
    first_assignment_from: Literal["data", "plan"] | None
    last_outcome: date | None


def check_dates(
    people: Participants, outcomes: list[MeasuredOutcome], setup: Setup, notes: Notes
) -> Dates:
    design, plan, columns = setup.design, setup.plan, people.usable
    planned = design.first_assignment
    assigned = np.full(len(columns), planned or "NaT", dtype="datetime64[D]")
    first = None
    if design.assigned_on and design.assigned_on in columns:
        days = people.columns.days(design.assigned_on)
        is_dated = ~np.isnat(days)
        first = days[is_dated].min().item() if is_dated.any() else None
        assigned = np.where(is_dated, days, assigned)
        if count := int((~is_dated & ~people.withdrawn).sum()):
            undated = notes.count(count, of=int((~people.withdrawn).sum()))
            notes.depart(f"Rows have no date of assignment: {undated}.")
    if first and planned and first < planned:
        notes.depart(f"Assignment began before {planned}, the plan's first day for it.")

    ends = []
    for each in outcomes:
        column, name = each.outcome.measured_on, quoted(each.outcome.name)
        if column is None or column not in columns:
            continue
        primary = each.role != "secondary"
        days, is_seen = columns.days(column), ~np.isnan(each.sample.outcome)
        columns.refuse(
            column,
            is_seen & (days < assigned),
            "the outcome is dated before assignment, so the action cannot have caused it",
            "Correct the date. A measurement from before assignment is a covariate.",
        )
        seen = int(is_seen.sum())
        if count := int((is_seen & np.isnat(days)).sum()):
            notes.depart(
                f"Observations of {name} have no date: {notes.count(count, seen)}.", primary=primary
            )
        days = days[is_seen & ~np.isnat(days)]
        ends += [days.max().item()] if len(days) else []
        if plan:
            start, end = np.datetime64(plan.window.start), np.datetime64(plan.window.end)
            if count := int(((days < start) | (days > end)).sum()):
                notes.depart(
                    f"Observations of {name} are dated outside the window, and are analysed all "
                    f"the same: {notes.count(count, seen)}.",
                    primary=primary,
                )
    source: Literal["data", "plan"] | None = "data" if first else "plan" if planned else None
    return Dates(first or planned, source, max(ends, default=None))


def note_departures(
    people: Participants, setup: Setup, dates: Dates, notes: Notes, *, all_consented: bool
) -> None:
    if setup.history is None:
        return
    core = replace(
        setup,
        design=setup.design.model_copy(update={"took": None}),
        outcomes=[pair for pair in setup.outcomes if pair[0] != "secondary"],
        subgroups=(),
    )
    for column in named_columns(setup):
        if column not in people.columns and not (all_consented and column == setup.consent):
            notes.depart(
                f"The plan names the column {quoted(column)}, which the data lack.",
                primary=column in named_columns(core),
            )
    began = dates.first_assignment or setup.history.content.window.start
    for amendment in setup.history.amendments:
        if amendment.day >= began:
            when = "assignment" if dates.first_assignment else "the window"
            notes.depart(
                f"The plan was amended on {amendment.day}, once {when} had begun "
                f"({amendment.reason}): {'; '.join(amendment.changes)}.",
                # The evidence level weighs an amendment by the fields that it changed.
                primary=False,
            )


def is_early(size: int, setup: Setup, is_synthetic: bool, notes: Notes) -> bool:
    """Whether the trial may have been stopped, or looked at, because of what it showed."""
    plan, planned = setup.plan, setup.analysis.planned_size
    is_open = plan is not None and not is_synthetic and date.today() < plan.window.end
    is_short = planned is not None and size < (1 - FAR_FROM_PLANNED) * planned
    if (
        planned
        and abs(size - planned) > FAR_FROM_PLANNED * planned
        and not setup.analysis.interim_looks
    ):
        # A share, because the exact size could give a suppressed count away.
        notes.depart(
            f"The sample is about {round(size / planned, 1):.0%} of the planned {planned:,}."
        )
    if (is_open or is_short) and not setup.analysis.interim_looks:
        why = "its window has not ended" if is_open else "it is short of its planned size"
        notes.depart(
            f"This analysis is not final: {why}, and the plan allows no interim looks. "
            "Its intervals are widened to hold at any look."
        )
    return is_open or is_short


def check_assignment(
    table: Path,
    request: AnalyzeOptions,
    plan: TrialPlan | None,
    first: date | None,
    size: int,
    notes: Notes,
) -> bool:
    """Whether the people and arms analysed are those of the last wave that `assign` wrote."""
    draws = [d for d in read_record(request.plan).draws if d.waves] if request.plan else []
    if plan is None or not draws:
        if request.assignment is None:
            notes.limit("With no table of the assignment, rows that were deleted go unseen.")
        else:
            notes.limit("EBA has no record of the draw, so the assignment is taken as given.")
        return False
    if len(draws) > 1:
        notes.depart(f"People were assigned with {len(draws)} seeds, so a draw could be picked.")
        notes.limit(notes.departures[-1])
    try:
        rows = read_rows(request.assignment or table, plan)
    except EbaError:
        rows = []
    digest = digest_of(rows)
    draw = next((each for each in draws if each.waves[-1].digest == digest), None)
    if any(each.is_chosen for each in ([draw] if draw else draws)):
        notes.limit("The seed was chosen, so whoever knew it could foresee the arms.")
    if draw is None:
        notes.depart(
            "The people and arms were not shown to be those that `eba trial assign` drew. "
            "Give its last table, unchanged, with --assignment."
        )
        notes.limit("The recorded draw is not matched, so people may have been dropped or moved.")
        return False
    if first and first > (day := draw.waves[0].day):
        notes.depart(f"The first assignment is dated {first}, but was drawn on {day}.")
    if gone := len(rows) - size:
        said = f"People who passed the filters when drawn are now left out: {notes.count(gone)}."
        notes.depart(said)
        notes.limit(said)
    return not gone
