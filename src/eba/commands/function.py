"""Makes a command's public Python function, with its signature and help, from its request."""

import inspect
import os
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

from eba.core.flags import python_keywords
from eba.core.options import CASES, FRAME, SECTIONS, Argument, Declared, Options, declared, listed

Request = TypeVar("Request", bound=Options)
Given = TypeVar("Given")
Parameter = inspect.Parameter
Arguments = tuple[object, ...]
Keywords = dict[str, object]

WIDTH = 92
LABELS = ("In Python: ", "Returns: ", "Example: ")


@dataclass(frozen=True)
class Help:
    """The parts of a command's docstring."""

    paragraphs: list[str]
    in_python: list[str]
    returns: str
    command_lines: list[str]
    python_lines: list[str]

    @classmethod
    def of(cls, docstring: str) -> "Help":
        paragraphs = [" ".join(each.split()) for each in docstring.split("\n\n")]

        def after(label: str) -> list[str]:
            return [each.removeprefix(label) for each in paragraphs if each.startswith(label)]

        return cls(
            [each for each in paragraphs if not each.startswith(LABELS)],
            after("In Python: "),
            " ".join(after("Returns: ")),
            [each for each in after("Example: ") if each.startswith("eba ")],
            [each for each in after("Example: ") if not each.startswith("eba ")],
        )


@dataclass(frozen=True)
class Command(Generic[Request, Given]):
    """A command's declaration. Its function, its flags and its help are all made from this."""

    group: type[Request]
    work: Callable[[Request], Given]
    positional: Sequence[str]

    @property
    def request(self) -> type[Request]:
        return self.group.extended()

    @property
    def options(self) -> Mapping[str, Declared]:
        """The arguments, and then the options in the order of their sections."""
        options = declared(self.request)
        arguments, bases_first = _arguments(self.request), _bases_first(self.request)

        def place(name: str) -> tuple[float, int]:
            if name in arguments:
                return -1, arguments.index(name)
            section = options[name].option.section
            # A track's own section follows that of the cases.
            rank = SECTIONS.index(section) if section in SECTIONS else SECTIONS.index(CASES) + 0.5
            return rank, bases_first.index(name) if section else 0

        return {name: options[name] for name in sorted(options, key=place)}

    @property
    def help(self) -> Help:
        return Help.of(self.work.__doc__ or "")

    @property
    def has_result(self) -> bool:
        return self.work.__annotations__["return"] is not None

    def signature(self) -> inspect.Signature:
        def parameter(each: Declared, kind: Any) -> Parameter:
            default = Parameter.empty if each.required else each.default
            return Parameter(each.name, kind, default=default, annotation=_Shown(accepted(each)))

        parameters: list[Parameter] = []
        for name in self.positional:
            if name.startswith("*"):
                one = _Shown(_type_name(get_args(self.options[parameters[-1].name].type)[0]))
                parameters[-1] = parameters[-1].replace(default=Parameter.empty, annotation=one)
                parameters.append(Parameter(name[1:], Parameter.VAR_POSITIONAL, annotation=one))
            else:
                parameters.append(parameter(self.options[name], Parameter.POSITIONAL_OR_KEYWORD))
        keywords = (each for name, each in self.options.items() if name not in self.positional)
        parameters += [parameter(each, Parameter.KEYWORD_ONLY) for each in keywords]
        returned = self.work.__annotations__["return"]
        kinds = get_args(returned) if isinstance(returned, UnionType) else [returned]
        shown = " | ".join(str(getattr(each, "__name__", each)).split("[")[0] for each in kinds)
        return inspect.Signature(parameters, return_annotation=_Shown(shown))

    def docstring(self) -> str:
        """What `help()` shows."""

        def filled(text: str, first: str = "", rest: str = "") -> str:
            text = re.sub(r"--([a-z][a-z-]*)", keyword, text)
            return textwrap.fill(text, WIDTH, initial_indent=first, subsequent_indent=rest)

        def keyword(flag: re.Match[str]) -> str:
            name = flag[1].replace("-", "_")
            return f"`{name}`" if name in self.options else flag[0]

        def described(name: str) -> str:
            each = self.options.get(name)
            return explained(each) if each else "More of the same."

        arguments = [
            filled(f"{name}: {described(name)}", " " * 4, " " * 8)
            for name in self.signature().parameters
        ]
        blocks = [
            *map(filled, [*self.help.paragraphs, *self.help.in_python]),
            *(["\n".join(["Args:", *arguments])] if arguments else []),
            f"Returns:\n{filled(self.help.returns, ' ' * 4, ' ' * 4)}",
            "\n    ".join(["Example:", *self.help.python_lines]),
        ]
        return "\n\n".join(blocks)

    def call(self, given: Mapping[str, object]) -> Given:
        """From Python, where a table may be a data frame and errors name keywords."""
        values = dict(given)
        for name, rest in zip(self.positional, self.positional[1:], strict=False):
            if rest.startswith("*"):
                values[name] = [*listed(values[name]), *listed(values.pop(rest[1:], ()))]
        switches = {name: each.type is bool for name, each in self.options.items()}
        with python_keywords(switches), ExitStack() as files:
            for name, value in values.items():
                is_path = isinstance(value, str | os.PathLike | None)
                if self.options[name].option.form is FRAME and not is_path:
                    from eba.files.frames import as_file

                    values[name] = files.enter_context(as_file(value, name))
            return self.work(self.request.parse(values))


