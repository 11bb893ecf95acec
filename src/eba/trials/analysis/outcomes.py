"""Turns each outcome into the arrays that the estimators take, and says what it was read as."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from eba.core.estimate import NotMeasured
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.files.tables import FLAGS
from eba.report.values_read import ValuesRead
from eba.trials.analysis.participants import Participants
from eba.trials.analysis.results import (
    LabelsRead,
    NothingRead,
    NumbersRead,
    OutcomeRead,
    OutcomeValues,
)
from eba.trials.analysis.setup import Notes, Setup
from eba.trials.estimation.periods import baseline_of, before_any_action
from eba.trials.estimation.sample import Codes, Floats, Sample
from eba.trials.plans.plan import Outcome, Role
from eba.trials.tables.categories import BLANK, crossed
from eba.trials.tables.columns import Columns, listing, within

MOST_CATEGORIES = 50


@dataclass(frozen=True)
class MeasuredOutcome:
    role: Role
    outcome: Outcome
    sample: Sample
    """Everyone assigned. The outcome is missing for those who withdrew."""
    absent: str | None
    """Why it has no observations at all, if so."""


def measure_all(
    people: Participants, setup: Setup, notes: Notes
) -> tuple[list[MeasuredOutcome], list[str]]:
    """The outcomes, and a name for each column of the covariates."""
    covariates = dict(_covariates(people.usable, setup, notes))
    matrix = np.column_stack(list(covariates.values())) if covariates else None
    block = people.block
    if people.saturation is not None:
        block = crossed(block, np.unique(people.saturation, return_inverse=True)[1])
    cluster, measured = _clusters(people), []
    for role, outcome in setup.outcomes:
        if outcome.column in people.usable:
            values, is_binary = _values(people.usable, role, outcome, setup, notes)
            check_limits(people.usable, outcome, values)
            absent = f"no observation of {quoted(outcome.column)} was recorded"
        else:
            values, is_binary = np.full(len(people.columns), np.nan), outcome.kind == "yes_no"
            absent = f"the data have no column {quoted(outcome.column)}"
        if people.cluster is not None:
            values = np.where(people.cluster == BLANK, np.nan, values)
        values = np.where(people.has_row, values, np.nan)
        if people.period:
            values = np.where(people.period.codes == BLANK, np.nan, values)
        is_blank = np.isnan(values[people.available]).all()
        if is_blank and outcome.column in people.usable:
            notes.depart(
                f"The {role} outcome {quoted(outcome.name)} has no observations.",
                primary=role != "secondary",
            )
        sample = Sample(
            outcome=values,
            arm=people.arms.codes,
            arms=len(people.arms.names),
            cluster=cluster,
            person=people.person,
            block=_with_dropouts_in_blocks(block, values, people),
            covariates=_with_baseline(matrix, values, cluster, people),
            block_name="period" if people.period else "block",
            is_binary=is_binary,
            limits=(0.0, 1.0) if is_binary else outcome.limits,
        )
        measured.append(MeasuredOutcome(role, outcome, sample, absent if is_blank else None))
    return measured, list(covariates)


def _with_dropouts_in_blocks(
    block: Codes | None, outcome: Floats, people: Participants
) -> Codes | None:
    """Spreads those with neither an outcome nor a block over the blocks of their arm.

    In a block of their own they would be weighted to match, which hides one arm's greater loss.
    """
    is_lost = people.is_unplaced & np.isnan(outcome)
    if block is None or not is_lost.any():
        return block
    placed = block.copy()
    for code in range(len(people.arms.names)):
        rows = people.arms.codes == code
        known, count = np.sort(block[rows & ~is_lost]), int((rows & is_lost).sum())
        if len(known) and count:
            placed[rows & is_lost] = known[(2 * np.arange(count) + 1) * len(known) // (2 * count)]
    return placed


def _with_baseline(
    covariates: Floats | None, outcome: Floats, cluster: Codes | None, people: Participants
) -> Floats | None:
    period = people.period
    if period is None or cluster is None:
        return covariates
    is_before = before_any_action(period.periods, people.arms.codes, period.is_ordered)
    if not is_before.any():
        return covariates
    baseline = baseline_of(outcome, cluster, period.periods, is_before)[:, None]
    return baseline if covariates is None else np.hstack([covariates, baseline])


def _clusters(people: Participants) -> Codes | None:
    """Rows with no cluster have no outcome, but the bounds must count them somewhere."""
    if people.cluster is None:
        return None
    spare = people.cluster.max(initial=0) + 1 + people.arms.codes
    return np.where(people.cluster == BLANK, spare, people.cluster)


def _values(
    columns: Columns, role: Role, outcome: Outcome, setup: Setup, notes: Notes
) -> tuple[Floats, bool]:
    column = outcome.column
    if outcome.kind == "yes_no":
        values = columns.yes_no(column, outcome.event)
        if outcome.event is not None:
            found = columns.categories(column)
            events = found.find(outcome.event)
            if found.labels and not events:
                notes.warn(f"No cell of {quoted(column)} holds the event {quoted(outcome.event)}.")
            elif (others := len(found.labels) - len(events)) > 1:
                said = f"{others} different values of {quoted(column)} count as no event."
                notes.limit(f"{said} If one means unknown, the effect may come from dropout.")
        return values, True
    if columns.is_text(column):
        # Only the user knows whether "yes" is the event; for a harm, its name says so.
        words = FLAGS if role == "harm" else ("true", "false")
        if not setup.plan and columns.holds_only(column, words):
            return columns.yes_no(column), True
        how = flag("event", placeholder="VALUE")
        how = how if role == "primary" else flag(role, placeholder="COL=VALUE")
        how = 'kind = "yes_no" and event in the plan' if setup.plan else how
        few = columns.text(column).n_unique() <= MOST_CATEGORIES
        cause = f"holds text, not numbers{listing(columns.categories(column)) if few else ''}"
        raise columns.error(column, cause, f"Say which value is the event, with {how}.")
    values = columns.numbers(column, outcome.limits)
    seen = values[~np.isnan(values)]
    may_be_binary = not setup.plan and outcome.limits in (None, (0, 1))
    return values, may_be_binary and len(seen) > 0 and bool(((seen == 0) | (seen == 1)).all())


def _covariates(columns: Columns, setup: Setup, notes: Notes) -> Iterator[tuple[str, Floats]]:
    for column in setup.analysis.covariates:
        if column not in columns:
            continue
        if not columns.is_text(column):
            values = columns.numbers(column)
            if np.isnan(values).all():
                notes.depart(f"The covariate {quoted(column)} is blank, so nothing adjusts for it.")
            else:
                yield column, values
            continue
        found = columns.categories(column, are_groups=True)
        if len(found.labels) > MOST_CATEGORIES:
            cause = f"is text with more than {MOST_CATEGORIES} values, too many for a covariate"
            raise columns.error(column, cause, "Merge its values, or use it as the block.")
        columns.check_labels(column)
        # Labels stay out of the names, since a rare one could point to a person.
        for code in range(1, len(found.labels)):
            values = np.where(found.codes == BLANK, np.nan, found.codes == code)
            yield f"{column} (category {code + 1})", values


def values_read(measured: MeasuredOutcome, people: Participants, small_cell: int) -> OutcomeValues:
    """What the outcome was read as. It has no counts, which could reveal suppressed ones."""
    outcome, columns = measured.outcome, people.usable
    values = np.where(people.available, measured.sample.outcome, np.nan)
    missing = [
        v for name in columns.sources(outcome.column) for v in columns.codes.missing_values(name)
    ]
    head = OutcomeRead(
        outcome=outcome.name,
        kind="yes_no" if measured.sample.is_binary else "number",
        limits=outcome.limits,
        missing_codes=list(dict.fromkeys(missing)),
    )
    if measured.absent:
        return NothingRead(**dict(head), estimate=NotMeasured(measured.absent))
    if people.count_people(~np.isnan(values)) < 2 * small_cell:
        return NothingRead(**dict(head), estimate=NotMeasured("suppressed: too few people"))
    if not measured.sample.is_binary:
        return _numbers(head, values, people, small_cell)
    found = columns.categories(outcome.column)
    labels: dict[str, list[str | None]] = {"yes": [], "no": []}
    for code, label in enumerate(found.labels):
        if (rows := (found.codes == code) & ~np.isnan(values)).any():
            is_shared = people.count_people(rows) >= small_cell
            labels["yes" if values[rows][0] else "no"].append(label if is_shared else None)
    # One None stands for all rare labels, which hides how many there are.
    yes, no = (list(dict.fromkeys(own)) for own in labels.values())
    return LabelsRead(**dict(head), yes=yes, no=no)


def _numbers(
    head: OutcomeRead, values: Floats, people: Participants, small_cell: int
) -> NumbersRead:
    def is_shared(value: float) -> bool:
        return people.count_people(values == value) >= small_cell

    read = ValuesRead.of(values)
    low, high, distinct = read.lowest, read.highest, read.values
    assert low is not None
    assert high is not None
    return NumbersRead(
        **dict(head),
        lowest=low if is_shared(low) else _two_digits(low, ROUND_FLOOR),
        highest=high if is_shared(high) else _two_digits(high, ROUND_CEILING),
        values=distinct if distinct and all(map(is_shared, distinct)) else None,
    )


def _two_digits(value: float, rounding: str) -> float:
    """An extreme value, such as the highest income, may identify a person, so it is rounded."""
    return float(Context(prec=2, rounding=rounding).plus(Decimal(f"{value:.12g}")))


def check_limits(columns: Columns, outcome: Outcome, values: Floats) -> None:
    if outcome.limits:
        low, high = outcome.limits
        option = flag("missing", f"{columns.sources(outcome.column)[0]}=VALUE")
        columns.refuse(
            outcome.column,
            ~np.isnan(values) & ~within(values, low, high),
            f"the value is outside the limits, {low:g} to {high:g}",
            f"Correct it. If it is a code for no answer, give {option}.",
        )
