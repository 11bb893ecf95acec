"""A trial's codes for no answer and its limits, from the plan and from flags."""

import math
import re
from collections.abc import Collection, Iterator, Sequence

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.files.headers import folded
from eba.files.missing_codes import Limits, MissingCodes
from eba.files.tables import Table
from eba.trials.plans.plan import Outcome, Role, TrialPlan


def codes_of(
    plan: TrialPlan | None, missing: Sequence[str] = (), real: Sequence[str] = ()
) -> MissingCodes:
    """Flags may add to a plan's codes, since a plan is written before the data exist."""
    rules = plan.codes if plan else ()
    return MissingCodes(
        [*(f"{rule.column or ''}={value}" for rule in rules for value in rule.missing), *missing],
        [*(f"{rule.column or ''}={value}" for rule in rules for value in rule.real), *real],
    )


def unplanned_blanks(
    table: Table, planned: MissingCodes, given: MissingCodes, measured: Collection[str]
) -> Iterator[tuple[str, bool]]:
    """Each column in which flags emptied cells, and whether all of those looked like codes."""
    before, after = planned.blanked(table, measured), given.blanked(table, measured)
    for column in table.columns:
        emptied = before.column(column).text != after.column(column).text
        if emptied.any():
            for rows in planned.undeclared(before, column).values():
                emptied &= ~rows
            yield column, not emptied.any()


def with_limits(
    outcomes: list[tuple[Role, Outcome]], entries: Sequence[str]
) -> list[tuple[Role, Outcome]]:
    """Each entry is [COL=]LOW:HIGH. Without a column it is the primary outcome's."""
    names = [folded(outcome.column) for _, outcome in outcomes]
    limits: dict[str, Limits] = {}
    for entry in entries:
        column, _, written = entry.rpartition("=")
        name, given = folded(column) if column else names[0], _limits(entry, written)
        if name not in names:
            known = ", ".join(quoted(outcome.column) for _, outcome in outcomes)
            remedy = f"Limits belong to one of {known}."
            raise EbaError(f"{flag('limits')} {quoted(entry)} names no outcome", remedy=remedy)
        if outcomes[names.index(name)][1].kind == "yes_no" and given != (0, 1):
            raise EbaError(
                f"{flag('limits')} {quoted(entry)} is for a yes/no outcome", remedy="Omit it."
            )
        if limits.setdefault(name, given) != given:
            raise EbaError(f"{flag('limits')} is given twice for one outcome", remedy="Keep one.")
    return [
        (role, outcome.model_copy(update={"limits": limits.get(name)}))
        for name, (role, outcome) in zip(names, outcomes, strict=True)
    ]


def _limits(entry: str, written: str) -> Limits:
    try:
        low, high = map(float, re.split(r":|\.\.", written))
    except ValueError:
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        remedy = "Write the lowest and highest possible value, as in 1:5 or spent=0:10000."
        raise EbaError(f"{flag('limits')} {quoted(entry)} is not LOW:HIGH", remedy=remedy)
    return low, high
