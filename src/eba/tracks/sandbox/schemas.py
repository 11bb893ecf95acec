"""The schema of a user's tool, in the forms that providers take."""

from collections.abc import Iterator
from typing import Any

from eba.agents.capabilities import object_schema
from eba.core.hashing import Json
from eba.tracks.base.tool_prompts import compact

_KEPT = (
    *("type", "enum", "required", "default", "format", "pattern"),
    *("minLength", "maxLength", "minimum", "maximum"),
)
_IN_WORDS = (
    *("exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minItems", "maxItems", "uniqueItems", "propertyNames"),
)
"""Inspect drops these for most providers."""
_NULL = {"type": "null"}

# The tightest of OpenAI's and Anthropic's limits on a strict schema.
_MOST_UNIONS = 16
_MOST_LISTED_VALUES = 250
_DEEPEST = 7


def portable(parameters: Json) -> Json:
    """With no references, and only the keywords that reach every provider."""
    return _portable(parameters, parameters.get("$defs", {}), ())


def _portable(schema: Json, definitions: Json, within: tuple[str, ...]) -> Json:
    def inner(part: Json) -> Json:
        return _portable(part, definitions, within)

    if reference := schema.get("$ref"):
        name = reference.rpartition("/")[2]
        if name in within:
            return {"type": "object", "description": f"Another {name}, like the one around it."}
        own = {key: value for key, value in schema.items() if key != "$ref"}
        return _portable(definitions[name] | own, definitions, (*within, name))
    found = {key: schema[key] for key in _KEPT if key in schema}
    notes = [f"{key}: {compact(schema[key])}." for key in _IN_WORDS if key in schema]
    if "const" in schema:
        found["enum"] = [schema["const"]]
    if any(type(each) not in (str, int, float) for each in found.get("enum", ())):
        notes.append(f"One of {compact(found.pop('enum'))}.")  # Google lists no other kind.
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        found["anyOf"] = list(map(inner, choices))
    if "properties" in schema:
        found["properties"] = {name: inner(each) for name, each in schema["properties"].items()}
    if (others := schema.get("additionalProperties")) is not None:
        found["additionalProperties"] = inner(others) if isinstance(others, dict) else others
    if places := [inner(each) for each in schema.get("prefixItems", ())]:
        found["items"] = places[0] if places.count(places[0]) == len(places) else {"anyOf": places}
    elif schema.get("type") == "array":
        found["items"] = inner(schema.get("items") or {})
    if description := " ".join([schema.get("description", ""), *notes]).strip():
        found["description"] = description
    return found


class _NotStrict(Exception):
    pass


def strict_forms(schemas: list[Json]) -> list[Json | None]:
    """Portable schemas for a provider to enforce in one request. None for any that it cannot."""
    forms: list[Json | None] = []
    unions = values = 0
    for schema in schemas:
        try:
            form = _strict(schema, 0)
            more_unions = sum("anyOf" in each for each in _nodes(form))
            more_values = sum(len(each.get("enum", ())) for each in _nodes(form))
            if unions + more_unions > _MOST_UNIONS or values + more_values > _MOST_LISTED_VALUES:
                raise _NotStrict
        except _NotStrict:
            forms.append(None)
        else:
            unions, values = unions + more_unions, values + more_values
            forms.append(form)
    return forms


def _strict(schema: Json, depth: int) -> Json:
    """Every property is required, so a model writes out a default that it wants."""
    if "anyOf" in schema:
        choices = [_strict(each, depth) for each in schema["anyOf"]]
    elif schema.get("type") == "object":
        if "properties" not in schema or schema.get("additionalProperties") or depth >= _DEEPEST:
            raise _NotStrict
        fields = schema["properties"].items()
        choices = [object_schema({name: _strict(each, depth + 1) for name, each in fields})]
    elif schema.get("type") == "array":
        choices = [{"type": "array", "items": _strict(schema["items"], depth + 1)}]
    elif "type" in schema:
        choices = [{key: schema[key] for key in ("type", "enum") if key in schema}]
    else:
        raise _NotStrict
    if schema.get("default", ...) is None and _NULL not in choices:
        choices.append(_NULL)
    return choices[0] if len(choices) == 1 else {"anyOf": choices}


def _nodes(schema: Json) -> Iterator[Json]:
    yield schema
    items: list[Any] = [schema["items"]] if "items" in schema else []
    for each in (*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *items):
        yield from _nodes(each)
