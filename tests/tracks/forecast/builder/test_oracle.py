import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("orchards")


def build(eba, *options):
    done = eba("forecast", "build", "--world", "orchard", "--cases", 60, "--force", *options)
    assert done.code == 0, done.err
    return json.loads(Path("orchard-oracle.json").read_text())


@pytest.mark.long
def test_effects_are_the_worlds_own_within_their_monte_carlo_error(eba):
    checked = 0
    for case in build(eba, "--seed", 1, "--futures", 400)["cases"]:
        row, is_first = case["features"].get("spotted_leaves"), case["features"]["season now"] == 0
        if is_first and (cure := case["actions"].get(f"SPRAY {row} 1")):
            # Four seasons of 1 to 3 deaths, of which there can be no more than 10.
            exact = 8 - (4 * 1 + 1 * 2) / 81
            assert abs(cure["effect"] - exact) < 4 * cure["se"] < 0.4
            checked += 1
        if case["subgroups"]["kind"] == "healthy":
            sprays = [each for name, each in case["actions"].items() if "SPRAY" in name]
            assert [(each["effect"], each["se"]) for each in sprays] == [(-2, 0)]
    assert checked


@pytest.mark.long
def test_cases_are_fresh_unless_seeded_and_can_be_run(eba):
    assert build(eba, "--seed", 2) == build(eba, "--seed", 2) != build(eba) != build(eba)
    done = eba("run", "forecast", "--agent", "nothing", "--suite", "orchard-oracle.json", "--json")
    (effects,) = done.forecast["effects"]
    assert (done.code, effects["origin"], effects["floor"]["value"] >= 0) == (0, "synthetic", True)
    assert eba("forecast", "build", "--world", "orchard").code == 2
    assert (
        "--weight was given" in eba("forecast", "build", "--world", "orchard", "--weight", "w").err
    )


def test_the_practice_world_makes_no_suite(eba):
    done = eba("forecast", "build", "--world", "practice")
    assert (done.code, "counts toward no score" in done.err) == (2, True)
