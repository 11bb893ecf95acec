"""A case's tools as plain functions, and the error that they raise."""

import builtins
from collections.abc import Callable
from functools import cache, partial, reduce
from inspect import Parameter, Signature
from operator import or_
from types import NoneType
from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict  # Before Python 3.12, pydantic takes no other.

from eba.agents.contract import ToolSpec
from eba.core.hashing import Json

_TYPES: dict[str, type] = {"string": str, "integer": int, "number": float, "boolean": bool}
_TYPES |= {"object": dict, "null": NoneType}
_SHAPE = (
    *("type", "$ref", "anyOf", "oneOf", "discriminator", "enum", "title"),
    *("items", "prefixItems", "properties", "additionalProperties", "required"),
)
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
    """For a tool that has no function of the user's at hand."""
    schema, kind = tool["parameters"], Parameter.POSITIONAL_OR_KEYWORD
    parameters: list[Parameter] = []
    described = []
    for name, given in schema["properties"].items():
        field = dict(given)
        if description := field.pop("description", None):
            described.append(f"    {name}: {description}")
        default = Parameter.empty if name in schema["required"] else field.pop("default", None)
        if default is Parameter.empty and parameters and parameters[-1].default is not default:
            kind = Parameter.KEYWORD_ONLY  # type: ignore[assignment]
        annotation = _type_of(field, schema.get("$defs", {}))
        annotation = annotation | None if default is None else annotation
        parameters.append(Parameter(name, kind, annotation=annotation, default=default))
    doc = "\n".join([tool["description"], *(["", "Args:", *described] if described else [])])
    return ToolSpec(tool["name"], doc, Signature(parameters, return_annotation=dict))


def _type_of(schema: Json, definitions: Json) -> Any:
    """Its limits, formats and descriptions are shown to a model, and left to the case to check."""
    rest = {key: value for key, value in schema.items() if key not in _SHAPE}
    shape = _shape_of(schema, definitions)
    return Annotated[shape, Field(json_schema_extra=rest)] if rest else shape


def _shape_of(schema: Json, definitions: Json) -> Any:
    inner = partial(_type_of, definitions=definitions)
    if name := schema.get("$ref", "").rpartition("/")[2]:
        # Within itself, it may be anything.
        return _type_of(definitions[name], definitions | {name: {}})
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return reduce(or_, map(inner, choices))
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    if schema.get("type") == "array":
        return list[inner(schema.get("items", {}))]  # type: ignore[misc]
    if "properties" in schema:
        fields = {
            name: inner(each) if name in schema.get("required", ()) else NotRequired[inner(each)]
            for name, each in schema["properties"].items()
        }
        return TypedDict("Item", fields)  # type: ignore[operator]
    return _TYPES.get(schema.get("type", ""), Any)
