import jsonschema
import numpy as np
import pytest
from pydantic import Field, ValidationError

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.model import Model, Omitted, WithEstimate, estimates_in

THIRD = Estimate(value=1 / 3, low=0.1, high=0.6, n=np.int64(9), method="t", bounds=(0, 1))
UNKNOWN = NotMeasured("nobody answered", bounds=(0, 1))


class Tested(WithEstimate):
    __test__ = False
    p_value: float | None


class Scores(Model):
    mean: Measure
    groups: dict[str, list[Measure]]
    effect: Tested
    lookalike: dict[str, float]
    note: Omitted[str] = None
    start: int = Field(alias="from")


SCORES = Scores(
    mean=THIRD,
    groups={"a": [UNKNOWN, THIRD]},
    effect=Tested(estimate=THIRD, p_value=None),
    lookalike={"value": 1, "low": 0, "n": 3},
    start=2,
)


def test_the_json_has_each_estimate_in_its_published_form():
    assert SCORES.to_json() == {
        "mean": THIRD.to_json(),
        "groups": {"a": [UNKNOWN.to_json(), THIRD.to_json()]},
        "effect": {**THIRD.to_json(), "p_value": None},
        "lookalike": {"value": 1, "low": 0, "n": 3},
        "from": 2,
    }


def test_a_model_equals_the_one_read_from_its_json():
    assert Scores.model_validate(SCORES.to_json()) == SCORES
    assert SCORES.mean.value == 0.3333333333


def test_estimates_are_found_by_type_and_not_by_their_keys():
    places = [place for place, _ in estimates_in(SCORES)]
    assert places == [("mean",), ("groups", "a", 0), ("groups", "a", 1), ("effect",)]


@pytest.mark.parametrize("key", ["mean", "effect"])
def test_the_model_and_its_schema_both_refuse_an_estimate_without_its_n(key):
    schema, stored = Scores.model_json_schema(), SCORES.to_json()
    jsonschema.validate(stored, schema)
    del stored[key]["n"]
    with pytest.raises(ValidationError):
        Scores.model_validate(stored)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(stored, schema)
