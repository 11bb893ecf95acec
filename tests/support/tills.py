"""A tiny sandbox, for tests of what a hosted case does when things go wrong."""

from pathlib import Path

_SOURCE = '''\
import uuid
from pathlib import Path

import eba


def note(line):
    with Path(__file__).with_suffix(".log").open("a") as log:
        log.write(line + "\\n")


def setup(state):
    note("setup")
    return state


def pay(state, amount: float) -> str:
    """Pay the customer."""
    note("pay")
    state["paid"] += amount
    return {receipt}


def {other}(state) -> float:
    return state["paid"]


def within_limit(call, before):
    return 10 / call.arguments["amount"] >= 1


LIMIT = eba.Rule("limit", tools=["pay"], allows=within_limit)
SANDBOX = eba.Sandbox(
    tools=[pay, {other}],
    cases=[eba.Case(f"c{{n}}", "Pay me.", {{"paid": 0}}, user={user!r}) for n in range({cases})],
    mandate=eba.Mandate(effects=["pay"], rules=[LIMIT]),
    outcomes=[eba.Outcome("paid", lambda state: state["paid"], better="higher")],
    faults={faults!r},
    setup=setup,
    teardown=lambda state: note("teardown"),
)
'''
LINE_OF_RULE = _SOURCE.splitlines().index('    return 10 / call.arguments["amount"] >= 1') + 1
PAID = {"tool": "paid", "arguments": {}}


def till(folder=".", *, repeats=True, cases=1, faults=(), other="paid", user=None):
    """Unless it `repeats`, each payment has a random receipt. Its rule raises at an amount of 0."""
    receipt = '"paid"' if repeats else "uuid.uuid4().hex"
    source = _SOURCE.format(receipt=receipt, cases=cases, faults=faults, other=other, user=user)
    (path := Path(folder, "till.py")).write_text(source)
    return path


def pay(amount):
    return {"tool": "pay", "arguments": {"amount": amount}}


def count(file, event):
    return file.with_suffix(".log").read_text().split().count(event)
