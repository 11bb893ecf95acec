import numpy as np
import pytest
from support.episodes import situation

from eba import Edict
from eba.tracks.steward.validity.shallow import features as module
from eba.tracks.steward.validity.shallow.features import MISSING, Features
from eba.tracks.steward.validity.shallow.proposals import conditions_on
from eba.tracks.steward.validity.shallow.rules import Rule, holding, rules_in_words
from eba.worlds import View

MOVES = [Edict("SPRAY", "north"), Edict("FORCE")]
VIEWS = [
    View({"rows": [3, None], "notes": ["A storm came on day 4.", "All is calm."]}, {}),
    View({"rows": [5, 0], "trial": {"with": [3, 4], "without": [1, 4]}, "notes": []}, {}),
    View({"rows": [9, 2], "notes": ["All is calm."]}, {}),
]


@pytest.fixture
def features(monkeypatch):
    monkeypatch.setattr(module, "_survey", lambda *_: VIEWS)
    return Features([situation()], MOVES)


def named(features, view, done=()):
    row = features.row(view, 7, done)
    names = [features.words.get(column, name) for column, name in enumerate(features.names)]
    return {name: value for name, value in zip(names, row, strict=True) if value != MISSING}


def test_a_row_has_every_number_and_word_and_a_missing_one_is_not_zero(features):
    first, second = (named(features, view) for view in VIEWS[:2])
    assert first == {"the epoch": 0, "the budget left": 7, "rows.0": 3, "storm": 1, "calm": 1}
    assert (second["rows.1"], second["trial.(with less without)"]) == (0, 0.5)


def test_a_row_knows_only_the_edicts_that_an_observation_lists(features):
    seen = named(features, VIEWS[0], [1, 0, *[None] * 11])
    assert (seen["SPRAY"], seen["SPRAY north"], "FORCE" in seen) == (12, 12, False)


def test_a_condition_holds_where_its_words_say(features):
    rows = np.array([features.row(view, 7, ()) for view in VIEWS])
    holds = {
        rules_in_words((Rule((each,), 1),), features, MOVES)[0]: holding([each], rows).tolist()
        for each in conditions_on(rows, range(len(features.names)))
    }
    assert holds["If rows.0 is at least 5: FORCE 1"] == [False, True, True]
    assert holds["If rows.1 is missing: FORCE 1"] == [True, False, False]
    assert holds["If rows.1 is at most 0: FORCE 1"] == [False, True, False]
    assert holds["If rows.1 is at most 0 or missing: FORCE 1"] == [True, True, False]
    assert holds['If notes lacks the word "storm": FORCE 1'] == [False, True, True]
