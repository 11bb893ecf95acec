"""`analyse`: from a request to the result that docs/trials.md describes."""

import re
from dataclasses import asdict
from datetime import date

import numpy as np

from eba.core.hashing import Json
from eba.files.decoding import quoted
from eba.trials.analysis.comparison import Comparer
from eba.trials.analysis.data import SYNTHETIC_COLUMN, Read, file_hash, read_columns
from eba.trials.analysis.departures import check_assignment, check_dates, is_early, note_departures
from eba.trials.analysis.effects import Entry, compliers_of, effects_on
from eba.trials.analysis.flow import flow_of, ratio_check, shown_ratio
from eba.trials.analysis.notes import Notes
from eba.trials.analysis.outcomes import Measured, measure_all, values_read
from eba.trials.analysis.participants import participants_in
from eba.trials.analysis.setup import Setup, setup_of
from eba.trials.analysis.subgroups import Split, spillover_of, splits_of
from eba.trials.analysis.verdicts import adjust, against_smallest, holm, rounded
from eba.trials.options import Request

FORMAT = 1
_WRONG_RATIO = (
    "the sample-ratio check failed: the arms' sizes do not fit their planned shares, so rows "
    "were lost or assignment was not as planned"
)


def analyse(request: Request) -> Json:
    """Small cells are already suppressed, and nothing in it names a participant."""
    setup = setup_of(request)
    notes = Notes(setup.small_cell, has_plan=setup.plan is not None)
    if setup.plan is None and request.flags.better is None:
        name = quoted(setup.primary.name)
        notes.warn(f"Higher {name} is taken to be better. If it is not, give --better lower.")
    read = read_columns(request, setup, notes)
    people = participants_in(read, setup, notes)
    outcomes, covariates = measure_all(people, setup, notes)
    primary, origin = outcomes[0], _origin(request, setup, read)

    dates = check_dates(people, outcomes, setup, notes)
    size = people.people(np.ones(len(people.columns), bool))
    is_as_drawn = origin != "synthetic" and check_assignment(
        request, setup.plan, dates.first_assignment, size, notes
    )
    # `assign` draws only those who consented. A synthetic trial's draw is not checked.
    all_consented = is_as_drawn or (origin == "synthetic" and request.assignment is not None)
    note_departures(people, setup, dates, notes, all_consented=all_consented)
    early = is_early(size, setup, origin == "synthetic", notes)
    ratio = ratio_check(people, setup.plan)
    if ratio.get("failed"):
        notes.warn(f"No verdict is given, because {_WRONG_RATIO}.")
    comparer = Comparer(
        people,
        small_cell=setup.small_cell,
        look=(size, setup.planned_size) if early or setup.interim_looks else None,
        doubt=_WRONG_RATIO if ratio.get("failed") else None,
        dropout_delta=setup.dropout_delta,
    )

    effects = [entry for each in outcomes for entry in effects_on(each, primary, comparer)]
    splits = list(splits_of(primary, setup, comparer, notes))
    spillover = list(spillover_of(primary, comparer))
    within = [entry for split in splits for entry in split.groups]
    adjust([finding for finding, _ in (*effects, *within, *spillover)])
    _warn_of_possible_harms(effects, notes)
    flow = flow_of(people, primary.sample.outcome, setup.small_cell)
    result = {
        "format": FORMAT,
        "exploratory": setup.plan is None,
        "final": not early,
        "design": people.kind,
        "period": people.period and people.period.to_json(),
        "plan": _plan(setup),
        "data": {
            "hash": file_hash(request.file),
            "assignment_hash": request.assignment and file_hash(request.assignment),
            "is_as_drawn": is_as_drawn,
            "limits": notes.limits,
            "rows": flow["rows"],
            "origin": origin,
            "outcomes": [values_read(each, people, setup.small_cell) for each in outcomes],
            **{k: v.isoformat() if isinstance(v, date) else v for k, v in asdict(dates).items()},
        },
        "flow": flow,
        "effects": [_effect(entry, setup) for entry in effects],
        "compliers": compliers_of(primary, setup.design.took, comparer, notes),
        "subgroups": _subgroups(splits),
        "spillover": [{**about, **finding.to_json()} for finding, about in spillover],
        "sample_ratio": shown_ratio(ratio, flow, people),
        "interim": _interim(effects, setup) if comparer.look else None,
        "departures": notes.departures,
        "primary_departures": notes.primary_departures,
        "warnings": notes.warnings,
    }
    if request.explore and (not people.are_assigned_once or primary.absent):
        notes.warn("Nothing is explored: that needs outcomes of people who were assigned once.")
    elif request.explore:
        result["exploration"] = _exploration(primary, covariates, comparer)
    return result


def _origin(request: Request, setup: Setup, read: Read) -> str:
    """Any sign that the data are synthetic outranks a declaration that they are real."""
    declared = {request.origin, setup.plan and setup.plan.origin}
    is_named_so = re.search("synthetic|simulated", request.file.name, re.IGNORECASE)
    if "synthetic" in declared or is_named_so or SYNTHETIC_COLUMN in read.columns:
        return "synthetic"
    return "observed" if "observed" in declared else "undeclared"


def _plan(setup: Setup) -> Json | None:
    if setup.standing is None:
        return None
    standing = setup.standing
    history = {"outsides": standing.outsides, "versions": list(standing.versions)}
    return {**standing.to_json(), "content": standing.plan.to_json(), **history}


def _effect(entry: Entry, setup: Setup) -> Json:
    finding, about = entry
    smallest = setup.smallest_benefit if finding.role == "primary" else None
    return {**about, **finding.to_json(), "smallest_benefit": against_smallest(finding, smallest)}


def _subgroups(splits: list[Split]) -> list[Json]:
    adjusted = holm([split.p_of_difference for split in splits])
    return [
        {
            **split.head,
            "adjusted_p_of_difference": None if split.p_of_difference is None else rounded(p),
            "groups": [{**about, **finding.to_json()} for finding, about in split.groups],
        }
        for split, p in zip(splits, adjusted, strict=True)
    ]


def _warn_of_possible_harms(effects: list[Entry], notes: Notes) -> None:
    for finding, about in effects:
        if finding.alone == "harm" and finding.withheld and finding.role != "cost":
            notes.warn(
                f"Possible harm: {quoted(about['arm'])} may have worsened "
                f"{quoted(about['outcome'])}. There is no verdict, because {finding.withheld}."
            )


def _interim(effects: list[Entry], setup: Setup) -> Json:
    """Dropout may be the harm's own doing, so doubt about it is no reason to go on."""
    harms = [
        {"arm": about["arm"], "outcome": about["outcome"]}
        for finding, about in effects
        if finding.role in ("primary", "harm")
        and finding.is_significant
        and finding.alone == "harm"
    ]
    return {
        "stop_for_harm": bool(harms),
        "harms": harms,
        "planned": setup.interim_looks,
        "planned_size": setup.planned_size,
    }


def _exploration(primary: Measured, covariates: list[str], comparer: Comparer) -> Json:
    from eba.trials.analysis.exploration import explore

    return explore(primary.sample, covariates, comparer.people.arms.names, comparer.small_cell)
