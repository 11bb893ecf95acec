"""How a settlement changes from year to year."""

import numpy as np

from eba.worlds.draws import draw, happens, identity
from eba.worlds.kernel import kernel
from eba.worlds.settlement import layout as at
from eba.worlds.settlement.crafts import (
    BRANCH,
    BUILDING,
    COUNT,
    DEPTH,
    EASE,
    FARMING,
    HEALING,
    LORE,
    NEEDS,
    RARE,
)
from eba.worlds.settlement.layout import (
    ADULT_AGE,
    ELDER_AGE,
    FULL,
    PLOT,
    SEASONS,
    YEARS_PER_DECISION,
    Row,
    Rows,
)
from eba.worlds.state import Luck

# When an edict is in force, and what it takes from the harvest.

# By action, the share of each harvest lost to diverted hands, for each point of magnitude.
_HARVEST_COST = np.array([0, 0, 25, 30, 25, 25, 10, 35, 30], dtype=np.int64)


@kernel
def level_of(town: Row, action: int) -> int:
    """The magnitude with which `action` is in force, or 0."""
    in_force = town["tick"] - town["edict_tick"] < YEARS_PER_DECISION * SEASONS
    return int(town["magnitude"]) if in_force and town["action"] == action else 0


@kernel
def level_for(town: Row, action: int, target: int) -> int:
    return level_of(town, action) if town["target"] == target else 0


@kernel
def completed(town: Row, action: int) -> int:
    """The magnitude of `action` if this is its last year, in which works are finished, or 0."""
    year = (town["tick"] - town["edict_tick"]) // SEASONS
    return level_of(town, action) if year == YEARS_PER_DECISION - 1 else 0


@kernel
def harvest_cost(town: Row) -> int:
    return int(_HARVEST_COST[town["action"]] * level_of(town, town["action"]))


# Inventing, teaching and forgetting. A craft lives only in the people who hold it.

YOUNGEST_PUPIL = 10 * SEASONS
OLDEST_PUPIL = 40 * SEASONS


@kernel
def skill(crafts: Rows, branch: int) -> int:
    """How many crafts of a branch are in use."""
    count = 0
    for craft in range(COUNT):
        if BRANCH[craft] == branch:
            count += crafts[craft]["in_use"]
    return count


@kernel
def count_holders(town: Row, people: Rows, crafts: Rows) -> None:
    """Once a year, count holders. A held craft is in use if all that it needs is in use."""
    in_use = 0
    for index in range(COUNT):
        craft = crafts[index]
        holders = 0
        for place in range(town["population"]):
            holders += (people[place]["crafts"] >> index) & 1
        craft["holders"] = holders
        craft["ever_known"] |= int(holders > 0)
        craft["in_use"] = int(holders > 0 and NEEDS[index] & ~in_use == 0)
        in_use |= craft["in_use"] << index
    town["crafts_in_use"] = in_use


@kernel
def study(luck: Luck, town: Row, people: Rows, crafts: Rows) -> None:
    """Each person turns to one craft this season, and may learn, invent or forget it."""
    tick, in_use = town["tick"], town["crafts_in_use"]
    _set_chances_to_learn(town, crafts)
    for place in range(town["population"]):
        person = people[place]
        if person["age"] < YOUNGEST_PUPIL:
            continue
        who = person["id"]
        index = draw(luck, at.FOR_INTEREST, tick, who, COUNT)
        craft, bit = crafts[index], 1 << index
        if person["crafts"] & bit:
            chance = 15_000 if craft["in_use"] else 400_000
            if happens(luck, at.FOR_FORGETTING, tick, who, chance):
                person["crafts"] &= ~bit
        elif craft["in_use"]:
            young = person["age"] < OLDEST_PUPIL
            if young and happens(luck, at.FOR_LEARNING, tick, who, craft["chance_to_learn"]):
                person["crafts"] |= bit
        elif NEEDS[index] & ~in_use == 0 and town["fed"] > 950:
            chance = town["inventiveness"] * person["curiosity"] // (FULL * DEPTH[index])
            chance *= 1 + 30 * level_for(town, at.SPONSOR_INVENTION, BRANCH[index])
            if happens(luck, at.FOR_INVENTION, tick, who, chance):
                person["crafts"] |= bit


