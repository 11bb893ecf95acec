"""Writes a first adapter and its README."""

from pathlib import Path

from eba.agents.factory import ENTRY_FILES
from eba.core.errors import EbaError
from eba.files.overwriting import check_output
from eba.files.writing import write_text

_TEMPLATES = Path(__file__).with_name("templates")
_ADAPTERS = {"python": "adapter.py", "javascript": "agent.js"}


def write_adapter(folder: Path, language: str) -> list[Path]:
    """Nothing is written if anything would be overwritten."""
    if folder.exists() and not folder.is_dir():
        raise EbaError("this is a file", file=folder, remedy="Name a new folder.")
    paths = [folder / name for name in (_ADAPTERS[language], "README.md")]
    # Beside another adapter, the folder would stand for only one of the two.
    for path in (*paths, *(folder / name for name in ENTRY_FILES)):
        check_output(path, remedy="Nothing was written. Name a new folder.")
    try:
        for path in paths:
            write_text(path, (_TEMPLATES / language / f"{path.name}.txt").read_text("utf-8"))
    except BaseException:
        for path in filter(Path.exists, paths):
            path.unlink()  # It would stand in the way of the next try.
        raise
    return paths
