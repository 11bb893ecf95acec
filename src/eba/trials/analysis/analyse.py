"""The steps of an analysis, from the table of outcomes to its result."""

import re
from pathlib import Path

import numpy as np

from eba.core.estimate import NotMeasured
from eba.files.decoding import quoted
from eba.trials.analysis.data import TrialData, file_hash, read_columns
from eba.trials.analysis.departures import check_assignment, check_dates, is_early, note_departures
from eba.trials.analysis.effects import ArmComparison, compliers_of, effects_on
from eba.trials.analysis.exploration import explore
from eba.trials.analysis.flow import flow_of, ratio_check, shown_ratio
from eba.trials.analysis.outcomes import MeasuredOutcome, measure_all, values_read
from eba.trials.analysis.participants import participants_in
from eba.trials.analysis.results import (
    Analysis,
    ArmEffect,
    Data,
    EffectDetails,
    Exploration,
    Interim,
    InterimHarm,
    Origin,
    Periods,
    SampleRatio,
    SpilloverEffect,
)
from eba.trials.analysis.setup import Notes, Setup, setup_of
from eba.trials.analysis.subgroups import spillover_of, splits_of, subgroup_effects
from eba.trials.analysis.verdicts import Finding, adjust, against_smallest
from eba.trials.options import AnalyzeOptions
from eba.trials.plans.registration import PlanHistory
from eba.trials.tables.columns import SYNTHETIC_COLUMN

_WRONG_RATIO = (
    "the sample-ratio check failed: the arms' sizes do not fit their planned shares, so rows "
    "were lost or assignment was not as planned"
)


def analyse(table: Path, request: AnalyzeOptions) -> Analysis:
    setup = setup_of(request)
    notes = Notes(setup.small_cell, has_plan=setup.plan is not None)
    if setup.plan is None and request.better is None:
        name = quoted(setup.primary.name)
        notes.warn(f"Higher {name} is taken to be better. If it is not, give --better lower.")
    read = read_columns(table, request, setup, notes)
    people = participants_in(read, setup, notes)
    outcomes, covariates = measure_all(people, setup, notes)
    primary, origin = outcomes[0], _origin(table, request, setup, read)

    dates = check_dates(people, outcomes, setup, notes)
    size = people.count_people(np.ones(len(people.columns), bool))
    is_as_drawn = origin != "synthetic" and check_assignment(
        table, request, setup.plan, dates.first_assignment, size, notes
    )
    # `assign` draws only those who consented. A synthetic trial's draw is not checked.
    all_consented = is_as_drawn or (origin == "synthetic" and request.assignment is not None)
    note_departures(people, setup, dates, notes, all_consented=all_consented)
    early = is_early(size, setup, origin == "synthetic", notes)
    ratio = ratio_check(people, setup.plan)
    if ratio_failed := isinstance(ratio, SampleRatio) and ratio.failed:
        notes.warn(f"No verdict is given, because {_WRONG_RATIO}.")
    comparison = ArmComparison(
        people,
        small_cell=setup.small_cell,
        look=(size, setup.analysis.planned_size) if early or setup.analysis.interim_looks else None,
        doubt=_WRONG_RATIO if ratio_failed else None,
        dropout_delta=setup.analysis.dropout_delta,
    )

    effects = dict(entry for each in outcomes for entry in effects_on(each, primary, comparison))
    splits = list(splits_of(primary, setup, comparison, notes))
    spillover = dict(spillover_of(primary, comparison))
    adjust([*effects, *(finding for split in splits for finding in split.groups), *spillover])
    _warn_of_possible_harms(effects, notes)

    flow, period = flow_of(people, primary.sample.outcome, setup.small_cell), people.period
    values = [values_read(each, people, setup.small_cell) for each in outcomes]
    compliers = compliers_of(primary, setup.design.took, comparison, notes)
    exploration = _exploration(primary, covariates, comparison, notes) if request.explore else None
    # The result copies the notes, so nothing below may add one.
    return Analysis(
        exploratory=setup.plan is None,
        final=not early,
        design=people.kind,
        period=Periods(column=period.column, periods=period.period_count) if period else None,
        plan=setup.history,
        data=Data(
            hash=file_hash(table),
            assignment_hash=file_hash(request.assignment) if request.assignment else None,
            is_as_drawn=is_as_drawn,
            limits=notes.limits,
            rows=flow.rows,
            origin=origin,
            outcomes=values,
            first_assignment=dates.first_assignment,
            first_assignment_from=dates.first_assignment_from,
            last_outcome=dates.last_outcome,
        ),
        flow=flow,
        effects=[_effect(finding, details, setup) for finding, details in effects.items()],
        compliers=compliers,
        subgroups=subgroup_effects(splits),
        spillover=[
            SpilloverEffect(**dict(label), **dict(finding.judgement()))
            for finding, label in spillover.items()
        ],
        sample_ratio=shown_ratio(ratio, flow, people),
        interim=_interim(effects, setup) if comparison.look else None,
        departures=notes.departures,
        primary_departures=notes.primary_departures,
        warnings=notes.warnings,
        exploration=exploration,
    )


