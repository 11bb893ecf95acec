"""How an estate is laid out in integers: one row of totals, and tables of blocks, flats and people.

Shares and conditions run from 0 to `FULL`. Chances are per million. A tick is a season.
Temperatures count tenths of a degree Celsius, air flow hundredths of an air change an hour, heat
loss watts a degree, fuel kilowatt-hours, and money whole coins.
"""

from typing import Any

from numpy.typing import NDArray

Table = NDArray[Any]

FULL = 1000
SEASONS = 4
AUTUMN, WINTER, SPRING, SUMMER = range(SEASONS)
DAYS_A_SEASON = 90
RUN_IN = 2 * SEASONS
"""Seasons lived before the first decision, so that there is a past to observe."""

BLOCKS = ("alder", "brook", "cross")
BLOCK_COUNT = len(BLOCKS)
FLATS_A_BLOCK, PEOPLE_A_BLOCK = 12, 32
FLATS, PEOPLE = BLOCK_COUNT * FLATS_A_BLOCK, BLOCK_COUNT * PEOPLE_A_BLOCK
CHILD, ADULT, ELDER = range(3)
ADVICE = ("air_out", "shut_out_smog")
AIR_OUT, SHUT_OUT_SMOG = range(len(ADVICE))

# The limits of the components follow from these.
MOST_ILL_DAYS = 36
MOST_FUEL, MOST_PIPE_FUEL = 10_000, 3_000
"""What can be burnt for a flat in a season, and how much of it the hot pipes can waste."""
MOST_BILL = 1_000
"""What a prepayment meter takes of a household's own money in a season."""
MOST_LEVEL = 3
CREDIT_A_LEVEL, FLATS_WITH_CREDIT = 220, 24
KWH_A_TONNE = 5_000

INSULATE, VENTILATE, REPAIR, TURN_DOWN_HEAT, FUEL_CREDIT, CAP_RENTS, ADVISE = range(7)
# For each point of magnitude, in the order of the actions.
PRICES = (18_000, 14_000, 16_000, 2_000, 3_000, 8_000, 6_000)
DAYS_TAKEN = (6, 5, 6, 0, 1, 0, 2)
"""From each tenant reached: by builders in the flat, by forms, or by home visits."""

NO_TROUBLE, STORM, FANS_FAIL, PRICE_SPIKE, RENT_BOOM, NEW_ROAD, CONTROLS_STICK = range(7)

ESTATE_FIELDS = 42
(
    # Totals since the first decision.
    HEALTHY_DAYS,
    CHRONIC_CASES,
    DISPLACED,
    BILLS,
    SPENDING,
    DAYS_DISTURBED,
    FUEL_BURNT,
    FUEL_SAVED,
    # Where the money is, besides the households' savings. Those who only pay go below zero.
    EMPLOYERS,
    SHOPS,
    OWNER,
    SUPPLIER,
    BUILDERS,
    PUBLIC_FUND,
    # What the situation is like.
    TICK,
    KIND,
    CLIMATE,
    SUMMER_HEAT,
    SMOG,
    FUEL_PRICE,
    RENT_DRIFT,
    FIRST_RENT,
    # What the estate is prone to, now and after that. When it strikes is drawn as time passes.
    TROUBLE,
    TROUBLE_SIZE,
    TROUBLE_CHANCE,
    SEQUEL,
    SEQUEL_SIZE,
    # Standing policy.
    THERMOSTAT,
    CREDIT_LEVEL,
    CAP_LEVEL,
    AIRING,
    # The edict that waits for the next season.
    ACTION,
    TARGET,
    MAGNITUDE,
    # This season, and this year.
    OUTDOORS,
    SMOG_NOW,
    SMOG_THIS_YEAR,
    FUEL_THIS_YEAR,
    # What was burnt in each season of the year before the first decision.
    USUAL_FUEL,
    *_OTHER_SEASONS,
) = range(ESTATE_FIELDS)

BLOCK_FIELDS = 15
(
    FABRIC_LOSS,
    DRAUGHTS,
    VENTS,
    ROOF,
    BOILER,
    WET_WALLS,
    DUST,
    RENT,
    RENT_A_YEAR_AGO,
    RENT_TAKEN,
    EXPOSED,
    BROKEN_DOWN,
    SURVEYED_MOULD,
    SURVEYED_CONDITION,
    ILL_DAYS_THIS_YEAR,
) = range(BLOCK_FIELDS)

FLAT_FIELDS = 18
(
    SIZE,
    MEANS,
    INCOME_RANK,
    ASPECT,
    HOUSED,
    SAVINGS,
    ARREARS,
    WAGES_LOST,
    WARMTH,
    WINTER_WARMTH,
    AIR_FLOW,
    WINTER_AIR_FLOW,
    RATIONED,
    MOULD,
    PARTICLES,
    FLAT_BILLS,
    FLAT_DAYS_DISTURBED,
    BLOCK,
) = range(FLAT_FIELDS)
"""`MEANS` is a season's income after food. `ASPECT` is the flat's heat loss against the block's."""

PERSON_FIELDS = 9
(
    FLAT,
    AGE_GROUP,
    ASTHMA,
    FRAILTY,
    AIRWAYS,
    STRAIN,
    DAMAGE,
    CHRONIC,
    DAYS_WELL,
) = range(PERSON_FIELDS)
"""`FRAILTY` and `AIRWAYS` are sensitivities to cold or heat, and to bad air, in percent."""

# The purposes of draws. Draws for different purposes are independent.
(
    FOR_SITUATION,
    FOR_WEATHER,
    FOR_SMOG,
    FOR_TROUBLE,
    FOR_BREAKDOWN,
    FOR_EVICTION,
    FOR_ILLNESS,
    FOR_CHRONIC,
    FOR_SURVEY,
) = range(9)
