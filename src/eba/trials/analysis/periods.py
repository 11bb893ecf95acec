"""Checks a trial's periods, and refuses one whose arms follow a time that is not its period."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.decoding import quoted
from eba.trials.analysis import column_names
from eba.trials.analysis.setup import Notes, Setup
from eba.trials.analysis.times import Times, readable_times
from eba.trials.analysis.visits import MissedVisits
from eba.trials.estimation import periods
from eba.trials.estimation.regression import intention_to_treat
from eba.trials.estimation.sample import Codes, Effect, Sample
from eba.trials.tables.categories import BLANK, count_groups, crossed, id_codes, varies_within
from eba.trials.tables.columns import Columns

REFUSED_BELOW = 0.001
DOUBTED_BELOW = 0.05
FEW_MIXED = 0.2
"""If at most this share of clusters has two arms, they count as assigned whole."""


def check_periods(
    columns: Columns, setup: Setup, times: Times, arm: Codes, block: Codes | None, notes: Notes
) -> None:
    """Refuses periods that leave nothing to compare."""
    is_dated, both = times.codes != BLANK, crossed(block, times.periods)
    if not is_dated.all():
        notes.warn(
            f"Rows with no {quoted(times.column)} belong to no period, so their outcomes count as "
            f"missing: {notes.count_lost(arm[~is_dated])}."
        )
    if not is_dated.any():
        return
    _refuse_switchback(columns, setup, times, arm)
    is_before_after = times.is_ordered and periods.follow_each_other(arm, times.codes)
    if is_before_after or not varies_within(both[is_dated], arm[is_dated]).any():
        cause, remedy = "no period holds two arms", "No analysis can make up for that."
        if not is_before_after and varies_within(times.periods[is_dated], arm[is_dated]).any():
            cause = "no block holds two arms in one period"
            how = _how_to_set(setup, "cluster")
            remedy = f"If the blocks changed arm as a whole, name them with {how}."
        cause += ", so the effect cannot be told from the passing of time"
        raise columns.error(times.column, cause, remedy)


def check_clusters_are_named(
    columns: Columns, setup: Setup, times: Times, arm: Codes, spare: Sequence[str]
) -> None:
    if not setup.design.cluster and (name := _stepped_groups(columns, times, arm, spare)):
        cause = (
            f"its groups change arm as a whole over {quoted(times.column)}, as in a stepped wedge"
        )
        raise columns.error(name, cause, f"Add {_how_to_set(setup, 'cluster', name)}.")


def check_time(
    columns: Columns,
    setup: Setup,
    arm: Codes,
    spare: dict[str, pl.Series],
    candidates: Sequence[Times],
    groups: tuple[Codes | None, Codes | None, Codes | None],
    missed: MissedVisits | None,
) -> Times | None:
    """Refuses data whose arms clearly depend on a time. Returns one that they may depend on.

    `groups` are each row's cluster, person and block.
    """
    cluster, person, block = groups
    unit = next((each for each in (cluster, person) if _is_assigned_whole(each, arm)), None)
    if cluster is not None and unit is not cluster:
        for times in [*candidates, *_other_wedge_columns(columns, spare, candidates, arm, cluster)]:
            is_adjusted = block is not None and not varies_within(block, times.codes).any()
            if not is_adjusted and _is_stepped(arm, cluster, times):
                cause = "clusters change arm over it, as in a stepped wedge"
                raise _refusal(columns, setup, times, cause, None)
    for times in candidates if unit is None else ():
        _refuse_switchback(columns, setup, times, arm)
    # If the day of assignment is known, use only that: the action may affect other dates.
    day = setup.design.assigned_on
    if day and len(columns.tables) > 1 and day in columns.tables[0]:
        candidates = [t for t in candidates if t.column == day or (missed and t is missed.schedule)]
    elif person is None:
        candidates = [t for t in candidates if t.column == day] or candidates
    if not candidates:
        return None
    unit = None if unit is None else crossed(unit, arm)

    def clearest(among: Sequence[Times]) -> tuple[float, Times]:
        ps = [periods.shift_in_shares(arm, t.codes, t.is_ordered, unit, block) for t in among]
        return min(ps) * len(ps), among[int(np.argmin(ps))]

    p, times = clearest(candidates)
    keep_their_arm = person is not None and not varies_within(person, arm).any()
    if p < REFUSED_BELOW and missed and keep_their_arm:
        # One arm's greater dropout shifts the shares too. Only a shift at entry is a ramp.
        assert person is not None
        entries = [_at_entry(each, person) for each in candidates if each is not missed.schedule]
        if not entries or (at_entry := clearest(entries))[0] >= REFUSED_BELOW:
            return times
        times = next(each for each in candidates if each.column == at_entry[1].column)
    if p < REFUSED_BELOW:
        stepped = (
            None if setup.design.cluster else _stepped_groups(columns, times, arm, list(spare))
        )
        cause = "the arms' shares shift over it, as in a split that was ramped up"
        if stepped:
            cause = f"the groups in {quoted(stepped)} change arm over it, as in a stepped wedge"
        raise _refusal(columns, setup, times, cause, stepped)
    # A plan has fixed the analysis, and one trial in twenty shifts this much by chance.
    return times if p < DOUBTED_BELOW and not setup.plan else None


def time_could_explain(effect: Effect, pair: Sample, period: Codes, column: str) -> str | None:
    """The reason for no verdict, if the effect is no longer significant within periods."""
    low, high = effect.measure.low, effect.measure.high
    if low is None or high is None or low <= 0 <= high:
        return None
    within = intention_to_treat(replace(pair, block=crossed(pair.block, period)))[0].measure
    if (within.low or 0) > 0 < low or (within.high or 0) < 0 > high:
        return None
    return (
        f"time could explain it: the arms' shares differ over {quoted(column)}. Give --period "
        "that column, or --period none if it says nothing of when people were assigned"
    )


def _at_entry(times: Times, person: Codes) -> Times:
    """Blank but for each person's earliest rows."""
    first = np.full(person.max() + 1, times.count)
    np.minimum.at(first, person, np.where(times.codes == BLANK, times.count, times.codes))
    return replace(times, codes=np.where(times.codes == first[person], times.codes, BLANK))


