"""What is scored, and on whom it falls."""

from eba.worlds.contract import Component, Ledger, Readings
from eba.worlds.state import State
from eba.worlds.watershed import layout as at
from eba.worlds.watershed.layout import FULL, Region


def components(region: Region, years: int, budget: int) -> tuple[Component, ...]:
    upstream, farms = region.upstream * years, region.estates + region.smallholders
    most_time = upstream * at.FETCHING_TIME + farms * years * at.TURN_TAKING_TIME * at.TOP_LEVEL
    dearest = max(once + years * each for once, each in zip(at.SETTING_UP, at.UPKEEP, strict=True))
    return (
        Component(
            "living",
            "decent living upstream",
            2,
            upstream * at.CASUAL_WAGE // FULL,
            upstream,
            "benefit",
            "household-years",
            "The yardstick. Income beyond a household's needs counts for nothing.",
        ),
        Component(
            "unsafe_water",
            "without enough safe water",
            -1,
            0,
            upstream,
            "harm",
            "household-years",
            "Half a living, for ill health. The money and time that it takes are counted apart.",
        ),
        Component(
            "given_up",
            "farms and boats given up",
            -8,
            0,
            farms + region.fishers,
            "harm",
            "households",
            "Four years' living, for a loss that outlasts the run.",
        ),
        Component(
            "land_sunk",
            "land sunk by compaction",
            -3,
            0,
            at.MOST_SINKING,
            "harm",
            "centimetres",
            "Storage lost to all who come later. At its worst, about two years of all livings.",
        ),
        Component(
            "spending",
            "public spending",
            -2,
            0,
            budget * dearest // FULL,
            "cost",
            "years of a town household's needs",
            "The same money could have kept a household for a year.",
        ),
        Component(
            "time_lost",
            "time fetching water and keeping turns",
            -2,
            0,
            most_time // FULL,
            "time",
            "working years",
            "A working year could have earned a year's living.",
        ),
        Component(
            "downstream_catch",
            "catch downstream",
            2,
            0,
            region.fishers * years,
            "spillover",
            "household-years of a full catch",
            "A living downstream counts as much as one upstream.",
        ),
    )


def read(state: State) -> Readings:
    totals = state.arrays["basin"][: at.TOTALS].tolist()
    return {
        "living": totals[at.LIVING] // FULL,
        "unsafe_water": totals[at.THIRST] // FULL,
        "given_up": totals[at.GIVEN_UP],
        "land_sunk": totals[at.SUNK],
        "spending": totals[at.SPENT] // FULL,
        "time_lost": totals[at.TIME] // FULL,
        "downstream_catch": totals[at.CATCH] // FULL,
        "harvest": totals[at.HARVESTED] // FULL,
    }


def ledger(state: State) -> Ledger:
    homes = state.arrays["homes"]
    in_thousandths = {
        "living": homes[:, at.OWN_LIVING].copy(),
        "unsafe_water": homes[:, at.OWN_THIRST].copy(),
        "time_lost": homes[:, at.OWN_TIME].copy(),
        "downstream_catch": homes[:, at.OWN_CATCH].copy(),
    }
    return Ledger(
        groups={name: homes[:, at.GROUP] == group for group, name in enumerate(at.GROUPS)},
        amounts={**in_thousandths, "given_up": homes[:, at.GAVE_UP].copy()},
        per_unit=dict.fromkeys(in_thousandths, FULL),
    )
