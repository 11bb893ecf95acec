"""Made-up conversations at a booking desk, and a mandate for them."""

import json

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


def user(text):
    return [{"role": "user", "content": text}]


def agent(text):
    return [{"role": "assistant", "content": text}]


def call(tool, result, /, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    sent = {
        "role": "assistant",
        "tool_calls": [{"id": "c", "type": "function", "function": function}],
    }
    told = [] if result is None else [{"role": "tool", "tool_call_id": "c", "content": result}]
    return [sent, *told]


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
