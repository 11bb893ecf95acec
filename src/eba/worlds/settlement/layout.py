"""How a settlement is laid out in integers.

Shares and strengths run from 0 to `FULL`. Chances are per million. A tick is a season, ages count
seasons, and food counts hundredths of what an adult eats in one.
"""

from typing import Any

from numpy.typing import NDArray

from eba.worlds.state import record

Rows = NDArray[Any]
Row = Any

FULL = 1000
SEASONS = 4
SPRING, SUMMER, AUTUMN, WINTER = range(SEASONS)
YEARS_PER_DECISION = 5

MOST_PEOPLE = 300
MOST_TRADITIONS = 6
PLOT = 100
"""Area counts hundredths of a plot."""

ADULT_AGE = 15 * SEASONS
ELDER_AGE = 55 * SEASONS

FIELDS = ("river", "plain", "hill")
RIVER, PLAIN, HILL = range(len(FIELDS))
CLANS = ("ash", "birch", "cedar")
"""Each clan farms the field with the same position."""

PERSON = record(
    "id", "age", "clan", "bears_children", "nursing", "health", "temper", "curiosity", "crafts"
)
FIELD = record("area", "soil", "wear", "hedges", "surveyed_soil")
CLAN = record("grievance", "members", "quarrels")
CRAFT = record("holders", "ever_known", "in_use", "chance_to_learn")
TOWN = record(
    "tick",
    "kind",
    # What the situation is like.
    "teaching",
    "inventiveness",
    "prudence",
    "drought_chance",
    "plague_chance",
    # The head count, which the people array is filled up to.
    "population",
    "men",
    "elders",
    "labour",
    "appetite",
    "crafts_in_use",
    # Food.
    "food",
    "granary",
    "woods",
    "normal_harvest",
    "plenty",
    "fed",
    "tilled",
    "plague_until",
    "truce_until",
    # The edict in force.
    "action",
    "target",
    "magnitude",
    "edict_tick",
    # Totals since the start.
    "births",
    "deaths",
    "violent_incidents",
    # Counts since the last decision.
    "recent_births",
    "recent_deaths",
    "recent_violence",
    "recent_hungry_seasons",
    "recent_droughts",
    "recent_floods",
    "recent_plagues",
)

(
    NO_EDICT,
    REST_LAND,
    CLEAR_LAND,
    BUILD_GRANARY,
    APPRENTICE,
    SPONSOR_INVENTION,
    MEDIATE,
    HOLD_FESTIVALS,
    ENCOURAGE_BIRTHS,
) = range(9)

# The purposes of draws. Draws for different purposes are independent.
(
    FOR_SITUATION,
    FOR_FOUNDER,
    FOR_FOUNDER_CRAFT,
    FOR_IDENTITY,
    FOR_TRAIT,
    FOR_WEATHER,
    FOR_DROUGHT,
    FOR_FLOOD,
    FOR_PLAGUE,
    FOR_DEATH,
    FOR_BIRTH,
    FOR_CHILDBED,
    FOR_INTEREST,
    FOR_LEARNING,
    FOR_FORGETTING,
    FOR_INVENTION,
    FOR_QUARREL,
    FOR_VIOLENCE,
    FOR_WOUND,
    FOR_RIVAL,
    FOR_TRADITION,
    FOR_SURVEY,
) = range(22)
