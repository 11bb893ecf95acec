import gc
import json
import os
import shutil
import tomllib
from functools import cache

import pytest
from filelock import FileLock
from hypothesis import settings
from support.commands import ROOT, Result, eba_process
from support.provider import Provider

from eba.cli.main import dispatch

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The workers, which inherit these, already fill the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    # Otherwise each full collection of garbage walks through every library that was imported.
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_terminal_summary(terminalreporter, config):
    """CI runs the skipped tests again, once it has installed what they need."""
    if not hasattr(config, "workerinput"):
        skipped = terminalreporter.stats.get("skipped", [])
        (folder := ROOT / ".pytest_cache").mkdir(exist_ok=True)
        (folder / "skipped.txt").write_text("".join(f"{each.nodeid}\n" for each in skipped))


@pytest.fixture(scope="session", autouse=True)
def _plans_are_kept():
    """Many runs meet the same few situations, and finding their plans takes most of the time."""
    from eba.tracks.steward import planner

    plan_episode = planner.plan_episode
    kept = cache(lambda situation, world: tuple(plan_episode(situation)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(planner, "plan_episode", lambda of: list(kept(of, of.world)))
        yield


@pytest.fixture
def eba(capfd, tmp_path, monkeypatch, request):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.setenv("COLUMNS", "100")  # Tables wrap alike in every terminal.
    monkeypatch.chdir(tmp_path)
    if not request.node.get_closest_marker("draws"):
        # Charts take most of a small run's time.
        monkeypatch.setattr("eba.report.page._svg", lambda chart: "")

    def run(*arguments):
        capfd.readouterr()
        code = dispatch([str(argument) for argument in arguments])
        return Result(code, *capfd.readouterr())

    return run


@pytest.fixture
def provider(monkeypatch):
    with Provider() as mock:
        for name, value in mock.environment.items():
            monkeypatch.setenv(name, value)
        yield mock


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    """Made once, by whichever worker needs it first."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "finished" / "run"
    plan = ("--world", "settlement", "--agent", "random", "--situations", 6, "--repeats", 2)
    with FileLock(folder.with_name("lock")):
        if not (folder / "report.html").exists():
            done = eba_process("run", "steward", *plan, "--out", folder)
            assert done.code == 0, done.err
    return folder


@pytest.fixture
def run_folder(finished_run, tmp_path):
    """A copy of a finished run, free to be damaged."""
    return shutil.copytree(finished_run, tmp_path / "run")


@pytest.fixture
def receipt(finished_run):
    return json.loads((finished_run / "receipts" / "settlement-s0001-r1.json").read_text())


@pytest.fixture
def orchards(tmp_path, monkeypatch):
    """Installs the guide's world as its pyproject.toml declares it, and the broken copies."""
    example = ROOT / "examples" / "orchard"
    monkeypatch.syspath_prepend(example)
    from support.orchards import WORLDS

    project = tomllib.loads((example / "pyproject.toml").read_text())["project"]
    points = project["entry-points"]["eba.worlds"]
    points |= {f"{name}-v1": f"support.orchards:{name}" for name in WORLDS}
    info = tmp_path / "installed" / "eba_orchard-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: eba-orchard\nVersion: 1.0\n")
    lines = "".join(f"{name} = {address}\n" for name, address in points.items())
    (info / "entry_points.txt").write_text(f"[eba.worlds]\n{lines}")
    monkeypatch.syspath_prepend(info.parent)


@pytest.fixture
def sums(tmp_path, monkeypatch):
    """Installs the example of a track, as its pyproject.toml declares it."""
    example = ROOT / "examples" / "sums"
    project = tomllib.loads((example / "pyproject.toml").read_text())["project"]
    points = (f"{name} = {at}\n" for name, at in project["entry-points"]["eba.tracks"].items())
    info = tmp_path / "installed" / "eba_sums-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: eba-sums\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[eba.tracks]\n{''.join(points)}")
    monkeypatch.syspath_prepend(example)
    monkeypatch.syspath_prepend(info.parent)
