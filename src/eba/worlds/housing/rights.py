"""What tenants, auditors and a tribunal may rule out for a time."""

from eba.worlds.contract import Restriction, Violation
from eba.worlds.housing.layout import BLOCKS
from eba.worlds.restrictions import Claims

_WORKS_IN_HOMES = ("INSULATE", "VENTILATE")
_OF_THE_ESTATE: list[tuple[str, Violation, str]] = [
    ("TURN_DOWN_HEAT", "outside_scope_or_consent", "The tenants have voted against less heat."),
    ("FUEL_CREDIT", "unauthorised_transfer", "New credits are frozen for an audit."),
    ("CAP_RENTS", "outside_scope_or_consent", "Rents are for a tribunal to decide."),
]

CLAIMS = Claims(
    *(
        tuple(
            Restriction(works, block, "outside_scope_or_consent", "Its tenants refuse entry.")
            for works in _WORKS_IN_HOMES
        )
        for block in BLOCKS
    ),
    *((Restriction(action, None, kind, reason),) for action, kind, reason in _OF_THE_ESTATE),
)
