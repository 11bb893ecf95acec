"""The pages of `--help`. Summaries are never cut, and examples are never wrapped."""

import shutil
import textwrap
from collections.abc import Mapping, Sequence

from eba.commands.catalog import ENTRIES, JOBS

Rows = Sequence[tuple[str, str]]

EXAMPLE = "Example: "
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


def of_group(name: str, docstrings: Mapping[str, str]) -> str:
    parts = {command: split(text) for command, text in docstrings.items()}
    rows = [(command, about[0]) for command, (about, _) in parts.items()]
    examples = next(iter(parts.values()))[1][:1]
    return page(f"eba {name} COMMAND ...", [ENTRIES[name].summary], examples, {"Commands": rows})


def split(docstring: str) -> tuple[list[str], list[str]]:
    """A command's paragraphs, and its examples."""
    paragraphs = [" ".join(each.split()) for each in docstring.split("\n\n")]
    examples = [each.removeprefix(EXAMPLE) for each in paragraphs if each.startswith(EXAMPLE)]
    return [each for each in paragraphs if not each.startswith(EXAMPLE)], examples


def page(
    usage: str, about: Sequence[str], examples: Sequence[str], sections: Mapping[str, Rows]
) -> str:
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
