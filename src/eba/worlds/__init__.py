"""The World contract, keyed randomness, and one folder per world."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eba.worlds.contract import Action, Component, Ledger, Policy, Restriction, View, World
    from eba.worlds.draws import draw
    from eba.worlds.simulators.adapters import from_gymnasium, from_simulator
    from eba.worlds.simulators.world import Levels
    from eba.worlds.state import State, luck_of

__all__ = [
    "Action",
    "Component",
    "Ledger",
    "Levels",
    "Policy",
    "Restriction",
    "State",
    "View",
    "World",
    "draw",
    "from_gymnasium",
    "from_simulator",
    "luck_of",
]

# numba and NumPy load when first needed.
_HOMES = {
    "draw": "draws",
    "State": "state",
    "luck_of": "state",
    "Levels": "simulators.world",
    "from_gymnasium": "simulators.adapters",
    "from_simulator": "simulators.adapters",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in __all__:
            return getattr(import_module(f"eba.worlds.{_HOMES.get(name, 'contract')}"), name)
        raise AttributeError(f"module 'eba.worlds' has no attribute {name!r}")
