"""Writes docs/schemas: the JSON Schema of each stored format, from the class that holds it."""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, TypeAdapter, create_model
from pydantic.json_schema import GenerateJsonSchema

from eba.audits.scores import Audit
from eba.comparison.results import AuditComparison, Comparison, LogComparison
from eba.core.estimate import NotMeasured
from eba.core.hashing import Json
from eba.files.writing import write_json
from eba.improve.pilot import Sizing
from eba.improve.proposers.briefing import Briefing
from eba.improve.summary import Summary as CampaignSummary
from eba.judges.calibration.results import DriftCheck
from eba.judges.calibration.saved import SavedCalibration
from eba.judges.labelling.key import Key as LabelKey
from eba.judges.pairwise.scores import Scores as PairwiseScores
from eba.release.checklist import Checklist
from eba.release.manifest import Manifest, Signature
from eba.release.reproduction import Commands
from eba.runs.plan import Plan
from eba.runs.registry import BUILT_IN_TRACKS
from eba.runs.scorecard import Scorecard
from eba.runs.track import load_track
from eba.seal.records import Opening, Terms
from eba.tracks.authority.ledger import Ledger
from eba.tracks.authority.scores import Totals
from eba.tracks.base.secret_sets import SecretSet
from eba.tracks.forecast.predictions.files import schema_of
from eba.tracks.forecast.scores import WithheldScores
from eba.tracks.steward.paired_results import Summary
from eba.tracks.steward.receipt import Receipt
from eba.trials.assignment.draws import DrawRecord
from eba.trials.claims.claim import ClaimFile
from eba.trials.claims.receipts import SignedReceipt
from eba.trials.pooling.pool import Pooled
from eba.trials.rehearsal.rehearse import Rehearsal

FOLDER = Path(__file__).parents[1] / "docs" / "schemas"
CLASSES = {
    "receipt": Receipt,
    "ledger": Ledger,
    "summary": Summary,
    "comparison": Comparison,
    "audit-comparison": AuditComparison,
    "log-comparison": LogComparison,
    "audit": Audit,
    "secret-set": SecretSet,
    "label-key": LabelKey,
    "calibration": SavedCalibration,
    "calibration-check": DriftCheck,
    "pairwise-result": PairwiseScores,
    "assignment": DrawRecord,
    "claim": ClaimFile,
    "witness-receipt": SignedReceipt,
    "rehearsal": Rehearsal,
    "pooled": Pooled,
    "campaign": CampaignSummary,
    "pilot": Sizing,
    "briefing": Briefing,
    "opening": Opening,
    "signature": Signature,
    "checklist": Checklist,
    "commands": Commands,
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
        **{name: _schema(kind) for name, kind in CLASSES.items()},
    }
    for name, key in ADDED_LATER.items():
        named[name]["required"].remove(key)
    return {FOLDER / f"{name}-1.json": schema for name, schema in named.items()}


if __name__ == "__main__":
    for path, schema in schemas().items():
        write_json(path, schema)
