"""Writes what is made from the commands' declarations: the reference page, and the type stub."""

import inspect
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import eba
from eba.cli.parsing import command, declaration_of
from eba.commands.catalog import JOBS, addresses
from eba.commands.function import command_of

ROOT = Path(__file__).parents[1]
STUB_FILE = ROOT / "src" / "eba" / "__init__.pyi"
PAGE = """\
# Every command and option

<!-- Written by python -m scripts.reference. Change the declarations, not this page. -->

This is each command's `--help`. [The command line](commands.md) has what they share. In Python,
a flag is the keyword of the same name, and each function gives a [result](api.md#results).
"""
STUB = """\
# Written by python -m scripts.reference, so that type checkers see each function's arguments.

import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, TypeAlias, overload

from eba import stats as stats
from eba import worlds as worlds
from eba.commands.sessions import OpenRun
from eba.mandates import rules as rules
{imports}

__version__: str

File: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Any
Value: TypeAlias = str | float
Values: TypeAlias = Value | Sequence[Value] | Mapping[str, Value | Sequence[Value]]
"""


def page() -> str:
    index = ["| Job | Command | Function |", "|---|---|---|"]
    for job, entries in JOBS.items():
        names = [name for name in addresses() if name.split()[0] in entries]
        for name in names:
            function = declaration_of(name).work.__name__
            cells = (
                job if name == names[0] else "",
                f"[{name}](#eba-{name.replace(' ', '-')})",
                f"`eba.{function}`" if function in eba.__all__ else "",
            )
            index.append(f"| {' | '.join(cells)} |")
    blocks = [PAGE.rstrip(), "\n".join(index)]
    for name in addresses():
        blocks += _about(name)
    return "\n\n".join(blocks) + "\n"


def _about(name: str) -> Iterator[str]:
    parsed = command(name)
    about = declaration_of(name).help
    yield f"## eba {name}"
    yield from map(_as_text, about.paragraphs)
    yield "\n".join(["```sh", *about.command_lines, "```"])
    if about.python_lines:
        calls = " or ".join(f"`{line}`" for line in about.python_lines)
        yield " ".join([f"In Python: {calls}.", *about.in_python])
    rows = (row for rows in parsed.sections().values() for row in rows if row[0] != "--json")
    cells = [(f"`{option}`", _as_text(text)) for option, text in rows]
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in cells]
    if lines:
        yield "\n".join(["| Option | Meaning |\n|---|---|", *(f"| {line} |" for line in lines)])


def _as_text(text: str) -> str:
    return text.replace("*", "\\*").replace("<", "\\<")


def stub() -> str:
    public = {name: getattr(eba, name) for name in eba._MODULES}
    made = [each for each in public.values() if hasattr(each, "command")]
    imports = [
        f"from {eba._MODULES[name]} import {name} as {name}"
        for name, each in public.items()
        if each not in made
    ]
    text = "\n".join([STUB.format(imports="\n".join(imports)), *map(_stub_of, made)])
    for job in (["check", "--fix", "--select", "I,F401"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *job, "--quiet", "--stdin-filename", STUB_FILE]
        text = subprocess.check_output(ruff, input=text, text=True)
    return text


def _stub_of(function: object) -> str:
    signature, name = inspect.signature(function), function.__name__
    summary = command_of(function).help.paragraphs[0].split(". ")[0].rstrip(".")
    lines, is_past_star = [], False
    for each in signature.parameters.values():
        if each.kind is each.KEYWORD_ONLY and not is_past_star:
            lines.append("*")
        is_past_star |= each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        star = "*" * (each.kind is each.VAR_POSITIONAL)
        lines.append(
            f"{star}{each.name}: {each.annotation}" + " = ..." * (each.default is not each.empty)
        )
    # A second kind of result is that of a dry run.
    gives, _, dry = signature.return_annotation.partition(" | ")
    if dry:
        lines = [line.replace("dry_run: bool", "dry_run: Literal[False]") for line in lines]
    whole = f'def {name}({", ".join(lines)}) -> {gives}:\n    """{summary}."""\n'
    if not dry:
        return whole
    short = f"def {name}(*given: Any, dry_run: Literal[True], **options: Any) -> {dry}: ...\n"
    return f"@overload\n{short}@overload\n{whole}"


FILES = {ROOT / "docs" / "reference.md": page, STUB_FILE: stub}

if __name__ == "__main__":
    for path, text in FILES.items():
        path.write_text(text())
