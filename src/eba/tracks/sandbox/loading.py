"""A sandbox's code. It is imported only from a file that the user names."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from eba.agents.describing import CodeDescriber, Describer
from eba.agents.imports import files_behind, forget_if_edited, has_created_a_file, stamp_of
from eba.agents.inputs import file_digest
from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.core.hashing import digest
from eba.core.user_code import UserCodeError, import_source
from eba.runs.plan import Plan, TrackCode
from eba.tracks.sandbox import NAME
from eba.tracks.sandbox.data_files import DataFiles, NoDataFiles
from eba.tracks.sandbox.definition import Case, Sandbox
from eba.tracks.sandbox.state import on_its_thread
from eba.tracks.sandbox.tools import Tool

T = TypeVar("T")
VARIABLE = "SANDBOX"
OBJECT_NAME = "a Python object"
"""It stands for the name of the file, where there is none."""

# Modules outlive a run, and with them what they have cached. So these outlive it too.
_last_read: dict[Path | str, DataFiles] = {}
"""By a sandbox's file, or an object's digest."""
_read_to_settle: dict[str, set[str]] = {}
"""By the digest of a sandbox and of the cases drawn from it."""
_before_running: dict[str, str] = {}
"""An object's digest before a run, by its digest after. Its tools may count their calls."""


@dataclass(frozen=True)
class Loaded:
    sandbox: Sandbox
    tools: Mapping[str, Tool]
    file: Path | None
    """None for an object that was passed from Python."""
    code: str
    """The digest of its code, and of what that read as it was imported."""
    data: DataFiles
    what_counts: Callable[[Any], object] | None = None
    """If given, a call took effect only if this changed. The rest of a state may be a clock."""

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {case.id: case for case in self.sandbox.cases}

    @cached_property
    def case_digests(self) -> dict[str, str]:
        described = Describer(self.file.parent if self.file else Path.cwd())
        states = {id(case.state): case.state for case in self.sandbox.cases}
        of_state = {key: digest(described.text_of(each)) for key, each in states.items()}
        return {
            case.id: digest([case.task, case.turns, case.user, of_state[id(case.state)]])[:16]
            for case in self.sandbox.cases
        }

    @cached_property
    def digest(self) -> str:
        cases = [[c.id, c.group, c.cluster, self.case_digests[c.id]] for c in self.sandbox.cases]
        return digest([self.code, self.sandbox.instructions, cases])[:16]

    @property
    def all_cases(self) -> str:
        return digest(sorted(self.case_digests.values()))

    def run(self, work: Callable[[], T]) -> T:
        """On the sandbox's thread, with the files that it reads watched."""
        with self.data.watching():
            result = on_its_thread(work)
        self.data.check()
        return result


def load(source: str | Path | Sandbox) -> Loaded:
    if isinstance(source, Sandbox):
        code = _object_digest(source)
        return _with_tools(source, None, _before_running.get(code, code))
    if not str(source).endswith(".py"):
        remedy = f"Name a Python file that defines {VARIABLE}. eba init-sandbox writes one."
        raise EbaError("is no sandbox", file=source, remedy=remedy)
    path = Path(source).expanduser().resolve()
    earlier = _last_read.get(path)
    forget_if_edited(path, is_edited=bool(earlier and earlier.is_edited()))
    with DataFiles(path.parent).watching():
        module = on_its_thread(lambda: import_source(str(source), "suite"))
        # Such as a seed database that it builds if there is none. Later runs will find it.
        if has_created_a_file(path):
            module = on_its_thread(lambda: import_source(str(source), "suite"))
    if not isinstance(sandbox := getattr(module, VARIABLE, None), Sandbox):
        remedy = f"End it with {VARIABLE} = eba.Sandbox(tools=..., cases=..., outcomes=...)."
        raise EbaError(f"defines no {VARIABLE}", file=source, remedy=remedy)
    # One that changed meanwhile is a database that the import itself writes.
    read = [file for file, stamp in files_behind(path).items() if stamp and stamp == stamp_of(file)]
    try:
        return _with_tools(sandbox, path, digest(sorted(file_digest(Path(each)) for each in read)))
    except EbaError as error:
        error.file = error.file or str(source)
        raise


