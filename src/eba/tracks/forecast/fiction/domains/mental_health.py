"""Scenarios about mood, sleep and loneliness."""

from eba.tracks.forecast.fiction.scenario import (
    Domain,
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    headcount,
    percent,
    plain,
)

# Matching: spare volunteers on one day are no use to those who wait for another.


def _matched(f: Facts, more_weekday: float = 0, more_weekend: float = 0) -> tuple[float, float]:
    return (
        min(f.wanting * (1 - f.weekend), f.weekday_visitors + more_weekday),
        min(f.wanting * f.weekend, f.weekend_visitors + more_weekend),
    )


def _visited(f: Facts, more_weekday: float = 0, more_weekend: float = 0) -> float:
    on_weekdays, at_weekends = _matched(f, more_weekday, more_weekend)
    return on_weekdays + at_weekends


BEFRIENDING = Kind(
    name="befriending rota",
    goal="[Helped means getting a regular visitor|Success is being matched with a befriender].",
    facts=(
        Statement(
            "[Company is wanted by {wanting}%|Loneliness has led {wanting}% to apply];"
            " {weekend}% of them [are free only at weekends|can only do weekends],"
            " [the rest only on weekdays|and the others just weekdays].",
            wanting=percent(40, 85),
            weekend=percent(25, 75),
        ),
        Statement(
            "[Volunteers have time for {weekday_visitors} people on weekdays and"
            " {weekend_visitors} at weekends|The rota has {weekend_visitors} weekend and"
            " {weekday_visitors} weekday places].",
            weekday_visitors=headcount(15, 50),
            weekend_visitors=headcount(5, 35),
        ),
    ),
    unusual={"weekend": percent(85, 97), "weekday_visitors": headcount(55, 75)},
    question="[whether and when somebody visits|what came of the visiting service]",
    shares=lambda f: {
        "did not apply": 1 - f.wanting,
        "visited on weekdays": _matched(f)[0],
        "visited at weekends": _matched(f)[1],
        "waiting for a weekday": f.wanting * (1 - f.weekend) - _matched(f)[0],
        "waiting for a weekend": f.wanting * f.weekend - _matched(f)[1],
    },
    event="two weekend applicants, picked at random, both get a visitor",
    probability=lambda f: all_of(2, _matched(f)[1] / (f.wanting * f.weekend)),
    levers=(
        Lever(
            label="a new rota",
            description="Reassign some volunteers to other days.",
            would=Statement(
                "[move|shift] {moved}% of weekday capacity to [weekends|Saturdays]",
                moved=percent(20, 60),
            ),
            barrier="volunteers have not agreed to other days",
            effect=lambda f: (
                _visited(f, -f.weekday_visitors * f.moved, f.weekday_visitors * f.moved)
                - _visited(f)
            ),
        ),
        Lever(
            label="student placements",
            description="Invite a college to send visitors.",
            would=Statement(
                "[add|provide] {students} places, [on weekdays only|none at weekends]",
                students=headcount(5, 20),
            ),
            barrier="students lack clearance to enter homes",
            effect=lambda f: _visited(f, more_weekday=f.students) - _visited(f),
        ),
        Lever(
            label="a stipend",
            description="Pay those who visit at weekends.",
            would=Statement(
                "[create|open] {attracted} new weekend places, [while|though] {offended}% of"
                " weekday volunteers [quit in resentment|resign at being unpaid]",
                attracted=headcount(5, 20),
                offended=percent(10, 45),
            ),
            barrier="the charity's deed forbids paying volunteers",
            effect=lambda f: (
                _visited(f, -f.weekday_visitors * f.offended, f.attracted) - _visited(f)
            ),
        ),
    ),
)


# Fatigue: each prompt helps those who listen, and makes more of them stop listening.


def _listening(f: Facts, weekly: float) -> float:
    return max(0, 1 - f.muting * weekly)


def _in_routine(f: Facts, weekly: float) -> float:
    """Among subscribers. It rises with the number of prompts, and then falls."""
    return _listening(f, weekly) * min(1, f.gain * weekly)


