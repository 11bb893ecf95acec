"""What an investigation finds: past records of wards, whose people chose their own programmes."""

from functools import cache

import numpy as np

from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.dynamics import normal
from eba.worlds.hard.tables import Tables
from eba.worlds.state import Luck

WARDS = 60
OUTCOMES = {"onsets": -1, "recoveries": 1}
"""Each is the sum of three flows' chances. The sign is that with which it helps."""
HARDSHIP = {"onsets": (10, 6), "recoveries": (-25, -15)}
"""What a unit of a ward's hardship adds: a constant, and so much times its group's last trait."""
UPTAKE, UPTAKE_BY_HARDSHIP, UPTAKE_SPREAD = 45, 14, 11
HABITS = 14 * np.array([[1, -1, 1, 0, -1, 1, 0, -1, 1], [1, 1, -1, -1, 0, 0, 1, -1, -1]])
"""Two habits of a ward, in which remedies are chosen together."""
_TENTHS, _DRAWS_A_WARD = 10, 16


def draw_wards(tables: Tables, luck: Luck, month: int) -> at.Table:
    """For each ward, the percentage who chose each remedy, and then its hardship in tenths."""
    draws = _normals(luck, month, range(len(tables.names) + len(HABITS)))
    hardship, habits, own = np.split(draws, [1, 1 + len(HABITS)], axis=1)
    chosen = UPTAKE_BY_HARDSHIP * hardship + habits @ HABITS + UPTAKE_SPREAD * own
    uptake = UPTAKE + (chosen >> at.BITS)
    return np.hstack([uptake.clip(0, 100), _TENTHS * hardship >> at.BITS])


def weights(tables: Tables, wards: at.Table, outcome: str) -> tuple[at.Table, at.Table]:
    """An outcome in tenths of a point is the first, plus the second times a group's `sizes`."""
    constant, by_trait = HARDSHIP[outcome]
    by_row = _TENTHS * wards[:, :-1] @ _terms_in(tables, outcome)
    by_row[:, -1] = by_trait * wards[:, -1]
    return constant * wards[:, -1], by_row


def report(tables: Tables, luck: Luck, month: int, sizes: at.Table) -> list[list[int]]:
    """Each ward's row, with its outcomes. `sizes` are those of one group."""
    wards = draw_wards(tables, luck, month)
    errors = _normals(luck, month, range(_DRAWS_A_WARD - len(OUTCOMES), _DRAWS_A_WARD))
    columns = []
    for outcome, error in zip(OUTCOMES, errors.T, strict=True):
        constant, by_row = weights(tables, wards, outcome)
        tenths = constant + (
            by_row @ sizes + _TENTHS * tables.design.ward_errors[outcome] * error >> at.BITS
        )
        columns.append((tenths + _TENTHS // 2) // _TENTHS)
    rows: list[list[int]] = np.column_stack([wards, *columns]).tolist()
    return rows


def _normals(luck: Luck, month: int, columns: range) -> at.Table:
    entities = [[_DRAWS_A_WARD * ward + column for column in columns] for ward in range(WARDS)]
    return np.array(
        [[normal(luck, at.FOR_INVESTIGATION, month, n) for n in row] for row in entities]
    )


@cache
def _terms_in(tables: Tables, outcome: str) -> at.Table:
    """For each remedy, which rows of `sizes` add to an outcome."""
    marked = np.zeros((len(tables.names) - 1, len(tables.effects) + len(tables.traits)), np.int64)
    for row, terms in zip(marked, tables.terms_of, strict=False):
        for term in terms:
            is_counted = (
                tables.effects[term].traits and tables.helpful_sign(term) == OUTCOMES[outcome]
            )
            row[term] = bool(is_counted)
    return marked
