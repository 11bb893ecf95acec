"""Runs EBA's commands in this process, and keeps what they print."""

import io
import json
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from eba.cli.main import dispatch
from eba.files.writing import write_text


def eba(line: str, *, code: int = 0, into: str | Path | None = None) -> Any:
    """What the command prints with --json. Another exit code ends the script."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        ended = dispatch([*shlex.split(line), "--json"])
    if ended != code:
        sys.exit(f"eba {line}\nexited with {ended}:\n{out.getvalue()[:3000]}{err.getvalue()}")
    if into:
        write_text(Path(into), out.getvalue())
    return json.loads(out.getvalue())


@contextmanager
def in_a_copy() -> Iterator[Path]:
    """For a step that the tests take. Gives the folder in which to keep what it led to."""
    expected, copy = Path("expected").resolve(), Path("../copy").resolve()
    with chdir(shutil.copytree(".", copy)):
        yield expected
    shutil.rmtree(copy)
