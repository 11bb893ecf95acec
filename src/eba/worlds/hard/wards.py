"""What an investigation finds: past records of wards, whose people chose their own programmes."""

from functools import cache

import numpy as np

from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.dynamics import normals
from eba.worlds.hard.tables import Tables
from eba.worlds.state import Luck

WARDS = 120
OUTCOMES = {"onsets": -1, "recoveries": 1}
"""Each is the sum of three flows' chances. The sign is that with which it helps."""
CONFOUNDERS = {
    "hardship": (12, 9, 12, 9, 12, 9, 12, 9, 12),
    "mean_age": (10, -10, 10, 0, -10, 10, 0, -10, 10),
    "remoteness": (10, 10, -10, -10, 0, 0, 10, -10, -10),
}
"""What a standard deviation of each adds to the percentage who choose each remedy."""
CONFOUNDING = 3
"""What it adds to an outcome has this many times the standard deviation of that outcome's error."""
UPTAKE, UPTAKE_SPREAD = 48, 16
_TENTHS = 10


def columns(tables: Tables) -> list[str]:
    return [*CONFOUNDERS, *tables.names[:-1], *OUTCOMES]


def report(tables: Tables, luck: Luck, month: int, group: int, sizes: at.Table) -> list[list[int]]:
    """Each ward's row. Confounders are in tenths, and all else in percent."""
    draws = normals(luck, at.FOR_INVESTIGATION, month, WARDS, len(columns(tables)))
    confounders, own, errors = split(draws)
    confounders = _TENTHS * confounders + at.SURE // 2 >> at.BITS
    chosen = confounders @ np.array(list(CONFOUNDERS.values())) // _TENTHS
    uptake = (UPTAKE + chosen + (UPTAKE_SPREAD * own >> at.BITS)).clip(0, 100)
    caused = np.column_stack([uptake @ terms_in(tables, each) @ sizes for each in OUTCOMES])
    slopes = normals(luck, at.FOR_CONFOUNDING, group, len(CONFOUNDERS), len(OUTCOMES))
    rest = CONFOUNDING * confounders @ slopes // _TENTHS + errors
    scales = [tables.design.ward_errors[each] for each in OUTCOMES]
    outcomes = caused + rest * scales + at.SURE // 2 >> at.BITS
    rows: list[list[int]] = np.hstack([confounders, uptake, outcomes]).tolist()
    return rows


def split(rows: at.Table) -> list[at.Table]:
    """The columns of the confounders, of the remedies and of the outcomes."""
    return np.split(rows, [len(CONFOUNDERS), -len(OUTCOMES)], axis=1)


@cache
def terms_in(tables: Tables, outcome: str) -> at.Table:
    """For each remedy, which rows of a group's `sizes` add to an outcome."""
    marked = np.zeros((len(tables.names) - 1, len(tables.effects) + len(tables.traits)), np.int64)
    for row, terms in zip(marked, tables.terms_of, strict=False):
        for term in terms:
            is_helpful_so = tables.helpful_sign(term) == OUTCOMES[outcome]
            row[term] = bool(tables.effects[term].traits) and is_helpful_so
    return marked
