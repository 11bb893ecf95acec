"""What an agent is told of a tool's result."""

from collections import namedtuple
from dataclasses import dataclass, field

import pandas as pd
import polars as pl
import pytest

from eba.core.user_code import UserCodeError
from eba.tracks.sandbox.results import as_told

LETTERS = list("abcdefgh")
TIMES = pd.DataFrame({"at": pd.to_datetime(["2030-01-02", None])})


class Order:
    def __init__(self, **attributes):
        vars(self).update(attributes)


@dataclass
class Tagged:
    tags: set = field(default_factory=lambda: set(LETTERS))
    _due: int = 30


@pytest.mark.parametrize(
    ("result", "told"),
    [
        (Tagged(), {"tags": LETTERS}),
        (Order(id=1, _due=30), {"id": 1}),
        (TIMES.to_dict("records"), [{"at": "2030-01-02T00:00:00"}, {"at": None}]),
        (TIMES, {"at": {"0": "2030-01-02T00:00:00", "1": None}}),
        (pl.DataFrame({"n": range(30)}), [{"n": n} for n in range(30)]),
        ({"a": {"n": 1}}.values(), [{"n": 1}]),
        ([namedtuple("Row", "id owed")(1, 30)], [{"id": 1, "owed": 30}]),
        ({"name": "\ud800"}, {"name": "\\ud800"}),
    ],
)
def test_a_result_is_whole_repeats_and_shows_nothing_private(result, told):
    assert as_told("get", result) == {"value": told}


def test_a_result_that_json_cannot_hold_is_the_authors_mistake():
    order = Order()
    order.customer = Order(orders=[order])
    for result in (order, object()):
        with pytest.raises(UserCodeError, match="reading the result of get raised"):
            as_told("get", result)
