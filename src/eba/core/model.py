"""The base of every typed plan, record and result."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    SerializerFunctionWrapHandler,
    TypeAdapter,
    model_serializer,
    model_validator,
)
from pydantic_core import CoreSchema

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.hashing import Json

T = TypeVar("T")

Omitted = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""A field whose key is left out of the JSON when it is None. Give it the default None."""

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value in a model's JSON."""


class Model(BaseModel):
    """Round-trips: `model_validate(x.to_json()) == x`, as estimates are rounded when stored."""

    # Validators are built on first use, so that importing many models stays quick.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        serialize_by_alias=True,
        validate_by_name=True,
    )

    def to_json(self) -> Json:
        return self.model_dump(mode="json")

    def members(self) -> Iterator[tuple[Place, object]]:
        """Each field's value, and its place in the JSON. Extend it where a field is flattened."""
        for name, field in type(self).model_fields.items():
            if not field.exclude:
                yield (field.alias or name,), getattr(self, name)
        yield from (((name,), value) for name, value in (self.model_extra or {}).items())


class WithEstimate(Model):
    """An estimate and further fields, which share one flat JSON object."""

    estimate: Measure

    def members(self) -> Iterator[tuple[Place, object]]:
        return (
            (() if place == ("estimate",) else place, each) for place, each in super().members()
        )

    @model_validator(mode="before")
    @classmethod
    def _nest(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "estimate" in given:
            return given
        own = {field.alias or name for name, field in cls.model_fields.items()}
        estimate = {key: value for key, value in given.items() if key not in own}
        return {"estimate": estimate, **{key: given[key] for key in own & given.keys()}}

    @model_serializer(mode="wrap")
    def _flatten(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        # A return annotation would replace the fields in the published schema.
        fields = serialize(self)
        return {**fields.pop("estimate"), **fields}

    @classmethod
    def __get_pydantic_json_schema__(cls, core: CoreSchema, handler: GetJsonSchemaHandler) -> Json:
        schema = handler(core)
        own = handler.resolve_ref_schema(schema)
        if own["properties"].pop("estimate", None):
            own["required"].remove("estimate")
            own.pop("additionalProperties", None)
            kinds: Any = cls.model_fields["estimate"].annotation
            forms = [TypeAdapter(kind).json_schema() for kind in get_args(kinds) or [kinds]]
            own["anyOf"] = [
                {key: form[key] for key in ("properties", "required")} for form in forms
            ]
        return schema


class Total(Model):
    """A sum over a whole run. It is a count, and so has no interval."""

    value: int | float


def estimates_in(value: object) -> Iterator[tuple[Place, Measure]]:
    """Every estimate in a model, known by its type."""
    kinds: tuple[type[Measure], ...] = (Estimate, NotMeasured)
    return instances_in(value, kinds)


def instances_in(
    value: object, kinds: tuple[type[T], ...], place: Place = ()
) -> Iterator[tuple[Place, T]]:
    if isinstance(value, kinds):
        yield place, value
    elif isinstance(value, Model):
        for keys, each in value.members():
            yield from instances_in(each, kinds, (*place, *keys))
    elif isinstance(value, Mapping):
        for key, each in value.items():
            yield from instances_in(each, kinds, (*place, str(key)))
    elif isinstance(value, list | tuple):
        for position, each in enumerate(value):
            yield from instances_in(each, kinds, (*place, position))
