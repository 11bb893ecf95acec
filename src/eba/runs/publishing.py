"""From a store to the scorecard, the receipts and the page."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from eba.core.hashing import Json
from eba.files.writing import json_text, write_json, write_text
from eba.report.parts import Chart, Document, only
from eba.report.terminal import as_text
from eba.runs.folder import RunFolder
from eba.runs.overview import document_of
from eba.runs.plan import Plan
from eba.runs.provenance import provenance
from eba.runs.scorecard import Scorecard, assembled, is_complete
from eba.runs.store import Store
from eba.runs.track import load_track, read_scores, tracks_of


@dataclass(frozen=True)
class Run:
    """A run's results, as they were written to its folder."""

    folder: Path
    scorecard: Scorecard
    document: Document

    def __str__(self) -> str:
        return as_text(self.document)


def publish(folder: RunFolder, plan: Plan, store: Store, *, charts: bool = True) -> Run:
    from eba.report.page import as_html

    scorecard = publish_records(folder, plan, store)
    document = document_of(plan, scorecard, store)
    if not charts:
        document = only(document, lambda part: not isinstance(part, Chart))
        document = replace(
            document,
            footer=f"{document.footer} That also draws the charts, which are left out here.",
        )
    write_text(folder.page, as_html(document))
    return Run(folder.path, scorecard, document)


def publish_records(folder: RunFolder, plan: Plan, store: Store) -> Scorecard:
    """Write all but the page, and give the scorecard."""
    scorecard = _scorecard(plan, store)
    for case in store.cases_with_receipts():
        _write_if_changed(folder.receipts / f"{case}.json", json_text(store.receipt(case)))
    for name in plan.tracks:
        for file, text in load_track(name, plan).exports(plan, store):
            write_text(folder.exports(name) / file, text)
    for claim in _claims(store):
        write_json(folder.claims / f"{claim['digest']}.json", claim)
    if plan.subject.prompt is not None:
        # The user's own file is likely to be edited for the next run.
        write_text(folder.prompt, plan.subject.prompt + "\n")
    write_json(folder.scorecard, scorecard.to_json())
    return scorecard


def _write_if_changed(path: Path, text: str) -> None:
    """Skips a file that is already right, as most of a continued run's receipts are."""
    with suppress(OSError):
        if path.stat().st_size == len(text) and path.read_bytes() == text.encode():
            return
    write_text(path, text)


def _scorecard(plan: Plan, store: Store) -> Scorecard:
    allow_missing = bool(store.note("allow_missing"))
    tracks = tracks_of(plan)
    scores = {track.name: track.score(plan, store, allow_missing=allow_missing) for track in tracks}
    body = assembled(plan, scores, is_complete(plan, store, scores), allow_missing, _claims(store))
    return Scorecard(**dict(body), provenance=provenance(plan, store))


def framed(
    plan: Plan,
    stored: Mapping[str, Json],
    complete: bool,
    allow_missing: bool,
    claims: Sequence[Json],
) -> Json:
    """What would be written around these stored scores, apart from the provenance."""
    return assembled(plan, read_scores(stored), complete, allow_missing, claims).to_json()


def _claims(store: Store) -> list[Json]:
    return list((store.note("claims") or {}).values())
