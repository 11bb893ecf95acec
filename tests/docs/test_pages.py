"""The manual's links, commands and flags are those that exist."""

import re
from functools import cache

import typer
from support.commands import ROOT
from support.pages import commands_in, inline_in, tokens_of

from eba.cli.parsing import command
from eba.commands.catalog import ENTRIES, addresses

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "examples" / "README.md"])
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
OF_OTHER_PROGRAMS = {"--no-deps", "--retry-on-error"}


def links_in(page):
    """Each relative link, as its file and its anchor."""
    links = [token.attrs["href"] for token in inline_in(page, "link_open")]
    for link in links + re.findall(r'<img src="(.*?)"', page.read_text()):
        if not link.startswith("https://"):
            file, _, anchor = link.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def anchors_in(page):
    tokens = tokens_of(page)
    titles = [tokens[n + 1].content for n, each in enumerate(tokens) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def split(words):
    depth = 1 if words[0] in addresses() else 2
    return " ".join(words[:depth]), words[depth:]


@cache
def flags_of(name):
    return {"--help", *(flag for each in command(name).parameters for flag in each.opts)}


def test_every_link_and_anchor_resolves():
    broken = [
        (page.name, file.name, anchor)
        for page in PAGES
        for file, anchor in links_in(page)
        if not file.exists() or (anchor and anchor not in anchors_in(file))
    ]
    assert broken == []


def test_every_page_is_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for page in reached:
        reached += {file for file, _ in links_in(page) if file in PAGES} - set(reached)
    assert set(PAGES) - set(reached) == set()


def test_every_command_in_a_code_block_parses():
    found = [(page, each) for page in PAGES for each in commands_in(page) if each.program == "eba"]
    refused = []
    for page, line in found:
        name, arguments = split(line.arguments)
        try:
            command(name).make_context("eba", arguments)
        except (KeyError, typer.TyperException) as error:
            refused.append((page.name, name, str(error)))
    assert found
    assert refused == []


def test_every_command_and_flag_in_the_prose_exists():
    every_flag = {"--version"}.union(*map(flags_of, addresses()))
    unknown = []
    for page in PAGES:
        for code in (token.content for token in inline_in(page, "code_inline")):
            first, *words = code.split()
            known = every_flag | OF_OTHER_PROGRAMS
            if first == "eba" and words and not words[0].startswith("-"):
                name, _ = split(words)
                if name in addresses():
                    known = flags_of(name)
                elif name not in ENTRIES:
                    unknown.append((page.name, name))
            elif not first.startswith("--") and first not in ENTRIES:
                continue
            unknown += [(page.name, flag) for flag in FLAG.findall(code) if flag not in known]
    assert unknown == []
