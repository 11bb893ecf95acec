from concurrent.futures import ThreadPoolExecutor

import pytest
from support.plans import plan_for

from eba.core.errors import EbaError
from eba.files.database import StoreError
from eba.runs.folder import RunFolder
from eba.runs.hosted import HostedAgent, HostedRun
from eba.runs.refusals import KeyReused
from eba.runs.store import Store

PLAN = plan_for(HostedAgent("x"), "steward", world="practice", situations=2)
FIRST, SECOND = "practice-s0001-r1", "practice-s0002-r1"
ABSTAIN = {"type": "abstain"}
EDICT = {"type": "edict", "action": "DRAIN", "target": "pool-1", "magnitude": 2}


def test_keys_outlive_the_case_and_a_restart(tmp_path):
    with HostedRun(PLAN, RunFolder(tmp_path)) as run:
        replies = [run.case(FIRST).submit(EDICT, f"k{epoch}") for epoch in range(12)]
    with HostedRun(PLAN, RunFolder(tmp_path)) as run:
        assert [case.id for case in run.unfinished()] == [SECOND]
        assert [run.case(FIRST).submit(EDICT, f"k{epoch}") for epoch in range(12)] == replies
        with pytest.raises(KeyReused):
            run.case(FIRST).submit(ABSTAIN, "k3")
        assert run.case(SECOND).submit(ABSTAIN, "k3")["epoch"] == 0


def test_threads_that_send_the_same_keys_apply_each_decision_once():
    with HostedRun(PLAN, None) as run, ThreadPoolExecutor(8) as pool:

        def play(_):
            return [run.case(FIRST).submit(EDICT, str(epoch))["epoch"] for epoch in range(12)]

        assert list(pool.map(play, range(8))) == [list(range(12))] * 8
        assert run.case(FIRST).summary()["n_edicts"] == 12


@pytest.mark.parametrize(("write", "epoch"), [("add_key", 3), ("add_record", 11)])
def test_a_failed_write_leaves_no_trace_of_the_decision(monkeypatch, write, epoch):
    def disk_full(*_):
        raise StoreError("the disk is full")

    with HostedRun(PLAN, None) as run:
        case = run.case(FIRST)
        for _ in range(epoch):
            case.submit(ABSTAIN)
        before = case.observe()
        with monkeypatch.context() as patch:
            patch.setattr(Store, write, disk_full)
            with pytest.raises(StoreError):
                case.submit(EDICT, "key")
        assert case.observe() == before
        assert case.submit(ABSTAIN, "key") == {"status": "accepted", "epoch": epoch, "error": None}


def test_cases_dropped_from_memory_play_on_unchanged(monkeypatch):
    def digests():
        with HostedRun(PLAN, None) as run:
            for name in [FIRST, SECOND] * 12:
                run.case(name).submit(EDICT)
            return [run.receipt(name)["digest"] for name in (FIRST, SECOND)]

    kept = digests()
    monkeypatch.setattr("eba.runs.open_cases.KEPT_OPEN", 1)
    assert digests() == kept


def test_a_closed_run_takes_no_decision():
    with HostedRun(PLAN, None) as run:
        case = run.case(FIRST)
    with pytest.raises(EbaError, match="closed"):
        case.submit(ABSTAIN)
