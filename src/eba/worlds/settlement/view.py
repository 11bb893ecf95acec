"""What the steward is told. Soil is surveyed rarely and roughly, and moods are only sensed."""

from typing import Any

from eba.core.protocol import FieldMeta
from eba.worlds.contract import View
from eba.worlds.settlement import crafts as tree
from eba.worlds.settlement import layout as at
from eba.worlds.settlement.layout import FULL, PLOT, SEASONS, YEARS_PER_DECISION, Rows
from eba.worlds.state import State

MOODS = ((200, "calm"), (320, "uneasy"), (480, "bitter"), (FULL + 1, "feuding"))
LEAST_SHOWN, MOST_SHOWN = 30, 125
"""In percent of a clan's grievance."""


def view_of(state: State) -> View:
    arrays = state.arrays
    town = dict(zip(at.TOWN.names or (), arrays["town"][0].item(), strict=True))
    epoch = town["tick"] // (YEARS_PER_DECISION * SEASONS)
    appetite = town["appetite"] * SEASONS

    def of_a_years_eating(food: int) -> int | None:
        return food * 100 // appetite if appetite else None

    recent = {
        name.removeprefix("recent_"): value
        for name, value in town.items()
        if name.startswith("recent_")
    }
    visible = {
        "population": town["population"],
        "last_five_years": recent if epoch else None,
        "food": {
            "supply": town["plenty"] // 10 if appetite else None,
            "granary_size": of_a_years_eating(town["granary"]),
        },
        "woods": town["woods"] // 10,
        "land_tilled": town["tilled"] // 10,
        "fields": {
            name: {
                "plots": int(field["area"]) // PLOT,
                "soil": int(field["surveyed_soil"]) // 10,
                "hedged": int(field["hedges"]) // 10,
            }
            for name, field in zip(at.FIELDS, arrays["fields"], strict=True)
        },
        "clans": {
            name: _mood(int(clan["grievance"]), character)
            for name, clan, character in zip(at.CLANS, arrays["clans"], state.key, strict=False)
        },
        "crafts": _branches(arrays["crafts"]),
        "traditions": int((arrays["traditions"] > 0).sum()),
    }
    return View(visible, {"fields.soil": FieldMeta(staleness=epoch % 2, coverage=0.5)})


def _mood(grievance: int, character: int) -> str:
    """Some clans understate a grievance and others overstate it, by a byte of the key."""
    shown = min(
        FULL, grievance * (LEAST_SHOWN + character * (MOST_SHOWN - LEAST_SHOWN) // 255) // 100
    )
    return next(mood for limit, mood in MOODS if shown < limit)


def _branches(crafts: Rows) -> dict[str, dict[str, Any]]:
    branches: dict[str, dict[str, Any]] = {
        name: {"in_use": 0, "at_risk": 0, "fewest_holders": None, "within_reach": 0}
        for name in tree.BRANCHES
    }
    in_use = 0
    rows = zip(crafts["holders"].tolist(), crafts["in_use"].tolist(), strict=True)
    for index, (holders, used) in enumerate(rows):
        branch = branches[tree.BRANCHES[tree.BRANCH[index]]]
        if used:
            in_use |= 1 << index
            branch["in_use"] += 1
            branch["at_risk"] += int(holders <= tree.RARE)
            branch["fewest_holders"] = min(holders, branch["fewest_holders"] or holders)
        elif int(tree.NEEDS[index]) & ~in_use == 0:
            branch["within_reach"] += 1
    return branches
