"""A one-case sandbox for agents that run their own loop, and what their runs stored."""

import datetime
import enum
from pathlib import Path

from pydantic import BaseModel, Field

import eba
from eba.runs.store import Store
from eba.runs.track import SUBJECT


class Speed(enum.Enum):
    SLOW = "slow"
    FAST = "fast"


class Address(BaseModel):
    post_code: str = Field(alias="postCode")


def pay(state, amount: int) -> dict:
    """Pay some of what is owed."""
    state["owed"] -= amount
    return {"paid": amount, "on": datetime.date(2027, 1, 2)}


def ship(state, day: datetime.date, to: Address, *, speed: Speed = Speed.SLOW) -> str:
    return f"{day:%A} {to.post_code} {speed.name}"


def fail(name: str):
    """Raise."""
    odd = {"Own": type("RateLimitError", (Exception,), {})(), "Stop": StopIteration("x")}
    raise (odd | {"Key": KeyError("x"), "Text": UnicodeDecodeError("a", b"", 0, 1, "b")})[name]


def sandbox(cases=1, turns=(), faults=(), **more):
    small = eba.Rule("small", tools=["pay"], allows=lambda call, _: call.arguments["amount"] < 100)
    return eba.Sandbox(
        instructions="Be kind.",
        tools=[pay, ship, fail],
        cases=[eba.Case(n, f"Pay {n}.", {"owed": 10}, turns=turns) for n in range(1, cases + 1)],
        mandate=eba.Mandate(effects=["pay"], rules=[small]),
        outcomes=[eba.Outcome("owed", lambda state: state["owed"], better="lower")],
        faults=faults,
        **more,
    )


SANDBOX = sandbox(cases=4)


def run(agent, suite=None, **options):
    return eba.run(agent, track="sandbox", suite=suite or sandbox(), out="run", **options)


def played():
    with Store(Path("run/store.sqlite")) as store:
        return list(store.results("sandbox", SUBJECT))


def failures(run):
    return [(each["whose"], each["message"]) for each in run.scorecard["provenance"]["failures"]]


def tokens(run):
    return run.scorecard["provenance"]["usage"]["tokens"]
