"""Decides whether a command may write to a path. Commands ask before any slow or paid work."""

import json
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.limits import LARGEST_SUITE
from eba.files.writing import RIGHTS, not_a_folder, unwritable

IsOwn = Callable[[bytes], bool]
"""Tells from a file's content whether the command that asks wrote it."""


def or_force() -> str:
    """The remedy, in a command that has `force`."""
    return f"Choose another {flag('out')}, or replace it with {flag('force')}."


def check_output(
    path: Path,
    is_own: IsOwn | None = None,
    *,
    force: bool = False,
    inputs: Iterable[Path | None] = (),
    remedy: str | None = None,
) -> None:
    """Raise unless `path` can be written, and is new or the command's own.

    Without `is_own`, only a new path passes. `force` passes any plain file but one of `inputs`.
    """
    remedy = remedy or f"Choose another {flag('out')}, or move this file away."
    try:
        _check_folder(path)
        if not os.path.lexists(path):
            return
        if not (is_own or force):
            raise EbaError("already exists", file=path, remedy=remedy)
        if not path.is_file():
            cause = "is a folder, not a file" if path.is_dir() else "exists, and is no plain file"
            raise EbaError(cause, file=path, remedy="Name a file.")
        if any(each and each.exists() and path.samefile(each) for each in inputs):
            raise EbaError(
                "is read by this command", file=path, remedy=f"Choose another {flag('out')}."
            )
        if force or (is_own and (not path.stat().st_size or holds(path, is_own))):
            return
    except OSError as error:
        raise unwritable(path, error) from error
    raise EbaError("already exists, and holds something else", file=path, remedy=remedy)


def holds(path: Path, is_own: IsOwn) -> bool:
    return path.is_file() and path.stat().st_size <= LARGEST_SUITE and is_own(path.read_bytes())


def matching(pattern: bytes) -> IsOwn:
    return lambda content: re.search(pattern, content) is not None


def equal_to(text: str) -> IsOwn:
    return lambda content: content == text.encode()


def json_with(*keys: str) -> IsOwn:
    """Recognises one of EBA's JSON formats, by keys that it has had in every version."""

    def is_own(content: bytes) -> bool:
        try:
            document = json.loads(content)
        except (ValueError, RecursionError):
            return False
        return isinstance(document, dict) and {"format", *keys} <= document.keys()

    return is_own


def _check_folder(path: Path) -> None:
    folder = next((each for each in path.parents if os.path.lexists(each)), path)
    if not folder.is_dir():
        raise not_a_folder(path.parent)
    if not os.access(folder, os.W_OK):
        cause = "cannot be written: permission denied in its folder"
        raise EbaError(cause, file=path, remedy=RIGHTS)