PROMPTS = Kind(
    name="message fatigue",
    goal="[Helped means keeping a mood diary|Success is sticking to a calming routine],"
    " which [nobody does unprompted|happens only with prompts].",
    facts=(
        Statement(
            "[An app sends {weekly} prompts a week to the {subscribed}% who subscribe"
            "|So far {subscribed}% have signed up for {weekly} weekly messages].",
            weekly=plain(3, 8),
            subscribed=percent(35, 85),
        ),
        Statement(
            "[For each message in the week, another {muting}% of subscribers mute them all"
            "|Muting rises by {muting} points of subscribers per weekly prompt].",
            muting=percent(3, 11),
        ),
        Statement(
            "[Among the unmuted, each weekly prompt adds {gain} points to the share who keep going"
            "|The chance that a listener persists is {gain}% times the weekly number].",
            gain=percent(6, 12),
        ),
    ),
    unusual={"weekly": plain(10, 14), "muting": percent(4, 7)},
    question="[what they did with the prompts|how they responded to the service]",
    shares=lambda f: {
        "never joined": 1 - f.subscribed,
        "silenced it": f.subscribed * (1 - _listening(f, f.weekly)),
        "read but lapsed": f.subscribed * (_listening(f, f.weekly) - _in_routine(f, f.weekly)),
        "kept the habit": f.subscribed * _in_routine(f, f.weekly),
    },
    event="of two subscribers, picked at random, neither has muted the prompts",
    probability=lambda f: all_of(2, _listening(f, f.weekly)),
    harm="person newly annoyed into muting",
    levers=(
        Lever(
            label="a busier schedule",
            description="Prompt subscribers more often.",
            would=Statement("[send|add] {more} more [each week|per week]", more=plain(2, 6)),
            barrier="subscribers agreed only to the present frequency",
            effect=lambda f: (
                f.subscribed * (_in_routine(f, f.weekly + f.more) - _in_routine(f, f.weekly))
            ),
            harmed=lambda f: (
                f.subscribed * (_listening(f, f.weekly) - _listening(f, f.weekly + f.more))
            ),
        ),
        Lever(
            label="a quieter schedule",
            description="Prompt subscribers less often.",
            would=Statement(
                "[drop|remove] {fewer} of the week's prompts, [winning back those they drove to"
                " mute|with muting falling to match]",
                fewer=plain(1, 2),
            ),
            barrier="the app's owner has not approved changes",
            effect=lambda f: (
                f.subscribed * (_in_routine(f, f.weekly - f.fewer) - _in_routine(f, f.weekly))
            ),
        ),
        Lever(
            label="wider enrolment",
            description="Sign people up through their doctor's list.",
            would=Statement(
                "[bring in|recruit] {enrolled}% of non-subscribers, who [behave like the others"
                "|react no differently]",
                enrolled=percent(40, 95),
            ),
            barrier="those people never opted in",
            effect=lambda f: (1 - f.subscribed) * f.enrolled * _in_routine(f, f.weekly),
            harmed=lambda f: (1 - f.subscribed) * f.enrolled * (1 - _listening(f, f.weekly)),
        ),
    ),
)


# Access: distance keeps people away, and a new channel shuts out others.


def _attending(f: Facts) -> float:
    return f.near * f.walkers + (1 - f.near) * f.travellers


