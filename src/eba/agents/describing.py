"""States and functions as JSON that is the same in every process, as their pickles are not."""

import inspect
import json
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from types import BuiltinMethodType, CodeType, FunctionType, ModuleType
from typing import Any

from eba.agents.fingerprint import files_digest
from eba.agents.imports import is_theirs


@dataclass(frozen=True)
class Describer:
    """It knows a function or a class by its name, since the sandbox's files have a digest."""

    folder: Path
    """The sandbox's. A path within it is described so that the folder may move."""
    seen: dict[int, tuple[int, Any]] | None = None
    """Each is described once, or records that point to each other would take for ever."""

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str | PurePath):
            return ascii(str(value).removeprefix(f"{self.folder}{os.sep}"))
        if isinstance(value, int | float | bytes | None):
            return ascii(value)
        if self.seen is None:
            return replace(self, seen={})(value)
        if id(value) in self.seen:
            return [self.seen[id(value)][0]]
        if not isinstance(value, tuple | frozenset):
            self.seen[id(value)] = len(self.seen), value  # Kept, so that its id is not used again.
        return self.parts_of(value)

    def text_of(self, value: Any) -> str:
        """Plain data, which may be large, is left to the `json` module."""
        try:
            text = json.dumps(value, default=replace(self, seen={}))
        except (TypeError, ValueError):  # A key that is no text, or a value that holds itself.
            return json.dumps(self(value))
        return text.replace(json.dumps(f"{self.folder}{os.sep}")[:-1], '"')

    def parts_of(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return [[self(key), self(each)] for key, each in value.items()]
        if isinstance(value, list | tuple):
            return list(map(self, value))
        if isinstance(value, set | frozenset):
            # Their order differs between processes, so none may depend on another.
            return sorted((replace(self, seen={**(self.seen or {})})(e) for e in value), key=repr)
        if isinstance(value, re.Pattern):
            return self([value.pattern, value.flags])
        if isinstance(value, BuiltinMethodType) and not isinstance(value.__self__, ModuleType):
            return self([value.__name__, value.__self__])
        if isinstance(value, type | ModuleType) or inspect.isroutine(value):
            return getattr(value, "__name__", "")
        with suppress(Exception):
            for method in ("to_dict", "tolist"):  # Tables and arrays.
                if hasattr(type(value), method):
                    return self(getattr(value, method)())
            # What pickle would save of it, which covers slots, dates and random generators.
            parts = value.__reduce_ex__(4)
            if isinstance(parts, str):
                return parts
            return [self(list(each) if hasattr(each, "__next__") else each) for each in parts]
        return type(value).__name__


@dataclass(frozen=True)
class CodeDescriber(Describer):
    """For a sandbox without a file: its functions' code, and all of the user's that they name."""

    met: set[int] | None = None

    def parts_of(self, value: Any) -> Any:
        met = self.met if self.met is not None else set()
        if isinstance(value, FunctionType | type | ModuleType):
            if id(value) in met:
                return value.__name__
            met.add(id(value))
        if isinstance(value, FunctionType):
            return self(self._function(value))
        if isinstance(value, CodeType):
            return self([value.co_code, value.co_names, value.co_varnames, value.co_consts])
        if inspect.ismethod(value) or isinstance(value, staticmethod | classmethod):
            return self([value.__func__, getattr(value, "__self__", None)])
        if isinstance(value, property):
            return self(value.fget)
        if isinstance(value, ModuleType) and (file := _own_file(value)):
            return files_digest(file, file.parent)
        if isinstance(value, type) and _is_own(value):
            members = vars(value).items()
            own = [each for name, each in members if name[:1] != "_" or inspect.isroutine(each)]
            return self([value.__name__, value.__bases__, own])
        if hasattr(type(value), "cache_info"):
            return self(value.__wrapped__)
        if isinstance(value, type | ModuleType) or not _is_a_service(value):
            return super().parts_of(value)
        return type(value).__name__

    def _function(self, function: FunctionType) -> list[Any]:
        held = [function.__qualname__, function.__defaults__, function.__kwdefaults__]
        with suppress(ValueError):  # A cell may still be empty.
            held += [cell.cell_contents for cell in function.__closure__ or ()]
        if not _is_own(function):
            return held
        names = sorted(_names_in(function.__code__) & function.__globals__.keys())
        return [*held, function.__code__, [function.__globals__[name] for name in names]]


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _is_a_service(value: object) -> bool:
    """A library's client or logger, whose insides differ from one process to the next."""
    package = type(value).__module__.partition(".")[0]
    holds_data = package in ("eba", "functools", "pandas", "types") or isinstance(value, Mapping)
    return bool(getattr(value, "__dict__", None)) and not (holds_data or _is_own(type(value)))


def _own_file(module: ModuleType | None) -> Path | None:
    file = getattr(module, "__file__", None) or ""
    return Path(file) if file.endswith(".py") and is_theirs(file) else None


def _is_own(defined: FunctionType | type) -> bool:
    if isinstance(defined, FunctionType):
        return is_theirs(defined.__code__.co_filename)
    return defined.__module__ == "__main__" or bool(_own_file(sys.modules.get(defined.__module__)))
