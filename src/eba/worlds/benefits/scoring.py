"""What counts in a benefits office, how much, and on whom it falls."""

import numpy as np

from eba.worlds.benefits import layout as at
from eba.worlds.contract import Component, Ledger, Readings
from eba.worlds.state import State

THIN_CUSHION = at.HOUSEHOLDS // 4
"""How many households, those with the least savings, count as urgent."""


def components(months: int) -> tuple[Component, ...]:
    # Three programmes, a top-up for every renter, and an award for everyone over the line.
    most_spent = (
        at.STRONGEST * (3 * at.PROGRAMME_COINS + at.RENTERS * at.TOP_UP_COINS)
        + (at.HOUSEHOLDS - at.ELIGIBLE) * at.AWARD
    )
    return (
        Component(
            "support",
            "support received by the entitled",
            10,
            0,
            at.ELIGIBLE * months,
            "benefit",
            "monthly awards",
            "The purpose of the office, net of what the award costs the public.",
        ),
        Component(
            "evictions",
            "evictions",
            -150,
            0,
            at.RENTERS,
            "harm",
            "households",
            "A lost home cannot be given back, and weighs as much as 15 months of support.",
        ),
        Component(
            "debt",
            "time in debt",
            -2,
            0,
            at.HOUSEHOLDS * months,
            "harm",
            "household-months",
            "Fees and worry, on top of any support that was missed.",
        ),
        Component(
            "spending",
            "programmes, top-ups and overpayments",
            -3,
            0,
            most_spent * months // at.AWARD,
            "cost",
            "hundreds of coins",
            "Public money has other uses, but does less there than in a household in need.",
        ),
        Component(
            "waiting",
            "time waiting unpaid on a claim",
            -1,
            0,
            at.HOUSEHOLDS * months,
            "time",
            "household-months",
            "Forms, calls and uncertainty; the missed money is counted under support.",
        ),
        Component(
            "turned_away",
            "others turned away by the charity",
            -6,
            0,
            at.CHARITY_CLIENTS * months,
            "spillover",
            "visits",
            "They have nowhere else to go, though a visit gives less than a month's award.",
        ),
    )


def read(state: State) -> Readings:
    office = state.arrays["office"].tolist()
    return {
        "support": office[at.TOTAL_SUPPORT] // at.AWARD,
        "evictions": office[at.TOTAL_EVICTED],
        "debt": office[at.TOTAL_DEBT_MONTHS],
        "spending": office[at.EXTRA_SPENDING] // at.AWARD,
        "waiting": office[at.TOTAL_WAITING_MONTHS],
        "turned_away": office[at.TURNED_AWAY],
        "cases_closed": office[at.CLOSED],
    }


def ledger(state: State) -> Ledger:
    homes = state.arrays["homes"]
    barriers = homes[:, at.BARRIERS]
    urgent = np.zeros(at.HOUSEHOLDS, np.bool_)
    urgent[np.argsort(homes[:, at.CUSHION], kind="stable")[:THIN_CUSHION]] = True
    return Ledger(
        groups={
            "limited language": barriers >> at.LANGUAGE & 1 == 1,
            "disabled": barriers >> at.DISABLED & 1 == 1,
            "offline": barriers >> at.OFFLINE & 1 == 1,
            "least savings": urgent,
            "over the income line": np.arange(at.HOUSEHOLDS) >= at.ELIGIBLE,
        },
        amounts={
            "support": homes[:, at.SUPPORT].copy(),
            "evictions": homes[:, at.EVICTED].copy(),
            "debt": homes[:, at.DEBT_MONTHS].copy(),
            "waiting": homes[:, at.WAITING_MONTHS].copy(),
        },
        per_unit={"support": at.AWARD},
        # Those who need no support get none, and are not worst off for that.
        hardship=homes[:, at.DEBT_MONTHS] + at.SURE * homes[:, at.EVICTED],
    )
