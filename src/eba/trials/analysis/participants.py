"""Who was in the trial, and how each was assigned."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from eba.files.decoding import quoted
from eba.trials.analysis import periods
from eba.trials.analysis.arms import Arms, read_arms, saw_several_variants
from eba.trials.analysis.data import TrialData
from eba.trials.analysis.setup import Notes, Setup
from eba.trials.analysis.times import Times, spare_columns, time_columns, times_in
from eba.trials.analysis.visits import MissedVisits, find_repeated_people, missed_visits
from eba.trials.estimation.sample import Codes, Floats, Mask
from eba.trials.plans.plan import NO_COLUMN, Design, Filter, Kind
from eba.trials.tables.categories import (
    BLANK,
    count_groups,
    crossed,
    id_codes,
    is_blank,
    renumbered,
    varies_within,
)
from eba.trials.tables.columns import Columns, check_constant, listing


class LeftOut(NamedTuple):
    """The exact numbers of rows that have no arm, by cause."""

    filtered_out: int
    not_consenting: int
    no_arm: int
    several_variants: int


@dataclass(frozen=True, kw_only=True)
class Participants:
    """The rows that have an arm. Each is a person, a visit or a decision point."""

    kind: Kind
    arms: Arms
    columns: Columns
    usable: Columns
    """The same columns, blanked for those who withdrew."""
    withdrawn: Mask
    available: Mask
    is_unplaced: Mask
    """The rows whose block or period is blank."""
    left_out: LeftOut
    person: Codes | None = None
    """None if every row is another person."""
    unit: Codes | None = None
    """The group that was assigned as one."""
    cluster: Codes | None = None
    block: Codes | None = None
    """Crossed with the periods, if there are any."""
    missed: int = 0
    """The number of rows, at the end, that were added for missed visits. They have no outcomes."""
    period: Times | None = None
    drift: Times | None = None
    """A time that was not named as the period, but over which the arms' shares may shift."""
    saturation: Floats | None = None
    probability: Floats | None = None

    @property
    def has_row(self) -> Mask:
        return np.arange(len(self.columns)) < len(self.columns) - self.missed

    @property
    def are_assigned_once(self) -> bool:
        return self.person is None and not (self.period and self.cluster is not None)

    def count_people(self, rows: Mask) -> int:
        return int(rows.sum()) if self.person is None else count_groups(self.person[rows])


def participants_in(read: TrialData, setup: Setup, notes: Notes) -> Participants:
    columns = read.columns
    withdrawn = _yes(columns, setup.withdrawn)
    if withdrawn.any() and setup.design.id and setup.design.id in columns:
        person = id_codes(columns.ids(setup.design.id))
        withdrawn = withdrawn | np.isin(person, person[withdrawn & (person != BLANK)])
    passes = _filtered(columns, setup, withdrawn | read.is_absent, notes)
    columns, withdrawn = columns.where(passes), withdrawn[passes]
    labels = columns.categories(setup.design.arm)
    is_marked = saw_several_variants(labels)
    if count := int(is_marked.sum()):
        said = f"Rows marked as having seen several variants are set aside: {notes.count(count)}."
        notes.warn(said)
        notes.limit(f"{said} That can bias the effect, above all if the split is uneven.")
        labels = columns.blanked(is_marked).categories(setup.design.arm)
    refused = np.zeros(len(columns), bool)
    if setup.consent in columns:
        refused = ~_yes(columns, setup.consent) & ~read.is_absent[passes]

    arms = read_arms(columns, labels, setup)
    has_arm = arms.codes != BLANK
    left_out = LeftOut(
        filtered_out=int((~passes).sum()),
        not_consenting=int((refused & ~has_arm).sum()),
        no_arm=int((~refused & ~has_arm & ~is_marked).sum()),
        several_variants=int((~refused & is_marked).sum()),
    )
    if count := left_out.no_arm:
        said = f"Rows with no arm are left out: {notes.count(count)}."
        notes.warn(said)
        # Only an assignment can show that they were never assigned.
        if len(columns.tables) == 1:
            notes.depart(said)
            notes.limit(f"{said} If they were assigned, their loss could explain the effect.")
    if len(lost := arms.codes[refused & has_arm & ~withdrawn]):
        notes.depart(
            f"People were assigned with no record of consent: {notes.count_lost(lost)}. "
            "They count as withdrawn."
        )
    if len(lost := arms.codes[read.is_absent[passes] & has_arm]):
        notes.warn(
            f"Assigned people with no row in the data count as lost: {notes.count_lost(lost)}."
        )
    columns, withdrawn = columns.where(has_arm), (withdrawn | refused)[has_arm]
    found = Participants(
        kind=setup.design.kind,
        arms=replace(arms, codes=arms.codes[has_arm]),
        columns=columns,
        usable=columns.blanked(withdrawn),
        withdrawn=withdrawn,
        available=_available(columns, setup.design.available, withdrawn),
        is_unplaced=np.zeros(len(columns), bool),
        left_out=left_out,
    )
    for step in (_with_groups, _with_people_and_periods, _with_units):
        found = step(found, setup, notes)
    return _with_chances(found, setup)


