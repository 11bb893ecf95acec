"""Samples of a trial: its registration, assignment, witness, claim and rehearsal."""

import csv
import json
import random
import shutil
from pathlib import Path

from support.provider import Provider

from .commands import eba, in_a_copy
from .judges import write_table

PLAN = "trial/plan.toml"
FIRST_WAVE, EVERYONE = 24, 32


def make(provider: Provider) -> None:
    _register()
    _assign()
    _analyse()
    eba(
        f"trial simulate {PLAN} --world benefits --trials 20 --situations 4 --out scratch/rehearsal"
    )
    shutil.copy("scratch/rehearsal/rehearsal.json", "trial")


def _register() -> None:
    Path("trial").mkdir()
    plan = Path("written/plan.toml").rename(PLAN)
    known = {
        "AGENT": json.loads(Path("runs/finished/scorecard.json").read_text())["agent_hash"],
        "WITNESS": eba("keygen scratch/witness.key")["public_key"],
    }
    text = plan.read_text().format(**known)
    plan.write_text(text.replace("A made-up trial", "A draft"))
    eba(f"trial register {PLAN}")
    plan.write_text(text)
    eba(f"trial register {PLAN} --amend 'A better title'")
    eba(f"trial register {PLAN} --registry Made-up --id none --date 2025-01-01")


def _assign() -> None:
    people = [{"id": f"p{n}", "consent": "yes", "site": "ab"[n % 2]} for n in range(EVERYONE)]
    write_table("scratch/people.csv", people[:FIRST_WAVE])
    write_table("trial/people.csv", people)
    eba(f"trial assign scratch/people.csv --plan {PLAN} --out trial/arms.csv")
    with in_a_copy() as expected:
        eba(f"trial assign trial/people.csv --plan {PLAN} --out later.csv")
        shutil.copy("later.csv", expected / "second-wave.csv")


def _write_outcomes(path: str, seed: int) -> None:
    luck = random.Random(seed)
    with Path("trial/arms.csv").open(encoding="utf-8-sig") as file:
        rows = [
            {
                **{name: each[name] for name in ("id", "site", "arm")},
                "consent": "yes",
                "income": round(luck.gauss(1000 + 300 * (each["arm"] != "NO_ACTION"), 100)),
                "worry": luck.randrange(10),
                "minutes": luck.randrange(20, 40),
            }
            for each in csv.DictReader(file)
        ]
    write_table(path, rows)


def _analyse() -> None:
    _write_outcomes("trial/outcomes.csv", 1)
    eba(
        f"trial sign {PLAN} --key scratch/witness.key --executed 'Claims were filed' --people 12"
        " --date 2026-01-01 --out trial/witnessed.json"
    )
    eba(
        f"trial analyze trial/outcomes.csv --plan {PLAN} --assignment trial/arms.csv"
        " --receipt trial/witnessed.json --out trial/results"
    )
    eba("trial attach runs/finished trial/results/claim.json")
    _write_outcomes("scratch/elsewhere.csv", 2)
    other = Path(PLAN).read_text().replace("Nobody", "Nobody else")
    Path("scratch/plan.toml").write_text(other)
    eba("trial analyze scratch/elsewhere.csv --plan scratch/plan.toml --out trial/elsewhere")
    eba("trial pool trial/results/claim.json trial/elsewhere/claim.json --out trial/pooled")
