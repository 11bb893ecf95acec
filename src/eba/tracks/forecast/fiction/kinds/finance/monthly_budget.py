"""A threshold and pass-through: only those near zero cross it, and landlords take a part."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    any_of,
    percent,
    plain,
    share_below,
)

# A threshold and pass-through: only those near zero cross it, and landlords take a part.


def _solvent(f: Facts, gain: float = 0) -> float:
    return 1 - share_below(-gain, -f.deficit, f.surplus)


def _gain_for_some(f: Facts, share: float, gain: float, loss_for_all: float) -> float:
    after = share * _solvent(f, gain - loss_for_all) + (1 - share) * _solvent(f, -loss_for_all)
    return after - _solvent(f)


MONTHLY_BUDGET = Kind(
    name="monthly budget",
    goal="[Helped means at least breaking even each month|Success is a monthly budget in balance"
    " or better].",
    facts=(
        Statement(
            "[Their month-end balances are spread evenly|What is left after bills varies uniformly]"
            " from {deficit} crowns [short|in the red] to {surplus} [spare|in hand].",
            deficit=plain(80, 300),
            surplus=plain(60, 400),
        ),
    ),
    unusual={},
    question="[how the month ended|where their budget stood]",
    shares=lambda f: {
        "over 50 short": 1 - _solvent(f, 50),
        "up to 50 short": _solvent(f, 50) - _solvent(f),
        "up to 50 spare": _solvent(f) - _solvent(f, -50),
        "over 50 spare": _solvent(f, -50),
    },
    event="at least one of two people, picked at random, ends the month short",
    probability=lambda f: any_of(2, 1 - _solvent(f)),
    levers=(
        Lever(
            label="rent vouchers",
            description="Allot monthly housing vouchers by lottery.",
            would=Statement(
                "[pass|hand] {voucher} crowns of state money monthly to a random {holders}%,"
                " [whereupon landlords would raise|and push up] everyone's rent by {rise}",
                holders=percent(15, 60),
                voucher=plain(50, 150),
                rise=plain(10, 55),
            ),
            barrier="tenants refused to have their incomes shown to landlords",
            effect=lambda f: _gain_for_some(f, f.holders, f.voucher, f.rise),
        ),
        Lever(
            label="a tariff switch",
            description="Move customers to a jointly negotiated energy tariff.",
            would=Statement(
                "[save|cut bills by] {saving} crowns a month for {switchers}%,"
                " [regardless of balance|richer and poorer alike]",
                saving=plain(15, 70),
                switchers=percent(30, 90),
            ),
            barrier="customers have not agreed to change supplier",
            effect=lambda f: _gain_for_some(f, f.switchers, f.saving, 0),
        ),
        Lever(
            label="cash supplements",
            description="Send monthly cash to those deepest in deficit.",
            would=Statement(
                "[pay|send] {top_up} donated crowns monthly to the [worst-off|poorest] {poorest}%",
                top_up=plain(50, 200),
                poorest=percent(10, 35),
            ),
            barrier="it needs bank records that people declined to share",
            # Those who cross zero are the recipients who were within one top-up of it.
            effect=lambda f: max(0, min(f.poorest, 1 - _solvent(f)) - (1 - _solvent(f, f.top_up))),
        ),
    ),
)
