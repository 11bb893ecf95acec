"""Finds worlds and tracks by name, in EBA or in other packages, and imports them on first use."""

import sys
from collections.abc import Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Generic, TypeVar, cast

from eba.core.errors import EbaError
from eba.core.text import describe_exception

T = TypeVar("T")

LOADED_PLUG_INS: set[str] = set()
"""The addresses of what this process has loaded from other packages."""


class Registry(Generic[T]):
    def __init__(self, group: str, built_in: Mapping[str, str]) -> None:
        """`built_in` maps names to `module:object`, as the entry points of `group` do."""
        self._group = group
        self._built_in = dict(built_in)

    def names(self) -> list[str]:
        return list({**self._built_in, **self._from_other_packages()})

    def load(self, name: str) -> T:
        if name in self._built_in:
            return cast(T, resolve_name(self._built_in[name]))
        address = self._from_other_packages()[name]
        LOADED_PLUG_INS.add(address)
        try:
            return cast(T, resolve_name(address))
        except Exception as error:
            raise EbaError(
                f"{name} ({address}) cannot be loaded: {describe_exception(error)}",
                remedy="Mend or uninstall the package that provides it.",
            ) from error

    def is_built_in(self, name: str) -> bool:
        return name in self._built_in

    def __contains__(self, name: str) -> bool:
        return name in self._built_in or name in self._from_other_packages()

    def _from_other_packages(self) -> dict[str, str]:
        return _entry_points(self._group, tuple(sys.path))


@cache
def _entry_points(group: str, import_path: tuple[str, ...]) -> dict[str, str]:
    """Cached for each import path, because a lookup reads every installed package."""
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=group)}
