"""The record of a plan's draws: each seed and the waves that it assigned. It holds no ids.

A later wave only adds people. Nobody's arm or date ever changes.
"""

import os
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.files.documents import read_json
from eba.files.validation import validated
from eba.files.writing import json_text, write_durably
from eba.trials.assignment.growthbook import draw_with_sdk
from eba.trials.assignment.randomisation import draw_wave
from eba.trials.assignment.table import Person, Row, digest_of, person_columns, read_rows
from eba.trials.options import Assigner
from eba.trials.plans.plan import Day, StrictModel, TrialPlan


class Wave(StrictModel):
    day: Day
    file: str
    """The table as of this wave, from the plan's folder."""
    digest: str
    plan_hash: str


class Draw(StrictModel):
    seed: str
    is_chosen: bool
    assigner: Assigner
    design: str
    waves: tuple[Wave, ...] = ()


class DrawRecord(StrictModel):
    format: Literal[1] = 1
    draws: tuple[Draw, ...] = ()


def record_path(plan: Path) -> Path:
    return plan.with_name(f"{plan.stem}.assignment.json")


def read_record(plan: Path) -> DrawRecord:
    path = record_path(plan)
    if not path.exists():
        return DrawRecord()
    return validated(DrawRecord, read_json(path), path, "Restore it from a copy.")


def with_draw(record: DrawRecord, draw: Draw) -> DrawRecord:
    return DrawRecord(draws=tuple({each.seed: each for each in (*record.draws, draw)}.values()))


def write_record(plan: Path, record: DrawRecord) -> None:
    content = json_text(record.to_json()).encode()
    # Whoever can read the seed can foresee the arms of people still to come.
    write_durably(record_path(plan), content, private=True)


def draw_for(
    record: DrawRecord, path: Path, plan: TrialPlan, seed: str | None, assigner: Assigner | None
) -> Draw:
    """Without a `seed` the recorded one is used, so that running again cannot redraw the arms."""
    if seed is not None and not (seed.strip() and seed.isprintable()):
        raise EbaError(
            f"{flag('seed')} is blank or not plain text", remedy="Leave it out for a random one."
        )
    draws = [draw for draw in record.draws if seed in (None, draw.seed)]
    if not draws:
        return Draw(
            seed=seed or secrets.token_hex(16),
            is_chosen=seed is not None,
            assigner=assigner or "eba",
            design=_design_of(plan),
        )
    if len(draws) > 1:
        remedy = f"Give the one that the trial uses with {flag('seed')}."
        raise EbaError("holds several seeds", file=record_path(path), remedy=remedy)
    anew = f"If nobody has been told an arm yet, delete {record_path(path).name} to start again."
    if draws[0].design != _design_of(plan):
        cause = "its arms or design changed after people were assigned"
        raise EbaError(cause, file=path, remedy=f"Assign later people under a new plan. {anew}")
    if assigner not in (None, draws[0].assigner):
        cause = f"its people were assigned by {draws[0].assigner}"
        raise EbaError(cause, file=path, remedy=f"Leave out {flag('assigner')}. {anew}")
    return draws[0]


def _design_of(plan: TrialPlan) -> str:
    design = plan.design
    arms = [[arm.value for arm in plan.ordered_arms], [round(p, 9) for p in plan.probabilities]]
    return digest([arms, design.kind, design.arm, person_columns(plan), design.saturations])


def earlier_rows(
    plan: TrialPlan, path: Path, draw: Draw, people: Sequence[Person], last_wave: Path | None
) -> list[Row]:
    if not draw.waves:
        if last_wave:
            remedy = "Put it back beside the plan, and use the same seed as before."
            cause = "does not record an earlier wave"
            raise EbaError(cause, file=record_path(path), remedy=remedy)
        return []
    last = draw.waves[-1]
    file = last_wave or path.parent / last.file
    if not last_wave and not file.exists():
        if digest_of(again := _drawn(plan, draw, people, [])) == last.digest:
            return again
        remedy = (
            f"It is needed to keep earlier people's arms. Say where it is with {flag('last_wave')}."
        )
        raise EbaError("held the last wave, and is gone", file=file, remedy=remedy)
    rows = read_rows(file, plan)
    if digest_of(rows) != last.digest:
        remedy = f"Give an unchanged copy of the last wave's table with {flag('last_wave')}."
        raise EbaError("is not the assignment as it was last written", file=file, remedy=remedy)
    return rows


def add_wave(
    plan: TrialPlan, draw: Draw, people: Sequence[Person], earlier: Sequence[Row]
) -> list[Row]:
    assigned = {row.person.id for row in earlier}
    new = [person for person in people if person.id not in assigned]
    return sorted([*earlier, *_drawn(plan, draw, new, earlier)])


def with_wave(plan: TrialPlan, path: Path, draw: Draw, rows: Sequence[Row], out: Path) -> Draw:
    """The draw, with these rows as its last wave."""
    file = Path(os.path.relpath(out.resolve(), path.parent.resolve())).as_posix()
    waves, digest = list(draw.waves), digest_of(rows)
    if not waves or waves[-1].digest != digest:
        today = datetime.now(UTC).date()
        waves.append(Wave(day=today, file=file, digest=digest, plan_hash=plan.hash))
    waves[-1] = waves[-1].model_copy(update={"file": file})
    return draw.model_copy(update={"waves": tuple(waves)})


def _drawn(plan: TrialPlan, draw: Draw, new: Sequence[Person], earlier: Sequence[Row]) -> list[Row]:
    if draw.assigner == "eba":
        return draw_wave(plan, draw.seed, new, earlier)
    return draw_with_sdk(plan, draw.seed, new, 1 + max((row.wave for row in earlier), default=0))
