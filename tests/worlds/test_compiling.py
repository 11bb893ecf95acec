import os
from types import SimpleNamespace

import pytest
from support.commands import wait_until

from eba.worlds.compiling import compiled_alongside


@pytest.mark.long
def test_a_spare_core_compiles_a_later_world(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    with compiled_alongside(["settlement", "benefits"]):
        running = SimpleNamespace(poll=lambda: None)
        wait_until(lambda: list(tmp_path.glob("benefits*/*pass_months*.nbc")), running)
    assert not list(tmp_path.glob("settlement*"))
