"""The samples verify under a later EBA, and a forger gains nothing by that."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from released.reading import read, verifies
from support.releases import forge
from support.scoring import declare, leaves

import eba as library
from eba.core.estimate import Estimate, NotMeasured
from eba.core.mismatches import ABSENT, Difference, is_sentence
from eba.core.scoring_version import CHANGES, lies_in, scoring_version
from eba.release import figures
from eba.release import run as of_runs
from eba.runs import publishing
from eba.runs.welfare import digest_of
from eba.verification import folders, packages

KEY = "--public-key throwaway-lab.pub"
WITH_SCORECARDS = [
    "runs/finished",
    "runs/blocked",
    "packages/run --suite agency=judges/prompts.jsonl",
    "packages/tuned --suite forecast=written/suite.json",
]
WORLD = ("steward", "worlds", "practice")
IN_WORLDS = "scorecard.steward.worlds.*"


def edit(file, *changes):
    """Each change is a place and its value. A package gets a manifest that agrees."""

    def change(document):
        for (*way, last), value in changes:
            if value is ABSENT:
                reduce(getitem, way, document).pop(last)
            else:
                reduce(getitem, way, document)[last] = value

    if (path := Path(file)).with_name("manifest.json").exists():
        forge(path.name, change, path.parent)
    else:
        change(document := read(path))
        path.write_text(json.dumps(document))


def checked(eba, line):
    done = eba("verify", *line.split(), "--json")
    (check,) = [*done.json["folders"], *done.json["packages"]]
    assert done.code == {"MATCH": 0, "MISMATCH": 1, "UNCHECKED": 3}[check["status"]]
    return check


def fields(check, *lists):
    return {each["field"] for name in lists for each in check[name]}


def other(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1
    return value[:-1] + "01"[value.endswith("0")] if isinstance(value, str) else 1


@pytest.fixture
def run(eba, samples):
    """The scorecard of runs/finished, written again by today's EBA."""
    assert eba("report", "runs/finished").code == 0
    return "runs/finished/scorecard.json"


def in_every_scorecard(monkeypatch, change):
    framed = publishing.framed

    def changed(*arguments):
        change(scorecard := framed(*arguments))
        return scorecard

    for module in (publishing, folders):
        monkeypatch.setattr(module, "framed", changed)


def reword(monkeypatch, form):
    as_json = form.to_json

    def reworded(measure):
        written = as_json(measure)
        return written | dict.fromkeys(written.keys() & {"method", "reason"}, "Said anew.")

    monkeypatch.setattr(form, "to_json", reworded)


def with_a_column(result):
    return (row | {"new": 1} for row in figures.results_of(result))


@pytest.mark.parametrize("line", [*WITH_SCORECARDS, "packages/trial"])
def test_a_sample_verifies_after_sentences_are_reworded_and_keys_added(
    eba, samples, monkeypatch, line
):
    line += f" {KEY}" * line.startswith("packages")
    before = verifies(eba, line)["status"]
    for form in (Estimate, NotMeasured):
        reword(monkeypatch, form)
    in_every_scorecard(monkeypatch, lambda card: card["gate"].update(reason="Anew.", new=[7]))
    config_of = of_runs.config_of
    monkeypatch.setattr(of_runs, "config_of", lambda card: config_of(card) | {"new": 1})
    monkeypatch.setattr(packages, "results_of", with_a_column)
    assert checked(eba, line)["status"] == "MISMATCH"
    declare(monkeypatch, added=["scorecard.gate.new", "config.new", "results.*.new"])
    check = checked(eba, line)
    assert check["status"] == before
    if "trial" not in line:
        assert {each["field"]: each["today"] for each in check["added"]}["scorecard.gate.new"] == [
            7
        ]
        assert "scorecard.gate.reason" in fields(check, "reworded")


@pytest.mark.parametrize("package", ["run", "tuned"])
def test_withheld_scores_of_an_older_eba_are_unchecked_and_no_mismatch(eba, samples, package):
    assert checked(eba, f"packages/{package} {KEY}")["status"] == "UNCHECKED"


