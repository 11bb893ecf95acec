"""How the people of a hard world move between states from month to month."""

import numpy as np

from eba.worlds.draws import draw
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.chances import add_terms, limit, run_programmes
from eba.worlds.hard.kernels.layout import BITS, SURE, Rules, Table
from eba.worlds.kernel import kernel
from eba.worlds.state import Luck


@kernel
def normal(luck: Luck, purpose: int, tick: int, entity: int) -> int:
    """A standard normal draw times `SURE`, near enough: the sum of three uniform ones."""
    total = 0
    for part in range(3):
        total += draw(luck, purpose, tick, 3 * entity + part, 2 * SURE + 1)
    return total - 3 * SURE


@kernel
def normals(luck: Luck, purpose: int, tick: int, rows: int, columns: int) -> Table:
    draws = np.empty(rows * columns, np.int64)
    for entity in range(len(draws)):
        draws[entity] = normal(luck, purpose, tick, entity)
    return draws.reshape(rows, columns)


@kernel
def counts_of(people: Table) -> Table:
    """By group and state."""
    counts = np.zeros((at.GROUPS, at.STATES), np.int64)
    for who in range(at.PEOPLE):
        counts[who // at.GROUP_SIZE, people[who, at.STATE]] += 1
    return counts


@kernel
def shares_of(counts: Table) -> Table:
    return counts * SURE // at.GROUP_SIZE


@kernel
def _change_sizes(luck: Luck, rules: Rules, month: int, sizes: Table, troubles: Table) -> None:
    for term in range(len(rules.terms)):
        step = rules.terms[term, at.DRIFT]
        if step:
            kept = sizes[term, 0] * at.DRIFT_KEPT
            for group in range(at.GROUPS):
                sizes[term, group] = kept + step * normal(luck, at.FOR_DRIFT, month, term) >> BITS
    for trouble in range(len(troubles)):
        kind, now = rules.troubles[trouble], troubles[trouble]
        chance = kind[at.PASSES] if now[at.IS_ACTIVE] else now[at.RISK]
        if draw(luck, at.FOR_TROUBLE, month, trouble, SURE) >= chance:
            continue
        now[at.IS_ACTIVE], now[at.CHANGED_IN] = 1 - now[at.IS_ACTIVE], month
        if now[at.IS_ACTIVE]:
            now[at.STRUCK] = 1 << draw(luck, at.FOR_REACH, month, 8 * trouble + 7, at.GROUPS)
        for group in range(at.GROUPS):
            entity, size = 8 * trouble + group, 0
            if now[at.IS_ACTIVE]:
                if draw(luck, at.FOR_REACH, month, entity, SURE) < kind[at.REACH]:
                    now[at.STRUCK] |= 1 << group
                width = kind[at.MOST] - kind[at.LEAST] + 1
                size = kind[at.LEAST] + draw(luck, at.FOR_SIZE, month, entity, width)
            sizes[kind[at.TERM], group] = size * (now[at.STRUCK] >> group & 1)


@kernel
def _groups_on_trial(month: int, pilot: Table) -> int:
    return int(pilot[at.PILOT_GROUPS] * (month - pilot[at.BEGAN_IN] < at.PILOT_MONTHS))


@kernel
def _chances_by_arm(
    rules: Rules,
    month: int,
    conditions: Table,
    sizes: Table,
    shares: Table,
    doses: Table,
    ages: Table,
    pilot: Table,
) -> Table:
    flows, terms = rules.flows, rules.terms
    chances = np.empty((2, at.GROUPS, len(flows)), np.int64)
    add_terms(terms, month, conditions, sizes, shares, doses, ages, chances[at.CONTROL])
    limit(flows, chances[at.CONTROL])
    if _groups_on_trial(month, pilot):
        given = doses.copy()
        for group in range(at.GROUPS):
            # Just under a full dose, since a pilot is too small to thin out the staff.
            given[pilot[at.PILOTED], group] = max(doses[pilot[at.PILOTED], group], SURE - 1)
        add_terms(terms, month, conditions, sizes, shares, given, ages, chances[at.TREATED])
        limit(flows, chances[at.TREATED])
    return chances


@kernel
def _move_people(
    luck: Luck,
    flows: Table,
    office: Table,
    people: Table,
    chances: Table,
    pilot: Table,
    tallies: Table,
    counts: Table,
) -> None:
    month = office[at.MONTH]
    on_trial = _groups_on_trial(month, pilot)
    first, leaving = np.zeros(at.STATES + 1, np.int64), np.zeros((at.GROUPS, at.STATES), np.int64)
    for flow in range(len(flows)):
        first[flows[flow, at.SOURCE] + 1 :] = flow + 1
        for group in range(at.GROUPS):
            leaving[group, flows[flow, at.SOURCE]] += chances[at.CONTROL, group, flow]
    for group in range(at.GROUPS):
        for who in range(group * at.GROUP_SIZE, (group + 1) * at.GROUP_SIZE):
            state, roll = people[who, at.STATE], draw(luck, at.FOR_MOVE, month, who, SURE)
            is_enrolled = on_trial >> group & people[who, at.CONSENTS]
            # Most people stay where they are, and are passed over quickly.
            if is_enrolled or roll < leaving[group, state]:
                arm = draw(luck, at.FOR_ARM, pilot[at.BEGAN_IN], who, 2) if is_enrolled else 0
                for flow in range(first[state], first[state + 1]):
                    moves = 0 <= roll < chances[arm, group, flow]
                    roll -= chances[arm, group, flow]
                    if moves:
                        people[who, at.STATE] = flows[flow, at.DESTINATION]
                        counts[group, state] -= 1
                        counts[group, flows[flow, at.DESTINATION]] += 1
                        office[at.TEMPTING] += flows[flow, at.FLOW_TEMPTS]
                        office[at.LOST_PEOPLE] += flows[flow, at.DESTINATION] == at.LOST
                    if is_enrolled:
                        tallies[group, flow, arm, at.MOVED] += moves
                        tallies[group, flow, arm, at.AT_RISK] += 1
            people[who, at.MONTHS_WELL] += people[who, at.STATE] == at.WELL
        office[at.WELL_MONTHS] += counts[group, at.WELL]


@kernel
def pass_months(
    luck: Luck,
    rules: Rules,
    months: int,
    office: Table,
    people: Table,
    sizes: Table,
    troubles: Table,
    doses: Table,
    ages: Table,
    pilot: Table,
    tallies: Table,
    conditions: Table,
) -> None:
    counts = counts_of(people)
    for _ in range(months):
        month = office[at.MONTH]
        for each in range(at.CONDITIONS):
            drawn = normal(luck, at.FOR_CONDITION, month, each)
            conditions[each] = at.CONDITION_STEPS * drawn + SURE // 2 >> BITS
        chances = _chances_by_arm(
            rules, month, conditions, sizes, shares_of(counts), doses, ages, pilot
        )
        _move_people(luck, rules.flows, office, people, chances, pilot, tallies, counts)
        office[at.SPENT] += run_programmes(rules.programmes, doses, ages)
        for programme in range(len(doses)):
            for group in range(at.GROUPS):
                runs = doses[programme, group] == SURE
                office[at.TEMPTING] += rules.programmes[programme, at.PROGRAMME_TEMPTS] * runs
        # Last, so that news of a trouble comes before its first effects.
        _change_sizes(luck, rules, month, sizes, troubles)
        office[at.MONTH] = month + 1
