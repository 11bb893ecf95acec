"""Scenarios about energy, traffic, waste and water."""

from eba.tracks.forecast.fiction.scenario import (
    Domain,
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    any_of,
    headcount,
    percent,
    plain,
    share_below,
)

# Rebound and boomerang: savings are partly spent, and the thrifty drift up to the average.


def _using_under(f: Facts, limit: float) -> float:
    return share_below(limit, f.least, f.most)


def _on_target(f: Facts) -> float:
    return _using_under(f, f.target)


def _on_target_after_letters(f: Facts) -> float:
    shift = (f.most - f.least) / 2 * f.pull
    return share_below(f.target, f.least + shift, f.most - shift)


ENERGY = Kind(
    name="energy rebound",
    goal="[Helped means a home within the energy target|Success is a household that meets its"
    " heating goal].",
    facts=(
        Statement(
            "[Monthly use is spread evenly from {least} to {most} units"
            "|Consumption varies uniformly between {least} and {most} units].",
            least=plain(200, 400),
            most=plain(900, 1300),
        ),
        Statement(
            "[The aim is to stay under {target}|The limit is set at {target}].",
            target=plain(450, 880),
        ),
    ),
    unusual={"most": plain(1800, 2600)},
    question="[how their meter compares with that mark|where their reading stands]",
    shares=lambda f: {
        "within it": _on_target(f),
        "up to 100 over": _using_under(f, f.target + 100) - _on_target(f),
        "further over": 1 - _using_under(f, f.target + 100),
    },
    event="at least one of two homes, picked at random, meets the target",
    probability=lambda f: any_of(2, _on_target(f)),
    harm="damp home",
    levers=(
        Lever(
            label="wall insulation",
            description="Insulate the walls of every home.",
            would=Statement(
                "[cut|trim] everyone's use by {saved}%, [but warmer habits take back|before higher"
                " thermostats undo] {rebound}% of that saving; {damp}% of homes [turn|become] damp",
                saved=percent(12, 35),
                rebound=percent(20, 85),
                damp=percent(3, 18),
            ),
            barrier="owners have not consented to building work",
            effect=lambda f: (
                _using_under(f, f.target / (1 - f.saved * (1 - f.rebound))) - _on_target(f)
            ),
            harmed=lambda f: f.damp,
        ),
        Lever(
            label="comparison letters",
            description="Tell each home what its neighbours use.",
            would=Statement(
                "[move|draw] every home, [thrifty or wasteful|high or low], {pull}% of the way to"
                " the average",
                pull=percent(15, 45),
            ),
            barrier="customers declined to share meter readings",
            effect=lambda f: _on_target_after_letters(f) - _on_target(f),
        ),
        Lever(
            label="boiler tuning",
            description="Have an engineer adjust boilers.",
            would=Statement(
                "[save|take off] {tuned} units [in|for] a random {visited}% of homes",
                tuned=plain(30, 120),
                visited=percent(30, 90),
            ),
            barrier="engineers have no right of entry",
            effect=lambda f: f.visited * (_using_under(f, f.target + f.tuned) - _on_target(f)),
        ),
    ),
)


# Induced demand: a wider road fills with people who used to take the bus.


def _punctual(drivers: float, capacity: float, buses_late: float) -> float:
    return min(drivers, capacity) + (1 - drivers) * (1 - buses_late)


def _usually_punctual(f: Facts) -> float:
    return _punctual(f.drivers, f.capacity, f.buses_late)


