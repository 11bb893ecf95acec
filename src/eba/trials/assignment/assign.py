"""From a list of people to an assignment table: by a draw, or from GrowthBook's exposures."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.model import Model, Omitted
from eba.files.sheets import check_new, write_new_table
from eba.trials.assignment import growthbook
from eba.trials.assignment.draws import (
    Draw,
    DrawRecord,
    add_wave,
    draw_for,
    earlier_rows,
    method_of,
    read_record,
    record_path,
    with_draw,
    with_wave,
    write_record,
)
from eba.trials.assignment.summary import Summary, design_warnings, summary, units_by_arm
from eba.trials.assignment.tables import People, Row, as_columns, digest_of, read_people, read_rows
from eba.trials.fields import Versioned
from eba.trials.options import Assigner, AssignOptions
from eba.trials.plans.plan import TrialPlan
from eba.trials.plans.registration import locked, read_history
from eba.trials.privacy import ShownCount, shown

SUSPECT_RATIO = 0.001


class Seed(Model):
    chosen: bool
    stored_in: str


class _Table(Versioned):
    file: str
    plan_hash: str
    digest: str


class Source(Model):
    """Where the arms came from. A draw has `seed`, `wave` and `new`; exposures, `variations`."""

    written: bool
    """False if the file already held this assignment."""
    method: str
    assigner: Assigner
    seed: Omitted[Seed] = None
    wave: Omitted[int] = None
    new: Omitted[ShownCount] = None
    variations: Omitted[dict[str, str]] = None


class Assignment(Summary, Source, _Table):
    warnings: list[str]


class _Assigned(NamedTuple):
    rows: list[Row]
    source: Source
    summary: Summary
    warnings: list[str]


def assign(request: AssignOptions) -> Assignment:
    history = read_history(request.plan)
    plan = history.content
    _check(request, plan)
    people = read_people(request.people, plan, request)
    if request.exposures:
        done = _from_exposures(request, request.exposures, plan, people)
    else:
        with locked(request.plan):
            done = _by_drawing(request, plan, people)
    warnings = [*done.warnings, *people.warnings]
    warnings += design_warnings(plan, done.rows, request.out.suffix.lower())
    if not history.registered:
        warnings.append("The plan is not registered. Evidence level P4 needs that to come first.")
    elif history.outside is None or history.outside.hash != history.hash:
        warnings.append("No outside registration of this plan is noted. P4 needs an earlier one.")
    return Assignment(
        file=str(request.out),
        plan_hash=plan.hash,
        digest=digest_of(done.rows),
        **dict(done.source),
        **dict(done.summary),
        warnings=warnings,
    )


def _check(request: AssignOptions, plan: TrialPlan) -> None:
    if plan.design.kind == "micro_randomised" or isinstance(plan.design.probability, str):
        cause = "its draws are made row by row, by the system that delivers the action"
        remedy = "Have that system log each draw and its probability, for `eba trial analyze`."
        raise EbaError(cause, file=request.plan, place="design", remedy=remedy)
    if request.exposures and (request.seed is not None or request.last_wave or request.assigner):
        remedy = f"Leave out {flag('seed')}, {flag('last_wave')} and {flag('assigner')}."
        raise EbaError(
            f"with {flag('exposures')}, GrowthBook has already made the draw", remedy=remedy
        )
    if not request.exposures and (request.experiment or request.set_aside_mixed):
        raise EbaError(
            f"{flag('experiment')} and {flag('set_aside_mixed')} need {flag('exposures')}"
        )
    if request.exposures or request.assigner == "growthbook":
        growthbook.check_design(plan)


def _by_drawing(request: AssignOptions, plan: TrialPlan, people: People) -> _Assigned:
    path, draws = request.plan, read_record(request.plan)
    draw = draw_for(draws, path, plan, request.seed, request.assigner)
    earlier = earlier_rows(plan, path, draw, people.eligible, request.last_wave)
    rows = add_wave(plan, draw, people.eligible, earlier)
    result = summary(plan, people, rows, people.left_out)
    is_new = _is_new(request.out, plan, rows)
    # The seed is kept before any arm is written, and the wave only once its table exists.
    write_record(path, with_draw(draws, draw))
    draw = with_wave(plan, path, draw, rows, request.out)
    if is_new:
        days = [draw.waves[row.wave - 1].day.isoformat() for row in rows]
        write_new_table(request.out, as_columns(plan, rows, days))
    draws = with_draw(draws, draw)
    write_record(path, draws)
    source = Source(
        written=is_new,
        method=method_of(plan),
        assigner=draw.assigner,
        seed=Seed(chosen=draw.is_chosen, stored_in=str(record_path(path))),
        wave=len(draw.waves),
        new=shown(len(rows) - len(earlier), plan.analysis.small_cell),
    )
    warnings = [*_about_seeds(draws, draw), *_about_waves(plan, people, rows, earlier)]
    return _Assigned(rows, source, result, warnings)


def _about_seeds(draws: DrawRecord, draw: Draw) -> Iterator[str]:
    if len(draws.draws) > 1:
        yield f"This plan has had {len(draws.draws)} seeds. To pick among draws is not random."
    if draw.is_chosen:
        yield "The seed was chosen, so whoever knows it could foresee the arms."


def _about_waves(
    plan: TrialPlan, people: People, rows: Sequence[Row], earlier: Sequence[Row]
) -> Iterator[str]:
    eligible = {person.id for person in people.eligible}
    gone = sum(row.person.id in people.row_of and row.person.id not in eligible for row in earlier)
    if gone:
        yield (
            f"{shown(gone, plan.analysis.small_cell)} people assigned earlier no longer consent or"
            " qualify. Their rows stay, so that they can be counted. Stop acting on any who left."
        )
    if absent := sum(row.person.id not in people.row_of for row in earlier):
        count = shown(absent, plan.analysis.small_cell)
        yield f"{count} people of earlier waves are not in this file. Their rows stay."
    groups = {row.person.group for row in earlier} - {""}
    if any(row.person.group in groups for row in set(rows) - set(earlier)):
        yield "Some people joined a cluster that was already assigned, which can bias who joins."


def _from_exposures(
    request: AssignOptions, file: Path, plan: TrialPlan, people: People
) -> _Assigned:
    from eba.trials.estimation.sample_ratio import sample_ratio

    seen = growthbook.read_exposures(
        file, plan, request.experiment, request.dates, request.set_aside_mixed
    )
    rows = [
        Row(each, seen.first[each.unit][0]) for each in people.eligible if each.unit in seen.first
    ]
    if not rows:
        remedy = f"Check that its ids are those of {request.people.name}."
        raise EbaError("shows no consenting person in one variation", file=file, remedy=remedy)
    mixed = sum(person.unit in seen.mixed for person in people.eligible)
    unlisted = len({*seen.first, *seen.mixed} - {person.unit for person in people.eligible})
    unexposed = len(people.eligible) - len(rows) - mixed
    left_out = {**people.left_out, "never_exposed": unexposed, "several_variations": mixed}
    result = summary(plan, people, rows, left_out)
    if is_new := _is_new(request.out, plan, rows):
        days = [seen.first[row.person.unit][1].isoformat() for row in rows]
        write_new_table(request.out, as_columns(plan, rows, days))
    warnings = [
        "Only the exposed are listed. That is fair only if exposure is logged alike in all arms."
    ]
    if unlisted:
        count = shown(unlisted, plan.analysis.small_cell)
        warnings.append(f"{count} ids were exposed, but are not among the consenting and eligible.")
    if mixed:
        warnings.append("Leaving out those who saw several variations can bias the effect.")
    if (p := sample_ratio(units_by_arm(plan, rows), plan.probabilities)) < SUSPECT_RATIO:
        warnings.append(f"The arms' sizes do not fit the plan (p = {p:.2g}). Check the logging.")
    source = Source(
        written=is_new,
        method="first exposure",
        assigner="growthbook",
        variations={key: plan.ordered_arms[arm].name for key, arm in seen.arm_of.items()},
    )
    return _Assigned(rows, source, result, warnings)


def _is_new(out: Path, plan: TrialPlan, rows: list[Row]) -> bool:
    """False if `out` holds this very assignment. Any other file is refused."""
    if not out.exists():
        check_new(out, [".csv", ".xlsx", ".jsonl"])
        return True
    try:
        if read_rows(out, plan) == rows:
            return False
        cause = "holds a different assignment"
    except EbaError:
        cause = "holds something else"
    remedy = (
        f"Choose another {flag('out')}. A later wave "
        "goes to a new file, which also has earlier waves."
    )
    raise EbaError(f"{cause}, and is never overwritten", file=out, remedy=remedy)
