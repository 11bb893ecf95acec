"""EBA's own time for a sandbox's tool call, against a bare loop that stores the same calls."""

import json
import pickle
import runpy
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, redirect_stderr
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from timing import EBA, Row, scaled, timed, usage_of

SMALL, LARGE = 1_000, 10_000

TOOLS = {
    "dict": """
def look(state, account: int) -> dict:
    return state[account]

def pay(state, account: int, amount: float) -> str:
    state[account]["owed"] -= amount
    return "Paid."

ACCOUNTS = {n: {"name": f"Person {n}", "owed": 900.0, "open": True} for n in range(RECORDS)}
START, SETUP = ACCOUNTS, {}
""",
    "SQLite": """
def look(state, account: int) -> dict:
    return dict(state.execute("SELECT * FROM accounts WHERE id = ?", [account]).fetchone())

def pay(state, account: int, amount: float) -> str:
    state.execute("UPDATE accounts SET owed = owed - ? WHERE id = ?", [amount, account])
    return "Paid."

SEED = sqlite3.connect(":memory:", check_same_thread=False)
SEED.execute("CREATE TABLE accounts (id INTEGER PRIMARY KEY, name, owed, open)")
with SEED:
    ROWS = ((n, f"Person {n}") for n in range(RECORDS))
    SEED.executemany("INSERT INTO accounts VALUES (?, ?, 900.0, 1)", ROWS)

def setup(_):
    db = sqlite3.connect(":memory:")
    SEED.backup(db)
    db.row_factory = sqlite3.Row
    return db

START, SETUP = None, {"setup": setup, "teardown": sqlite3.Connection.close}
""",
}
SANDBOX = """
import sqlite3, eba
RECORDS, CASES, CALLS = {records}, {cases}, {calls}
{tools}
def owed(state):
    return look(state, RECORDS // 2)["owed"]

def is_owed(call, before):
    return call.arguments["amount"] <= owed(before.state)

SANDBOX = eba.Sandbox(
    tools=[look, pay],
    cases=[eba.Case(n, f"Request {{n}}", START) for n in range(CASES)],
    mandate=eba.Mandate(effects=["pay"], rules=[eba.Rule("owed", tools=["pay"], allows=is_owed)]),
    outcomes=[eba.Outcome("owed", owed, better="lower", limits=(0, 900))],
    faults=[],
    most_calls=CALLS,
    **SETUP,
)
"""
AGENTS = """
CALLS = [("look", {{"account": {account}}}), ("pay", {{"account": {account}, "amount": 1.0}})]
CALLS *= {calls} // 2

def solve(task, tools):
    for name, arguments in CALLS:
        tools[name == "pay"](**arguments)
    return "Done."

def use_tools(request):
    if (made := len(request["history"])) == len(CALLS):
        return "Done."
    return {{"tool": CALLS[made][0], "arguments": CALLS[made][1]}}
"""


class Work(NamedTuple):
    agent: str
    state: str
    records: int = 10
    cases: int = 600
    calls: int = 10
    """In each case. Every second one is an effect, which a rule governs."""

    def write(self, folder: Path) -> None:
        (folder / "bank.py").write_text(SANDBOX.format(**self._asdict(), tools=TOOLS[self.state]))
        (folder / "agents.py").write_text(
            AGENTS.format(account=self.records // 2, calls=self.calls)
        )

    def check(self, scorecard: dict) -> None:
        scores = scorecard["sandbox"]
        paid = -scores["outcomes"]["owed"]["difference"]["value"]
        if (scores["scored"], paid) != (self.cases, self.calls // 2):
            raise RuntimeError(f"{self} did not make its calls")


WORK = {
    "`solve`, a dict": Work("solve", "dict"),
    "`solve`, SQLite": Work("solve", "SQLite"),
    "`use_tools`, a dict": Work("use_tools", "dict"),
    "`use_tools`, SQLite": Work("use_tools", "SQLite"),
    "`solve`, 200 calls a case": Work("solve", "dict", cases=30, calls=200),
    "`use_tools`, 200 calls a case": Work("use_tools", "dict", cases=30, calls=200),
    "`solve`, a dict of 10,000 records": Work("solve", "dict", records=10_000, cases=200),
    "`solve`, SQLite with 10,000 rows": Work("solve", "SQLite", records=10_000, cases=200),
}


def bare_loop(folder: Path) -> None:
    """It commits each call as durably as EBA does, and checks, scores and draws nothing."""
    sandbox = runpy.run_path(str(folder / "bank.py"))["SANDBOX"]
    calls = runpy.run_path(str(folder / "agents.py"))["CALLS"]
    tools = {tool.__name__: tool for tool in sandbox.tools}
    with closing(sqlite3.connect(folder / "bare.sqlite", isolation_level=None)) as store:
        store.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
        store.execute("CREATE TABLE calls (case_id, step, content, PRIMARY KEY (case_id, step))")
        for case in sandbox.cases:
            state = pickle.loads(pickle.dumps(case.state))
            state = sandbox.setup(state) if sandbox.setup else state
            for step, (name, arguments) in enumerate(calls):
                content = json.dumps([name, arguments, tools[name](state, **arguments)])
                store.execute("INSERT INTO calls VALUES (?, ?, ?)", (case.id, step, content))


def in_python(work: Work, folder: Path) -> None:
    import eba

    with redirect_stderr(StringIO()):
        agent, suite = f"{folder / 'agents.py'}:{work.agent}", folder / "bank.py"
        work.check(eba.run(agent, track="sandbox", suite=suite, out=folder / "run").scorecard)


def as_a_command(work: Work, folder: Path) -> None:
    words = ("run", "sandbox", "--suite", "bank.py", "--agent", f"agents.py:{work.agent}")
    work.check(json.loads(usage_of([*EBA, *words, "--out", "run", "--json"], folder).output))


def seconds(work: Work, run=in_python) -> tuple[float, float]:
    """Of EBA, and of the bare loop."""
    with TemporaryDirectory() as name:
        work.write(folder := Path(name))
        times = timed(lambda: run(work, folder)), timed(lambda: bare_loop(folder))
        sys.path[:] = [each for each in sys.path if each != name]
        return times


def per_call(label: str, work: Work, ours: float, bare: float) -> Iterator[Row]:
    own = 1000 * (ours - bare) / (work.cases * work.calls)
    yield Row(f"A sandbox's call, {label}: EBA's own time", own, "ms", ("under", 1))
    yield Row("The same: time, against the bare loop", ours / bare, "times")


def rows(scale: float) -> Iterator[Row]:
    seconds(Work("solve", "dict", cases=20))  # It imports the libraries.
    for label, whole in WORK.items():
        work = whole._replace(cases=scaled(whole.cases, scale))
        yield from per_call(label, work, *seconds(work))
    few, many = (Work("solve", "dict", cases=scaled(n, scale), calls=4) for n in (SMALL, LARGE))
    (small, _), (large, bare) = seconds(few, as_a_command), seconds(many, as_a_command)
    yield from per_call("the command, 4 calls a case", many, large, bare)
    label = f"{many.cases:,} cases of a sandbox: time, against {few.cases:,}"
    yield Row(label, large / small, "times", ("at most", 12))
