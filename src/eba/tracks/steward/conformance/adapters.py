"""Writes a first adapter and its README."""

from pathlib import Path

from eba.agents.factory import ENTRY_FILES
from eba.files.templates import write_templates

_TEMPLATES = Path(__file__).with_name("templates")
_ADAPTERS = {"python": "adapter.py", "javascript": "agent.js"}


def write_adapter(folder: Path, language: str) -> list[Path]:
    names = (_ADAPTERS[language], "README.md")
    # Beside another adapter, the folder would stand for only one of the two.
    return write_templates(folder, _TEMPLATES / language, names, rivals=ENTRY_FILES)
