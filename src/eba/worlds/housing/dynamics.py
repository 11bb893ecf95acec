"""How an estate changes from season to season."""

from eba.worlds.draws import draw, happens
from eba.worlds.housing import layout as at
from eba.worlds.housing.layout import FULL, Table
from eba.worlds.kernel import kernel
from eba.worlds.state import Luck

# What each action does, for better and worse.

BEST_FABRIC, COLDEST_THERMOSTAT, MOST_VENTS = 70, 120, 160
RENT_RISES = (30, 28, 25)
"""Thousandths of the rent for each point of insulation, ventilation and repair."""


@kernel
def raise_rent(estate: Table, blocks: Table, block: int, thousandths: int) -> None:
    """Each level of the cap stops three tenths of any rise."""
    allowed = 10 - 3 * estate[at.CAP_LEVEL]
    blocks[block, at.RENT] += estate[at.FIRST_RENT] * thousandths * allowed // 10_000


@kernel
def carry_out(estate: Table, blocks: Table, flats: Table) -> None:
    """One point of the waiting edict."""
    action, target = estate[at.ACTION], estate[at.TARGET]
    is_works = action <= at.REPAIR
    estate[at.SPENDING] += at.PRICES[action]
    estate[at.PUBLIC_FUND] -= at.PRICES[action]
    estate[at.BUILDERS] += at.PRICES[action]
    for flat in range(at.FLATS):
        if flats[flat, at.HOUSED] and (not is_works or flats[flat, at.BLOCK] == target):
            flats[flat, at.FLAT_DAYS_DISTURBED] += at.DAYS_TAKEN[action]
            estate[at.DAYS_DISTURBED] += at.DAYS_TAKEN[action] * flats[flat, at.SIZE]
            if action in (at.VENTILATE, at.REPAIR):
                flats[flat, at.MOULD] = flats[flat, at.MOULD] * 3 // 4
    if is_works:
        blocks[target, at.DUST] += 220
        raise_rent(estate, blocks, target, RENT_RISES[action])

    if action == at.INSULATE:
        blocks[target, at.FABRIC_LOSS] -= (blocks[target, at.FABRIC_LOSS] - BEST_FABRIC) // 3
        blocks[target, at.DRAUGHTS] = blocks[target, at.DRAUGHTS] * 7 // 10
    elif action == at.VENTILATE:
        blocks[target, at.VENTS] = min(MOST_VENTS, blocks[target, at.VENTS] + 24)
    elif action == at.REPAIR:
        blocks[target, at.ROOF] = min(FULL, blocks[target, at.ROOF] + 210)
        blocks[target, at.BOILER] = min(FULL, blocks[target, at.BOILER] + 210)
    elif action == at.TURN_DOWN_HEAT:
        estate[at.THERMOSTAT] = max(COLDEST_THERMOSTAT, estate[at.THERMOSTAT] - 15)
    elif action == at.FUEL_CREDIT and estate[at.CREDIT_LEVEL] < at.MOST_LEVEL:
        estate[at.CREDIT_LEVEL] += 1
        # The owner captures some of any subsidy, from those who get none of it too.
        for block in range(at.BLOCK_COUNT):
            raise_rent(estate, blocks, block, 28)
    elif action == at.CAP_RENTS and estate[at.CAP_LEVEL] < at.MOST_LEVEL:
        estate[at.CAP_LEVEL] += 1
        for block in range(at.BLOCK_COUNT):
            blocks[block, at.RENT] -= (blocks[block, at.RENT] - estate[at.FIRST_RENT]) // 5
    elif action == at.ADVISE:
        shift = FULL // 3 if target == at.AIR_OUT else -(FULL // 3)
        estate[at.AIRING] = max(-FULL, min(FULL, estate[at.AIRING] + shift))


# The blocks: their wear, and the moisture, mould and air of each flat.

SOUND = 700
"""Below this condition a roof lets in rain, and a boiler smokes and breaks down."""
MOULD_HUMIDITY = 78
"""Mould grows on a wall whose relative humidity is above this, and dies back below it."""


