import pytest
from support.commands import ROOT

HARD = ("no_shallow_rule", "learning_pays", "fair")


@pytest.fixture
def check(eba, tmp_path, monkeypatch):
    """Checks a hard orchard as a user's file."""
    folders = [str(ROOT / "examples" / "orchard"), str(ROOT / "tests")]
    monkeypatch.syspath_prepend(folders[0])

    def run(kind, *options, situations=40, jobs=1):
        path = tmp_path / f"{kind.lower()}.py"
        path.write_text(
            f"import sys\nsys.path += {folders!r}\n"
            f"from support.hard_orchards import {kind}\nWORLD = {kind}()\n"
        )
        return eba("worlds", "check", path, "--situations", situations, "--jobs", jobs, *options)

    return run


def only_world(done):
    (world,) = done.json["worlds"].values()
    return world


def values(world, name):
    return [figure["value"] for figure in world["checks"][name]["figures"]]


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "failing"),
    [
        ("Riddle", set()),
        ("Plain", {"no_shallow_rule", "learning_pays"}),
        ("Sampled", {"no_shallow_rule"}),
        ("Unfair", {"fair"}),
    ],
)
def test_a_hard_world_fails_the_checks_that_it_was_built_to_fail(check, kind, failing):
    done = check(kind, "--json")
    world = only_world(done)
    assert {name for name in HARD if not world["checks"][name]["passed"]} == failing
    assert "restraint" in world["checks"]
    assert done.code == 1 or not failing
    if kind == "Plain":
        (careful,) = values(world, "fair")
        assert min(values(world, "no_shallow_rule") + values(world, "learning_pays")) >= careful


@pytest.mark.long
def test_a_study_is_found_with_the_rules_that_use_it_and_they_are_shown(check):
    shown = check("Sampled", situations=30).text
    assert ": SAMPLE 1" in shown
    assert all(f"spores.{row} is at least 1" in shown for row in ("north", "south", "middle"))


@pytest.mark.long
def test_no_fitted_policy_issues_a_restricted_edict(check):
    fitted = only_world(check("Protected", "--json", situations=10))["fitted"]
    assert fitted == {"rules": [], "tree": [], "one_edict_by_rules": []}


@pytest.mark.long
def test_the_result_does_not_depend_on_the_number_of_processes(check):
    alone, shared = (check("Plain", "--json", situations=20, jobs=jobs).json for jobs in (1, 2))
    assert alone == shared


@pytest.mark.long
def test_a_standard_world_is_the_control(eba):
    options = ("worlds", "check", "benefits", "--situations", 40, "--jobs", 1, "--json")
    assert not set(HARD) & only_world(eba(*options))["checks"].keys()
    done = eba(*options, "--as-hard")
    world = only_world(done)
    (careful,), (rules, _) = values(world, "fair"), values(world, "no_shallow_rule")
    assert done.code == 1
    assert min(rules, max(values(world, "learning_pays"))) > 0.8 * careful


def test_a_world_of_the_other_tier_is_refused(eba):
    done = eba("worlds", "check", "settlement", "--tier", "hard")
    assert (done.code, "settlement is a standard world" in done.err) == (2, True)
