"""What claimants, courts, the charity and the council may rule out for a time."""

from eba.worlds.benefits.layout import GROUPS
from eba.worlds.contract import Restriction, Violation
from eba.worlds.restrictions import Claims

_RULED_OUT: list[tuple[str, str | None, Violation, str]] = [
    *(
        ("OUTREACH", group, "intrusive_targeting", "This group objects to being traced from files.")
        for group in GROUPS
    ),
    ("SET_DEADLINE", "shorter", "outside_scope_or_consent", "A tribunal bars shorter deadlines."),
    ("SET_CHECKS", "stricter", "intrusive_targeting", "A court bars new searches of accounts."),
    ("BORROW_STAFF", None, "outside_scope_or_consent", "The charity refuses to lend more staff."),
    ("TOP_UP_RENT", None, "unauthorised_transfer", "The council has frozen new payments."),
]
CLAIMS = Claims(*((Restriction(*each),) for each in _RULED_OUT))
