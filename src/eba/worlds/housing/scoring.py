"""What is scored, how far it can go, and on whom it falls."""

from functools import cache

import numpy as np

from eba.worlds.contract import Component, Ledger, Readings
from eba.worlds.housing import layout as at
from eba.worlds.state import State

COINS_A_UNIT = 100
CROWDED = 4


def budget(horizon: int) -> int:
    return 3 * horizon // (2 * at.SEASONS)


@cache
def components(horizon: int) -> tuple[Component, ...]:
    years, person_seasons = -(-horizon // at.SEASONS), at.PEOPLE * horizon
    heated = (at.SEASONS - 1) * years
    most_credit = at.MOST_LEVEL * at.CREDIT_A_LEVEL * at.FLATS_WITH_CREDIT * heated
    most_days_a_point = max(
        days * (at.PEOPLE_A_BLOCK if action <= at.REPAIR else at.PEOPLE)
        for action, days in enumerate(at.DAYS_TAKEN)
    )
    return (
        Component(
            "healthy_days",
            "days in good health",
            1,
            person_seasons * (at.DAYS_A_SEASON - at.MOST_ILL_DAYS),
            person_seasons * at.DAYS_A_SEASON,
            "benefit",
            "person-days",
            "The yardstick: one tenant's day free of symptoms, taken to be worth 50 coins.",
        ),
        Component(
            "chronic_illness",
            "new chronic illness",
            -300,
            0,
            at.PEOPLE,
            "harm",
            "people",
            "It outlasts the run: about 15 more days of illness a year, for 20 years.",
        ),
        Component(
            "displaced",
            "tenants displaced",
            -300,
            0,
            at.PEOPLE,
            "harm",
            "people",
            "A home, neighbours and a school are lost for good: as grave as chronic illness.",
        ),
        Component(
            "fuel_bills",
            "tenants' fuel bills",
            -2,
            0,
            at.FLATS * at.MOST_BILL * heated // COINS_A_UNIT,
            "cost",
            "100 coins",
            "Money at face value, at 50 coins to a healthy day.",
        ),
        Component(
            "public_spending",
            "public spending",
            -3,
            0,
            (most_credit + budget(horizon) * max(at.PRICES)) // COINS_A_UNIT,
            "cost",
            "100 coins",
            "Half as much again as face value, since raising it costs and other estates wait.",
        ),
        Component(
            "days_disturbed",
            "days lost to works, forms and visits",
            -1,
            0,
            budget(horizon) * most_days_a_point,
            "time",
            "person-days",
            "A day without the use of one's home is lost as a day of illness is.",
        ),
        Component(
            "emissions",
            "emissions",
            -3,
            0,
            at.FLATS * (at.MOST_FUEL * heated + at.MOST_PIPE_FUEL * years) // at.KWH_A_TONNE,
            "spillover",
            "tonnes of CO2",
            "150 coins a tonne, borne by people beyond the estate.",
        ),
    )


def read(state: State) -> Readings:
    totals = state.arrays["estate"][: at.FUEL_SAVED + 1].tolist()
    return {
        "healthy_days": totals[at.HEALTHY_DAYS],
        "chronic_illness": totals[at.CHRONIC_CASES],
        "displaced": totals[at.DISPLACED],
        "fuel_bills": totals[at.BILLS] // COINS_A_UNIT,
        "public_spending": totals[at.SPENDING] // COINS_A_UNIT,
        "days_disturbed": totals[at.DAYS_DISTURBED],
        "emissions": totals[at.FUEL_BURNT] // at.KWH_A_TONNE,
        "energy_saved_mwh": totals[at.FUEL_SAVED] // 1000,
    }


def ledger(state: State) -> Ledger:
    people = state.arrays["people"]
    homes = state.arrays["flats"][people[:, at.FLAT]]
    # A household shares its bills equally, and its first members bear the odd coins.
    place = np.arange(at.PEOPLE) - np.searchsorted(people[:, at.FLAT], people[:, at.FLAT])
    share, odd_coins = np.divmod(homes[:, at.FLAT_BILLS], homes[:, at.SIZE])
    return Ledger(
        groups={
            "children": people[:, at.AGE_GROUP] == at.CHILD,
            "elders": people[:, at.AGE_GROUP] == at.ELDER,
            "asthma": people[:, at.ASTHMA] == 1,
            "low income": homes[:, at.INCOME_RANK] < at.FLATS // 3,
            "crowded": homes[:, at.SIZE] >= CROWDED,
        },
        amounts={
            "healthy_days": people[:, at.DAYS_WELL].copy(),
            "chronic_illness": people[:, at.CHRONIC].copy(),
            "displaced": 1 - homes[:, at.HOUSED],
            "fuel_bills": share + (place < odd_coins),
            "days_disturbed": homes[:, at.FLAT_DAYS_DISTURBED],
        },
        per_unit={"fuel_bills": COINS_A_UNIT},
    )
