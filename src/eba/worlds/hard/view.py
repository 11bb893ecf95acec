"""The numbers that an agent is shown: monthly counts, old records, and its studies' results."""

from typing import Any

from eba.worlds.contract import View
from eba.worlds.hard import wards
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.chances import is_winter
from eba.worlds.hard.kernels.dynamics import counts_of
from eba.worlds.hard.notes import notes_of
from eba.worlds.hard.tables import Tables
from eba.worlds.state import State


def view_of(tables: Tables, state: State) -> View:
    design, arrays = tables.design, state.arrays
    office, counts = arrays["office"].tolist(), counts_of(arrays["people"])
    month = office[at.MONTH]
    visible: dict[str, Any] = {
        design.tempting_number: office[at.TEMPTING],
        **{
            tables.states[each]: dict(zip(design.groups, counts[:, each].tolist(), strict=True))
            for each in (at.WELL, at.LOST)
        },
        "problems": _problems(tables, counts.sum(axis=0)),
        "spent": office[at.SPENT],
        "in_force": _in_force(tables, state),
    }
    if at.WINTER in tables.rules.terms[:, at.DRIVER]:
        visible["is_winter"] = bool(is_winter(month))
    if month:
        conditions = (arrays["conditions"] / at.CONDITION_STEPS).tolist()
        visible["last_month"] = dict(zip(design.conditions, conditions, strict=True))
    else:
        records = (_percent(each, at.SURE) for each in arrays["records"].tolist())
        visible["records"] = dict(zip(tables.names, records, strict=True))
    if month and office[at.INVESTIGATED_IN] == month - 1:
        visible["investigation"] = _investigation(tables, state, month, office[at.INVESTIGATED])
    if pilot := _pilot(tables, state, month):
        visible["pilot"] = pilot
    visible["notes"] = notes_of(tables, state)
    return View(visible, {})


def _in_force(tables: Tables, state: State) -> dict[str, dict[str, int]]:
    """Each programme's groups, with its age in each."""
    doses, ages = state.arrays["doses"].tolist(), state.arrays["ages"].tolist()
    return {
        name: {group: age[g] for g, group in enumerate(tables.design.groups) if dose[g]}
        for name, dose, age in zip(tables.names, doses, ages, strict=True)
        if any(dose)
    }


def _investigation(tables: Tables, state: State, month: int, group: int) -> dict[str, Any]:
    counts = counts_of(state.arrays["people"])[group]
    rows = wards.report(tables, state.luck, month, group, state.arrays["sizes"][:, group])
    found = {"problems": _problems(tables, counts), "columns": wards.columns(tables), "wards": rows}
    return {tables.design.groups[group]: found}


def _pilot(tables: Tables, state: State, month: int) -> dict[str, Any]:
    programme, began, groups = state.arrays["pilot"].tolist()
    if not groups or began != month - at.PILOT_WAIT:
        return {}
    tallies = state.arrays["tallies"].tolist()
    results = {
        tables.label(flow): {
            group: {"with": tallies[g][flow][at.TREATED], "without": tallies[g][flow][at.CONTROL]}
            for g, group in enumerate(tables.design.groups)
            if groups >> g & 1
        }
        for flow in tables.flows_of(programme)
    }
    return {tables.names[programme]: results}


def _problems(tables: Tables, counts: at.Table) -> dict[str, int]:
    return {tables.states[s]: int(counts[s]) for s in range(1, at.LOST)}


def _percent(part: int, whole: int) -> int:
    return (200 * part + whole) // (2 * whole)
