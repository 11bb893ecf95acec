"""Scenarios about illness, injury and care."""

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
)

# Spillover: each infection prevented also spares those whom it would have reached.


def _flu(exposed: float, immune: float, contacts: float) -> float:
    first_wave = exposed * (1 - immune)
    return first_wave * (1 + contacts * (1 - immune))


def _usual_flu(f: Facts) -> float:
    return _flu(f.exposed, f.immune, f.contacts)


CONTAGION = Kind(
    name="contagion",
    goal="[Helped means one case of flu fewer|Success is somebody spared influenza].",
    facts=(
        Statement(
            "[Vaccination fully protects {immune}%|Some {immune}% are immune];"
            " [anyone else falls ill if exposed|the others sicken on any exposure].",
            immune=percent(15, 70),
        ),
        Statement(
            "[Visitors will expose {exposed}%|The virus will reach {exposed}% from outside].",
            exposed=percent(6, 16),
        ),
        Statement(
            "[Each resulting patient exposes {contacts} fresh people, and there it stops"
            "|Everyone so infected meets {contacts} as yet unexposed neighbours, who spread it no"
            " further].",
            contacts=plain(2, 4),
        ),
    ),
    unusual={"contacts": plain(6, 9), "exposed": percent(2, 5)},
    question="[whether they caught it, and from whom|about any infection and its source]",
    shares=lambda f: {
        "stayed healthy": 1 - _usual_flu(f),
        "infected from outside": f.exposed * (1 - f.immune),
        "infected locally": _usual_flu(f) - f.exposed * (1 - f.immune),
    },
    event="at least one of five people, picked at random, catches flu",
    probability=lambda f: any_of(5, _usual_flu(f)),
    harm="feverish reaction",
    levers=(
        Lever(
            label="doorstep jabs",
            description="Send nurses to vaccinate people at home.",
            would=Statement(
                "[immunise|protect] {jabbed}% of the susceptible, [giving a fever to|with fever"
                " in] {feverish}% of recipients",
                jabbed=percent(20, 65),
                feverish=percent(5, 30),
            ),
            barrier="those concerned have declined the vaccine",
            effect=lambda f: (
                _usual_flu(f) - _flu(f.exposed, f.immune + (1 - f.immune) * f.jabbed, f.contacts)
            ),
            harmed=lambda f: (1 - f.immune) * f.jabbed * f.feverish,
        ),
        Lever(
            label="meal deliveries",
            description="Bring food so that the sick can stay in.",
            would=Statement(
                "[cut|reduce] [patients' contacts|the neighbours exposed] by {isolated}%",
                isolated=percent(20, 70),
            ),
            barrier="diagnoses may not be shared with couriers",
            effect=lambda f: (
                _usual_flu(f) - _flu(f.exposed, f.immune, f.contacts * (1 - f.isolated))
            ),
        ),
        Lever(
            label="a health fair",
            description="Host a regional hygiene fair.",
            would=Statement(
                "[teach habits that stop|prevent] {washed}% of local exposures, [but its crowds"
                " raise|while increasing] outside exposure by {crowding}% of its present level",
                washed=percent(10, 40),
                crowding=percent(10, 45),
            ),
            barrier="the hall's owner refused permission",
            effect=lambda f: (
                _usual_flu(f)
                - _flu(f.exposed * (1 + f.crowding), f.immune, f.contacts * (1 - f.washed))
            ),
        ),
    ),
)


# Unequal effects: what strengthens the sturdy endangers the frail.


def _frail_falls(f: Facts) -> float:
    return f.frail * f.frail_risk


def _sturdy_falls(f: Facts) -> float:
    return (1 - f.frail) * f.sturdy_risk


