"""A study alone only costs, so it is proposed together with rules that use what it shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from eba.stats.arrays import Flags, Floats
from eba.tracks.steward.validity.shallow.features import BUDGET, EPOCH, MISSING
from eba.tracks.steward.validity.shallow.player import stride_of
from eba.tracks.steward.validity.shallow.proposals import Proposer
from eba.tracks.steward.validity.shallow.rules import (
    LOWEST,
    MOST_CONDITIONS,
    Rule,
    Rules,
    first_move,
    holding,
    missing,
)
from eba.tracks.steward.validity.shallow.trials import Trials

MOVES_FITTED, MOST_USES = 12, 7


@dataclass(frozen=True)
class Offer:
    value: float
    studies: Rules
    """Other rules for when to make the study, the most promising first."""
    uses: Rules


def offer_for(study: int, trials: Trials, gains: Floats) -> Offer | None:
    """It plays the study every few decisions, fits its uses, and then fits when it is worth it."""
    player, features = trials.player, trials.player.features
    among = range(len(gains))
    shift = trials.dice.randrange(trials.rows.shape[1])
    traces = [
        player.play(partial(_studying, trials, study, number + shift), trials.beginnings[number])
        for number in among
    ]
    rows = np.array([player.table(each) for each in traces])
    is_made = np.array([[move == study for move in each.done] for each in traces])
    before, after = (
        (each > MISSING).sum(axis=(0, 1)) for each in (trials.rows[: len(gains)], rows)
    )
    # So many studies make the budget and the history unlike those of ordinary play.
    columns = [n for n in range(len(after)) if n != BUDGET and n not in features.edicts]
    shown = [n for n in columns if after[n] > 2 * before[n] + len(among) / 10]
    if not shown:
        return None
    has_result = np.asarray((rows[..., shown] > MISSING).any(axis=-1))
    found = sorted(_uses(trials, rows, has_result, gains, columns, shown), reverse=True)
    if not (uses := tuple(rule for _, rule in found[:MOST_USES])):
        return None
    worth = np.zeros(is_made.shape)
    for conditions, move in reversed(uses):
        worth = np.where(holding(conditions, rows), gains[..., move], worth)
    delay = max(range(len(is_made.T)), key=lambda n: (is_made & _earlier(has_result, n)).sum())
    lost = trials.totals[among].sum() - sum(each.total for each in traces)
    net = _earlier(worth, delay) - lost / max(1, is_made.sum())
    proposer = Proposer(rows, is_made, [n for n in columns if n not in shown])
    guard = missing(features.ages[study][-1])
    value, when = proposer.extend((), net, MOST_CONDITIONS - 1)
    rules = (Rule((*when[:count], guard), study) for count in (len(when), 1, 0))
    return Offer(value, tuple(dict.fromkeys(rules)), uses)


def _studying(
    trials: Trials, study: int, offset: int, row: list[float], allowed: list[bool]
) -> int | None:
    move = first_move(trials.rules, row, allowed)
    is_due = (row[EPOCH] - offset) % stride_of(trials.rows.shape[1]) == 0
    return study if move is None and is_due and allowed[study] else move


def _uses(
    trials: Trials,
    rows: Floats,
    has_result: Flags,
    gains: Floats,
    columns: Sequence[int],
    shown: Sequence[int],
) -> Iterator[tuple[float, Rule]]:
    player = trials.player
    signs = Proposer(rows, has_result, shown)
    numbers = Proposer(rows, has_result, [n for n in columns if n not in player.features.words])
    telling = [(*signs.most_telling((), gains[..., move]), move) for move in player.remedies]
    for _, sign, move in sorted(telling, reverse=True)[:MOVES_FITTED]:
        guard = player.guard(move)
        # Without a condition on the result, the rule would act at other decisions too.
        _, more = numbers.extend([sign, *guard], gains[..., move], MOST_CONDITIONS - 2)
        _, sign = signs.best([*more, *guard], gains[..., move])
        _, more = numbers.extend([sign, *guard], gains[..., move], MOST_CONDITIONS - 2)
        rule = Rule((sign._replace(low=max(sign.low, LOWEST)), *more, *guard), move)
        if (value := numbers.value(rule.conditions, gains[..., move])[0]) > 0:
            yield value, rule


def _earlier(table: np.ndarray, by: int) -> np.ndarray:
    return np.pad(table[:, by:], ((0, 0), (0, by)))
