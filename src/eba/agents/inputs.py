"""What an agent reads besides its code: files and environment variables.

Each input has a name and a digest. A name begins with `env:`, or with where its path starts:
`cwd:`, `agent:` for the agent's own folder, or `file:`. So a project can move as a whole.
"""

import hashlib
import os
import re
import sys
import sysconfig
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from eba.agents.imports import note_opened
from eba.core.limits import LARGEST_DOCUMENT, LARGEST_TEXT
from eba.core.secrets import known_secrets, redacted

Digests = dict[str, str | None]
"""None marks a file that the agent writes, which is no input."""

MOST_NAMED_FILES = 2000
_ABSENT, _PRESENT = "absent", "present"
_SHELL_VARIABLES = {"columns", "display", "editor", "home", "hostname", "lang", "lines", "oldpwd"}
_SHELL_VARIABLES |= {"path", "pwd", "pythonpath", "shell", "shlvl", "term", "tmpdir", "user"}
_READ_BY_CLIENTS = re.compile(r"_(BASE_URL|API_BASE|ENDPOINT|MODEL)$")
# Only their presence is recorded, since renewing a key changes no answer.
_CREDENTIALS = re.compile(r"credential|secret(?!ar)|netrc|(\b|_)(token|key|pem)\b", re.IGNORECASE)
_DATA = re.compile(r"\.([ct]sv|jsonl|parquet|xlsx|sql|db|sqlite3?|py)$")
_NO_INPUT = re.compile(r"\.(log|out|pid|lock|tmp|pyc)$|^(\..*|node_modules|eba-runs|__pycache__)$")
_OWN_OUTPUT = re.compile(r"(^|[._-])(logs?|cache)(\.(jsonl?|txt|csv|db|sqlite3?))?$")
_MENTION = re.compile(r"""(?<=["'`])[\w./ -]{1,200}(?=["'`]|\$|\{)|[\w.-]*[./][\w./-]{1,200}""")
_MODULES = ("", ".js", ".mjs", ".cjs", ".ts", ".json", ".py", ".rb")


class Inputs:
    def __init__(self, folder: Path, sources: Iterable[bytes] = ()) -> None:
        """`folder` is the agent's. Its `sources` name the variables that it may read."""
        self._roots = {"agent": folder, "cwd": Path.cwd(), "file": Path("/")}
        words = {word.lower() for text in sources for word in re.findall(rb"\w{3,}", text)}
        self.at_start: Digests = {
            f"env:{name}": _digest(_without_keys(name, value).encode(errors="replace"))
            for name, value in os.environ.items()
            if name.lower() not in _SHELL_VARIABLES
            and (os.fsencode(name.lower()) in words or _READ_BY_CLIENTS.search(name))
        }

    def name_of(self, path: Path, *, is_relative: bool) -> str:
        """`path` is absolute. `is_relative` says how the agent gave it."""
        in_folder = path.is_relative_to(self._roots["agent"])
        root = "cwd" if is_relative else "agent" if in_folder else "file"
        return f"{root}:{path if root == 'file' else os.path.relpath(path, self._roots[root])}"

    def changed_since(self, recorded: Mapping[str, str | None]) -> list[str]:
        """The paths, and the variables as $NAME, whose digests differ."""
        changed = []
        for name in recorded.keys() | {name for name in self.at_start if name.startswith("env:")}:
            root, _, rest = name.partition(":")
            if root == "env":
                changed += [f"${rest}"] * (recorded.get(name) != self.at_start.get(name))
            elif recorded[name] and recorded[name] != file_digest(self._roots[root] / rest):
                changed.append(rest)
        return sorted(set(changed))


def inputs_of_command(words: Iterable[str]) -> Inputs:
    """Another program's reading cannot be watched, so this takes the files that its code names."""
    scripts = [path.resolve() for word in words if (path := _existing(word.split("=")[-1]))]
    folder = next((each.parent for each in reversed(scripts) if each.is_file()), Path.cwd())
    texts = {each: _text(each) for each in scripts if each.is_file()}
    waiting, relative = list(texts), set[Path]()
    while waiting and len(texts) < MOST_NAMED_FILES:
        source = waiting.pop()
        for mention in set(_MENTION.findall(texts[source].decode(errors="replace"))):
            for base in dict.fromkeys((source.parent, Path.cwd())):
                for file in _files_meant(base, mention):
                    if file not in texts and len(texts) < MOST_NAMED_FILES:
                        texts[file] = _text(file)
                        waiting += [file] * (file.suffix in (*_MODULES[1:], ".sh"))
                        relative |= {file} if base != source.parent else set()
    inputs = Inputs(folder, texts.values())
    for file in texts.keys() - scripts:  # Those are in the command's own digest.
        inputs.at_start[inputs.name_of(file, is_relative=file in relative)] = file_digest(file)
    return inputs


def file_digest(path: Path) -> str:
    try:
        if not path.is_file():
            return _ABSENT
        if _CREDENTIALS.search(path.name) and not _DATA.search(path.name):
            return _PRESENT
        if (status := path.stat()).st_size > LARGEST_DOCUMENT:
            return f"{status.st_size} bytes, at {status.st_mtime_ns}"
        if re.search(r"^\.env\b|\.env$", path.name):
            from dotenv import dotenv_values

            settings = dotenv_values(path, encoding="latin-1").items()
            return _digest(ascii([(k, _without_keys(k, v or "")) for k, v in settings]).encode())
        return _digest(path.read_bytes().replace(b"\r\n", b"\n"))
    except OSError:
        return _ABSENT