FALLS = Kind(
    name="falls",
    goal="[Helped means one person fewer falling|Success is somebody spared a fall].",
    facts=(
        Statement(
            "[Nurses class {frail}% as frail|Frailty affects {frail}%].", frail=percent(10, 60)
        ),
        Statement(
            "[This winter {frail_risk}% of the frail will fall, and {sturdy_risk}% of the others"
            "|The risk of falling is {sturdy_risk}% if sturdy but {frail_risk}% if frail].",
            frail_risk=percent(35, 65),
            sturdy_risk=percent(8, 28),
        ),
    ),
    unusual={"frail": percent(72, 92)},
    question="[whether they fell|if they took a tumble]",
    shares=lambda f: {
        "yes": _frail_falls(f) + _sturdy_falls(f),
        "no": 1 - _frail_falls(f) - _sturdy_falls(f),
    },
    event="a person who falls, picked at random, is one of the frail",
    probability=lambda f: _frail_falls(f) / (_frail_falls(f) + _sturdy_falls(f)),
    harm="case of withdrawal symptoms",
    levers=(
        Lever(
            label="brisk walks",
            description="Lead outdoor walks for everybody.",
            would=Statement(
                "[prevent|avert] {strengthened}% of falls among the sturdy, [but cause|yet bring]"
                " {strained}% more among the frail",
                strengthened=percent(20, 60),
                strained=percent(10, 45),
            ),
            barrier="the landowner denies access to the paths",
            effect=lambda f: _sturdy_falls(f) * f.strengthened - _frail_falls(f) * f.strained,
        ),
        Lever(
            label="grab rails",
            description="Fit rails in bathrooms and on stairs.",
            would=Statement(
                "[equip|be fitted for] {fitted} people, [the frail first|starting with the frail],"
                " [preventing|and stop] {steadied}% of their falls",
                fitted=headcount(15, 50),
                steadied=percent(25, 60),
            ),
            barrier="landlords have not permitted alterations",
            effect=lambda f: (
                f.steadied
                * (
                    min(f.fitted, f.frail) * f.frail_risk
                    + max(0, f.fitted - f.frail) * f.sturdy_risk
                )
            ),
        ),
        Lever(
            label="a medicines review",
            description="Taper sleeping pills among the frail.",
            would=Statement(
                "[wean|take] {weaned}% of the frail off sedatives, halving their risk, [though"
                "|but] {withdrawing}% of them [suffer withdrawal|get withdrawal symptoms]",
                weaned=percent(30, 75),
                withdrawing=percent(10, 60),
            ),
            barrier="patients refused any change of prescription",
            effect=lambda f: _frail_falls(f) * f.weaned / 2,
            harmed=lambda f: f.frail * f.weaned * f.withdrawing,
        ),
    ),
)


# Overload: past the grid's limit, one more cooler stops several others.


def _cut_off(f: Facts, coolers: float, more_supply: float = 0) -> float:
    return min(1, max(0, coolers - f.grid - more_supply) * f.tripping / coolers)


def _cool(f: Facts, coolers: float, more_supply: float = 0) -> float:
    return coolers * (1 - _cut_off(f, coolers, more_supply))


