"""Opens a file that the user names as a world: imports it, checks it, and fixes its version."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from eba.agents.fingerprint import own_files
from eba.agents.inputs import Inputs, OpenedFiles
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.user_code import UserCodeError
from eba.core.workers import WorkerDied, map_in_workers
from eba.worlds.contract import World
from eba.worlds.description import NAME_PATTERN, Description, Fingerprint
from eba.worlds.file_world import FileWorld, Source, described, digests_of, import_world, theirs
from eba.worlds.registry import is_file, load_world
from eba.worlds.repeatability import Histories, check_repeats, require_same, sample_histories

_NO_DATA = re.compile(r"-packages/|/\.\w[^/]*/|\.(pyc?|so)$")
_imported: dict[str, str] = {}
"""The digest that each of the users' modules had when a world last imported it."""


def named_world(name: str) -> World:
    """An installed world by its name, or the one that a Python file defines."""
    return open_world_file(name) if is_file(name) else load_world(name)


def open_world_files(files: Sequence[Path]) -> None:
    """For a command that reads a run, so that it can simulate that run's worlds again."""
    for file in map(str, files):
        if not is_file(file):
            remedy = "Name the Python file that the run was made with. Other worlds need none."
            raise EbaError(f"{flag('world')} takes a file here, not {file!r}", remedy=remedy)
        open_world_file(file)


def open_world_file(file: str) -> FileWorld:
    path = Path(file).expanduser().resolve()
    files = digests_of(own_files(path, path.parent)) if path.is_file() else {}
    _forget_edited_modules(files)
    code = import_world(file)
    with theirs("the world", file):
        if not re.fullmatch(NAME_PATTERN, code.name):
            remedy = "Use up to 60 letters, digits, hyphens and underscores."
            raise EbaError(f"a world cannot be named {code.name!r}", remedy=remedy)
        histories = check_repeats(code)
        elsewhere, data = _in_another_process(str(path))
        require_same(
            histories,
            elsewhere,
            "in another process",
            "Let nothing depend on the order of a set, on hash() or id(), or on a random number "
            "that is drawn as the file is imported.",
        )
        parts = {"code": sorted(files.values()), "data": data, "behaviour": histories}
        fingerprint = Fingerprint(**{name: digest(each)[:16] for name, each in parts.items()})
        description = Description.of(code, fingerprint)
    world = described(description)
    world.attach(code, Source(path=str(path), code=files, description=description))
    return world


def _forget_edited_modules(files: dict[str, str]) -> None:
    """In a notebook, Python would go on using the old code."""
    if any(_imported.get(file, now) != now for file, now in files.items()):
        for name, module in list(sys.modules.items()):
            if name != "__main__" and getattr(module, "__dict__", {}).get("__file__") in files:
                del sys.modules[name]
    _imported.update(files)


def _in_another_process(path: str) -> tuple[Histories, list[str]]:
    try:
        return map_in_workers(_histories_and_data, [path], 2, lambda _: None)[0]
    except WorkerDied as error:
        remedy = "Run the file with Python to see why."
        raise UserCodeError("it ended the process that ran it", remedy=remedy) from error


def _histories_and_data(path: str) -> tuple[Histories, list[str]]:
    """A fresh process has cached nothing, so it shows which files the world reads."""
    opened = OpenedFiles()
    with opened.watching(), theirs("the world", path):
        histories = sample_histories(import_world(path))
    read = opened.take_new(Inputs(Path(path).parent))
    data = (each for name, each in read.items() if not _NO_DATA.search(name))
    return histories, sorted(each for each in data if each and each != "absent")
