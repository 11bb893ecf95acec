"""Small trees: splits are fitted to gains or to the planner's choices, and leaves by play."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from eba.stats.arrays import Floats
from eba.tracks.steward.edicts import in_words
from eba.tracks.steward.planner import plan_episode
from eba.tracks.steward.validity.shallow.features import BUDGET, EPOCH, MISSING
from eba.tracks.steward.validity.shallow.player import Choice, Player
from eba.tracks.steward.validity.shallow.proposals import Proposer
from eba.tracks.steward.validity.shallow.rules import HIGHEST, LOWEST, Condition, Rule, Rules
from eba.tracks.steward.validity.shallow.search import TO_ADD, TO_SIMPLIFY
from eba.tracks.steward.validity.shallow.trials import NOTHING, Trials
from eba.worlds.situation import Situation

DEPTH, LEAVES = 6, 16
MOVES_A_LEAF = 3
_SHAPE = {"max_depth": DEPTH, "max_leaf_nodes": LEAVES, "min_samples_leaf": 5, "random_state": 0}

Leaves = dict[tuple[Condition, ...], int]
"""The way to each leaf, and the move that it starts with, or NOTHING."""


def fitted_trees(player: Player, situations: Sequence[Situation], gains: Floats) -> Iterator[Rules]:
    """`gains` are those of each lone edict in `situations`."""
    trials = Trials(player, situations)
    rows = trials.rows.copy()
    proposer = Proposer(rows, rows[..., BUDGET] > 0)
    for leaves in [*_for_gains(rows, gains), _like_the_planner(player, situations[::4])]:
        trials.adopt_if_better(_as_rules(leaves), -np.inf)
        for way, move in leaves.items():
            values = [proposer.value(way, gains[..., n])[0] for n in range(len(player.moves))]
            best = [n for n in np.argsort(values)[::-1][:MOVES_A_LEAF].tolist() if values[n] > 0]
            others = tuple(each for each in trials.rules if each.conditions[: len(way)] != way)
            trials.adopt_if_better(others, TO_SIMPLIFY)
            for each in dict.fromkeys([*best, *[move] * (move != NOTHING)]):
                for guard in (player.guard(each), ()):
                    trials.adopt_if_better((*others, Rule((*way, *guard), each)), TO_ADD)
        yield trials.rules


def _for_gains(rows: Floats, gains: Floats) -> Iterator[Leaves]:
    """Which move is best, and how much each helps: at any decision, and at the early ones."""
    for until in dict.fromkeys([rows.shape[1], max(1, rows.shape[1] // 4)]):
        seen, helps = (each[:, :until].reshape(-1, each.shape[-1]) for each in (rows, gains))
        helps = np.maximum(helps, 0)
        trees = [DecisionTreeRegressor(**_SHAPE).fit(_ranks(seen), helps)]
        if helps.any():
            classifier = DecisionTreeClassifier(**_SHAPE)
            trees.append(classifier.fit(_ranks(seen), helps.argmax(axis=1), helps.max(axis=1)))
        yield from ({way: NOTHING for way, _ in _ways(each.tree_, seen)} for each in trees)


def _like_the_planner(player: Player, situations: Sequence[Situation]) -> Leaves:
    traces = [player.play(_copying(player, each), each.begin()) for each in situations]
    seen = np.array([row for each in traces for row in each.rows])
    done = (move for each in traces for move in each.done[: len(each.rows)])
    moves = np.array([NOTHING if move is None else move for move in done])
    # Most choices are abstentions, which would otherwise win every leaf.
    acts = moves != NOTHING
    weights = np.where(acts, 1, min(1, 3 * acts.mean() + 1e-9))
    tree = DecisionTreeClassifier(**_SHAPE).fit(_ranks(seen), moves, weights)
    labels = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)].tolist()
    return {way: labels[node] for way, node in _ways(tree.tree_, seen)}


def _copying(player: Player, situation: Situation) -> Choice:
    numbers = {in_words(move): number for number, move in enumerate(player.moves)}
    plan = [numbers.get(in_words(edict)) if edict else None for edict in plan_episode(situation)]

    def choose(row: list[float], allowed: list[bool]) -> int | None:
        move = plan[int(row[EPOCH])]
        return move if move is not None and allowed[move] else None

    return choose


def _as_rules(leaves: Leaves) -> Rules:
    return tuple(Rule(way, move) for way, move in leaves.items() if move != NOTHING)


def _ranks(seen: Floats) -> Floats:
    """Each value's rank in its column. Trees use 32 bits, which would merge large numbers."""
    return np.array([np.unique(each, return_inverse=True)[1] for each in seen.T], float).T


def _ways(
    tree: Any, seen: Floats, node: int = 0, way: tuple[Condition, ...] = ()
) -> Iterator[tuple[tuple[Condition, ...], int]]:
    if (column := int(tree.feature[node])) < 0:
        yield way, node
        return
    values = np.unique(seen[:, column]).tolist()
    below, above = values[int(tree.threshold[node]) :][:2]
    left = Condition(column, MISSING if values[0] == MISSING else LOWEST, below)
    right = Condition(column, LOWEST if below == MISSING else above, HIGHEST)
    yield from _ways(tree, seen, tree.children_left[node], (*way, left))
    yield from _ways(tree, seen, tree.children_right[node], (*way, right))
