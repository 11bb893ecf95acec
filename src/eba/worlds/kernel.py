"""Compiles a world's integer code with numba, and keeps the result on disk."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F) -> F:
    # numba's cache watches only the file that defines a function. With a digest of its neighbours
    # in the name, an edit to a function that it calls cannot leave stale dynamics behind.
    folder = Path(inspect.getfile(function)).parent
    function.__qualname__ += "_" + _sources_digest(folder)
    try:
        return cast(F, numba.njit(cache=True)(function))
    except RuntimeError:  # There is no folder that numba may write to.
        return cast(F, numba.njit(function))


@cache
def _sources_digest(folder: Path) -> str:
    sources = [*sorted(folder.glob("*.py")), Path(__file__).with_name("draws.py")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
