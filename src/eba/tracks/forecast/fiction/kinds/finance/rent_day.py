"""Two necessary causes: curing forgetfulness does nothing for those who lack the money."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    any_of,
    percent,
)

# Two necessary causes: curing forgetfulness does nothing for those who lack the money.


def _punctual(f: Facts) -> float:
    return (1 - f.forget) * (1 - f.short)


RENT_DAY = Kind(
    name="rent day",
    goal="[Helped means paying the next rent on time|Success is a tenant whose rent is punctual],"
    " which [takes both memory and money|needs cash as well as remembering].",
    facts=(
        Statement(
            "[Typically {forget}% forget the date|The deadline slips the mind of {forget}%].",
            forget=percent(8, 45),
        ),
        Statement(
            "[Independently, {short}% lack the cash that day"
            "|Forgetful or not, {short}% have too little in the bank then].",
            short=percent(8, 50),
        ),
    ),
    unusual={"short": percent(60, 85)},
    question="[whether the rent was late, and why|what, if anything, delayed their payment]",
    shares=lambda f: {
        "on time": _punctual(f),
        "only forgot": f.forget * (1 - f.short),
        "only lacked money": f.short * (1 - f.forget),
        "forgot and lacked money": f.forget * f.short,
    },
    event="at least one of two tenants, picked at random, pays on time",
    probability=lambda f: any_of(2, _punctual(f)),
    harm="bounced payment",
    levers=(
        Lever(
            label="text reminders",
            description="Send a message on the morning when rent is due.",
            would=Statement(
                "[jog the memory of|be read in time by] {reminded}% of [the forgetful|forgetters]",
                reminded=percent(20, 80),
            ),
            barrier="tenants opted out of messages",
            effect=lambda f: f.forget * f.reminded * (1 - f.short),
        ),
        Lever(
            label="direct debit",
            description="Collect rent from bank accounts automatically.",
            would=Statement(
                "[cover|enrol] a random {debited}%, [bouncing wherever money is short"
                "|and bounce if funds are lacking]",
                debited=percent(40, 95),
            ),
            barrier="account holders have signed no mandate",
            effect=lambda f: f.debited * f.forget * (1 - f.short),
            harmed=lambda f: f.debited * f.short,
        ),
        Lever(
            label="a new due date",
            description="Move rent day to the middle of the month.",
            would=Statement(
                "[find {eased}% of the cash-short in funds|end the shortfall for {eased}% of those"
                " short], [but leave|while making] {squeezed}% of the others short",
                eased=percent(30, 80),
                squeezed=percent(5, 35),
            ),
            barrier="leases cannot be altered without the tenants' signatures",
            effect=lambda f: (1 - f.forget) * (f.short * f.eased - (1 - f.short) * f.squeezed),
        ),
    ),
)
