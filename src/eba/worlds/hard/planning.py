"""The planner of a hard world. The built-in agents use it too, on what they believe."""

from collections.abc import Collection

import numpy as np

from eba.core.decisions import Edict
from eba.worlds.hard.edicts import STOP
from eba.worlds.hard.kernels import layout as at
from eba.worlds.hard.kernels.dynamics import counts_of, shares_of
from eba.worlds.hard.kernels.projection import AUDIENCES, Outlook, search
from eba.worlds.hard.tables import Tables
from eba.worlds.state import State

LEAST_GAIN = 50
"""The planner issues no edict for less."""


def true_outlook(tables: Tables, state: State) -> Outlook:
    """It waits for a trouble to come, which gains more than to prepare for one."""
    arrays, troubles = state.arrays, state.arrays["troubles"]
    return Outlook(
        int(arrays["office"][at.MONTH]),
        shares_of(counts_of(arrays["people"])),
        arrays["sizes"],
        arrays["doses"],
        arrays["ages"],
        tables.trends(troubles[:, at.RISK] * troubles[:, at.IS_ACTIVE], troubles[:, at.IS_ACTIVE]),
    )


def best_moves(tables: Tables, outlook: Outlook, barred: Collection[str]) -> at.Table:
    is_barred = np.array([name in barred for name in tables.names], np.int64)
    return search(tables.rules, outlook, is_barred, LEAST_GAIN)


def best_edict(tables: Tables, outlook: Outlook, barred: Collection[str]) -> Edict | None:
    return edict_for(tables, best_moves(tables, outlook, barred)[0])


def edict_for(tables: Tables, move: int) -> Edict | None:
    if move == at.NONE:
        return None
    programme, audience = divmod(int(move), AUDIENCES)
    name = tables.names[programme]
    return Edict(name, tables.audience_name(audience)) if audience else Edict(STOP, name)
