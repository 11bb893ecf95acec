"""Threshold rules, and how they read in words. A tree is written as one rule for each leaf."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eba.core.decisions import Edict
from eba.stats.arrays import Flags, Floats
from eba.tracks.steward.edicts import in_words
from eba.tracks.steward.episode import HISTORY_LENGTH
from eba.tracks.steward.validity.shallow.features import MISSING, Features

MOST_RULES, MOST_CONDITIONS = 24, 4
LOWEST, HIGHEST = MISSING / 2, -MISSING
"""The ends of a range that holds every number, but not a missing one."""


class Condition(NamedTuple):
    """It holds where a feature lies in a range, both ends included."""

    column: int
    low: float = LOWEST
    high: float = HIGHEST


class Rule(NamedTuple):
    conditions: tuple[Condition, ...]
    move: int


Rules = tuple[Rule, ...]
"""At each decision, the first whose conditions hold and whose edict is allowed is followed."""


def missing(column: int) -> Condition:
    return Condition(column, MISSING, MISSING)


def holding(conditions: Sequence[Condition], rows: Floats) -> Flags:
    """The last axis of `rows` is that of the features."""
    holds = np.ones(rows.shape[:-1], bool)
    for column, low, high in conditions:
        holds &= (low <= rows[..., column]) & (rows[..., column] <= high)
    return holds


def first_move(rules: Rules, row: Sequence[float], allowed: Sequence[bool]) -> int | None:
    for conditions, move in rules:
        for column, low, high in conditions:
            if not low <= row[column] <= high:
                break
        else:
            if allowed[move]:
                return move
    return None


def rules_in_words(rules: Rules, features: Features, moves: Sequence[Edict]) -> list[str]:
    def tests(rule: Rule) -> str:
        return " and ".join(_in_words(each, features) for each in rule.conditions)

    return [
        f"{f'If {tests(rule)}' if rule.conditions else 'Always'}: {in_words(moves[rule.move])}"
        for rule in rules
    ]


def _in_words(condition: Condition, features: Features) -> str:
    column, low, high = condition
    name = features.names[column]
    if column in features.words:
        return f'{name} {"has" if high >= 1 else "lacks"} the word "{features.words[column]}"'
    if column in features.edicts:
        if high == MISSING:
            return f"{name} was not issued in the last {HISTORY_LENGTH} decisions"
        if (low, high) == (LOWEST, HIGHEST):
            return f"{name} was issued in the last {HISTORY_LENGTH} decisions"
        name = f"the number of decisions since {name}"
    if high == MISSING:
        return f"{name} is missing"
    if low == high:
        return f"{name} is {low:g}"
    limits = [f"at least {low:g}"] * (low > LOWEST) + [f"at most {high:g}"] * (high < HIGHEST)
    return f"{name} is {' and '.join(limits) or 'shown'}{' or missing' * (low == MISSING)}"