def bundled(sandbox: Sandbox, version: str, what_counts: Callable[[Any], object]) -> Loaded:
    """One of EBA's own. Its version stands for its code, so that old runs outlive an edit."""
    tools = _tools(tuple(sandbox.tools))
    return Loaded(sandbox, tools, None, version, NoDataFiles(Path()), what_counts)


@cache
def _tools(functions: tuple[Callable[..., Any], ...]) -> dict[str, Tool]:
    return {tool.name: tool for tool in map(Tool, functions)}


def _with_tools(sandbox: Sandbox, file: Path | None, code: str) -> Loaded:
    tools = {tool.name: tool for tool in map(Tool, sandbox.tools)}
    given_the_state = [sandbox.teardown, *(each.measure for each in sandbox.outcomes)]
    functions = filter(inspect.isfunction, given_the_state)
    words = [name for each in functions for name in list(inspect.signature(each).parameters)[:1]]
    for tool in tools.values():
        tool.refuse_misnamed_state(words)
    return Loaded(sandbox, tools, file, code, DataFiles(file.parent if file else Path.cwd()))


def _object_digest(sandbox: Sandbox) -> str:
    parts = [getattr(sandbox, each.name) for each in fields(sandbox) if each.name != "cases"]
    return digest(CodeDescriber(Path.cwd(), met=set())(parts))


class SandboxCode(TrackCode):
    """Make it once the baselines of its `cases` have run. A worker process imports it again."""

    def __init__(self, loaded: Loaded, cases: Sequence[str]) -> None:
        self._loaded: Loaded | None = loaded
        self._file, self._imported, self._cwd = loaded.file, loaded.digest, Path.cwd()
        self.is_object = loaded.file is None
        read = _read_to_settle.setdefault(digest([str(loaded.file), loaded.digest, cases]), set())
        loaded.data.add(read)
        self._data = {
            file: each for file, each in loaded.data.digests.items() if Path(file).exists()
        }
        read.update(self._data)
        loaded.data.hold_to(self._data)
        self.digest = digest([loaded.digest, sorted(self._data.values())])[:16]
        if earlier := _last_read.get(self._file or loaded.digest):
            loaded.data.add(list(earlier.digests))
        _last_read[self._file or loaded.digest] = loaded.data

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_loaded": None}

    @property
    def loaded(self) -> Loaded:
        self._loaded = self._loaded or self._imported_again()
        return self._loaded

    def start_on_a_cluster(self) -> None:
        """Which files its tools will read is not known, so none is sent."""
        if not (self._file and self._file.is_file() and self._cwd.is_dir()):
            raise UserCodeError(
                "there is no such file, or no such working folder",
                file=self._file,
                remedy="Give each worker the sandbox's folder at the same path, as a shared disk "
                "or a common image does.",
            )
        os.chdir(self._cwd)
        self._loaded = self._imported_again()

    def changed_since(self, read: Mapping[str, str | None]) -> list[str]:
        return self.loaded.data.changed_since(read)

    def end_run(self) -> None:
        if self.is_object:
            _before_running[_object_digest(self.loaded.sandbox)] = self.loaded.code

    def _imported_again(self) -> Loaded:
        assert self._file
        try:
            loaded = load(self._file)
        except EbaError as error:
            raise UserCodeError(
                error.cause, file=error.file, place=error.place, remedy=error.remedy
            ) from error
        if loaded.digest != self._imported:
            raise UserCodeError(
                "has other code or cases than when the run began",
                file=self._file,
                remedy="Edit nothing during a run. If it draws cases at random, fix their seed.",
            )
        loaded.data.hold_to(self._data)
        return loaded


def code_of(plan: Plan) -> SandboxCode:
    if not isinstance(code := plan.code.get(NAME), SandboxCode):
        remedy = f"If you trust that file, name it with {flag('suite')}."
        raise UserCodeError("this needs the file that defines the sandbox", remedy=remedy)
    return code
