"""What programs may rely on, one fact a line. Run as a script, it adds new facts to the record."""

import ast
import asyncio
import dataclasses
import inspect
import tomllib
from pathlib import Path
from unittest.mock import MagicMock, Mock

import eba
from eba import worlds
from eba.cli.parsing import command
from eba.commands.catalog import addresses
from eba.commands.sessions import OpenRun
from eba.integrations import inspect_tasks
from eba.integrations.concordia import ConcordiaAgent
from eba.integrations.mcp.worlds import world_server
from eba.integrations.server.routes import make_app
from eba.sessions.remote import RemoteSession
from eba.sessions.session import LoneSession, Session
from eba.tracks.steward.gymnasium_env import WorldEnvironment
from eba.worlds.registry import world_ids

RECORD = Path(__file__).with_name("surface.txt")
HANDED_OUT = {
    "open_run()": OpenRun,
    "session of a run": Session,
    "open_session()": LoneSession,
    "open_session(url)": RemoteSession,
    "gymnasium.make()": WorldEnvironment,
}
NEVER_CONSTRUCTED = (*HANDED_OUT.values(), eba.Result, eba.Run, eba.Estimate, eba.NotMeasured)
TASKS = ("steward", "authority", "forecast", "agency")


def of_function(name, function):
    arguments = [a for a in inspect.signature(function).parameters.values() if a.name != "self"]
    required = [a.name for a in arguments if a.default is a.empty and "VAR" not in a.kind.name]
    yield f"{name} requires {', '.join(required) or 'nothing'}"
    for place, each in enumerate(arguments, start=1):
        where = "by name" if each.kind is each.KEYWORD_ONLY else f"in place {place}"
        # A function's repr holds its address.
        shown = each.default.__name__ if inspect.isfunction(each.default) else repr(each.default)
        default = "" if each.default is each.empty else f", default {shown}"
        yield f"{name} takes {each.name} {where}{default}"


def members_of(kind):
    yield from (*vars(kind), *inspect.get_annotations(kind))
    for node in ast.walk(ast.parse(inspect.getsource(kind))):
        match node:
            case ast.Attribute(value=ast.Name("self"), ctx=ast.Store()):
                yield node.attr


def of_class(name, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("eba.")]
    members = {member for base in ours for member in members_of(base)}
    for member in sorted(each for each in members if not each.startswith("_")):
        if inspect.isfunction(method := getattr(kind, member, None)):
            yield from of_function(f"{name}.{member}", method)
        else:
            yield f"{name} has {member}"
    if inspect.isabstract(kind):
        yield f"{name} needs of a subclass {', '.join(sorted(kind.__abstractmethods__))}"
    elif dataclasses.is_dataclass(kind) and kind not in NEVER_CONSTRUCTED:
        yield from of_function(name, kind)


def of_python():
    things = {**HANDED_OUT, "ConcordiaAgent": ConcordiaAgent}
    for module in (eba, eba.stats, worlds):
        things |= {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    things |= {f"eba.rules.{name}": getattr(eba.rules, name) for name in eba.rules.__all__}
    for name, thing in things.items():
        yield f"{name} exists"
        if inspect.isclass(thing):
            yield from of_class(name, thing)
        elif callable(thing):
            yield from of_function(name, getattr(thing, "py_func", thing))


def of_commands():
    for name in addresses():
        parameters = command(name).parameters
        arguments = [each for each in parameters if not each.opts[0].startswith("-")]
        flags = [each for each in parameters if each not in arguments]
        required = [f"{sum(each.required for each in arguments)} arguments"]
        required += sorted(each.opts[0] for each in flags if each.required)
        yield f"eba {name} requires {', '.join(required)}"
        for place, each in enumerate(arguments, start=1):
            yield f"eba {name} takes argument {place}{', and more' * (each.nargs == -1)}"
        for each in flags:
            value = " alone" if each.is_flag else " repeatedly" * each.multiple
            default = "" if each.default in (None, False) else f", default {each.default}"
            for flag in each.opts:
                yield f"eba {name} takes {flag}{value}{default}"
                choices = each.type_descriptor.choices or ()
                yield from (f"eba {name} takes {flag} {choice}" for choice in choices)


def of_server():
    described = make_app(None, Mock(per_second=1)).openapi()
    for path, methods in described["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in methods)
    for name, schema in described["components"]["schemas"].items():
        yield from (f"message {name} has {key}" for key in schema.get("properties", ()))


def of_mcp():
    for tool in asyncio.run(world_server(MagicMock()).list_tools()):
        schema = tool.input_schema
        yield f"MCP tool {tool.name} requires {', '.join(schema.get('required', ())) or 'nothing'}"
        yield from (f"MCP tool {tool.name} takes {key}" for key in schema.get("properties", ()))


def of_the_rest():
    for name in TASKS:
        yield from of_function(f"Inspect task eba/{name}", getattr(inspect_tasks, name))
    yield from (f"world {each}" for each in world_ids())
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    yield from (f"extra {name}" for name in project["optional-dependencies"] if name != "dev")


def facts():
    return {*of_python(), *of_commands(), *of_server(), *of_mcp(), *of_the_rest()}


def recorded():
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    RECORD.write_text("".join(f"{fact}\n" for fact in sorted(recorded() | facts())))
