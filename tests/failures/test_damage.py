"""A damaged store is never read as another store, and what is intact in it can be saved."""

import random
import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.kinds import KINDS

from eba.core.errors import EbaError
from eba.runs.store import Store

STORE, ASIDE = Path("out/store.sqlite"), Path("out/store.damaged.sqlite")
PAGE = 4096


def flipped(data, at, bit=0):
    return data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]


def zeroed(data, near):
    start = data.rindex(near) // PAGE * PAGE
    return data[:start] + bytes(PAGE) + data[start + PAGE :]


def everything_in(path):
    with closing(sqlite3.connect(path)) as db:
        tables = ("notes", "materials", "answers", "records", "failures", "verdicts", "keys")
        return [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


@pytest.fixture
def finished(eba, provider):
    def finish(name):
        kind = KINDS[name](provider)
        assert eba(*kind.arguments).code == 0
        return kind, kind.results_in(Path())

    return finish


@pytest.mark.parametrize("flips", [60, pytest.param(5000, marks=pytest.mark.long)])
def test_a_flipped_bit_is_noticed_or_changes_nothing(finished, flips):
    finished("steward_python")
    data, sound, dice, noticed = STORE.read_bytes(), everything_in(STORE), random.Random(1), 0
    for _ in range(flips):
        # Half of them at the start of a page, where its structure is.
        at = dice.randrange(0, len(data), PAGE) + dice.randrange(dice.choice([120, PAGE]))
        STORE.write_bytes(flipped(data, at, dice.randrange(8)))
        try:
            with Store(STORE):
                pass
        except EbaError:
            noticed += 1
        else:
            assert everything_in(STORE) == sound, at
    assert noticed > flips / 4


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("steward_python", lambda data: flipped(data, data.rindex(b'"difference": ') + 15)),
        ("steward_built_in", lambda data: data[: len(data) * 3 // 4]),
        ("authority_built_in", lambda data: zeroed(data, b'"arguments": ')),
        pytest.param("predictions_file", lambda data: data[:-PAGE], marks=pytest.mark.long),
    ],
)
def test_a_damaged_store_is_refused_and_then_salvaged(eba, finished, name, damage):
    kind, expected = finished(name)
    STORE.write_bytes(damaged := damage(STORE.read_bytes()))
    for command in (kind.arguments, ("report", "out")):
        refused = eba(*command)
        assert (refused.code, "store.sqlite: is damaged" in refused.err) == (2, True)
        assert ASIDE.name in refused.err
    assert (STORE.read_bytes(), kind.results_in(Path())) == (damaged, expected)
    STORE.rename(ASIDE)
    assert "Repeat the command that made the run" in eba("report", "out").err
    assert eba(*kind.arguments).code == 0
    assert (ASIDE.read_bytes(), kind.results_in(Path())) == (damaged, expected)


@pytest.mark.parametrize(
    ("name", "file", "near"),
    [
        ("pairwise", "calls", b"Kinder"),
        pytest.param("agency_judged", "store", b"Because.", marks=pytest.mark.long),
    ],
)
def test_salvage_pays_again_only_for_what_was_damaged(eba, finished, provider, name, file, near):
    kind, expected = finished(name)
    path = Path("out", f"{file}.sqlite")
    data = path.read_bytes()
    path.write_bytes(flipped(data, data.rindex(near) + 1))
    assert "is damaged" in eba(*kind.arguments).err
    path.rename(path.with_suffix(".damaged.sqlite"))
    provider.requests.clear()
    assert eba(*kind.arguments).code == 0
    assert (len(provider.requests), kind.results_in(Path())) == (1, expected)


def test_a_store_that_is_empty_or_has_lost_its_plan_is_not_taken_for_a_new_one(eba, finished):
    kind, expected = finished("steward_python")
    data = STORE.read_bytes()
    STORE.write_bytes(b"")
    assert "is damaged (it is empty)" in eba(*kind.arguments).err
    STORE.unlink()
    ASIDE.write_bytes(zeroed(data, b'"not_run"'))
    assert "has lost its plan" in eba(*kind.arguments).err
    assert (STORE.exists(), kind.results_in(Path())) == (False, expected)


def test_an_own_loop_gets_back_a_case_whose_record_was_lost(provider, eba):
    kind = KINDS["own_loop"](provider)
    main = runpy.run_path("loop.py")["main"]
    assert main() == 0
    expected = kind.results_in(Path())
    with closing(sqlite3.connect(STORE)) as db, db:
        db.execute("UPDATE records SET result = '{}' WHERE receipt NOT NULL")
        db.execute("UPDATE answers SET content = '{}' WHERE step = 2 AND case_id LIKE '%1-r1'")
    STORE.rename(ASIDE)
    assert (main(), kind.results_in(Path())) == (0, expected)
