"""The expected course of a hard world, as shares of its groups, and a search over decisions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.chances import add_terms, limit, run_programmes, set_audience
from eba.worlds.hard.kernels.layout import BITS, SURE, Rules, Table
from eba.worlds.kernel import kernel

DEPTH, BEAM = 3, 2
"""The search looks this many decisions ahead, and keeps this many sequences at each."""
WINDOW = 8
"""It takes it that a programme which sours will be stopped this many months from now."""
HOPELESS = -200
"""A programme whose best move loses more than this at once is not tried later in a sequence."""
AUDIENCES = 1 << at.GROUPS
"""A move is `programme * AUDIENCES + audience`, or `NONE`. The audience 0 stops a programme."""
SWING = 12
"""Conditions go round -1.2, 0 and 1.2, which have their variance. Floors make that matter."""
WORST = -SURE
NUDGE = SURE // 50
"""The step of a finite difference. It is wide, so that a chance at its floor has a slope."""

Floats = NDArray[np.float64]


class Outlook(NamedTuple):
    """All that a projection starts from, whether known or believed."""

    month: int
    shares: Table
    sizes: Table
    doses: Table
    ages: Table
    trends: Table
    """By term: the share of its size that is expected to last a month, and what is then added."""


@kernel
def flow_shares(flows: Table, chances: Table, shares: Table, after: Table) -> None:
    for group in range(at.GROUPS):
        for state in range(at.STATES):
            after[group, state] = shares[group, state]
        for flow in range(len(flows)):
            moved = shares[group, flows[flow, at.SOURCE]] * chances[group, flow] >> BITS
            after[group, flows[flow, at.SOURCE]] -= moved
            after[group, flows[flow, at.DESTINATION]] += moved


@kernel
def _live_terms(rules: Rules, start: Outlook, moves: Table) -> tuple[Table, Table, Table]:
    """Copies without the programmes that will not run, which are most."""
    live, count = np.empty(len(rules.terms), np.int64), 0
    for term in range(len(live)):
        programme = rules.terms[term, at.PROGRAMME]
        is_live = programme == at.NONE
        for group in range(at.GROUPS):
            is_live |= start.doses[programme, group] > 0
        for move in moves:
            is_live |= move // AUDIENCES == programme
        live[count] = term
        count += is_live
    # In loops, since numba's own indexing takes longer than the projection.
    terms, sizes = np.empty((count, at.DRIFT), np.int64), np.empty((count, at.GROUPS), np.int64)
    trends = np.empty((count, 2), np.int64)
    for row in range(count):
        for column in range(at.DRIFT):
            terms[row, column] = rules.terms[live[row], column]
        for group in range(at.GROUPS):
            sizes[row, group] = start.sizes[live[row], group]
        trends[row, 0], trends[row, 1] = start.trends[live[row], 0], start.trends[live[row], 1]
    return terms, sizes, trends


@kernel
def project(rules: Rules, start: Outlook, moves: Table, may_stop: bool) -> int:
    """The points expected from now to the end, after one of `moves` in each month."""
    flows, programmes = rules.flows, rules.programmes
    doses, ages = start.doses.copy(), start.ages.copy()
    terms, sizes, trends = _live_terms(rules, start, moves)
    shares, after = start.shares.copy(), start.shares.copy()
    chances = np.empty((at.GROUPS, len(flows)), np.int64)
    conditions = np.empty(at.CONDITIONS, np.int64)
    well = spent = 0
    for ahead in range(at.MONTHS - start.month):
        if ahead < len(moves) and moves[ahead] != at.NONE:
            move = moves[ahead]
            spent += set_audience(programmes, doses, move // AUDIENCES, move % AUDIENCES)
        if may_stop and ahead == WINDOW:
            for programme in range(len(programmes)):
                if programmes[programme, at.SOURS]:
                    set_audience(programmes, doses, programme, 0)
        for each in range(at.CONDITIONS):
            conditions[each] = SWING * ((ahead + each) % 3 - 1)
        add_terms(terms, start.month + ahead, conditions, sizes, shares, doses, ages, chances)
        limit(flows, chances)
        flow_shares(flows, chances, shares, after)
        spent += run_programmes(programmes, doses, ages)
        for group in range(at.GROUPS):
            well += after[group, at.WELL]
            for state in range(at.STATES):
                shares[group, state] = after[group, state]
        for term in range(len(terms)):
            if trends[term, 0] != SURE:
                for group in range(at.GROUPS):
                    kept = sizes[term, group] * trends[term, 0] >> BITS
                    sizes[term, group] = kept + trends[term, 1]
    for group in range(at.GROUPS):
        well -= at.LOST_WEIGHT * shares[group, at.LOST]
    return int((well * at.GROUP_SIZE >> BITS) - spent)


@kernel
def _audience_at(rules: Rules, start: Outlook, moves: Table, ahead: int, programme: int) -> int:
    """A programme's audience after the first `ahead` of `moves`."""
    doses, audience = start.doses.copy(), 0
    for move in moves[:ahead]:
        if move != at.NONE:
            set_audience(rules.programmes, doses, move // AUDIENCES, move % AUDIENCES)
    for group in range(at.GROUPS):
        audience |= (doses[programme, group] == SURE) << group
    return audience


@kernel
def _best_audience(
    rules: Rules, start: Outlook, moves: Table, ahead: int, programme: int, is_barred: bool
) -> int:
    """Puts the programme's best move at `moves[ahead]`, and returns the sequence's value.

    Groups are added or dropped one at a time, for as long as that helps.
    """
    present = audience = _audience_at(rules, start, moves, ahead, programme)
    best = WORST
    while True:
        base = audience
        for change in range(at.GROUPS + 1):
            tried = base ^ 1 << change if change < at.GROUPS else 0
            if tried != present and not (is_barred and tried) and (tried or base == present):
                moves[ahead] = programme * AUDIENCES + tried
                value = project(rules, start, moves, True)
                if value > best:
                    audience, best = tried, value
        moves[ahead] = programme * AUDIENCES + audience
        if audience == base:
            return best


@kernel
def search(rules: Rules, start: Outlook, barred: Table, least_gain: int) -> Table:
    """A beam search for the next moves. Each but a stop must add `least_gain`.

    `barred` marks the programmes that can now be given no audience.
    """
    beam = np.full((BEAM + 1, DEPTH), at.NONE, np.int64)
    values = np.full(BEAM + 1, WORST, np.int64)
    values[0] = unchanged = project(rules, start, beam[0], True)
    is_open, needs_another = np.ones(len(barred), np.bool_), np.zeros(len(barred), np.bool_)
    for term in rules.terms:
        needs_another[term[at.PROGRAMME]] |= term[at.DRIVER] == at.IN_FORCE
    for ahead in range(min(DEPTH, at.MONTHS - start.month)):
        # The last row stays empty, so that waiting is always tried as well.
        for row, moves in enumerate(beam.copy()):
            if row < BEAM and (ahead == 0 or moves[ahead - 1] == at.NONE):
                continue
            for programme in np.flatnonzero(is_open):
                is_barred = barred[programme] > 0
                value = _best_audience(rules, start, moves, ahead, int(programme), is_barred)
                if ahead == 0 and not (start.doses[programme].any() or needs_another[programme]):
                    is_open[programme] = value - unchanged > HOPELESS
                for move in moves:
                    value -= (least_gain if move % AUDIENCES else 1) * (move != at.NONE)
                worst = values[:BEAM].argmin()
                if value > values[worst]:
                    beam[worst], values[worst] = moves, value
    best: Table = beam[values.argmax()]
    return best


@kernel
def sums_and_slopes(rules: Rules, start: Outlook, conditions: Table) -> tuple[Floats, Floats]:
    """Each group's and flow's chance before it is limited, and its slopes by shares and sizes."""
    count, hidden = start.shares.size, np.concatenate((start.shares.ravel(), start.sizes.ravel()))
    shares, sizes = hidden[:count].reshape(at.GROUPS, -1), hidden[count:].reshape(-1, at.GROUPS)
    sums = np.empty((len(hidden) + 1, at.GROUPS, len(rules.flows)), np.int64)
    for entry in range(len(hidden) + 1):
        hidden[entry : entry + 1] += NUDGE
        add_terms(
            rules.terms,
            start.month,
            conditions,
            sizes,
            shares,
            start.doses,
            start.ages,
            sums[entry],
        )
        hidden[entry : entry + 1] -= NUDGE
    flat = sums.reshape(len(sums), -1)
    return flat[-1] / SURE, (flat[:-1] - flat[-1]).T / NUDGE


@kernel
def value_and_slopes(
    rules: Rules, start: Outlook, moves: Table, may_stop: bool, entries: Table
) -> tuple[int, Floats]:
    """What `project` gives, and its slope by these entries of the flattened sizes."""
    sizes, slopes = start.sizes.copy(), np.zeros(len(entries))
    nudged = Outlook(start.month, start.shares, sizes, start.doses, start.ages, start.trends)
    value = project(rules, start, moves, may_stop)
    for number, entry in enumerate(entries):
        term, group = divmod(entry, at.GROUPS)
        sizes[term, group] += NUDGE
        slopes[number] = (project(rules, nudged, moves, may_stop) - value) * SURE / NUDGE
        sizes[term, group] -= NUDGE
    return value, slopes
