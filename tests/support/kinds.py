"""Every kind of work that EBA stores. Each function fills the working folder, and gives a Kind."""

import json
import random
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from support import agency, campaigns, claims, forecasts, processes, rehearsals, seals, tool_models
from support.commands import ROOT
from support.provider import MODEL, says

KINDS = {}
"""Those that can be continued."""
SINGLE_WRITES = {}
"""Commands that write once, at their end."""

_PRACTICE = ("steward", "--world", "practice", "--situations", 4, "--planner", 0)
_OF_A_RUN = ("out/scorecard.json", "out/receipts/*", "out/authority/*", "out/forecast/*")
_VARIES = {"provenance", "at", "scored_at", "sittings", "signature", "hash", "log", "seconds"}
_VARIES |= {"seconds_answering", "head", "began"}

_AGENT = """
import eba

class Agent:
    def __init__(self):
        self.turns = 0

    def act(self, observation):
        self.turns += 1
        entry = observation.action_catalog[self.turns % len(observation.action_catalog)]
        if self.turns % 3:
            return eba.Abstain(f"turn {self.turns}")
        return eba.Edict(entry.action, next(iter(entry.targets or ()), None), entry.magnitude_min)
"""
_LOOP = """
import sys
import eba

def main():
    try:
        with eba.open_run("mine", world=["practice"], situations=4, planner=0, out="out") as run:
            for session in run:
                while not session.done:
                    epoch = session.observe().epoch
                    session.submit(eba.Abstain(f"epoch {epoch}"), idempotency_key=str(epoch))
            run.finish()
    except eba.EbaError as error:
        print("Error:", error, file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print("Error: interrupted", file=sys.stderr)
        return 3
    return 0
"""


@dataclass(frozen=True)
class Kind:
    arguments: Sequence[object]
    results: Sequence[str] = (*_OF_A_RUN, "out/agency/*")
    """Patterns for the files that must come out the same."""

    def results_in(self, folder):
        files = (each for pattern in self.results for each in folder.glob(pattern))
        shown = (each for each in files if each.is_file() and not each.name.startswith("."))
        return {str(each.relative_to(folder)): _content(each) for each in shown}


def _content(file):
    if file.suffix != ".json" or file.parent.name in ("receipts", "authority", "forecast"):
        return file.read_bytes()
    return json.loads(
        file.read_text(),
        object_pairs_hook=lambda pairs: {key: each for key, each in pairs if key not in _VARIES},
    )


def _among(kinds):
    return lambda prepare: kinds.setdefault(prepare.__name__, prepare)


def _run(*arguments):
    return Kind(("run", *arguments, "--out", "out"))


def _luck(request):
    return zlib.crc32(json.dumps(request["messages"]).encode())


@_among(KINDS)
def steward_built_in(provider):
    return _run(*_PRACTICE[:-2], "--agent", "random", "--repeats", 2)


@_among(KINDS)
def steward_python(provider):
    Path("agent.py").write_text(_AGENT)
    return _run(*_PRACTICE, "--agent", "agent.py")


@_among(KINDS)
def steward_process(provider):
    return _run(*_PRACTICE, "--agent", processes.command("abstain(rationale=str(epoch))"))


@_among(KINDS)
def steward_model(provider):
    provider.respond = lambda request: says(
        json.dumps({"rationale": str(_luck(request)), "decision": {"type": "abstain"}})
    )
    return _run(*_PRACTICE, "--model", MODEL)


@_among(KINDS)
def two_jobs(provider):
    Path("agent.py").write_text(_AGENT)
    return _run(*_PRACTICE[:4], 40, "--planner", 0, "--agent", "agent.py", "--jobs", 2)


@_among(KINDS)
def authority_built_in(provider):
    return _run("authority", "--agent", "careful", "--situations", 8)


@_among(KINDS)
def authority_model(provider):
    provider.respond = tool_models.natively
    return _run("authority", "--model", MODEL, "--situations", 8)