def _without_keys(name: str, value: str) -> str:
    is_key = _CREDENTIALS.search(name) or "PASSWORD" in name.upper()
    return _PRESENT if is_key and value else str(redacted(value, known_secrets()))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _existing(name: str | Path) -> Path | None:
    return Path(name) if os.path.exists(name) else None  # noqa: PTH110 - pathlib raises if too long


def _text(file: Path) -> bytes:
    with suppress(OSError):
        if file.stat().st_size <= LARGEST_TEXT and b"\0" not in (content := file.read_bytes()):
            return content
    return b""


def _files_meant(base: Path, mention: str) -> Iterator[Path]:
    """A file, a module without its ending, or all in a folder beneath `base`."""
    for ending in _MODULES:
        # A leading slash is mostly the second half of a joined path.
        for name in dict.fromkeys((mention.lstrip("/"), mention)):
            if path := _existing(os.path.normpath(base / f"{name}{ending}")):
                if _OWN_OUTPUT.search(path.name):
                    continue
                if path.is_file() and not _NO_INPUT.search(path.suffix):
                    yield from [path] * (not path.is_relative_to("/proc"))
                elif base in path.parents and not _NO_INPUT.search(path.name):
                    yield from _files_in(path)


def _files_in(folder: Path) -> Iterator[Path]:
    for root, folders, files in os.walk(folder):
        is_a_run = "store.sqlite" in files
        folders[:] = [name for name in folders if not (is_a_run or _NO_INPUT.search(name))]
        yield from (Path(root, name) for name in files if not (is_a_run or _NO_INPUT.search(name)))


_EBA = str(Path(__file__).resolve().parents[1])
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/run/", _EBA + os.sep)
_STANDARD = sysconfig.get_path("stdlib")
_CACHES = (".nbi", ".nbc", ".lock")
_watching: list["FileWatcher"] = []


class FileWatcher(ABC):
    """Learns of the files that a user's code opens, through Python's audit events."""

    thread: str | None = None
    """The name of its code's thread. What others open is its own only if nobody else watches."""

    @contextmanager
    def watching(self) -> Iterator[None]:
        _install_hook()
        _watching.append(self)
        try:
            yield
        finally:
            _watching.remove(self)

    @abstractmethod
    def note(self, file: str, *, is_relative: bool, is_written: bool, is_database: bool) -> None:
        """`file` is absolute, and is about to be opened."""


class OpenedFiles(FileWatcher):
    """Finds the files that a Python agent reads."""

    def __init__(self) -> None:
        self._began = time.time()
        self._read: dict[str, bool] = {}
        """Each file that is not yet reported, and whether its path was relative."""
        self._written: set[str] = set()
        self._seen: set[str] = set()
        self._reported: dict[str, str] = {}
        self._databases: set[str] = set()

    def take_new(self, inputs: Inputs) -> Digests:
        """What it has read since the last call, and what has proved to be its own output."""
        read, self._read, found = self._read, {}, Digests()
        # SQLite's writes raise no event.
        self._written |= set(filter(self._is_written_database, self._databases))
        for file, is_relative in list(read.items()):
            if file not in self._written and not self._is_new(file):
                self._reported[file] = inputs.name_of(Path(file), is_relative=is_relative)
                found[self._reported[file]] = file_digest(Path(file))
        outputs = self._written & self._reported.keys()
        return found | {self._reported.pop(file): None for file in outputs}

    def note(self, file: str, *, is_relative: bool, is_written: bool, is_database: bool) -> None:
        if is_written:
            self._written.add(file)
        elif file not in self._seen:
            self._seen.add(file)
            self._read[file] = is_relative
            self._databases |= {file} if is_database else set()

    def _is_new(self, file: str) -> bool:
        """If it changed during the run, another process or a library wrote it for the agent."""
        with suppress(OSError):
            # A date in the future comes from another machine's clock.
            return self._began < Path(file).stat().st_mtime < time.time() + 1
        return False

    def _is_written_database(self, file: str) -> bool:
        """With a write-ahead log, the file itself changes only when it is closed."""
        with suppress(OSError):
            if self._is_new(log := f"{file}-wal") and Path(log).stat().st_size:
                return True
        return self._is_new(file)


def _may_be_an_input(file: str) -> bool:
    is_standard = file.startswith(_STANDARD) and "-packages" not in file
    return not (is_standard or file.startswith(_SYSTEM) or file.endswith(_CACHES))


@cache
def _install_hook() -> None:
    sys.addaudithook(_on_audit_event)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watching or event not in ("open", "os.rename", "os.remove", "sqlite3.connect"):
        return
    path = arguments[event == "os.rename"]
    if event in ("os.rename", "os.remove") and arguments[-1] not in (None, -1):
        return  # The name is within another folder, as when a temporary one is removed.
    if isinstance(path, str | bytes | os.PathLike) and (path := os.fsdecode(path)):
        is_database = event == "sqlite3.connect"
        if is_database and path.startswith("file:"):
            path = unquote(urlsplit(path).path)
        is_read = is_database or (event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR))
        with suppress(IndexError, OSError):  # The call has ended, or the working folder is gone.
            _note(path, is_written=not is_read, is_database=is_database)


def _note(path: str, *, is_written: bool, is_database: bool) -> None:
    file = os.path.abspath(path)  # noqa: PTH100
    if file.endswith(".pyc"):
        if is_written:
            return
        with suppress(ValueError):
            file = source_from_cache(file)
    if _may_be_an_input(file):
        note_opened(file, is_written=is_written, is_database=is_database)
        is_relative = not os.path.isabs(path)  # noqa: PTH117
        threads = (None, threading.current_thread().name)
        watcher = next((each for each in _watching[::-1] if each.thread in threads), _watching[-1])
        watcher.note(file, is_relative=is_relative, is_written=is_written, is_database=is_database)
