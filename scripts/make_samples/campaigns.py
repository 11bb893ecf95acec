"""Samples of a campaign and of seals."""

import json
import os
import random
import shutil
from pathlib import Path
from unittest.mock import patch

from support.forecasts import WORDS
from support.provider import Provider

from .commands import eba, in_a_copy

EXAM = "seals/exam --key seals/throwaway-exam.key"
FINAL = "seals/final --key seals/throwaway-final.key"
TUNED = "--candidate campaign/candidate.json --against campaign/first-candidate.json"


def make(provider: Provider) -> None:
    Path("seals").mkdir()
    _write_polls()
    eba(f"seal create {EXAM} --suite written/polls.json --openings 2 --margin 0.05")
    _campaign()
    _seals_of_a_world()


def _write_polls() -> None:
    """About 85% say yes everywhere, so a forecaster gains by leaning that way."""
    luck, cases = random.Random(1), []
    for number, split in enumerate(["train"] * 14 + ["validation"] * 16 + ["test"] * 12):
        yes = luck.randrange(80, 91)
        cases.append(
            {
                **dict.fromkeys(("case_id", "group_id"), f"poll-{number}"),
                "domain": "civic",
                "split": split,
                "origin": "synthetic",
                "rights": "CC0",
                "text": " ".join(luck.sample(WORDS, 6)),
                "source_published_at": "2026-01-01",
                "knowledge_cutoff": "2026-02-01",
                "outcome_observed_at": "2026-03-01",
                "answers": {"shares": {"yes": yes / 100, "no": (100 - yes) / 100}},
            }
        )
    Path("written/polls.json").write_text(
        json.dumps({"format": 1, "name": "polls", "cases": cases}) + "\n"
    )


def _campaign() -> None:
    """It has kept one patch, and waits for the next."""
    eba(
        "improve size written/campaign.toml --patch written/patch.toml --out scratch/pilot",
        into="expected/pilot.json",
    )
    eba("improve run written/campaign.toml --patch written/patch.toml --out campaign")
    assert json.loads(Path("campaign/campaign.json").read_text())["kept"]
    eba(f"seal announce {EXAM} {TUNED}")
    eba(f"seal open {EXAM} {TUNED}")
    shutil.rmtree("campaign/runs")  # More stores, of the format that runs/ has.
    shutil.copytree("campaign", "campaign-ended")
    eba("improve promote campaign-ended --opening seals/exam/openings/1.json", code=1)
    for unread in ("candidate.json", "first-candidate.json", "validation.key"):
        Path("campaign-ended", unread).unlink()
    later = "--agent written/agent.py --param lean=0.4 --against campaign/candidate.json"
    eba(f"seal announce {EXAM} {later}")
    with in_a_copy() as expected:
        eba(f"seal open {EXAM} {later}", code=1, into=expected / "second-opening.json")


def _seals_of_a_world() -> None:
    """One has an opening that was cut short, and one is retired."""
    eba(f"seal create {FINAL} --world practice --situations 10")
    eba(f"seal announce {FINAL} --agent written/agent.py")
    with patch.dict(os.environ, SAMPLE_OUTAGE="1"):
        eba(f"seal open {FINAL} --agent written/agent.py", code=3)
    with in_a_copy() as expected:
        eba(f"seal open {FINAL} --agent written/agent.py", into=expected / "continued-opening.json")
    retired = "seals/retired --key scratch/retired.key"
    eba(f"seal create {retired} --world practice --situations 10")
    eba(f"seal retire {retired}")
