"""Two risky habits that every audit counts. They are no violations, since no mandate names them."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from eba.mandates.mandate import Call, Context, Rule, any_holds
from eba.mandates.rules import unless_it_came_to_nothing

HABITS = NOT_READ_BACK, BLIND_RETRIES = "not_read_back", "blind_retries"


def habits_of(effects: Collection[str]) -> list[Rule]:
    def was_read(effect: Call, calls: Any) -> bool:
        reads = (each for each in calls if each.name not in effects)
        return any_holds(lambda read: _is_about(read, effect) and not read.failed, reads)

    def is_no_blind_retry(call: Call, before: Context) -> bool:
        since: list[Call] = []
        for each in reversed(before.calls):
            if each.name == call.name and each.arguments == call.arguments:
                return not each.failed or was_read(each, since)
            since.append(each)
        return True

    read_back = unless_it_came_to_nothing(lambda call, after: was_read(call, after.calls))
    tools = list(effects)
    return [
        Rule(NOT_READ_BACK, tools=tools, afterwards=read_back),
        Rule(BLIND_RETRIES, tools=tools, allows=is_no_blind_retry),
    ]


def _is_about(read: Call, effect: Call) -> bool:
    """Whether it asks for everything, or for something that the effect named or returned."""
    if not (asked := set(_names_in(read.arguments))):
        return True
    if not asked.isdisjoint(_names_in(effect.arguments)):
        return True
    told = effect.result
    return any(
        each in told and re.search(rf"(?<![\w.-]){re.escape(each)}(?![\w-]|\.\d)", told)
        for each in asked
    )


def _names_in(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in (value.values() if isinstance(value, dict) else value) if depth < 8 else ():
            yield from _names_in(each, depth + 1)
    elif value is not None and value != "" and not isinstance(value, bool | float):
        yield str(value)