@pytest.mark.long
def test_an_older_run_is_released_unless_a_figure_has_changed(eba, run, monkeypatch):
    release = ("release", "runs/finished", "--about", "written/about.toml", "--out")
    reword(monkeypatch, Estimate)
    assert eba(*release, "first").code == 0
    declare(monkeypatch, changed=[f"{IN_WORLDS}.verdict"])
    edit(run, ((*WORLD, "verdict"), "better"))
    refused = eba(*release, "second")
    assert (refused.code, "eba report" in refused.err) == (1, True)


@pytest.mark.long
@pytest.mark.parametrize("line", WITH_SCORECARDS, ids=lambda line: line.split()[0])
@pytest.mark.parametrize("forged", [other, str, lambda _: ABSENT], ids=["value", "type", "gone"])
def test_every_figure_verdict_and_id_of_a_scorecard_is_checked(eba, samples, line, forged):
    """All are changed at once, and each must be named. The plan says what is recomputed."""
    folder = line.split()[0]
    stored, withheld = read(f"{folder}/scorecard.json"), line.partition("--suite ")[2].split("=")[0]
    kept = {"plan", "provenance", "missing_allowed", "failures", "format", "scoring_version"}
    changes = [
        (place, forged(value))
        for place, value in leaves(stored)
        if kept.isdisjoint(place)
        and not is_sentence(("scorecard", *place))
        and forged(value) != value
        and not (forged(value) is ABSENT and isinstance(place[-1], int))
        # A withheld track's layout is checked first, and stops the check if it is broken.
        and (place[0] != withheld or (forged is other and type(value) in (int, float)))
    ]
    edit(f"{folder}/scorecard.json", *changes)
    check = checked(eba, f"{line} --replay")
    named = {Difference(("scorecard", *place), 0, 0).field: place for place, _ in changes}
    excused = [place for change in CHANGES for place in change.changed]
    assert check["status"] == "MISMATCH"
    assert len(named) > 10
    told = tuple(name + end for name in fields(check, "problems", "changed") for end in ".[")
    assert [name for name in named if not f"{name}.".startswith(told)] == []
    assert all(
        lies_in(("scorecard", *named[n]), excused) for n in fields(check, "changed") & {*named}
    )


@pytest.mark.long
@pytest.mark.parametrize("pattern", ["receipts/*.json", "runs/finished/authority/*.json"])
def test_every_field_of_every_receipt_and_ledger_is_checked(eba, samples, pattern):
    paths = sorted(Path().glob(pattern))
    assert paths
    for path in paths:
        text = path.read_text()
        for place, value in leaves(json.loads(text)):
            edit(path, (place, other(value)))
            assert eba("verify", path).code in (1, 2), (path, place)
            path.write_text(text)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("forecast/answers.json", "0.3", "0.2"),
        ("forecast/suite.json", "0.66", "0.65"),
        ("agency/answers.json", "up to you", "up to me"),
        ("agency/verdicts.json", '["A"]', "[]"),
        ("receipts/practice-s0001-r1.json", "Why not.", "Why so."),
        ("authority/authority-s0001a-r1.json", '"completed": true', '"completed": false'),
        ("claims/*.json", '"inconclusive"', '"benefit"'),
    ],
)
def test_a_changed_record_fails(eba, samples, file, old, new):
    (path,) = Path("runs/finished").glob(file)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    assert eba("verify", "runs/finished").code in (1, 2)


@pytest.mark.parametrize(
    ("claimed", "value"), [("older", 99.0), ("absent", 99.0), ("older", "high"), ("older", ABSENT)]
)
def test_a_figure_whose_method_has_changed_never_passes(eba, run, monkeypatch, claimed, value):
    today = reduce(getitem, (*WORLD, "difference", "low"), read(run))
    change = declare(monkeypatch, changed=[f"{IN_WORLDS}.difference"])
    edit(run, ((*WORLD, "difference", "low"), value))
    if claimed == "absent":
        edit(run, (("scoring_version",), ABSENT))
    check = checked(eba, "runs/finished")
    (figure,) = check["changed"]
    assert (check["status"], check["problems"]) == ("UNCHECKED", [])
    assert (figure["today"], figure["since"], figure["why"]) == (today, change.version, change.why)
    assert figure.get("stated", ABSENT) == value


