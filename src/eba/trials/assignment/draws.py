"""Draws the arms of each wave of people, and records each seed with the waves that it assigned.

A draw is a SHA-256 of the seed and a unit, so it depends on no row order and no library. A later
wave only adds people: nobody's arm or date ever changes. The record holds no ids.
"""

import hashlib
import os
import secrets
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path
from typing import Literal

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.files.documents import read_json
from eba.files.validation import validated
from eba.files.writing import json_text, write_durably
from eba.trials.assignment.growthbook import draw_with_sdk
from eba.trials.assignment.tables import Person, Row, digest_of, person_columns, read_rows
from eba.trials.options import Assigner
from eba.trials.plans.plan import Day, StrictModel, TrialPlan


def uniform(seed: str, purpose: str, unit: str) -> float:
    """A number in [0, 1). The lengths keep different arguments from hashing the same bytes."""
    text = f"{len(seed)}:{seed}{len(purpose)}:{purpose}{unit}"
    return (int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) >> 11) / 2**53


def simple(seed: str, units: Sequence[str], probabilities: Sequence[float]) -> dict[str, int]:
    """Each unit has a draw of its own, whoever else takes part."""
    edges = list(accumulate(probabilities[:-1]))
    return {unit: bisect_right(edges, uniform(seed, "arm", unit)) for unit in units}


def blocked(
    seed: str, purpose: str, block_of: Mapping[str, str], probabilities: Sequence[float]
) -> dict[str, int]:
    """Every block gets each arm's share, rounded up or down.

    Its units are shuffled and spaced evenly from a random start. So each has exactly the planned
    probabilities, also in a block that does not divide evenly.
    """
    edges = list(accumulate(probabilities[:-1]))
    blocks = defaultdict(list)
    for unit, block in block_of.items():
        blocks[block].append((uniform(seed, f"{purpose} order", unit), unit))
    drawn = {}
    for members in blocks.values():
        members.sort()
        # Keyed by a member, since the block's name comes again in later waves.
        start = uniform(seed, f"{purpose} start", members[0][1])
        for place, (_, unit) in enumerate(members):
            drawn[unit] = bisect_right(edges, (place + start) / len(members))
    return drawn


def method_of(plan: TrialPlan) -> str:
    design = plan.design
    if design.kind == "individual":
        return "blocked" if design.block else "simple"
    return f"blocked {design.kind}" if design.block else design.kind


def draw_wave(
    plan: TrialPlan, seed: str, people: Sequence[Person], earlier: Sequence[Row]
) -> list[Row]:
    """Rows for `people`, who are new. One who joins an assigned group takes that group's draw."""
    wave = 1 + max((row.wave for row in earlier), default=0)
    if method_of(plan) == "simple":
        arms = simple(seed, [person.id for person in people], plan.probabilities)
        return [Row(person, arms[person.id], wave=wave) for person in people]
    known = {row.person.unit: row for row in earlier}
    if any(
        person[1:] != known[person.unit].person[1:] for person in people if person.unit in known
    ):
        remedy = "Give newcomers the block and cluster that their group had before."
        raise EbaError("a group has moved since it was assigned", remedy=remedy)
    block_of = {person.unit: person.block for person in people if person.unit not in known}
    if plan.design.kind != "two_stage":
        arms = blocked(seed, "arm", block_of, plan.probabilities)
        arms |= {unit: row.arm for unit, row in known.items()}
        return [Row(person, arms[person.unit], wave=wave) for person in people]
    shares = plan.design.saturations
    levels = blocked(seed, "saturation", block_of, [1 / len(shares)] * len(shares))
    levels |= {unit: row.saturation for unit, row in known.items()}
    group_of = defaultdict[int, dict[str, str]](dict)
    for person in people:
        group_of[levels[person.unit]][person.id] = person.unit
    arms = {}
    for level, members in group_of.items():
        arms |= blocked(seed, "arm", members, [1 - shares[level], shares[level]])
    return [Row(person, arms[person.id], levels[person.unit], wave) for person in people]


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
