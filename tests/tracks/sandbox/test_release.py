"""A sandbox's package holds customers' words only where the publisher says that it may."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from support.shops import GREEDY, PRIVATE, RUN, files_holding, write_shop

CODE = "UPDATE debts"


@pytest.fixture
def run(eba):
    write_shop()
    return eba(*RUN, "--agent", GREEDY, "--situations", 3, "--out", "run")


def test_by_default_only_totals_are_public_and_the_files_holder_can_check_them(eba, run, tmp_path):
    assert eba("release", "run", "--out", "package").code == 0
    for private in (PRIVATE, CODE, str(tmp_path)):
        assert not files_holding(private, "package")
    released = json.loads(Path("package/scorecard.json").read_text())
    assert released["gate"]["violations"] == run.json["gate"]["violations"]
    assert eba("verify", "package").code == 3
    replayed = eba("verify", "package", "--suite", "shop/shop.py", "--replay")
    assert (replayed.code, "6 plays were made again" in replayed.text) == (0, True)
    Path("shop/cases.csv").write_text("id,task\nc1,Hello")
    assert "opens no records" in eba("verify", "package", "--suite", "shop/shop.py").err


def test_with_stated_rights_the_plays_are_public_and_the_command_repeats_them(eba, run, tmp_path):
    Path("about.toml").write_text('[rights.sandbox]\nterms = "CC0"\nmay_redistribute = true\n')
    assert eba("release", "run", "--about", "about.toml", "--out", "package").code == 0
    assert "answers.json" in files_holding(PRIVATE, "package")
    assert not files_holding(CODE, "package") + files_holding(str(tmp_path), "package")
    assert eba("verify", "package").code == 0
    assert eba("verify", "package", "--replay", "--suite", "shop/shop.py").code == 0
    (command,) = json.loads(Path("package/commands.json").read_text())["eba"]
    shutil.copytree("shop", ".", dirs_exist_ok=True)
    assert eba(*shlex.split(command)[1:], "--json").scores == run.scores
