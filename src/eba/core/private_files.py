"""Creating a file that holds a secret."""

import os
from pathlib import Path


def create_private(path: Path, content: bytes) -> None:
    """For its owner alone, never over another file, and on the disk when it returns."""
    file = open(path, "xb", opener=lambda at, how: os.open(at, how, 0o600))  # noqa: SIM115
    try:
        with file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        path.unlink()  # Half a key would stand in the way of the next try.
        raise
