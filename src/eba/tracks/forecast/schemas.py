"""The JSON Schemas of suites and predictions, from the classes that read them."""

from typing import Literal

from pydantic import TypeAdapter

from eba.core.hashing import Json
from eba.tracks.forecast.predictions.prediction import Predictions
from eba.tracks.forecast.suites.files import SUITE


def schema_of(name: Literal["suite", "predictions"]) -> Json:
    schema = (SUITE if name == "suite" else TypeAdapter(Predictions)).json_schema()
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "required": sorted({"format", *schema["required"]}),
    }