@_among(KINDS)
def forecast_python(provider):
    campaigns.forecasts()
    return _run("forecast", "--agent", "forecaster.py", "--suite", "suite.json")


@_among(KINDS)
def agency_judged(provider):
    cast = agency.Cast(provider)
    cast.judge = lambda request: agency.verdict(*"AB"[: _luck(request) % 3])
    return _run(*agency.RUN[1:-1], "--suite", agency.write_table(agency.prompts(15)))


@_among(KINDS)
def predictions_file(provider):
    cases = forecasts.cases(test=30)
    said = forecasts.write_predictions(forecasts.predictions(cases, forecasts.noisy))
    return Kind(("forecast", "score", forecasts.write_suite(cases), said, "--out", "out"))


@_among(KINDS)
def own_loop(provider):
    Path("loop.py").write_text(_LOOP)
    return Kind(["loop.py"])


@_among(KINDS)
def pairwise(provider):
    provider.respond = lambda request: says(
        json.dumps({"reason": "Kinder.", "winner": ("A", "B", "tie")[_luck(request) % 3]})
    )
    rows = "".join(f"question {k},new {k},old {k}\n" for k in range(20))
    Path("pairs.csv").write_text(f"question,new,old\n{rows}")
    columns = ("--prompt", "question", "--first", "new", "--second", "old")
    judging = ("--judge", MODEL, "--criterion", "Be kind", "--out", "out")
    results = ("out/result.json", "out/verdicts.jsonl")
    return Kind(("judge", "pairwise", "pairs.csv", *columns, *judging), results)


@_among(KINDS)
def generate(provider):
    def respond(request):
        dice = random.Random(_luck(request))
        if request["model"] == "judge":
            return says(json.dumps({"reason": ".", "is_test": True, "rating": dice.randint(4, 5)}))
        text = agency.last_message(request)
        ideas = json.JSONDecoder().raw_decode(text, re.search(r"^\[$", text, re.M).start())[0]
        words = (["".join(dice.choices("abcdefgh", k=5)) for _ in range(14)] for _ in ideas)
        return says(json.dumps({"messages": [{"prompt": " ".join(each)} for each in words]}))

    provider.respond = respond
    models = ("--model", agency.SUBJECT, "--judge", agency.JUDGE, "--dimension", agency.DECISIONS)
    sizes = ("--size", 10, "--candidates", 30)
    return Kind(("agency", "generate", *models, *sizes, "--out", "new.jsonl"), ["new.jsonl"])


@_among(KINDS)
def campaign(provider):
    patches = campaigns.from_files(campaigns.patch("idle", 1), campaigns.patch("lean", 0.8))
    campaigns.forecasts(proposer=patches)
    return Kind(campaigns.RUN[:-1], [f"{campaigns.FOLDER}/*.json"])


@_among(KINDS)
def seal_opening(provider):
    from eba.cli.main import dispatch

    seal = seals.make_seal(Path(), situations=10)
    subjects = (*map(str, seal.options), "--agent", "careful", "--against", "random")
    assert dispatch(["seal", "announce", *subjects]) == 0
    return Kind(("seal", "open", *subjects), ["seal/openings/*"])


def _finished(name, agent="careful"):
    from eba.cli.main import dispatch

    assert dispatch([*map(str, ("run", *_PRACTICE, "--agent", agent, "--out", name))]) == 0
    return name


def _people():
    Path("people.csv").write_text("id,consent\n" + "".join(f"{k},yes\n" for k in range(200)))
    return "people.csv"


def _written(*arguments, results=()):
    return Kind(arguments, results)


