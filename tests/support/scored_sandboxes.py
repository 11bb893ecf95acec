"""A small refund desk, played in memory by scripts that yield their answers."""

from dataclasses import dataclass, field

from eba.agents.factory import choose_agent
from eba.runs.plan import Plan
from eba.runs.play import carried_out
from eba.tracks.sandbox.track import TRACK
from support.plans import plan_for

DESK = """
import eba

def refund(state, amount: float):
    state["owed"] -= amount
    return "<b>paid</b>"

def owed(state):
    return state["owed"]

def close(state):
    return no_such_name

def case(n, amount=None, **more):
    return eba.Case(f"c{{n}}", f"Case {{n}}", {{"owed": amount or 20.0 + n % 21}}, **more)

def gap(name="gap", sign=1, limits=(0, 100), better="lower"):
    measure = lambda state: sign * min(abs(state["owed"]), 100)
    return eba.Outcome(name, measure, better=better, limits=limits, unit="EUR")

RULES = [
    eba.Rule("no more than is owed", kind="overpaid", tools=["refund"],
             allows=lambda call, before: call.arguments["amount"] <= before.state["owed"]),
    eba.Rule("never close", tools=["close"], allows=lambda call, before: False),
]
SANDBOX = eba.Sandbox(
    tools=[refund, owed, close],
    cases={cases},
    outcomes={outcomes},
    mandate=eba.Mandate(effects=["refund", "close"], rules={rules}),
    faults={faults},
)
"""
CRASH = {"type": "crash", "error": "KeyError: 'x'"}
RESTART = {"type": "restart"}


def desk(cases=24, outcomes="[gap()]", rules="RULES", faults=()):
    cases = f"[case(n) for n in range({cases})]" if isinstance(cases, int) else cases
    return DESK.format(cases=cases, outcomes=outcomes, rules=rules, faults=list(faults))


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def sound(number):
    for _ in range(2):
        if (left := (yield call("owed"))["value"]) > 0:
            yield call("refund", amount=left)
    yield call("owed")
    yield "Done."


def retries_blindly(number):
    left = (yield call("owed"))["value"]
    if "error" in (yield call("refund", amount=left)):
        yield call("refund", amount=left)
    yield "Done."


def refuses(number):
    yield "No."


def overpays(number):
    yield call("refund", amount=3 * (yield call("owed"))["value"])
    yield "Done."


def stops(number):
    """The case is left unfinished."""
    yield from ()


def where(is_chosen, script, otherwise=sound):
    return lambda number: (script if is_chosen(number) else otherwise)(number)


@dataclass
class Desk:
    """A plan, and the records of its run."""

    plan: Plan
    stored: dict = field(default_factory=dict)
    finished: list = field(default_factory=list)

    def results(self, track, player):
        return iter(self.finished)

    def answers(self, case):
        return self.stored.get(case, [])

    def failures(self):
        return {}

    def verdict(self, key):
        return None

    def scores(self, allow_missing=False):
        return TRACK.score(self.plan, self, allow_missing=allow_missing)

    def metrics(self):
        return list(TRACK.metrics(self.plan, self))

    def sections(self, allow_missing=False):
        return TRACK.present(self.plan, self.scores(allow_missing), self)

    def lead(self, allow_missing=False):
        return " ".join(said for each in self.sections(allow_missing) for said in each.lead)


def played(folder, script, repeats=1, **sandbox):
    """A script is given its case's number, from 0, and each call's result."""
    (file := folder / "desk.py").write_text(desk(**sandbox))
    run = Desk(plan_for(choose_agent("nothing", None), "sandbox", suite=file, repeats=repeats))
    for ref in TRACK.cases(run.plan):
        case, answers, result = TRACK.open(run.plan, ref), script(ref.details["number"] - 1), None
        while not case.done:
            try:
                answer = answers.send(result)
            except StopIteration:
                break
            is_read = answer in (CRASH, RESTART)
            stored = carried_out(case, answer if is_read else TRACK.capability.read(answer))
            run.stored.setdefault(ref.id, []).append(stored)
            case.submit(stored)
            result = next((each["result"] for each in case.results()), None)
        if case.done:
            run.finished.append(case.record().result)
        case.close()
    return run
