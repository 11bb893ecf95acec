"""An error names an option with `flag`, so that a Python caller reads a keyword."""

import ast
import re
from pathlib import Path

import pytest

import eba
from eba.cli.parsing import command
from eba.commands.catalog import addresses

PACKAGE = Path(eba.__file__).parent
# What follows "eba WORD" in a sentence is a command, to be typed as it stands.
COMMAND_LINE = re.compile(r"\beba [a-z].*?(?=[.,;](?:\s|$)|$)")
LITERAL_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


@pytest.fixture(scope="module")
def modules():
    paths = (path for path in PACKAGE.rglob("*.py") if path.parent.name != "cli")
    return {str(path.relative_to(PACKAGE)): ast.parse(path.read_text()) for path in paths}


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def error_classes(modules):
    classes = [n for tree in modules for n in ast.walk(tree) if isinstance(n, ast.ClassDef)]
    names = {"EbaError"}
    while more := {c.name for c in classes if names & set(map(name_of, c.bases))} - names:
        names |= more
    return names


def assignments(nodes):
    """What each variable is given, and what each function returns."""
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.NamedExpr):
            for target in getattr(node, "targets", None) or [node.target]:
                if isinstance(target, ast.Attribute):  # It sets a field, not the variable.
                    continue
                given = target.value if isinstance(target, ast.Subscript) else target
                names = [each.id for each in ast.walk(given) if isinstance(each, ast.Name)]
                yield from ((name, node.value) for name in names if node.value)
        elif isinstance(node, ast.FunctionDef) and name_of(node.returns) == "str":
            results = (each for each in ast.walk(node) if isinstance(each, ast.Return))
            yield from ((node.name, each.value) for each in results)


def texts_in(node, sources, followed):
    """The strings that an expression is made of, also through variables of its module."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.Name) and node.id not in followed:
        followed.add(node.id)
        for value in (value for name, value in sources if name == node.id):
            yield from texts_in(value, sources, followed)
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.JoinedStr) and isinstance(child, ast.Constant)):
            yield from texts_in(child, sources, followed)


def error_texts(call, errors):
    """An error's arguments, any helper's remedy, and the strings given to a checking helper."""
    name = name_of(call.func) or ""
    if name in errors:
        return [*call.args, *call.keywords]
    texts = [each for each in call.keywords if each.arg == "remedy"]
    if name.lstrip("_").startswith("check_"):
        texts += [each for each in call.args if isinstance(each, ast.Constant | ast.JoinedStr)]
    return texts


def literal_flags(tree, errors):
    found, of_module = set(), list(assignments(tree.body))
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            calls = [each for each in ast.walk(function) if isinstance(each, ast.Call)]
            sources = [*assignments(ast.walk(function)), *of_module]
            for part in (part for call in calls for part in error_texts(call, errors)):
                for text in texts_in(part, sources, set()):
                    found.update(LITERAL_FLAG.findall(COMMAND_LINE.sub("", text)))
    return found


def test_no_error_spells_out_a_flag(modules):
    errors = error_classes(modules.values())
    found = {path: literal_flags(tree, errors) for path, tree in modules.items()}
    assert {path: flags for path, flags in found.items() if flags} == {}


def test_a_flag_is_found_through_variables_and_helpers_but_not_in_a_command_line():
    code = """
ADVICE = "Give --one."
def _why() -> str:
    return "no --two"
def work(n):
    remedy = f"{ADVICE} Or run eba verify {n} --replay. Or give --three."
    check_whole_number("--four", n)
    print("--shown")
    raise EbaError(_why(), remedy=remedy)
"""
    assert literal_flags(ast.parse(code), {"EbaError"}) == {"--one", "--two", "--three", "--four"}


def test_every_option_that_an_error_names_exists(modules):
    options = (each.name for name in addresses() for each in command(name).parameters)
    known = {"json", "help", *options}
    named = [
        (path, node.args[0].value)
        for path, tree in modules.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and name_of(node.func) == "flag"
        and isinstance(node.args[0], ast.Constant)
    ]
    assert len(named) > 100
    assert [each for each in named if each[1] not in known] == []
