import os
import subprocess
import sys
import time

import pytest

from eba.core.workers import WorkerDied, map_in_workers

SCRIPT = """
from eba.core.workers import map_in_workers

def double(number):
    print("noise")
    return 2 * number

{guard}
    print(map_in_workers({task}, [1, -2, 3], 2, lambda _: None))
"""


def run_script(folder, **parts):
    (folder / "script.py").write_text(SCRIPT.format(**parts))
    command = [sys.executable, "script.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


def test_outcomes_come_in_order_and_each_is_announced():
    seen = []
    assert map_in_workers(abs, [-3, 1, -2], 2, seen.append) == [3, 1, 2]
    assert sorted(seen) == [1, 2, 3]


def test_the_first_error_ends_workers_that_would_never_finish():
    with pytest.raises(ValueError, match="non-negative"):
        map_in_workers(time.sleep, [10**6, -1, 10**6], 2, print)


def test_a_worker_that_dies_is_reported():
    with pytest.raises(WorkerDied):
        map_in_workers(os._exit, [1, 1, 1], 2, print)


def test_a_task_may_be_defined_in_the_script_and_may_print(tmp_path):
    done = run_script(tmp_path, guard="if __name__ == '__main__':", task="double")
    assert (done.stdout, done.stderr.count("noise")) == ("[2, -4, 6]\n", 3)


def test_a_script_is_not_run_again_for_a_task_from_elsewhere(tmp_path):
    assert run_script(tmp_path, guard="if True:", task="abs").stdout == "[1, 2, 3]\n"


def test_an_unguarded_script_does_not_start_workers_without_end(tmp_path):
    done = run_script(tmp_path, guard="if True:", task="double")
    assert done.returncode == 1
    assert "outside `if __name__" in done.stderr
