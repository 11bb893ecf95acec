"""The monthly chance of each flow. The simulation and every projection of it use this alone."""

from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.layout import BITS, SURE, Table
from eba.worlds.kernel import kernel

FIRST_WINTER, WINTER_MONTHS = 7, 5
"""In months since the first decision."""


@kernel
def is_winter(month: int) -> bool:
    return (month - FIRST_WINTER) % 12 < WINTER_MONTHS


@kernel
def modifier(
    terms: Table,
    term: int,
    group: int,
    month: int,
    conditions: Table,
    shares: Table,
    doses: Table,
    ages: Table,
) -> int:
    kind, which, driver = terms[term, at.DRIVER], terms[term, at.DRIVEN_BY], 0
    if kind == at.GROUP_SHARE:
        driver = shares[group, which]
    elif kind == at.OVERALL_SHARE:
        for each in range(at.GROUPS):
            driver += shares[each, which] // at.GROUPS
    elif kind == at.WINTER:
        driver = SURE * is_winter(month)
    elif kind == at.AGE:
        driver = SURE * ages[which, group]
    elif kind == at.OTHER_GROUPS:
        for each in range(at.GROUPS):
            driver += SURE * (each != group and doses[which, each] == SURE)
    elif kind == at.IN_FORCE:
        driver = doses[which, group]
    elif kind == at.CONDITION:
        driver = SURE * conditions[which] // at.CONDITION_STEPS
    return int(terms[term, at.CONSTANT] + (terms[term, at.SLOPE] * driver >> BITS))


@kernel
def add_terms(
    terms: Table,
    month: int,
    conditions: Table,
    sizes: Table,
    shares: Table,
    doses: Table,
    ages: Table,
    chances: Table,
) -> None:
    """Fills `chances`, by group and flow, with sums that are still to be limited."""
    for group in range(at.GROUPS):
        for flow in range(chances.shape[1]):
            chances[group, flow] = 0
    for term in range(len(terms)):
        programme, flow = terms[term, at.PROGRAMME], terms[term, at.FLOW]
        for group in range(at.GROUPS):
            dose = SURE if programme == at.NONE else doses[programme, group]
            if dose:
                if terms[term, at.DRIVER] != at.STEADY:
                    dose = (
                        dose * modifier(terms, term, group, month, conditions, shares, doses, ages)
                        >> BITS
                    )
                chances[group, flow] += sizes[term, group] * dose >> BITS


@kernel
def limit(flows: Table, chances: Table) -> None:
    """None is under its floor, and those that leave one state add up to `SURE` at most."""
    for group in range(at.GROUPS):
        left = SURE
        for flow in range(len(flows)):
            if flow and flows[flow, at.SOURCE] != flows[flow - 1, at.SOURCE]:
                left = SURE
            chances[group, flow] = min(left, max(flows[flow, at.FLOOR], chances[group, flow]))
            left -= chances[group, flow]


@kernel
def set_audience(programmes: Table, doses: Table, programme: int, audience: int) -> int:
    """`audience` has a bit for each group. Returns what setting up costs."""
    cost = 0
    for group in range(at.GROUPS):
        if audience >> group & 1:
            cost += programmes[programme, at.SET_UP] * (doses[programme, group] < SURE)
            doses[programme, group] = SURE
        elif not programmes[programme, at.PERMANENT]:
            doses[programme, group] = 0
    return int(cost)


@kernel
def run_programmes(programmes: Table, doses: Table, ages: Table) -> int:
    """Ages them by a month, and returns what it costs."""
    cost = 0
    for programme in range(len(programmes)):
        for group in range(at.GROUPS):
            runs = doses[programme, group] == SURE
            cost += programmes[programme, at.MONTHLY] * runs
            ages[programme, group] = max(
                0, min(at.LONGEST_AGE, ages[programme, group] + 2 * runs - 1)
            )
    return int(cost)