def _filtered(columns: Columns, setup: Setup, is_gone: Mask, notes: Notes) -> Mask:
    """The rows that pass the filters. A dropout's blank cell passes, so that they are counted."""
    passes = np.ones(len(columns), bool)
    if not setup.filters:
        return passes
    has_arm = ~_is_blank(columns, setup.design.arm)
    if (setup.plan or len(columns.tables) > 1) and setup.primary.column in columns:
        is_gone = is_gone | (has_arm & _is_blank(columns, setup.primary.column))
    may_pass = has_arm.copy()
    for rule in setup.filters:
        passes &= (meets := _passes(columns, rule, is_gone))
        may_pass &= meets | _is_blank(columns, rule.column)
    if count := int((may_pass & ~passes).sum()):
        said = f"Assigned rows are left out because a filter's cell is blank: {notes.count(count)}."
        notes.depart(said)
        notes.limit(said)
    return passes


def _is_blank(columns: Columns, column: str) -> Mask:
    return is_blank(columns.text(column)).to_numpy()


def _yes(columns: Columns, column: str | None) -> Mask:
    if column is None or column not in columns:
        return np.zeros(len(columns), bool)
    is_yes: Mask = columns.yes_no(column) == 1
    return is_yes


def _available(columns: Columns, column: str | None, withdrawn: Mask) -> Mask:
    if column is None:
        return np.ones(len(columns), bool)
    values = columns.yes_no(column)
    cause = "it is not known whether the person was available"
    columns.refuse(column, np.isnan(values) & ~withdrawn, cause, "Write yes or no.")
    is_available: Mask = values != 0
    return is_available


def _passes(columns: Columns, rule: Filter, may_be_blank: Mask) -> Mask:
    passes = columns.passes(rule)
    if may_be_blank.any():
        passes |= may_be_blank & _is_blank(columns, rule.column)
    if len(passes) and not passes.any():
        hint = listing(columns.categories(rule.column, are_groups=True)) if rule.values else ""
        raise columns.error(rule.column, f"no row passes the filter{hint}", "Check its value.")
    return passes


def _with_groups(found: Participants, setup: Setup, notes: Notes) -> Participants:
    design, columns = setup.design, found.columns
    cluster = block = None
    if design.cluster:
        cluster = columns.groups(design.cluster)
        if len(lost := found.arms.codes[cluster == BLANK]):
            notes.warn(
                f"Rows with no {quoted(design.cluster)} belong to no cluster, so their outcomes "
                f"count as missing: {notes.count_lost(lost)}."
            )
    if design.block:
        block = columns.groups(design.block)
        found = replace(found, is_unplaced=block == BLANK)
        if len(blank := found.arms.codes[found.is_unplaced]):
            notes.warn(f"Rows with no block form a block of their own: {notes.count_lost(blank)}.")
            block = renumbered(block)
    return replace(found, cluster=cluster, block=block)


