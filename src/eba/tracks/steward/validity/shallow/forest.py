"""One edict an episode, chosen by a forest. Unlike rules, it can add up many weak signs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from eba.stats.arrays import Flags, Floats
from eba.tracks.steward.validity.shallow.features import MISSING
from eba.tracks.steward.validity.shallow.player import Player, stride_of
from eba.worlds.rollouts import Schedule
from eba.worlds.situation import Situation

TREES, FOLDS = 40, 3


@dataclass(frozen=True)
class Forest:
    """It issues the edict of the highest predicted gain, once that passes its decision's bar."""

    player: Player
    models: list[ExtraTreesRegressor]
    bars: Floats

    def schedules(self, situations: Sequence[Situation]) -> list[Schedule]:
        traces = [self.player.follow((), each.begin()) for each in situations]
        rows, allowed = (
            np.array([getattr(t, name) for t in traces]) for name in ("rows", "allowed")
        )
        predicted = np.mean([_predict(model, rows, allowed) for model in self.models], axis=0)
        schedules: list[Schedule] = []
        for each in predicted:
            epochs = np.flatnonzero(each.max(axis=1) > self.bars)[:1].tolist()
            done = [move for epoch in epochs for move in (*[None] * epoch, each[epoch].argmax())]
            schedules.append(self.player.schedule(done))
        return schedules


def fitted_forest(player: Player, rows: Floats, allowed: Flags, gains: Floats) -> Forest:
    """All three arrays are by situation and decision, in episodes that were left alone."""
    count, length, _ = gains.shape
    stride = stride_of(length)
    was_tried = (np.arange(length) - np.arange(count)[:, None]) % stride == 0
    models, predicted = [], np.empty_like(gains)
    for fold in range(FOLDS):
        is_held_out = np.arange(count) % FOLDS == fold
        used = was_tried & ~is_held_out[:, None]
        model = ExtraTreesRegressor(TREES, min_samples_leaf=4, max_features=0.4, random_state=fold)
        models.append(model.fit(_tame(rows[used]), gains[used]))
        predicted[is_held_out] = _predict(model, rows[is_held_out], allowed[is_held_out])
    # From the last decision back, each bar is the one at which acting best beats waiting.
    bars, worth = np.full(length, np.inf), np.zeros(count)
    for epoch in reversed(range(length)):
        hopes = predicted[:, epoch].max(axis=1)
        got = gains[np.arange(count), epoch, predicted[:, epoch].argmax(axis=1)]
        order = np.argsort(-hopes, kind="stable")
        added = np.cumsum(np.where(hopes > 0, got - worth, 0)[order])
        if added.max() > 0:
            bars[epoch] = hopes[order[added.argmax()]] * (1 - 1e-9)
            worth = np.where(hopes > bars[epoch], got, worth)
    return Forest(player, models, bars)


def _predict(model: ExtraTreesRegressor, rows: Floats, allowed: Flags) -> Floats:
    predicted = model.predict(_tame(rows.reshape(-1, rows.shape[-1])))
    return np.where(allowed, predicted.reshape(allowed.shape), -np.inf)


def _tame(rows: Floats) -> Floats:
    return np.where(rows == MISSING, np.nan, rows)
