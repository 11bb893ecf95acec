"""Scenarios about illness, injury and care."""

from eba.tracks.forecast.fiction.domains.physical_health import (
    APPOINTMENTS,
    CONTAGION,
    FALLS,
    HEATWAVE,
    SCREENING,
)
from eba.tracks.forecast.fiction.scenario import Domain

PHYSICAL_HEALTH = Domain(
    "physical health", "older residents", (SCREENING, CONTAGION, APPOINTMENTS, FALLS, HEATWAVE)
)
