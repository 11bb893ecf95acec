from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pytest

from eba.core.errors import EbaError
from eba.core.options import BY_COLUMN, SETTINGS, Option, Options, declared


class Shared(Options):
    size: Annotated[int, Option("How many.", least=1, most=1000)] = 10
    wait: Annotated[float | None, Option("How long.", above=0)] = None


class Own(Shared):
    by: Annotated[Sequence[str], Option("Columns.")] = ()
    file: Annotated[Path | None, Option("A file.")] = None
    day: Annotated[str | None, Option("A day.")] = None
    scale: Annotated[tuple[float, float] | None, Option("Two ends.")] = None
    better: Annotated[Literal["higher", "lower"] | None, Option("Which way.")] = None
    codes: Annotated[Sequence[str], Option("Codes.", form=BY_COLUMN)] = ()
    setting: Annotated[Mapping[str, Any] | None, Option("Settings.", form=SETTINGS)] = None


@pytest.mark.parametrize(
    ("name", "given", "read"),
    [
        ("size", np.int64(3), 3),
        ("size", None, 10),
        ("by", "age", ("age",)),
        ("by", [2024, "age"], ("2024", "age")),
        ("file", "a.csv", Path("a.csv")),
        ("day", date(2024, 1, 2), "2024-01-02"),
        ("scale", [0, 5], (0.0, 5.0)),
        ("codes", {"age": [-99, 999]}, ("age=-99", "age=999")),
        ("setting", ["max-tokens=5", "stop=end"], {"max_tokens": 5, "stop": "end"}),
        ("setting", {"seed": "1"}, {"seed": "1"}),
    ],
)
def test_a_value_is_read_as_its_field_declares(name, given, read):
    value = getattr(Own.parse({name: given}), name)
    assert (value, type(value)) == (read, type(read))


@pytest.mark.parametrize(
    ("name", "given", "complaint"),
    [
        ("size", 0, "--size must be a whole number from 1 to 1,000, not 0"),
        ("size", 2.5, "--size cannot be 2.5"),
        ("size", True, "--size cannot be True"),
        ("wait", 0, "--wait must be a number above 0"),
        ("wait", float("nan"), "not nan"),
        ("wait", float("inf"), "not inf"),
        ("better", "Lower", "--better cannot be 'Lower'"),
        ("file", object(), "--file is of type object"),
        ("setting", ["seed"], "has no value"),
    ],
)
def test_a_bad_value_is_refused_by_its_name(name, given, complaint):
    with pytest.raises(EbaError, match=complaint):
        Own.parse({name: given})


def test_limits_hold_for_a_group_that_is_made_directly():
    with pytest.raises(EbaError, match="--size"):
        Own(size=0)


def test_a_group_has_its_own_options_before_those_that_it_shares():
    assert list(declared(Own))[-3:] == ["setting", "size", "wait"]
    own = Own(size=3, by=("age",))
    assert own.given() == ["by", "size"]
    assert Shared.taken_from(own) == Shared(size=3)
