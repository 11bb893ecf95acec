"""What all commands have in common."""

import ast
import shlex
from collections import defaultdict
from pathlib import Path

import pytest
from typer.core import TyperOption

from eba import cli
from eba.cli.parsing import command, declaration_of, value_name
from eba.commands.catalog import ENTRIES, addresses

COMMANDS = list(addresses())
GROUPS = sorted(ENTRIES.keys() - set(COMMANDS))
WITHOUT_A_RESULT = {"serve", "mcp"}
# Beside these, any option may name the column of a table that holds its value.
SEVERAL_FORMS = {
    "--out": {"DIR", "FILE"},
    "--seed": {"N", "TEXT"},  # A trial's must be too long to guess.
    "--suite": {"FILE", "NAME|FILE", "[TRACK=]FILE"},  # No sandbox is bundled under a name.
    "--world": {"NAME", "FILE.py"},  # A finished run names its world, so only the file is asked.
    "--rubric": {"FILE", "FILE|TEXT"},
    "--margin": {"[NAME=]X", "X"},
    "--better": {"[NAME=]higher|lower", "higher|lower"},  # A log may have several scores.
    "--limits": {"[NAME=]LOW:HIGH", "[COL=]LOW:HIGH"},
}


def options_of(name):
    options = [each for each in command(name).parameters if isinstance(each, TyperOption)]
    return {option.opts[0]: option for option in options}


def examples_in(page):
    (block,) = [each for each in page.split("\n\n") if each.startswith("Example")]
    return [shlex.split(line) for line in block.splitlines()[1:]]


def test_each_help_has_examples_that_its_command_accepts(eba):
    for name in ["", *GROUPS, *COMMANDS]:
        done = eba(*name.split(), "--help")
        assert done.code == 0
        assert examples_in(done.out), name
        for program, *words in examples_in(done.out):
            depth = 2 if words[0] in GROUPS else 1
            assert (program, words[: len(name.split())]) == ("eba", name.split())
            command(" ".join(words[:depth])).make_context("eba", words[depth:])


def test_each_list_of_commands_has_all_of_them_with_whole_summaries(eba):
    overview = eba("--help").text
    assert all(f"{name} {entry.summary}" in overview for name, entry in ENTRIES.items())
    for name in COMMANDS:
        group, _, inner = name.partition(" ")
        if inner:
            summary = declaration_of(name).help.paragraphs[0]
            assert f"{inner} {summary}" in eba(group).text


def test_every_argument_and_option_is_explained():
    bare = [
        (name, each.name) for name in COMMANDS for each in command(name).parameters if not each.help
    ]
    assert bare == []


def test_every_command_with_a_result_takes_json():
    assert {name for name in COMMANDS if "--json" not in options_of(name)} == WITHOUT_A_RESULT


def test_an_option_takes_the_same_kind_of_value_everywhere():
    forms = defaultdict(set)
    for name in COMMANDS:
        for flag, option in options_of(name).items():
            forms[flag].add(value_name(option))
    plain = {
        flag: {form for form in each if not form.startswith("COL")} for flag, each in forms.items()
    }
    assert {flag: each for flag, each in plain.items() if len(each) > 1} == SEVERAL_FORMS
    assert [flag for flag, each in forms.items() if "" in each and len(each) > 1] == []


@pytest.mark.parametrize(
    "flag",
    [
        "--json",
        "--sheet",
        "--decimal",
        "--dates",
        "--allow-missing",
        "--force",
        "--dry-run",
        "--horizon",
        "--repeats",
        "--concurrency",
        "--max-retries",
        "--no-schema",
        "--setting",
        "--param",
        "--candidate",
        "--judge-setting",
        "--allow-self-judging",
        "--training-cutoff",
    ],
)
def test_a_shared_option_has_one_help_and_one_default(flag):
    found = [options_of(name)[flag] for name in COMMANDS if flag in options_of(name)]
    assert len(found) > 1
    assert len({(each.help, each.default, each.multiple, *each.opts) for each in found}) == 1


def test_options_that_belong_together_come_together():
    for name in COMMANDS:
        options = options_of(name)
        forms = {value_name(each) for each in options.values()}
        if "--decimal" in options or any(form.startswith("COL") for form in forms):
            assert "--sheet" in options, name
        if "MODEL" in forms:
            assert {"--timeout", "--no-schema"} <= options.keys(), name
        if "--concurrency" in options:
            assert "--max-retries" in options, name


def test_every_error_of_the_command_line_has_a_remedy():
    bare = [
        f"{path.name}:{node.lineno}"
        for path in Path(cli.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) in ("EbaError", "Stopped")
        and "remedy" not in [each.arg for each in node.keywords]
    ]
    assert bare == []