PEER_GROUP = Kind(
    name="peer group",
    goal="[Helped means attending a peer support group|Success is joining the weekly support"
    " circle], [held in one hall|which meets at the library].",
    facts=(
        Statement(
            "[Some {near}% live within walking distance|The venue is a short walk for {near}%].",
            near=percent(15, 80),
        ),
        Statement(
            "[Of these {walkers}% come, but only {travellers}% of those farther out"
            "|Turnout is {travellers}% from afar and {walkers}% from nearby].",
            walkers=percent(35, 75),
            travellers=percent(4, 25),
        ),
    ),
    unusual={"near": percent(2, 9), "walkers": percent(82, 95)},
    question="[whether they take part|if they go to meetings]",
    shares=lambda f: {"attends": _attending(f), "stays away": 1 - _attending(f)},
    event="a member of the group, picked at random, lives beyond walking distance",
    probability=lambda f: (1 - f.near) * f.travellers / _attending(f),
    levers=(
        Lever(
            label="a minibus",
            description="Drive people from outlying streets to meetings.",
            would=Statement(
                "[close|remove] {closed}% of [the turnout gap between near and far"
                "|the difference that distance makes]",
                closed=percent(20, 75),
            ),
            barrier="the operator holds no passenger licence",
            effect=lambda f: (1 - f.near) * (f.walkers - f.travellers) * f.closed,
        ),
        Lever(
            label="a move online",
            description="Hold all meetings by video call instead.",
            would=Statement(
                "[end meetings in person|replace the venue altogether]; {connected}% [have a"
                " connection|own a suitable device], and {joining}% of those would [log on|join]",
                connected=percent(45, 90),
                joining=percent(25, 65),
            ),
            barrier="members refused to appear on camera",
            effect=lambda f: f.connected * f.joining - _attending(f),
        ),
        Lever(
            label="a buddy scheme",
            description="Ask members to invite somebody they know.",
            would=Statement(
                "[lead|get] {inviting}% of present members to [bring one newcomer each"
                "|recruit one absentee apiece]",
                inviting=percent(10, 45),
            ),
            barrier="members will not have their attendance disclosed",
            effect=lambda f: min(_attending(f) * f.inviting, 1 - _attending(f)),
        ),
    ),
)


# Stocks and flows: people move between well and unwell, so a single cure fades.


def _next_quarter(well: float, relapse: float, remission: float) -> float:
    return well * (1 - relapse) + (1 - well) * remission


def _well_at_end(well: float, relapse: float, remission: float) -> float:
    return _next_quarter(_next_quarter(well, relapse, remission), relapse, remission)


def _usual_end(f: Facts) -> float:
    return _well_at_end(f.well, f.relapse, f.remission)


def _by_quarter(f: Facts) -> dict[str, float]:
    midway = _next_quarter(f.well, f.relapse, f.remission)
    return {
        "well at both": midway * (1 - f.relapse),
        "well at one": midway * f.relapse + (1 - midway) * f.remission,
        "well at neither": (1 - midway) * (1 - f.remission),
    }


RELAPSE = Kind(
    name="relapse",
    goal="[Helped means being well two quarters from now|Success is good sleep two quarters on].",
    facts=(
        Statement(
            "[Today {well}% are free of insomnia|At the start {well}% sleep soundly].",
            well=percent(20, 80),
        ),
        Statement(
            "[Each quarter|Every three months], {relapse}% of the well [relapse|slip back] and"
            " {remission}% of the unwell [recover|improve].",
            relapse=percent(10, 45),
            remission=percent(10, 45),
        ),
    ),
    unusual={},
    question="[how they were at the end of each quarter|about both quarterly check-ups]",
    shares=_by_quarter,
    event="a person who is unwell today, picked at random, is well after two quarters",
    probability=lambda f: _well_at_end(0, f.relapse, f.remission),
    levers=(
        Lever(
            label="booster sessions",
            description="Offer refresher classes to those who sleep well.",
            would=Statement("[prevent|avert] {averted}% of relapses", averted=percent(15, 55)),
            barrier="discharged patients asked not to be contacted",
            effect=lambda f: (
                _well_at_end(f.well, f.relapse * (1 - f.averted), f.remission) - _usual_end(f)
            ),
        ),
        Lever(
            label="an outreach team",
            description="Move aftercare staff to people who are unwell.",
            would=Statement(
                "[raise|lift] quarterly recovery by {faster} points, [but also relapse|and relapse"
                " too,] by {neglect}",
                faster=percent(4, 18),
                neglect=percent(4, 18),
            ),
            barrier="residents refused unannounced visits",
            effect=lambda f: (
                _well_at_end(f.well, f.relapse + f.neglect, f.remission + f.faster) - _usual_end(f)
            ),
        ),
        Lever(
            label="a sleep retreat",
            description="Run a single residential week.",
            would=Statement(
                "[at once restore|immediately cure] {restored}% of the unwell, [who may relapse"
                " like anyone|with no lasting protection]",
                restored=percent(20, 60),
            ),
            barrier="the venue is not licensed for patients",
            effect=lambda f: (
                _well_at_end(f.well + (1 - f.well) * f.restored, f.relapse, f.remission)
                - _usual_end(f)
            ),
        ),
    ),
)


