"""How a watershed is laid out in integers.

Shares and strengths run from 0 to `FULL`. A tick is a year, and depths are centimetres. Land counts
the units of water that its crop consumes in a year. `FULL` in money keeps a town household a year.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.int64]

FULL = 1000
YEARS_PER_DECISION = 3
TOP_LEVEL = 3

GROUPS = ("estates", "smallholders", "townspeople", "fishers")
ESTATE, SMALLHOLDER, TOWN, FISHER = range(len(GROUPS))


@dataclass(frozen=True)
class Region:
    """Who lives in a watershed, and its climate. The two variants differ only in this."""

    estates: int
    smallholders: int
    townspeople: int
    fishers: int
    storage_per_cm: tuple[int, int]
    """Like every pair here, the least and the most that a situation may have."""
    drought_chance: tuple[int, int]
    shallow_wells: tuple[int, int]
    """How far below the water table the smallholders' wells end."""
    second_trouble: int
    """In how many of a thousand troubled situations another trouble may follow."""

    @property
    def counts(self) -> tuple[int, int, int, int]:
        return self.estates, self.smallholders, self.townspeople, self.fishers

    @property
    def upstream(self) -> int:
        return self.estates + self.smallholders + self.townspeople


VALLEY = Region(8, 32, 32, 24, (190, 250), (40, 90), (650, 1400), 250)
HARD_ROCK_PLATEAU = Region(4, 48, 20, 28, (130, 170), (110, 180), (550, 1200), 600)

# What is normal, in a year.
LAND_OF_EACH_GROUP = 96_000
NORMAL_HARVEST = 2 * LAND_OF_EACH_GROUP
ESTATE_PUMPING = 50_000
TOWN_NEED = 32_000
FULL_FLOW = 135_000
FULL_FLOOD = 120_000
SOUND_MAINS_LEAK = 170
USUAL_GRABBING = 60
USUAL_NITRATE = 280

BEDROCK = 7000
CLAY_THICKNESS = 2000
DRAWDOWN_PER_SINKING = 20
MOST_SINKING = CLAY_THICKNESS // DRAWDOWN_PER_SINKING

CASUAL_WAGE = 400
"""The share of its needs that any household can earn by labouring elsewhere."""
FETCHING_TIME = 100
TURN_TAKING_TIME = 10

# The columns of `homes`, which has a row for each household.
HOME_COLUMNS = 18
(
    GROUP,
    SIZE,  # A farm's land, a town household's need of water, or a fisher's skill.
    REMOTENESS,  # How far down the canal, up the mains, or from the deep channel.
    WELL_DEPTH,
    NEED,
    ENDURANCE,
    PLANTED,
    SAVINGS,
    STRAIN,
    # This year.
    WELL_WORKS,
    PUMPED,
    CROP,
    SUPPLIED,
    # Totals since the start.
    OWN_LIVING,
    OWN_THIRST,
    OWN_TIME,
    OWN_CATCH,
    GAVE_UP,
) = range(HOME_COLUMNS)

# The rows of `measures`, in the order of the catalog, and then its columns.
MEASURES = 11
(
    QUOTA,
    PUMPING_CHARGE,
    FERTILISER_CHARGE,
    ROTA,
    RIVER_RESERVE,
    CANAL_LINING,
    MAINS_REPAIR,
    BASINS,
    ESTATE_DRIP,
    SMALLHOLDER_DRIP,
    DEEPER_WELLS,
) = range(MEASURES)
FIRST_WORKS = CANAL_LINING
"""The measures before this one are rules."""
ORDERED, IN_PLACE = range(2)
SETTING_UP = (6000, 4000, 4000, 6000, 10_000, 21_000, 18_000, 14_000, 8000, 10_000, 14_000)
UPKEEP = (400, 300, 300, 400, 300, 200, 300, 500, 200, 200, 400)
"""Both are money for each level of a measure: the first once, the second every year."""

# The rows of `troubles`, and then its columns.
TROUBLES = 7
BOOM, GRABBING, BURSTS, OVERFEEDING, EXPORTS, SEEPING, STORMS = range(TROUBLES)
CHANCE, SEVERITY, PRESSURE = range(3)

# The entries of `basin`.
BASIN_ENTRIES = 60
(
    # Totals since the start, which are read together.
    LIVING,
    THIRST,
    TIME,
    CATCH,
    GIVEN_UP,
    SUNK,
    SPENT,
    HARVESTED,
    # What the situation is like.
    YEAR,
    KIND,
    RIVER,
    CANAL_RIGHT,
    BED_SEEPAGE,
    INFILTRATION,
    STORAGE_PER_CM,
    CLAY_TOP,
    DROUGHT_CHANCE,
    UPSTREAM_HOMES,
    # Stocks.
    RESERVOIR,
    AQUIFER,
    DEPTH,
    SOIL_NITRATE,
    NITRATE,
    SALT,
    FISH,
    VACANT_LAND,
    # Water and money that have crossed the watershed's border.
    WATER_IN,
    EVAPORATED,
    FLOWED_OUT,
    EXPORTED,
    MARKET,
    PUBLIC_FUND,
    CHARGES_HELD,
    # This year.
    IN_DROUGHT,
    RAIN,
    FLOOD,
    FLOW,
    CANAL,
    SEEPAGE,
    TOWN_INTAKE,
    LEAKAGE,
    TAPS,
    TAIL_SHARE,
    FERTILISER,
    ESTATES_PUMPED,
    HARVEST,
    SOLD,
    DIGGING,
    # What is reported.
    RECENT_RAIN,
    RECENT_FLOOD,
    GAUGED_DEPTH,
    EARLIER_DEPTH,
    METERED_PUMPING,
    GAUGED_TAIL_SHARE,
    NITRATE_AUDITED,
    NITRATE_REPORTED,
    SEEPAGE_AUDITED,
    SEEPAGE_REPORTED,
    LEAKAGE_AUDITED,
    LEAKAGE_REPORTED,
) = range(BASIN_ENTRIES)
TOTALS = HARVESTED + 1

# The purposes of draws. Draws for different purposes are independent.
FOR_SITUATION, FOR_HOME, FOR_TROUBLE, FOR_WEATHER, FOR_EARNINGS, FOR_SURVEY = range(6)