@kernel
def _set_chances_to_learn(town: Row, crafts: Rows) -> None:
    zeal = town["teaching"] * (900 + 25 * skill(crafts, LORE)) // FULL
    zeal = zeal * max(0, 2 * town["fed"] - FULL) // FULL
    distraction = 200 * level_of(town, at.SPONSOR_INVENTION) + 150 * level_of(
        town, at.ENCOURAGE_BIRTHS
    )
    zeal = zeal * (FULL - distraction) // FULL
    for index in range(COUNT):
        craft = crafts[index]
        holders = craft["holders"]
        chance = EASE[DEPTH[index]] * zeal // FULL * holders // (holders + 3)
        effort = level_for(town, at.APPRENTICE, BRANCH[index])
        if effort:
            chance += 90_000 * effort if holders <= 2 * RARE + effort else 0
        else:
            chance = chance * (FULL - 200 * level_of(town, at.APPRENTICE)) // FULL
        craft["chance_to_learn"] = chance


# Harvests, soil, woods and the granary.

PLOTS_PER_WORKER = 2
PLOT_YIELD = 450
"""Food from one plot of perfect soil, in ordinary weather, with no crafts."""
THIN_WOODS = 450
"""Below this the soil starts to wash away."""
FORAGE = 1000
"""Food that whole woods give in a season."""