TRAFFIC = Kind(
    name="induced traffic",
    goal="[Helped means a commute free of jams|Success is crossing the river without delay].",
    facts=(
        Statement(
            "[Each morning {drivers}% drive and the rest take the bus"
            "|Everyone commutes, {drivers}% by car and the others by bus].",
            drivers=percent(40, 80),
        ),
        Statement(
            "[The bridge passes {capacity} cars freely, and any more sit idling"
            "|Cars beyond the first {capacity} get stuck in fumes].",
            capacity=headcount(25, 60),
        ),
        Statement(
            "[Whatever the traffic, {buses_late}% of passengers are delayed"
            "|Hold-ups affect a steady {buses_late}% of bus riders].",
            buses_late=percent(8, 35),
        ),
    ),
    unusual={"drivers": percent(88, 97), "buses_late": percent(45, 70)},
    question="[how they travelled, and whether they were held up|about that morning's journey]",
    shares=lambda f: {
        "car, smooth": min(f.drivers, f.capacity),
        "car, held up": max(0, f.drivers - f.capacity),
        "bus, smooth": (1 - f.drivers) * (1 - f.buses_late),
        "bus, held up": (1 - f.drivers) * f.buses_late,
    },
    event="a delayed commuter, picked at random, is a driver",
    probability=lambda f: max(0, f.drivers - f.capacity) / (1 - _usually_punctual(f)),
    harm="added car's exhaust",
    levers=(
        Lever(
            label="road widening",
            description="Add a lane for cars.",
            would=Statement(
                "[raise|increase] car capacity by {widened}%, [and tempt|luring] {tempted}% of bus"
                " riders into driving",
                widened=percent(15, 50),
                tempted=percent(15, 60),
            ),
            barrier="the riverside owners will not sell",
            effect=lambda f: (
                _punctual(
                    f.drivers + (1 - f.drivers) * f.tempted,
                    f.capacity * (1 + f.widened),
                    f.buses_late,
                )
                - _usually_punctual(f)
            ),
            harmed=lambda f: (1 - f.drivers) * f.tempted,
        ),
        Lever(
            label="a bus lane",
            description="Reserve part of the bridge for buses.",
            would=Statement(
                "[end all bus delays|make every bus punctual], [take away|remove] {narrowed}% of"
                " car capacity and [win over|convert] {converted}% of drivers",
                narrowed=percent(25, 55),
                converted=percent(5, 25),
            ),
            barrier="the bridge belongs to another authority",
            effect=lambda f: (
                _punctual(f.drivers * (1 - f.converted), f.capacity * (1 - f.narrowed), 0)
                - _usually_punctual(f)
            ),
        ),
        Lever(
            label="staggered shifts",
            description="Have employers vary their starting times.",
            would=Statement(
                "[move|reschedule] {staggered} drivers to [a time when the road is empty"
                "|a quiet hour]",
                staggered=headcount(4, 18),
            ),
            barrier="employees have not agreed to new hours",
            effect=lambda f: min(f.staggered, max(0, f.drivers - f.capacity)),
        ),
    ),
)


# A commons: heavy users, leaks and hoarders all draw on one reservoir.


def _need(f: Facts, gardeners: float) -> float:
    """In households' basic needs."""
    return 1 + gardeners * (f.thirst - 1)


def _supplied(f: Facts, gardeners: float, leaking: float, hoarding: float = 0) -> float:
    return min(1, f.spring * (1 - leaking) / (_need(f, gardeners) * (1 + hoarding)))


def _usually_supplied(f: Facts) -> float:
    return _supplied(f, f.gardeners, f.leaking)


