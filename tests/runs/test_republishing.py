import json
import shutil
from pathlib import Path

import pytest

import eba as library
from eba.core import registry
from eba.runs import republishing
from eba.runs.store import Store

AUTHORITY = ("run", "authority", "--agent=busy", "--situations=2", "--out=r")
STEWARD = ("run", "steward", "--agent=random", "--world=practice", "--situations=2", "--out=r")


@pytest.fixture(autouse=True)
def published(monkeypatch):
    """The folders that were written."""
    folders, publish = [], republishing.publish
    registry.LOADED_PLUG_INS.clear()  # Of earlier tests.

    def counted(folder, *others):
        folders.append(folder.path)
        return publish(folder, *others)

    monkeypatch.setattr(republishing, "publish", counted)
    return folders


def outputs():
    files = (each for each in Path("r").rglob("*") if each.is_file())
    return {each: each.read_bytes() for each in files if each.name != "store.sqlite"}


@pytest.mark.parametrize(
    "command", [AUTHORITY, STEWARD, ("run", "forecast", "--agent=careful", "--out=r")]
)
def test_a_repeated_run_says_the_same_and_is_not_scored_again(eba, published, command):
    first, before = eba(*command), outputs()
    again = eba(*command)
    assert (again.code, again.out) == (first.code, first.out)
    assert json.loads(eba(*command, "--json").out) == json.loads(before[Path("r/scorecard.json")])
    assert len(published) == 1
    assert eba("report", "r").out == first.out
    assert outputs() == before


def test_a_notebook_shows_the_same(eba, published):
    first, again = (library.run("busy", track="authority", situations=2, out="r") for _ in "12")
    assert len(published) == 1
    assert again._repr_html_() == first._repr_html_()
    assert again.to_polars().equals(first.to_polars())


@pytest.mark.parametrize("damage", [Path.unlink, lambda at: at.write_text(at.read_text()[::-1])])
@pytest.mark.parametrize(
    ("command", "file"),
    [(STEWARD, "scorecard.json"), (STEWARD, "receipts/*"), (AUTHORITY, "authority/**/*.json")],
)
def test_a_deleted_or_edited_file_is_written_again(eba, command, file, damage):
    first = eba(*command)
    damage(min(Path("r").glob(file)))
    assert eba(*command).out == first.out
    written = outputs()
    eba("report", "r")
    assert outputs() == written


def test_so_is_the_page(eba):
    eba(*AUTHORITY)
    page = Path("r/report.html").read_text()
    Path("r/report.html").write_text(page.replace("BLOCKED", "CLEARED"))
    eba(*AUTHORITY)
    assert Path("r/report.html").read_text() == page


def test_another_option_size_or_place_is_reported(eba):
    def scorecard(*more):
        return json.loads(eba(*AUTHORITY, *more, "--json").out)

    allowed = [scorecard(*more)["missing_allowed"] for more in ([], ["--allow-missing"], [])]
    assert allowed == [False, True, False]
    shutil.copytree("r", "moved")
    assert scorecard("--out=moved")["provenance"]["folder"] == "moved"
    assert scorecard("--situations=3")["authority"]["scored"] == 6


def test_a_change_to_the_store_is_reported(eba):
    eba(*AUTHORITY)
    with Store(Path("r/store.sqlite")) as store:
        store.set_note("served", {"over": "HTTP", "cases": "public"})
    assert "served over HTTP" in eba(*AUTHORITY).out


@pytest.mark.parametrize("name", ["scoring_version", "_installed"])
def test_other_scoring_code_scores_again(eba, published, monkeypatch, name):
    eba(*AUTHORITY)
    monkeypatch.setattr(republishing, name, lambda: 99)
    eba(*AUTHORITY)
    assert len(published) == 2


def test_an_edit_to_eba_or_another_library_is_another_installation(tmp_path, monkeypatch):
    (source := tmp_path / "eba/runs/republishing.py").parent.mkdir(parents=True)
    monkeypatch.setattr(republishing, "__file__", str(source))
    monkeypatch.syspath_prepend(tmp_path)
    changes = [
        lambda: source.write_text("1"),
        lambda: source.write_text("2"),
        (tmp_path / "scipy-99.dist-info").mkdir,
    ]
    assert len({(change(), republishing._installed.__wrapped__())[1] for change in changes}) == 3


def test_with_code_of_another_package_a_run_is_always_scored_again(eba, sums, published):
    registry.Registry("eba.tracks", {}).load("sums")
    eba(*AUTHORITY)
    eba(*AUTHORITY)
    assert len(published) == 2
