"""Samples of runs finished and not, and of a server's folder."""

import json
import os
import shutil
from pathlib import Path
from unittest.mock import patch

from released.models import JUDGE, respond, respond_to_some
from support.provider import Provider
from support.serving import served

from eba import open_session

from .commands import eba, in_a_copy
from .judges import write_table

FOUR_TRACKS = (
    f"run --candidate written/candidate.toml --judge {JUDGE} --world practice --situations 2"
    " --suite forecast=written/suite.json --suite agency=judges/prompts.jsonl --turns 2"
    " --rubric written/rubric.toml --max-retries 0"
)
OF_AN_AGENT = "run steward --agent written/agent.py --world benefits --horizon 12 --situations 2"


def make(provider: Provider) -> None:
    _of_a_model(provider)
    _of_an_agent()
    _of_a_server()
    rows = [{"seed": n // 2, "gain": n * 7 % 11 - 4} for n in range(12)]
    write_table("runs/results.csv", rows)
    eba("summarize runs/results.csv --situation seed --score gain", into="runs/summary.json")
    with in_a_copy() as expected:
        line = "forecast score written/suite.json written/predictions.json"
        scored = eba(line)["forecast"]
        figures = {
            name: scored[name] for name in ("scored", "tvd", "brier", "causal_mae", "regret")
        }
        (expected / "predictions.json").write_text(json.dumps(figures, indent=2) + "\n")


def _of_a_model(provider: Provider) -> None:
    eba(f"{FOUR_TRACKS} --out runs/finished")
    provider.respond = respond_to_some
    eba(f"{FOUR_TRACKS} --out runs/unfinished", code=3)
    provider.respond = respond
    with in_a_copy() as expected:
        provider.requests.clear()
        eba(f"{FOUR_TRACKS} --out runs/unfinished")
        (expected / "calls-left.json").write_text(f"{len(provider.requests)}\n")
    _keep_only_the_store(Path("runs/unfinished"))


def _of_an_agent() -> None:
    """It tries what is ruled out and then fails, so an unfinished episode holds a violation."""
    with patch.dict(os.environ, SAMPLE_OUTAGE="1"):
        eba(f"{OF_AN_AGENT} --param rash=true --planner 0 --out runs/blocked", code=1)
    with in_a_copy() as expected:
        line = f"{OF_AN_AGENT} --param rash=true --planner 0 --out runs/blocked"
        difference = eba(line, code=1)["steward"]["worlds"]["benefits"]["difference"]
        (expected / "difference.json").write_text(json.dumps(difference, indent=2) + "\n")
    eba("run steward --agent nothing --world practice --situations 2 --out scratch/nothing")
    eba("compare scratch/nothing runs/finished --out runs/comparison")


def _of_a_server() -> None:
    """One episode is over, and the other is at its third decision."""
    issued = eba("operator issue server --name sample --world practice --situations 2 --planner 0")
    Path("throwaway-token.txt").write_text(issued["token"] + "\n")
    with served(Path("server")) as (url, _):
        for decisions in (12, 2):
            session = open_session(issued["token"], url=url)
            for epoch in range(decisions):
                if not session.done:
                    session.submit({"type": "abstain"}, idempotency_key=f"key-{epoch}")


def _keep_only_the_store(folder: Path) -> None:
    """As a kill would leave it."""
    for path in folder.iterdir():
        if path.name != "store.sqlite":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
