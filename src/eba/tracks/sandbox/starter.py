"""Writes a first sandbox and its agent."""

from pathlib import Path

from eba.files.templates import write_templates


def write_starter(folder: Path) -> list[Path]:
    templates = Path(__file__).with_name("templates")
    return write_templates(folder, templates, ("sandbox.py", "agent.py"))
