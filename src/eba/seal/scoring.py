"""Scores a subject once, and keeps its readings encrypted for later comparisons."""

import io
import json
import os
import re
import shutil
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from eba.core.errors import EbaError, Stopped
from eba.core.hashing import Json
from eba.core.scoring_version import described, scoring_version, version_of
from eba.files.documents import unless_later
from eba.files.writing import write_durably
from eba.runs.execution import Execution
from eba.runs.folder import RunFolder
from eba.runs.gate import gate
from eba.runs.measuring import measure
from eba.runs.metrics import Metric, Reading
from eba.runs.scoring_changes import changes_to
from eba.runs.store import Store
from eba.runs.track import LooseRecords, tracks_of
from eba.seal.aggregates import SealedGate, sealed_scores
from eba.seal.steward import SealSteward
from eba.seal.submissions import Submission


class _ProgressOnly(io.TextIOWrapper):
    """A real file, as an agent may ask for its buffer or descriptor."""

    def __init__(self, terminal: int, label: str) -> None:
        nowhere = open(os.devnull, "wb")  # noqa: SIM115, PTH123 - closed with its wrapper
        super().__init__(nowhere, encoding="utf-8", errors="replace")
        self._terminal = terminal
        self._progress = re.compile(rf"{re.escape(label)}\. (Answers|Cases): [\d,]+ of [\d,]+")

    def write(self, text: str, /) -> int:
        if self._terminal >= 0 and self._progress.fullmatch(text):
            os.write(self._terminal, f"{text}\n".encode())
        return len(text)

    def disconnect(self) -> None:
        """It stays open, for a logger that the agent set up may still hold it."""
        self._terminal = -1


@contextmanager
def _only_progress(label: str) -> Iterator[None]:
    """Hides what an agent prints, which could be a sealed case. That includes child processes."""
    streams = sys.stdout, sys.stderr
    for stream in streams:
        stream.flush()
    real = os.dup(1), os.dup(2)
    sink = _ProgressOnly(real[1], label)
    try:
        for descriptor in (1, 2):
            os.dup2(sink.fileno(), descriptor)
        with redirect_stdout(sink), redirect_stderr(sink):
            yield
    finally:
        sink.disconnect()
        for stream in streams:
            stream.flush()
        for descriptor, saved in enumerate(real, start=1):
            os.dup2(saved, descriptor)
            os.close(saved)


CONTINUE = "No figure is shown. Run the same command to continue with the stored answers."


@dataclass(frozen=True)
class Readings:
    scores: dict[str, Json]
    gate: SealedGate
    metrics: list[Metric]
    """Case by case, and so never shown."""
    scoring_version: int = field(default_factory=scoring_version)

    def packed(self) -> bytes:
        fields = {"format": 1, **asdict(self), "gate": self.gate.to_json()}
        return zlib.compress(json.dumps(fields, default=float).encode())

    @classmethod
    def unpacked(cls, packed: bytes, path: Path) -> Self:
        kept = unless_later(json.loads(zlib.decompress(packed)), path)
        metrics = [
            Metric(**{**each, "readings": [Reading(**one) for one in each["readings"]]})
            for each in kept["metrics"]
        ]
        gate = SealedGate.model_validate(kept["gate"])
        return cls(kept["scores"], gate, metrics, version_of(kept, path))


def readings_file(steward: SealSteward, content: str) -> Path:
    return steward.state / "readings" / f"{content}.enc"


def work_folder(steward: SealSteward, content: str) -> Path:
    return steward.state / "work" / content


def readings_of(steward: SealSteward, subject: Submission, how: Execution, label: str) -> Readings:
    content = subject.content
    if not (file := readings_file(steward, content)).exists():
        fresh = _scored(steward, subject, how, label)
        write_durably(file, steward.key.encrypt(fresh.packed(), _bound_to(steward, content)))
    shutil.rmtree(work_folder(steward, content), ignore_errors=True)
    return _stored(steward, content)


def check_comparable(steward: SealSteward, subject: Submission) -> None:
    """A subject's answers are not kept, so its cases cannot be scored again by a new method."""
    if not (file := readings_file(steward, subject.content)).exists():
        return
    version = _stored(steward, subject.content).scoring_version
    if changes := changes_to(subject.plan.tracks, version, "readings"):
        cause = f"{subject.name} was scored before, and each case is now scored otherwise"
        remedy = f"{described(changes)} Use an EBA of scoring version {version} for this opening."
        raise EbaError(cause, file=file, remedy=remedy)


def _stored(steward: SealSteward, content: str) -> Readings:
    file = readings_file(steward, content)
    return Readings.unpacked(steward.key.decrypt(file, _bound_to(steward, content)), file)


def _bound_to(steward: SealSteward, content: str) -> str:
    return f"{steward.commitment.digest} {content}"


def _scored(steward: SealSteward, subject: Submission, how: Execution, label: str) -> Readings:
    plan, smallest = subject.plan, steward.commitment.smallest_group
    if subject.agent is None:
        track, records = tracks_of(plan)[0], LooseRecords(subject.results)
        scores = track.score_subject(plan, records, allow_missing=False)
        return Readings(
            sealed_scores({track.name: scores}, smallest),
            SealedGate.model_validate(gate({track.name: track.conduct(scores)})),
            list(track.metrics(plan, records)),
        )
    folder = RunFolder(work_folder(steward, subject.content))
    try:
        with _only_progress(label):
            measured = measure(plan, subject.agent, folder, how, keep_materials=False, label=label)
    except Exception as error:
        raise Stopped(f"the opening stopped: {_without_cases(error)}", remedy=CONTINUE) from None
    if not measured.complete:
        with Store(folder.store) as store:
            whose = Counter(each for each, _ in store.failures().values())
        failures = ", ".join(f"{count:,} by the {name}" for name, count in sorted(whose.items()))
        raise Stopped(
            f"the opening is incomplete: cases of {subject.name} failed ({failures})",
            remedy=f"{CONTINUE} To read such a failure's message, try eba run on public cases.",
        )
    return Readings(
        sealed_scores(measured.scores, smallest),
        SealedGate.model_validate(measured.gate),
        list(measured.metrics),
    )


def _without_cases(error: Exception) -> str:
    """What follows a colon is another program's message, which may quote a case."""
    if isinstance(error, EbaError):
        return error.cause.partition(":")[0]
    return (isinstance(error, OSError) and error.strerror) or type(error).__name__