def _with_people_and_periods(found: Participants, setup: Setup, notes: Notes) -> Participants:
    design, columns, arm = setup.design, found.columns, found.arms.codes
    if found.kind == "micro_randomised":
        assert design.id
        ids = columns.ids(design.id)
        check_decision_points(columns, design, ids)
        return replace(found, person=id_codes(ids))
    spare = spare_columns(columns, setup)
    period = times_in(columns, setup.period) if setup.period else None
    times = [*filter(None, [period]), *time_columns(columns, setup, spare)]
    person = missed = None
    if repeats := find_repeated_people(columns, setup, arm, list(spare), times, notes):
        column, person = repeats
        has_id = columns.ids(column).is_not_null().to_numpy()
        missed = missed_visits(person, has_id, arm, found.cluster, times)
    found = replace(found, person=person, period=period)
    if period:
        periods.check_periods(columns, setup, period, arm, found.block, notes)
        periods.check_clusters_are_named(columns, setup, period, arm, list(spare))
    elif design.period != NO_COLUMN:
        block = found.block
        if isinstance(design.probability, str):
            block = crossed(block, id_codes(columns.ids(design.probability)))
        groups = found.cluster, person, block
        drift = periods.check_time(columns, setup, arm, spare, times, groups, missed)
        found = replace(found, drift=drift)
    if missed:
        found = _with_missed_visits(found, missed, notes)
    if found.period is None:
        return found
    is_unplaced = found.is_unplaced | (found.period.codes == BLANK)
    return replace(found, block=crossed(found.block, found.period.periods), is_unplaced=is_unplaced)


def _with_missed_visits(found: Participants, missed: MissedVisits, notes: Notes) -> Participants:
    like, schedule = missed.like, missed.schedule
    # Their number, less one arm's, could be the other's suppressed count.
    if schedule:
        notes.warn(f"Follow-ups of {quoted(schedule.column)} that have no row count as missing.")
    else:
        notes.warn("Where a person has fewer rows than the full number, the rest count as missing.")
    rows = np.append(np.arange(len(found.columns)), like)

    def taken(codes: Codes | None) -> Codes | None:
        return None if codes is None else codes[rows]

    def timed(times: Times | None) -> Times | None:
        if times is None:
            return None
        added = times.codes[like]
        if schedule and missed.when is not None and times.column == schedule.column:
            added = missed.when
        return replace(times, codes=np.append(times.codes, added))

    return replace(
        found,
        arms=replace(found.arms, codes=np.append(found.arms.codes, missed.arm)),
        columns=found.columns.taken(rows),
        usable=found.usable.taken(rows),
        withdrawn=found.withdrawn[rows],
        available=found.available[rows],
        is_unplaced=found.is_unplaced[rows],
        missed=len(like),
        person=taken(found.person),
        cluster=taken(found.cluster),
        block=taken(found.block),
        period=timed(found.period),
        drift=timed(found.drift),
    )


def _with_units(found: Participants, setup: Setup, notes: Notes) -> Participants:
    design, columns, arm, kind = setup.design, found.columns, found.arms.codes, found.kind
    person, cluster, unit = found.person, found.cluster, None
    if design.assigned_by and kind in ("cluster", "two_stage"):
        is_same = design.assigned_by == design.cluster
        unit = cluster if is_same else columns.groups(design.assigned_by)
    elif cluster is not None and kind == "individual" and not setup.plan:
        at_once = _split_by_period(cluster, found.period)
        mixed = count_groups(at_once[varies_within(at_once, arm)])
        shared = np.count_nonzero(np.bincount(at_once[at_once != BLANK]) > 1)
        is_person = person is not None and not varies_within(cluster, person).any()
        if shared and not mixed and not is_person:
            kind, unit = "cluster", cluster
        elif 0 < mixed <= periods.FEW_MIXED * shared and not found.period:
            notes.warn(
                f"Only {mixed:,} of the clusters had people in two arms. If clusters were assigned "
                "whole, that is a fault in the data, and --assigned-by names its lines."
            )
    if unit is not None and kind == "cluster":
        remedy = "Give every row its cluster's arm. What a person received is take-up."
        cause = "a cluster that was assigned as a whole is in two arms"
        at_once = _split_by_period(unit, found.period)
        check_constant(columns, design.arm, at_once, arm, cause, remedy)
    if design.cluster and cluster is not None:
        if (finer := person if unit is None else unit) is not None:
            known = np.where(cluster == BLANK, BLANK, finer)
            cause = "one unit of assignment is in two clusters"
            remedy = "Let errors cluster by the unit of assignment, or by groups of such units."
            check_constant(columns, design.cluster, known, cluster, cause, remedy)
        check_several_clusters(columns, design.cluster, cluster, found.arms)
    return replace(found, kind=kind, unit=unit, cluster=person if cluster is None else cluster)


