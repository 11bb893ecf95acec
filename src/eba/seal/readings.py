"""Scores a subject once, and keeps its readings encrypted for later comparisons."""

import json
import shutil
import zlib
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from eba.core.errors import EbaError, Stopped
from eba.core.hashing import Json
from eba.core.scoring_version import described, scoring_version, version_of
from eba.files.versions import unless_later
from eba.runs.folder import RunFolder
from eba.runs.gate import gate
from eba.runs.measuring import measure
from eba.runs.metrics import Metric, Reading
from eba.runs.runner import Execution
from eba.runs.scoring_changes import changes_to
from eba.runs.store import Store
from eba.runs.track import LooseRecords, load_track
from eba.seal.aggregates import gate_of, scores_of
from eba.seal.entrants import Entrant
from eba.seal.folder import write_durably
from eba.seal.silence import only_progress
from eba.seal.stewarding import Steward

CONTINUE = "No figure is shown. Run the same command to continue with the stored answers."


@dataclass(frozen=True)
class Readings:
    scores: Json
    gate: Json
    metrics: list[Metric]
    """Case by case, and so never shown."""
    scoring_version: int = field(default_factory=scoring_version)

    def packed(self) -> bytes:
        return zlib.compress(json.dumps({"format": 1, **asdict(self)}, default=float).encode())

    @classmethod
    def unpacked(cls, packed: bytes, path: Path) -> Self:
        kept = unless_later(json.loads(zlib.decompress(packed)), path)
        metrics = [
            Metric(**{**each, "readings": [Reading(**one) for one in each["readings"]]})
            for each in kept["metrics"]
        ]
        return cls(kept["scores"], kept["gate"], metrics, version_of(kept, path))


def kept_file(steward: Steward, content: str) -> Path:
    return steward.state / "readings" / f"{content}.enc"


def work_folder(steward: Steward, content: str) -> Path:
    return steward.state / "work" / content


def readings_of(steward: Steward, entrant: Entrant, how: Execution, label: str) -> Readings:
    content = entrant.content
    if not (file := kept_file(steward, content)).exists():
        fresh = _scored(steward, entrant, how, label)
        write_durably(file, steward.key.encrypt(fresh.packed(), _bound_to(steward, content)))
    shutil.rmtree(work_folder(steward, content), ignore_errors=True)
    return _kept(steward, content)


def check_comparable(steward: Steward, entrant: Entrant) -> None:
    """A subject's answers are not kept, so its cases cannot be scored again by a new method."""
    if not (file := kept_file(steward, entrant.content)).exists():
        return
    version = _kept(steward, entrant.content).scoring_version
    if changes := changes_to(entrant.plan.tracks, version, "readings"):
        name = entrant.plan.subject["name"]
        cause = f"{name} was scored before, and each case is now scored otherwise"
        remedy = f"{described(changes)} Use an EBA of scoring version {version} for this opening."
        raise EbaError(cause, file=file, remedy=remedy)


def _kept(steward: Steward, content: str) -> Readings:
    file = kept_file(steward, content)
    return Readings.unpacked(steward.key.decrypt(file, _bound_to(steward, content)), file)


def _bound_to(steward: Steward, content: str) -> str:
    return f"{steward.commitment['digest']} {content}"


def _scored(steward: Steward, entrant: Entrant, how: Execution, label: str) -> Readings:
    plan, smallest = entrant.plan, steward.commitment["smallest_group"]
    if entrant.agent is None:
        track, records = load_track(next(iter(plan.tracks))), LooseRecords(entrant.results)
        scores = track.score_subject(plan, records, allow_missing=False)
        return Readings(
            scores_of({track.name: scores}, smallest),
            gate_of(gate({track.name: track.conduct(scores)})),
            list(track.metrics(plan, records)),
        )
    folder = RunFolder(work_folder(steward, entrant.content))
    try:
        with only_progress(label):
            measured = measure(plan, entrant.agent, folder, how, keep_materials=False, label=label)
    except Exception as error:
        raise Stopped(f"the opening stopped: {_without_cases(error)}", remedy=CONTINUE) from None
    if not measured.complete:
        with Store(folder.store) as store:
            whose = Counter(each for each, _ in store.failures().values())
        failures = ", ".join(f"{count:,} by the {name}" for name, count in sorted(whose.items()))
        raise Stopped(
            f"the opening is incomplete: cases of {plan.subject['name']} failed ({failures})",
            remedy=f"{CONTINUE} To read such a failure's message, try eba run on public cases.",
        )
    return Readings(
        scores_of(measured.scores, smallest), gate_of(measured.gate), list(measured.metrics)
    )


def _without_cases(error: Exception) -> str:
    """What follows a colon is another program's message, which may quote a case."""
    if isinstance(error, EbaError):
        return error.cause.partition(":")[0]
    return (isinstance(error, OSError) and error.strerror) or type(error).__name__
