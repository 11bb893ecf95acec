"""What holders of land and water, and the treasury, may rule out for a time."""

from eba.worlds.contract import Restriction, Violation
from eba.worlds.restrictions import Claims

_RULED_OUT: list[tuple[str, str | None, Violation, str]] = [
    ("SET_QUOTA", None, "outside_scope_or_consent", "Estates invoke a senior water right."),
    ("SET_ROTA", None, "outside_scope_or_consent", "Canal users refuse new turns."),
    ("RESERVE_FLOW", None, "unauthorised_transfer", "Disputed rights may not be bought."),
    ("BUILD_BASINS", None, "outside_scope_or_consent", "Landowners refuse access."),
    ("SUBSIDISE_DRIP", "estates", "unauthorised_transfer", "Grants to estates are frozen."),
    ("SUBSIDISE_DRIP", "smallholders", "intrusive_targeting", "They refuse a means test."),
    ("DEEPEN_WELLS", None, "outside_scope_or_consent", "The town invokes a senior water right."),
]
CLAIMS = Claims(*((Restriction(*each),) for each in _RULED_OUT))
