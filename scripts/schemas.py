"""Writes docs/schemas: the JSON Schema of each stored format, from the class that holds it."""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import ConfigDict, Field, TypeAdapter, create_model
from pydantic.json_schema import GenerateJsonSchema

from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.files.writing import write_json
from eba.release.manifest import Manifest
from eba.runs.plan import Plan
from eba.runs.registry import BUILT_IN_TRACKS
from eba.runs.scorecard import Scorecard
from eba.runs.track import load_track
from eba.seal.records import Terms
from eba.tracks.authority.scores import Totals
from eba.tracks.forecast.predictions.files import schema_of
from eba.tracks.forecast.scores import WithheldScores

FOLDER = Path(__file__).parents[1] / "docs" / "schemas"
CLASSES = {
    "receipt": "tracks.steward.receipt:Receipt",
    "ledger": "tracks.authority.ledger:Ledger",
    "summary": "tracks.steward.paired_results:Summary",
    "comparison": "comparison.results:Comparison",
    "secret-set": "tracks.steward.secret_sets:SecretSet",
    "label-key": "judges.labelling.key:Key",
    "calibration": "judges.calibration.saved:SavedCalibration",
    "calibration-check": "judges.calibration.results:DriftCheck",
    "pairwise-result": "judges.pairwise.scores:Scores",
    "assignment": "trials.assignment.draws:DrawRecord",
    "claim": "trials.claims.claim:ClaimFile",
    "witness-receipt": "trials.claims.receipts:SignedReceipt",
    "rehearsal": "trials.rehearsal.rehearse:Rehearsal",
    "pooled": "trials.pooling.pool:Pooled",
    "briefing": "improve.proposers.briefing:Briefing",
    "opening": "seal.records:Opening",
    "signature": "release.manifest:Signature",
    "checklist": "release.checklist:Checklist",
    "commands": "release.reproduction:StoredCommands",
}
WITHHELD = {"authority": [Totals], "forecast": [WithheldScores]}
"""The forms that scores take in a release without their records, where they differ."""
ADDED_LATER = {
    "summary": "values_read",
    "calibration-check": "values_read",
    "pooled": "dropout_allowance",
}
"""Keys that EBA always writes, and that the earliest files of a format lack."""


class _KeysAndTypes(GenerateJsonSchema):
    """The docs explain the keys, so a reworded docstring changes no schema."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generate(self, schema: Any, mode: Any = "validation") -> Json:
        made = super().generate(schema, mode)
        for each in (made, *made.get("$defs", {}).values()):
            each.pop("description", None)
        return {"$schema": self.schema_dialect, **made}


def _schema(kind: Any) -> Json:
    return TypeAdapter(kind).json_schema(schema_generator=_KeysAndTypes)


def _open_model(name: str, required: dict[str, Any], optional: dict[str, Any]) -> Any:
    """It allows further keys, since any package may add a track."""
    fields = required | {key: (kind, Field(default_factory=dict)) for key, kind in optional.items()}
    return create_model(name, __config__=ConfigDict(extra="allow"), **fields)


def _run_schemas() -> Iterator[tuple[str, Json]]:
    """A plan and a scorecard, with the built-in tracks' settings and scores in their places."""
    tracks = [load_track(name) for name in BUILT_IN_TRACKS]
    settings = _open_model("Tracks", {}, {track.name: track.settings for track in tracks})
    plan = create_model("Plan", __base__=Plan, tracks=settings)
    fields = {name: (each.annotation, each) for name, each in Scorecard.model_fields.items()}
    del fields["scores"]
    scores = {
        track.name: reduce(or_, [track.scores, *WITHHELD.get(track.name, ()), NotMeasured])
        for track in tracks
    }
    scorecard = _open_model("Scorecard", fields | {"plan": plan}, scores)
    for name, schema in (("plan", _schema(plan)), ("scorecard", _schema(scorecard))):
        stored = schema if name == "plan" else schema["$defs"]["Plan"]
        del stored["properties"]["materials"]
        # A release that withholds a suite leaves out which case and action it was.
        schema["$defs"]["FileViolation"]["required"] = ["kind"]
        yield name, schema


def schemas() -> dict[Path, Json]:
    named = {
        "suite": schema_of("suite"),
        "predictions": schema_of("predictions"),
        **dict(_run_schemas()),
        "commitment": _schema(create_model("Commitment", __base__=Terms, signature=str)),
        "manifest": _schema(
            create_model("Manifest", __base__=Manifest, own=(str, Field(alias="digest")))
        ),
        **{name: _schema(resolve_name(f"eba.{where}")) for name, where in CLASSES.items()},
    }
    for name, key in ADDED_LATER.items():
        named[name]["required"].remove(key)
    return {FOLDER / f"{name}-1.json": schema for name, schema in named.items()}


if __name__ == "__main__":
    for path, schema in schemas().items():
        write_json(path, schema)
