import re
from pathlib import Path

import pytest
from support.trials import a_plan, write_plan

from eba.core.errors import EbaError
from eba.trials.plans import plan as model
from eba.trials.plans.plan import StrictModel
from eba.trials.plans.validation import read_plan

VILLAGES = {"kind": "cluster", "assigned_by": "village"}
STAGES = {"kind": "two_stage", "assigned_by": "village", "saturation": "share"}
YES_NO = {"kind": "yes_no", "smallest_benefit": 0.2}


def arms(*probabilities):
    names = ["NO_ACTION", "a", "b"]
    return [{"name": n, "probability": p} for n, p in zip(names, probabilities, strict=False)]


def test_the_template_is_a_sound_plan_and_is_never_overwritten(eba):
    assert eba("trial", "plan", "new.toml", "--new").code == 0
    checked = eba("trial", "plan", "new.toml", "--json").json
    assert checked["power"]["planned"]["power"] > 0.8
    assert any("example" in warning for warning in checked["warnings"])
    Path("new.toml").write_text("mine")
    assert eba("trial", "plan", "new.toml", "--new").code == 2
    assert Path("new.toml").read_text() == "mine"


def test_the_template_shows_every_field():
    words = set(re.findall(r"\w+", Path(model.__file__).with_name("template.toml").read_text()))
    parts = [kind for kind in vars(model).values() if kind in StrictModel.__subclasses__()]
    assert {name for part in parts for name in part.model_fields} <= words


def test_typos_and_contradictions_are_listed_together(eba):
    write_plan(
        arms=[{"name": "a"}, {"name": "b"}],
        primary={"beter": "lower"},
        harms=[{"name": "falls", "column": "falls"}],
        window={"end": "2023-01-01"},
    )
    done = eba("trial", "plan", "plan.toml")
    assert done.code == 2
    for fault in ("primary.beter", "harms[1].unit: is missing", "window.end", "NO_ACTION"):
        assert fault in done.err


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"arms": arms(0.5, 0.4)}, "arms: the probabilities total 0.9"),
        ({"arms": arms(0.5, None)}, "only some have a probability"),
        ({"arms": arms(None)}, "at least two"),
        ({"arms": [{"name": "NO_ACTION", "value": 1}, {"name": "1"}]}, "two have the value"),
        ({"arms": arms(0.5, 0.5), "design": {"probability": 0.3}}, "does not agree"),
        ({"design": {"probability": 30}}, "design.probability: must be"),
        ({"design": {"kind": "cluster"}}, "design.assigned_by: is missing"),
        ({"design": {"assigned_by": "village"}}, 'set kind = "cluster"'),
        ({"design": {**VILLAGES, "cluster": "id"}}, "design.cluster: is finer"),
        ({"design": {**VILLAGES, "block": "village"}}, "design.block: is the unit"),
        ({"design": {**STAGES, "saturations": [0.5]}}, "at least two shares"),
        ({"design": STAGES, "arms": arms(0.5, 0.5)}, "design.saturations: is missing"),
        ({"design": {"assigned_on": "id"}}, "design.assigned_on: is also"),
        ({"analysis": {"covariates": ["score"]}}, "is an outcome"),
        ({"subgroups": [{"column": "used"}], "design": {"took": "used"}}, "is take-up"),
        (
            {"derived": [{"name": "d", "sum": ["score", "x"]}], "analysis": {"covariates": ["d"]}},
            "is made from what follows assignment",
        ),
        ({"filters": [{"column": "score", "at_least": 0}]}, "filters[1]: "),
        ({"filters": [{"column": "age"}]}, "needs one of"),
        ({"derived": [{"name": "d", "sum": ["d", "x"]}]}, "made from itself"),
        ({"primary": {"kind": "yes_no", "smallest_benefit": 5}}, "5 points as 0.05"),
        ({"primary": {"smallest_benefit": True}}, "must be a number"),
        ({"primary": YES_NO, "power": {"control_rate": 0.9}}, "leaves no room"),
        ({"analysis": {"interim_looks": True}}, "analysis.planned_size"),
        ({"operator_key": "k", "witnesses": {"clinic": "k"}}, "independent witness"),
        ({"window": {"start": "03/04/2024"}}, "window.start: must be a day"),
        ({"consent": {"basis": " "}}, "consent.basis"),
    ],
)
def test_a_fault_is_named_by_its_field(overrides, said):
    with pytest.raises(EbaError, match=re.escape(said)):
        a_plan(**overrides)


def test_no_action_comes_first_and_rounded_thirds_total_one():
    plan = a_plan(arms=arms(0.333, 0.333, 0.333)[::-1])
    assert [arm.name for arm in plan.ordered_arms] == ["NO_ACTION", "b", "a"]
    assert plan.probabilities == pytest.approx([1 / 3] * 3)


def test_a_plans_json_reads_back_to_the_same_hash(tmp_path):
    harm = {"name": "falls", "column": "falls", "unit": "falls", "limits": [0, 9]}
    plan = read_plan(write_plan(tmp_path / "plan.toml", design=VILLAGES, harms=[harm]))
    assert model.TrialPlan.model_validate(plan.to_json()).hash == plan.hash != a_plan().hash
