"""Copies starter files into a user's folder."""

from collections.abc import Sequence
from pathlib import Path

from eba.core.errors import EbaError
from eba.files.overwriting import check_output
from eba.files.writing import write_text


def write_templates(
    folder: Path, templates: Path, names: Sequence[str], *, rivals: Sequence[str] = ()
) -> list[Path]:
    """Each comes from NAME.txt. Nothing is written if one of them exists, or one of `rivals`."""
    if folder.exists() and not folder.is_dir():
        raise EbaError("this is a file", file=folder, remedy="Name a new folder.")
    for name in (*names, *rivals):
        check_output(folder / name, remedy="Nothing was written. Name a new folder.")
    paths = [folder / name for name in names]
    try:
        for path in paths:
            write_text(path, (templates / f"{path.name}.txt").read_text("utf-8"))
    except BaseException:
        for path in filter(Path.exists, paths):
            path.unlink()  # It would stand in the way of the next try.
        raise
    return paths
