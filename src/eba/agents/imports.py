"""What a user's modules read as they were imported, so that an edit never meets their old code.

Python imports a module once. In a notebook or under pytest, one process outlives many edits.
"""

import os
import sys
import sysconfig
import time
from collections.abc import Iterable
from contextlib import suppress
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path
from types import FrameType

from eba.agents.fingerprint import own_files

Stamp = tuple[int, int] | None
"""A file's size and time of change. None if there is no such file."""

_WRITTEN, _CREATED = _OUTPUTS = (-1, 0), (-2, 0)
_NOT_THEIRS = (
    *(f"{each}/" for each in ("/usr/share", "/usr/lib", "/usr/local/lib", "/System")),
    *(f"{Path.home() / each}{os.sep}" for each in (".cache", ".config")),
    f"{sysconfig.get_path('stdlib')}{os.sep}",
    f"{Path(__file__).resolve().parents[1]}{os.sep}",
)
_on_import: dict[str, dict[str, Stamp]] = {}
"""By a module's file: that file, and those that its top level opened, as they then were."""


def stamp_of(file: str) -> Stamp:
    try:
        status = os.stat(file)  # noqa: PTH116 - it runs for every file that is opened
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def is_theirs(file: str) -> bool:
    """Not a library's, which it may open in one process and have cached in another."""
    return not (file.startswith(_NOT_THEIRS) or f"-packages{os.sep}" in file)


def note_opened(file: str, *, is_written: bool, is_database: bool) -> None:
    if not is_theirs(file):
        return
    frame: FrameType | None = sys._getframe()
    is_code = False
    while frame and frame.f_code.co_name != "<module>":
        is_code |= frame.f_code.co_name in ("get_code", "_run_file")
        frame = frame.f_back
    if is_code and not is_written:
        _on_import[file] = {file: stamp_of(file)}
    if frame and (opened := _on_import.get(frame.f_code.co_filename)) is not None:
        was = opened.get(file, stamp_of(file))
        if was is None and (is_written or is_database):
            was = _CREATED
        opened[file] = _WRITTEN if is_written and was != _CREATED else was


def has_created_a_file(module: Path) -> bool:
    opened = _on_import.get(str(module), {})
    return any(stamp == _CREATED and stamp_of(file) for file, stamp in opened.items())


def files_behind(file: Path) -> dict[str, Stamp]:
    """A module's code and what that read on import, each as it was when it was read."""
    code = set(map(str, own_files(file, file.parent)))
    packages = {p / "__init__.py" for each in code for p in Path(each).parents[:-1]}
    code |= {str(each) for each in packages if each.parent > file.parent and each.is_file()}
    found: dict[str, Stamp] = {}
    waiting = list(code)
    while waiting:
        name = waiting.pop()
        for each, stamp in (_on_import.get(name) or {name: stamp_of(name)}).items():
            waiting += [each] * (each in _on_import and each not in found and each != name)
            found[each] = _WRITTEN if found.get(each) in _OUTPUTS else stamp
    return {name: stamp for name, stamp in found.items() if stamp not in _OUTPUTS}


def forget_if_edited(file: Path, *, is_edited: bool = False) -> None:
    """Before `file` is run: makes what it imports come from the disk, and from its own folder."""
    if not file.is_file():
        return
    folder = str(file.parent)
    if folder in sys.path:
        sys.path.insert(0, sys.path.pop(sys.path.index(folder)))
    invalidate_caches()
    behind = files_behind(file)
    _drop_old_bytecode(behind)
    modules = {
        name: source
        for name, module in list(sys.modules.items())
        if isinstance(source := getattr(module, "__dict__", {}).get("__file__"), str)
        and source.endswith(".py")
        and is_theirs(source)
        and name != "__main__"
    }
    beside = {
        name: str(each)
        for name in modules
        for stem in [file.parent.joinpath(*name.split("."))]
        for each in (Path(f"{stem}.py"), stem / "__init__.py")
        if str(each) in behind
    }
    namesakes = {name for name in beside if os.path.realpath(modules[name]) != beside[name]}
    # The file itself is always run again.
    behind.pop(str(file), None)
    unwatched = (behind.keys() & modules.values()) - _on_import.keys()
    is_edited |= any(stamp != stamp_of(each) for each, stamp in behind.items())
    if is_edited or namesakes or any(map(_is_younger_than_the_process, unwatched)):
        for name, source in modules.items():
            if name in namesakes or source in behind or source in _on_import:
                del sys.modules[name]
        _on_import.clear()


def _is_younger_than_the_process(file: str) -> bool:
    """Where the system does not tell when the process began, any file may be."""
    began = 0.0
    with suppress(OSError, AttributeError):
        ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
        began = time.time() - age
    return Path(file).stat().st_mtime > began - 0.1


def _drop_old_bytecode(files: Iterable[str]) -> None:
    """Python misses an edit that keeps the file's size, and is made within the same second."""
    for file in filter(lambda name: name.endswith(".py"), files):
        with suppress(OSError):
            if (cached := Path(cache_from_source(file))).stat().st_mtime <= os.stat(file).st_mtime:  # noqa: PTH116
                cached.unlink()
