import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.provider import MODEL, fails
from support.releases import SMALL, contents, forge, read, released

from eba.core.signing import make_key
from eba.tracks.base.release import release_of
from eba.tracks.steward.scores import Scores


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return tmp_path_factory.mktemp("signed") / "original"


@pytest.fixture
def signer(eba, original):
    """Each test gets a copy of one signed package."""
    if not original.exists():
        eba("run", "steward", "--agent", "random", *SMALL, "--out", "run")
        make_key(Path("lab.key"))
        released(eba, "--key", "lab.key")
        shutil.copytree(".", original)
    shutil.copytree(original, ".", dirs_exist_ok=True)
    return read("manifest.json")["signer"]


def faults(eba, *options):
    done = eba("verify", "package", "--json", *options)
    assert (done.code, done.json["status"]) == (1, "MISMATCH")
    return [each["field"] for each in done.json["packages"][0]["problems"]]


def test_any_changed_removed_linked_or_added_file_fails(eba, signer):
    for name, content in contents().items():
        path, middle = Path("package", name), len(content) // 2
        flipped = content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
        for changed in (flipped, content + b"\n"):
            path.write_bytes(changed)
            assert faults(eba) == [name]
        path.write_bytes(content)
        path.rename("elsewhere")
        assert name in faults(eba)
        path.symlink_to(Path("elsewhere").absolute())
        assert name in faults(eba)
        Path("elsewhere").replace(path)
    for name in ("notes.txt", ".hidden", "receipts/manifest.json"):
        Path("package", name).touch()
        assert faults(eba) == [name]
        Path("package", name).unlink()
    assert eba("verify", "package", "--replay", "--public-key", signer).code == 0
    for name in ("manifest.json", "signature.json", "checklist.json"):
        Path("package", name).unlink()
    assert faults(eba) == ["manifest.json"]


def test_only_the_given_key_passes_as_the_signer(eba, signer):
    said = eba("verify", "package").text
    assert "The signer was not checked" in said
    assert "Recomputed, practice: points against doing nothing" in said
    Path("lab.pub").write_text(eba("keygen", "lab.key", "--existing").out)
    (checked,) = eba("verify", "package", "--public-key", "lab.pub", "--json").json["packages"]
    assert (checked["status"], checked["signer"], checked["signer_checked"]) == (
        "MATCH",
        signer,
        True,
    )
    assert faults(eba, "--public-key", make_key(Path("other.key")).public) == ["The package"]
    assert "is a private key" in eba("verify", "package", "--public-key", "lab.key").err
    assert eba("verify", "package", "--public-key", "").code == 2
    assert eba("verify", "run", "--public-key", signer).code == 1
    forge("checklist.json", lambda checklist: checklist["items"].clear())
    assert "is not signed" in eba("verify", "package", "--public-key", signer).text


def test_an_edited_scorecard_fails_though_the_manifest_agrees(eba, signer):
    def flatter(scorecard):
        scorecard["steward"]["worlds"]["practice"]["difference"]["value"] += 1

    forge("scorecard.json", flatter)
    assert "scorecard.steward.worlds.practice.difference.value" in faults(eba)


def test_calling_records_withheld_does_not_make_a_package_pass(eba, signer):
    for receipt in Path("package/receipts").iterdir():
        receipt.unlink()
    Path("package/receipts").rmdir()
    forge("scorecard.json", lambda _: None, withheld={"steward": "of a whim"})
    assert "not that of a withheld track" in eba("verify", "package").text
    reduced = release_of("steward").reduced(
        Scores.model_validate(read("scorecard.json")["steward"])
    )
    forge("scorecard.json", lambda card: card.update(steward=reduced.to_json()))
    assert faults(eba) == ["manifest.json"] * 2
    for page in map(Path, ("package/README.md", "package/index.html")):
        page.write_text(f"The records of steward are withheld.{page.read_text()}")
    forge("scorecard.json", lambda _: None)
    assert eba("verify", "package").code != 0


@pytest.mark.long
def test_a_run_with_every_episode_missing_verifies_and_says_so_first(eba, provider):
    provider.respond = lambda request: fails(500, f"no route to {Path.cwd()}")
    plan = ("--model", MODEL, "--max-retries", 0, *SMALL)
    assert eba("run", "steward", *plan, "--out", "run").code == 3
    assert eba("verify", "run").code == 0
    released(eba)
    assert "INCOMPLETE" in Path("package/README.md").read_text().split("\n\n")[1]
    assert eba("verify", "package").code == 0
    scorecard = read("scorecard.json", "run")
    Path("run/scorecard.json").write_text(json.dumps({**scorecard, "complete": True}))
    assert eba("verify", "run").code == 1


def test_telling_a_package_from_a_receipt_loads_no_heavy_library():
    code = "import sys, eba.release.layout; print({'numpy', 'cryptography'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
