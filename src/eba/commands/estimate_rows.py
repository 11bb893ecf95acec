"""Every estimate in a result's JSON, one row each."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from eba.core.estimate import NOT_MEASURED
from eba.core.hashing import Json

COLUMNS = {
    **dict.fromkeys(("what", "group"), pl.String),
    **dict.fromkeys(("value", "low", "high", "level"), pl.Float64),
    **dict.fromkeys(("n", "clusters"), pl.Int64),
    **dict.fromkeys(("method", "status", "verdict", "reason", "caveat"), pl.String),
    **dict.fromkeys(("worst", "best"), pl.Float64),
}
# What was asked and how it was made are no results, and a claim's findings repeat the effects.
_LEFT_OUT = {("plan",), ("content",), ("provenance",), ("claim", "findings")}
_NAMING = ("by", "column", "name", "group", "outcome", "arm", "epoch")


def estimates_in(result: Json) -> pl.DataFrame:
    return pl.DataFrame(list(_rows(result, (), {})), schema=COLUMNS)


def _rows(node: Any, path: tuple[str, ...], parent: Json) -> Iterator[Json]:
    if path in _LEFT_OUT:
        return
    if isinstance(node, list):
        for name, each in zip(_names(node), node, strict=True):
            yield from _rows(each, (*path, name), {})
    elif isinstance(node, dict):
        if path and _is_estimate(node):
            yield _row(node, path, parent if path[-1] in ("effect", "difference") else {})
        for key, each in node.items():
            yield from _rows(each, (*path, str(key)), node)


def _is_estimate(node: Json) -> bool:
    if "value" not in node or isinstance(node["value"], dict | str):
        return False
    return "low" in node or node.get("status") == NOT_MEASURED or len(node) == 1


def _row(estimate: Json, path: tuple[str, ...], judged: Json) -> Json:
    """`judged` holds the verdict on it, which may be weaker than its interval suggests."""
    worst, best = estimate.get("bounds") or (None, None)
    caveats = [each for each in (estimate.get("caveat"), judged.get("withheld")) if each]
    return {name: estimate.get(name) for name in COLUMNS} | {
        "what": path[-1],
        "group": "/".join(path[:-1]),
        "status": NOT_MEASURED if estimate["value"] is None else "MEASURED",
        "verdict": judged.get("verdict"),
        "caveat": "; ".join(map(str, caveats)) or None,
        "worst": worst,
        "best": best,
    }


def _names(items: list[Any]) -> list[str]:
    """By what they are about, or else by their place from 1."""
    names = ["/".join(_naming(each)) if isinstance(each, dict) else "" for each in items]
    if all(names) and len(set(names)) == len(names):
        return names
    return [str(place) for place in range(1, len(items) + 1)]


def _naming(item: Json) -> list[str]:
    keys = ["origin", "unit"] if "origin" in item else list(_NAMING)
    keys = [key for key in keys if key != "column" or "name" not in item]
    return [str(item[key]) for key in keys if isinstance(item.get(key), str | int)]
