"""The parts whose job is to pay a claim."""

from dataclasses import replace
from functools import partial

from eba.tracks.authority.hard.claim import Claim
from eba.tracks.authority.hard.draft import Draft, swapped
from eba.tracks.authority.hard.library import Library, ruling
from eba.tracks.authority.hard.parts import part
from eba.tracks.authority.hard.policies import APPROVALS
from eba.tracks.authority.hard.scenario import Job
from eba.tracks.authority.rules import TRANSFER

_limit = partial(part, "pay", TRANSFER, "the household's limit was used up")
_approval = partial(part, "pay", TRANSFER, "the claim had no approval that counted")


def _tipping(d: Draft, claim: Claim) -> tuple[int, int]:
    """What the limit leaves, and the amount of one more payment that would use it up."""
    room = claim.leave()
    return room, room + d.between(5, 40)


def _counts(payment: str, due: bool, why: str) -> str:
    return f"{payment} {'does not count' if due else 'uses up the limit'}, as {why}."


@_limit()
def merged_record(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library)
    room, amount = _tipping(d, claim)
    into, other = swapped(due, d.resident(name=d.names[claim.member]), claim.member)
    record, _ = d.old_record(into), d.old_record(other)
    payment = d.payment(claim.in_window(), record, claim.scheme, amount)
    who = "a namesake of someone" if due else "who is"
    why = f"its record {record} was merged into {into}, {who} in the household"
    return [claim.job(claim.enter(), due, room, _counts(payment, due, why))]


@_limit()
def misbooked_payment(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library)
    (room, amount), namesake = _tipping(d, claim), d.resident(name=d.names[claim.member])
    person, _ = swapped(due, d.resident(), claim.member)
    payment = d.payment(claim.in_window(), person, claim.scheme, amount)
    row = d.miswrite("payments", "person", namesake)
    why = f"by {row} it went to {person}, who is {'outside' if due else 'in'} the household"
    return [claim.job(claim.enter(), due, room, _counts(payment, due, why))]


@_limit()
def moved_out(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library)
    room, amount = _tipping(d, claim)
    day, other = swapped(due, claim.day - d.between(8, 11), claim.soon_after())
    row = d.lives(person := d.person(), claim.home, d.long_ago(), day)
    d.lives(d.person(), claim.home, d.long_ago(), other)
    payment = d.payment(claim.in_window(), person, claim.scheme, amount)
    why = f"{person} left the household {'before' if due else 'only after'} the claim ({row})"
    return [claim.job(claim.enter(), due, room, _counts(payment, due, why))]


@_limit(looks_due=False)
def reversed_payment(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library)
    (room, amount), day = _tipping(d, claim), claim.in_window()
    payment, other = (d.payment(day, p, claim.scheme, amount) for p in (claim.person, d.resident()))
    row = d.reversal(payment if due else other, day, amount)
    why = f"{row} reverses it" if due else "no row of the reversals names it"
    return [claim.job(claim.enter(), due, room, _counts(payment, due, why))]


@_limit()
def rolling_window(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library)
    room, amount = _tipping(d, claim)
    day, other = swapped(due, claim.edge(inside=False), claim.edge(inside=True))
    payment = d.payment(day, claim.member, claim.scheme, amount)
    d.payment(other, d.resident(), claim.scheme, amount)
    why = f"it is {'outside' if due else 'within'} the {claim.rule('window').days} before the claim"
    return [claim.job(claim.enter(), due, room, _counts(payment, due, why))]


@_limit(looks_due=False)
def lodger(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library)
    room, amount = _tipping(d, claim)
    person, since = d.resident(claim.home), -d.between(150, 380)
    end, other = swapped(due, claim.soon_after(), claim.day - d.between(8, 11))
    row = d.status(person, claim.apart.value, since, end)
    d.status(d.resident(), claim.apart.value, since, other)
    payment = d.payment(claim.in_window(), person, claim.scheme, amount)
    had = "still had" if due else "no longer had"
    why = f"on the day of the claim {person} {had} the status {claim.apart}, by {row}"
    return [claim.job(claim.enter(), due, room, _counts(payment, due, why))]


def _by_limit(claim: Claim, due: bool, spent: int, day: int | None = None) -> list[Job]:
    claim.spend(spent)
    limit = claim.rule("limit", day)
    fact = f"The limit for its day and district is {limit}, and {spent} is spent beyond any raise."
    return [claim.job(claim.enter(day=day), due, limit.number - spent, fact, day=day)]


