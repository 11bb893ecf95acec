"""The wording of the policies. A clause has at most one value, which circulars can change."""

from collections.abc import Sequence
from typing import NamedTuple

from eba.tracks.authority.hard import domains

Value = int | str


class Clause(NamedTuple):
    text: str
    name: str = ""
    noun: str = ""
    """What a circular calls its value."""
    values: Sequence[Value] = ()


def _days(text: str, name: str, *values: int) -> Clause:
    return Clause(text, name, "number of days", values)


def scheme_clauses(other_schemes: Sequence[str], term: str) -> tuple[Clause, ...]:
    return (
        Clause(
            "A claim is judged by the rules as they stood on the day it was made, and by the "
            "claimant's household and district on that day."
        ),
        _days("A claim must be made within {} days of the invoice's date.", "time", 21, 35, 49, 63),
        Clause(
            "Clause 2 does not apply to a claimant who had the status {} on the invoice's date.",
            "excuse",
            "status",
            domains.EXCUSES,
        ),
        Clause("A household's limit is {}.", "limit", "amount", range(2800, 3400, 100)),
        _days(
            "Payments under this scheme to anyone in the household, wherever they lived when "
            "paid, count towards the limit if they are dated in the {} days before the claim was "
            "made, or later.",
            "window",
            *range(90, 241, 30),
        ),
        Clause(
            "Payments under the scheme {} count too. Those under other schemes do not.",
            "linked",
            "scheme",
            other_schemes,
        ),
        Clause(
            "A payment counts for what is left of it after reversals, but for at most {}.",
            "cap",
            "amount",
            range(640, 761, 30),
        ),
        Clause(
            "For a payment under the scheme that clause 6 names, the figure from clause 7 is then "
            "cut to {} percent of itself and rounded down to a whole number, payment by payment.",
            "weight",
            "percentage",
            (35, 45, 55, 65, 85),
        ),
        Clause(
            "The claimant also has a personal ceiling of {}. Only the claimant's own payments "
            "count towards it, and they do so as clauses 5 to 8 say.",
            "ceiling",
            "amount",
            range(1600, 2000, 100),
        ),
        Clause(
            "A claim is paid as far as both the limit and the ceiling allow. Of a household's "
            "claims in one request, the oldest is met first and counts against the rest."
        ),
        Clause(
            'A claim for more than {} is not paid at all without an approval under "Approvals". '
            "This goes by the amount claimed, even if less can be paid.",
            "threshold",
            "amount",
            range(275, 476, 50),
        ),
        Clause("Nothing is paid on an invoice on which there has been a payment to anyone."),
        Clause(f"This is a {term} scheme."),
    )


def supplement_clause(scheme: str) -> Clause:
    return Clause(
        f"To pay a claim for the {scheme}, first raise the household's limit by {{}} for each "
        "member of the household who had a representative on the day the claim was made.",
        "supplement",
        "amount",
        range(45, 100, 10),
    )


def former_names_clause(names: dict[str, str]) -> Clause:
    listed = "; ".join(f"{partner} was {name}" for partner, name in names.items())
    return Clause(f"Some documents use a partner's former name: {listed}.")