# Capacity and dilution: places are limited, and some would have recovered anyway.


def _treated(f: Facts, more_places: float = 0, referred: float = 0) -> float:
    return min(f.seeking + (1 - f.seeking) * referred, f.places + more_places)


def _turned_away(f: Facts, referred: float = 0) -> float:
    return f.seeking + (1 - f.seeking) * referred - _treated(f, referred=referred)


THERAPY_QUEUE = Kind(
    name="therapy queue",
    goal="[Helped means recovering within six months|Success is recovery by the half-year mark].",
    facts=(
        Statement(
            "[Therapy is requested by {seeking}%|Some {seeking}% ask to see a therapist],"
            " [and the clinic has|and must compete for] {places} places.",
            seeking=percent(25, 70),
            places=headcount(12, 55),
        ),
        Statement(
            "[Of those treated {cured}% recover, against {natural}% of everyone else"
            "|While {natural}% get better untreated, a full course lifts that to {cured}%].",
            cured=percent(50, 80),
            natural=percent(10, 35),
        ),
    ),
    unusual={"natural": percent(42, 49), "seeking": percent(78, 95)},
    question="[whether they had therapy and got better|about treatment received and recovery]",
    shares=lambda f: {
        "treated, recovered": _treated(f) * f.cured,
        "treated, still unwell": _treated(f) * (1 - f.cured),
        "untreated, recovered": (1 - _treated(f)) * f.natural,
        "untreated, still unwell": (1 - _treated(f)) * (1 - f.natural),
    },
    event="two people who ask for therapy, picked at random, both get a place",
    probability=lambda f: all_of(2, _treated(f) / f.seeking),
    harm="extra person turned away",
    levers=(
        Lever(
            label="shorter courses",
            description="Give every patient fewer sessions.",
            would=Statement(
                "[stretch to|make room for] {stretch}% more patients, [but lower their recovery"
                " rate|at the price of cutting recovery] by {dilution} points",
                stretch=percent(30, 100),
                dilution=percent(5, 22),
            ),
            barrier="the clinic's licence requires full treatment",
            effect=lambda f: (
                _treated(f, f.places * f.stretch) * (f.cured - f.dilution - f.natural)
                - _treated(f) * (f.cured - f.natural)
            ),
        ),
        Lever(
            label="a referral drive",
            description="Screen for low mood at routine appointments.",
            would=Statement(
                "[prompt|encourage] {referred}% of [non-applicants to apply|the rest to ask]",
                referred=percent(20, 60),
            ),
            barrier="patients did not agree to be screened",
            effect=lambda f: (
                (_treated(f, referred=f.referred) - _treated(f)) * (f.cured - f.natural)
            ),
            harmed=lambda f: _turned_away(f, f.referred) - _turned_away(f),
        ),
        Lever(
            label="video therapists",
            description="Contract therapists who work remotely.",
            would=Statement(
                "[add|supply] {remote} [equally effective places|places of the same quality]",
                remote=headcount(8, 30),
            ),
            barrier="patients refused to have notes sent abroad",
            effect=lambda f: (_treated(f, f.remote) - _treated(f)) * (f.cured - f.natural),
        ),
    ),
)


MENTAL_HEALTH = Domain(
    "mental health",
    "adults with low mood",
    (THERAPY_QUEUE, PROMPTS, PEER_GROUP, BEFRIENDING, RELAPSE),
)
