"""Compiles a world's integer code with numba, and keeps the result on disk."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import TypeVar, cast

import numba
import numpy as np
from numba.extending import overload

F = TypeVar("F", bound=Callable[..., object])
_LEAN = {"no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    if numba.config.DISABLE_JIT:
        # NumPy would warn of the overflow that the hash in draws.py relies on.
        return np.errstate(over="ignore")(function)

    @wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        return compiled(*arguments, **keywords)

    # numba's cache watches only the file that defines a function. With a digest of the folder's
    # sources in the name, an edit to a function that it calls also invalidates the cache.
    folder = Path(inspect.getfile(function)).parent
    function.__qualname__ += "_" + _sources_digest(folder)
    try:
        compiled = numba.njit(cache=True, **_LEAN)(function)
    except RuntimeError:  # There is no folder that numba may write to.
        compiled = numba.njit(**_LEAN)(function)
    # Within a kernel, it needs no wrapper for Python, and no version for each constant argument.
    overload(call, jit_options=_LEAN, strict=False)(lambda *arguments, **keywords: function)
    return cast(F, call)


@cache
def _sources_digest(folder: Path) -> str:
    sources = [*sorted(folder.glob("*.py")), Path(__file__).with_name("draws.py")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
