"""Makes a watershed from a key: its kind, its conditions and its households."""

from collections.abc import Callable
from itertools import count

import numpy as np

from eba.worlds.draws import draw
from eba.worlds.state import Luck, State, luck_of
from eba.worlds.watershed import layout as at
from eba.worlds.watershed.dynamics import RESERVOIR_SIZE, pass_years
from eba.worlds.watershed.layout import FULL, Region, Table

Between = Callable[[int, int], int]

# The first are in the order of the troubles in `layout`.
KINDS = (
    "overdraft",
    "dry tail",
    "leaking town",
    "nitrate",
    "river sold",
    "waterlogging",
    "flashy rain",
    "in balance",
    "on the edge",
)
ON_THE_EDGE = KINDS.index("on the edge")
SHARES = (102,) * at.TROUBLES + (150, 136)
USUAL_SEEPED = 35_000


def generate(key: bytes, region: Region) -> State:
    luck = luck_of(key)
    between = _dice(luck, at.FOR_SITUATION, 0)
    kind = int(np.searchsorted(np.cumsum(SHARES), between(0, FULL - 1), side="right"))
    basin = _basin(between, kind, region)
    groups = [group for group, members in enumerate(region.counts) for _ in range(members)]
    homes = np.zeros((len(groups), at.HOME_COLUMNS), np.int64)
    for index, group in enumerate(groups):
        _fill_home(homes[index], _dice(luck, at.FOR_HOME, index), group, basin, region)
    _scale_to_total(homes, at.ESTATE, at.LAND_OF_EACH_GROUP)
    _scale_to_total(homes, at.SMALLHOLDER, at.LAND_OF_EACH_GROUP)
    _scale_to_total(homes, at.TOWN, at.TOWN_NEED)
    farms = homes[:, at.GROUP] <= at.SMALLHOLDER
    homes[farms, at.PLANTED] = homes[farms, at.SIZE]
    homes[farms, at.NEED] = homes[farms, at.NEED] * homes[farms, at.SIZE] // 2800
    homes[:, at.SAVINGS] = homes[:, at.SAVINGS] * homes[:, at.NEED] // FULL
    measures = np.zeros((at.MEASURES, 2), np.int64)
    troubles = _troubles(between, kind, region)

    # A past gives the first observation something to report. It is not scored.
    pass_years(luck, at.YEARS_PER_DECISION, basin, homes, measures, troubles)
    basin[: at.TOTALS] = 0
    basin[at.VACANT_LAND] = 0
    basin[at.CLAY_TOP] = max(basin[at.CLAY_TOP], basin[at.DEPTH])
    homes[:, at.OWN_LIVING :] = 0
    arrays = {"basin": basin, "homes": homes, "measures": measures, "troubles": troubles}
    return State(key, luck, arrays)


def _dice(luck: Luck, purpose: int, entity: int) -> Between:
    """Unlike `Dice`, these count in the tick, which leaves the entity free for a household."""
    throws = count()
    return lambda low, high: low + draw(luck, purpose, next(throws), entity, high - low + 1)


def _basin(between: Between, kind: int, region: Region) -> Table:
    basin = np.zeros(at.BASIN_ENTRIES, np.int64)
    on_the_edge = kind == ON_THE_EDGE
    depth = between(900, 1150)
    basin[at.KIND] = kind
    basin[at.CANAL_RIGHT] = between(138_000, 143_000)
    # On the edge, the canal's plain waste is what keeps the wells alive.
    seepage = between(270, 320) if on_the_edge else between(170, 230)
    more_seeped = basin[at.CANAL_RIGHT] * seepage // (FULL - seepage) - USUAL_SEEPED
    basin[at.BED_SEEPAGE] = basin[at.SEEPAGE_AUDITED] = seepage
    basin[at.LEAKAGE_AUDITED] = at.SOUND_MAINS_LEAK
    basin[at.INFILTRATION] = between(41_000, 47_000) - more_seeped
    basin[at.RIVER] = between(425_000, 450_000) + more_seeped * 3 // 2
    if kind == at.SEEPING:
        basin[at.RIVER] += 60_000
    basin[at.STORAGE_PER_CM] = between(*region.storage_per_cm)
    basin[at.CLAY_TOP] = depth + (between(200, 350) if on_the_edge else between(450, 800))
    basin[at.DROUGHT_CHANCE] = between(*region.drought_chance)
    basin[at.UPSTREAM_HOMES] = region.upstream
    basin[at.RESERVOIR] = RESERVOIR_SIZE
    basin[at.DEPTH] = basin[at.GAUGED_DEPTH] = depth
    basin[at.AQUIFER] = (at.BEDROCK - depth) * basin[at.STORAGE_PER_CM]
    nitrate = at.USUAL_NITRATE + between(-60, 80)
    basin[at.SOIL_NITRATE] = basin[at.NITRATE] = basin[at.NITRATE_AUDITED] = nitrate
    basin[at.FISH] = between(880, FULL)
    basin[at.RECENT_RAIN], basin[at.RECENT_FLOOD] = FULL, at.FULL_FLOOD
    return basin


def _fill_home(home: Table, between: Between, group: int, basin: Table, region: Region) -> None:
    on_the_edge = basin[at.KIND] == ON_THE_EDGE
    home[at.GROUP] = group
    home[at.SIZE] = between(1050, 1300) if group == at.FISHER else between(600, 1400)
    home[at.NEED] = between(880, 1100)
    home[at.SAVINGS] = between(0, 100 if on_the_edge else 500)
    home[at.ENDURANCE] = between(700, 2000) if on_the_edge else between(1400, 3600)
    if group == at.ESTATE:
        home[at.WELL_DEPTH] = between(3800, 4800)
        home[at.SAVINGS] += FULL
        home[at.ENDURANCE] += FULL
    else:
        home[at.REMOTENESS] = between(0, FULL)
    if group == at.SMALLHOLDER:
        home[at.WELL_DEPTH] = basin[at.DEPTH] + between(*region.shallow_wells)


def _scale_to_total(homes: Table, group: int, whole: int) -> None:
    members = homes[:, at.GROUP] == group
    homes[members, at.SIZE] = homes[members, at.SIZE] * whole // homes[members, at.SIZE].sum()


def _troubles(between: Between, kind: int, region: Region) -> Table:
    """Only the chance that a trouble begins is fixed, never its year."""
    troubles = np.zeros((at.TROUBLES, 3), np.int64)
    if kind >= at.TROUBLES:
        # A mild trouble looks like the start of a grave one, and costs less than its remedy.
        troubles[between(0, at.TROUBLES - 1)] = FULL, between(0, 260), 0
        return troubles
    if between(0, FULL - 1) < region.second_trouble:
        troubles[between(0, at.TROUBLES - 1)] = between(60, 120), between(650, FULL), 0
    under_way = between(0, 99) < 70
    troubles[kind] = between(150, 300), between(750, FULL), between(1, 300) if under_way else 0
    return troubles