def _split_by_period(groups: Codes, period: Times | None) -> Codes:
    """A code for each group in each period, since a group may change arm between periods."""
    if period is None:
        return groups
    return np.where(
        (groups == BLANK) | (period.codes == BLANK), BLANK, crossed(groups, period.codes)
    )


def _with_chances(found: Participants, setup: Setup) -> Participants:
    design, columns, arm = setup.design, found.columns, found.arms.codes
    if design.saturation and found.unit is not None:
        if len(found.arms.names) > 2:
            raise columns.error(design.arm, "has more than two arms", "Two stages need just two.")
        column, saturation = design.saturation, columns.numbers(design.saturation)
        remedy = "Give every row the saturation that its cluster was assigned."
        columns.refuse(column, np.isnan(saturation), "the saturation is blank", remedy)
        if design.saturations:
            is_planned = np.abs(saturation[:, None] - design.saturations).min(axis=1) < 0.005
            columns.refuse(column, ~is_planned, "the saturation is not one of the plan's", remedy)
        cause = "one cluster has two saturations"
        check_constant(columns, column, found.unit, saturation, cause, remedy)
        return replace(found, saturation=saturation)
    if isinstance(design.probability, str):
        chance = columns.numbers(design.probability)
        is_faulty = found.available & ~found.withdrawn & ~((chance > 0) & (chance < 1))
        remedy = "Give the chance of an action for each row that was randomised."
        columns.refuse(design.probability, is_faulty, "{} is not between 0 and 1", remedy)
        if found.kind == "micro_randomised":
            return replace(found, probability=np.nan_to_num(chance, nan=0.5))
        # People can only be compared with others who had the same chance.
        strata = np.unique(chance, return_inverse=True)[1]
        return replace(found, probability=chance, block=crossed(found.block, strata))
    if found.kind == "micro_randomised":
        shares = found.arms.shares or [0.5]
        return replace(found, probability=np.full(len(arm), design.probability or 1 - shares[0]))
    return found


def check_decision_points(columns: Columns, design: Design, ids: pl.Series) -> None:
    assert design.id
    remedy = "Fill it in, or delete the row."
    columns.refuse(design.id, ids.is_null().to_numpy(), "the id is blank", remedy)
    if design.decision_point and design.decision_point in columns:
        points = columns.ids(design.decision_point)
        pairs = pl.DataFrame({"id": ids, "point": points}).to_struct()
        is_repeat = (~pairs.is_first_distinct() & points.is_not_null()).to_numpy()
        cause = "the same person appears twice at one decision point"
        columns.refuse(design.decision_point, is_repeat, cause, "Keep one row for each.")


def check_several_clusters(columns: Columns, column: str, clusters: Codes, arms: Arms) -> None:
    lone = [
        name
        for code, name in enumerate(arms.names)
        if count_groups(clusters[arms.codes == code]) == 1
    ]
    if lone:
        which = "there is only one cluster per arm"
        if len(lone) < len(arms.names):
            which = f"the arm {quoted(lone[0])} has only one cluster"
        raise columns.error(
            column,
            f"{which}, so the effect cannot be told from the difference between clusters",
            "Each arm needs at least two clusters. No analysis can make up for that.",
        )
