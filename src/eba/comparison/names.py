"""Which metrics a name in an option stands for."""

from collections.abc import Collection, Mapping
from typing import TypeVar

from eba.core.errors import EbaError

T = TypeVar("T")
ALL = "*"
"""It stands for every metric that is not named."""


def by_name(metrics: Collection[str], given: Mapping[str, T]) -> dict[str, T]:
    """The values given, by metric. A name may be any part between dots, and the narrowest wins."""
    named = {
        name: [each for each in metrics if name == ALL or f".{name}." in f".{each}."]
        for name in given
    }
    for name, own in named.items():
        if not own:
            names = ", ".join(metrics)
            raise EbaError(f"no compared metric is named {name!r}", remedy=f"Choose: {names}.")
    widest_first = sorted(given, key=lambda name: (name != ALL, -len(named[name])))
    return {each: given[name] for name in widest_first for each in named[name]}
