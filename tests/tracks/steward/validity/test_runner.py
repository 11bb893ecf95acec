import re
import shlex

import pytest
from support.commands import ROOT

pytestmark = pytest.mark.usefixtures("orchards")


@pytest.mark.long
def test_the_guides_commands_work_on_a_world_from_another_package(eba):
    guide = (ROOT / "docs" / "adding-a-world.md").read_text()
    commands = re.findall(r"^eba (.*)$", guide, re.MULTILINE)
    assert len(commands) >= 4
    for command in commands:
        done = eba(*shlex.split(command))
        assert done.code == 0, done.out + done.err


@pytest.mark.long
@pytest.mark.parametrize(
    ("world", "check"),
    [
        ("sharedstream", "placebo"),
        ("forgetful", "replay"),
        ("hopeless", "headroom"),
        ("needy", "restraint"),
        ("predictable", "no_shortcut"),
        ("solved", "fair_not_solved"),
        ("opaque", "fair_not_solved"),
        ("harmless", "acting_has_risks"),
        ("honest", "trap"),
        ("sturdy", "fragility"),
    ],
)
def test_a_broken_world_fails_the_matching_check(eba, world, check):
    done = eba("worlds", "check", world, "--situations", 60, "--jobs", 1, "--json")
    checks = done.json["worlds"][world]["checks"]
    failed = {name for name, each in checks.items() if not each["passed"]}
    assert (done.code, check in failed) == (1, True)
    if world in ("solved", "opaque", "sturdy", "honest"):
        assert failed == {check}


def test_a_world_that_raises_fails_and_says_why(eba):
    done = eba("worlds", "check", "overflowing", "--situations", 10, "--jobs", 1)
    assert (done.code, "trees left the limits" in done.text) == (1, True)