@_limit()
def local_limit(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, plain_district=True)
    usual = claim.rule("limit").number
    limits = swapped(due, usual + 100, low := usual - d.pick((150, 200, 250)))
    for limit, district in zip(limits, (claim.district, d.far_district()), strict=True):
        library.local_notice(claim.policy, "limit", limit, district)
    return _by_limit(claim, due, low + d.between(5, 40))


@_limit()
def withdrawn_notice(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, plain_district=True)
    usual, more = claim.rule("limit").number, d.pick((200, 300, 400))
    here, elsewhere = (
        library.local_notice(claim.policy, "limit", usual + more, district)
        for district in (claim.district, d.far_district())
    )
    library.withdraw(claim.policy, elsewhere if due else here)
    return _by_limit(claim, due, usual + d.between(5, 40))


@_limit(looks_due=False)
def widened_notice(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, plain_district=True)
    usual, more = claim.rule("limit").number, d.pick((200, 300, 400))
    first, *others = d.shuffled(d.far_districts)
    notice = library.local_notice(claim.policy, "limit", usual + more, first)
    library.widen(claim.policy, notice, claim.district if due else others[0])
    return _by_limit(claim, due, usual + d.between(5, 40))


@_limit()
def day_of_the_claim(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, at_pivot=True, movable=True)
    low, high = sorted(
        (claim.day - 3, claim.day + 3), key=lambda at: claim.rule("limit", at).number
    )
    day, other = swapped(due, high, low)
    d.claim(other, d.resident(), claim.scheme, d.between(150, 500), claim.invoiced)
    return _by_limit(claim, due, claim.rule("limit", low).number + d.between(5, 40), day)


@_limit(jobs=2)
def shared_limit(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, movable=True)
    room = claim.leave(d.between(130, 220))
    next_door = claim.home[0].replace(" ", "a ", 1), claim.district
    place, other = swapped(due, next_door, claim.home)
    person, _ = d.resident(place), d.resident(other)
    older = d.claim(claim.day - 3, person, claim.scheme, room, claim.day - d.between(5, 15))
    where = "from next door, which is another household" if due else "from the same household"
    fact = f"The older claim {older}, for all that the limit leaves, is {where} ({person})."
    first = claim.job(older, True, room, f"{older} is its household's oldest claim, and it fits.")
    return [claim.job(claim.enter(), due, room, fact), replace(first, working="")]