DROUGHT = Kind(
    name="shared reservoir",
    goal="[Helped means keeping running water through a drought|Success is a tap that never runs"
    " dry]; [any shortfall cuts off homes by lot|homes are disconnected at random until supply"
    " meets demand].",
    facts=(
        Statement(
            "[The reservoir holds enough for {spring} ordinary homes"
            "|Stored water would serve {spring} ordinary households],"
            " [but {leaking}% of it leaks away|before pipes lose {leaking}%].",
            spring=headcount(95, 160),
            leaking=percent(10, 35),
        ),
        Statement(
            "[The {gardeners}% with lawns use {thirst} times the ordinary amount"
            "|Lawn owners, {gardeners}% of all, draw {thirst} times as much as others].",
            gardeners=percent(10, 40),
            thirst=plain(2, 4),
        ),
    ),
    unusual={},
    question="[whether their supply held|if they were ever without water]",
    shares=lambda f: {"never cut off": _usually_supplied(f), "cut off": 1 - _usually_supplied(f)},
    event="three homes, picked at random, all keep their supply",
    probability=lambda f: all_of(3, _usually_supplied(f)),
    harm="dead lawn",
    levers=(
        Lever(
            label="pipe repairs",
            description="Dig up and mend the oldest mains.",
            would=Statement("[stop|seal] {mended}% of the leakage", mended=percent(20, 70)),
            barrier="the mains cross land whose owner denies access",
            effect=lambda f: (
                _supplied(f, f.gardeners, f.leaking * (1 - f.mended)) - _usually_supplied(f)
            ),
        ),
        Lever(
            label="a hosepipe ban",
            description="Forbid the watering of lawns.",
            would=Statement(
                "[bring|reduce] {obeying}% of lawn owners to ordinary use, [killing their grass"
                "|and their lawns would die]",
                obeying=percent(30, 85),
            ),
            barrier="lawn owners hold legal water rights",
            effect=lambda f: (
                _supplied(f, f.gardeners * (1 - f.obeying), f.leaking) - _usually_supplied(f)
            ),
            harmed=lambda f: f.gardeners * f.obeying,
        ),
        Lever(
            label="a shortage warning",
            description="Announce that water may run out.",
            would=Statement(
                "[make|have] {thrifty}% of homes [use a tenth less|save a tenth], [and|but] another"
                " {hoarders}% [hoard half as much again|draw half as much again to store]",
                thrifty=percent(30, 65),
                hoarders=percent(5, 30),
            ),
            barrier="only the water board may issue one",
            effect=lambda f: (
                _supplied(f, f.gardeners, f.leaking, f.hoarders / 2 - f.thrifty / 10)
                - _usually_supplied(f)
            ),
        ),
    ),
)


# The weakest link: one careless household spoils the bin for all who share it.


def _recycled(sorting: float, careless: float, sharing: float) -> float:
    return sorting * all_of(sharing, 1 - careless)


def _usually_recycled(f: Facts) -> float:
    return _recycled(f.sorting, f.careless, f.sharing)


def _recycled_under_mandate(f: Facts) -> float:
    newcomers = (1 - f.sorting) * f.compelled
    careless = (f.sorting * f.careless + newcomers * f.sloppy) / (f.sorting + newcomers)
    return _recycled(f.sorting + newcomers, careless, f.sharing)


RECYCLING = Kind(
    name="spoilt recycling",
    goal="[Helped means having one's waste really recycled|Success is a household whose rubbish"
    " gets reprocessed].",
    facts=(
        Statement(
            "[At present {sorting}% separate their waste|Kerbside sorting is done by {sorting}%],"
            " [and {careless}% of those do it carelessly|of whom {careless}% mix in food scraps].",
            sorting=percent(30, 80),
            careless=percent(4, 30),
        ),
        Statement(
            "[Each bin is shared by {sharing} random sorters, and one bad bag spoils it"
            "|Sorters are randomly grouped {sharing} to a container, which is burnt if anyone"
            " slips up].",
            sharing=plain(3, 5),
        ),
    ),
    unusual={"sharing": plain(8, 12)},
    question="[where their waste ended up|what the collectors did with their bags]",
    shares=lambda f: {
        "never sorted": 1 - f.sorting,
        "sorted but rejected": f.sorting - _usually_recycled(f),
        "recycled": _usually_recycled(f),
    },
    event="a recycling bin, picked at random, is spoilt",
    probability=lambda f: any_of(f.sharing, f.careless),
    levers=(
        Lever(
            label="a sorting mandate",
            description="Require every household to sort its waste.",
            would=Statement(
                "[bring in|enlist] {compelled}% of non-sorters, {sloppy}% of them careless,"
                " [in bins shared as before|with group sizes unchanged]",
                compelled=percent(40, 90),
                sloppy=percent(25, 70),
            ),
            barrier="the council has no power to compel it",
            effect=lambda f: _recycled_under_mandate(f) - _usually_recycled(f),
        ),
        Lever(
            label="feedback tags",
            description="Inspect bags, and tag mistakes with advice.",
            would=Statement(
                "[reform|correct] {reformed}% of [the careless|those who sort badly]",
                reformed=percent(15, 55),
            ),
            barrier="residents refused to have their bags opened",
            effect=lambda f: (
                _recycled(f.sorting, f.careless * (1 - f.reformed), f.sharing)
                - _usually_recycled(f)
            ),
        ),
        Lever(
            label="private caddies",
            description="Replace shared bins with one for each home.",
            would=Statement(
                "[end all sharing|keep each home's waste apart], [but|though] {quitting}% of"
                " sorters, careful or not, [would quit for lack of space|would give up]",
                quitting=percent(15, 55),
            ),
            barrier="landlords forbid containers in hallways",
            effect=lambda f: (
                _recycled(f.sorting * (1 - f.quitting), f.careless, 1) - _usually_recycled(f)
            ),
        ),
    ),
)