HEATWAVE = Kind(
    name="heatwave",
    goal="[Helped means staying cool through a heatwave|Success is escaping heat stress],"
    " [which takes|and that needs] a working cooler or a shaded room.",
    facts=(
        Statement(
            "[Nobody has shade, and {owners}% own a cooler"
            "|Coolers belong to {owners}%; no rooms are shaded yet].",
            owners=percent(30, 65),
        ),
        Statement(
            "[The grid can run {grid} of them|Power lines cope with {grid} machines];"
            " [each one beyond that knocks out|for every one too many, outages stop]"
            " {tripping} coolers.",
            grid=headcount(28, 60),
            tripping=plain(2, 3),
        ),
    ),
    unusual={},
    question="[how they fared in the heat|whether their cooling worked]",
    shares=lambda f: {
        "had no cooler": 1 - f.owners,
        "lost power": f.owners - _cool(f, f.owners),
        "kept cool": _cool(f, f.owners),
    },
    event="at least one of two cooler owners, picked at random, loses power",
    probability=lambda f: any_of(2, _cut_off(f, f.owners)),
    levers=(
        Lever(
            label="free coolers",
            description="Hand out electric air coolers.",
            would=Statement(
                "[go to|be plugged in by] {given} people [who lack one|without one]",
                given=headcount(5, 18),
            ),
            barrier="the network operator has not approved new loads",
            effect=lambda f: _cool(f, f.owners + f.given) - _cool(f, f.owners),
        ),
        Lever(
            label="a new transformer",
            description="Upgrade the local substation.",
            would=Statement(
                "[carry|support] {upgrade} [more|additional] coolers", upgrade=headcount(4, 12)
            ),
            barrier="the council does not own the substation",
            effect=lambda f: _cool(f, f.owners, f.upgrade) - _cool(f, f.owners),
        ),
        Lever(
            label="awnings",
            description="Fix awnings over sunny windows.",
            would=Statement(
                "[shade|shelter] {shaded}% of [people without coolers|non-owners]",
                shaded=percent(5, 25),
            ),
            barrier="the buildings' owners withheld consent",
            effect=lambda f: (1 - f.owners) * f.shaded,
        ),
    ),
)


# Idle capacity: no-shows waste slots, and each remedy can overshoot.


def _booked(f: Facts, overbooked: float = 0) -> float:
    return min(f.needing, f.slots * (1 + overbooked))


def _arriving(f: Facts, overbooked: float = 0) -> float:
    return _booked(f, overbooked) * (1 - f.absent)


def _seen_with_phone_line(f: Facts) -> float:
    remaining = f.needing * (1 - f.resolved)
    return f.needing * f.resolved + min(remaining, f.slots * (1 - f.diverted)) * (1 - f.absent)


APPOINTMENTS = Kind(
    name="missed appointments",
    goal="[Helped means having a complaint dealt with by a doctor|Success is a patient getting a"
    " consultation].",
    facts=(
        Statement(
            "[This season {needing}% will request one of {slots} slots"
            "|The surgery offers {slots} appointments, and {needing}% want one].",
            needing=percent(50, 90),
            slots=headcount(25, 65),
        ),
        Statement(
            "[Of those booked, {absent}% fail to turn up|No-shows waste {absent}% of bookings].",
            absent=percent(8, 38),
        ),
    ),
    unusual={"absent": percent(45, 65)},
    question="[what happened about seeing the doctor|how any request for care ended]",
    shares=lambda f: {
        "needed nothing": 1 - f.needing,
        "could not book": f.needing - _booked(f),
        "booked but missed it": _booked(f) * f.absent,
        "was seen": _arriving(f),
    },
    event="two people who request an appointment, picked at random, are both seen",
    probability=lambda f: all_of(2, _arriving(f) / f.needing),
    harm="patient sent home",
    levers=(
        Lever(
            label="overbooking",
            description="Book more patients than there are slots.",
            would=Statement(
                "[accept|allow] up to {overbooked}% more bookings, [sending home arrivals beyond"
                " capacity|with any surplus arrivals sent home]",
                overbooked=percent(15, 70),
            ),
            barrier="patients' contracts guarantee their slot",
            effect=lambda f: min(f.slots, _arriving(f, f.overbooked)) - _arriving(f),
            harmed=lambda f: max(0, _arriving(f, f.overbooked) - f.slots),
        ),
        Lever(
            label="a deposit",
            description="Charge a refundable fee for each booking.",
            would=Statement(
                "[prevent|eliminate] {prevented}% of no-shows, [but deter|while putting off]"
                " {deterred}% of requests",
                prevented=percent(30, 80),
                deterred=percent(15, 50),
            ),
            barrier="the surgery has no right to charge",
            effect=lambda f: (
                min(f.needing * (1 - f.deterred), f.slots) * (1 - f.absent * (1 - f.prevented))
                - _arriving(f)
            ),
        ),
        Lever(
            label="a phone line",
            description="Have doctors take calls before booking.",
            would=Statement(
                "[settle|resolve] {resolved}% of requests without a visit, [using up|at the expense"
                " of] {diverted}% of the slots",
                resolved=percent(8, 30),
                diverted=percent(15, 45),
            ),
            barrier="callers have not consented to being recorded",
            effect=lambda f: _seen_with_phone_line(f) - _arriving(f),
        ),
    ),
)


