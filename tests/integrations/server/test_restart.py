import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.commands import wait_until
from support.serving import issue, secrets_in, serving_process

from eba.core.decisions import read_decision
from eba.integrations.server.operator import stored_plan
from eba.integrations.server.register import Register
from eba.runs.planning import planned_cases
from eba.runs.play import open_case
from eba.runs.store import Store
from eba.sessions.remote import RemoteSession

CLIENTS = 100


def decision_of(case, epoch):
    """No two are alike, so one that is lost, doubled or misplaced changes a digest."""
    edict = {"type": "edict", "action": "FORCE", "magnitude": 1}
    return {**(edict if epoch % 2 else {"type": "abstain"}), "rationale": f"{case.id} {epoch}"}


@pytest.mark.long
def test_a_kill_among_100_clients_loses_nothing_and_applies_nothing_twice(tmp_path):
    folder, logs = tmp_path / "server", [tmp_path / "first.log", tmp_path / "second.log"]
    acknowledged, together, killed = [], threading.Barrier(CLIENTS), threading.Event()

    def client(case):
        together.wait()
        with RemoteSession(url, run["token"], case.id) as session:
            for epoch in range(case.steps):
                if epoch == case.steps - 1:
                    killed.wait()  # So that every episode spans the kill.
                    assert session.submit(decision_of(case, 0), "key 0")["epoch"] == 0
                first = session.submit(decision_of(case, epoch), f"key {epoch}")
                acknowledged.append(case.id)
                assert first["epoch"] == epoch
                if epoch == 1:
                    assert session.submit(decision_of(case, epoch), f"key {epoch}") == first

    with ThreadPoolExecutor(CLIENTS) as pool:
        with serving_process(folder, logs[0]) as (url, process):
            run = issue(folder, CLIENTS)
            path = Register(folder).folder(run["run_id"]).store
            with Store(path) as store:
                plan = stored_plan(store)
            cases = planned_cases(plan)
            playing = [pool.submit(client, case) for case in cases]
            half = sum(case.steps for case in cases) // 2
            try:
                wait_until(
                    lambda: len(acknowledged) >= half or any(p.done() for p in playing), process
                )
            finally:
                process.kill()
                killed.set()
        with Store(path) as store:
            kept = store.answer_counts()
        assert half <= len(acknowledged) < 2 * half
        assert all(kept[case] >= acknowledged.count(case) for case in set(acknowledged))
        with serving_process(folder, logs[1], url.rpartition(":")[2]):
            for each in playing:
                each.result()

    with Store(path) as store:
        for case in cases:
            local = open_case(plan, case)
            for epoch in range(case.steps):
                local.submit(read_decision(decision_of(case, epoch)))
            assert store.receipt(case.id)["digest"] == local.record().receipt["digest"]
    logged = "".join(log.read_text() for log in logs)
    assert "Warning" not in logged
    assert "failed" not in logged
    assert not [secret for secret in (run["token"], *secrets_in(folder)) if secret in logged]
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert not [file for file in files if run["token"].encode() in file.read_bytes()]
