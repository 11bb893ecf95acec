"""One command as Typer parses it, with EBA's help and EBA's errors."""

import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from types import GenericAlias
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from eba.cli import help
from eba.commands.catalog import addresses
from eba.commands.function import Command as Declaration
from eba.commands.function import command_of
from eba.commands.results import Result
from eba.commands.streams import stdout_kept_clean
from eba.core.errors import EbaError
from eba.core.options import RESULT, Argument, Declared
from eba.core.text import printable
from eba.files.writing import json_text

Parameter = TyperArgument | TyperOption


class Command(TyperCommand):
    @property
    def parameters(self) -> list[Parameter]:
        return [each for each in self.params if isinstance(each, Parameter)]

    def sections(self) -> dict[str, help.Rows]:
        """Each argument and option with its help, under the title of its section."""
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for each in self.parameters:
            if isinstance(each, TyperArgument):
                sections["Arguments"].append((_written(each), each.help or ""))
            else:
                rows = sections.setdefault(each.rich_help_panel or "Options", [])
                rows.append((_written(each), _described(each)))
        in_order = sorted(sections, key=lambda title: title == RESULT)
        return {title: sections[title] for title in in_order if sections[title]}

    def get_help(self, ctx: object) -> str:
        usage = [
            _written(each) if each.required else f"[{_written(each)}]"
            for each in self.parameters
            if each.required or isinstance(each, TyperArgument)
        ]
        about = declaration_of(str(self.name)).help
        line = " ".join([f"eba {self.name}", *usage, "[OPTIONS]"])
        return help.page(line, about.paragraphs, about.command_lines, self.sections())

    def run(self, arguments: list[str]) -> int:
        # Not through Typer's own main, which gives Ctrl-C and a closed pipe exit codes of its own.
        try:
            with self.make_context(f"eba {self.name}", list(arguments)) as context:
                self.invoke(context)
        except typer.Exit as leaving:
            return int(leaving.exit_code)
        except typer.Abort:
            raise KeyboardInterrupt from None
        except typer.TyperException as error:
            raise self._misused(error) from None
        return 0

    def _misused(self, error: typer.TyperException) -> EbaError:
        see = f"See eba {self.name} --help."
        known = [name for each in self.parameters for name in each.opts if name.startswith("--")]
        given = getattr(error, "option_name", None)
        if given is None or given in [*known, "--help"]:
            return EbaError(error.format_message(), remedy=see)
        guess = help.nearest(given.lstrip("-"), [name.lstrip("-") for name in known])
        remedy = f"Did you mean --{guess}? {see}" if guess else see
        return EbaError(f"No such option: {given}", remedy=remedy)


def declaration_of(name: str) -> Declaration[Any, Any]:
    return command_of(resolve_name(addresses()[name]))


def command(name: str) -> Command:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    settings = {"help_option_names": ["--help", "-h"]}
    app.command(name, cls=Command, context_settings=settings)(_for_typer(declaration_of(name)))
    made = typer.main.get_command(app)
    assert isinstance(made, Command)
    return made


def _for_typer(declaration: Declaration[Any, Any]) -> Callable[..., None]:
    """A function with the signature from which Typer builds the command's parser."""

    def run(as_json: bool = False, **given: object) -> None:
        if not declaration.has_result:
            declaration.work(declaration.request.parse(given))
            return
        with stdout_kept_clean():
            result = declaration.work(declaration.request.parse(given))
        _show(result, as_json)
        raise typer.Exit(result.exit_code)

    parameters = [_parameter(each) for each in declaration.options.values()]
    if declaration.has_result:
        text = "Print one JSON document and nothing else."
        option = typer.Option("--json", help=text, rich_help_panel=RESULT)
        parameters.append(_keyword("as_json", Annotated[bool, option], False))
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _show(result: Result, as_json: bool) -> None:
    if as_json:
        sys.stdout.write(json_text(result._json()))
    else:
        print(result._text())
    for note in (*(result._json_notes if as_json else ()), *result._notes):
        print(printable(note), file=sys.stderr)


def _parameter(each: Declared) -> inspect.Parameter:
    option = each.option
    if isinstance(option, Argument):
        info = typer.Argument(metavar=option.metavar, help=option.help)
    else:
        flags = (f"--{each.name.replace('_', '-')}", *option.aliases)
        info = typer.Option(
            *flags, metavar=option.metavar, help=option.help, rich_help_panel=option.section
        )
    kind = option.form.on_command_line if option.form else _parsed_as(each.type)
    default = inspect.Parameter.empty if each.required else each.default
    if get_origin(kind) is list and not each.required:
        default = list(each.default or ()) or None
    return _keyword(each.name, Annotated[kind, info], default)


def _parsed_as(kind: Any) -> Any:
    """What Typer cannot parse stays text, for the request to read."""
    if get_origin(kind) is Sequence:
        return GenericAlias(list, _parsed_as(get_args(kind)[0]))
    is_known = kind in (bool, int, float, Path) or get_origin(kind) in (Literal, tuple)
    return kind if is_known else str


def _keyword(name: str, annotation: object, default: object) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=default, annotation=annotation)


def value_name(parameter: Parameter) -> str:
    """What stands for its value in the help: nothing for a flag."""
    kind = parameter.type_descriptor
    if parameter.metavar:
        return parameter.metavar
    if kind.choices:
        return "|".join(map(str, kind.choices))
    if isinstance(parameter, TyperArgument):
        return str(parameter.name).upper()
    names: dict[Any, str] = {bool: "", int: "N", float: "X", str: "NAME", list[str]: "NAME"}
    return names.get(kind.annotation, "FILE")


def _written(parameter: Parameter) -> str:
    if isinstance(parameter, TyperArgument):
        return value_name(parameter) + "..." * (parameter.nargs == -1)
    return f"{', '.join(parameter.opts)} {value_name(parameter)}".strip()


def _described(option: TyperOption) -> str:
    has_default = option.default is not None and not option.is_flag and not option.required
    notes = [option.help or "", "Required." * option.required, "Repeatable." * option.multiple]
    return " ".join(filter(None, [*notes, f"Default: {option.default}." * has_default]))
