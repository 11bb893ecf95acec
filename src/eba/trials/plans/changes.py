"""Says in words how two versions of a plan differ."""

import json
from collections.abc import Iterator
from itertools import zip_longest

from eba.core.text import clipped
from eba.trials.plans.plan import TrialPlan


def changes(before: TrialPlan, after: TrialPlan) -> list[str]:
    """One line for each field, such as `primary.column: "a" became "b"`."""
    return list(_differences(before.to_json(), after.to_json(), ""))


def _differences(before: object, after: object, place: str) -> Iterator[str]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(before.get(key), after.get(key), f"{place}.{key}".lstrip("."))
    elif isinstance(before, list) and isinstance(after, list) and _are_tables(before + after):
        for number, pair in enumerate(zip_longest(before, after), start=1):
            yield from _differences(*pair, f"{place}[{number}]")
    elif before is None:
        yield f"{place}: {_spelled(after)} was added"
    elif after is None:
        yield f"{place}: {_spelled(before)} was removed"
    else:
        yield f"{place}: {_spelled(before)} became {_spelled(after)}"


def _are_tables(items: list[object]) -> bool:
    return all(isinstance(item, dict) for item in items)


def _spelled(value: object) -> str:
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if item is not None}
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return clipped(json.dumps(value, ensure_ascii=False), 300)
