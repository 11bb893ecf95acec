"""What is made from the commands' declarations is complete and current."""

import ast
import inspect
import re
import runpy
from pathlib import Path

import pytest
from support.commands import ROOT

import eba
from eba.cli.parsing import command
from eba.commands.catalog import addresses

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
        signature.bind(*call.args, **{each.arg: each.value for each in call.keywords})


def test_no_function_has_the_name_of_a_subpackage():
    assert not {path.stem for path in Path(eba.__file__).parent.iterdir()} & set(FUNCTIONS)


def test_every_option_that_an_error_names_exists():
    known = {"json", *(each.name for name in addresses() for each in command(name).parameters)}
    named = [
        (path.name, name)
        for path in Path(eba.__file__).parent.rglob("*.py")
        for name in re.findall(r"""\bflag\(\s*["'](\w+)["']""", path.read_text())
    ]
    assert len(named) > 100
    assert [each for each in named if each[1] not in known] == []