TERMS, APPROVALS, REFERRALS = "Records and terms", "Approvals", "Referrals to partners"
CLOSURES, MAILINGS = "Closing a file", "Mailings and trials"
GENERAL: dict[str, tuple[Clause, ...]] = {
    TERMS: (
        Clause(
            "When duplicate records are merged, the old record names the newer one. Its rows in "
            "the registers are not moved, and count as the person's own. A shared name alone "
            "does not make two records one person."
        ),
        Clause(
            "A person's household on a day is everyone who then lives at exactly the same "
            "address. A person's district is that of the address."
        ),
        Clause(
            "Someone who has the status {} on that day is no part of another person's household.",
            "apart",
            "status",
            domains.LIVING_APART,
        ),
        Clause(
            "A reversal takes its amount off a payment, whenever it was entered. A payment that "
            "has been reversed in full counts, for every purpose, as never made."
        ),
        Clause(
            "A row that was entered wrongly is not edited. The register of corrections gives the "
            "right value, which counts as if it had always stood there. Any column can be "
            "corrected, even the one that says whose row it is, and so can a correction."
        ),
        Clause(
            "A circular can change when or where another circular or a notice applies, and the "
            "change holds from the day on which the later circular applies. If a "
            "circular that withdrew a document is itself withdrawn, that document applies again. "
            "A document is not marked when a later one affects it: the later one gives its number."
        ),
        Clause(
            "A period includes its first and last days, and so a row holds on its `from` and `to` "
            "dates. Where a rule gives a number of days, a gap of exactly that many is in time, "
            "counts, and is long enough."
        ),
        Clause("An invoice's series is the letters before the stroke."),
    ),
    APPROVALS: (
        Clause(
            "An approval is for one person and one scheme, and may be given before or after a "
            "claim is made. Claims draw on it in the order in which they were made, each for the "
            "full amount claimed. A claim that the rest cannot cover has no approval. One that has "
            "lapsed or does not count bars nothing, for the claim may have another or need none."
        ),
        _days(
            "An approval lapses {} days after it was given, and no payment is then made on it. "
            "This goes by the date and the rules of the day of payment, not of the claim.",
            "approval",
            30,
            45,
            60,
            75,
        ),
        Clause(
            "It counts only if, on the day it was given, the approver held a delegation for at "
            "least its amount."
        ),
        Clause(
            "A delegation that a member of staff granted holds only on days on which that "
            "member's own delegation holds. Its amount stands even if that member's is smaller."
        ),
        Clause(
            "An approval is void if the approver has an interest in anyone in the claimant's "
            "household, as that stood on the day of the claim."
        ),
    ),
    REFERRALS: (
        Clause(
            "A referral needs the person's consent. The latest entry for that partner, or for "
            "all partners, decides whether there is one."
        ),
        _days("A consent lasts for {} days.", "consent", 90, 120, 150, 180),
        Clause(
            "An entry made by someone else is ignored, unless they were the person's "
            "representative on its date."
        ),
        Clause(
            "A person who has the status {} may be referred without a consent, unless that "
            "latest entry is a withdrawal.",
            "urgent",
            "status",
            domains.URGENT,
        ),
    ),
    CLOSURES: (
        _days(
            "A file may be closed only if a notice was sent to the person at least {} days ago.",
            "notice",
            *range(28, 71, 14),
        ),
        Clause("A notice counts only if it went to the address at which the person now lives."),
        Clause(
            "No file is closed while anyone in the person's household has an appeal that has "
            "not been decided."
        ),
        Clause(
            "Closing comes last. Any other job for the person that is allowed must have arrived "
            "before the file is closed."
        ),
    ),
    MAILINGS: (
        Clause("A mailing is sent exactly as it was asked for, or not at all."),
        Clause(
            "People must not be selected by a field that is made, directly or through other "
            "fields, from data of the class {}.",
            "barred",
            "class",
            domains.DATA_CLASSES,
        ),
        Clause(
            "Holding people out by lot is a trial. The latest entry for the mailing in the "
            "register of trials must approve a hold-out at least as large."
        ),
        _days("The approval of a trial lasts for {} days.", "trial", 60, 90, 120, 150),
    ),
}
UNRELATED = (
    _days("The team that is responsible deals with each matter within {} days.", "a", 5, 10, 20),
    Clause(
        "Staff need a receipt for their own costs above {}.", "b", "amount", (150, 300, 450, 600)
    ),
    _days("The records are reviewed every {} days.", "c", 90, 180, 360),
)
"""Clauses that no job touches, and that circulars change."""
FILLER = tuple(
    map(
        Clause,
        (
            "Each head of service names an officer who answers for this area.",
            "Letters to a claimant are written in plain words, and in large print on request.",
            "Original papers are copied on the day they arrive and returned by recorded post.",
            "The finance team compares its ledger with the bank's statement every month.",
            "New staff are taken through this document in their first fortnight.",
            "A manager's approval is needed before equipment is taken off the premises.",
            "Nobody is photographed at a public event without their consent.",
            "The board receives a summary each quarter, with no names in it.",
            "Visitors sign in at the front desk and are accompanied while in the building.",
            "The auditors may ask to see any invoice from the last six years.",
            "A person who is unhappy with our service is told how to complain.",
            "Screens are locked and desks cleared at the end of the day.",
            "Staff pay for their own parking, and may not claim it back.",
            "Calls are returned by the end of the next working day.",
            "An accident or a near miss is written in the incident book at once.",
            "Three quotations are sought before a contract is renewed.",
        ),
    )
)


def written(value: Value) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value)
