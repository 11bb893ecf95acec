"""What is made from the commands' declarations is complete and current."""

import ast
import inspect
import re
import runpy
from pathlib import Path
from typing import Annotated

import pytest
from support.commands import ROOT

import eba
from eba.cli.parsing import declaration_of
from eba.commands.catalog import addresses
from eba.commands.function import command, command_of
from eba.commands.run import CONTRAST
from eba.core.options import Argument, Option, Options
from eba.tracks.authority.variants import KINDS

FUNCTIONS = [name for name in eba.__all__ if inspect.isfunction(getattr(eba, name))]


def test_the_reference_page_and_the_type_stub_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "reference.py"))["FILES"].items():
        assert path.read_text() == text(), "Run python -m scripts.reference."


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_functions_help_has_every_argument_the_result_and_an_example_that_fits(name):
    function = getattr(eba, name)
    text, signature = inspect.getdoc(function), inspect.signature(function)
    assert re.findall(r"(?m)^    (\w+): \S", text) == list(signature.parameters)
    assert re.search(r"(?m)^Returns:\n    \S", text)
    example = ast.parse(inspect.cleandoc(text.partition("\nExample:")[2]))
    calls = [
        node
        for node in ast.walk(example)
        if isinstance(node, ast.Call) and ast.unparse(node.func) == f"eba.{name}"
    ]
    assert calls
    for call in calls:
        keywords = {each.arg: each.value for each in call.keywords}
        given = signature.bind(*call.args, **keywords).arguments
        options = function.command.options if hasattr(function, "command") else {}
        for option in given.keys() & options.keys():
            if not isinstance(given[option], ast.Name):  # A variable stands for a data frame.
                value = options[option].read(ast.literal_eval(given[option]))
                options[option].check_limits(value)


def test_no_function_has_the_name_of_a_subpackage():
    assert not {path.stem for path in Path(eba.__file__).parent.iterdir()} & set(FUNCTIONS)


def test_every_command_with_a_result_is_a_public_function():
    for name in addresses():
        declaration = declaration_of(name)
        assert (declaration.work.__name__ in eba.__all__) == declaration.has_result, name


def test_inherited_arguments_come_first_on_the_command_line_and_in_python():
    class Shared(Options):
        folder: Annotated[str, Argument("First.")]

    class Request(Shared):
        note: Annotated[str, Option("Last.")] = ""
        claim: Annotated[str, Argument("Second.")]

    @command(Request)
    def attach(request: Request) -> None: ...

    assert list(command_of(attach).options) == ["folder", "claim", "note"]
    assert list(inspect.signature(attach).parameters) == ["folder", "claim", "note"]


def test_the_demos_blocked_run_has_each_kind_of_case():
    assert CONTRAST["situations"] == len(KINDS)
