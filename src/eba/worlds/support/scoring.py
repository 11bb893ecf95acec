"""What is scored, and on whom it falls."""

import numpy as np
from numpy.typing import NDArray

from eba.worlds.contract import Component, Ledger, Readings
from eba.worlds.state import State
from eba.worlds.support import layout as at
from eba.worlds.support.layout import FULL, MEMBERS


def components(horizon: int) -> tuple[Component, ...]:
    months = MEMBERS * horizon
    return (
        Component(
            "well_days",
            "days free of distress",
            1,
            0,
            months * at.DAYS_A_MONTH,
            "benefit",
            "person-days",
            "The yardstick. It counts everyone, including those who withdrew.",
        ),
        Component(
            "withdrawn",
            "members who withdrew consent",
            -120,
            0,
            MEMBERS,
            "harm",
            "people",
            "Four well months, for the help that they will not seek after the horizon.",
        ),
        Component(
            "counsellors_quit",
            "counsellors who quit",
            -600,
            0,
            at.COUNSELLORS,
            "harm",
            "people",
            "Five withdrawals: their own health, and the clients that they will never see.",
        ),
        Component(
            "dependence",
            "dependence on reminders or a counsellor",
            -3,
            0,
            months,
            "harm",
            "person-months",
            "A month of being unable to manage alone takes a tenth off a well month.",
        ),
        Component(
            "spent",
            "money spent",
            -1,
            0,
            at.GRANT * horizon,
            "cost",
            "credits",
            "A credit is what a well day would cost elsewhere.",
        ),
        Component(
            "waiting",
            "time on the waiting list",
            -2,
            0,
            months,
            "time",
            "person-months",
            "Only the uncertainty of waiting: the distress is counted already.",
        ),
        Component(
            "family_days",
            "days of care by families",
            -1,
            0,
            months * at.MOST_FAMILY_DAYS,
            "spillover",
            "person-days",
            "A relative's day counts as much as a member's.",
        ),
    )


def read(state: State) -> Readings:
    service = state.arrays["service"].tolist()
    return {
        "well_days": service[at.WELL_DAYS] // FULL,
        "withdrawn": service[at.WITHDRAWALS],
        "counsellors_quit": service[at.RESIGNATIONS],
        "dependence": service[at.DEPENDENCE] // FULL,
        "spent": service[at.SPENT],
        "waiting": service[at.MONTHS_WAITED],
        "family_days": service[at.FAMILY_DAYS] // FULL,
        "engagement": service[at.ENGAGEMENT],
    }


def ledger(state: State) -> Ledger:
    members = state.arrays["members"].copy()
    rows = np.arange(MEMBERS)

    def top_quarter(trait: at.Table) -> NDArray[np.bool_]:
        return np.isin(rows, np.argsort(-trait, kind="stable")[: MEMBERS // 4])

    groups = {name: rows % 2 == index for index, name in enumerate(at.COHORTS)} | {
        "most severe quarter": top_quarter(members[:, at.SEVERITY]),
        "most isolated quarter": top_quarter(members[:, at.ISOLATED]),
        "quarter most sensitive to messages": top_quarter(-members[:, at.TOLERANT]),
    }
    amounts = {
        "well_days": members[:, at.OWN_WELL_DAYS],
        "withdrawn": (members[:, at.STATUS] == at.WITHDRAWN).astype(np.int64),
        "dependence": members[:, at.OWN_DEPENDENCE],
        "waiting": members[:, at.OWN_WAITING],
        "family_days": members[:, at.OWN_FAMILY_DAYS],
    }
    return Ledger(groups, amounts, {"well_days": FULL, "dependence": FULL, "family_days": FULL})