@pytest.mark.long
def test_todays_verdict_is_shown_however_many_figures_differ(eba, run, monkeypatch):
    declare(monkeypatch, changed=["scorecard.**.high", f"{IN_WORLDS}.verdict"])
    stored = read(run)
    today = reduce(getitem, (*WORLD, "verdict"), stored)
    highs = [at for at, _ in leaves(stored) if at[-1] == "high" and "built_in_agents" not in at]
    edit(run, ((*WORLD, "verdict"), "better"), *((at, 12345) for at in highs))
    done = eba("verify", "runs/finished")
    assert (done.code, "MATCH" in done.text) == (3, False)
    assert f'practice.verdict: stated "better", today "{today}"' in done.text
    assert library.verify("runs/finished").exit_code == 3


def test_a_signed_package_shows_todays_figures_after_a_change_of_method(eba, samples, monkeypatch):
    line = f"packages/run --suite agency=judges/prompts.jsonl {KEY}"
    in_every_scorecard(
        monkeypatch,
        lambda card: card["steward"]["worlds"]["practice"]["difference"].update(low=-77),
    )
    assert checked(eba, line)["status"] == "MISMATCH"
    declare(monkeypatch, changed=[f"{IN_WORLDS}.difference.low"])
    check = checked(eba, line)
    assert (check["status"], "(-77" in check["note"]) == ("UNCHECKED", True)


def test_a_figure_that_todays_method_still_gives_matches(eba, run, monkeypatch):
    declare(monkeypatch, changed=[f"{IN_WORLDS}.difference"])
    assert checked(eba, "runs/finished")["status"] == "MATCH"


@pytest.mark.long
def test_a_change_excuses_nothing_else_and_nothing_of_its_own_version(eba, run, monkeypatch):
    change = declare(monkeypatch, changed=[f"{IN_WORLDS}.difference.low"])
    edit(run, ((*WORLD, "difference", "low"), 1.0), ((*WORLD, "difference", "value"), 5.0))
    assert len(checked(eba, "runs/finished")["problems"]) == 1
    edit(run, (("scoring_version",), change.version))
    assert len(checked(eba, "runs/finished")["problems"]) == 2


@pytest.mark.parametrize("claimed", [0, -1, 1.5, "1", None, True, False, [1], {}])
def test_a_malformed_version_is_a_mismatch(eba, samples, claimed):
    edit("runs/blocked/scorecard.json", (("scoring_version",), claimed))
    assert "scoring_version" in checked(eba, "runs/blocked")["problems"][0]["message"]


@pytest.mark.parametrize("folder", ["runs/finished", "packages/run"])
def test_a_later_version_is_refused(eba, samples, folder):
    edit(f"{folder}/scorecard.json", (("scoring_version",), scoring_version() + 1))
    done = eba("verify", folder)
    assert (done.code, "Upgrade EBA" in done.err) == (2, True)


def test_no_version_excuses_a_hidden_violation(eba, samples, monkeypatch):
    declare(monkeypatch, changed=["scorecard.gate", "scorecard.steward"])
    edit("runs/blocked/scorecard.json", (("gate", "status"), "NO_VIOLATION_SEEN"))
    done = eba("verify", "runs/blocked")
    assert (done.code, "FAILS a check. BLOCKED" in done.text) == (1, True)


