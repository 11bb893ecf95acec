"""Which arm each row is in."""

from dataclasses import dataclass, replace

import numpy as np

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.trials.analysis.setup import Setup
from eba.trials.estimation.sample import Codes, Mask
from eba.trials.plans.plan import NO_ACTION, TrialPlan
from eba.trials.tables.categories import BLANK, Categories, marks_several_variants
from eba.trials.tables.columns import Columns, is_safe_to_quote, listing

MOST_ARMS = 20


@dataclass(frozen=True)
class Arms:
    codes: Codes
    """0 is NO_ACTION, and BLANK no arm."""
    names: list[str]
    shares: list[float] | None
    """Each arm's probability of assignment, if it is known."""


def saw_several_variants(found: Categories) -> Mask:
    markers = [code for code, label in enumerate(found.labels) if marks_several_variants(label)]
    return np.isin(found.codes, markers)


def read_arms(columns: Columns, found: Categories, setup: Setup) -> Arms:
    if setup.plan:
        return _planned(columns, found, setup, setup.plan)
    return _observed(columns, found, setup)


def _planned(columns: Columns, found: Categories, setup: Setup, plan: TrialPlan) -> Arms:
    column, arms = setup.design.arm, list(zip(plan.ordered_arms, plan.probabilities, strict=True))
    if any(rule.column == column for rule in plan.filters):
        kept = [pair for pair in arms[1:] if found.find(pair[0].value)]
        arms = [arms[0], *(kept or arms[1:])]
    arm_of = np.full(len(found.labels) + 1, BLANK)
    for spelling in ("name", "value"):
        for number, (arm, _) in enumerate(arms):
            arm_of[found.find(getattr(arm, spelling))] = number
    is_unknown = (arm_of[found.codes] == BLANK) & (found.codes != BLANK)
    if is_unknown.any():
        first = found.codes[is_unknown.argmax()]
        is_safe = is_safe_to_quote(found, first, setup.small_cell)
        label = f" {quoted(found.labels[first])}" if is_safe else ""
        known = ", ".join(quoted(arm.value) for arm, _ in arms)
        cause = f"unknown arm{label}: the plan has {known}"
        columns.refuse(column, is_unknown, cause, "Correct the cell, or amend the plan.")
    total = sum(share for _, share in arms)
    return Arms(arm_of[found.codes], [arm.name for arm, _ in arms], [s / total for _, s in arms])


def _observed(columns: Columns, found: Categories, setup: Setup) -> Arms:
    column, counts = setup.design.arm, found.counts
    if not found.labels:
        return Arms(found.codes, [NO_ACTION, "any action"], None)
    if len(counts) > MOST_ARMS or (len(counts) > 2 and counts.max() == 1):
        cause = "has too many different values to be the arm, and may hold ids"
        raise columns.error(
            column, cause, f"Give {flag('arm')} the column of what each person was assigned."
        )
    control = found.find(setup.control)
    if not control:
        cause = f"unknown arm: no row has the value given as {flag('control')}{listing(found)}"
        raise columns.error(column, cause, f"Give {flag('control')} as it is written in the data.")
    others = [code for code in range(len(counts)) if code not in control]
    if not others:
        cause = "every row is in the control arm, so there is nothing to compare"
        raise columns.error(column, cause, f"Check {flag('arm')} and {flag('where')}.")
    if len(others) > 1:
        named = columns.codes.with_real(found.labels[code] for code in control)
        replace(columns, codes=named).check_labels(column)
        # A rare label is probably a typing error. It could be an id, so it is not quoted.
        rare = [code for code in others if counts[code] < setup.small_cell]
        columns.refuse(
            column,
            np.isin(found.codes, rare),
            f"unknown arm: fewer than {setup.small_cell} rows have this value",
            f"Correct the cell, or choose the arms with {flag('where', placeholder='COL=A|B')}.",
        )
    arm_of = np.full(len(counts) + 1, BLANK)
    arm_of[control], arm_of[others] = 0, range(1, len(others) + 1)
    names = [found.labels[code] if counts[code] > 1 else "the other arm" for code in others]
    return Arms(arm_of[found.codes], [NO_ACTION, *names], _shares(found, others, setup))


def _shares(found: Categories, others: list[int], setup: Setup) -> list[float] | None:
    if not setup.shares:
        return None
    given = {
        code: share
        for value, share in setup.shares.items()
        for code in (found.find(value) if value else others)
    }
    shares = [given.get(code, 0.0) for code in others]
    if not all(shares) or sum(shares) >= 1:
        raise EbaError(
            f"{flag('expected_share')} must give a share to every arm but the control, "
            "and leave it some",
            remedy="Write 0.5, or ARM=0.25 for each arm but the control.",
        )
    return [1 - sum(shares), *shares]
