"""One writing process for each folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eba.core.errors import EbaError
from eba.core.flags import flag
from eba.files.writing import unwritable


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make the folder, and keep it for this process. The system lets go if the process dies."""
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout as error:
        cause = "another process is working in this folder"
        remedy = f"Wait for it to end, or choose another place with {flag('out')}."
        raise EbaError(cause, file=folder, remedy=remedy) from error
    except (FileExistsError, NotADirectoryError) as error:
        cause = "cannot be used as a folder: a file stands in its way"
        raise EbaError(
            cause, file=folder, remedy=f"Choose another place with {flag('out')}."
        ) from error
    except OSError as error:
        raise unwritable(folder, error) from error
    with lock:
        yield
