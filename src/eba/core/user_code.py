"""Imports a user's Python file, and reports a mistake in it as theirs, with its line."""

import importlib
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.text import describe_exception

_NOT_THEIRS = (
    str(Path(__file__).resolve().parents[1]),
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
    "<",
)


class UserCodeError(EbaError):
    """A mistake in a user's sandbox or simulator. It stops a run, since no result could stand."""


def import_source(source: str, option: str) -> ModuleType:
    """A file that ends in `.py`, or a module's name. `option` is the one that named it."""
    path = Path(source).expanduser().resolve()
    is_file = source.endswith(".py")
    if is_file and not path.is_file():
        remedy = f"Check the path of {flag(option)}."
        raise EbaError("there is no such file", file=source, remedy=remedy)
    # As when Python runs a script: it can import its neighbours.
    folder = str(path.parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        return _run_file(path, option) if is_file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        is_ours = isinstance(error, EbaError)
        raise EbaError(
            str(error) if is_ours else f"cannot be imported: {describe_exception(error)}",
            file=source,
            place=f"line {lines[-1]}" if lines else None,
            remedy=None if is_ours else "Mend that, then run again.",
        ) from error


def _run_file(path: Path, option: str) -> ModuleType:
    module = ModuleType(f"eba_{option}_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # From source, since cached bytecode misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


@contextmanager
def blamed_on(what: str, remedy: str = "Fix that, then run again.") -> Iterator[None]:
    """Turns what the block raises into a `UserCodeError` at the user's innermost line."""
    try:
        yield
    except UserCodeError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [each for each in frames if not each.filename.startswith(_NOT_THEIRS)]
        raise UserCodeError(
            f"{what} raised {describe_exception(error)}",
            file=theirs[-1].filename if theirs else None,
            place=f"line {theirs[-1].lineno}" if theirs else None,
            remedy=remedy,
        ) from error
