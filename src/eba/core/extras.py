"""Loads a library that only an extra installs."""

from importlib import import_module
from types import ModuleType

from eba.core.errors import EbaError


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise EbaError(
            f"this needs {error.name or module}, which is not installed",
            remedy=f"In EBA's checkout, run: pip install '.[{extra}]'",
        ) from error
