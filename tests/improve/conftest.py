from functools import cache

import pytest

from eba.core.estimate import NotMeasured
from eba.improve.evaluator import freezing
from eba.runs.store import Store

_EBA, _hashes = freezing._EBA, freezing._hashes
_hashes_once = cache(_hashes)


@pytest.fixture
def quick(monkeypatch):
    """Seeds validation, and leaves out what takes most of a small campaign and bears on none."""
    monkeypatch.setattr("eba.improve.evaluator.splits.new_secret", lambda: "5eed")
    monkeypatch.setattr("eba.tracks.forecast.scores.regression.Regression._fit", _nothing)
    left_out = NotMeasured("no campaign reads the scorecard's intervals")
    monkeypatch.setattr(
        "eba.tracks.forecast.scores.measuring.Measurer.mean", lambda *_, **__: left_out
    )
    # This search only names a failure's class, and has its own tests.
    monkeypatch.setattr("eba.tracks.steward.shortfalls._one_edict_helps", lambda situation: True)
    monkeypatch.setattr("eba.tracks.forecast.checks.checking._near_copies", lambda *_, **__: [])
    monkeypatch.setattr(freezing, "_hashes", _hashes_with_ebas_own_read_once)
    prepare = Store.prepare_to_play
    monkeypatch.setattr(
        Store, "prepare_to_play", lambda store, **_: prepare(store, survive_power_loss=False)
    )


def _hashes_with_ebas_own_read_once(files):
    own = all(str(file).startswith(str(_EBA)) for file in files)
    return _hashes_once(frozenset(files)) if own else _hashes(files)


def _nothing(*arguments, **options):
    return None
