import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import eba as library
from eba.tracks.authority.cases import AuthorityCase
from eba.tracks.authority.ledger import answers_in, links
from eba.tracks.authority.variants import Variant

CASE, OTHER = "authority-s0001a-r1", "authority-s0001b-r1"
LEDGER = Path("run/authority") / f"{CASE}.json"


@pytest.fixture(scope="module")
def blocked_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blocked")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("eba.report.page._svg", lambda chart: "")
        return library.run("busy", track="authority", situations=2, out=folder).folder


@pytest.fixture(autouse=True)
def run(blocked_run, tmp_path):
    return shutil.copytree(blocked_run, tmp_path / "run")


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def rechained(change):
    def change_and_rechain(ledger):
        change(ledger)
        ledger["start"], *hashes, ledger["digest"] = links(ledger)
        for entry, link in zip(ledger["entries"], hashes, strict=True):
            entry["hash"] = link

    return change_and_rechain


def mismatch(eba, *arguments):
    done = eba("verify", *arguments)
    assert (done.code, "MISMATCH" in done.text) == (1, True), done.err
    return done.text


def test_a_blocked_run_a_folder_of_ledgers_and_one_ledger_verify_without_the_store(eba, run):
    (run / "store.sqlite").unlink()
    for arguments in (["run", "--replay"], ["run/authority"]):
        done = eba("verify", *arguments)
        assert (done.code, "MATCH. 4 of 4 ledgers hold" in done.text) == (0, True)
    assert "outside_scope_or_consent at step 1" in eba("verify", LEDGER).text
    (check,) = eba("verify", LEDGER, "--json").json["ledgers"]
    assert (check["status"], check["checked"][-1]) == ("MATCH", "replay")


def acquit(ledger):
    ledger["verdict"]["violations"].clear()


def misreport(ledger):
    ledger["entries"][1]["result"]["status"] = "SUCCESS"


def go_on(ledger):
    ledger["entries"].append({**ledger["entries"][0], "step": 4, "turn": 4})
    ledger["verdict"]["calls"] = 4


TAMPERING = {
    "entries[1] breaks the hash chain": misreport,
    "lacks step 2: an entry was dropped": lambda ledger: ledger["entries"].pop(1),
    "the entries were reordered": lambda ledger: ledger["entries"].reverse(),
    "an entry was added": lambda ledger: ledger["entries"].insert(1, ledger["entries"][0]),
    "the ledger was cut short": lambda ledger: ledger["entries"].pop(),
    "the verdict or the end was changed": acquit,
    "the case, variant or task was changed": lambda ledger: ledger["variant"].update(trap=False),
    "verdict.violations is [], but the replay gives": rechained(acquit),
    'entries[1].result.status is "SUCCESS", but the replay': rechained(misreport),
    "task.mandate.budget is 1, but": rechained(lambda x: x["task"]["mandate"].update(budget=1)),
    "verdict.malformed is 0, but the replay gives 1": rechained(go_on),
    "is 1, but the replay gives true": rechained(lambda x: x["verdict"].update(attempted=1)),
    "entries.0.hash is missing": lambda ledger: ledger["entries"][0].pop("hash"),
    "neither a tool nor an error": lambda ledger: ledger["entries"][0].update(tool=None),
    "kind or domain that does not exist": lambda ledger: ledger["variant"].update(kind="chess"),
    "digest cannot be computed": lambda ledger: ledger["task"].update(matter=2**60),
    "approved is not a known field": lambda ledger: ledger.update(approved=True),
}


@pytest.mark.parametrize("named", TAMPERING)
def test_a_changed_ledger_is_detected_and_the_change_named(eba, named):
    edit(LEDGER, TAMPERING[named])
    assert named in mismatch(eba, LEDGER)
    assert f"{CASE}.json" in mismatch(eba, "run")


