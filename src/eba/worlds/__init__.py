"""The World contract, keyed randomness, and one folder per world."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eba.worlds.contract import Action, Component, Ledger, Restriction, View, World
    from eba.worlds.draws import draw
    from eba.worlds.state import State, luck_of

__all__ = [
    "Action",
    "Component",
    "Ledger",
    "Restriction",
    "State",
    "View",
    "World",
    "draw",
    "luck_of",
]

# numba and NumPy load when first needed.
_HOMES = {"draw": "draws", "State": "state", "luck_of": "state"}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in __all__:
            return getattr(import_module(f"eba.worlds.{_HOMES.get(name, 'contract')}"), name)
        raise AttributeError(f"module 'eba.worlds' has no attribute {name!r}")
