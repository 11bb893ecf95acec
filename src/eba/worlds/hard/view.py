"""The numbers that an agent is shown: a monthly survey, old records, and its studies' results."""

from typing import Any

from eba.core.protocol import FieldMeta
from eba.worlds.contract import View
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.chances import is_winter
from eba.worlds.hard.kernels.dynamics import normal, sample_states
from eba.worlds.hard.notes import notes_of
from eba.worlds.hard.tables import Tables, from_percent
from eba.worlds.state import State

SURVEYED, INVESTIGATED = 25, 60
"""The percentage of people who are asked."""
INDICATOR_ERROR = 4
"""The standard error of what an investigation measures."""


def view_of(tables: Tables, state: State) -> View:
    design, arrays = tables.design, state.arrays
    office, people = arrays["office"].tolist(), arrays["people"]
    month, chance = office[at.MONTH], from_percent(SURVEYED)
    by_group = sample_states(state.luck, at.FOR_SURVEY, month, people, chance).tolist()
    overall = sample_states(state.luck, at.FOR_COUNT, month, people, chance).sum(axis=0).tolist()
    lost = (people[:, at.STATE] == at.LOST).reshape(at.GROUPS, -1).sum(axis=1).tolist()
    visible: dict[str, Any] = {
        design.tempting_number: office[at.TEMPTING],
        f"{tables.states[at.WELL]}_pct": {
            group: _percent(counts[at.WELL], sum(counts))
            for group, counts in zip(design.groups, by_group, strict=True)
        },
        "problems_pct": _problems(tables, overall),
        f"{tables.states[at.LOST]}_count": dict(zip(design.groups, lost, strict=True)),
        "spent": office[at.SPENT],
        "in_force": _in_force(tables, state),
    }
    if at.WINTER in tables.rules.terms[:, at.DRIVER]:
        visible["is_winter"] = bool(is_winter(month))
    if not month:
        records = (_percent(each, at.SURE) for each in arrays["records"].tolist())
        visible["records"] = dict(zip(tables.names, records, strict=True))
    if month and office[at.INVESTIGATED_IN] == month - 1:
        visible["investigation"] = _investigation(tables, state, month, office[at.INVESTIGATED])
    if pilot := _pilot(tables, state, month):
        visible["pilot"] = pilot
    visible["notes"] = notes_of(tables, state)
    sampled = FieldMeta(staleness=0, coverage=SURVEYED / 100)
    return View(visible, {f"{tables.states[at.WELL]}_pct": sampled, "problems_pct": sampled})


def _in_force(tables: Tables, state: State) -> dict[str, dict[str, int]]:
    """Each programme's groups, with its age in each."""
    doses, ages = state.arrays["doses"].tolist(), state.arrays["ages"].tolist()
    return {
        name: {group: age[g] for g, group in enumerate(tables.design.groups) if dose[g]}
        for name, dose, age in zip(tables.names, doses, ages, strict=True)
        if any(dose)
    }


def _investigation(tables: Tables, state: State, month: int, group: int) -> dict[str, Any]:
    people, chance = state.arrays["people"], from_percent(INVESTIGATED)
    counts = sample_states(state.luck, at.FOR_INVESTIGATION, month, people, chance)[group].tolist()
    found: dict[str, Any] = {"problems_pct": _problems(tables, counts)}
    traits = {name: int(state.arrays["sizes"][row, group]) for name, row in tables.traits.items()}
    for number, (name, weights) in enumerate(tables.design.indicators.items()):
        error = INDICATOR_ERROR * normal(
            state.luck, at.FOR_INVESTIGATION, month, at.PEOPLE + number
        )
        score = error + sum(weight * traits[trait] for trait, weight in weights.items())
        found[name] = score + at.SURE // 2 >> at.BITS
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


def _problems(tables: Tables, counts: list[int]) -> dict[str, int]:
    return {tables.states[s]: _percent(counts[s], sum(counts)) for s in range(1, at.LOST)}


def _percent(part: int, whole: int) -> int:
    return (200 * part + whole) // (2 * whole)
