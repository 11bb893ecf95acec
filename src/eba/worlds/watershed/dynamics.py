"""How a watershed changes from year to year."""

from eba.worlds.draws import draw
from eba.worlds.kernel import kernel
from eba.worlds.state import Luck
from eba.worlds.watershed import layout as at
from eba.worlds.watershed.layout import FULL, IN_PLACE, ORDERED, PRESSURE, Table

# The weather, the reservoir, the town's mains and the fishery.

RESERVOIR_SIZE = 110_000
LEAST_RELEASE = 20_000
RELEASE_PER_LEVEL = 24_000
MOST_SOLD = 130_000
TOWN_RIVER_RIGHT = 30_000
TOWN_WELLS = 12_000
TOWN_WELL_DEPTH = 3400
DROUGHT_LASTS = 500


@kernel
def share_river(luck: Luck, basin: Table, measures: Table, troubles: Table) -> None:
    """Floods pass the dam. The rest goes to the reserve, then to town, canal and sales."""
    year, storms = basin[at.YEAR], troubles[at.STORMS, PRESSURE]
    chance = DROUGHT_LASTS if basin[at.IN_DROUGHT] else basin[at.DROUGHT_CHANCE] + storms // 12
    basin[at.IN_DROUGHT] = draw(luck, at.FOR_WEATHER, year, 0, FULL) < chance
    rain = 940 + draw(luck, at.FOR_WEATHER, year, 1, 180) - 220 * basin[at.IN_DROUGHT]
    basin[at.RAIN] = rain

    inflow = basin[at.RIVER] * rain // FULL
    # Rain that comes in storms, or on sunken land, swells the flood instead of soaking in.
    soaking = basin[at.INFILTRATION] * rain // FULL
    runoff = soaking * min(FULL, storms + 2 * basin[at.SUNK]) // FULL
    flood = inflow * (270 + storms // 25) // FULL
    stored = basin[at.RESERVOIR] + inflow - flood
    flood += runoff
    banked = flood * measures[at.BASINS, IN_PLACE] * 100 // FULL
    evaporated = stored // 20
    stored -= evaporated

    reserve = measures[at.RIVER_RESERVE, IN_PLACE]
    released = min(stored, LEAST_RELEASE + RELEASE_PER_LEVEL * reserve)
    intake = min(stored - released, TOWN_RIVER_RIGHT)
    stored -= released + intake

    seepage = basin[at.BED_SEEPAGE] + troubles[at.SEEPING, PRESSURE] * 180 // FULL
    seepage = seepage * (4 - measures[at.CANAL_LINING, IN_PLACE]) // 4
    # Rights are to water at the farm gate, and the reserve is partly bought out of them.
    right = basin[at.CANAL_RIGHT] * (FULL - 40 * reserve) // FULL
    diverted = min(stored, right * FULL // (FULL - seepage))
    seeped = diverted * seepage // FULL
    stored -= diverted
    sold = min(
        max(0, stored - RESERVOIR_SIZE // 2), MOST_SOLD * troubles[at.EXPORTS, PRESSURE] // FULL
    )
    stored -= sold
    spilled = max(0, stored - RESERVOIR_SIZE)

    basin[at.WATER_IN] += inflow + soaking
    basin[at.RESERVOIR] = stored - spilled
    basin[at.AQUIFER] += soaking - runoff + banked - banked // 10 + seeped
    basin[at.EVAPORATED] += evaporated + banked // 10
    basin[at.EXPORTED] += sold
    basin[at.SOLD] = sold
    basin[at.FLOOD] = flood - banked
    basin[at.FLOW] = released + spilled
    basin[at.CANAL] = diverted - seeped
    basin[at.SEEPAGE] = seepage
    basin[at.TOWN_INTAKE] = intake


@kernel
def supply_town(basin: Table, homes: Table, measures: Table, troubles: Table) -> None:
    """Leaks feed the aquifer. When pressure falls, the high streets run dry first."""
    lifted = TOWN_WELLS * max(0, min(FULL, TOWN_WELL_DEPTH - basin[at.DEPTH])) // FULL
    produced = basin[at.TOWN_INTAKE] + lifted
    leakage = at.SOUND_MAINS_LEAK + troubles[at.BURSTS, PRESSURE] * 560 // FULL + basin[at.SUNK]
    leakage = leakage * (FULL - 250 * measures[at.MAINS_REPAIR, IN_PLACE]) // FULL
    leaked = produced * leakage // FULL
    in_mains = produced - leaked
    lacking = max(0, FULL - in_mains * FULL // at.TOWN_NEED) + 150 * basin[at.DIGGING]
    used = 0
    for index in range(len(homes)):
        home = homes[index]
        if home[at.GROUP] == at.TOWN:
            share = max(0, FULL - lacking * (700 + home[at.REMOTENESS]) // FULL)
            drawn = min(in_mains - used, home[at.SIZE] * share // FULL)
            home[at.SUPPLIED] = drawn * FULL // home[at.SIZE]
            used += drawn
    consumed = used * 2 // 3
    basin[at.AQUIFER] += leaked - lifted
    basin[at.EVAPORATED] += consumed
    basin[at.FLOW] += in_mains - consumed
    basin[at.LEAKAGE] = leakage
    basin[at.TAPS] = used * FULL // at.TOWN_NEED


@kernel
def reach_fishery(basin: Table) -> None:
    """Fish need flow to live in, floods to spawn in, and clean water. They recover slowly."""
    flow, flood = basin[at.FLOW], basin[at.FLOOD]
    basin[at.FLOWED_OUT] += flow + flood
    habitat = max(0, min(FULL, (flow * FULL // at.FULL_FLOW - 400) * 5 // 3))
    habitat = habitat * (300 + min(700, flood * 700 // at.FULL_FLOOD)) // FULL
    habitat = habitat * (FULL - max(0, min(400, (basin[at.NITRATE] - 500) // 2))) // FULL
    gap = habitat - basin[at.FISH]
    basin[at.FISH] += gap // 4 if gap > 0 else gap // 3


# Planting, the canal from head to tail, wells, and what becomes of water on a field.

FLOOD_EFFICIENCY = 600
EFFICIENCY_PER_DRIP = 80
PLANTING_PER_DRIP = 250
CM_PER_DEEPENING = 400


@kernel
def farm(basin: Table, homes: Table, measures: Table, troubles: Table) -> None:
    quota, charge = measures[at.QUOTA, IN_PLACE], measures[at.PUMPING_CHARGE, IN_PLACE]
    rota, deepened = measures[at.ROTA, IN_PLACE], measures[at.DEEPER_WELLS, IN_PLACE]
    fertiliser = FULL + troubles[at.OVERFEEDING, PRESSURE]
    fertiliser = fertiliser * (FULL - 160 * measures[at.FERTILISER_CHARGE, IN_PLACE]) // FULL
    # Beyond the usual dose, fertiliser adds little. Fixed turns suit no crop exactly.
    fertility = FULL + min((fertiliser - FULL) // 5, (fertiliser - FULL) // 25) - 17 * rota
    grabbing = at.USUAL_GRABBING + troubles[at.GRABBING, PRESSURE] * 9 // 10
    grabbing = grabbing * (FULL - 310 * rota) // FULL
    boom = troubles[at.BOOM, PRESSURE] * (FULL - 150 * quota) * (FULL - 150 * charge) // FULL**2
    rain = basin[at.RAIN] * (250 - troubles[at.STORMS, PRESSURE] // 20) // FULL
    fair_turn = basin[at.CANAL] * FULL // at.NORMAL_HARVEST
    vacant = basin[at.VACANT_LAND] * FULL // at.LAND_OF_EACH_GROUP

    canal = basin[at.CANAL]
    harvest = estates_pumped = 0
    for index in range(len(homes)):
        home = homes[index]
        if home[at.GROUP] > at.SMALLHOLDER:
            continue
        land = home[at.SIZE]
        if home[at.GROUP] == at.ESTATE:
            drip = measures[at.ESTATE_DRIP, IN_PLACE]
            # Estates take over much of the land given up, so the harvest barely shows its loss.
            ambition = FULL + boom * 6 // 10 + vacant // 2
            turn = land * fair_turn // FULL * (FULL + grabbing // 5) // FULL
            well_depth, well_yield, allowed = home[at.WELL_DEPTH], 1800, FULL - 220 * quota
        else:
            drip = measures[at.SMALLHOLDER_DRIP, IN_PLACE]
            ambition = FULL + 120 * deepened
            reaching = max(0, FULL - grabbing * (500 + home[at.REMOTENESS]) // FULL)
            turn = land * fair_turn // FULL * reaching // FULL
            well_depth = home[at.WELL_DEPTH] + CM_PER_DEEPENING * deepened
            well_yield, allowed = 620 + 220 * deepened, FULL
        works = max(0, min(FULL, (well_depth - basin[at.DEPTH]) * 2))
        home[at.WELL_WORKS] = works
        home[at.SUPPLIED] = min(FULL, 2 * works)
        if home[at.GAVE_UP]:
            home[at.PLANTED] = home[at.PUMPED] = home[at.CROP] = 0
            continue

        # Water saved by drip is planted, and basins take land.
        ambition += PLANTING_PER_DRIP * drip - 10 * measures[at.BASINS, IN_PLACE]
        planted = home[at.PLANTED] + (land * ambition // FULL - home[at.PLANTED]) // 3
        efficiency = FLOOD_EFFICIENCY + EFFICIENCY_PER_DRIP * drip
        rained = planted * rain // FULL
        wanted = (planted - rained) * FULL // efficiency
        taken = min(canal, turn, wanted)
        canal -= taken
        pumped = min(wanted - taken, land * well_yield * works // FULL**2)
        pumped = pumped * allowed * (FULL - 80 * charge) // FULL**2
        pumped = pumped * (FULL - basin[at.SUNK]) // FULL

        consumed = (taken + pumped) * efficiency // FULL
        # What the crop does not consume is not lost: most of it is the aquifer's recharge.
        excess = taken + pumped - consumed
        percolated, drained = excess * 6 // 10, excess // 4
        basin[at.WATER_IN] += rained
        basin[at.AQUIFER] += percolated - pumped
        basin[at.FLOW] += drained
        basin[at.EVAPORATED] += rained + consumed + excess - percolated - drained

        crop = max(0, planted - (planted - rained - consumed) * 13 // 10)
        # Salt gathers in the low land at the tail.
        salted = basin[at.SALT] * (600 + home[at.REMOTENESS] * 4 // 10) // FULL
        crop = crop * fertility * (FULL - salted) // FULL**2
        home[at.PLANTED], home[at.PUMPED], home[at.CROP] = planted, pumped, crop
        harvest += crop
        if home[at.GROUP] == at.ESTATE:
            estates_pumped += pumped

    # What was grabbed or not wanted stands in ponds and ditches.
    basin[at.AQUIFER] += canal // 8
    basin[at.FLOW] += canal // 8
    basin[at.EVAPORATED] += canal - 2 * (canal // 8)
    basin[at.FERTILISER] = fertiliser
    basin[at.TAIL_SHARE] = FULL - grabbing
    basin[at.ESTATES_PUMPED] = estates_pumped
    basin[at.HARVEST] = harvest
    basin[at.HARVESTED] += harvest


# The water table and what follows from it: springs, salt, sinking land, and nitrate.

RIVERBED = 1700
ROOT_ZONE = 450
MOST_SALT = 600


@kernel
def settle_aquifer(basin: Table, troubles: Table) -> None:
    per_cm, depth = basin[at.STORAGE_PER_CM], basin[at.DEPTH]
    # The same neglect that lets a canal seep lets its drains silt up.
    drainage = 38 - troubles[at.SEEPING, PRESSURE] * 16 // FULL
    springs = max(0, RIVERBED - depth) * drainage
    wicked_up = max(0, ROOT_ZONE - depth) * 110
    # Compacted clay never holds water again.
    capacity = (at.BEDROCK - 2 * basin[at.SUNK]) * per_cm
    water = basin[at.AQUIFER] - springs - wicked_up
    overflow = max(0, water - capacity)
    basin[at.AQUIFER] = water - overflow
    basin[at.FLOW] += springs + overflow
    basin[at.EVAPORATED] += wicked_up
    depth = (capacity - basin[at.AQUIFER]) // per_cm
    basin[at.DEPTH] = depth

    clay_drained = min(at.CLAY_THICKNESS, depth - basin[at.CLAY_TOP])
    basin[at.SUNK] = max(basin[at.SUNK], clay_drained // at.DRAWDOWN_PER_SINKING)
    salting = max(0, ROOT_ZONE - depth) * MOST_SALT // ROOT_ZONE
    basin[at.SALT] += (salting - basin[at.SALT]) // 3

    # Nitrate, in tenths of a milligram a litre, passes through the soil before it reaches wells.
    leaching = at.USUAL_NITRATE + max(-100, (basin[at.FERTILISER] - FULL) * 7 // 10)
    basin[at.NITRATE] += (basin[at.SOIL_NITRATE] - basin[at.NITRATE]) // 3
    basin[at.SOIL_NITRATE] += (leaching - basin[at.SOIL_NITRATE]) // 2


# What each household drinks, earns and spends, and when it gives up its farm or boat.

SAFE_NITRATE = 500
CROP_PRICE = 600
BOUGHT_WATER = 150
"""The share of its needs that a household with no safe water pays to vendors."""


@kernel
def live(luck: Luck, basin: Table, homes: Table, measures: Table) -> None:
    # Last year's charges come back in equal parts.
    dividend = basin[at.CHARGES_HELD] // basin[at.UPSTREAM_HOMES]
    trade = min(1030, basin[at.HARVEST] * FULL // at.NORMAL_HARVEST)
    input_cost = 170 + basin[at.FERTILISER] // 40
    for index in range(len(homes)):
        home = homes[index]
        group, need = home[at.GROUP], home[at.NEED]
        fortune = 920 + draw(luck, at.FOR_EARNINGS, basin[at.YEAR], index, 161)
        charged = returned = thirst = 0
        if group == at.FISHER:
            # The shallows empty first.
            lost = (FULL - basin[at.FISH]) * (800 + home[at.REMOTENESS] * 4 // 10) // FULL
            catch = 0 if home[at.GAVE_UP] else max(0, FULL - lost)
            home[at.OWN_CATCH] += catch
            basin[at.CATCH] += catch
            earned = home[at.SIZE] * catch * fortune // FULL**2
        else:
            # Shallow wells draw the newest water, and the town blends its own with the river's.
            exposure = 800 if group == at.TOWN else 1400 - home[at.WELL_DEPTH] // 7
            nitrate = basin[at.NITRATE] * exposure // FULL
            safe = max(0, min(FULL, FULL - (nitrate - SAFE_NITRATE) * 4))
            thirst = FULL - home[at.SUPPLIED] * safe // FULL
            time = thirst * at.FETCHING_TIME // FULL
            if group == at.TOWN:
                # Workshops need both the farms' custom and water.
                earned = (150 + trade * 9 // 10) * (450 + home[at.SUPPLIED] * 55 // 100) // FULL
                earned = earned * fortune // FULL
            else:
                planted, pumped = home[at.PLANTED], home[at.PUMPED]
                earned = home[at.CROP] * CROP_PRICE * fortune // FULL**2
                earned -= planted * input_cost // FULL + pumped * basin[at.DEPTH] // 25_000
                charged = pumped * measures[at.PUMPING_CHARGE, IN_PLACE] // 80
                dose = planted * basin[at.FERTILISER] // FULL
                charged += dose * measures[at.FERTILISER_CHARGE, IN_PLACE] // 250
                if planted:
                    time += at.TURN_TAKING_TIME * measures[at.ROTA, IN_PLACE]
            returned = dividend
            home[at.OWN_THIRST] += thirst
            home[at.OWN_TIME] += time
            basin[at.THIRST] += thirst
            basin[at.TIME] += time

        earned -= need * thirst * BOUGHT_WATER // FULL**2
        bare_living = need * at.CASUAL_WAGE // FULL + 1
        earned = max(earned, bare_living + charged - returned)
        means = home[at.SAVINGS] + earned - charged + returned
        living = FULL if means >= need else means * FULL // need
        kept = max(0, means - need) * 3 // 4
        home[at.SAVINGS] = kept
        basin[at.MARKET] += means - kept - earned
        basin[at.CHARGES_HELD] += charged - returned
        if group != at.FISHER:
            home[at.OWN_LIVING] += living
            basin[at.LIVING] += living

        home[at.STRAIN] = home[at.STRAIN] * 85 // 100 + FULL - living
        if group != at.TOWN and not home[at.GAVE_UP] and home[at.STRAIN] > home[at.ENDURANCE]:
            home[at.GAVE_UP] = 1
            basin[at.GIVEN_UP] += 1
            if group == at.SMALLHOLDER:
                basin[at.VACANT_LAND] += home[at.SIZE]


# The order of a year: troubles, public works, water from dam to fishery, livings, surveys.

PRESSURE_PER_YEAR = 170
SAMPLED = (
    (at.ESTATES_PUMPED, at.METERED_PUMPING),
    (at.TAIL_SHARE, at.GAUGED_TAIL_SHARE),
    (at.NITRATE, at.NITRATE_AUDITED),
    (at.SEEPAGE, at.SEEPAGE_AUDITED),
    (at.LEAKAGE, at.LEAKAGE_AUDITED),
)


@kernel
def pass_years(
    luck: Luck, years: int, basin: Table, homes: Table, measures: Table, troubles: Table
) -> None:
    for _ in range(years):
        _grow_troubles(luck, basin, troubles)
        _carry_out(basin, measures)
        share_river(luck, basin, measures, troubles)
        supply_town(basin, homes, measures, troubles)
        farm(basin, homes, measures, troubles)
        settle_aquifer(basin, troubles)
        reach_fishery(basin)
        live(luck, basin, homes, measures)
        basin[at.YEAR] += 1
        _survey(luck, basin)


@kernel
def _grow_troubles(luck: Luck, basin: Table, troubles: Table) -> None:
    """A trouble may begin in any year, and then grows to its full severity."""
    for index in range(at.TROUBLES):
        trouble = troubles[index]
        begins = draw(luck, at.FOR_TROUBLE, basin[at.YEAR], index, FULL) < trouble[at.CHANCE]
        if begins or trouble[PRESSURE]:
            trouble[PRESSURE] = min(trouble[at.SEVERITY], trouble[PRESSURE] + PRESSURE_PER_YEAR)


@kernel
def _carry_out(basin: Table, measures: Table) -> None:
    """Rules take hold at once. Works advance one level a year."""
    basin[at.DIGGING] = measures[at.MAINS_REPAIR, ORDERED] > measures[at.MAINS_REPAIR, IN_PLACE]
    for index in range(at.MEASURES):
        before, level = measures[index, IN_PLACE], measures[index, ORDERED]
        if index >= at.FIRST_WORKS:
            level = min(level, before + 1)
        measures[index, IN_PLACE] = level
        cost = max(0, level - before) * at.SETTING_UP[index] + level * at.UPKEEP[index]
        basin[at.SPENT] += cost
        basin[at.PUBLIC_FUND] -= cost
        basin[at.MARKET] += cost


@kernel
def _survey(luck: Luck, basin: Table) -> None:
    year = basin[at.YEAR]
    basin[at.RECENT_RAIN] += (basin[at.RAIN] - basin[at.RECENT_RAIN]) // 2
    basin[at.RECENT_FLOOD] += (basin[at.FLOOD] - basin[at.RECENT_FLOOD]) // 2
    if year % at.YEARS_PER_DECISION == 0:
        basin[at.EARLIER_DEPTH] = basin[at.GAUGED_DEPTH]
        error = draw(luck, at.FOR_SURVEY, year, 0, 101) - 50
        basin[at.GAUGED_DEPTH] = max(0, basin[at.DEPTH] + error)
        # An audit is reported when the next one is made.
        basin[at.NITRATE_REPORTED] = basin[at.NITRATE_AUDITED]
        basin[at.SEEPAGE_REPORTED] = basin[at.SEEPAGE_AUDITED]
        basin[at.LEAKAGE_REPORTED] = basin[at.LEAKAGE_AUDITED]
        for truth, reading in SAMPLED:
            gauge = 880 + draw(luck, at.FOR_SURVEY, year, reading, 241)
            basin[reading] = basin[truth] * gauge // FULL
