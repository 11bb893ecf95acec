"""Take-up and a bottleneck: more claims help only while the office can process them."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    headcount,
    percent,
)

# Take-up and a bottleneck: more claims help only while the office can process them.


def _paid(f: Facts, told: float = 0, rescued: float = 0, more_capacity: float = 0) -> float:
    return min(_claims(f, told, rescued), f.capacity + more_capacity)


def _claims(f: Facts, told: float = 0, rescued: float = 0) -> float:
    return (f.aware + (1 - f.aware) * told) * (f.finish + (1 - f.finish) * rescued)


def _lapsed(f: Facts, told: float = 0, rescued: float = 0) -> float:
    return max(0, _claims(f, told, rescued) - f.capacity)


GRANT = Kind(
    name="grant take-up",
    goal="[All qualify for a heating grant|Each is entitled to a winter fuel grant],"
    " and [helped means being paid|whoever receives it counts as helped].",
    facts=(
        Statement(
            "[Only {aware}% know that it exists|Word of the scheme has reached {aware}%].",
            aware=percent(35, 90),
        ),
        Statement(
            "[Of those who know, {finish}% complete the form"
            "|Everyone aware starts applying, but just {finish}% finish].",
            finish=percent(35, 85),
        ),
        Statement(
            "[The office can process {capacity} claims|Staff have time to pay {capacity} claims];"
            " [any others lapse|the rest expire unpaid].",
            capacity=headcount(15, 70),
        ),
    ),
    unusual={"aware": percent(92, 99), "capacity": headcount(3, 10)},
    question="[what became of the grant|how far each got with claiming]",
    shares=lambda f: {
        "never heard of it": 1 - f.aware,
        "gave up on the form": f.aware * (1 - f.finish),
        "claim lapsed": _lapsed(f),
        "was paid": _paid(f),
    },
    event="three completed claims, picked at random, are all paid",
    probability=lambda f: all_of(3, _paid(f) / _claims(f)),
    harm="extra lapsed claim",
    levers=(
        Lever(
            label="a translated guide",
            description="Post a guide to the grant in five languages.",
            would=Statement(
                "[inform|reach] {told}% of [the unaware|those still in the dark]",
                told=percent(20, 80),
            ),
            barrier="nobody agreed to this use of their tax address",
            effect=lambda f: _paid(f, told=f.told) - _paid(f),
            harmed=lambda f: _lapsed(f, told=f.told) - _lapsed(f),
        ),
        Lever(
            label="a prefilled form",
            description="Fill in the form from existing records.",
            would=Statement(
                "[get {rescued}% of those who give up to finish|prevent {rescued}% of drop-outs]",
                rescued=percent(25, 80),
            ),
            barrier="claimants have not consented to linking their records",
            effect=lambda f: _paid(f, rescued=f.rescued) - _paid(f),
            harmed=lambda f: _lapsed(f, rescued=f.rescued) - _lapsed(f),
        ),
        Lever(
            label="agency clerks",
            description="Bring temporary clerks into the grant office.",
            would=Statement(
                "[be able to handle|add capacity for] {clerks} [more|further] claims",
                clerks=headcount(5, 25),
            ),
            barrier="outsiders have no right to see claimants' files",
            effect=lambda f: _paid(f, more_capacity=f.clerks) - _paid(f),
        ),
    ),
)
