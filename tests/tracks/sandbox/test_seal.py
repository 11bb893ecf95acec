"""A sealed sandbox is scored like any seal, and tells nothing of its cases."""

from pathlib import Path

import pytest
from support.shops import GREEDY, PRIVATE, RUN, SOUND, edit, files_holding, write_shop

SUITE = ("--suite", "shop/shop.py")
CREATE = ("seal", "create", "final", "--key", "steward.key", *SUITE)
BOTH = ("final", "--key", "steward.key", "--agent", GREEDY, "--against", SOUND)


@pytest.fixture
def shop(eba):
    return write_shop(cases=12)


@pytest.mark.long
def test_an_opening_gives_an_open_runs_figures_and_nothing_of_a_case(eba, shop, tmp_path):
    edit(shop / "shop.py", "    paid =", "    print(rates.HERE, 'Zephyr' + 'ine')\n    paid =")
    said = [eba(*CREATE), eba("seal", "announce", *BOTH, *SUITE)]
    said.append(opened := eba("seal", "open", *BOTH, *SUITE, "--jobs", 2, "--json"))
    said += [eba("seal", "show", "final"), eba("seal", "check", "final")]
    assert [each.code for each in said] == [0, 0, 1, 0, 0]
    for private in (PRIVATE, str(tmp_path)):
        assert not any(private in each.out + each.err for each in said)
        assert not files_holding(private, "final")
    run = eba(*RUN, "--agent", GREEDY, "--out", "run").json
    sealed, exact = (each["sandbox"]["outcomes"]["gap"] for each in (opened.json["scores"], run))
    assert sealed["agent"]["value"] == pytest.approx(exact["agent"]["value"], rel=1e-3)
    assert (opened.json["gate"]["status"], "groups" in sealed) == ("BLOCKED", False)
    assert "has had its opening" in eba("seal", "open", *BOTH, *SUITE).err
    assert "holds 12 of its cases" in eba("release", "run", "--out", "package").err
    assert eba("seal", "retire", "final", "--key", "steward.key").code == 0
    assert eba("seal", "check", "final").code == 0
    assert not files_holding(str(tmp_path), "final") + files_holding("UPDATE debts", "final")


def test_a_missing_or_changed_file_costs_no_opening(eba, shop):
    eba(*CREATE)
    eba("seal", "announce", *BOTH, *SUITE)
    log = Path("final/log.jsonl").read_text()
    assert "--suite FILE.py" in eba("seal", "open", *BOTH).err
    edit(shop / "schema.sql", "REAL", "NUMERIC")
    assert "another sandbox" in eba("seal", "open", *BOTH, *SUITE).err
    assert Path("final/log.jsonl").read_text() == log


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("id,task,group", "id,task,user", "the model that plays the user"),
        ("id,task,group,who", "id,task,who,cluster", "1 independent situation"),
    ],
)
def test_what_cannot_be_sealed_is_refused(eba, shop, old, new, why):
    edit(shop / "cases.csv", old, new)
    assert why in eba(*CREATE).err
    assert not Path("final").exists()
