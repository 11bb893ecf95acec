import pickle
import shutil
import socket
import sys
from collections import Counter
from pathlib import Path

import dask
import distributed  # noqa: F401  Its settings must be loaded before a test changes one.
import pytest
from support.cluster import LoopbackCluster
from support.plans import plan_for
from support.provider import KEY, MODEL

import eba as package
from eba.agents.factory import choose_agent
from eba.core.errors import EbaError
from eba.runs.dask_worker import ProcessHandle, exchange, pack

NOBODY = "127.0.0.1:0"
PLAN = ("run", "steward", "--world", "settlement", "--situations", 3, "--horizon", 20, "--json")

# Its decisions rest on its memory and on a neighbour. On a worker it also notes each call, and in
# one episode it is slow, as a paid agent is, and then kills that worker.
AGENT = """
import os, signal, time
from pathlib import Path
from rules.sizes import size

class Agent:
    def __init__(self):
        self.calls = 0

    def act(self, observation):
        self.calls += 1
        if notes := os.environ.get("NOTES"):
            with open(Path(notes, "calls"), "a") as calls:
                print(observation.epoch_commitment, file=calls)
            if self.calls in (2, 3) and not Path(notes, "killed").exists():
                time.sleep(0.3)
                if self.calls == 3:
                    die_once(notes)
        entry = observation.action_catalog[0]
        target = (entry.targets or [None])[0]
        edict = {"type": "edict", "action": entry.action, "target": target, "magnitude": size()}
        return {**edict, "rationale": f"call {self.calls}"}

def die_once(notes):
    try:
        os.mkdir(Path(notes, "killed"))
    except FileExistsError:
        return
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(60)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with LoopbackCluster(tmp_path_factory.mktemp("cluster")) as running:
        running.start_scheduler()
        yield running


@pytest.fixture(scope="module")
def workers(cluster):
    return cluster.start_workers(2, NOTES=str(cluster.folder))


@pytest.fixture
def impatient():
    with dask.config.set({"distributed.comm.timeouts.connect": "0.5s"}):
        yield


def receipts(folder):
    return {path.name: path.read_text() for path in Path(folder, "receipts").iterdir()}


def test_an_address_where_nothing_listens_is_an_error(eba, impatient):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = eba(*PLAN, "--agent", "careful", "--scheduler", address, "--out", "run")
    assert done.code == 2
    assert f"no Dask scheduler answers at {address}" in done.err
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("more", "cause"),
    [(("",), "must be an address"), ((NOBODY, "--jobs", 2), "were both given")],
)
def test_bad_usage_is_refused(eba, more, cause):
    done = eba(*PLAN, "--agent", "careful", "--scheduler", *more)
    assert (done.code, cause in done.err) == (2, True)


def test_an_object_is_never_sent(tmp_path):
    with pytest.raises(EbaError, match="may hold keys"):
        package.run(lambda observation: None, scheduler=NOBODY, out=tmp_path / "run")


def test_a_key_in_a_command_is_never_sent(eba):
    agent = f"cmd:{sys.executable} -c pass --api-key {KEY}"
    done = eba(*PLAN, "--agent", agent, "--scheduler", NOBODY)
    assert (done.code, "the command holds a key" in done.err) == (2, True)


@pytest.mark.long
def test_a_scheduler_without_workers_is_an_error(eba, tmp_path):
    with LoopbackCluster(tmp_path) as empty:
        empty.start_scheduler()
        with dask.config.set({"distributed.comm.timeouts.connect": "2s"}):
            done = eba(*PLAN, "--agent", "careful", "--scheduler", empty.address, "--out", "run")
    assert done.code == 2
    assert "has had no workers" in done.err
    assert not Path("run").exists()


@pytest.mark.long
def test_a_killed_worker_changes_no_score_and_repeats_one_call(eba, cluster, workers, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("rules").mkdir()
    Path("rules/__init__.py").write_text("SIZE = 1\n")
    Path("rules/sizes.py").write_text("def size():\n    return __import__('rules').SIZE\n")
    Path("agent.py").write_text(AGENT)
    plan = (*PLAN, "--agent", "agent.py", "--planner", 1)
    here = eba(*plan, "--out", "here")
    there = eba(*plan, "--out", "there", "--scheduler", cluster.address)
    assert there.code == 0, there.err
    assert sum(worker.poll() is not None for worker in workers) == 1
    assert there.world["edicts"] > 0
    assert there.scores == here.scores
    assert receipts("there") == receipts("here")
    calls = Counter((cluster.folder / "calls").read_text().split())
    assert calls.total() == there.world["decisions"] + 1


@pytest.mark.long
def test_a_model_is_called_by_the_client_alone(eba, cluster, workers, provider):
    # The workers began without the provider's address or key.
    plan = (*PLAN, "--situations", 1, "--model", MODEL)
    there = eba(*plan, "--out", "there", "--scheduler", cluster.address)
    assert there.code == 0, there.err
    assert there.scores == eba(*plan, "--out", "here").scores


@pytest.mark.long
def test_a_worker_with_another_copy_of_a_command_is_refused(eba, cluster, workers):
    script = "import sys\nfor line in sys.stdin:\n    if '\"observation\"' in line:\n"
    script += '        print(\'{"type": "abstain"}\', flush=True)\n'
    Path("still.py").write_text(script)
    plan = (*PLAN, "--agent", f"cmd:{sys.executable} still.py", "--scheduler", cluster.address)
    for worker in workers:
        (worker.home / "still.py").write_text(f"{script}# Another version.\n")
    refused = eba(*plan, "--out", "run")
    assert refused.code == 2
    assert "its copy of the agent differs in: code" in refused.err
    assert not Path("run").exists()
    for worker in workers:
        shutil.copy("still.py", worker.home)
    assert eba(*plan, "--out", "run").world["scored"] == 3


def test_a_worker_with_another_eba_is_refused():
    agent = choose_agent("careful", None)
    plan = plan_for(agent, "steward", world="settlement", situations=1)
    greeting = b"0.0.1 (0a0a0a0a)\n" + pickle.dumps((plan, {"subject": pack(agent, plan)}))
    assert "the client has 0.0.1" in pickle.loads(exchange(ProcessHandle(), greeting))