def command(
    request: type[Request],
    *,
    positional: Sequence[str] | None = None,
    rearranged: Callable[[Arguments, Keywords], tuple[Arguments, Keywords]] | None = None,
) -> Callable[[Callable[[Request], Given]], Callable[..., Given]]:
    """Turns a function of a request into a function of the request's options.

    Its `Argument`s come by place, unless `positional` names others. There, `("path", "*others")`
    spreads the sequence `path` over one or more arguments.
    """
    if positional is None:
        positional = _arguments(request)

    def public(work: Callable[[Request], Given]) -> Callable[..., Given]:
        made = Command(request, work, positional)

        def function(*args: object, **kwargs: object) -> Given:
            if rearranged:
                args, kwargs = rearranged(args, kwargs)
            try:
                bound = made.signature().bind(*args, **kwargs)
            except TypeError as error:
                raise TypeError(f"{work.__name__}() {error}") from None
            return made.call(bound.arguments)

        for name in ("__module__", "__name__", "__qualname__"):
            setattr(function, name, getattr(work, name))
        function.__doc__ = made.docstring()
        vars(function).update(__signature__=made.signature(), command=made)
        return function

    return public


def _bases_first(request: type[Options]) -> list[str]:
    return list(vars(request).get("__dataclass_fields__", ()))


def _arguments(request: type[Options]) -> list[str]:
    """Inherited ones come first, as in a dataclass."""
    options = declared(request)
    names = (name for name in _bases_first(request) if name in options)
    return [name for name in names if isinstance(options[name].option, Argument)]


def command_of(function: object) -> Command[Any, Any]:
    """The declaration behind a function that `command` made."""
    declaration: Command[Any, Any] = vars(function)["command"]
    return declaration


def explained(each: Declared) -> str:
    """Its help, and what it takes in Python."""
    notes = [each.option.help]
    if each.option.form is FRAME:
        notes.append("A path, or a pandas or Polars data frame.")
    elif each.option.metavar == "COL":
        notes.append("One or more columns' names." if each.repeats else "A column's name.")
    elif each.repeats:
        notes.append("One, or a list.")
    return " ".join(notes)


def accepted(each: Declared) -> str:
    """The type that a Python caller may give."""
    name = each.option.form.in_python if each.option.form else _type_name(each.type)
    return f"{name} | None" if each.default is None and name != "object" else name


def _type_name(annotation: Any) -> str:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is None:
        return "File" if annotation is Path else str(annotation.__name__)
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, parts))}]"
    names = list(map(_type_name, parts))
    if origin is Sequence:
        return f"{names[0]} | Sequence[{names[0]}]"
    is_generic = origin in (tuple, dict, Mapping)
    return f"{origin.__name__}[{', '.join(names)}]" if is_generic else " | ".join(names)


class _Shown(str):
    """An annotation that a signature prints without quotes."""

    def __repr__(self) -> str:
        return str(self)
