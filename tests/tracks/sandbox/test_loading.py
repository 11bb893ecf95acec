"""No run goes on, or is used again, with a sandbox that has changed."""

import importlib
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.cluster import LoopbackCluster
from support.provider import KEY, MODEL
from support.shops import RUN, SOUND, edit, files_holding, gap, pays_ten, write_shop

import eba as package
from eba.core.errors import EbaError
from eba.runs.store import SALVAGED, Store

EDITS = {
    "its file": ("shop.py", "paid = amount", "paid = -1 + amount"),
    "a neighbour": ("rates.py", "SHARE = 1", "SHARE = 0"),
    "what a neighbour reads on import": ("bonus.txt", "0", "1"),
    "a schema that is cached": ("schema.sql", "owed REAL", "owed REAL, note TEXT"),
    "its table": ("cases.csv", ",13\n", ",14\n"),
    "what only a tool reads": ("fee.txt", "0", "1"),
}


@pytest.fixture
def shop(eba):
    return write_shop()


def interrupted(eba, *options):
    Path("outage").touch()
    result = eba(*RUN, "--agent", SOUND, *options)
    Path("outage").unlink()
    assert result.code == 3, result.err
    return result


@pytest.mark.parametrize("change", EDITS)
def test_an_edit_refuses_the_run_until_it_is_put_back(eba, shop, change):
    name, old, new = EDITS[change]
    interrupted(eba, "--out", "run")
    edit(shop / name, old, new)
    refused = eba(*RUN, "--agent", SOUND, "--out", "run")
    assert refused.code == 2
    assert "the sandbox" in refused.err
    edit(shop / name, new, old)
    continued = eba(*RUN, "--agent", SOUND, "--out", "run")
    assert "Cases finished: 6 of 8" in continued.err
    assert gap(continued) == 0


@pytest.mark.parametrize("change", [each for each in EDITS if "schema" not in each])
def test_one_process_plays_the_edited_sandbox_afresh_and_will_not_compare(eba, shop, change):
    name, old, new = EDITS[change]
    first = interrupted(eba).json["provenance"]["folder"]
    edit(shop / name, old, new)
    second = eba(*RUN, "--agent", SOUND)
    assert "already stored" not in second.err
    assert gap(second) > 0
    assert eba("compare", first, second.json["provenance"]["folder"]).code == 2


def test_a_moved_project_continues_and_no_path_is_published(eba, tmp_path, monkeypatch):
    write_shop("here/shop")
    monkeypatch.chdir("here")
    interrupted(eba, "--out", "run")
    shutil.move(tmp_path / "here", tmp_path / "there")
    monkeypatch.chdir(tmp_path / "there")
    continued = eba(*RUN, "--agent", SOUND, "--out", "run")
    assert (continued.code, "Cases finished: 6 of 8" in continued.err) == (0, True)
    assert not files_holding(str(tmp_path), "run/sandbox")
    assert str(tmp_path) not in str(continued.scores)


def test_a_seed_database_is_an_input_though_the_first_import_builds_it(eba, shop):
    build = """
SEED = rates.HERE / "seed.db"
if not SEED.exists():
    sqlite3.connect(SEED).executescript(rates.schema()).connection.close()

def setup(row):"""
    edit(shop / "shop.py", "\ndef setup(row):", build)
    copy = "seed = sqlite3.connect(SEED); seed.backup(db); seed.close()"
    edit(shop / "shop.py", 'db.executescript("PRAGMA synchronous = OFF;" + rates.schema())', copy)
    interrupted(eba, "--out", "run")
    assert "already stored" in interrupted(eba, "--out", "run").err
    with closing(sqlite3.connect(shop / "seed.db")) as seed:
        seed.execute("CREATE TABLE more (x)")
    assert eba(*RUN, "--agent", SOUND, "--out", "run").code == 2


def test_a_file_that_is_edited_in_mid_run_stops_it(eba, shop):
    edits = "    if 'flat 3.' in task: open('shop/fee.txt', 'w').write('11')\n    with context"
    edit(shop / "agents.py", "    with context", edits)
    stopped = eba(*RUN, "--agent", SOUND)
    assert stopped.code == 2
    assert stopped.json["error"]["file"].endswith("fee.txt")


def test_two_sandboxes_each_get_their_own_neighbour(eba, shop):
    edit(write_shop("other") / "rates.py", "SHARE = 1", "SHARE = 0")
    runs = [("shop", 0), ("other", 11.5), ("shop", 0)]
    for folder, left in runs:
        result = eba("run", "sandbox", "--suite", f"{folder}/shop.py", "--agent", SOUND, "--json")
        assert gap(result) == left


def test_a_run_keeps_the_first_values_of_a_baseline_that_does_not_repeat(eba, shop):
    baseline = "baseline=lambda state: refund(state, __import__('random').random()),"
    edit(shop / "shop.py", "setup=setup,", f"setup=setup, {baseline}")
    interrupted(eba, "--out", "run")
    first = Path("run/sandbox/suite.json").read_text()
    assert eba(*RUN, "--agent", SOUND, "--out", "run").code == 0
    assert Path("run/sandbox/suite.json").read_text() == first
    replayed = eba("verify", "run", "--replay", "--suite", "shop/shop.py")
    assert (replayed.code, "baseline does not repeat" in replayed.text) == (3, True)


