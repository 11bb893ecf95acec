"""What a later EBA wrote is neither damaged nor safe to read."""

from pathlib import Path
from typing import TypeVar

from eba.core.errors import EbaError

T = TypeVar("T")


def unless_later(document: T, path: Path, known: int = 1) -> T:
    """Refuses a `format` above the `known` one. Any other fault is left to the caller."""
    stated = document.get("format") if isinstance(document, dict) else None
    if type(stated) is int and stated > known:
        cause = f"has format {stated}, and this EBA reads format {known}"
        raise EbaError(cause, file=path, remedy="Upgrade EBA.")
    return document
