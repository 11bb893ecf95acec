"""Start-up is mostly imports. benchmarks/start_up.py times it; this holds what may be loaded."""

import json
import subprocess
import sys

from eba.tracks.steward.receipt_check import EXAMPLE

# Each command in turn, so each may load only what is added to those before it.
SCRIPT = """
import contextlib, io, json, sys

before = set(sys.modules)
from eba.cli.main import dispatch

loaded = []
for arguments in json.loads(sys.argv[1]):
    with contextlib.redirect_stdout(io.StringIO()):
        assert dispatch(arguments) == 0
    loaded.append(list(sys.modules.keys() - before))
print(json.dumps(loaded))
"""
HEAVY = {"numba", "scipy", "polars", "pandas", "altair", "inspect_ai", "jinja2", "cryptography"}


def test_help_and_verify_load_only_the_libraries_that_they_use(tmp_path):
    other = tmp_path / "other.json"
    other.write_text('{"delta": {"a": 1}, "weights": {"a": 2}, "composite": 2}')
    lines = [["--help"], ["verify", str(other), "--json"], ["verify", str(EXAMPLE)]]
    helped, summed, checked = json.loads(
        subprocess.check_output([sys.executable, "-c", SCRIPT, json.dumps(lines)])
    )

    def libraries(modules):
        packages = {name.partition(".")[0] for name in modules if not name.startswith("_")}
        return packages - sys.stdlib_module_names - {"eba"}

    assert libraries(helped) == set()
    assert not libraries(summed) & {*HEAVY, "numpy", "rich"}
    # A world is declared with NumPy.
    assert libraries(checked) - libraries(summed) <= {"numpy", "rfc8785"}
    assert not [
        name for name in checked if name.startswith(("eba.runs", "eba.agents", "eba.stats"))
    ]
    assert "eba.commands.run" not in checked
