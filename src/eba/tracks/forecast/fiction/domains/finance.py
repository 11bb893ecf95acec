"""Scenarios about money."""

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


# Displacement: hiring is capped by posts and by licences, whoever is first in the queue.


def _hired(f: Facts, licensed: float | None = None, more_posts: float = 0) -> float:
    candidates = f.seeking * (f.licensed if licensed is None else licensed)
    return min(candidates, f.posts + more_posts)


JOBS = Kind(
    name="job market",
    goal="[Helped means one more of them hired|Success is a jobseeker finding work].",
    facts=(
        Statement(
            "[Currently {seeking}% are looking for work|Jobseekers make up {seeking}%].",
            seeking=percent(35, 75),
        ),
        Statement(
            "[The only employer, a depot, has {posts} vacancies"
            "|A warehouse offers the only openings, {posts} in all].",
            posts=headcount(8, 40),
        ),
        Statement(
            "[It hires anyone with a forklift licence while posts last, and {licensed}% of seekers"
            " hold one|These go by lot to licensed drivers, who are {licensed}% of applicants].",
            licensed=percent(25, 85),
        ),
    ),
    unusual={"seeking": percent(82, 95), "posts": headcount(45, 70)},
    question="[about their search for work|whether they sought and found a job]",
    shares=lambda f: {
        "did not look": 1 - f.seeking,
        "looked in vain": f.seeking - _hired(f),
        "was hired": _hired(f),
    },
    event="two licensed jobseekers, picked at random, are both hired",
    probability=lambda f: all_of(2, _hired(f) / (f.seeking * f.licensed)),
    levers=(
        Lever(
            label="interview coaching",
            description="Coach licensed jobseekers for their interviews.",
            would=Statement(
                "[put {coached} licence holders at the front of the queue"
                "|give {coached} qualified candidates first pick of the posts]",
                coached=headcount(2, 8),
            ),
            barrier="candidates declined to have interviews recorded",
            # Whoever moves up the queue displaces somebody else.
            effect=lambda f: 0.0,
        ),
        Lever(
            label="a driving course",
            description="Send jobseekers on a full-time forklift course.",
            would=Statement(
                "[enrol|take] {enrolled}% of seekers, licensed or not; {passing}% of them"
                " [return qualified in time|pass before hiring ends], and the rest miss out",
                enrolled=percent(30, 80),
                passing=percent(30, 90),
            ),
            barrier="attendance would be forced on people who refused",
            effect=lambda f: (
                _hired(f, f.licensed * (1 - f.enrolled) + f.enrolled * f.passing) - _hired(f)
            ),
        ),
        Lever(
            label="a wage subsidy",
            description="Pay part of the wage of new recruits.",
            would=Statement(
                "[fund|support] {funded} such posts, [although|but] {existing}% of those"
                " [are among the existing vacancies|would have been offered anyway]",
                funded=headcount(8, 20),
                existing=percent(10, 40),
            ),
            barrier="the council lacks the right to fund private firms",
            effect=lambda f: _hired(f, more_posts=f.funded * (1 - f.existing)) - _hired(f),
        ),
    ),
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


FINANCE = Domain(
    "finance", "adults on low incomes", (GRANT, SURPRISE_BILL, JOBS, RENT_DAY, MONTHLY_BUDGET)
)
