"""States as text to hash."""

import re
from pathlib import Path

from eba.agents.describing import CodeDescriber, Describer


def shop(last_price):
    people, items = ([{"orders": []} for _ in range(count)] for count in (11, 7))
    for n in range(77):
        order = {"by": people[n % 11], "of": items[n % 7], "price": last_price if n == 76 else 1}
        order["by"]["orders"].append(order)
        order["of"]["orders"].append(order)
    return people


def test_records_that_point_to_each_other_are_each_described_once():
    first, same, other = (Describer(Path.cwd()).text_of(shop(price)) for price in (1, 1, 2))
    assert first == same != other
    assert first.count("price") == 77


def test_a_pattern_is_known_by_its_text(tmp_path):
    def described(text):
        pattern, search = re.compile(text), re.compile(text).search
        return [CodeDescriber(tmp_path, met=set())(each) for each in (pattern, search)]

    assert described("yes") == described("yes")
    assert all(a != b for a, b in zip(described("yes"), described("no"), strict=True))
