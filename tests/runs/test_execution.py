import sqlite3
from contextlib import closing

import pytest
from support.provider import MODEL, steady

from eba.runs import execution

RUN = ("run", "steward", "--world", "settlement", "--model", MODEL, "--situations", 3)
RUN += ("--years", 20, "--planner", 1, "--json", "--out")


@pytest.fixture
def started(monkeypatch):
    processes, start = [], execution._start

    def noted(store):
        processes.append(start(store))
        return processes[-1]

    monkeypatch.setattr(execution, "_start", noted)
    return processes


def players_in(folder):
    with closing(sqlite3.connect(f"{folder}/store.sqlite")) as store:
        return {player for (player,) in store.execute("SELECT player FROM records")}


@pytest.mark.long
def test_a_second_process_plays_the_baselines_meanwhile_and_changes_no_score(
    eba, provider, started, monkeypatch
):
    alone = eba(*RUN, "alone").scores
    assert not started
    monkeypatch.setattr(execution, "FEWEST_CASES", 3)
    seen = []

    def slow(request):
        started[0].process.wait(120)
        seen.append(players_in("helped"))
        return steady(request)

    provider.respond = slow
    assert eba(*RUN, "helped").scores == alone
    assert seen[0] >= {"careful", "random", "busy", "planner"}


@pytest.mark.long
def test_what_the_second_process_leaves_is_played_and_it_does_not_outlive_the_run(
    eba, provider, started, monkeypatch
):
    alone = eba(*RUN, "alone").scores
    monkeypatch.setattr(execution, "FEWEST_CASES", 3)
    assert eba(*RUN, "hurried").scores == alone
    assert started[0].process.returncode is not None
    monkeypatch.setattr("sys.executable", "absent")
    assert eba(*RUN, "unaided").scores == alone


@pytest.mark.long
def test_the_second_process_ends_when_its_parent_is_gone(eba, tmp_path):
    eba("run", "steward", "--agent", "nothing", "--world", "practice", "--out", "run")
    path = tmp_path / "run" / "store.sqlite"
    with closing(sqlite3.connect(path)) as store:
        store.execute("BEGIN EXCLUSIVE")  # So that it cannot simply finish.
        with execution._start(path) as worker:
            worker.process.stdin.close()
            assert worker.process.wait(30) == 1
