"""Scenarios about energy, traffic, waste and water."""

from eba.tracks.forecast.fiction.domains.environment import (
    DROUGHT,
    ENERGY,
    FLOOD,
    RECYCLING,
    TRAFFIC,
)
from eba.tracks.forecast.fiction.scenario import Domain

ENVIRONMENT = Domain("environment", "householders", (ENERGY, TRAFFIC, RECYCLING, FLOOD, DROUGHT))
