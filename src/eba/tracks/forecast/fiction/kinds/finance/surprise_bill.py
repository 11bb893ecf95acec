"""Crowding out: a fund's help replaces the family's, and credit makes arrears of its own."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    headcount,
    percent,
)

# Crowding out: a fund's help replaces the family's, and credit makes arrears of its own.


def _arrears(f: Facts) -> float:
    return f.billed * (1 - f.savers) * (1 - f.family)


SURPRISE_BILL = Kind(
    name="surprise bill",
    goal="[Helped means kept out of arrears|Success is one person fewer in arrears].",
    facts=(
        Statement(
            "[A surprise bill will hit {billed}% of them|Some {billed}% will face an urgent repair"
            " bill], [whatever their means|savers or not].",
            billed=percent(25, 70),
        ),
        Statement(
            "[Savings would cover it for {savers}%|Overall, {savers}% have enough put by].",
            savers=percent(10, 65),
        ),
        Statement(
            "[Relatives rescue {family}% of those caught without savings"
            "|When savings fall short, {family}% can turn to family];"
            " [the others fall into arrears|arrears await the remainder].",
            family=percent(15, 75),
        ),
    ),
    unusual={"billed": percent(80, 95), "family": percent(2, 10)},
    question="[how they met any surprise bill|how sudden expenses were handled]",
    shares=lambda f: {
        "had no bill": 1 - f.billed,
        "used savings": f.billed * f.savers,
        "family paid": f.billed * (1 - f.savers) * f.family,
        "fell behind": _arrears(f),
    },
    event="of two people with a bill, picked at random, neither falls into arrears",
    probability=lambda f: all_of(2, 1 - _arrears(f) / f.billed),
    harm="borrower paying interest",
    levers=(
        Lever(
            label="a hardship fund",
            description="Pay bills from charitable gifts.",
            would=Statement(
                "[pay|settle] up to {grants} bills, [drawn by lot|chosen randomly] among people"
                " without savings, [before relatives step in|family support or not]",
                grants=headcount(4, 25),
            ),
            barrier="its donors have not authorised this use",
            effect=lambda f: min(f.grants, f.billed * (1 - f.savers)) * (1 - f.family),
        ),
        Lever(
            label="instant credit",
            description="Offer everyone a pre-approved loan.",
            would=Statement(
                "[be taken by|lend to] {borrow}% of everyone, [covering any bill|clearing any"
                " bill], [yet|though] {default}% of all borrowers [then end up in|later slide"
                " into] arrears",
                borrow=percent(20, 60),
                default=percent(8, 35),
            ),
            barrier="nobody consented to a credit check",
            effect=lambda f: f.borrow * (_arrears(f) - f.default),
            harmed=lambda f: f.borrow,
        ),
        Lever(
            label="payroll saving",
            description="Move a little of each wage into a savings pot.",
            would=Statement(
                "[build a sufficient cushion|create enough savings] in time for {cushioned}% of"
                " [those without|non-savers]",
                cushioned=percent(15, 60),
            ),
            barrier="workers have not agreed to deductions",
            effect=lambda f: _arrears(f) * f.cushioned,
        ),
    ),
)
