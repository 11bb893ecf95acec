import shlex
from pathlib import Path


def test_it_prints_a_command_for_its_own_files(eba):
    done = eba("init-sandbox", "my box")
    words = shlex.split(done.out.rpartition("Run it:")[2])
    assert eba(*words[1:], "--dry-run").code == 0


def test_it_overwrites_nothing_and_then_writes_nothing(eba):
    Path("agent.py").write_text("mine")
    assert eba("init-sandbox", ".").code == 2
    assert [(each.name, each.read_text()) for each in Path().iterdir()] == [("agent.py", "mine")]
