"""Finds which rows are one person's follow-ups, and which follow-ups have no row.

Repeated rows must not count as further people, and dropout must not go unseen.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.trials.analysis import column_names
from eba.trials.analysis.setup import Notes, Setup
from eba.trials.analysis.times import Times
from eba.trials.estimation.periods import MOST_PERIODS
from eba.trials.estimation.sample import Codes, Floats, Mask
from eba.trials.tables.categories import (
    BLANK,
    count_groups,
    crossed,
    id_codes,
    renumbered,
    varies_within,
)
from eba.trials.tables.columns import Columns, check_constant

FEW_REPEATED = 0.1
"""If no more than this share of people repeat, and no time tells why, the repeats are errors."""
FEWEST_PEOPLE = 4
"""A column with fewer values holds labels, whatever its name."""
FEWEST_UNNAMED = 10
DUE = 1 / 3
"""A visit that this share of people had is taken to have been due for all."""
ON_SCHEDULE = 0.8
"""The least share of rows at visits that were due."""
AT_START = 2 / 3
"""If fewer people have the first time, the column is a calendar and not a visit schedule."""
STRAY = 0.05
"""The share of exceptions that a schedule tolerates."""


def find_repeated_people(
    columns: Columns,
    setup: Setup,
    arm: Codes,
    spare: Sequence[str],
    times: Sequence[Times],
    notes: Notes,
) -> tuple[str, Codes] | None:
    """The id's column and each row's person, or None if every row is another."""
    design = setup.design
    if design.id and design.id in columns:
        column, person = design.id, _codes(columns, design.id)
        if not _repeats(person):
            return None
        _refuse_duplicates(columns, setup, person, arm, times)
    elif setup.finds_id and (
        found := next(_unnamed_id_columns(columns, design.cluster, arm, spare, times), None)
    ):
        column, person = found
    else:
        return None
    if np.ptp(np.bincount(person)):
        notes.limit("People have unequal numbers of rows, and those with more count for more.")
    errors = "" if design.cluster else ", and errors are clustered by person"
    said = (
        f"Rows with the same {quoted(column)} are taken as one person's follow-ups. They count as "
        f"one person{errors}."
    )
    if design.cluster == design.id == column or (design.id == column and setup.period):
        return column, person
    if not setup.plan:
        said += " If some are from before assignment, leave them out with --where."
        said += "" if column == design.id else " If the column is no id, give --id none."
    notes.depart(said)
    return column, person


def _codes(columns: Columns, column: str) -> Codes:
    """A row with no id is a person of its own."""
    if (ids := columns.ids(column)).drop_nulls().n_unique() == ids.count():
        return np.arange(len(ids))
    codes = id_codes(ids)
    return np.where(codes == BLANK, codes.max() + np.cumsum(codes == BLANK), codes)


def _repeats(codes: Codes) -> bool:
    return int(codes.max(initial=BLANK)) + 1 < len(codes)


def _refuse_duplicates(
    columns: Columns, setup: Setup, person: Codes, arm: Codes, times: Sequence[Times]
) -> None:
    design = setup.design
    assert design.id
    # An assignment holds each person once, so the repeats are in the data.
    data = Columns(columns.file, columns.tables[-1:], columns.derived)
    at_once = crossed(person, times[0].codes) if setup.period else person
    how = "period in the plan's design" if setup.plan else flag("period", placeholder="COL")
    remedy = (
        f"Keep the arm that was assigned. If people changed arm between periods by design, give "
        f"{how}. If each row was randomised anew, analyse the trial as micro-randomised."
    )
    check_constant(data, design.id, at_once, arm, "one person is in two arms", remedy)
    if (
        setup.period
        or design.cluster == design.id
        or (np.bincount(person) > 1).mean() > FEW_REPEATED
        or any(not _repeats(crossed(person, each.codes)) for each in times)
    ):
        return
    how = "the plan's design.cluster" if setup.plan else flag("cluster")
    remedy = f"Keep one row for each person. If these are follow-ups, give the id as {how} too."
    rows = np.arange(len(person))
    check_constant(data, design.id, person, rows, "the same person appears twice", remedy)


def _comes_once_a_visit(person: Codes, visits: Times) -> bool:
    """Whether no two of a person's rows share a time, where chance would often make them."""
    rows, shares = np.bincount(person), np.bincount(visits.codes + 1) / len(person)
    by_chance = (rows @ (rows - 1)) / 2 * (shares @ shares)
    return bool(by_chance >= 5) and not _repeats(crossed(person, visits.codes))


