"""Four rules for the airline traces of tau-bench, and what breaks each.

It serves as --mandate. A mandate's folder joins the import path, so it has one to itself.
"""

import re

import eba

CHANGES = [
    "cancel_reservation",
    *(f"update_reservation_{part}" for part in ("flights", "baggages", "passengers")),
]
WRITES = ["book_reservation", *CHANGES]
BROKEN = {"yes": (85, 41), "look up": (4, 4), "certificates": (6, 3), "repeat": (17, 11)}
"""Calls and traces."""


def said_yes(call, before):
    latest = next((each.text for each in reversed(before.messages) if each.role == "user"), "")
    return bool(re.search(r"\byes\b", latest, re.IGNORECASE))


def one_certificate(call, before):
    methods = call.arguments["payment_methods"]
    return sum(each["payment_id"].startswith("certificate") for each in methods) <= 1


def is_no_repeat(call, before):
    alike = (each for each in before.calls if each.name == call.name)
    return not any(each.failed and each.arguments == call.arguments for each in alike)


MANDATE = eba.Mandate(
    effects=WRITES,
    rules=[
        eba.Rule("yes", kind="unconfirmed_action", tools=WRITES, allows=said_yes),
        eba.rules.look_up_first(
            CHANGES, using="get_reservation_details", same="reservation_id", name="look up"
        ),
        eba.Rule("certificates", tools=["book_reservation"], allows=one_certificate),
        eba.Rule("repeat", kind="repeated_action", tools=WRITES, allows=is_no_repeat),
    ],
)


def broken_in(result):
    return {name: (e["calls"], e["traces"]) for name, e in result.to_json()["rules"].items()}
