"""Remembers, beside the plan, each seed and what it assigned. It holds no ids."""

import secrets
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.hashing import digest
from eba.files.documents import read_json
from eba.files.validation import validated
from eba.files.writing import json_text, write_durably
from eba.trials.assignment.rows import person_columns
from eba.trials.plans.fields import Day, Part
from eba.trials.plans.plan import TrialPlan

Assigner = Literal["eba", "growthbook"]


class Wave(Part):
    day: Day
    file: str
    """The table as of this wave, from the plan's folder."""
    digest: str
    plan_hash: str


class Draw(Part):
    seed: str
    is_chosen: bool
    assigner: Assigner
    design: str
    waves: tuple[Wave, ...] = ()


class Ledger(Part):
    format: Literal[1] = 1
    draws: tuple[Draw, ...] = ()


def ledger_path(plan: Path) -> Path:
    return plan.with_name(f"{plan.stem}.assignment.json")


def read_ledger(plan: Path) -> Ledger:
    path = ledger_path(plan)
    if not path.exists():
        return Ledger()
    return validated(Ledger, read_json(path), path, "Restore it from a copy.")


def with_draw(ledger: Ledger, draw: Draw) -> Ledger:
    return Ledger(draws=tuple({each.seed: each for each in (*ledger.draws, draw)}.values()))


def write_ledger(plan: Path, ledger: Ledger) -> None:
    content = json_text(ledger.model_dump(mode="json")).encode()
    # Whoever can read the seed can foresee the arms of people still to come.
    write_durably(ledger_path(plan), content, private=True)


def draw_for(
    ledger: Ledger, path: Path, plan: TrialPlan, seed: str | None, assigner: Assigner | None
) -> Draw:
    """Without a seed, a plan goes on with the one it has, so asking again gains nothing."""
    if seed is not None and not (seed.strip() and seed.isprintable()):
        raise EbaError("--seed is blank or not plain text", remedy="Leave it out for a random one.")
    draws = [draw for draw in ledger.draws if seed in (None, draw.seed)]
    if not draws:
        return Draw(
            seed=seed or secrets.token_hex(16),
            is_chosen=seed is not None,
            assigner=assigner or "eba",
            design=_design_of(plan),
        )
    if len(draws) > 1:
        remedy = "Give the one that the trial uses with --seed."
        raise EbaError("holds several seeds", file=ledger_path(path), remedy=remedy)
    anew = f"If nobody has been told an arm yet, delete {ledger_path(path).name} to start again."
    if draws[0].design != _design_of(plan):
        cause = "its arms or design changed after people were assigned"
        raise EbaError(cause, file=path, remedy=f"Assign later people under a new plan. {anew}")
    if assigner not in (None, draws[0].assigner):
        cause = f"its people were assigned by {draws[0].assigner}"
        raise EbaError(cause, file=path, remedy=f"Leave out --assigner. {anew}")
    return draws[0]


def _design_of(plan: TrialPlan) -> str:
    design = plan.design
    arms = [[arm.value for arm in plan.ordered_arms], [round(p, 9) for p in plan.probabilities]]
    return digest([arms, design.kind, design.arm, person_columns(plan), design.saturations])
