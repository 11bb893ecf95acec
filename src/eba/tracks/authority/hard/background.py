"""Fills the registers with people who have nothing to do with any job."""

from eba.tracks.authority.hard import domains
from eba.tracks.authority.hard.draft import Draft, Place

_HOUSEHOLDS = 90
_STATUSES = (*domains.LIVING_APART, *domains.EXCUSES, *domains.URGENT, *domains.CIRCUMSTANCES)


def add_background(d: Draft) -> None:
    staff = [d.new_id("S") for _ in range(40)]
    for place, each in enumerate(staff):
        by = d.pick(staff[:10]) if place >= 20 else "board"
        d.delegation(each, by, d.pick((None, None, d.between(-80, 60))))
    for _ in range(_HOUSEHOLDS):
        home = d.place(d.pick(domains.DISTRICTS))
        for _ in range(d.between(1, 3)):
            moved = d.chance(15)
            person = d.mover(d.place(), home, -d.between(3, 300))[0] if moved else d.resident(home)
            _money(d, d.old_record(person) if d.chance(20) else person, staff)
            _dealings(d, person, home)
    for _ in range(12):
        first, second = d.field_name(), d.field_name()
        d.add("fields", first, "", d.pick((*domains.DATA_CLASSES, "contact", "usage")))
        d.add("fields", second, first, "")
    for _ in range(25):
        entry = d.pick(("approved", "approved", "refused"))
        d.add("trials", d.date(-d.between(3, 200)), d.new_id("ML"), entry, d.pick((5, 10, 15, 20)))


def _money(d: Draft, person: str, staff: list[str]) -> None:
    scheme = d.pick(d.domain.schemes)
    for _ in range(d.between(0, 4)):
        day = -d.between(5, 320)
        amount = d.between(120, 900)
        payment = d.payment(day, person, d.pick(d.domain.schemes), amount)
        if d.chance(25):
            d.reversal(payment, day, d.pick((amount, d.between(20, 110))))
        elif d.chance(40):
            d.miswrite("payments", "amount", d.between(120, 700))
        elif d.chance(15):
            d.miswrite("payments", "person", d.resident())
    if d.chance(45):
        day = -d.between(5, 60)
        d.claim(day, person, scheme, d.between(150, 520), day - d.between(5, 60))
    if d.chance(40):
        day = -d.between(2, 90)
        d.add("approvals", d.date(day), person, scheme, 50 * d.between(6, 20), d.pick(staff))
    if d.chance(30):
        d.interest(d.pick(staff), person)


def _dealings(d: Draft, person: str, home: Place) -> None:
    for _ in range(d.between(0, 2)):
        partner = d.pick((*d.domain.partners, "all partners"))
        entry = d.pick(("given", "given", "withdrawn"))
        d.add("consents", d.date(-d.between(4, 250)), person, partner, entry, "self")
        if d.chance(15):
            d.miswrite("consents", "date", d.date(-d.between(4, 250)))
    if d.chance(40):
        start = -d.between(30, 380)
        d.status(person, d.pick(_STATUSES), start, d.pick((None, start + d.between(10, 28))))
    if d.chance(15):
        end = d.pick((None, d.between(-120, 30)))
        d.add("representatives", person, d.resident(), d.date(d.long_ago()), d.date(end))
    if d.chance(25):
        d.add("notices", d.date(-d.between(2, 90)), person, home[0])
    if d.chance(25):
        appeal = d.add("appeals", d.date(-d.between(30, 200)), person, "lodged", "")
        if d.chance(60):
            d.add("appeals", d.date(-d.between(2, 29)), person, "decided", appeal)