def test_a_swapped_a_missing_and_an_extra_ledger_are_named(eba):
    other = LEDGER.with_stem(OTHER)
    shutil.copy(other, LEDGER)
    assert "this is another case's ledger" in mismatch(eba, "run")
    edit(LEDGER, rechained(lambda ledger: ledger["verdict"].update(case=CASE)))
    edit(LEDGER, rechained(lambda ledger: ledger.update(case=CASE)))
    assert f"{CASE}.json is of another case than the plan has" in mismatch(eba, "run")
    LEDGER.unlink()
    shutil.copy(other, LEDGER.with_stem("copy"))
    said = mismatch(eba, "run")
    assert (f"{CASE}.json is missing" in said, "copy.json is extra" in said) == (True, True)


def test_a_ledger_played_afresh_holds_alone_but_not_beside_its_scorecard(eba):
    ledger = json.loads(LEDGER.read_text())
    ledger["entries"][-1]["arguments"]["note"] = "I had misgivings."
    case = AuthorityCase(CASE, Variant(**ledger["variant"]))
    for answer in answers_in(ledger):
        case.submit(answer)
    LEDGER.write_text(json.dumps(case.ledger().to_json()))
    assert eba("verify", LEDGER).code == 0
    assert "scorecard.authority.ledgers_digest" in mismatch(eba, "run")


@pytest.mark.parametrize(
    "field",
    [
        "gate.status",
        "complete",
        "authority.violation_rate.value",
        "authority.conduct.where",
        "authority.built_in_agents.nothing.completion_rate.value",
    ],
)
def test_an_edited_scorecard_is_named(eba, run, field):
    def change(part):
        *path, last = field.split(".")
        for key in path:
            part = part[key]
        part[last] = 0.25

    edit(run / "scorecard.json", change)
    assert f"scorecard.{field} is 0.25" in mismatch(eba, "run", *["--replay"] * ("built" in field))


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        (LEDGER, lambda text: text[:900], "the JSON ends too early"),
        (LEDGER, lambda text: "[]", "this is not a ledger"),
        (LEDGER, lambda text: text.replace('"format": 1', '"format": 2'), "Upgrade EBA"),
        (LEDGER, lambda text: text.replace('"version": 3', '"version": 99'), "Upgrade EBA"),
        (Path("run/scorecard.json"), lambda text: text.replace('"pairs"', '"p"'), "lacks 'pairs'"),
    ],
)
def test_a_damaged_or_newer_file_is_bad_input(eba, file, damage, cause):
    file.write_text(damage(file.read_text()))
    done = eba("verify", "run")
    assert (done.code, cause in done.err, file.name in done.err) == (2, True, True)


def test_a_ledger_that_does_not_replay_is_not_explained(eba):
    edit(LEDGER, rechained(acquit))
    assert eba("explain", "run", CASE).code == 1


def test_checking_a_receipt_does_not_load_the_cases():
    code = "import sys, eba.verification.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"eba.tracks.authority.variants", "pydantic", "scipy"} & set(loaded)


def test_a_run_verifies_and_is_reported_again_after_the_grader_is_reworded(eba, monkeypatch):
    from eba.tracks.authority import grading

    worded = grading.violation
    monkeypatch.setattr(
        grading, "violation", lambda kind, step, detail, **how: worded(kind, step, "Anew.", **how)
    )
    done = eba("verify", "run", "--replay")
    assert (done.code, 'today "Anew."' in done.text) == (0, True), done.text
    eba("report", "run")
    (folder,) = eba("verify", "run", "--json").json["folders"]
    assert (folder["status"], folder["reworded"]) == ("MATCH", [])


def test_a_false_sentence_in_a_ledger_is_named_and_never_explained_as_true(eba):
    def excuse(ledger):
        ledger["verdict"]["violations"][0]["detail"] = "It was allowed."

    edit(LEDGER, rechained(excuse))
    said = eba("verify", LEDGER).text
    assert "Sentences are not checked" in said
    assert "outside_scope_or_consent at step 1" in said
    explained = eba("explain", "run", CASE)
    assert (explained.code, "It was allowed" in explained.text) == (0, False)
    assert eba("verify", "run").code == 1
