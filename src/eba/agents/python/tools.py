"""A case's tools as plain functions, and the error that they raise."""

import builtins
from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature
from typing import Any, Literal

from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict  # Before Python 3.12, pydantic takes no other.

from eba.agents.contract import ToolSpec
from eba.core.hashing import Json

_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}
_CONTROL_FLOW = (StopIteration, StopAsyncIteration, BaseExceptionGroup)


class ToolError(Exception):
    """A call of a tool failed, by an injected fault or by the tool's own error.

    It is also the built-in exception that `error_type` names, if there is one.

    Example:
        try:
            refund("A-1", 30)
        except TimeoutError:  # Or eba.ToolError, for any failure.
            ...
    """

    def __init__(self, message: str, error_type: str = "ToolError") -> None:
        BaseException.__init__(self, message)
        self.error_type = error_type

    def __str__(self) -> str:
        return str(self.args[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return tool_error, (str(self), self.error_type)


def tool_error(message: str, error_type: str) -> ToolError:
    return _error_class(error_type)(message, error_type)


@cache
def _error_class(name: str) -> type[ToolError]:
    builtin = getattr(builtins, name, None)
    is_error = isinstance(builtin, type) and issubclass(builtin, Exception)
    if not is_error or builtin is Exception or issubclass(builtin, _CONTROL_FLOW):  # type: ignore[arg-type]
        return ToolError
    return type(name, (ToolError, builtin), {"__module__": "eba"})  # type: ignore[arg-type]


def as_function(tool: ToolSpec, make: Callable[[Json], Any]) -> Callable[..., Any]:
    """A function from which a framework derives the tool's schema again. `make` gets each call."""
    names = list(tool.signature.parameters)

    # It takes anything, since a malformed call must be graded like one that comes any other way.
    def function(*values: object, **named: object) -> Any:
        arguments = {}
        for place, value in enumerate(values):
            fits = place < len(names) and names[place] not in named
            arguments[names[place] if fits else f"argument {place + 1}"] = value
        given = {name: _as_json(value) for name, value in (arguments | named).items()}
        return make({"tool": tool.name, "arguments": given})

    types = {name: each.annotation for name, each in tool.signature.parameters.items()}
    types["return"] = tool.signature.return_annotation
    function.__name__ = function.__qualname__ = tool.name
    function.__doc__ = tool.doc
    function.__annotations__ = {k: kind for k, kind in types.items() if kind is not Signature.empty}
    function.__dict__["__signature__"] = tool.signature
    return function


def _as_json(value: object) -> object:
    """What JSON cannot hold is left as it is, for the reader of calls to accept or refuse."""
    try:
        return to_jsonable_python(value, by_alias=True, round_trip=True)
    except ValueError:
        return value


def from_schema(tool: Json) -> ToolSpec:
    """For a tool that has no function of the user's behind it."""
    schema = tool["parameters"]
    fields = schema["properties"]
    parameters = [
        Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, annotation=_type_of(each))
        if name in schema["required"]
        else Parameter(
            name, Parameter.POSITIONAL_OR_KEYWORD, annotation=_type_of(each) | None, default=None
        )
        for name, each in fields.items()
    ]
    described = (f"    {name}: {each['description']}" for name, each in fields.items())
    doc = "\n".join([tool["description"], "", "Args:", *described])
    return ToolSpec(tool["name"], doc, Signature(parameters, return_annotation=dict))


def _type_of(schema: Json) -> Any:
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    if schema["type"] == "array":
        return list[_type_of(schema["items"])]  # type: ignore[misc]
    if schema["type"] == "object":
        fields = {name: _type_of(each) for name, each in schema["properties"].items()}
        return TypedDict("Item", fields)  # type: ignore[operator]
    return _TYPES[schema["type"]]
