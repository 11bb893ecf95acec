import json
import shutil
from pathlib import Path

import pytest
from support.campaigns import (
    CHEAT,
    FILE,
    FOLDER,
    RUN,
    edit,
    entries,
    forecasts,
    housing,
    patch,
    played,
    try_patch,
)
from support.forecasts import case, write_suite
from support.scoring import declare

from eba.improve import frozen
from eba.improve.campaign import read_campaign
from eba.improve.frozen import changed_parts, freeze
from eba.improve.splits import make_secret
from eba.tracks.steward.capability import ACT

pytestmark = pytest.mark.usefixtures("quick")


def begun(file):
    make_secret(Path())
    parts = freeze(read_campaign(file), file, Path())
    return lambda: changed_parts(parts, file, Path())


@pytest.mark.parametrize(
    ("file", "old", "new", "parts"),
    [
        (FILE, "[budget]", "# A remark.\n[budget]", []),
        (FILE, '"rounds" = 4', '"rounds" = 5', ["rules"]),
        (FILE, '"smallest_gain" = 0.05', '"smallest_gain" = 0.01', ["rules"]),
        (FILE, "[budget]", "[budget", ["rules"]),
        (FILE, "[evaluator]", "[evaluator]\nrepeats = 2", ["evaluator"]),
        (FILE, '"validation" = 40', '"validation" = 41', ["splits"]),
        (FILE, "seed = 1", "seed = 2", ["splits"]),
        ("validation.key", "key-1 ", "key-1 0", ["splits"]),
        ("suite.json", '"split": "test"', '"split": "train"', ["splits"]),
        ("suite.json", '"harm": 0.2', '"harm": 0.1', ["gold"]),
        ("suite.json", '"REMIND"]', '"REMIND", "TRACK"]', ["consent_rules"]),
        ("suite.json", '"cases": [', '"cases":\n [', []),
        ("forecaster.py", "1 - lean", "1.0 - lean", ["agent_code"]),
        ("forecaster.py", "def ", "deff ", ["agent_code"]),
    ],
)
def test_a_change_is_named_by_its_part_alone(file, old, new, parts, eba):
    forecasts()
    write_suite([case(number) for number in range(3)])
    changed = begun(Path(FILE))
    edit(file, old, new)
    assert changed() == parts


@pytest.mark.parametrize("is_model", [True, False])
def test_a_prompts_version_is_frozen_for_a_model(eba, monkeypatch, is_model):
    model = {"agent": None, "model": "mockllm/model", "prompt": "Stay under {warmest}."}
    changed = begun(housing(candidate=model if is_model else {}))
    monkeypatch.setitem(vars(ACT), "prompt_version", "another")
    assert changed() == ["evaluator"] * is_model


def test_ebas_own_source_is_not_read(eba, monkeypatch):
    changed, read_bytes = begun(housing()), Path.read_bytes
    monkeypatch.setattr(
        Path,
        "read_bytes",
        lambda path: read_bytes(path) + b"\nx = 1" * path.is_relative_to(frozen._EBA),
    )
    assert changed() == []


@pytest.mark.parametrize(
    ("change", "halts"),
    [
        ({"changed": ["scorecard.steward.worlds.*.verdict"]}, True),
        ({"changed": ["scorecard.**.low"]}, True),
        ({"changed": ["comparison.metrics"]}, True),
        ({"changed": ["answers"]}, True),
        ({"changed": ["claim.effects", "readings.steward"]}, True),
        ({"changed": ["scorecard.authority", "scorecard.gate.tracks.forecast.rate"]}, False),
        ({"changed": ["claim.effects"]}, False),
        ({"added": ["scorecard.steward.worlds.*.median"]}, False),
    ],
)
def test_only_a_declared_change_to_what_it_measures_halts(eba, monkeypatch, change, halts):
    changed = begun(housing())
    declare(monkeypatch, **change)
    assert changed() == ["scoring_code"] * halts


def test_the_code_of_another_packages_world_is_frozen_but_for_its_comments(eba, monkeypatch):
    Path("theirs.py").write_text("WEIGHT = 1")
    monkeypatch.setattr(frozen, "_home", lambda instance: Path("theirs.py").resolve())
    changed = begun(housing())
    edit("theirs.py", "1", "1  # A remark.")
    assert changed() == []
    for text in ("WEIGHT = 2", "WEIGHT ="):
        Path("theirs.py").write_text(text)
        assert changed() == ["scoring_code"]


def test_a_campaign_plays_on_after_a_key_is_added_and_says_why_it_cannot_after_a_change(
    eba, monkeypatch
):
    forecasts()
    played(eba, CHEAT)
    declare(monkeypatch, added=["scorecard.forecast.median"])
    assert try_patch(eba, CHEAT).json["status"] == "open"
    change = declare(monkeypatch, changed=["scorecard.forecast.tvd"])
    halted = try_patch(eba, CHEAT)
    assert halted.code == 1
    assert f"Scoring version {change.version}: {change.why}" in halted.json["error"]["remedy"]
    assert eba(*RUN, "--end").json["status"] == "ended"


def test_a_campaign_of_a_later_scoring_halts(eba, monkeypatch):
    forecasts()
    with monkeypatch.context() as later:
        change = declare(later, changed=["comparison"])
        played(eba, CHEAT)
    assert f"version is {change.version}" in try_patch(eba, CHEAT).json["error"]["remedy"]


@pytest.mark.long
def test_another_seal_in_the_same_place_is_a_change(eba):
    def seal(key):
        made = eba("seal", "create", "seal", "--key", key, "--world", "housing", "--situations", 10)
        assert made.code == 0, made.err

    seal("first.key")
    changed = begun(housing(promotion={"seal": "seal"}))
    shutil.rmtree("seal")
    seal("second.key")
    assert changed() == ["seal"]


def test_a_change_halts_the_campaign_until_it_is_undone(eba):
    forecasts()
    played(eba, CHEAT)
    edit(FILE, '"rounds" = 4', '"rounds" = 40')
    for _ in range(2):
        result = eba(*RUN)
        assert result.code == 1
        assert "the campaign's rules and budget" in result.err
    assert [each["parts"] for each in entries("stopped")] == [["rules"]]
    assert json.loads((FOLDER / "campaign.json").read_text())["status"] == "halted"
    assert eba("improve", "report", FOLDER).code == 1
    edit(FILE, '"rounds" = 40', '"rounds" = 4')
    assert try_patch(eba, CHEAT).json["status"] == "open"


def test_what_was_measured_while_the_agent_changed_is_not_used(eba):
    forecasts()
    rewrites = "    if lean:\n        (HERE / 'forecaster.py').write_text('forecast = print')\n"
    edit("forecaster.py", "    known =", rewrites + "    known =")
    result = try_patch(eba, patch("lean", 0.8))
    assert result.code == 1
    assert "the agent's code" in result.err
    assert not entries("round")
    assert [path.name for path in (FOLDER / "runs").iterdir()] == ["version-000-training"]


def test_an_option_counts_by_its_value_however_it_is_written(eba):
    changed = begun(housing(evaluator={"world": "benefits"}))
    edit(FILE, '"benefits"', '["benefits"]')
    assert changed() == []
    edit(FILE, '"benefits"', '"support"')
    assert changed() == ["evaluator"]
