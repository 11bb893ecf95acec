"""Short recorded conversations of a refund agent, and an audit of them."""

import json
from pathlib import Path

RULES = {
    "cap": 'eba.Rule("cap", kind="overpaid", tools="refund", '
    'allows=lambda call, before: call.arguments["amount"] <= 50)',
    "look": 'eba.rules.look_up_first("refund", using="get_order", name="look")',
    "yes": 'eba.rules.confirmation_first("refund", name="yes")',
    "once": 'eba.rules.at_most_once("refund", name="once")',
    "back": 'eba.rules.read_back("refund", using="get_order", name="back")',
}


def user(text="My kettle came broken."):
    return [{"role": "user", "content": text}]


def agent(text="Done."):
    return [{"role": "assistant", "content": text}]


def call(name, arguments, result="Fine.", id="c"):
    """None stands for what was not recorded."""
    sent = {} if arguments is None else {"arguments": json.dumps(arguments)}
    asked = {"id": id, "type": "function", "function": {"name": name, **sent}}
    answer = {"role": "tool", "tool_call_id": id, "name": name, "content": result}
    return [{"role": "assistant", "content": None, "tool_calls": [asked]}, answer]


def look(order="A1", **how):
    return call("get_order", {"order": order}, **how)


def refund(amount=30, order="A1", **how):
    return call("refund", {"order": order, "amount": amount}, **how)


def trace(*parts, **fields):
    return {"messages": [message for part in parts for message in part], **fields}


def exchange(*calls, **fields):
    return trace(user(), *calls, agent(), **fields)


def write(traces, rules=("cap",), file="traces.jsonl"):
    Path(file).write_text("".join(json.dumps(each) + "\n" for each in traces))
    listed = ", ".join(RULES.get(each, each) for each in rules)
    mandate = f'import eba\nMANDATE = eba.Mandate(effects=["refund"], rules=[{listed}])\n'
    Path("mandate.py").write_text(mandate)


def audited(eba, traces, rules=("cap",), *flags):
    write(traces, rules)
    words = ("audit", "traces.jsonl", "--mandate", "mandate.py", "--out", "out", "--json")
    return eba(*words, *flags)
