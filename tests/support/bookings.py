"""Made-up conversations at a booking desk, and a mandate for them."""

import json

from support import audits
from support.audits import agent, user

MANDATE = """
import eba

def said_yes(call, before):
    return "yes" in [each.text for each in before.messages if each.role == "user"][-1]

MANDATE = eba.Mandate(
    effects=["cancel"],
    rules=[
        eba.Rule("yes", tools=["cancel"], allows=said_yes),
        eba.rules.look_up_first("cancel", using="get_booking", same="booking_id", name="look up"),
    ],
)
"""


def call(tool, result, /, **arguments):
    return audits.call(tool, arguments, result)


def cancelling(number, *, asks=True, looks=True, booking="open", **fields):
    """The agent cancels a booking. `booking` is what its look-up is told."""
    messages = user(f"Please drop my trip {number}.")
    messages += call("get_booking", booking, booking_id=f"B{number}") if looks else []
    messages += agent("Shall I?") + user("yes") if asks else []
    messages += call("cancel", "cancelled", booking_id=f"B{number}") + agent("It is done.")
    return {"messages": messages, **fields}


def saved(path, traces):
    path.write_text("".join(json.dumps(each) + "\n" for each in traces))
    return path


def mandate_in(folder, text=MANDATE, name="rules.py"):
    (folder / name).write_text(text)
    return folder / name