def without_data(history: PlanHistory) -> Analysis:
    """The analysis of a trial of which no outcome is known."""
    return Analysis(
        exploratory=False,
        final=False,
        design=history.content.design.kind,
        plan=history.model_copy(update={"versions": None}),
        data=None,
        flow=None,
        effects=[],
        compliers=[],
        subgroups=[],
        spillover=[],
        sample_ratio=NotMeasured("no data were supplied"),
        interim=None,
        departures=[],
        primary_departures=[],
        warnings=[],
    )


def _origin(table: Path, request: AnalyzeOptions, setup: Setup, read: TrialData) -> Origin:
    """Any sign that the data are synthetic overrules a declaration that they are real."""
    declared = {request.origin, setup.plan.origin if setup.plan else None}
    is_named_so = re.search("synthetic|simulated", table.name, re.IGNORECASE)
    if "synthetic" in declared or is_named_so or SYNTHETIC_COLUMN in read.columns:
        return "synthetic"
    return "observed" if "observed" in declared else "undeclared"


def _effect(finding: Finding, details: EffectDetails, setup: Setup) -> ArmEffect:
    smallest = setup.smallest_benefit if finding.role == "primary" else None
    return ArmEffect(
        **dict(details),
        **dict(finding.judgement()),
        smallest_benefit=against_smallest(finding, smallest),
    )


def _warn_of_possible_harms(effects: dict[Finding, EffectDetails], notes: Notes) -> None:
    for finding, details in effects.items():
        if finding.unadjusted == "harm" and finding.withheld and finding.role != "cost":
            notes.warn(
                f"Possible harm: {quoted(details.arm)} may have worsened "
                f"{quoted(details.outcome)}. There is no verdict, because {finding.withheld}."
            )


def _interim(effects: dict[Finding, EffectDetails], setup: Setup) -> Interim:
    """A harm stops a trial even if dropout could explain it: the harm may cause the dropout."""
    harms = [
        InterimHarm(arm=details.arm, outcome=details.outcome)
        for finding, details in effects.items()
        if finding.role in ("primary", "harm")
        and finding.is_significant
        and finding.unadjusted == "harm"
    ]
    return Interim(
        stop_for_harm=bool(harms),
        harms=harms,
        planned=setup.analysis.interim_looks,
        planned_size=setup.analysis.planned_size,
    )


def _exploration(
    primary: MeasuredOutcome, covariates: list[str], comparison: ArmComparison, notes: Notes
) -> Exploration | None:
    people = comparison.people
    if not people.are_assigned_once or primary.absent:
        notes.warn("Nothing is explored: that needs outcomes of people who were assigned once.")
        return None
    return explore(primary.sample, covariates, people.arms.names, comparison.small_cell)
