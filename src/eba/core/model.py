"""The base of every typed plan, record and result."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)
from pydantic_core import CoreSchema

from eba.core.estimate import Estimate, Measure, NotMeasured
from eba.core.hashing import Json

T = TypeVar("T")

Omitted = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""A field whose key is left out of the JSON when it is None. Give it the default None."""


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


class WithEstimate(Model):
    """An estimate and further fields, which share one flat JSON object."""

    estimate: Measure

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
        if estimate := own["properties"].pop("estimate", None):
            own["required"].remove("estimate")
            own.pop("additionalProperties", None)
            forms = [handler.resolve_ref_schema(each) for each in estimate.get("anyOf", [estimate])]
            own["anyOf"] = [
                {key: form[key] for key in ("properties", "required")} for form in forms
            ]
        return schema


Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value in a model's JSON."""


def estimates_in(value: object, place: Place = ()) -> Iterator[tuple[Place, Measure]]:
    """Every estimate in a model, known by its type."""
    if isinstance(value, Estimate | NotMeasured):
        yield place, value
    elif isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            is_flat = name == "estimate" and isinstance(value, WithEstimate)
            inner = place if is_flat else (*place, field.alias or name)
            if not field.exclude:
                yield from estimates_in(getattr(value, name), inner)
        yield from estimates_in(value.model_extra, place)
    elif isinstance(value, Mapping):
        for key, each in value.items():
            yield from estimates_in(each, (*place, str(key)))
    elif isinstance(value, list | tuple):
        for position, each in enumerate(value):
            yield from estimates_in(each, (*place, position))