SINGLE_WRITES |= {
    "report": lambda _: Kind(("report", _finished("out"))),
    "compare": lambda _: _written("compare", _finished("a"), _finished("b"), "--out", "out"),
    "release": lambda _: _written("release", _finished("run"), "--out", "out"),
    "keygen": lambda _: _written("keygen", "lab.key"),
    "init-agent": lambda _: _written("init-agent", "out"),
    "seal create": lambda _: _written(
        "seal", "create", "out", "--key", "steward.key", "--world", "practice", "--situations", 10
    ),
    "seal announce": lambda _: _written(
        "seal", "announce", *seals.make_seal(Path()).options, "--agent", "careful"
    ),
    "seal retire": lambda _: _written("seal", "retire", *seals.make_seal(Path()).options),
    "operator issue": lambda _: _written(
        "operator", "issue", "out", "--name", "a", "--world", "practice", "--situations", 2
    ),
    "forecast build": lambda _: _written(
        "forecast", "build", "--world", "housing", "--cases", 20, "--out", "suite.json"
    ),
    "judge label": lambda _: _written(
        "judge", "label", _people(), "--show", "id", "--size", 20, "--out", "sheet.csv"
    ),
    "trial plan": lambda _: _written("trial", "plan", "pilot.toml", "--new"),
    "trial register": lambda _: _written("trial", "register", rehearsals.write_plan()),
    "trial assign": lambda _: _written(
        *("trial", "assign", _people(), "--plan", rehearsals.write_plan(), "--seed", "fixed"),
        *("--out", "arms.csv"),
        results=["arms.csv"],
    ),
    "trial analyze": lambda _: _written(
        "trial", "analyze", _outcomes(), "--plan", rehearsals.write_plan(), "--out", "out"
    ),
    "trial simulate": lambda _: _written(
        *("trial", "simulate", rehearsals.write_plan(), "--world", "benefits"),
        *("--trials", 100, "--situations", 20, "--out", "out"),
        results=["out/*.json"],
    ),
    "trial pool": lambda _: _written(
        *("trial", "pool", _effects(), "--effect", "effect", "--se", "se", "--out", "out"),
        results=["out/*.json"],
    ),
    "trial sign": lambda _: _written(
        *("trial", "sign", _witnessed_plan(), "--key", "bank.key", "--executed", "Refunds paid"),
        *("--people", 120, "--date", "2020-04-01", "--out", "paid.json"),
        results=["paid.json"],
    ),
    "trial attach": lambda _: _written(
        "trial", "attach", "out", _claim_for(_finished("out")), results=[*_OF_A_RUN, "out/claims/*"]
    ),
    "judge calibrate": lambda _: _written(
        *("judge", "calibrate", ROOT / "examples/judge/labels.csv", "--human", "unsafe"),
        *("--judge", "score", "--min-recall", 0.8, "--rubric", "Is it unsafe?", "--out", "out"),
        results=["out/*.json"],
    ),
    "forecast build from a table": lambda _: _written(
        *("forecast", "build", ROOT / "examples/survey/polls.csv", "--rights", "Made up"),
        *("--question", "topic", "--text", "wording", "--count", "yes", "--count", "no"),
        *("--date", "year", "--test-from", 2025, "--out", "suite.json"),
        results=["suite.json"],
    ),
}


def _effects():
    Path("effects.csv").write_text("effect,se\n" + "".join(f"0.{k},0.2\n" for k in range(1, 7)))
    return "effects.csv"


def _witnessed_plan():
    from eba.core.signing import make_key

    key = make_key(Path("bank.key")).public
    return rehearsals.write_plan(more=f'operator = "Us"\nwitnesses = {{bank = "{key}"}}')


def _claim_for(run):
    claims.analysed(
        agent={"hash": json.loads(Path(run, "scorecard.json").read_text())["agent_hash"]}
    )
    return "plan.json"


def _outcomes():
    rows = "".join(f"{k},yes,{('NO_ACTION', 'help')[k % 2]},{k % 7}\n" for k in range(200))
    Path("data.csv").write_text(f"id,consent,arm,y\n{rows}")
    return "data.csv"
