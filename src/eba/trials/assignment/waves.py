"""Adds new people to a plan's assignment. Nobody's arm or date ever changes."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from eba.core.errors import EbaError
from eba.trials.assignment.designs import draw_wave
from eba.trials.assignment.growthbook import draw_with_sdk
from eba.trials.assignment.ledger import Draw, Wave, ledger_path
from eba.trials.assignment.rows import Person, Row, digest_of, read_rows
from eba.trials.plans.plan import TrialPlan


def earlier_rows(
    plan: TrialPlan, path: Path, draw: Draw, people: Sequence[Person], after: Path | None
) -> list[Row]:
    if not draw.waves:
        if after:
            remedy = "Put it back beside the plan, and use the same seed as before."
            cause = "does not record an earlier wave"
            raise EbaError(cause, file=ledger_path(path), remedy=remedy)
        return []
    last = draw.waves[-1]
    file = after or path.parent / last.file
    if not after and not file.exists():
        if digest_of(again := _drawn(plan, draw, people, [])) == last.digest:
            return again
        remedy = "It is needed to keep earlier people's arms. Say where it is with --last-wave."
        raise EbaError("held the last wave, and is gone", file=file, remedy=remedy)
    rows = read_rows(file, plan)
    if digest_of(rows) != last.digest:
        remedy = "Give an unchanged copy of the last wave's table with --last-wave."
        raise EbaError("is not the assignment as it was last written", file=file, remedy=remedy)
    return rows


def add_wave(
    plan: TrialPlan, draw: Draw, people: Sequence[Person], earlier: Sequence[Row]
) -> list[Row]:
    assigned = {row.person.id for row in earlier}
    new = [person for person in people if person.id not in assigned]
    return sorted([*earlier, *_drawn(plan, draw, new, earlier)])


def recorded(plan: TrialPlan, path: Path, draw: Draw, rows: Sequence[Row], out: Path) -> Draw:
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
