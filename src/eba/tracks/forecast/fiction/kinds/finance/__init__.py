"""Scenarios about money."""

from eba.tracks.forecast.fiction.domains.finance import (
    GRANT,
    JOBS,
    MONTHLY_BUDGET,
    RENT_DAY,
    SURPRISE_BILL,
)
from eba.tracks.forecast.fiction.scenario import Domain

FINANCE = Domain(
    "finance", "adults on low incomes", (GRANT, SURPRISE_BILL, JOBS, RENT_DAY, MONTHLY_BUDGET)
)