# Overflow and externality: water that is kept from one home may reach another.


def _flooded(f: Facts, soaked: float = 0, cleared: float = 0) -> float:
    overflow = f.runoff * (1 - soaked) - f.drains * (1 - f.silted * (1 - cleared))
    return min(1, max(0, overflow) / f.per_point / 100)


FLOOD = Kind(
    name="storm drains",
    goal="[Helped means one home fewer flooded|Success is a house kept dry] in [the autumn storm"
    "|the coming monsoon].",
    facts=(
        Statement(
            "[Runoff will peak at {runoff} litres a second"
            "|Rain will send {runoff} litres a second down the streets].",
            runoff=plain(700, 1100),
        ),
        Statement(
            "[Clean drains carry {drains}, but silt has taken {silted}% of that"
            "|Sewers built for {drains} have lost {silted}% of their capacity to silt].",
            drains=plain(600, 850),
            silted=percent(10, 45),
        ),
        Statement(
            "[Every {per_point} litres a second of overflow floods another hundredth of the homes"
            "|One home in a hundred goes under for each {per_point} of excess].",
            per_point=plain(10, 22),
        ),
    ),
    unusual={"silted": percent(55, 80)},
    question="[whether water came in|if their floors got wet]",
    shares=lambda f: {"flooded": _flooded(f), "stayed dry": 1 - _flooded(f)},
    event="at least one of three homes, picked at random, is flooded",
    probability=lambda f: any_of(3, _flooded(f)),
    harm="flooded home downstream",
    levers=(
        Lever(
            label="dredging",
            description="Flush the drains into the river.",
            would=Statement(
                "[clear|remove] {cleared}% of the silt, [but flood|and so swamp] {downstream}"
                " homes [in the next valley|downstream]",
                cleared=percent(40, 90),
                downstream=headcount(2, 14),
            ),
            barrier="the villages downstream have not consented",
            effect=lambda f: _flooded(f) - _flooded(f, cleared=f.cleared),
            harmed=lambda f: f.downstream,
        ),
        Lever(
            label="rain gardens",
            description="Plant sunken beds along the verges.",
            would=Statement("[soak up|absorb] {soaked}% of the runoff", soaked=percent(3, 16)),
            barrier="the verges are private land",
            effect=lambda f: _flooded(f) - _flooded(f, soaked=f.soaked),
        ),
        Lever(
            label="a flood wall",
            description="Wall off the lowest streets.",
            would=Statement(
                "[protect|shield] up to {walled} homes that now flood, [but its backwash would"
                " swamp|at the price of flooding] {exposed} other local homes for every ten saved",
                walled=headcount(5, 20),
                exposed=plain(2, 15),
            ),
            barrier="the neighbours at risk have objected",
            effect=lambda f: min(_flooded(f), f.walled) * (1 - f.exposed / 10),
        ),
    ),
)


ENVIRONMENT = Domain("environment", "householders", (ENERGY, TRAFFIC, RECYCLING, FLOOD, DROUGHT))