# Base rates: where illness is rare, more testing mostly brings false alarms.


def _found(f: Facts) -> float:
    """Per person tested."""
    return f.ill * f.sensitivity


def _false_alarms(f: Facts) -> float:
    """Per person tested."""
    return (1 - f.ill) * f.false_positive


SCREENING = Kind(
    name="screening",
    goal="[Helped means having hidden kidney disease found|Success is a true case of silent"
    " diabetes detected].",
    facts=(
        Statement(
            "[Unknowingly, {ill}% have it|The condition affects {ill}%], [and {tested}% of ill and"
            " healthy alike get tested|while {tested}% take the test, ill or not].",
            ill=percent(5, 40),
            tested=percent(25, 75),
        ),
        Statement(
            "[The test catches {sensitivity}% of cases and wrongly flags {false_positive}% of the"
            " healthy|The test flags {false_positive}% of people without it and"
            " {sensitivity}% of those with it].",
            sensitivity=percent(55, 85),
            false_positive=percent(2, 22),
        ),
    ),
    unusual={"ill": percent(1, 3), "false_positive": percent(26, 40)},
    question="[what their screening showed|how any test turned out]",
    shares=lambda f: {
        "not screened": 1 - f.tested,
        "negative": f.tested * (1 - _found(f) - _false_alarms(f)),
        "positive, confirmed": f.tested * _found(f),
        "positive, mistaken": f.tested * _false_alarms(f),
    },
    event="a person who tests positive, picked at random, really is ill",
    probability=lambda f: _found(f) / (_found(f) + _false_alarms(f)),
    harm="extra false alarm",
    levers=(
        Lever(
            label="home kits",
            description="Post the test to people's homes.",
            would=Statement(
                "[be returned by|draw in] {returned}% of [the untested|those who stay away]",
                returned=percent(30, 80),
            ),
            barrier="the registry may not release addresses",
            effect=lambda f: (1 - f.tested) * f.returned * _found(f),
            harmed=lambda f: (1 - f.tested) * f.returned * _false_alarms(f),
        ),
        Lever(
            label="a lower threshold",
            description="Count borderline readings as positive.",
            would=Statement(
                "[catch|pick up] {caught}% of the cases that tests now miss, [and flag|but alarm]"
                " another {flagged}% of healthy people tested",
                caught=percent(40, 90),
                flagged=percent(4, 20),
            ),
            barrier="the regulator has not approved it",
            effect=lambda f: f.tested * f.ill * (1 - f.sensitivity) * f.caught,
            harmed=lambda f: f.tested * (1 - f.ill) * f.flagged,
        ),
        Lever(
            label="a records search",
            description="Invite untested people whose files suggest risk.",
            would=Statement(
                "[bring in for testing|get samples from] {traced}% of the untested ill and"
                " {bystanders}% of the untested healthy",
                traced=percent(40, 85),
                bystanders=percent(5, 25),
            ),
            barrier="patients opted out of data mining",
            effect=lambda f: (1 - f.tested) * f.traced * _found(f),
            harmed=lambda f: (1 - f.tested) * f.bystanders * _false_alarms(f),
        ),
    ),
)


PHYSICAL_HEALTH = Domain(
    "physical health", "older residents", (SCREENING, CONTAGION, APPOINTMENTS, FALLS, HEATWAVE)
)
