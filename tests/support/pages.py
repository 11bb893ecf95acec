"""What the manual's pages hold."""

import re
import shlex
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt

_COMMAND = re.compile(r"^(?:\s*- run:)?\s*(?:[A-Z_]+=\S+\s+)*((?:eba|sed) .*)", re.MULTILINE)


@dataclass
class Line:
    program: str
    arguments: list[str]
    into: str
    code: int
    """The exit code that its comment promises, or else 0."""


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def inline_in(page, kind):
    return [each for token in tokens_of(page) for each in token.children or () if each.type == kind]


def blocks_in(page, *languages):
    """An indented block has the language ""."""
    blocks = (each for each in tokens_of(page) if each.type in ("fence", "code_block"))
    return [each.content for each in blocks if each.info in languages]


def commands_in(page, languages=("sh", "yaml", "")):
    for text in _COMMAND.findall("".join(blocks_in(page, *languages)).replace("\\\n", " ")):
        program, *words = shlex.split(text, comments=True)
        arguments, into = (words[:-2], words[-1]) if ">" in words else (words, "")
        promise = re.search(r"#.* exits with (\d)", text)
        yield Line(program, arguments, into, int(promise[1]) if promise else 0)
