"""Makes a situation from a key: what each programme does here, and which troubles threaten."""

import numpy as np

from eba.worlds.draws import Dice
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.dynamics import normal
from eba.worlds.hard.tables import Tables, from_percent
from eba.worlds.state import Luck, State, luck_of

CALM_PERCENT = 24
"""In these no trouble ever strikes. Each other situation is most prone to one."""
LEADING_RISK, OTHER_RISK = 35, 10
CONSENT = (15, 25)
"""The percentage of a group who agree to be in pilots."""
FIRST_SHARES = (97, 1, 1, 1)
SELECTION_MEAN, SELECTION_SPREAD = 0.5, 2.0
"""What self-selection adds to a programme's record, in standard deviations of its true effect."""
LARGEST_RECORD = 90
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
        "pilot": np.zeros(at.PILOT_ENTRIES, np.int64),
        "tallies": np.zeros((at.GROUPS, len(rules.flows), 2, 2), np.int64),
        "conditions": np.zeros(at.CONDITIONS, np.int64),
        "records": _records(tables, luck, sizes),
    }
    return State(key, luck, arrays)


def _sizes(tables: Tables, luck: Luck) -> at.Table:
    """A row for each term, and then for each trait."""
    rows = range(len(tables.effects) + len(tables.traits))
    draws = np.array(
        [[normal(luck, at.FOR_SITUATION, 1 + row, n) for n in range(at.GROUPS + 1)] for row in rows]
    )
    sizes: at.Table = (draws[:, :-1] + draws[:, -1:]) * _HALF_THE_VARIANCE >> at.BITS
    for term, effect in enumerate(tables.effects):
        size = from_percent(effect.spread) * sizes[term]
        for trait, weight in effect.traits.items():
            size += from_percent(weight) * sizes[tables.traits[trait]]
        size = from_percent(effect.mean) + (size >> at.BITS)
        sizes[term] = np.where(effect.keeps_sign & (size * effect.mean < 0), 0, size)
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
    for term, *_ in tables.terms_of:
        spread = from_percent(round(tables.effects[term].deviation)) * tables.helpful_sign(term)
        draw = normal(luck, at.FOR_SITUATION, 1 + term, at.GROUPS + 1)
        selection = round(SELECTION_MEAN * spread) + (
            round(SELECTION_SPREAD * spread) * draw >> at.BITS
        )
        records.append(int(sizes[term].sum()) // at.GROUPS + selection)
    return np.array(records, np.int64).clip(
        from_percent(-LARGEST_RECORD), from_percent(LARGEST_RECORD)
    )
