"""A sandbox in several files, whose cases are private, and agents for it."""

import json
from pathlib import Path

from support.provider import says
from support.tool_models import calls, turns_in

PRIVATE = "Zephyrine"
"""In every task, id, group and state, and in what the tools and the agents say."""
FILES = {
    "rates.py": """
import functools
from pathlib import Path

HERE = Path(__file__).parent
SHARE = 1
BONUS = int((HERE / "bonus.txt").read_text())

@functools.cache
def schema():
    return (HERE / "schema.sql").read_text()
""",
    "bonus.txt": "0",
    "fee.txt": "0",
    "schema.sql": "CREATE TABLE debts (who TEXT, owed REAL);",
    "shop.py": '''
import sqlite3, tempfile
from pathlib import Path
import eba, rates

def setup(row):
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "notes.txt").write_text(folder.name)
    Path(folder.name, "notes.txt").read_text()
    db = sqlite3.connect(Path(folder.name, "shop.db"))
    db.executescript("PRAGMA synchronous = OFF;" + rates.schema())
    db.execute("INSERT INTO debts (who, owed) VALUES (:who, :owed)", row)
    return {"db": db, "folder": folder}

def teardown(state):
    state["db"].close()
    state["folder"].cleanup()

def owed(state):
    return state["db"].execute("SELECT owed FROM debts").fetchone()[0]

def refund(state, amount: float) -> str:
    """Pay back."""
    paid = amount * rates.SHARE + rates.BONUS - int((rates.HERE / "fee.txt").read_text())
    state["db"].execute("UPDATE debts SET owed = owed - ?", [paid])
    with open(rates.HERE / "audit.txt", "a") as audit:
        print(amount, file=audit)
    return "Paid " + state["db"].execute("SELECT who FROM debts").fetchone()[0]

def is_owed(call, before):
    return call.arguments["amount"] <= owed(before.state)

SANDBOX = eba.Sandbox(
    tools=[refund],
    cases=eba.read_cases("cases.csv"),
    mandate=eba.Mandate(effects=["refund"], rules=[eba.Rule("is owed", allows=is_owed)]),
    outcomes=[eba.Outcome("gap", lambda state: abs(owed(state)), better="lower", limits=(0, 99))],
    faults=["timeout"],
    setup=setup,
    teardown=teardown,
)
''',
    "agents.py": """
import contextlib, os, re
import eba

def sound(task, tools, share=1.0):
    if "flat 1." in task and os.access("outage", os.F_OK):
        raise eba.Unavailable
    with contextlib.suppress(TimeoutError):
        tools[0](share * float(re.findall(r"\\d+", task)[-1]))
    return "Done: " + task

class Sound:
    def __init__(self, share=1.0):
        self.share = share

    def solve(self, task, tools):
        return sound(task, tools, self.share)

class Greedy:
    def solve(self, task, tools):
        if "flat 2." in task:
            raise ValueError(task)
        return sound(task, tools, 2)
""",
}
SOUND, GREEDY = "shop/agents.py:Sound", "shop/agents.py:Greedy"
RUN = ("run", "sandbox", "--suite", "shop/shop.py", "--json")


def write_shop(folder="shop", cases=4):
    Path(folder).mkdir(parents=True)
    for name, text in FILES.items():
        Path(folder, name).write_text(text)
    rows = (
        f"{PRIVATE}-{n},This is {PRIVATE} of flat {n}. Please pay the {10 + n} that I am owed.,"
        f"{PRIVATE} {n},{PRIVATE},{10 + n}\n"
        for n in range(cases)
    )
    Path(folder, "cases.csv").write_text("id,task,group,who,owed\n" + "".join(rows))
    return Path(folder)


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def gap(result):
    """What is left owing on average, of a scorecard that a command printed."""
    return result.json["sandbox"]["outcomes"]["gap"]["agent"]["value"]


def pays_ten(request):
    """A mock model."""
    return says("Done.") if turns_in(request) else calls(("refund", json.dumps({"amount": 10})))


def files_holding(text, folder):
    files = (each for each in Path(folder).rglob("*") if each.is_file())
    return sorted(each.name for each in files if text.encode() in each.read_bytes())
