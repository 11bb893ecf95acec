import json
import os
import runpy
import subprocess
import sys

import pytest
from support.commands import ROOT

HISTORIES = """
import json
from support.episodes import played_by, situation
from eba.worlds.rollouts import Rollouts

situations = [situation(number) for number in range(1, 1 + {count})]
receipts = [played_by(agent, of) for of in situations for agent in ("careful", "busy", "random")]
in_one_stride = Rollouts(situations[0]).finish(situations[0].begin(), 0)
found = json.dumps([receipts, in_one_stride])
print(found)
"""


@pytest.mark.long
@pytest.mark.parametrize("count", [1, 4])
def test_histories_are_the_same_without_the_compiler(count, tmp_path):
    script = tmp_path / "histories.py"
    script.write_text(HISTORIES.format(count=count))
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(ROOT / "tests")}
    uncompiled = subprocess.run(
        [sys.executable, script], env=environment, capture_output=True, text=True, check=False
    )
    assert (uncompiled.returncode, uncompiled.stderr) == (0, "")
    assert json.loads(uncompiled.stdout) == json.loads(runpy.run_path(str(script))["found"])
