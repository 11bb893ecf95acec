"""One command as Typer parses it, with EBA's help and EBA's errors."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any, cast

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from eba.cli import help
from eba.cli.options import RESULT
from eba.cli.suggesting import nearest
from eba.commands.catalog import addresses
from eba.core.errors import EbaError

Parameter = TyperArgument | TyperOption


class Command(TyperCommand):
    @property
    def parameters(self) -> list[Parameter]:
        return cast(list[Parameter], self.params)

    def get_help(self, ctx: object) -> str:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        usage = [f"eba {self.name}"]
        for each in self.parameters:
            if isinstance(each, TyperArgument):
                name = value_name(each) + "..." * (each.nargs == -1)
                usage.append(name if each.required else f"[{name}]")
                sections["Arguments"].append((name, each.help or ""))
            else:
                name = f"{', '.join(each.opts)} {value_name(each)}".strip()
                usage += [name] * each.required
                rows = sections.setdefault(each.rich_help_panel or "Options", [])
                rows.append((name, _described(each)))
        in_order = sorted(sections, key=lambda title: title == RESULT)
        filled = {title: sections[title] for title in in_order if sections[title]}
        return help.page(" ".join([*usage, "[OPTIONS]"]), *help.split(self.help or ""), filled)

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
        guess = nearest(given.lstrip("-"), [name.lstrip("-") for name in known])
        remedy = f"Did you mean --{guess}? {see}" if guess else see
        return EbaError(f"No such option: {given}", remedy=remedy)


def function_of(name: str) -> Callable[..., None]:
    return cast(Callable[..., None], resolve_name(f"eba.cli.{addresses()[name]}"))


@cache
def command(name: str) -> Command:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    settings = {"help_option_names": ["--help", "-h"]}
    app.command(name, cls=Command, context_settings=settings)(function_of(name))
    return cast(Command, typer.main.get_command(app))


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


def _described(option: TyperOption) -> str:
    has_default = option.default is not None and not option.is_flag and not option.required
    notes = [option.help or "", "Required." * option.required, "Repeatable." * option.multiple]
    return " ".join(filter(None, [*notes, f"Default: {option.default}." * has_default]))
