import pytest

from eba.core.estimate import NotMeasured
from eba.runs.store import Store


@pytest.fixture
def quick(monkeypatch):
    """Seeds validation, and leaves out what takes most of a small campaign and bears on none."""
    monkeypatch.setattr("eba.improve.splits.new_secret", lambda: "5eed")
    monkeypatch.setattr("eba.tracks.forecast.scoring.regression.Regression._fit", _nothing)
    left_out = NotMeasured("no campaign reads the scorecard's intervals")
    monkeypatch.setattr(
        "eba.tracks.forecast.scoring.estimates.Measurer.mean", lambda *_, **__: left_out
    )
    # This search only names a failure's class, and has its own tests.
    monkeypatch.setattr("eba.tracks.steward.metrics._one_edict_helps", lambda situation: True)
    monkeypatch.setattr("eba.tracks.forecast.checks.validation._near_copies", lambda *_, **__: [])
    prepare = Store.prepare_to_play
    monkeypatch.setattr(
        Store, "prepare_to_play", lambda store, **_: prepare(store, survive_power_loss=False)
    )


def _nothing(*arguments, **options):
    return None