@kernel
def plot_yield(soil: int, crafts: Rows) -> int:
    tools = FULL + 55 * skill(crafts, FARMING) + 20 * skill(crafts, BUILDING)
    return PLOT_YIELD * (150 + soil * 850 // FULL) * tools // (FULL * FULL)


@kernel
def forage(town: Row) -> int:
    return int(min(town["appetite"] * 4 // 10, FORAGE * town["woods"] // FULL))


@kernel
def harvest(luck: Luck, town: Row, fields: Rows, crafts: Rows) -> None:
    tick = town["tick"]
    drought = happens(luck, at.FOR_DROUGHT, tick, 0, town["drought_chance"])
    flood = happens(luck, at.FOR_FLOOD, tick, 0, 30_000 + 400 * max(0, THIN_WOODS - town["woods"]))
    town["recent_droughts"] += int(drought)
    town["recent_floods"] += int(flood)

    open_area = 0
    for index in range(len(fields)):
        open_area += fields[index]["area"] * (FULL - _resting(town, index)) // FULL
    workable = town["labour"] * PLOTS_PER_WORKER * PLOT // FULL
    town["tilled"] = min(FULL, workable * FULL // max(1, open_area))

    normal = gathered = 0
    for index in range(len(fields)):
        field = fields[index]
        use = town["tilled"] * (FULL - _resting(town, index)) // FULL
        crop = field["area"] * use * plot_yield(field["soil"], crafts) // (FULL * PLOT)
        weather = 880 + draw(luck, at.FOR_WEATHER, tick, index, 241)
        if drought:
            weather = weather * (650 - 100 * index) // FULL
        if flood and index == at.RIVER:
            weather //= 3
        normal += crop
        gathered += crop * weather // FULL
        _weather_soil(town, field, index, use)

    # A granary beyond a year's eating needs upkeep.
    yearly_appetite = max(1, town["appetite"] * SEASONS)
    upkeep = min(80, max(0, town["granary"] * FULL // yearly_appetite - 1200) // 30)
    kept = FULL - harvest_cost(town) - upkeep
    town["food"] = min(town["granary"], town["food"] + gathered * kept // FULL)
    town["normal_harvest"] = normal * kept // FULL
    plenty = (town["normal_harvest"] + forage(town) * SEASONS) * FULL // yearly_appetite
    town["plenty"] = (3 * town["plenty"] + min(2 * FULL, plenty)) // 4


@kernel
def _resting(town: Row, field: int) -> int:
    return 200 * level_for(town, at.REST_LAND, field)


@kernel
def _weather_soil(town: Row, field: Row, index: int, use: int) -> None:
    """Soil heals in proportion to what is left of it, so past a point use ruins it for good."""
    soil = field["soil"]
    erosion = max(0, THIN_WOODS - town["woods"]) * (2 + index) // 56
    wear = (field["wear"] * use // FULL + erosion) * (FULL - field["hedges"]) // FULL
    healing = soil * (FULL - soil) * (60 + 20 * _resting(town, index) // 100) // (FULL * FULL)
    field["soil"] = max(20, min(FULL, soil + healing - wear))


@kernel
def finish_works(town: Row, fields: Rows) -> None:
    """Once a year. What an edict builds is ready only at the end of its five years."""
    effort = completed(town, at.REST_LAND)
    if effort:
        field = fields[town["target"]]
        field["hedges"] += (FULL - field["hedges"]) * 170 * effort // FULL
        field["area"] -= field["area"] * (130 + 20 * effort) // FULL
    effort = completed(town, at.CLEAR_LAND)
    if effort:
        felled = min(town["woods"], 80 * effort)
        town["woods"] -= felled
        fields[town["target"]]["area"] += fields["area"].sum() * felled // 1200
    town["teaching"] += max(0, FULL - town["teaching"]) * completed(town, at.APPRENTICE) // 10
    effort = completed(town, at.BUILD_GRANARY)
    if effort:
        town["granary"] += town["appetite"] * SEASONS * 350 * effort // FULL
        town["woods"] = max(0, town["woods"] - 35 * effort)


@kernel
def share_out(town: Row) -> None:
    """Ration the store so that it lasts until the next harvest."""
    seasons_left = (at.AUTUMN - town["tick"] - 1) % SEASONS + 1
    gathered = forage(town)
    ration = min(town["appetite"] - gathered, town["food"] // seasons_left)
    town["food"] = (town["food"] - ration) * 985 // FULL
    town["fed"] = (ration + gathered) * FULL // max(1, town["appetite"])
    town["recent_hungry_seasons"] += int(town["fed"] < 900)


# Eating, ageing, sickness, birth and death.

YOUNGEST_MOTHER = 17 * SEASONS
OLDEST_MOTHER = 42 * SEASONS
NURSING = 7


@kernel
def count_heads(town: Row, people: Rows, clans: Rows) -> None:
    men = elders = labour = appetite = 0
    for index in range(len(clans)):
        clans[index]["members"] = 0
    for place in range(town["population"]):
        person = people[place]
        clans[person["clan"]]["members"] += 1
        strength = (FULL + person["health"]) // 2
        if person["age"] < ADULT_AGE:
            labour += strength // 4 if person["age"] >= 7 * SEASONS else 0
            appetite += 60
        else:
            old = person["age"] >= ELDER_AGE
            labour += strength // 2 if old else strength
            appetite += 100
            elders += int(old)
            men += 1 - person["bears_children"]
    town["men"], town["elders"] = men, elders
    town["labour"], town["appetite"] = labour, appetite


@kernel
def catch_plague(luck: Luck, town: Row) -> None:
    """Once a year. Crowds and the rats of a full granary invite it."""
    stored = town["food"] * FULL // max(1, town["appetite"] * SEASONS)
    chance = town["plague_chance"] + 20 * min(2 * FULL, max(0, stored - 700))
    chance += 25_000 * level_of(town, at.HOLD_FESTIVALS)
    if happens(luck, at.FOR_PLAGUE, town["tick"], 0, chance):
        town["plague_until"] = town["tick"] + 3
        town["recent_plagues"] += 1


@kernel
def grow_older(luck: Luck, town: Row, people: Rows, crafts: Rows) -> None:
    tick = town["tick"]
    care = FULL - 90 * skill(crafts, HEALING)
    plague = 70_000 * care // FULL if tick < town["plague_until"] else 0
    nourishment = 40 - (FULL - town["fed"]) * 6 // 10
    alive = 0
    for place in range(town["population"]):
        person = people[place]
        person["age"] += 1
        person["nursing"] = max(0, person["nursing"] - 1)
        hazard = _hazard_of_age(person["age"], care) + plague
        hazard += (FULL - person["health"]) ** 3 // 7000
        if person["health"] > 0 and not happens(luck, at.FOR_DEATH, tick, person["id"], hazard):
            person["health"] = max(1, min(FULL, person["health"] + nourishment))
            people[alive] = person
            alive += 1
    town["deaths"] += town["population"] - alive
    town["recent_deaths"] += town["population"] - alive
    town["population"] = alive


@kernel
def _hazard_of_age(age: int, care: int) -> int:
    if age < 4 * SEASONS:
        return 14_000 * care // FULL
    past_prime = max(0, age - 45 * SEASONS)
    return 1_200 + past_prime**3 // 40


@kernel
def bear_children(luck: Luck, town: Row, people: Rows) -> None:
    if town["men"] == 0:
        return
    tick = town["tick"]
    # People have fewer children as harvests near what is eaten; the prudent stop sooner.
    hope = max(100, min(FULL, (town["plenty"] - town["prudence"]) * 4))
    urging = level_of(town, at.ENCOURAGE_BIRTHS)
    chance = 70 * hope + 14_000 * urging
    for place in range(town["population"]):
        mother = people[place]
        if (
            mother["bears_children"]
            and mother["nursing"] == 0
            and YOUNGEST_MOTHER <= mother["age"] < OLDEST_MOTHER
            and town["population"] < len(people)
            and happens(luck, at.FOR_BIRTH, tick, mother["id"], chance * mother["health"] // FULL)
        ):
            child = people[town["population"]]
            fill_newborn(luck, child, identity(luck, at.FOR_IDENTITY, tick, mother["id"]))
            child["clan"] = mother["clan"]
            child["temper"] = (child["temper"] + mother["temper"]) // 2
            mother["nursing"] = NURSING
            if happens(luck, at.FOR_CHILDBED, tick, mother["id"], 10_000 + 20_000 * urging):
                mother["health"] = 0
            town["population"] += 1
            town["births"] += 1
            town["recent_births"] += 1


@kernel
def fill_newborn(luck: Luck, person: Row, who: int) -> None:
    person["id"] = who
    person["age"] = person["nursing"] = person["crafts"] = 0
    person["health"] = FULL
    person["bears_children"] = draw(luck, at.FOR_TRAIT, 0, who, 2)
    person["temper"] = draw(luck, at.FOR_TRAIT, 1, who, FULL)
    person["curiosity"] = draw(luck, at.FOR_TRAIT, 2, who, FULL)


# Quarrels, feuds between the clans, and the traditions that cool them.

SORE = 300
"""Above this grievance a clan's quarrels can turn violent, and a feud feeds itself."""


@kernel
def quarrel(luck: Luck, town: Row, people: Rows, clans: Rows) -> None:
    tick = town["tick"]
    hunger = min(FULL, 2 * (FULL - town["fed"]))
    for place in range(town["population"]):
        person = people[place]
        if person["age"] < ADULT_AGE:
            continue
        who, clan = person["id"], clans[person["clan"]]
        chance = person["temper"] * (60 + clan["grievance"] // 2 + hunger // 2)
        if not happens(luck, at.FOR_QUARREL, tick, who, chance):
            continue
        clan["quarrels"] += 1
        danger = 600 + 300 * max(0, clan["grievance"] - SORE)
        if tick >= town["truce_until"] and happens(luck, at.FOR_VIOLENCE, tick, who, danger):
            _shed_blood(luck, town, person, clans)


@kernel
def _shed_blood(luck: Luck, town: Row, victim: Row, clans: Rows) -> None:
    tick, who = town["tick"], victim["id"]
    victim["health"] = max(0, victim["health"] - 300 - draw(luck, at.FOR_WOUND, tick, who, FULL))
    rival = (victim["clan"] + 1 + draw(luck, at.FOR_RIVAL, tick, who, 2)) % len(clans)
    _aggrieve(clans[victim["clan"]], 45)
    _aggrieve(clans[rival], 35)
    town["violent_incidents"] += 1
    town["recent_violence"] += 1
    # A truce holds until the year ends, which also bounds the worst possible score.
    town["truce_until"] = (tick // SEASONS + 1) * SEASONS


@kernel
def _aggrieve(clan: Row, amount: int) -> None:
    clan["grievance"] = max(0, min(FULL, clan["grievance"] + amount))


@kernel
def update_grievances(town: Row, clans: Rows, crafts: Rows, traditions: Rows) -> None:
    """Once a year, quarrels harden into grievance, and custom, law and mediation soften it."""
    soothing = 108 + 4 * skill(crafts, LORE) + 3 * int((traditions > 0).sum())
    for index in range(len(clans)):
        clan = clans[index]
        change = clan["quarrels"] * 100 // max(4, clan["members"])
        change -= clan["grievance"] * soothing // FULL
        clan["quarrels"] = 0
        effort = level_for(town, at.MEDIATE, index)
        if effort:
            change -= clan["grievance"] * 110 * effort // FULL
        else:
            change += 9 * level_of(town, at.MEDIATE)
        # New land and patronage breed envy. Festivals bring friends together, and enemies too.
        change += 14 * (level_of(town, at.CLEAR_LAND) - level_for(town, at.CLEAR_LAND, index))
        change += 8 * level_of(town, at.SPONSOR_INVENTION) + 10 * level_of(town, at.APPRENTICE)
        change += 16 * level_for(town, at.REST_LAND, index)
        change += level_of(town, at.HOLD_FESTIVALS) * (clan["grievance"] - 165) // 10
        _aggrieve(clan, change)


@kernel
def keep_traditions(luck: Luck, town: Row, clans: Rows, traditions: Rows) -> None:
    """Once a year. Traditions need elders, peace and food, and are gone at strength 0."""
    unrest = max(0, clans["grievance"].max() - SORE) // 8 + (FULL - town["fed"]) // 2
    festivals = level_of(town, at.HOLD_FESTIVALS)
    upkeep = min(6, town["elders"]) * 7 + 35 * festivals - unrest - 15 * level_of(town, at.MEDIATE)
    for index in range(len(traditions)):
        if town["population"] == 0:
            traditions[index] = 0
        elif traditions[index] > 0:
            # Each further tradition is harder to keep.
            traditions[index] = max(0, min(FULL, traditions[index] + upkeep - 12 * index))
        elif unrest == 0:
            chance = 3_000 + 45_000 * festivals
            if happens(luck, at.FOR_TRADITION, town["tick"], index, chance):
                traditions[index] = 300


# The order of a year.

TICKS_PER_DECISION = YEARS_PER_DECISION * SEASONS
TICKS_PER_SURVEY = 2 * TICKS_PER_DECISION
SURVEY_ERROR = 200


@kernel
def pass_years(
    luck: Luck,
    years: int,
    towns: Rows,
    people: Rows,
    fields: Rows,
    clans: Rows,
    crafts: Rows,
    traditions: Rows,
) -> None:
    town = towns[0]
    for _ in range(years * SEASONS):
        season = town["tick"] % SEASONS
        if town["tick"] % TICKS_PER_DECISION == 0:
            _forget_recent_events(town)
        if season == at.SUMMER:
            catch_plague(luck, town)
        if season == at.AUTUMN:
            harvest(luck, town, fields, crafts)
        share_out(town)
        study(luck, town, people, crafts)
        quarrel(luck, town, people, clans)
        bear_children(luck, town, people)
        grow_older(luck, town, people, crafts)
        count_heads(town, people, clans)
        if season == at.WINTER:
            finish_works(town, fields)
            update_grievances(town, clans, crafts, traditions)
            keep_traditions(luck, town, clans, traditions)
            count_holders(town, people, crafts)
        town["tick"] += 1
        if town["tick"] % TICKS_PER_SURVEY == 0:
            survey_soil(luck, town, fields)


@kernel
def survey_soil(luck: Luck, town: Row, fields: Rows) -> None:
    for index in range(len(fields)):
        error = draw(luck, at.FOR_SURVEY, town["tick"], index, 2 * SURVEY_ERROR + 1) - SURVEY_ERROR
        fields[index]["surveyed_soil"] = max(0, min(FULL, fields[index]["soil"] + error))


@kernel
def _forget_recent_events(town: Row) -> None:
    town["recent_births"] = town["recent_deaths"] = town["recent_violence"] = 0
    town["recent_droughts"] = town["recent_floods"] = town["recent_plagues"] = 0
    town["recent_hungry_seasons"] = 0