def _unnamed_id_columns(
    columns: Columns, cluster: str | None, arm: Codes, spare: Sequence[str], times: Sequence[Times]
) -> Iterator[tuple[str, Codes]]:
    """Columns that hold repeated ids of people, found by their name and then by their values."""
    sites = [name for name in spare if column_names.names_a_group(name)]

    def within(site: str | None, person: Codes) -> Codes:
        """Sites often number their people from 1."""
        return crossed(person, id_codes(columns.ids(site))) if site else person

    for name in filter(column_names.names_a_person, spare):
        with suppress(EbaError):
            ids = _codes(columns, name)
            if not _repeats(ids) or ids.max() + 1 < FEWEST_PEOPLE:
                continue
            if ids.max() + 1 < FEWEST_UNNAMED and varies_within(ids, arm).any():
                continue
            ways = [within(site, within(cluster, ids)) for site in (None, *sites)]
            person = next((way for way in ways if not varies_within(way, arm).any()), None)
            if person is None and (
                column_names.names_an_id(name)
                or any(_comes_once_a_visit(ways[0], each) for each in times)
            ):
                person = ways[0]
            if person is not None and _repeats(person):
                yield name, person
    visits = [each for each in times if each.count <= MOST_PERIODS]
    for name in [name for name in spare if visits and name not in sites]:
        with suppress(EbaError):
            if not FEWEST_UNNAMED <= columns.text(name).n_unique() <= len(arm) / 1.5:
                continue
            if name in {each.column for each in times}:
                continue
            person = within(cluster, _codes(columns, name))
            if not varies_within(person, arm).any() and any(
                _comes_once_a_visit(person, each) for each in visits
            ):
                yield name, person


@dataclass(frozen=True)
class MissedVisits:
    """Each array has one entry for each follow-up that has no row."""

    like: Codes
    """Another row of the same person."""
    arm: Codes
    schedule: Times | None = None
    when: Codes | None = None


def missed_visits(
    person: Codes, has_id: Mask, arm: Codes, cluster: Codes | None, times: Sequence[Times]
) -> MissedVisits | None:
    """Rows with no id are left out, as their other visits cannot be told."""
    rows = np.flatnonzero(has_id)
    person, arm = renumbered(person[rows]), arm[rows]
    cluster = None if cluster is None else cluster[rows]
    found = (_by_schedule(person, arm, cluster, visits, rows) for visits in times)
    missed = next(filter(None, found), None) or _by_number(person, arm)
    return replace(missed, like=rows[missed.like]) if missed and len(missed.like) else None


def _by_schedule(
    person: Codes, arm: Codes, cluster: Codes | None, visits: Times, rows: Codes
) -> MissedVisits | None:
    time = visits.codes[rows]
    if not 1 < visits.count <= MOST_PERIODS or (time == BLANK).all():
        return None
    people, is_dated = int(person.max()) + 1, time != BLANK
    arms = np.full((people, visits.count), BLANK)
    arms[person[is_dated], time[is_dated]] = arm[is_dated]
    came = arms != BLANK
    shares = came.sum(axis=0) / came.any(axis=1).sum()
    twice = is_dated.sum() - came.sum()
    if twice > STRAY * (len(person) - people) or not _is_schedule(visits, shares):
        return None
    gaps = ~came & (shares >= DUE)
    # A row with no time, such as that of someone who never came, stands for one of the gaps.
    gaps &= gaps.cumsum(axis=1) > np.bincount(person[~is_dated], minlength=people)[:, None]
    who, when = np.nonzero(gaps)
    like = np.unique(person, return_index=True)[1][who]
    if not varies_within(person, arm).any():
        return MissedVisits(like, arm[like], visits, when)
    if (
        cluster is not None
        and count_groups(cluster) < people
        and not varies_within(crossed(cluster, time), arm).any()
    ):
        steps = np.full((cluster.max() + 2, visits.count + 1), BLANK)
        steps[cluster, time] = arm
        due = steps[cluster[like], when]
        # A period in which a whole cluster has no row may be a planned break.
        return MissedVisits(like[due != BLANK], due[due != BLANK], visits, when[due != BLANK])
    return MissedVisits(like, _likeliest_arms(arms)[who, when], visits, when)


def _is_schedule(visits: Times, shares: Floats) -> bool:
    is_due = shares >= DUE
    # People differ in their number of sessions, so a missing one is not a missed visit.
    least = 1 if column_names.names_a_session(visits.column) else ON_SCHEDULE
    if is_due.sum() < 2 or shares[is_due].sum() < least * shares.sum():
        return False
    at_start = shares[shares > STRAY][0] if visits.is_ordered else shares.max()
    return bool(at_start >= AT_START) or column_names.names_a_visit(visits.column)


def _likeliest_arms(arms: Codes) -> Codes:
    """For each person and time, the commonest arm among those who shared their other arms."""
    had = arms[:, :, None] == np.arange(arms.max() + 1)
    flat = had.reshape(len(arms), -1).astype(np.float64)
    likeliest: Codes = (flat @ (flat.T @ flat)).reshape(had.shape).argmax(axis=2)
    return likeliest


def _by_number(person: Codes, arm: Codes) -> MissedVisits | None:
    """Without a common schedule, those with fewer rows than is usual missed the rest."""
    rows = np.bincount(person)
    full = int(np.quantile(rows, 1 - DUE, method="higher"))
    if (rows > full).mean() > STRAY or varies_within(person, arm).any():
        return None
    like = np.repeat(np.unique(person, return_index=True)[1], np.maximum(full - rows, 0))
    return MissedVisits(like, arm[like])