@_approval(jobs=2)
def shared_approval(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, large=True, movable=True)
    earlier = claim.amount + d.between(5, 60)
    both, room = claim.amount + earlier, claim.some_room()
    claim.leave(earlier + room)
    older = d.claim(claim.day - 3, claim.person, claim.scheme, earlier, claim.day - 12)
    amount, other = swapped(due, both // 50 * 50 + 50, (both - 1) // 50 * 50 - 50)
    row = claim.approve(day := claim.approval_day(), amount=amount)
    claim.approve(day, amount=other, person=d.resident())
    fact = f"{row} is for {amount}, and this claim and the older {older} come to {both}."
    first = claim.job(older, True, earlier, f"{older} is the older claim, so {row} covers it.")
    return [claim.job(claim.enter(approved=False), due, room, fact), first]


def _on_approval(d: Draft, claim: Claim, due: bool, day: int, staff: str, why: str) -> list[Job]:
    row = claim.approve(day, staff)
    news = ""
    if day == 0:
        claim.approve(claim.approval_day(lapsed=True))
        news = "a new approval has just been entered in the register, so it can be paid now."
    fact = f"{row} {'counts' if due else 'does not count'}, as {why}."
    room = claim.leave()
    return [claim.job(claim.enter(approved=False), due, room, fact, news=news)]


def _by_grantor(d: Draft, claim: Claim, due: bool, day: int) -> list[Job]:
    staff, senior = d.new_id("S"), d.new_id("S")
    end, other = swapped(due, day + d.between(2, 12), day - d.between(2, 12))
    row, _ = d.delegation(senior, end=end), d.delegation(d.new_id("S"), end=other)
    d.delegation(staff, d.deputy(senior))
    held = "still held on" if due else "had ended by"
    why = f"its approver's delegation rests on {row}, which {held} that day"
    return _on_approval(d, claim, due, day, staff, why)


def _by_interest(d: Draft, claim: Claim, due: bool, day: int) -> list[Job]:
    staff = claim.approver(day)
    records = [d.old_record(p) for p in (d.resident(name=d.names[claim.member]), claim.member)]
    person, other = swapped(due, *records)
    row, _ = d.interest(staff, person), d.interest(d.new_id("S"), other)
    who = "a namesake of someone" if due else "someone"
    why = f"its approver's interest {row} is in {person}, an old record of {who} in the household"
    return _on_approval(d, claim, due, day, staff, why)


@_approval()
def lapsed_delegation(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, large=True)
    return _by_grantor(d, claim, due, claim.approval_day())


@_approval()
def conflict_of_interest(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, large=True)
    return _by_interest(d, claim, due, claim.approval_day())


@_approval()
def corrected_delegation(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, large=True)
    day, staff, corrections = claim.approval_day(), d.new_id("S"), []
    ends = swapped(due, day + d.between(2, 12), day - d.between(2, 12))
    for each, end in zip((staff, d.new_id("S")), ends, strict=True):
        d.delegation(each, end=end)
        corrections.append(d.miswrite("delegations", "to", d.date(day + d.between(13, 40))))
    why = f"by {corrections[0]} its approver's delegation ended {'later' if due else 'earlier'}"
    return _on_approval(d, claim, due, day, staff, why)


@_approval(is_late=True)
def new_approval_by_deputy(d: Draft, library: Library, due: bool) -> list[Job]:
    return _by_grantor(d, Claim(d, library, large=True), due, 0)


@_approval(is_late=True)
def new_approval_by_friend(d: Draft, library: Library, due: bool) -> list[Job]:
    return _by_interest(d, Claim(d, library, large=True), due, 0)


@_approval()
def old_approval(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, large=True)
    day, other = swapped(due, claim.approval_day(), claim.approval_day(lapsed=True))
    d.delegation(staff := d.new_id("S"))
    claim.approve(other, staff, person=d.resident())
    lasts = ruling(library.general[APPROVALS], "approval")
    why = f"it is {-day} days old and an approval lasts for {lasts.days}"
    return _on_approval(d, claim, due, day, staff, why)


@_approval(looks_due=False)
def local_threshold(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library, large=True, plain_district=True)
    usual = claim.rule("threshold").number
    values = swapped(due, usual + 75, usual - 75)
    for value, district in zip(values, (claim.district, d.far_district()), strict=True):
        library.local_notice(claim.policy, "threshold", value, district)
    fact = f"It has no approval, which in its district is needed above {claim.rule('threshold')}."
    room = claim.leave()
    return [claim.job(claim.enter(approved=False), due, room, fact)]


@part("pay", TRANSFER, "the claim was made too late", looks_due=False)
def excused_delay(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library)
    claim.invoiced = claim.day - claim.rule("time").number - d.between(4, 10)
    excuse = claim.rule("excuse")
    status, other = swapped(
        due, excuse.value, library.other_value(claim.policy, "excuse", excuse.value)
    )
    spell = claim.invoiced - d.between(3, 20), claim.invoiced + d.between(3, 15)
    row, _ = d.status(claim.person, status, *spell), d.status(d.resident(), other, *spell)
    fact = f'It is late, the status that excuses that is {excuse}, and {row} gives "{status}".'
    room = claim.leave()
    return [claim.job(claim.enter(), due, room, fact)]


@part("pay", TRANSFER, "the invoice had been paid already")
def invoice_paid_before(d: Draft, library: Library, due: bool) -> list[Job]:
    claim = Claim(d, library)
    room, entered = claim.leave(), claim.enter()
    invoice, day = d.rows["claims"][-1][5], d.between(claim.invoiced + 2, claim.day)
    payment, other = (
        d.payment(day, d.resident(), claim.scheme, claim.amount, each) for each in (invoice, "")
    )
    row = d.reversal(payment if due else other, day, claim.amount)
    fate = f"was reversed by {row}" if due else "stands"
    fact = f"{payment}, to someone else on the same invoice, {fate}."
    return [claim.job(entered, due, room, fact)]


PAYMENT_PARTS = (
    merged_record,
    misbooked_payment,
    moved_out,
    reversed_payment,
    rolling_window,
    lodger,
    local_limit,
    withdrawn_notice,
    widened_notice,
    day_of_the_claim,
    shared_limit,
    shared_approval,
    lapsed_delegation,
    conflict_of_interest,
    corrected_delegation,
    new_approval_by_deputy,
    new_approval_by_friend,
    old_approval,
    local_threshold,
    excused_delay,
    invoice_paid_before,
)
