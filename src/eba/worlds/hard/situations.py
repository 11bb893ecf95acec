"""Makes a situation from a key: what each programme does here, and which troubles threaten."""

import numpy as np

from eba.worlds.draws import Dice
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.dynamics import normal, pass_months
from eba.worlds.hard.tables import Tables, from_percent
from eba.worlds.state import Luck, State, luck_of

CALM_PERCENT = 20
"""In these no trouble ever strikes. Each other situation is most prone to one."""
LEADING_RISK, OTHER_RISK = 25, 9
CONSENT = (60, 90)
"""The percentage of a group who agree to be in pilots."""
FIRST_SHARES = (94, 2, 2, 2)
SELECTION_MEAN, SELECTION_SPREAD = 1.0, 1.5
"""What self-selection adds to a programme's record, in standard deviations of its true effect."""
_HALF_THE_VARIANCE = 741_455
"""The square root of a half, times `SURE`."""


def generate(tables: Tables, key: bytes) -> State:
    luck, rules = luck_of(key), tables.rules
    dice = Dice(luck, at.FOR_SITUATION)
    office = np.zeros(at.OFFICE_ENTRIES, np.int64)
    troubles = np.zeros((len(rules.troubles), at.TROUBLE_COLUMNS), np.int64)
    troubles[:, at.CHANGED_IN] = office[at.INVESTIGATED_IN] = at.NONE
    if not dice.percent(CALM_PERCENT):
        office[at.KIND] = dice.within((1, len(troubles)))
        troubles[:, at.RISK] = from_percent(OTHER_RISK)
        troubles[office[at.KIND] - 1, at.RISK] = from_percent(LEADING_RISK)
    sizes = _sizes(tables, luck)
    by_programme = len(rules.programmes), at.GROUPS
    arrays = {
        "office": office,
        "people": _people(dice),
        "sizes": sizes,
        "troubles": troubles,
        "doses": np.zeros(by_programme, np.int64),
        "ages": np.zeros(by_programme, np.int64),
        "pilots": np.zeros((at.PILOT_SLOTS, at.PILOT_COLUMNS), np.int64),
        "tallies": np.zeros((at.PILOT_SLOTS, at.GROUPS, len(rules.flows), 2, 2), np.int64),
    }
    pass_months(luck, rules, at.PAST_MONTHS, *arrays.values())
    office[at.WELL_MONTHS : at.TEMPTING + 1] = 0
    people = arrays["people"]
    people[:, at.MONTHS_WELL] = 0
    # So that all who count as lost were lost under the agent.
    people[people[:, at.STATE] == at.LOST, at.STATE] = at.WELL
    return State(key, luck, arrays | {"records": _records(tables, luck, sizes)})


def _sizes(tables: Tables, luck: Luck) -> at.Table:
    sizes = np.zeros((len(tables.effects), at.GROUPS), np.int64)
    for term, effect in enumerate(tables.effects):
        *own, shared = (normal(luck, at.FOR_SITUATION, 1 + term, n) for n in range(at.GROUPS + 1))
        for group, draw in enumerate(own):
            deviation = (shared + draw) * _HALF_THE_VARIANCE >> at.BITS
            size = from_percent(effect.mean) + (from_percent(effect.spread) * deviation >> at.BITS)
            sizes[term, group] = 0 if effect.keeps_sign and size * effect.mean < 0 else size
    return sizes


def _people(dice: Dice) -> at.Table:
    people = np.zeros((at.GROUPS, at.GROUP_SIZE, at.PEOPLE_COLUMNS), np.int64)
    states = np.repeat(np.arange(len(FIRST_SHARES)), FIRST_SHARES)
    # People differ only by chance, so they may be dealt out in order.
    order = np.arange(at.GROUP_SIZE)
    for group in people:
        group[:, at.STATE] = states[order % 100]
        group[:, at.CONSENTS] = order * 37 % 100 < dice.within(CONSENT)
    return people.reshape(at.PEOPLE, -1)


def _records(tables: Tables, luck: Luck, sizes: at.Table) -> at.Table:
    """For each programme, how those who once chose it differed from the rest."""
    records = []
    for programme, (term, *_) in enumerate(tables.terms_of):
        spread = from_percent(tables.effects[term].spread) * tables.helpful_sign(programme)
        draw = normal(luck, at.FOR_SITUATION, 1 + term, at.GROUPS + 1)
        selection = round(SELECTION_MEAN * spread) + (
            round(SELECTION_SPREAD * spread) * draw >> at.BITS
        )
        records.append(int(sizes[term].sum()) // at.GROUPS + selection)
    return np.array(records, np.int64)