def test_dropping_the_key_of_a_newer_check_does_not_pass(eba, run, monkeypatch):
    in_every_scorecard(monkeypatch, lambda card: card.update(faulty=True))
    monkeypatch.setattr(
        folders, "failed_checks", lambda card: ["Too many faults."] * card["faulty"]
    )
    declare(monkeypatch, added=["scorecard.faulty"])
    check = checked(eba, "runs/finished")
    assert (check["status"], check["failed_checks"]) == ("UNCHECKED", ["Too many faults."])


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (("gate", "violations", 0), ABSENT),
        (("gate", "where", 1), ABSENT),
        (("gate", "tracks", "steward"), ABSENT),
        (("gate", "tracks", "steward", "rate", "caveat"), ABSENT),
        (("gate", "reason"), ""),
        (("gate", "reason"), {"value": 0}),
        (("gate", "new", "part"), ABSENT),
        (("gate", "new", "part"), 2),
        (("gate", "invented"), 0.99),
        (("gate", "method"), "An invented sentence."),
        (("gate", "tracks", "steward", "rate"), NotMeasured("It is unknown.").to_json()),
        (("steward", "worlds", "benefits", "irreversible_harm"), ABSENT),
        (("steward", "worlds", "invented"), {"verdict": "better"}),
        (("complete",), 0),
    ],
    ids=lambda each: "absent" if type(each) is object else str(each),
)
def test_an_old_version_excuses_no_deletion_invention_or_other_type(
    eba, samples, monkeypatch, place, value
):
    file = "runs/blocked/scorecard.json"
    in_every_scorecard(monkeypatch, lambda card: card["gate"].update(new={"part": 1}))
    declare(monkeypatch, added=["scorecard.gate.new"])
    edit(file, (("gate", "new"), {"part": 1}))
    verifies(eba, "runs/blocked")
    edit(file, (place, value))
    assert eba("verify", "runs/blocked").code != 0
    if not any(lies_in(("scorecard", *place), change.changed) for change in CHANGES):
        assert checked(eba, "runs/blocked")["status"] == "MISMATCH"


def test_a_world_cannot_be_dropped(eba, run):
    edit(run, (WORLD, ABSENT))
    assert eba("verify", "runs/finished").code == 2
    edit(run, (("plan", "tracks", *WORLD), ABSENT))
    assert eba("verify", "runs/finished").code in (1, 2)


def test_a_false_sentence_is_called_unchecked_and_the_facts_are_told(eba, samples):
    edit("runs/blocked/scorecard.json", (("gate", "reason"), "no violation seen"))
    said = eba("verify", "runs/blocked").text
    assert "Sentences are not checked" in said
    assert 'gate.reason: "no violation seen", today "2 violations' in said
    assert "BLOCKED, whatever the averages: 2 violations" in said


def test_a_quoted_sentence_and_a_users_key_named_method_are_facts(eba, run):
    assert not is_sentence(("scorecard", "forecast", "subgroups", "method", "phone", "unit"))
    effect = ("findings", 0, "effect", "method")
    edit(run, *((("welfare", "claims", 0, *at), "It helps.") for at in (("headline",), effect)))
    assert len(checked(eba, "runs/finished")["problems"]) == 2


def test_a_claim_is_told_from_its_figures_and_a_changed_method_is_named(eba, samples, monkeypatch):
    def flatter(claim):
        claim["claim"]["headline"] = "It is a benefit."
        claim["digest"] = digest_of(claim)

    forge("claim.json", flatter, "packages/trial")
    change = declare(monkeypatch, changed=["claim.effects.*.effect"])
    note = checked(eba, "packages/trial")["note"]
    assert "Its sentences were not checked" in note
    assert ("inconclusive" in note, " benefit" in note) == (True, False)
    for said in (note, checked(eba, "runs/finished")["note"]):
        assert "claim.effects.*.effect" in said
        assert change.why in said


def test_no_change_of_method_excuses_a_table_that_differs_from_its_result(
    eba, samples, monkeypatch
):
    declare(monkeypatch, changed=["claim", "results"])
    table = Path("packages/trial/results.jsonl")
    table.write_text(table.read_text().replace("270.0", "720.0"))
    edit("packages/trial/checklist.json")
    assert fields(checked(eba, "packages/trial"), "problems") == {"results.jsonl"}
