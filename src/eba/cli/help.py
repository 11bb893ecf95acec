"""The pages of `--help`, and what a user who mistyped most likely meant."""

import shutil
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING

from eba.commands.catalog import ENTRIES, JOBS, addresses
from eba.core.errors import EbaError

if TYPE_CHECKING:
    from eba.commands.function import Help

Rows = Sequence[tuple[str, str]]

WIDEST, WIDEST_NAME = 100, 28
_ABOUT = "EBA measures whether what an AI system does helps, compared with doing nothing."
_EXITS = "Exit codes: 0 done, 1 a check failed, 2 bad input or usage, 3 incomplete."


def overview() -> str:
    sections = {
        job: [(name, entry.summary) for name, entry in entries.items()]
        for job, entries in JOBS.items()
    }
    more = "Each command has its own --help, and eba --version prints the version."
    about = [_ABOUT, f"{more} {_EXITS}"]
    return page("eba COMMAND ...", about, ["eba demo", "eba run --agent careful"], sections)


def of_group(name: str, commands: Mapping[str, "Help"]) -> str:
    rows = [(command, each.paragraphs[0]) for command, each in commands.items()]
    examples = next(iter(commands.values())).command_lines[:1]
    return page(f"eba {name} COMMAND ...", [ENTRIES[name].summary], examples, {"Commands": rows})


def page(
    usage: str, about: Sequence[str], examples: Sequence[str], sections: Mapping[str, Rows]
) -> str:
    """Summaries are never cut, and examples are never wrapped."""
    width = max(60, min(WIDEST, shutil.get_terminal_size((80, 0)).columns))
    names = [len(name) for rows in sections.values() for name, _ in rows]
    margin = " " * (max((each for each in names if each <= WIDEST_NAME), default=0) + 4)

    def wrapped(text: str, indent: str = "") -> str:
        lines = textwrap.TextWrapper(width, indent, indent, break_on_hyphens=False)
        return lines.fill(text)

    def row(name: str, text: str) -> str:
        head, body = f"  {name}  ", wrapped(text, margin)
        fits = len(head) <= len(margin)
        return (head + body[len(head) :] if fits else f"{head.rstrip()}\n{body}").rstrip()

    blocks = [f"Usage: {usage}", *map(wrapped, about)]
    blocks.append("\n  ".join(["Examples:" if len(examples) > 1 else "Example:", *examples]))
    for title, rows in sections.items():
        blocks.append("\n".join([f"{title}:", *(row(*each) for each in rows)]))
    return "\n\n".join(blocks)


def nearest(given: str, known: Iterable[str]) -> str | None:
    known, given = list(known), given.lower()
    begun = [name for name in known if len(given) > 2 and name.startswith(given)]
    matches = get_close_matches(given, begun or known, n=1, cutoff=0 if begun else 0.7)
    return matches[0] if matches else None


def no_such_command(given: str, group: str | None = None) -> EbaError:
    prefix = f"{group} " if group else ""
    see = f"See eba {prefix}--help."
    if given.startswith("-"):
        return EbaError(f"{given} stands where a command belongs", remedy=f"Name one first. {see}")
    meant: dict[str, list[str]] = {} if group else {name: [name] for name in ENTRIES}
    for name in addresses():
        if name.startswith(prefix) and " " in name:
            meant.setdefault(name.split()[-1], []).append(name)
    guess = nearest(given, meant)
    names = " or ".join(f"eba {name}" for name in meant[guess]) if guess else None
    remedy = f"Did you mean {names}? {see}" if names else see
    return EbaError(f"No such command: {prefix}{given}", remedy=remedy)
