"""Holds the assignment against the record that `assign` keeps beside the plan."""

from datetime import date

from eba.core.errors import EbaError
from eba.trials.analysis.notes import Notes
from eba.trials.analysis.request import Request
from eba.trials.assignment.ledger import read_ledger
from eba.trials.assignment.rows import digest_of, read_rows
from eba.trials.plans.plan import TrialPlan


def check_assignment(
    request: Request, plan: TrialPlan | None, first: date | None, size: int, notes: Notes
) -> bool:
    """Whether the people and arms analysed are those of the last wave that `assign` wrote."""
    draws = [d for d in read_ledger(request.plan).draws if d.waves] if request.plan else []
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
        rows = read_rows(request.assignment or request.file, plan)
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