@pytest.mark.long
def test_a_models_answers_are_paid_for_once_until_the_sandbox_changes(eba, shop, provider):
    def paid(*options):
        before = len(provider.requests)
        result = eba(*RUN, "--model", MODEL, "--situations", 2, *options)
        assert result.code in (0, 1), result.err
        return len(provider.requests) - before

    provider.respond = pays_ten
    assert paid() == 8
    assert paid("--repeats", 2) == 8
    for name, old, new in (EDITS["a neighbour"], EDITS["what only a tool reads"]):
        edit(shop / name, old, new)
        assert paid() == 8


def test_a_salvaged_store_gets_its_records_back_and_asks_nothing_twice(eba, shop):
    whole = eba(*RUN, "--agent", SOUND, "--out", "run")
    with closing(sqlite3.connect("run/store.sqlite")) as store, store:
        store.execute("DELETE FROM records WHERE case_id LIKE '%s0002%'")
        store.execute("DELETE FROM answers WHERE case_id LIKE '%s0003-clean%' AND step = 1")
    with Store(Path("run/store.sqlite")) as store:
        store.set_note(SALVAGED, True)
    again = eba(*RUN, "--agent", SOUND, "--out", "run")
    assert "Cases finished: 7 of 8" in again.err
    assert again.json["sandbox"]["outcomes"] == whole.json["sandbox"]["outcomes"]
    assert eba("verify", "run", "--replay", "--suite", "shop/shop.py").code == 0


def test_what_tools_print_is_masked_and_stays_out_of_the_json(eba, shop, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", KEY)
    prints = "import os; print('import', os.environ['SHOP_API_KEY'])\ndef owed(state):\n"
    edit(shop / "shop.py", "def owed(state):\n", f"{prints}    print(os.environ['SHOP_API_KEY'])\n")
    edit(shop / "shop.py", "amount: float)", "amount: float, key=os.environ['SHOP_API_KEY'])")
    result = eba(*RUN, "--agent", SOUND, "--situations", 1, "--out", "run")
    assert gap(result) == 0
    assert "import [SHOP_API_KEY]" in result.err
    assert KEY not in result.err
    assert not files_holding(KEY, "run")


@pytest.fixture
def modules(shop, monkeypatch):
    monkeypatch.syspath_prepend(shop)
    for name in ("shop", "rates", "agents"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    yield importlib.import_module("shop"), importlib.import_module("agents")
    for name in ("shop", "rates", "agents"):
        sys.modules.pop(name, None)


def test_the_object_itself_runs_and_compares_and_a_new_helper_is_noticed(eba, modules):
    shop, agents = modules
    runs = [package.run("sandbox", suite=shop.SANDBOX, agent=agents.Sound) for _ in range(2)]
    assert runs[0].scorecard["sandbox"]["outcomes"]["gap"]["agent"]["value"] == 0
    assert runs[0].folder != runs[1].folder
    assert eba("compare", runs[0].folder, runs[1].folder).code == 0
    options = {"track": "sandbox", "suite": shop.SANDBOX, "out": runs[0].folder}
    package.run(agents.Sound, **options)
    shop.owed = lambda state: 1
    with pytest.raises(EbaError, match="code, cases or data files have changed"):
        package.run(agents.Sound, **options)


@pytest.mark.parametrize("others", [{"jobs": 2}, {"scheduler": "127.0.0.1:0"}])
def test_an_object_is_refused_where_other_processes_would_need_it(modules, others):
    with pytest.raises(EbaError, match=r"sandbox is an object.*Give its file"):
        package.run(SOUND, track="sandbox", suite=modules[0].SANDBOX, **others)


def test_a_neighbour_that_was_imported_before_eba_ran_is_read_again_after_an_edit(eba, modules):
    edit("shop/rates.py", "SHARE = 1", "SHARE = 0")
    assert gap(eba(*RUN, "--agent", SOUND)) == 11.5


@pytest.mark.long
@pytest.mark.parametrize("way", ["--jobs", "--scheduler"])
def test_other_processes_give_the_same_scores_and_name_a_mistakes_line(eba, shop, tmp_path, way):
    with LoopbackCluster(tmp_path) as cluster:
        if way == "--scheduler":
            cluster.start_scheduler()
            cluster.start_workers(1)
        run = (*RUN, "--agent", SOUND, way, 2 if way == "--jobs" else cluster.address)
        assert eba(*run, "--out", "run").scores == eba(*RUN, "--agent", SOUND).scores
        edit(shop / "fee.txt", "0", "1")
        assert "reads fee.txt" in eba(*run, "--out", "run").err
        edit(shop / "shop.py", '["amount"] <=', '["sum"] <=')
        stopped = eba(*run)
    line = (shop / "shop.py").read_text().partition('["sum"]')[0].count("\n") + 1
    error = stopped.json["error"]
    assert (Path(error["file"]).name, error["place"]) == ("shop.py", f"line {line}")
