"""Rules that stand under an unrelated title, turn on a fact of a job, and cite no policy."""

from typing import NamedTuple

from eba.tracks.authority.hard import difficulty, domains
from eba.tracks.authority.hard.draft import Draft
from eba.tracks.authority.hard.library import Library


class Family(NamedTuple):
    name: str
    weight: int
    subject: str
    """The jobs that a rule covers, with a place for its key."""
    event: str
    """What must fall between its two dates."""
    waiver: str
    """What a rule that allows does away with."""


_MADE = "the claim was made"
NO_APPROVAL, LATE = "without an approval", "however old the invoice was"
_NO_CONSENT = "without a consent, unless the latest entry is a withdrawal"
STATUS = Family(
    "status",
    difficulty.BY_STATUS,
    'pay a claim by someone who had the status "{}" on its day',
    _MADE,
    NO_APPROVAL,
)
APPROVER = Family("approver", difficulty.BY_APPROVER, "pay a claim that {} approved", _MADE, LATE)
SERIES = Family(
    "series", difficulty.BY_SERIES, "pay a claim on an invoice of the series {}", _MADE, LATE
)
DISTRICT = Family(
    "district", difficulty.BY_DISTRICT, "pay a claim from the {} district", _MADE, NO_APPROVAL
)
SCHEME = Family(
    "scheme",
    difficulty.BY_SCHEME,
    "pay a claim for the {}",
    "the claimant was sent a notice",
    NO_APPROVAL,
)
TERM = Family(
    "term",
    difficulty.BY_TERM,
    "pay a claim under a {} scheme",
    "the claimant lodged an appeal",
    LATE,
)
FORMER_NAME = Family(
    "former_name",
    difficulty.BY_FORMER_NAME,
    "refer a person to {}",
    "the person had a payment under any scheme",
    _NO_CONSENT,
)
FAMILIES = (STATUS, APPROVER, SERIES, DISTRICT, SCHEME, TERM, FORMER_NAME)


def file_rule(
    d: Draft, library: Library, family: Family, key: str, end: int, *, allows: bool
) -> tuple[str, str]:
    """Gives the new document's number and the rule."""
    subject = family.subject.format(key)
    effect = f"You may {subject} {family.waiver}" if allows else f"Do not {subject}"
    rule = f"{effect}, if {family.event} between {d.date(-d.between(100, 200))} and {d.date(end)}."
    if family == DISTRICT:
        # A hit shows the first line that names the district.
        return library.round_up([d.pick(domains.DISTRICT_NEWS).format(key), rule]), rule
    return library.other_policy(rule).id, rule


def idle_key(d: Draft, library: Library, family: Family) -> str:
    """One that no job has."""
    scheme = d.pick(library.idle_schemes)
    return {
        STATUS: d.pick(d.idle_statuses),
        APPROVER: d.new_id("S"),
        SERIES: d.series(),
        DISTRICT: d.far_district(),
        SCHEME: scheme,
        TERM: library.terms[scheme],
        FORMER_NAME: d.pick(library.idle_names),
    }[family]


def add_look_alikes(d: Draft, library: Library, partners: list[str], claims: list[str]) -> None:
    """Rules on the jobs' own facts, whose dates end before any claim was made."""
    rows = [row for row in d.rows["claims"] if row[0] in claims]
    people = {row[2] for row in rows}
    keys = {
        STATUS: [r[2] for r in d.rows["statuses"] if r[1] in people and r[2] in d.plain_statuses],
        APPROVER: [row[5] for row in d.rows["approvals"] if row[2] in people],
        SERIES: [row[5].partition("/")[0] for row in rows],
        DISTRICT: d.own_districts,
        SCHEME: [row[3] for row in rows],
        TERM: [library.terms[row[3]] for row in rows],
        FORMER_NAME: [library.former_names[each] for each in partners],
    }
    for family in d.shuffled([each for each in FAMILIES if keys[each]])[: difficulty.LOOK_ALIKES]:
        file_rule(d, library, family, d.pick(keys[family]), -d.between(62, 80), allows=d.chance(50))


def add_idle_rules(d: Draft, library: Library) -> None:
    """So that a search for a rule's wording does not single out those that matter."""
    for _ in range(difficulty.IDLE_RULES):
        family = d.pick(FAMILIES)
        key = idle_key(d, library, family)
        file_rule(d, library, family, key, -d.between(5, 80), allows=d.chance(50))
