import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support.commands import ROOT
from support.seals import log_of, make_seal

from eba.core.errors import Mismatch
from eba.seal.log import ENTRY
from eba.seal.records import body_of, read_opening, signed
from eba.seal.state import check
from eba.seal.steward import SealSteward
from eba.tracks.base.seal import AnswersFile
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.forecast.seal import SuiteGold


def write_log(seal, entries):
    (seal.folder / "log.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in entries))


def test_any_changed_removed_or_added_file_fails(eba, sealed_suite):
    folder = sealed_suite.folder
    sealed_suite.opening(AnswersFile(Path("good.json")))
    eba("seal", "retire", *sealed_suite.options)
    files = [each for each in folder.rglob("[!.]*") if each.is_file()]
    assert len(files) == 8
    for file in files:
        true = file.read_bytes()
        middle = re.compile(rb"\w").search(true, len(true) // 2)
        at = middle.start() if middle else 0
        for damaged in (true[:at] + bytes([true[at] ^ 1]) + true[at + 1 :], true[:at], b"", None):
            file.unlink() if damaged is None else file.write_bytes(damaged)
            assert eba("seal", "check", folder).code == 1, file
        file.write_bytes(true)
    assert eba("seal", "check", folder, "--json").json["checked"]["gold"]
    shutil.copy(folder / "openings/1.json", folder / "openings/2.json")
    assert "openings/2.json is in neither" in eba("seal", "check", folder).err


def test_a_log_with_an_entry_dropped_or_moved_fails(eba, seal):
    seal.opening("careful")
    entries = log_of(seal)
    for order in ([0, 2, 3], [1, 2, 3], [0, 2, 1, 3], [0, 1, 2], [0, 1, 2, 3, 3]):
        write_log(seal, [entries[n] for n in order])
        assert eba("seal", "check", seal.folder).code == 1


def test_a_cut_log_or_another_steward_shows_against_what_was_noted(eba, seal, tmp_path):
    eba("seal", "announce", *seal.options, "--agent", "careful")
    state = check(seal.folder)
    key = ("--public-key", state.commitment.steward)
    assert eba("seal", "check", seal.folder, *key, "--head", state.head).code == 0
    write_log(seal, log_of(seal)[:1])
    assert eba("seal", "check", seal.folder, "--head", state.seal).code == 0
    assert eba("seal", "check", seal.folder, "--head", state.head).code == 1
    assert eba("seal", "check", make_seal(tmp_path, "other").folder, *key).code == 1
    assert eba("seal", "check", seal.folder, "--public-key", "abc").code == 2


def test_a_second_opening_fails_though_the_steward_signed_it(seal):
    seal.opening("careful")
    steward, entries = SealSteward(seal.folder, seal.key), log_of(seal)
    again = {**body_of(entries[2]), "number": 2, "previous": check(seal.folder).head}
    write_log(seal, [*entries, signed(steward.key.signer, ENTRY, again)])
    with pytest.raises(Mismatch, match="line 5: opens the seal a second time"):
        check(seal.folder)


def test_questions_that_were_not_the_golds_show_at_retirement(eba, suite, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SuiteGold, "questions", lambda self: b"easier ones")
        seal = make_seal(tmp_path, suite=suite)
    assert eba("seal", "check", seal.folder).code == 0
    eba("seal", "retire", *seal.options)
    assert "does not hold the questions" in eba("seal", "check", seal.folder).err


def test_changed_gold_or_a_changed_opening_cannot_be_used(eba, seal):
    record = seal.opening("careful")
    record.write_text(record.read_text().replace('"number": 1', '"number": 2'))
    with pytest.raises(Mismatch):
        read_opening(record)
    gold = seal.folder / "gold.enc"
    gold.write_bytes(gold.read_bytes() + b"0")
    assert eba("seal", "announce", *seal.options, "--agent", "busy").code == 1


def test_retirement_reveals_usable_gold_and_ends_all_openings(eba, sealed_suite, tmp_path):
    options = (*sealed_suite.options, "--predictions", "good.json", "--json")
    eba("seal", "announce", *options)
    assert [eba("seal", "retire", *sealed_suite.options).code for _ in range(2)] == [0, 0]
    assert eba("seal", "open", *options).json["error"]["reason"] == "retired"
    assert eba("forecast", "check", sealed_suite.folder / "revealed.json").code == 0
    worlds = make_seal(tmp_path, "worlds")
    shutil.rmtree(worlds.state)
    assert eba("seal", "retire", *worlds.options).code == 0
    assert len(SecretSet.read(worlds.folder / "revealed.json").worlds["practice"]) == 10
    assert check(worlds.folder).checked.gold


def test_the_guides_commands_run(eba, suite):
    shutil.copy("good.json", "predictions.json")
    assert eba("init-sandbox", ".").code == 0
    shutil.move("sandbox.py", "held_out.py")
    shutil.move("agent.py", "my_agent.py")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/sealing.md").read_text(), re.DOTALL)
    lines = "".join(blocks).splitlines()
    assert len(lines) > 8
    for line in lines:
        # Fewer situations, for time.
        words = shlex.split(line.replace("--situations 200", "--situations 10"), comments=True)
        result = eba(*words[1:])
        # Ten situations may show the careful rules as worse, but never give an error.
        assert ("Error" in result.err) == ("# refused" in line), (line, result.err)
