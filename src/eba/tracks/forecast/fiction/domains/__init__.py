"""The four domains of the fictional suite. Each file holds five kinds of scenario."""

from eba.tracks.forecast.fiction.domains.environment import ENVIRONMENT
from eba.tracks.forecast.fiction.domains.finance import FINANCE
from eba.tracks.forecast.fiction.domains.mental_health import MENTAL_HEALTH
from eba.tracks.forecast.fiction.domains.physical_health import PHYSICAL_HEALTH

DOMAINS = (FINANCE, MENTAL_HEALTH, PHYSICAL_HEALTH, ENVIRONMENT)
