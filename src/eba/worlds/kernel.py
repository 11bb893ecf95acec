"""Compiles a world's integer code with numba, and keeps the result on disk."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F) -> F:
    if numba.config.DISABLE_JIT:
        # NumPy would warn of the overflow that the hash in draws.py relies on.
        return np.errstate(over="ignore")(function)
    # numba's cache watches only the file that defines a function. With a digest of the folder's
    # sources in the name, an edit to a function that it calls also invalidates the cache.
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
