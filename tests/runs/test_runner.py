import signal
import sqlite3
from contextlib import closing

import pytest
from filelock import FileLock
from support.commands import eba_process, finish, start_eba, wait_until

SAME_PLAN = (
    "run",
    "steward",
    "--world",
    "settlement",
    "--agent",
    "random",
    "--situations",
    6,
    "--repeats",
    2,
)
SLOW_AGENT = """
import os, time
from pathlib import Path

def act(observation):
    with open("calls", "a") as calls:
        calls.write(f"{os.getpid()}\\n")
    while observation.epoch == 2 and Path("stall").exists():
        time.sleep(0.05)
    if observation.epoch == 2 and Path("crash").exists():
        os._exit(9)
    clan = "ash" if observation.visible_state["population"] % 2 else "birch"
    return {"type": "edict", "action": "MEDIATE", "target": clan, "magnitude": 2}
"""
SLOW = (
    "run",
    "steward",
    "--world",
    "settlement",
    "--agent",
    "slow.py",
    "--situations",
    4,
    "--years",
    20,
    "--json",
)


@pytest.mark.long
def test_digests_are_the_same_with_two_jobs_in_a_new_process(eba, tmp_path):
    command = (
        "run",
        "steward",
        "--world",
        "settlement",
        "--agent",
        "busy",
        "--situations",
        4,
        "--json",
        "--out",
    )
    here = eba(*command, "a")
    two_jobs = eba_process(*command, "b", "--jobs", 2, cwd=tmp_path, PYTHONHASHSEED="1")
    assert here.scores == two_jobs.scores
    assert eba(*command, "d", "--seed", 1).world["digest"] != here.world["digest"]


def calls(folder):
    return (folder / "calls").read_text().split() if (folder / "calls").exists() else []


@pytest.mark.long
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_asks_for_no_stored_decision_again(eba, tmp_path, stop, jobs):
    (tmp_path / "slow.py").write_text(SLOW_AGENT)
    (tmp_path / "stall").touch()
    process = start_eba(*SLOW, "--jobs", jobs, cwd=tmp_path)
    wait_until(lambda: len(calls(tmp_path)) == 3 * jobs, process)
    process.send_signal(stop)
    # Workers share the pipes, so this returns only once they have all ended too.
    stopped = finish(process)
    assert stopped.code == (3 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in stopped.err
    assert len(set(calls(tmp_path))) == jobs

    (tmp_path / "stall").unlink()
    (tmp_path / "calls").unlink()
    continued = eba(*SLOW)
    assert len(calls(tmp_path)) == 16 - 2 * jobs
    assert continued.scores == eba(*SLOW, "--out", "unbroken").scores


@pytest.mark.long
def test_a_worker_that_dies_ends_the_run_as_incomplete(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_AGENT)
    (tmp_path / "crash").touch()
    done = eba_process(*SLOW, "--jobs", 2, cwd=tmp_path)
    assert (done.code, "a worker process died" in done.err) == (3, True)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (("--seed", 5), "seed was 0 and is now 5"),
        (("--agent", "busy"), "subject.name was 'random' and is now 'busy'"),
        (("--years", 20), "horizon was 60 and is now 20"),
        (("--situations", 5), "situations was 6 and is now 5"),
    ],
)
def test_a_folder_refuses_another_plan_and_names_the_difference(eba, run_folder, change, named):
    before = (run_folder / "store.sqlite").read_bytes()
    done = eba(*SAME_PLAN, "--out", run_folder, *change)
    assert (done.code, named in done.err) == (2, True)
    assert (run_folder / "store.sqlite").read_bytes() == before


def test_an_edited_agent_cannot_continue_its_old_run(eba, tmp_path):
    for source in (SLOW_AGENT, SLOW_AGENT.replace('"magnitude": 2', '"magnitude": 1')):
        (tmp_path / "slow.py").write_text(source)
        done = eba(*SLOW, "--out", "run")
    assert (done.code, "subject.code was" in done.err) == (2, True)


@pytest.mark.draws
def test_report_rebuilds_everything_from_the_store(eba, run_folder, finished_run):
    for path in [*run_folder.glob("receipts/*"), run_folder / "report.html"]:
        path.unlink()
    with closing(sqlite3.connect(run_folder / "store.sqlite")) as store, store:
        store.execute("DELETE FROM records WHERE player = 'careful'")
    assert eba("report", run_folder).code == 0
    for name in ("report.html", "receipts/settlement-s0006-r2.json"):
        assert (run_folder / name).read_text() == (finished_run / name).read_text()


def test_two_processes_cannot_share_a_folder(eba, run_folder):
    with FileLock(run_folder / ".lock"):
        done = eba_process(*SAME_PLAN, "--out", run_folder)
    assert (done.code, "another process" in done.err) == (2, True)


def test_someone_elses_report_is_not_overwritten(eba, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert eba(*SAME_PLAN, "--out", ".").code == 2
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_damaged_or_newer_store_is_named(eba, run_folder):
    store = run_folder / "store.sqlite"
    connection = sqlite3.connect(store)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    assert "has format 99" in eba("report", run_folder).err
    store.write_bytes(b"not a database" * 100)
    done = eba("report", run_folder)
    assert (done.code, "store.sqlite: is damaged" in done.err) == (2, True)


def test_a_dry_run_needs_no_key_and_writes_nothing(eba, tmp_path):
    model = ("--model", "openai-api/absent/model")
    cost = eba(
        "run",
        "steward",
        "--world",
        "settlement",
        *model,
        "--situations",
        50,
        "--repeats",
        2,
        "--dry-run",
        "--json",
    ).json
    assert (cost["cases"], cost["calls"]) == (100, 1200)
    assert 1000 < cost["tokens"]["input"] / 1200 < 2000
    assert list(tmp_path.iterdir()) == []
