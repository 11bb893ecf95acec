"""The catalog of a hard world, and what each edict does to its state."""

from eba.core.decisions import Edict
from eba.worlds.contract import Action
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.tables import Tables
from eba.worlds.state import State

STOP, PILOT, INVESTIGATE = "STOP", "PILOT", "INVESTIGATE"
STUDY_COSTS = {PILOT: 30, INVESTIGATE: 30}


def actions_of(tables: Tables) -> tuple[Action, ...]:
    programmes = tables.design.programmes
    audiences = tuple(sorted(tables.audiences, key=lambda name: tables.audiences[name].bit_count()))
    stoppable = tuple(each.name for each in programmes if not each.is_permanent)
    return (
        *(Action(each.name, each.description, audiences, 1, 1, each.family) for each in programmes),
        Action(STOP, "End a programme in every group.", stoppable, 1, 1),
        Action(
            PILOT,
            "Try a programme at random on people who consent.",
            tuple(tables.names),
            1,
            1,
            "information",
        ),
        Action(INVESTIGATE, "Get one group's records.", tables.design.groups, 1, 1, "information"),
    )


def enact(tables: Tables, state: State, edict: Edict) -> None:
    from eba.worlds.hard.kernels.chances import set_audience

    office, doses, target = state.arrays["office"], state.arrays["doses"], edict.target or ""
    month = office[at.MONTH]
    office[at.SPENT] += STUDY_COSTS.get(edict.action, 0)
    if edict.action == INVESTIGATE:
        office[at.INVESTIGATED] = tables.design.groups.index(target)
        office[at.INVESTIGATED_IN] = month
    elif edict.action == PILOT:
        programme = tables.names.index(target)
        groups = sum(1 << group for group in range(at.GROUPS) if not doses[programme, group])
        state.arrays["pilot"][:], state.arrays["tallies"][:] = (programme, month, groups), 0
    else:
        name, audience = (
            (target, 0) if edict.action == STOP else (edict.action, tables.audiences[target])
        )
        office[at.SPENT] += set_audience(
            tables.rules.programmes, doses, tables.names.index(name), audience
        )
