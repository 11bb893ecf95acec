"""Atomic writers, which leave the old file or the whole new one, and the lock on a folder."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from eba.core.errors import NO_ROOM, EbaError, Stopped
from eba.core.flags import flag

FREE_SPACE = "Free some space, then run the same command again. Nothing stored is lost."
RIGHTS = "Check the rights to it and its folder, then run the same command again."

_PARTIAL = re.compile(r"\..+\.(?P<writer>[1-9][0-9]{0,6})\.part")


def write_text(path: Path, text: str | Iterable[str]) -> None:
    with _replacing(path, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.writelines([text] if isinstance(text, str) else text)


def write_durably(path: Path, content: bytes, *, private: bool = False) -> None:
    """On the disk when it returns. A `private` file is never readable by others, even in part."""
    mode = 0o600 if private else 0o666
    with _replacing(path, "wb", opener=lambda at, how: os.open(at, how, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _replacing(path: Path, mode: str, **how: Any) -> Iterator[IO[Any]]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = partial_for(path)
        try:
            with open(partial, mode, **how) as file:  # noqa: PTH123 - pathlib takes no opener
                yield file
            partial.replace(path)
        except BaseException:
            with suppress(OSError):
                partial.unlink()
            raise
    except OSError as error:
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> EbaError:
    cause = f"cannot be written: {error.strerror}"
    if error.errno in NO_ROOM:
        return Stopped(cause, file=path, remedy=FREE_SPACE)
    return EbaError(cause, file=path, remedy=RIGHTS)


def not_a_folder(path: Path) -> EbaError:
    cause = "cannot be used as a folder: a file stands in its way"
    return EbaError(cause, file=path, remedy=f"Choose another place with {flag('out')}.")


def partial_for(path: Path) -> Path:
    """Where this process builds a file before giving it its name."""
    _clear_once(path.parent, os.getpid())
    return path.with_name(f".{path.name}.{os.getpid()}.part")


@cache
def _clear_once(folder: Path, _process: int) -> None:
    clear_partial_files(folder)


def clear_partial_files(folder: Path) -> None:
    """Remove what killed writers left there."""
    if os.name != "posix":  # On Windows, os.kill(pid, 0) would end the process.
        return
    with suppress(OSError), os.scandir(folder) as entries:
        for match in filter(None, (_PARTIAL.fullmatch(entry.name) for entry in entries)):
            with suppress(OSError):
                try:
                    os.kill(int(match["writer"]), 0)
                except ProcessLookupError:
                    (folder / match.string).unlink()


def write_json(path: Path, value: Any) -> None:
    write_text(path, json_text(value))


def with_list(head: dict[str, Any], key: str, items: Iterable[Any]) -> Iterator[str]:
    """Streams a JSON object whose last key holds a long list, one item a line."""
    yield json.dumps({**head, key: []}).removesuffix("]}")
    for number, item in enumerate(items):
        yield f"{',' * (number > 0)}\n{json.dumps(item, allow_nan=False)}"
    yield "\n]}\n"


def json_text(value: Any) -> str:
    """ASCII only, so that no terminal or editor can misread it."""
    return json.dumps(value, indent=2, allow_nan=False) + "\n"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create the folder and lock it. The system releases the lock if the process dies."""
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout as error:
        cause = "another process is working in this folder"
        remedy = f"Wait for it to end, or choose another place with {flag('out')}."
        raise EbaError(cause, file=folder, remedy=remedy) from error
    except (FileExistsError, NotADirectoryError) as error:
        raise not_a_folder(folder) from error
    except OSError as error:
        raise unwritable(folder, error) from error
    with lock:
        yield
