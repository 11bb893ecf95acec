import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def world(self):
        return self.json["steward"]["worlds"]["settlement"]

    @property
    def forecast(self):
        return self.json["forecast"]

    @property
    def agency(self):
        return self.json["agency"]

    @property
    def scores(self):
        """The scorecard, apart from what may differ between identical runs."""
        return {key: value for key, value in self.json.items() if key != "provenance"}

    @property
    def text(self):
        return " ".join(self.out.split())


def start_eba(*arguments, cwd=None, **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "eba", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    try:
        out, err = process.communicate(timeout=600)
    finally:
        process.kill()
    return Result(process.returncode, out, err)


def eba_process(*arguments, **options):
    return finish(start_eba(*arguments, **options))


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def need(thing, reason):
    """Skips on a machine that lacks a thing, but fails where the whole suite must run."""
    if not thing:
        (pytest.fail if os.environ.get("EBA_SKIP_NOTHING") else pytest.skip)(reason)
    return thing


def reference_data(name):
    path = ROOT.parent / "shared" / "data" / name
    return need(path.exists() and path, f"the reference data {name} is not beside the checkout")


# As in the `eba` fixture: charts take most of a small run's time.
EBA_WITHOUT_CHARTS = (
    "import eba.report.page as page; page._svg = lambda chart: ''; "
    "from eba.cli.main import main; main()"
)
