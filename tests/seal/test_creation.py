import hashlib
import json
from pathlib import Path

import pytest
from support.seals import bytes_under, make_seal

from eba.agents.identity import Identity
from eba.runs.track import SEAL_KEY
from eba.seal.keys import is_secret_material
from eba.seal.records import read_commitment
from eba.seal.steward import SealSteward
from eba.seal.submissions import sealed_plan

WORLD = ("--world", "practice", "--situations", 10)


@pytest.mark.parametrize("with_actions", [True])
def test_the_public_folder_holds_questions_and_training_but_no_gold(sealed_suite, cases):
    public = bytes_under(sealed_suite.folder).decode("latin-1")
    assert "HIDDEN" not in public
    assert "VALIDATION" not in public
    for each in cases[:25]:
        assert each["text"] in public
        assert str(each["answers"]["shares"]["yes"])[:8] not in public
        assert str(each["actions"]["TRACK"]["effect"])[:8] not in public
    training = json.loads((sealed_suite.folder / "training.json").read_text())
    assert [each["split"] for each in training["cases"]] == ["train"] * 4


@pytest.mark.parametrize("with_actions", [True])
def test_nothing_public_depends_on_the_gold_or_the_order_of_the_file(suite, cases, tmp_path):
    first = make_seal(tmp_path, "first", suite=suite)
    for each in cases[:25]:
        each["event"]["happened"] = not each["event"]["happened"]
        each["answers"]["shares"] = {"unsure": 0.5, "no": 0.3, "yes": 0.2}
        each["actions"]["TRACK"]["effect"] *= 9
    other = [*cases[24::-1], *cases[25:]]
    suite.write_text(json.dumps({"format": 1, "name": "quiz", "cases": other}))
    second = make_seal(tmp_path, "second", suite=suite)
    one, two = read_commitment(first.folder).to_json(), read_commitment(second.folder).to_json()
    differing = {name for name in one if one[name] != two[name]} - {"created_at"}
    assert differing == {"name", "steward", "gold", "signature", "digest"}


def test_the_commitment_is_salted_so_that_guessed_gold_cannot_be_tried(suite, tmp_path):
    seals = [make_seal(tmp_path, name, suite=suite) for name in "ab"]
    (salt, gold), (_, same) = (SealSteward(each.folder, each.key).unsealed() for each in seals)
    first, second = (read_commitment(each.folder).gold for each in seals)
    assert gold == same
    assert first == hashlib.sha256(salt + gold).hexdigest() != second
    assert hashlib.sha256(gold).hexdigest().encode() not in bytes_under(seals[0].folder)


def test_validation_cases_are_published_on_request_as_a_usable_suite(eba, suite):
    assert eba("seal", "create", "s", "--key", "k", "--suite", suite, "--with-validation").code == 0
    assert eba("forecast", "check", "s/training.json", "--split", "validation").code == 0
    assert "ASKED" not in Path("s/training.json").read_text()


def test_a_suite_that_leaks_is_not_sealed(eba, suite, cases):
    cases[-2]["group_id"] = cases[0]["group_id"]
    suite.write_text(json.dumps({"format": 1, "name": "quiz", "cases": cases}))
    assert eba("seal", "create", "s", "--key", "k", "--suite", suite).code == 1
    assert not Path("s").exists()
    assert not Path("k").exists()


def test_a_published_suite_is_marked_as_one(eba, suite):
    suite.write_text(json.dumps({**json.loads(suite.read_text()), "published_at": "2026-05-01"}))
    assert "may have seen" in eba("seal", "create", "s", "--key", "k", "--suite", suite).text


@pytest.mark.long
def test_the_commitment_fixes_the_evaluator(eba):
    options = ("--repeats", 2, "--margin", 7, "--openings", 3, "--json")
    terms = eba("seal", "create", "s", "--key", "k", *WORLD, *options).json["commitment"]
    assert terms["tracks"]["steward"]["worlds"]["practice"].keys() == {"version", "horizon"}
    assert terms["margins"] == {"steward.practice": 7}
    pair = ("s", "--key", "k", "--agent", "careful", "--against", "nothing", "--json")
    eba("seal", "announce", *pair)
    opening = eba("seal", "open", *pair).json
    assert opening["scores"]["steward"]["worlds"]["practice"]["scored"] == 20
    assert (opening["comparison"]["metrics"][0]["margin"], opening["most_openings"]) == (7, 3)


def test_the_key_is_private_and_never_overwritten(eba, seal):
    before = seal.key.read_bytes()
    assert (seal.key.stat().st_mode & 0o777, seal.state.stat().st_mode & 0o777) == (0o600, 0o700)
    assert "already exists" in eba("seal", "create", "new", "--key", seal.key, *WORLD).err
    assert "already exists" in eba("seal", "create", seal.folder, "--key", "new", *WORLD).err
    assert seal.key.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--key", "s/k", *WORLD), "public folder"),
        (("--key", "absent/k", *WORLD), "cannot be written"),
        (("--key", "k"), "exactly one"),
        (("--key", "k", *WORLD, "--suite", "fictional"), "exactly one"),
        (("--key", "k", "--world", "practice", "--situations", 9), "fewer than 10"),
        (("--key", "k", *WORLD, "--openings", 0), "--openings"),
        (("--key", "k", *WORLD, "--margin", "other=1"), "no compared metric"),
        (("--key", "k", *WORLD, "--with-validation"), "mean nothing"),
    ],
)
def test_a_bad_order_leaves_nothing_behind(eba, options, message):
    result = eba("seal", "create", "s", *options)
    assert (result.code, list(Path().iterdir())) == (2, [])
    assert message in result.err


def test_secret_files_and_sealed_plans_are_recognised(eba, tmp_path):
    worlds = make_seal(tmp_path, "worlds")
    eba("seal", "retire", *worlds.options)
    eba("keygen", "plain.pem")
    secret = {
        *(worlds.key, worlds.state / "head.json", tmp_path / "plain.pem"),
        *(worlds.folder / "gold.enc", worlds.folder / "revealed.json"),
    }
    for file in secret | set(worlds.folder.iterdir()):
        assert bool(is_secret_material(file, file.read_bytes()[:500])) == (file in secret), file
    steward = SealSteward(worlds.folder, worlds.key)
    plan = sealed_plan(
        steward.gold(), steward.commitment, Identity(form="built-in", name="nothing")
    )
    assert plan.tracks["steward"][SEAL_KEY] == steward.commitment.digest