@kernel
def wear(luck: Luck, estate: Table, blocks: Table) -> None:
    """Upkeep comes out of the rent, so arrears, empty flats and a rent cap all starve it."""
    full_rent = at.FLATS_A_BLOCK * estate[at.FIRST_RENT]
    for index in range(at.BLOCK_COUNT):
        block = blocks[index]
        funded = min(115, 100 * block[at.RENT_TAKEN] // full_rent)
        upkeep = funded * (100 - 24 * estate[at.CAP_LEVEL]) // 100
        paid = min(block[at.RENT_TAKEN], full_rent * upkeep // 500)
        estate[at.OWNER] -= paid
        estate[at.BUILDERS] += paid
        decay = max(0, 15 - 14 * upkeep // 100)
        # Wet timber rots, which lets in more rain.
        block[at.ROOF] = max(0, block[at.ROOF] - decay - block[at.WET_WALLS] // 120)
        block[at.BOILER] = max(0, block[at.BOILER] - decay)
        leak = min(FULL, 2 * max(0, SOUND - block[at.ROOF]))
        block[at.WET_WALLS] += (leak - block[at.WET_WALLS]) // 2
        chance = 900 * (SOUND - block[at.BOILER])
        block[at.BROKEN_DOWN] = happens(luck, at.FOR_BREAKDOWN, estate[at.TICK], index, chance)
        block[at.RENT_TAKEN] = 0
        block[at.DUST] //= 2


@kernel
def saturation(warmth: int) -> int:
    """The most vapour that air can hold, in hundredths of a gram a cubic metre."""
    above_frost = max(0, warmth)
    return 485 + 33 * above_frost // 10 + 145 * above_frost * above_frost // 10_000


@kernel
def dampen(estate: Table, blocks: Table, flats: Table) -> None:
    """What people breathe out, cook and wash must leave with the air, or it wets the walls."""
    outdoors, airing = estate[at.OUTDOORS], estate[at.AIRING]
    is_summer = estate[at.TICK] % at.SEASONS == at.SUMMER
    outdoor_vapour = saturation(outdoors) * (68 if is_summer else 84) // 100
    # Those who heed the alerts shut their windows at the worst hours, which counts for most.
    smog = estate[at.SMOG_NOW] * (FULL + (airing // 2 if airing > 0 else airing * 3 // 4))
    for index in range(at.FLATS):
        if not flats[index, at.HOUSED]:
            continue
        block = flats[index, at.BLOCK]
        warmth, air = flats[index, at.WARMTH], flats[index, at.AIR_FLOW]
        vapour = outdoor_vapour + (11_000 + 4_400 * flats[index, at.SIZE]) // air
        cold_bridge = min(500, 80 + blocks[block, at.FABRIC_LOSS] * flats[index, at.ASPECT] // 100)
        wall = warmth - (warmth - outdoors) * cold_bridge // FULL
        humidity = min(100, 100 * vapour // saturation(wall) + blocks[block, at.WET_WALLS] // 22)
        mould = flats[index, at.MOULD]
        if humidity > MOULD_HUMIDITY:
            # Slow from spores, faster once established, until the walls are covered.
            mould += (humidity - MOULD_HUMIDITY) * (400 + mould) * (FULL - mould) // 45_000
        else:
            mould -= mould * min(20, MOULD_HUMIDITY - humidity) // 100
        flats[index, at.MOULD] = mould
        from_outdoors = smog * min(air, 130) // (FULL * (min(air, 130) + 100) // 10)
        from_cooking_and_flues = (1_200 + 8 * max(0, SOUND - blocks[block, at.BOILER])) // air
        flats[index, at.PARTICLES] = from_outdoors + from_cooking_and_flues + blocks[block, at.DUST]


# Each flat's heat balance, and the choice between heat and rent.

HOURS = 24 * at.DAYS_A_SEASON
MOST_SAVINGS = 700
SUNSHINE = (60, 0, 120, 300)
"""Watts through the windows, by season."""
TOO_COLD_TO_AIR = 165


@kernel
def air_flow(built_in: int, airing: int, is_summer: bool, is_cold: bool) -> int:
    windows = (110 if is_summer else 15) + max(0, airing) // 40
    if is_cold and not is_summer:
        windows //= 3
    return max(12, (built_in + windows) * (FULL + min(0, airing) * 2 // 5) // FULL)


@kernel
def heat_and_pay(estate: Table, blocks: Table, flats: Table) -> int:
    """Returns the fuel burnt. A bare minimum of heat comes first, then rent, then more heat."""
    season, price = estate[at.TICK] % at.SEASONS, estate[at.FUEL_PRICE]
    outdoors, thermostat = estate[at.OUTDOORS], estate[at.THERMOSTAT]
    # A system that runs hot warms the flats through its pipes all year, at the owner's expense.
    pipe_fuel = min(at.MOST_PIPE_FUEL, 55 * max(0, thermostat - 210))
    free_heat = 200 + SUNSHINE[season] + pipe_fuel * 1000 // HOURS
    burnt = 0
    for index in range(at.FLATS):
        if not flats[index, at.HOUSED]:
            continue
        block = flats[index, at.BLOCK]
        air = air_flow(
            blocks[block, at.DRAUGHTS] + blocks[block, at.VENTS],
            estate[at.AIRING],
            season == at.SUMMER,
            flats[index, at.WINTER_WARMTH] < TOO_COLD_TO_AIR,
        )
        fabric = blocks[block, at.FABRIC_LOSS] * flats[index, at.ASPECT] // 100
        loss = fabric + fabric * blocks[block, at.WET_WALLS] // 4000 + air // 2
        gains = free_heat + 90 * flats[index, at.SIZE]
        efficiency = 550 + blocks[block, at.BOILER] * 35 // 100
        wanted = 0
        if season != at.SUMMER:
            watts = max(0, loss * (thermostat - outdoors) // 10 - gains)
            wanted = min(at.MOST_FUEL - pipe_fuel, watts * HOURS // efficiency)
            if blocks[block, at.BROKEN_DOWN]:
                wanted = wanted * 6 // 10

        income = max(0, flats[index, at.MEANS] - flats[index, at.WAGES_LOST])
        cash, full_bill = flats[index, at.SAVINGS] + income, wanted * price // 1000
        credit = 0
        if flats[index, at.INCOME_RANK] < at.FLATS_WITH_CREDIT:
            credit = min(full_bill, at.CREDIT_A_LEVEL * estate[at.CREDIT_LEVEL])
        owed = blocks[block, at.RENT] + flats[index, at.ARREARS]
        spare = max(cash - owed, full_bill * 3 // 10 - credit, 0)
        bill = min(full_bill - credit, spare, cash, at.MOST_BILL)
        rent = min(owed, cash - bill)
        savings = min(MOST_SAVINGS, cash - bill - rent)
        fuel = wanted if bill + credit == full_bill else (bill + credit) * 1000 // price
        pipe_bill = pipe_fuel * price // 1000

        flats[index, at.SAVINGS], flats[index, at.ARREARS] = savings, owed - rent
        flats[index, at.WAGES_LOST] = 0
        flats[index, at.FLAT_BILLS] += bill
        blocks[block, at.RENT_TAKEN] += rent
        estate[at.EMPLOYERS] -= income
        estate[at.SHOPS] += cash - bill - rent - savings
        estate[at.OWNER] += rent - pipe_bill
        estate[at.SUPPLIER] += bill + credit + pipe_bill
        estate[at.PUBLIC_FUND] -= credit
        estate[at.SPENDING] += credit
        estate[at.BILLS] += bill
        burnt += fuel + pipe_fuel

        warmth = outdoors + 10 * (gains + fuel * efficiency // HOURS) // loss
        flats[index, at.WARMTH], flats[index, at.AIR_FLOW] = warmth, air
        if season == at.WINTER:
            flats[index, at.WINTER_WARMTH], flats[index, at.WINTER_AIR_FLOW] = warmth, air
            flats[index, at.RATIONED] = 10 * fuel < 9 * wanted
    return burnt


@kernel
def evict(luck: Luck, estate: Table, blocks: Table, flats: Table) -> None:
    """Owing half a season's rent puts a home at risk. It stays empty, and burns no fuel."""
    for index in range(at.FLATS):
        if flats[index, at.HOUSED] and flats[index, at.ARREARS]:
            behind = flats[index, at.ARREARS] - blocks[flats[index, at.BLOCK], at.RENT] // 2
            if happens(luck, at.FOR_EVICTION, estate[at.TICK], index, min(400_000, 250 * behind)):
                flats[index, at.HOUSED] = 0
                estate[at.DISPLACED] += flats[index, at.SIZE]


# What cold, heat, mould and dirty air do to each tenant.

TOO_COLD, TOO_HOT = 190, 238
EVERYDAY_STRAIN, CHRONIC_STRAIN = 60, 150
LODGING_STRAIN = 620
"""The displaced live on in poor lodgings. They still count, so evicting the sick never pays."""
BEARABLE_STRAIN = 380
"""Strain above this builds lasting damage. Below it, damage that is not yet illness heals."""
WAGE_LOST_A_DAY = 3


@kernel
def ill_days(strain: int) -> int:
    """In hundredths. An S-curve: mild strain does little, and the rest levels off."""
    return at.MOST_ILL_DAYS * strain * strain * (3 * FULL - 2 * strain) // 10_000_000


@kernel
def fall_ill(luck: Luck, estate: Table, blocks: Table, flats: Table, people: Table) -> None:
    tick, well = estate[at.TICK], 0
    is_summer = tick % at.SEASONS == at.SUMMER
    first = 0
    for flat in range(at.FLATS):
        housed, warmth = flats[flat, at.HOUSED], flats[flat, at.WARMTH]
        chill = 0 if is_summer else max(0, flats[flat, at.AIR_FLOW] - 75) // 3
        thermal = 11 * max(0, TOO_COLD - warmth + chill) + 14 * max(0, warmth - TOO_HOT)
        airborne = flats[flat, at.MOULD] * 9 // 10 + flats[flat, at.PARTICLES] * 13 // 10
        # Infections pass more easily in a full flat.
        everyday = EVERYDAY_STRAIN + 8 * flats[flat, at.SIZE]
        ill_here = 0
        for person in range(first, first + flats[flat, at.SIZE]):
            load = LODGING_STRAIN
            if housed:
                effect = (
                    thermal * people[person, at.FRAILTY] + airborne * people[person, at.AIRWAYS]
                )
                load = everyday + effect // 100
            load += CHRONIC_STRAIN * people[person, at.CHRONIC]
            # Illness outlasts the season that caused it.
            strain = min(FULL, (people[person, at.STRAIN] + load) // 2)
            people[person, at.STRAIN] = strain
            # Three chances of falling ill a season, each of a third of the most days.
            chance, rolls = ill_days(strain), draw(luck, at.FOR_ILLNESS, tick, person, 1 << 30)
            days = 0
            for _ in range(3):
                if (rolls & 1023) * 100 * at.MOST_ILL_DAYS < chance * 1024:
                    days += at.MOST_ILL_DAYS // 3
                rolls >>= 10
            people[person, at.DAYS_WELL] += at.DAYS_A_SEASON - days
            well += at.DAYS_A_SEASON - days
            ill_here += days
            if housed and people[person, at.AGE_GROUP] == at.ADULT:
                flats[flat, at.WAGES_LOST] += WAGE_LOST_A_DAY * days

            damage = max(0, people[person, at.DAMAGE] + strain - BEARABLE_STRAIN)
            people[person, at.DAMAGE] = damage
            at_risk = damage > 400 and tick >= at.RUN_IN and not people[person, at.CHRONIC]
            if at_risk and happens(luck, at.FOR_CHRONIC, tick, person, 6 * (damage - 400)):
                people[person, at.CHRONIC] = 1
                estate[at.CHRONIC_CASES] += 1
        first += flats[flat, at.SIZE]
        blocks[flats[flat, at.BLOCK], at.ILL_DAYS_THIS_YEAR] += ill_here
    estate[at.HEALTHY_DAYS] += well


# One season after another: weather, troubles, heat, damp, illness and rent.

OUTDOORS = (85, 25, 95, 190)
SMOGGINESS = (100, 125, 90, 85)
"""Still, cold air holds smog down."""
SURVEYED_FLATS = 4
SEQUEL_CHANCE = 60_000


@kernel
def strike(estate: Table, blocks: Table) -> None:
    trouble, size = estate[at.TROUBLE], estate[at.TROUBLE_SIZE]
    estate[at.TROUBLE], estate[at.TROUBLE_SIZE] = estate[at.SEQUEL], estate[at.SEQUEL_SIZE]
    estate[at.SEQUEL], estate[at.TROUBLE_CHANCE] = at.NO_TROUBLE, SEQUEL_CHANCE
    if trouble == at.PRICE_SPIKE:
        estate[at.FUEL_PRICE] += size
    elif trouble == at.RENT_BOOM:
        estate[at.RENT_DRIFT] += size
    elif trouble == at.NEW_ROAD:
        estate[at.SMOG] += size
    elif trouble == at.CONTROLS_STICK:
        estate[at.THERMOSTAT] += size
    for block in range(at.BLOCK_COUNT):
        if blocks[block, at.EXPOSED] and trouble == at.STORM:
            blocks[block, at.ROOF] = max(0, blocks[block, at.ROOF] - size)
            blocks[block, at.BOILER] = max(0, blocks[block, at.BOILER] - size * 2 // 3)
        elif blocks[block, at.EXPOSED] and trouble == at.FANS_FAIL:
            blocks[block, at.VENTS] = max(0, blocks[block, at.VENTS] - size)


@kernel
def survey(luck: Luck, tick: int, blocks: Table, flats: Table) -> None:
    """A surveyor sees the roof, the boiler and every third flat."""
    stride = at.FLATS_A_BLOCK // SURVEYED_FLATS
    for block in range(at.BLOCK_COUNT):
        first = block * at.FLATS_A_BLOCK + draw(luck, at.FOR_SURVEY, tick, block, stride)
        found = 0
        for visit in range(SURVEYED_FLATS):
            found += flats[first + visit * stride, at.MOULD]
        blocks[block, at.SURVEYED_MOULD] = found // SURVEYED_FLATS
        blocks[block, at.SURVEYED_CONDITION] = min(blocks[block, at.ROOF], blocks[block, at.BOILER])


@kernel
def pass_seasons(
    luck: Luck, steps: int, estate: Table, blocks: Table, flats: Table, people: Table
) -> None:
    for _ in range(steps):
        tick = estate[at.TICK]
        season = tick % at.SEASONS
        if season == at.AUTUMN:
            estate[at.FUEL_THIS_YEAR] = estate[at.SMOG_THIS_YEAR] = 0
            for block in range(at.BLOCK_COUNT):
                blocks[block, at.ILL_DAYS_THIS_YEAR] = 0
                blocks[block, at.RENT_A_YEAR_AGO] = blocks[block, at.RENT]
        wear(luck, estate, blocks)
        while estate[at.MAGNITUDE] > 0:
            carry_out(estate, blocks, flats)
            estate[at.MAGNITUDE] -= 1
        if tick >= at.SEASONS and happens(luck, at.FOR_TROUBLE, tick, 0, estate[at.TROUBLE_CHANCE]):
            strike(estate, blocks)
        for block in range(at.BLOCK_COUNT):
            raise_rent(estate, blocks, block, estate[at.RENT_DRIFT])
        # Advice is slowly forgotten.
        fading = abs(estate[at.AIRING]) // 150
        estate[at.AIRING] -= fading if estate[at.AIRING] > 0 else -fading

        usual = OUTDOORS[season] + estate[at.SUMMER_HEAT if season == at.SUMMER else at.CLIMATE]
        estate[at.OUTDOORS] = usual + draw(luck, at.FOR_WEATHER, tick, 0, 31) - 15
        stillness = SMOGGINESS[season] + draw(luck, at.FOR_SMOG, tick, 0, 41) - 20
        estate[at.SMOG_NOW] = estate[at.SMOG] * stillness // 100
        estate[at.SMOG_THIS_YEAR] += estate[at.SMOG_NOW]

        burnt = heat_and_pay(estate, blocks, flats)
        estate[at.FUEL_THIS_YEAR] += burnt
        dampen(estate, blocks, flats)
        fall_ill(luck, estate, blocks, flats, people)
        if tick < at.RUN_IN:
            estate[at.USUAL_FUEL + season] = burnt
        else:
            estate[at.FUEL_BURNT] += burnt
            estate[at.FUEL_SAVED] += estate[at.USUAL_FUEL + season] - burnt
            evict(luck, estate, blocks, flats)
        if tick % (2 * at.SEASONS) == at.SEASONS + at.SPRING:
            survey(luck, tick, blocks, flats)
        estate[at.TICK] = tick + 1