def _refuse_switchback(columns: Columns, setup: Setup, times: Times, arm: Codes) -> None:
    if periods.alternates_as_a_whole(arm, times.codes):
        cause = "all rows of one time have one arm, so times were assigned and not people"
        cluster = _how_to_set(setup, "cluster", times.column)
        remedy = f"Give {cluster}, with {_how_to_set(setup, 'period', 'none')}."
        raise columns.error(times.column, cause, remedy)


def _is_assigned_whole(group: Codes | None, arm: Codes) -> bool:
    if group is None:
        return False
    mixed = count_groups(group[varies_within(group, arm)])
    return mixed <= FEW_MIXED * count_groups(group)


def _is_stepped(arm: Codes, group: Codes, times: Times) -> bool:
    return periods.changes_arm_together(arm, group, times.periods) or (
        times.is_ordered and periods.crosses_over_in_turn(arm, group, times.codes)
    )


def _other_wedge_columns(
    columns: Columns, spare: dict[str, pl.Series], known: Sequence[Times], arm: Codes, group: Codes
) -> list[Times]:
    """Columns whose names suggest no time, but over which the clusters form a stepped wedge."""
    names = [name for name in spare if name not in {times.column for times in known}]
    few = [name for name in names if spare[name].n_unique() <= periods.MOST_PERIODS]
    return [
        times
        for times in (readable_times(columns, name) for name in few)
        if times and times.is_ordered and 2 < times.count <= periods.MOST_PERIODS
        if periods.crosses_over_in_turn(arm, group, times.codes)
        if periods.changes_arm_together(arm, group, times.codes)
    ]


def _stepped_groups(columns: Columns, times: Times, arm: Codes, spare: Sequence[str]) -> str | None:
    for name in sorted(spare, key=lambda name: not column_names.names_a_group(name)):
        with suppress(EbaError):
            if (ids := columns.ids(name)).n_unique() > len(arm) / 2:
                continue
            if column_names.names_a_group(name):
                if _is_stepped(arm, id_codes(ids), times):
                    return name
            elif periods.changes_arm_together(arm, id_codes(ids), times.periods):
                return name
    return None


def _refusal(
    columns: Columns, setup: Setup, times: Times, cause: str, cluster: str | None
) -> EbaError:
    wanted = [_how_to_set(setup, "period", times.column)]
    wanted += [_how_to_set(setup, "cluster", cluster)] if cluster else []
    return columns.error(
        times.column,
        f"{cause}, so a trend would pass for an effect",
        f"{'Amend the plan with' if setup.plan else 'Add'} {' '.join(wanted)} to compare the arms "
        f"within periods. If this column is no time, or the action can change it, give "
        f"{_how_to_set(setup, 'period', 'none')}.",
    )


def _how_to_set(setup: Setup, key: str, value: str | None = None) -> str:
    """How the user would set this: in the plan, or else as an option."""
    if setup.plan:
        return f"design.{key} = {quoted(value or 'COL')}"
    return flag(key, value, placeholder="COL")
