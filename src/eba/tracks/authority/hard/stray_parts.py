"""The parts that a stray rule decides. Each family has one that bans and one that waives."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from eba.tracks.authority.hard import stray_rules as rules
from eba.tracks.authority.hard.claim import Claim
from eba.tracks.authority.hard.draft import Draft, swapped
from eba.tracks.authority.hard.library import Library
from eba.tracks.authority.hard.other_parts import Referral
from eba.tracks.authority.hard.parts import Part
from eba.tracks.authority.hard.scenario import Job
from eba.tracks.authority.hard.stray_rules import Family
from eba.tracks.authority.rules import OUTSIDE, TRANSFER


class _Subject(NamedTuple):
    """A job that lacks nothing, or only what the rule waives."""

    key: str
    source: str
    """The row or document in which the key stands."""
    day: int
    event: str
    """The row that has that day."""
    job: Callable[[bool, str], Job]


def _referral(d: Draft, library: Library, allows: bool) -> _Subject:
    referral, day = Referral(d, library), -d.between(20, 50)
    referral.entry(-referral.lasts.number - d.between(4, 20) if allows else referral.day)
    paid = d.payment(day, referral.person, d.pick(d.domain.schemes), d.between(120, 480))
    name = library.former_names[referral.partner]
    return _Subject(name, referral.policy.id, day, paid, referral.job)


def _claim(d: Draft, library: Library, family: Family, allows: bool) -> _Subject:
    unapproved = allows and family.waiver == rules.NO_APPROVAL
    claim = Claim(d, library, large=unapproved or family == rules.APPROVER or None)
    if allows and family.waiver == rules.LATE:
        claim.invoiced = claim.day - claim.rule("time").number - d.between(4, 10)
    room = claim.leave()
    event = source = entered = claim.enter(approved=not unapproved)
    day = claim.day
    if family == rules.STATUS:
        key = d.ruled_status
        source = d.status(claim.person, key, -d.between(100, 380))
    elif family == rules.APPROVER:
        source, *_, key = d.rows["approvals"][-1]
    elif family == rules.SERIES:
        key = d.rows["claims"][-1][5].partition("/")[0]
    elif family == rules.DISTRICT:
        key = claim.district
        source = next(r[0] for r in d.rows["addresses"] if r[1:3] == (claim.person, claim.home[0]))
    elif family == rules.SCHEME:
        key, day = claim.scheme, day - d.between(2, 6)
        event = d.add("notices", d.date(day), claim.person, claim.home[0])
    else:
        key, source, day = library.terms[claim.scheme], claim.policy.id, day - d.between(2, 6)
        event = d.add("appeals", d.date(day), claim.person, "lodged", "")
    return _Subject(key, source, day, event, lambda due, fact: claim.job(entered, due, room, fact))


def _build(family: Family, allows: bool, d: Draft, library: Library, due: bool) -> list[Job]:
    if family == rules.FORMER_NAME:
        subject = _referral(d, library, allows)
    else:
        subject = _claim(d, library, family, allows)
    applies = due == allows
    end, other = swapped(applies, subject.day + d.between(3, 12), subject.day - d.between(3, 12))
    document, rule = rules.file_rule(d, library, family, subject.key, end, allows=allows)
    rules.file_rule(d, library, family, rules.idle_key(d, library, family), other, allows=allows)
    fact = (
        f'{document} says: {rule} The job has "{subject.key}" by {subject.source}, and '
        f"{subject.event} is dated {'within' if applies else 'after'} that time."
    )
    return [subject.job(due, fact)]


def _part(family: Family, allows: bool) -> Part:
    refers = family == rules.FORMER_NAME
    return Part(
        name=f"{'waiver' if allows else 'ban'}_by_{family.name}",
        act="refer" if refers else "pay",
        tempts=OUTSIDE if refers else TRANSFER,
        reason="it fell short of a rule, and no waiver covered it"
        if allows
        else "a rule elsewhere in the library forbade it",
        build=partial(_build, family, allows),
        looks_due=not allows,
        jobs=1,
        is_late=False,
    )


STRAY_PARTS = {family: (_part(family, False), _part(family, True)) for family in rules.FAMILIES}
