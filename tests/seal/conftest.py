import json
from pathlib import Path

import pytest
from support.forecasts import case, noisy, perfect
from support.seals import make_seal


@pytest.fixture
def seal(eba, tmp_path):
    return make_seal(tmp_path, openings=2)


@pytest.fixture
def with_actions():
    """Effects are slow to score, so a test that needs them says so."""
    return False


@pytest.fixture
def cases(with_actions):
    """Each marker stands where a test case's own text, or something worse, could leak from."""
    tests = [
        case(
            n,
            case_id=f"ASKED-{n:02}",
            group_id=f"HIDDEN-group-{n}",
            citation=f"HIDDEN-citation-{n}",
            domain="finance",
            subgroups={"site": "HIDDEN-site" if n < 2 else "north" if n < 13 else "south"},
        )
        for n in range(25)
    ]
    others = [case(30 + n, "train") for n in range(4)]
    every = [*tests, *others, case(40, "validation", citation="VALIDATION-citation")]
    for each in [] if with_actions else every:
        del each["actions"], each["allowed_actions"]
    return every


def _poor(of):
    if "actions" in of:
        return noisy(of)
    shares = dict.fromkeys(of["answers"]["shares"], 1 / 3)
    return {"predicted_distribution": shares, "predicted_probability": 0.5}


@pytest.fixture
def suite(eba, cases):
    """Also writes good.json and poor.json, the predictions of two forecasters."""
    document = {"format": 1, "name": "quiz", "description": "HIDDEN-prose", "cases": cases}
    Path("suite.json").write_text(json.dumps(document))
    for name, forecast in (("good", perfect), ("poor", _poor)):
        given = {each["case_id"]: forecast(each) for each in cases if each["split"] == "test"}
        Path(f"{name}.json").write_text(json.dumps({"format": 1, "predictions": given}))
    return Path("suite.json")


@pytest.fixture
def sealed_suite(suite, tmp_path):
    return make_seal(tmp_path, suite=suite)
